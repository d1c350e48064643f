"""The Topic-Specific Emotion Mining model, as published."""

import pyro

from topicmood.models.distributions import Bag, Row, Table
from topicmood.models.views import Pairs, View, Words


def tsem(corpus: Pairs, topics: int, alpha: float = 0.6, beta: float = 0.1, gamma: float = 0.01) -> None:
    """Each period has its own mix of topics, and its own sentiment on each."""
    _story(corpus, topics, alpha, beta, gamma)


def tsem_n(corpus: Words, topics: int, alpha: float = 0.6, beta: float = 0.1, gamma: float = 0.01) -> None:
    """TSEM with no relation between words: the same story over single words."""
    _story(corpus, topics, alpha, beta, gamma)


def _story(corpus: View, topics: int, alpha: float, beta: float, gamma: float) -> None:
    periods = corpus.size("period")
    theta = pyro.sample("theta", Table(alpha, periods, topics))
    pi = pyro.sample("pi", Table(gamma, periods, topics, 2))
    phi = pyro.sample("phi", Table(beta, topics, 2, corpus.size("term")))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["period"]))
        sentiment = pyro.sample("sentiment", Row(pi, unit["period"], topic))
        pyro.sample("term", Bag(phi, topic, sentiment), obs=unit["term"])
