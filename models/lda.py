"""Latent Dirichlet allocation, and W-LDA, which keeps common words from drowning the topics."""

import pyro
import torch
from torch import Tensor

from topicmood.models.distributions import Bag, Row, Table
from topicmood.models.views import Words


def lda(corpus: Words, topics: int, alpha: float | None = None, beta: float = 0.01) -> None:
    """Each word takes a topic from its review. `alpha` is 50 / topics unless given."""
    _story(corpus, topics, alpha, beta, weights=None)


def wlda(corpus: Words, topics: int, alpha: float | None = None, beta: float = 0.01) -> None:
    """LDA in which each word counts with its Gaussian weight."""
    _story(corpus, topics, alpha, beta, weights=gaussian_weights(corpus.frequencies("term")))


def gaussian_weights(frequencies: Tensor) -> Tensor:
    """Largest at the median frequency, and scaled so that the corpus keeps its total count."""
    squares = (frequencies - frequencies.median()) ** 2
    variance = squares.sum() / max(len(frequencies) - 1, 1)
    closeness = torch.exp(-squares / (2 * variance).clamp(min=1e-12))
    return closeness * frequencies.sum() / (frequencies * closeness).sum()


def _story(corpus: Words, topics: int, alpha: float | None, beta: float, weights: Tensor | None) -> None:
    theta = pyro.sample(
        "theta", Table(50 / topics if alpha is None else alpha, corpus.size("review"), topics)
    )
    phi = pyro.sample("phi", Table(beta, topics, corpus.size("term")))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        pyro.sample("term", Bag(phi, topic, weights=weights), obs=unit["term"])
