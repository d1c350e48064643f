"""The Joint Sentiment/Topic model of Lin and He, with the settings of their program."""

import pyro

from topicmood.models.distributions import Bag, Row, Table
from topicmood.models.views import Words


def jst(
    corpus: Words, topics: int, alpha: float | None = None, beta: float = 0.01, gamma: float | None = None
) -> None:
    """Each word takes a sentiment from its review, and then a topic under that sentiment."""
    reviews = corpus.size("review")
    mean_length = len(corpus) / reviews
    alpha = 0.05 * mean_length / (2 * topics) if alpha is None else alpha
    gamma = 0.05 * mean_length / 2 if gamma is None else gamma
    lexicon = corpus.lexicon("term", agrees=0.9, disagrees=0.05, absent=1.0)

    pi = pyro.sample("pi", Table(gamma, reviews, 2))
    theta = pyro.sample("theta", Table(alpha, reviews, 2, topics, refit_every=40))
    phi = pyro.sample("phi", Table(beta * lexicon[:, None], 2, topics, corpus.size("term")))

    with corpus.plate() as unit:
        sentiment = pyro.sample("sentiment", Row(pi, unit["review"]))
        topic = pyro.sample("topic", Row(theta, unit["review"], sentiment))
        pyro.sample("term", Bag(phi, sentiment, topic), obs=unit["term"])
