"""The search of one topic's periods for incidents and lasting shifts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, logit

#: A change is reported from this posterior probability.
SURE = 0.95

_NEIGHBOURS = 6
# No share holds perfectly still: however much data there is, a drift of a point or two is no change.
_MOST_EVIDENCE = 3_000
# A changed share keeps as much memory of the usual one as this many opinions would give.
_MEMORY = 6

#: From a figure for each period to its sum over each of some sets of periods.
Pool = Callable[[np.ndarray], np.ndarray]


class Sums(NamedTuple):
    """What is known of one measure, in figures that pool over periods by adding.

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
        return cls(**{name: np.asarray(values, float) for name, values in figures.items()})

    def pooled(self, pool: Pool) -> "Sums":
        return Sums._make(map(pool, self))

    def total(self, periods: np.ndarray) -> "Sums":
        return self.pooled(_together(periods))

    @property
    def counted_share(self) -> np.ndarray:
        return np.clip(self.counted / np.maximum(self.trials, 1), 0, 1)

    @property
    def expected_share(self) -> np.ndarray:
        return np.clip(self.expected / np.maximum(self.trials, 1), 0, 1)

    @property
    def evidence(self) -> np.ndarray:
        return self.trials**2 / np.maximum(self.variance, 1)


class Contrast(NamedTuple):
    """The periods that changed and those that they are compared with, as positions in a history."""

    changed: np.ndarray
    usual: np.ndarray
    log_odds: float


class _Move(NamedTuple):
    """The sign of a measure's move, and the log Bayes factor for its being real."""

    sign: np.ndarray
    log_factor: np.ndarray


@dataclass(frozen=True)
class History:
    """One topic's periods.

    Attributes:
        share, rate: Its positive opinions among all, and the reviews that complain of it among all.
        prior: The log odds of a change in any one period.
        by_rate: Whether the complaint rate alone decides.
    """

    share: Sums
    rate: Sums
    prior: float
    by_rate: bool

    @property
    def deciding(self) -> Sums:
        return self.rate if self.by_rate else self.share

    def contrasts(self) -> Iterator[Contrast]:
        """First the incidents, the clearest first; then the shifts among the ordinary periods that are left.

        An incident leaves the comparison at once, so neither its neighbours nor the return from it count.
        """
        ordinary = np.flatnonzero(self.deciding.trials > 0)
        while len(ordinary) > 1 and (incident := self._clearest_incident(ordinary)).log_odds >= logit(SURE):
            yield incident
            ordinary = np.setdiff1d(ordinary, incident.changed)
        for earlier, later in pairwise(self._levels(ordinary)):
            log_odds = np.maximum(*self._log_odds(_together(earlier), _together(later)))
            if log_odds >= logit(SURE):
                yield Contrast(later, earlier, float(log_odds))

    def _clearest_incident(self, periods: np.ndarray) -> Contrast:
        """Each period but the first against its neighbours on both sides, which follow any slow trend."""
        near = _Neighbourhoods(periods)
        of_share, of_rate = self._log_odds(near.around, near.own)
        log_odds = np.maximum(
            np.where(near.is_at_step(self.share), -np.inf, of_share),
            np.where(near.is_at_step(self.rate), -np.inf, of_rate),
        )
        best = int(log_odds.argmax())
        changed = periods[[near.at[best]]]
        usual = np.setdiff1d(periods[near.first[best] : near.stop[best]], changed)
        return Contrast(changed, usual, float(log_odds[best]))

    def _levels(self, periods: np.ndarray) -> list[np.ndarray]:
        """The periods, cut by binary segmentation wherever they shift."""
        if len(periods) < 3:
            return [periods]
        cuts = np.arange(1, len(periods) - 1)
        log_odds = np.maximum(*self._log_odds(_spans(periods, 0, cuts), _spans(periods, cuts, len(periods))))
        if log_odds.max() < logit(SURE):
            return [periods]
        cut = cuts[log_odds.argmax()]
        return self._levels(periods[:cut]) + self._levels(periods[cut:])

    def _log_odds(self, usual: Pool, now: Pool) -> tuple[np.ndarray, np.ndarray]:
        """That the share moved; and that the complaint rate did, with the share following at even odds."""
        share, rate = (_move(sums.pooled(usual), sums.pooled(now)) for sums in (self.share, self.rate))
        if self.by_rate:
            return np.full_like(share.log_factor, -np.inf), rate.log_factor + self.prior
        backed = np.minimum(share.log_factor, rate.log_factor + self.prior)
        return share.log_factor + self.prior, np.where(share.sign * rate.sign < 0, backed, -np.inf)


class _Neighbourhoods:
    """For each period but the first, the pools of itself and of the periods near it."""

    def __init__(self, periods: np.ndarray) -> None:
        self.at = at = np.arange(1, len(periods))
        self.first = np.maximum(at - _NEIGHBOURS, 0)
        self.stop = np.minimum(at + 1 + _NEIGHBOURS, len(periods))
        self.own = _each(periods[at])
        self.previous, self.next = _each(periods[at - 1]), _each(periods[np.minimum(at + 1, at[-1])])
        self.earlier, self.later = _spans(periods, self.first, at), _spans(periods, at + 1, self.stop)

    def around(self, values: np.ndarray) -> np.ndarray:
        return self.earlier(values) + self.later(values)

    def is_at_step(self, sums: Sums) -> np.ndarray:
        """The periods at a step differ from their neighbours too, but from those on one side only.

        An incident stands a third as far from each side, or two thirds as far from that side's nearest.
        """
        own = sums.pooled(self.own)

        def gap_to(others: Pool) -> np.ndarray:
            return own.counted_share - sums.pooled(others).counted_share

        gap, at_step = gap_to(self.around), np.zeros(len(self.at), bool)
        for side, nearest in ((self.earlier, self.previous), (self.later, self.next)):
            apart = np.maximum(3 * gap_to(side) * gap, 1.5 * gap_to(nearest) * gap)
            at_step |= (apart < gap**2) & (side(sums.trials) >= own.trials / 10)
        return at_step


def _each(periods: np.ndarray) -> Pool:
    return lambda values: values[periods]


def _together(periods: np.ndarray) -> Pool:
    return lambda values: values[periods].sum()


def _spans(periods: np.ndarray, starts: np.ndarray | int, stops: np.ndarray | int) -> Pool:
    """Each of `periods[start:stop]`."""

    def pool(values: np.ndarray) -> np.ndarray:
        running = np.concatenate([[0], values[periods].cumsum()])
        return running[stops] - running[starts]

    return pool


def _move(usual: Sums, now: Sums) -> _Move:
    """Both the counted and the expected hits must move, and the weaker stands.

    Counting gives every copy of a doubtful phrase to one topic, which can make a jump that the posterior
    does not see.
    """
    before = np.stack([usual.counted_share, usual.expected_share])
    after = np.stack([now.counted_share, now.expected_share])
    counted_sign, expected_sign = np.sign(after - before)
    weaker = _log_bayes_factor(before, usual.evidence, after, now.evidence).min(0)
    return _Move(counted_sign, np.where(counted_sign * expected_sign > 0, weaker, -np.inf))


def _log_bayes_factor(
    before: np.ndarray, known: np.ndarray, after: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """A share of its own against the usual one, each as a beta-binomial."""

    def log_chance(trust: np.ndarray) -> np.ndarray:
        hits, misses = before * trust + 0.5, (1 - before) * trust + 0.5
        return betaln(hits + after * seen, misses + (1 - after) * seen) - betaln(hits, misses)

    trust = known / (1 + known / _MOST_EVIDENCE)
    return log_chance(np.minimum(_MEMORY, trust)) - log_chance(trust)
