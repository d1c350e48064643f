"""The search of one topic's or point's periods for incidents and lasting shifts, within its groups."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from topicmood.analysis.findings.sums import Move, Pool, Sums, gap_from_mix

#: A change is reported from this posterior probability.
SURE = 0.95
#: An incident is compared with this many periods on each side.
NEIGHBOURS = 6

_BEYOND_CHANCE = 2.5  # Standard errors.
# A move is put down to the mix if that alone would have made this much of it.
_MOSTLY_MIX = 0.5


class Contrast(NamedTuple):
    """The periods that changed and those that they are compared with, as positions in a history."""

    changed: np.ndarray
    usual: np.ndarray
    log_odds: float


@dataclass(frozen=True)
class History:
    """One topic's or point's periods, in each of some groups such as shops.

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

    @property
    def merged(self) -> "History":
        """With all groups as one, as a trend line shows it."""
        return self.regrouped(lambda values: values.sum(1, keepdims=True))

    def regrouped(self, pool: Pool) -> "History":
        return replace(self, share=self.share.pooled(pool), rate=self.rate.pooled(pool))

    def move(self, contrast: Contrast) -> Move:
        return Move.between(*self._sides(contrast))

    def direction(self, contrast: Contrast) -> str:
        return "worse" if (self.move(contrast).gap > 0) == self.by_rate else "better"

    def contrasts(self) -> Iterator[Contrast]:
        """First the incidents; then the shifts among the ordinary periods that are left.

        An incident leaves the comparison at once, so neither its neighbours nor the return from it count.
        """
        ordinary, incidents = np.flatnonzero(self.deciding.trials.any(1)), []
        while len(ordinary) > 1 and (incident := self._clearest_incident(ordinary)).log_odds >= logit(SURE):
            incidents.append(incident)
            ordinary = np.setdiff1d(ordinary, incident.changed)
        yield from self._joined(incidents)
        for earlier, later in pairwise(self._levels(ordinary)):
            log_odds = np.maximum(*self._log_odds(_together(earlier), _together(later)))
            if log_odds >= logit(SURE):
                yield Contrast(later, earlier, float(log_odds))

    def contrasts_of_mix(self) -> Iterator[Contrast]:
        """Where all groups together moved, mostly because other groups were reviewed."""
        merged = self.merged
        for contrast in merged.contrasts() if self.deciding.trials.shape[1] > 1 else ():
            gap = merged.move(contrast).gap
            if gap_from_mix(*self._sides(contrast)) * gap >= _MOSTLY_MIX * gap**2:
                yield contrast

    def _joined(self, incidents: list[Contrast]) -> list[Contrast]:
        """Those that follow one another and go the same way are one."""
        joined: list[Contrast] = []
        for incident in sorted(incidents, key=lambda each: each.changed[0]):
            follows = joined and joined[-1].changed[-1] + 1 == incident.changed[0]
            if follows and self.direction(joined[-1]) == self.direction(incident):
                last = joined.pop()
                changed = np.union1d(last.changed, incident.changed)
                usual = np.setdiff1d(np.union1d(last.usual, incident.usual), changed)
                incident = Contrast(changed, usual, max(last.log_odds, incident.log_odds))
            joined.append(incident)
        return joined

    def _sides(self, contrast: Contrast) -> Iterator[Sums]:
        return (self.deciding.pooled(_together(periods)) for periods in (contrast.usual, contrast.changed))

    def _clearest_incident(self, periods: np.ndarray) -> Contrast:
        """Each period but the first against its neighbours on both sides, which follow any slow trend."""
        near = _Neighbourhoods(periods)
        by_measure = zip((self.share, self.rate), self._log_odds(near.around, near.own), strict=True)
        log_odds = np.full(len(near.at), -np.inf)
        for sums, odds in by_measure:
            if odds.max() >= logit(SURE):  # Seldom, and telling steps apart is most of the cost.
                log_odds = np.maximum(log_odds, np.where(near.is_at_step(sums), -np.inf, odds))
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
        rate = Move.between(self.rate.pooled(usual), self.rate.pooled(now))
        of_rate = rate.log_factor + self.prior
        if self.by_rate:
            return np.full_like(of_rate, -np.inf), of_rate
        share = Move.between(self.share.pooled(usual), self.share.pooled(now))
        factor = share.log_factor
        return factor + self.prior, np.where(share.gap * rate.gap < 0, np.minimum(factor, of_rate), -np.inf)


class _Neighbourhoods:
    """For each period but the first, the pools of itself and of the periods near it."""

    def __init__(self, periods: np.ndarray) -> None:
        self.at = at = np.arange(1, len(periods))
        self.first = np.maximum(at - NEIGHBOURS, 0)
        self.stop = np.minimum(at + 1 + NEIGHBOURS, len(periods))
        self.own = _each(periods[at])
        self.previous, self.next = _each(periods[at - 1]), _each(periods[np.minimum(at + 1, at[-1])])
        self.earlier, self.later = _spans(periods, self.first, at), _spans(periods, at + 1, self.stop)

    def around(self, values: np.ndarray) -> np.ndarray:
        return self.earlier(values) + self.later(values)

    def is_at_step(self, sums: Sums) -> np.ndarray:
        """The periods at a step differ from their neighbours too, but from those on one side only.

        An incident stands a third as far from each side, or two thirds as far from that side's nearest. Where
        chance could make that gap, it must be wider.
        """
        own = sums.pooled(self.own)

        def move_from(others: Pool) -> Move:
            return Move.between(sums.pooled(others), own)

        def is_apart(move: Move, least: float, least_by_chance: float) -> np.ndarray:
            is_clear = np.abs(move.gap) > _BEYOND_CHANCE * move.error
            return move.gap * gap >= np.where(is_clear, least, least_by_chance) * gap**2

        gap, at_step = move_from(self.around).gap, np.zeros(len(self.at), bool)
        for pools in ((self.earlier, self.previous), (self.later, self.next)):
            side, nearest = map(move_from, pools)
            apart = is_apart(side, 1 / 3, 0.7) | is_apart(nearest, 2 / 3, 1)
            at_step |= ~apart & (side.usual.trials >= own.trials.sum(-1) / 10)
        return at_step


def _each(periods: np.ndarray) -> Pool:
    return lambda values: values[periods]


def _together(periods: np.ndarray) -> Pool:
    return lambda values: values[periods].sum(0)


def _spans(periods: np.ndarray, starts: np.ndarray | int, stops: np.ndarray | int) -> Pool:
    """Each of `periods[start:stop]`."""

    def pool(values: np.ndarray) -> np.ndarray:
        running = np.concatenate([np.zeros_like(values[:1]), values[periods].cumsum(0)])
        return running[stops] - running[starts]

    return pool
