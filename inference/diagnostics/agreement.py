"""Did independent chains find the same topic?"""

import numpy as np

from topicmood.inference.diagnostics.mixing import chain_summary
from topicmood.inference.measures import topic_terms
from topicmood.inference.posterior import Posterior

#: Two topics are the same one from this agreement up.
SAME_TOPIC = 0.6


def agreement(posterior: Posterior) -> np.ndarray:
    """chain × topic, from 0 to 1: the overlap (Dice) of each chain's topic with that of chain 0.

    Only what sets a topic apart counts: its term counts beyond those of an average topic of its size.
    Otherwise topics that mean nothing would agree, through the words that all topics use.
    """
    if posterior.topics == 1:
        return np.ones((posterior.chains, 1))
    reference = _distinctive(topic_terms(posterior))
    overlaps = [np.ones(posterior.topics)]
    for chain in range(1, posterior.chains):
        other = _distinctive(topic_terms(posterior, chain))
        overlaps.append(2 * np.minimum(reference, other).sum(1) / (reference + other).sum(1).clip(1e-9))
    return np.array(overlaps)


def agreeing_chains(posterior: Posterior) -> np.ndarray:
    """chain × topic, whether that chain's draws of the topic may be pooled with those of chain 0."""
    sound = (chain_summary(posterior)["problem"] == "").to_numpy()
    agreeing = (agreement(posterior) >= SAME_TOPIC) & sound[:, None]
    agreeing[0] = True
    return agreeing


def _distinctive(counts: np.ndarray) -> np.ndarray:
    usual = counts.sum(0, dtype=float)
    return (counts - np.outer(counts.sum(1), usual / max(usual.sum(), 1e-9))).clip(0)
