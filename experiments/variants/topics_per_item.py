"""Each item has its own mix of topics, and its own sentiment on each. `column` names the items."""

import pyro
import torch

from topicmood.models import Bag, Opinions, Row, Table

# How often a positive and a negative opinion get each polarity, from +2 to -2.
CUES = ((0.70, 0.15, 0.12, 0.02, 0.01), (0.01, 0.02, 0.12, 0.15, 0.70))


def model(corpus: Opinions, topics: int, column: str = "item") -> None:
    items = corpus.size(column)
    theta = pyro.sample("theta", Table(0.5, items, topics))
    pi = pyro.sample("pi", Table(1.0, items, topics, 2))
    phi = pyro.sample("phi", Table(0.1, topics, corpus.size("term")))
    cues = pyro.sample("cues", Table(torch.tensor(CUES) * len(corpus), 2, 5))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit[column]))
        sentiment = pyro.sample("sentiment", Row(pi, unit[column], topic))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
        pyro.sample("polarity", Row(cues, sentiment), obs=unit["polarity"])
