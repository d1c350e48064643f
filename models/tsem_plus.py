"""TSEM+, the default model: TSEM's periods, with a lexicon and one mood a review."""

from collections.abc import Mapping, Sequence

import pyro
import torch
from torch import Tensor

from topicmood.models.distributions import Bag, Row, Table
from topicmood.models.views import Opinions

# How often a positive opinion gets each polarity, from +2 to -2, and each rating, from 1 to 5 and unknown.
POLARITY_IF_POSITIVE = (0.70, 0.15, 0.12, 0.02, 0.01)
RATING_IF_POSITIVE = (0.10, 0.12, 0.16, 0.20, 0.25, 0.17)


def tsem_plus(
    corpus: Opinions,
    topics: int,
    alpha: float = 0.6,
    beta: float = 0.05,
    gamma: float = 0.5,
    seeds: Mapping[str, Sequence[str]] | None = None,
    use_ratings: bool = False,
) -> None:
    """An opinion takes its topic from its period and its sentiment from its review."""
    theta = pyro.sample("theta", Table(alpha, corpus.size("period"), topics))
    pi = pyro.sample("pi", Table(gamma, corpus.size("review"), 2))
    phi = pyro.sample("phi", Table(beta + _seeded(corpus, topics, seeds or {}), topics, corpus.size("term")))
    psi = pyro.sample("psi", Table(0.1, topics, 2, corpus.size("mood")))
    trust = torch.tensor(POLARITY_IF_POSITIVE) * len(corpus)
    cues = pyro.sample("cues", Table(torch.stack([trust, trust.flip(0)]), 2, 5))
    if use_ratings:
        trust = torch.tensor(RATING_IF_POSITIVE) * 10 * len(corpus)
        stars = pyro.sample("stars", Table(torch.stack([trust, trust[[4, 3, 2, 1, 0, 5]]]), 2, 6))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["period"]))
        sentiment = pyro.sample("sentiment", Row(pi, unit["review"]))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
        pyro.sample("mood", Bag(psi, topic, sentiment), obs=unit["mood"])
        pyro.sample("polarity", Row(cues, sentiment), obs=unit["polarity"])
        if use_ratings:
            pyro.sample("rating", Row(stars, sentiment), obs=unit["rating"])


def _seeded(corpus: Opinions, topics: int, seeds: Mapping[str, Sequence[str]]) -> Tensor:
    """The first topics get a head start on their seed words, as large as those words' own counts."""
    boost = torch.zeros(topics, corpus.size("term"))
    for topic, words in enumerate(seeds.values()):
        boost[topic] = corpus.frequencies("term") * torch.tensor(
            [term in words for term in corpus.labels("term")]
        )
    return boost
