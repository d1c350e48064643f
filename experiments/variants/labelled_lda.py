"""Labelled LDA: a review may use only the topics of its labels, and any topics that are left over.

The labels stand in `column`, with semicolons between them. They take the first topics, in sorted order.
A review with no label may use every topic.
"""

import pyro
import torch

from topicmood import InputError
from topicmood.models import Bag, Row, Table, Words


def allowed_topics(corpus: Words, topics: int, column: str) -> torch.Tensor:
    """review × topic, 1 or 0."""
    cells = [{label.strip() for label in cell.split(";")} - {"unknown"} for cell in corpus.labels(column)]
    labels = sorted(set().union(*cells))
    if len(labels) > topics:
        raise InputError(f"The column {column} has {len(labels)} labels, and each needs a topic.")
    left_over = [True] * (topics - len(labels))
    by_cell = [[label in cell or not cell for label in labels] + left_over for cell in cells]
    return torch.tensor(by_cell)[corpus.categories(column)]


def model(corpus: Words, topics: int, column: str = "item", alpha: float = 0.1, beta: float = 0.01) -> None:
    allowed = corpus.once(allowed_topics, topics, column)
    theta = pyro.sample("theta", Table(alpha * allowed, corpus.size("review"), topics))
    phi = pyro.sample("phi", Table(beta, topics, corpus.size("term")))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
