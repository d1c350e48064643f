"""A dynamic JST: the priors of a review's sentiments and topics take a normal step each period."""

import pyro
import torch
from pyro.distributions import Normal

from topicmood.models import Bag, Row, Table, Words


def walk(name: str, drift: float, periods: int, *row: int) -> torch.Tensor:
    first = pyro.sample(f"{name}_first", Normal(-1.5, 1.0).expand(row).to_event())
    steps = pyro.sample(f"{name}_steps", Normal(0.0, drift).expand([periods, *row]).to_event())
    return pyro.deterministic(name, (first + steps.cumsum(0)).exp())


def model(corpus: Words, topics: int, drift: float = 0.15, beta: float = 0.01) -> None:
    reviews, period = corpus.size("review"), corpus.categories("period")
    lexicon = corpus.lexicon("term", agrees=0.9, disagrees=0.05, absent=1.0)

    gamma = walk("gamma", drift, corpus.size("period"), 2)
    alpha = walk("alpha", drift, corpus.size("period"), 2, topics)
    pi = pyro.sample("pi", Table(gamma[period], reviews, 2))
    theta = pyro.sample("theta", Table(alpha[period], reviews, 2, topics))
    phi = pyro.sample("phi", Table(beta * lexicon[:, None], 2, topics, corpus.size("term")))

    with corpus.plate() as unit:
        sentiment = pyro.sample("sentiment", Row(pi, unit["review"]))
        topic = pyro.sample("topic", Row(theta, unit["review"], sentiment))
        pyro.sample("term", Bag(phi, sentiment, topic), obs=unit["term"])
