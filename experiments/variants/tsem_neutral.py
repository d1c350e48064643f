"""TSEM with a third, neutral sentiment, for opinions that the lexicon finds neither good nor bad."""

import pyro
import torch

from topicmood.models import Bag, Pairs, Row, Table

# How often a positive, a negative and a neutral pair get each polarity, from +2 to -2.
CUES = ((0.75, 0.17, 0.05, 0.02, 0.01), (0.01, 0.02, 0.05, 0.17, 0.75), (0.01, 0.04, 0.90, 0.04, 0.01))


def model(corpus: Pairs, topics: int, alpha: float = 0.6, beta: float = 0.1, gamma: float = 1.0) -> None:
    periods = corpus.size("period")
    theta = pyro.sample("theta", Table(alpha, periods, topics))
    pi = pyro.sample("pi", Table(gamma, periods, topics, 3))
    phi = pyro.sample("phi", Table(beta, topics, 3, corpus.size("term")))
    cues = pyro.sample("cues", Table(torch.tensor(CUES) * len(corpus), 3, 5))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["period"]))
        sentiment = pyro.sample("sentiment", Row(pi, unit["period"], topic))
        pyro.sample("term", Bag(phi, topic, sentiment), obs=unit["term"])
        pyro.sample("polarity", Row(cues, sentiment), obs=unit["polarity"])
