"""Topics and sentiment that drift: their logits take a normal step each period."""

import pyro
import torch
from pyro.distributions import MultivariateNormal

from topicmood.models import Bag, Opinions, Row, Table

# How often a positive and a negative opinion get each polarity, from +2 to -2.
CUES = ((0.70, 0.15, 0.12, 0.02, 0.01), (0.01, 0.02, 0.12, 0.15, 0.70))


def walk(name: str, drift: float, periods: int, *row: int) -> torch.Tensor:
    steps = torch.tensor([2.0] + [drift] * (periods - 1))
    path = MultivariateNormal(torch.zeros(*row, periods), scale_tril=steps.expand(periods, -1).tril())
    logits = pyro.sample(f"{name}_logits", path.to_event(len(row)))
    return pyro.deterministic(name, logits.movedim(-1, 0).softmax(-1))


def model(corpus: Opinions, topics: int, drift: float = 0.15) -> None:
    theta = walk("theta", drift, corpus.size("period"), topics)
    pi = walk("pi", drift, corpus.size("period"), topics, 2)
    phi = pyro.sample("phi", Table(0.1, topics, corpus.size("term")))
    cues = pyro.sample("cues", Table(torch.tensor(CUES) * len(corpus), 2, 5))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["period"]))
        sentiment = pyro.sample("sentiment", Row(pi, unit["period"], topic))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
        pyro.sample("polarity", Row(cues, sentiment), obs=unit["polarity"])
