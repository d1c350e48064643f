"""TSEM+, the default model: TSEM's periods, with a lexicon and one mood a review."""

import pyro
import torch

from topicmood.models.distributions import Bag, Row, Table
from topicmood.models.head_start import Seeds, term_prior
from topicmood.models.views import Opinions

# How often a positive opinion gets each polarity, from +2 to -2, and each rating, from 1 to 5 and unknown.
# A negative opinion gets the mirror image.
POLARITY_IF_POSITIVE = (0.70, 0.15, 0.12, 0.02, 0.01)
RATING_IF_POSITIVE = (0.10, 0.12, 0.16, 0.20, 0.25, 0.17)


def tsem_plus(
    corpus: Opinions,
    topics: int,
    alpha: float = 0.3,
    gamma: float = 0.4,
    eta: float = 1.0,
    rent: float = 0.01,
    lead: float = 1.0,
    seeds: Seeds | None = None,
    use_ratings: bool = False,
) -> None:
    """An opinion takes its topic from its period and its sentiment from its review."""
    theta = pyro.sample("theta", Table(alpha, corpus.size("period"), topics))
    pi = pyro.sample("pi", Table(gamma, corpus.size("review"), 2))
    beta = term_prior(corpus, topics, rent, lead, seeds or {})
    phi = pyro.sample("phi", Table(beta, topics, corpus.size("term")))
    if moods := corpus.size("mood"):
        psi = pyro.sample("psi", Table(eta, 2, moods))
    # These priors weigh as much as the corpus, or a label could drift from meaning "positive".
    trust = torch.tensor(POLARITY_IF_POSITIVE) * len(corpus)
    cues = pyro.sample("cues", Table(torch.stack([trust, trust.flip(0)]), 2, 5))
    if use_ratings:
        trust = torch.tensor(RATING_IF_POSITIVE) * 10 * len(corpus)
        stars = pyro.sample("stars", Table(torch.stack([trust, trust[[4, 3, 2, 1, 0, 5]]]), 2, 6))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["period"]))
        sentiment = pyro.sample("sentiment", Row(pi, unit["review"]))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
        pyro.sample("polarity", Row(cues, sentiment), obs=unit["polarity"])
        if moods:
            pyro.sample("mood", Bag(psi, sentiment), obs=unit["mood"])
        if use_ratings:
            pyro.sample("rating", Row(stars, sentiment), obs=unit["rating"])
