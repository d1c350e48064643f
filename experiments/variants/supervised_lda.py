"""Supervised LDA: a review's stars are normal about the mean of its topics' own stars."""

import pyro
from pyro import poutine
from pyro.distributions import LogNormal, Normal

from topicmood.models import Bag, Row, Table, Words


def model(corpus: Words, topics: int, alpha: float = 0.5, beta: float = 0.05) -> None:
    reviews, ratings = corpus.size("review"), corpus.numbers("rating", missing=0.0)
    theta = pyro.sample("theta", Table(alpha, reviews, topics))
    phi = pyro.sample("phi", Table(beta, topics, corpus.size("term")))
    stars = pyro.sample("stars", Normal(3.5, 2.0).expand([topics]).to_event())
    noise = pyro.sample("noise", LogNormal(0.0, 0.5))

    with pyro.plate("reviews", reviews), poutine.mask(mask=ratings > 0):
        pyro.sample("rating", Normal(theta @ stars, noise), obs=ratings)

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
