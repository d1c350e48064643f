"""Reverse-JST: a word takes its topic first, and then a sentiment on that topic."""

import pyro

from topicmood.models import Bag, Row, Table, Words


def model(corpus: Words, topics: int, alpha: float = 0.1, beta: float = 0.01, gamma: float = 0.1) -> None:
    reviews = corpus.size("review")
    lexicon = corpus.lexicon("term", agrees=0.9, disagrees=0.05, absent=1.0)

    theta = pyro.sample("theta", Table(alpha, reviews, topics))
    pi = pyro.sample("pi", Table(gamma, reviews, topics, 2))
    phi = pyro.sample("phi", Table(beta * lexicon, topics, 2, corpus.size("term")))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        sentiment = pyro.sample("sentiment", Row(pi, unit["review"], topic))
        pyro.sample("term", Bag(phi, topic, sentiment), obs=unit["term"])
