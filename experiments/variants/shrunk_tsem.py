"""TSEM whose periods are shrunk to one overall mix, as firmly as the data bear out."""

import pyro
from pyro.distributions import LogNormal

from topicmood.models import Bag, Pairs, Row, Table


def model(corpus: Pairs, topics: int, beta: float = 0.1) -> None:
    periods = corpus.size("period")
    lexicon = corpus.lexicon("term", agrees=1.0, disagrees=0.01, absent=0.5)

    mix = pyro.sample("mix", Table(2.0, topics))
    mood = pyro.sample("mood", Table(2.0, topics, 2))
    firmness = pyro.sample("firmness", LogNormal(3.0, 1.0))
    theta = pyro.sample("theta", Table(firmness * mix, periods, topics))
    pi = pyro.sample("pi", Table(firmness * mood, periods, topics, 2))
    phi = pyro.sample("phi", Table(beta * lexicon, topics, 2, corpus.size("term")))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["period"]))
        sentiment = pyro.sample("sentiment", Row(pi, unit["period"], topic))
        pyro.sample("term", Bag(phi, topic, sentiment), obs=unit["term"])
