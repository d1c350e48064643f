"""LDA with a background: a switch takes each word from its topic, or from one table that all topics share."""

import pyro
import torch
from pyro import poutine

from topicmood.models import Bag, Row, Table, Words

TOPICAL, BACKGROUND = 0, 1


def model(corpus: Words, topics: int, alpha: float = 0.1, beta: float = 0.01, share: float = 0.3) -> None:
    theta = pyro.sample("theta", Table(alpha, corpus.size("review"), topics))
    # This prior weighs as much as the corpus, or the topics would take the common words too.
    pi = pyro.sample("pi", Table(torch.tensor([1 - share, share]) * len(corpus), 2))
    phi = pyro.sample("phi", Table(beta, topics, corpus.size("term")))
    background = pyro.sample("background", Table(10 * beta, corpus.size("term")))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        switch = pyro.sample("switch", Row(pi))
        with poutine.mask(mask=switch == TOPICAL):
            pyro.sample("term", Bag(phi, topic), obs=unit["term"])
        with poutine.mask(mask=switch == BACKGROUND):
            pyro.sample("common_term", Bag(background), obs=unit["term"])
