"""Posterior predictive checks: do terms drawn from the fit look like the real ones?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import xlogy

from topicmood.inference.measures import final_counts
from topicmood.inference.results.posterior import Posterior
from topicmood.inference.results.replicating import drawn_symbols
from topicmood.models.roles import PERIOD, REVIEW, TERM, TOPIC
from topicmood.preprocessing.corpus import Corpus

#: What each check measures within a topic.
CHECKS = {
    "variety": "Variety: share of distinct terms",
    "repeats": "Repeats within a review",
    "drift": "Drift of terms over time, in nats",
}

_REPLICATES = 39
_MOST_SYMBOLS = 20_000
_MOST_DRAWN_ENTRIES = 1_000_000


def predictive_checks(posterior: Posterior, corpus: Corpus, seed: int = 0) -> pd.DataFrame | None:
    """By check and topic: the `observed` value, and the `low`, `expected` and `high` of 39 replicates.

    The units of a sample of the fitted reviews keep the cells that chain 0 ended in. Each replicate draws the
    table of terms from its posterior, then new terms for those units. `low` to `high` is a 90% interval, and
    `fits` says whether it holds the observed value. A model with no table of terms by topic has no checks.
    """
    random = np.random.default_rng(seed)
    if (factor := posterior.wiring.term_factor) is None:
        return None
    mass = final_counts(posterior, corpus, factor) + posterior.prior(factor.table)
    mass = mass.reshape(-1, factor.symbols)

    chance = _MOST_SYMBOLS / max(len(corpus.bags[TERM].symbols), 1)
    review = corpus.units[REVIEW].to_numpy()
    units = np.flatnonzero((random.random(len(corpus.reviews)) < chance)[review])
    units = units[factor.when_active(np.ones(posterior.wiring.cells), 0)[posterior.cells[0, units]] > 0]
    terms = corpus.bags[TERM].take(units)
    period = corpus.covariate(PERIOD).codes[units]
    _, firsts, own_review = np.unique(review[units], return_index=True, return_inverse=True)
    rows, topic, review, period, shuffled = (
        np.repeat(each, terms.lengths).astype(np.int64)
        for each in (
            factor.rows(corpus, units, posterior.cells[0, units]),
            posterior.wiring.values(TOPIC)[posterior.cells[0, units]],
            review[units],
            period,
            random.permutation(period[firsts])[own_review],
        )
    )
    measure = _Measures(topic, review, (period, shuffled), posterior.topics, factor.symbols)
    replicates: list[np.ndarray] = []
    # Replicates share the draws of a large table, which cost more than all the rest.
    tables = np.clip(_MOST_DRAWN_ENTRIES // mass.size, 1, _REPLICATES)
    for sharing in np.array_split(range(_REPLICATES), tables):
        replicates += map(measure, drawn_symbols(mass, rows, random, len(sharing)))

    # With 39 replicates, the second from each end bounds 90%.
    low, expected, high = np.sort(replicates, 0)[[1, _REPLICATES // 2, -2]]
    observed = measure(terms.symbols)
    fits = (low - 1e-9 <= observed) & (observed <= high + 1e-9)
    checks = pd.DataFrame(
        {"observed": observed, "low": low, "expected": expected, "high": high, "fits": fits},
        pd.MultiIndex.from_product([list(CHECKS), range(posterior.topics)], names=["check", TOPIC]),
    ).dropna()
    return checks if len(np.unique(period)) > 1 else checks.drop("drift", level="check", errors="ignore")


class _Measures:
    """The value of every check in every topic, given a term for each of a fixed set of places."""

    def __init__(
        self, topic: np.ndarray, review: np.ndarray, periods: Sequence[np.ndarray], topics: int, terms: int
    ) -> None:
        self.topic, self.review, self.topics, self.terms = topic, review, topics, terms
        self.sizes = np.bincount(topic, minlength=topics)
        self.periods = [(period * terms, self._grouped(period)[1]) for period in periods]

    def __call__(self, symbols: np.ndarray) -> np.ndarray:
        distinct = self._grouped(symbols)[0]
        unrepeated = self._grouped(self.review * self.terms + symbols)[0]
        # Rare terms seem to tell the period by chance, so take off what they tell of shuffled periods.
        real, shuffled = (self._grouped(period + symbols)[1] - alone for period, alone in self.periods)
        values = np.array([distinct, self.sizes - unrepeated, real - shuffled])
        return (values / np.where(self.sizes, self.sizes, np.nan)).ravel()

    def _grouped(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each topic, the number of distinct keys, and the sum of n log n over their counts."""
        found, counts = np.unique(keys.astype(np.int64) * self.topics + self.topic, return_counts=True)
        topic = found % self.topics
        return np.bincount(topic, None, self.topics), np.bincount(topic, xlogy(counts, counts), self.topics)
