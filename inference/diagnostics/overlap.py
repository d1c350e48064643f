"""Did independent chains find the same topic?"""

import numpy as np

from topicmood.inference.diagnostics.mixing import chain_summary
from topicmood.inference.measures import topic_terms
from topicmood.inference.results.posterior import Posterior

#: Two chains hold the same topic from this overlap up. Half of a topic has 2/3 with the whole.
SAME_TOPIC = 0.7
# The halves of one subject are made to differ as much as chance allows.
_TWINS = 0.6


def agreement(posterior: Posterior) -> np.ndarray:
    """chain × topic, from 0 to 1: the overlap (Dice) of each chain's topic with that of chain 0.

    Only what sets a topic apart counts: its term counts beyond those of an average topic of its size.
    Otherwise topics that mean nothing would agree, through the words that all topics use.
    """
    reference = _distinctive(topic_terms(posterior))
    others = (_distinctive(topic_terms(posterior, chain)) for chain in range(1, posterior.chains))
    return np.array([np.ones(posterior.topics), *(_overlap(reference, other) for other in others)])


def has_twin(posterior: Posterior) -> np.ndarray:
    """For each topic, whether chain 0 holds the same topic again under another number.

    Every chain may split a subject in two, and still the line between the halves means nothing.
    """
    counts = _distinctive(topic_terms(posterior))
    roots, sizes = np.sqrt(counts), counts.sum(1)
    # This bounds the overlap and takes one matrix product, so only the likeliest pairs need measuring.
    likeness = roots @ roots.T / (sizes[:, None] + sizes).clip(1e-9) - np.eye(len(counts))
    return (_overlap(counts, counts[likeness.argmax(1)]) >= _TWINS) & (len(counts) > 1)


def agreeing_chains(posterior: Posterior) -> np.ndarray:
    """chain × topic, whether that chain's draws of the topic may be pooled with those of chain 0."""
    sound = (chain_summary(posterior)["problem"] == "").to_numpy()
    agreeing = (agreement(posterior) >= SAME_TOPIC) & sound[:, None]
    agreeing[0] = True
    return agreeing


def _distinctive(counts: np.ndarray) -> np.ndarray:
    shares = counts.sum(1, dtype=float) / max(counts.sum(), 1e-9)
    # A topic that is nearly the whole corpus is the average itself, and has nothing to stand apart from.
    return (counts - np.outer(np.where(shares > 0.9, 0, shares), counts.sum(0))).clip(0)


def _overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return 2 * np.minimum(first, second).sum(1) / (first + second).sum(1).clip(1e-9)
