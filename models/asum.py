"""The Aspect and Sentiment Unification Model of Jo and Oh, with the settings of their program."""

import pyro

from topicmood.models.distributions import Bag, Row, Table
from topicmood.models.views import Sentences


def asum(
    corpus: Sentences,
    topics: int,
    alpha: float = 0.1,
    beta: float = 0.001,
    seed_beta: float = 0.1,
    gamma: float = 1.0,
) -> None:
    """All the words of a sentence share one sentiment and one topic. A seed word has only its own side."""
    reviews = corpus.size("review")
    seeded = corpus.lexicon("term", agrees=seed_beta, disagrees=0.0, absent=beta)

    pi = pyro.sample("pi", Table(gamma, reviews, 2))
    theta = pyro.sample("theta", Table(alpha, reviews, 2, topics))
    phi = pyro.sample("phi", Table(seeded[:, None], 2, topics, corpus.size("term")))

    with corpus.plate() as unit:
        sentiment = pyro.sample("sentiment", Row(pi, unit["review"]))
        topic = pyro.sample("topic", Row(theta, unit["review"], sentiment))
        pyro.sample("term", Bag(phi, sentiment, topic), obs=unit["term"])
