"""Hits and trials by period and group, and the comparison of two sets of periods, like for like."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln

# No share holds perfectly still: however much data there is, a drift of a point or two is no change.
_MOST_EVIDENCE = 3_000
# What is rare drifts by less: by about a fifth of itself, as if it were known from this many hits.
_MOST_HITS = 30
# A changed share keeps as much memory of the usual one as this many opinions would give.
_MEMORY = 6
_TINY = 1e-12

#: From figures by period and group to their sums over each of some sets of periods, still by group.
Pool = Callable[[np.ndarray], np.ndarray]


class Sums(NamedTuple):
    """What is known of one measure, in figures that pool by adding. The last axis is the group.

    Attributes:
        counted, expected: The hits, as counted and as the posterior expects them.
        variance: The trials squared, over the number of independent ones that would tell as much.
    """

    counted: np.ndarray
    expected: np.ndarray
    trials: np.ndarray
    variance: np.ndarray

    @classmethod
    def of(cls, **figures: ArrayLike) -> "Sums":
        """From figures by period, or by period and group."""
        return cls(**{name: np.c_[np.asarray(values, float)] for name, values in figures.items()})

    @classmethod
    def of_counts(cls, hits: ArrayLike, trials: ArrayLike) -> "Sums":
        """Independent trials, with no doubt about which are hits."""
        return cls.of(counted=hits, expected=hits, trials=trials, variance=trials)

    def split(self, hits: np.ndarray, trials: np.ndarray) -> "Sums":
        """One group as several, given their counts. Each takes its part of its period's doubt."""
        part = trials / np.maximum(self.trials, 1)
        return Sums(hits, hits + part * (self.expected - self.counted), trials, part * self.variance)

    def pooled(self, pool: Pool) -> "Sums":
        return Sums._make(map(pool, self))

    def total(self, periods: np.ndarray) -> "Sums":
        """Over those periods and all groups."""
        return self.pooled(lambda values: values[periods].sum())

    @property
    def counted_share(self) -> np.ndarray:
        return np.clip(self.counted / np.maximum(self.trials, 1), 0, 1)

    @property
    def expected_share(self) -> np.ndarray:
        return np.clip(self.expected / np.maximum(self.trials, 1), 0, 1)

    @property
    def evidence(self) -> np.ndarray:
        return self.trials**2 / np.maximum(self.variance, 1)


class Side(NamedTuple):
    """One side of a comparison: its shares, the independent trials behind them, and its matched trials."""

    counted: np.ndarray
    expected: np.ndarray
    evidence: np.ndarray
    trials: np.ndarray


class Move(NamedTuple):
    """A measure on two sides, each with the same groups in the same proportions."""

    usual: Side
    now: Side

    @classmethod
    def between(cls, usual: Sums, now: Sums) -> "Move":
        """With the weights of Mantel and Haenszel, so a group that is on one side only has none."""
        known, seen = usual.evidence, now.evidence
        weight = known * seen / np.maximum(known + seen, _TINY)
        weight /= np.maximum(weight.sum(-1, keepdims=True), _TINY)

        def side(sums: Sums, evidence: np.ndarray) -> Side:
            counted, expected = (
                (weight * (hits / np.maximum(sums.trials, 1))).sum(-1).clip(0, 1)
                for hits in (sums.counted, sums.expected)
            )
            variance = (weight**2 / np.maximum(evidence, _TINY)).sum(-1)
            trials = (sums.trials * (weight > 0)).sum(-1)
            return Side(counted, expected, (trials > 0) / np.maximum(variance, _TINY), trials)

        return cls(side(usual, known), side(now, seen))

    @property
    def gap(self) -> np.ndarray:
        return self.now.counted - self.usual.counted

    @property
    def error(self) -> np.ndarray:
        """The gap's standard error."""
        share = (self.now.counted + self.usual.counted) / 2
        return np.sqrt(share * (1 - share) * sum(1 / np.maximum(side.evidence, _TINY) for side in self))

    @property
    def log_factor(self) -> np.ndarray:
        """For the move's being real. Both the counted and the expected hits must move; the weaker stands.

        Counting gives every copy of a doubtful phrase to one topic, which can make a jump that the posterior
        does not see.
        """
        before, after = (np.stack([side.counted, side.expected]) for side in self)
        weaker = _log_bayes_factor(before, self.usual.evidence, after, self.now.evidence).min(0)
        return np.where((after - before).prod(0) > 0, weaker, -np.inf)


def gap_from_mix(usual: Sums, now: Sums) -> np.ndarray:
    """How far the share of all groups together would move if each group's own held still."""
    own = (usual.counted + now.counted) / np.maximum(usual.trials + now.trials, 1)
    before, after = ((own * sums.trials).sum(-1) / sums.trials.sum(-1) for sums in (usual, now))
    return after - before


def _log_bayes_factor(
    before: np.ndarray, known: np.ndarray, after: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """A share of its own against the usual one, each as a beta-binomial."""

    def log_chance(trust: np.ndarray) -> np.ndarray:
        hits, misses = before * trust + 0.5, (1 - before) * trust + 0.5
        return betaln(hits + after * seen, misses + (1 - after) * seen) - betaln(hits, misses)

    trust = known / (1 + known * np.minimum(1 / _MOST_EVIDENCE, before / _MOST_HITS))
    return log_chance(np.minimum(_MEMORY, trust)) - log_chance(trust)
