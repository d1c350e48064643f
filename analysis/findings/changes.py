"""Which topics really got better or worse, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaln, expit, logit

#: A change is reported from this posterior probability.
SURE = 0.95
COLUMNS = {
    "period": "str",
    "topic": "int64",
    "direction": "str",
    "probability": "float64",
    "measure": "str",
    "before": "float64",
    "after": "float64",
    "since": "str",
    "until": "str",
    "out_of": "int64",
    "size": "float64",
}

# A topic's records are sum × measure × period, so that periods pool by adding. The sums are the hits as
# counted, the hits as the posterior expects them, the trials, and the trials squared over their evidence.
_COUNTED, _EXPECTED, _TRIALS, _VARIANCE = range(4)
_MEASURES = ("positive_share", "complaint_rate")

# The prior expects this many changes in a whole analysis, so the more cells there are, the more each needs.
_EXPECTED_CHANGES, _LARGEST_PRIOR = 12, 0.03
_NEIGHBOURS = 6
# No share holds perfectly still: however much data there is, a drift of a point or two is no change.
_MOST_EVIDENCE = 3_000
# A changed share keeps as much memory of the usual one as this many opinions would give.
_MEMORY = 6
_MOSTLY_NEGATIVE = 1 / 3


class Contrast(NamedTuple):
    """The periods that changed and those that they are compared with, as positions in a topic's records."""

    changed: np.ndarray
    usual: np.ndarray
    log_odds: float


def find_changes(cells: pd.DataFrame, reviews: pd.Series, reliable: pd.Series) -> pd.DataFrame:
    """The incidents and lasting shifts that chance does not explain.

    Args:
        cells: As `Shares.history` gives them.
        reviews: The number of reviews in each calendar period, in order.
        reliable: By topic, whether several runs agree on it.
    """
    reviews = reviews[reviews > 0]
    cells = cells[cells["period"].isin(reviews.index)]
    prior = min(_EXPECTED_CHANGES / max((cells["opinions"] > 0).sum(), 1), _LARGEST_PRIOR)
    found = []
    for topic, own in cells.groupby("topic"):
        records = _records(own.set_index("period").loc[reviews.index], reviews)
        # A topic of complaints has little room to fall, and gets worse by coming up more often. One run alone
        # can invent that, by lending a topic to a period.
        by_rate = bool(reliable[topic] and _shares(records[:, 0].sum(-1)).max() < _MOSTLY_NEGATIVE)
        shown = records[_TRIALS, int(by_rate)] > 0
        periods, history = reviews.index[shown], _History(records[..., shown], logit(prior), by_rate)
        for changed, usual, log_odds in history.contrasts():
            then, now = (history.records[:, int(by_rate), run].sum(-1) for run in (usual, changed))
            before, after = then[_COUNTED] / then[_TRIALS], now[_COUNTED] / now[_TRIALS]
            direction = "worse" if (after > before) == by_rate else "better"
            # A shift's size is that of one of its periods, so that it compares with an incident.
            size = abs(after - before) * now[_TRIALS] / len(changed)
            figures = _MEASURES[by_rate], before, after, *periods[[usual[0], changed[-1]]], now[_TRIALS], size
            found.append((periods[changed[0]], topic, direction, expit(log_odds), *figures))
    return changes_table(found)


def changes_table(rows: Sequence[tuple] = ()) -> pd.DataFrame:
    changes = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    return changes.sort_values(["period", "size"], ascending=[True, False], ignore_index=True)


def _records(cells: pd.DataFrame, reviews: pd.Series) -> np.ndarray:
    opinions = cells["opinions"].astype(float)
    rate = (cells["complaining"] + 0.5) / (reviews + 1)
    sums = [
        [cells["positive"], cells["complaining"]],
        [cells["expected"] * opinions, cells["expected_complaining"]],
        [opinions, reviews],
        [
            (opinions**2 / cells["evidence"]).fillna(0),
            reviews + cells["complaining_variance"] / (rate * (1 - rate)),
        ],
    ]
    return np.array(sums, float)


@dataclass(frozen=True)
class _History:
    """One topic's periods.

    Attributes:
        prior: The log odds of a change in any one period.
        by_rate: Whether the complaint rate alone decides.
    """

    records: np.ndarray
    prior: float
    by_rate: bool

    def contrasts(self) -> Iterator[Contrast]:
        """First the incidents, the clearest first; then the shifts among the ordinary periods that are left.

        An incident leaves the comparison at once, so neither its neighbours nor the return from it count.
        """
        ordinary = np.arange(self.records.shape[-1])
        while len(ordinary) > 1 and (incident := self._clearest_incident(ordinary)).log_odds >= logit(SURE):
            yield incident
            ordinary = np.setdiff1d(ordinary, incident.changed)
        for earlier, later in pairwise(self._levels(ordinary)):
            log_odds = self._log_odds(self.records[..., earlier].sum(-1), self.records[..., later].sum(-1))
            if log_odds >= logit(SURE):
                yield Contrast(later, earlier, float(log_odds))

    def _clearest_incident(self, run: np.ndarray) -> Contrast:
        """Each period but the first against its neighbours on both sides, which follow any slow trend."""
        at, own = np.arange(1, len(run)), self.records[..., run[1:]]
        first, last = np.maximum(at - _NEIGHBOURS, 0), np.minimum(at + 1 + _NEIGHBOURS, len(run))
        sums = np.pad(self.records[..., run].cumsum(-1), [(0, 0), (0, 0), (1, 0)])
        earlier, later = sums[..., at] - sums[..., first], sums[..., last] - sums[..., at + 1]

        def gap_to(others: np.ndarray) -> np.ndarray:
            return (_shares(own) - _shares(others))[_COUNTED]

        # The periods at a step differ from their neighbours too, but from those on one side only. An incident
        # stands a third as far from each side, or two thirds as far from that side's nearest period.
        gap, at_step = gap_to(earlier + later), np.zeros(own.shape[1:], bool)
        for side, nearest in ((earlier, at - 1), (later, np.minimum(at + 1, at[-1]))):
            apart = np.maximum(3 * gap_to(side) * gap, 1.5 * gap_to(self.records[..., run[nearest]]) * gap)
            at_step |= (apart < gap**2) & (side[_TRIALS] >= own[_TRIALS] / 10)
        log_odds = np.where(at_step, -np.inf, self._log_odds_by_measure(earlier + later, own)).max(0)
        best = int(log_odds.argmax())
        around = np.delete(run[first[best] : last[best]], at[best] - first[best])
        return Contrast(run[[at[best]]], around, float(log_odds[best]))

    def _levels(self, run: np.ndarray) -> list[np.ndarray]:
        """A run of periods, cut by binary segmentation wherever it shifts."""
        if len(run) < 3:
            return [run]
        sums = self.records[..., run].cumsum(-1)
        log_odds = self._log_odds(sums[..., :-2], sums[..., -1:] - sums[..., :-2])
        cut = int(log_odds.argmax()) + 1
        return [run] if log_odds.max() < logit(SURE) else self._levels(run[:cut]) + self._levels(run[cut:])

    def _log_odds(self, usual: np.ndarray, now: np.ndarray) -> np.ndarray:
        return self._log_odds_by_measure(usual, now).max(0)

    def _log_odds_by_measure(self, usual: np.ndarray, now: np.ndarray) -> np.ndarray:
        """That the share moved; and that the complaint rate did, with the share following at even odds."""
        moves = np.sign(_shares(now) - _shares(usual))
        # Counting gives every copy of a doubtful phrase to one topic, which can make a jump that the
        # posterior does not see. So the counted and the expected hits must both move, and the weaker stands.
        share, rate = np.where(moves.prod(0) > 0, _log_bayes_factors(usual, now).min(0), -np.inf)
        if self.by_rate:
            return np.stack([np.full_like(share, -np.inf), rate + self.prior])
        backed = np.where(moves[_COUNTED].prod(0) < 0, np.minimum(share, rate + self.prior), -np.inf)
        return np.stack([share + self.prior, backed])


def _shares(records: np.ndarray) -> np.ndarray:
    return np.clip(records[:_TRIALS] / np.maximum(records[_TRIALS], 1), 0, 1)


def _log_bayes_factors(usual: np.ndarray, now: np.ndarray) -> np.ndarray:
    """A share of its own against the usual one, each as a beta-binomial."""
    known, seen = (each[_TRIALS] ** 2 / np.maximum(each[_VARIANCE], 1) for each in (usual, now))
    before, after = _shares(usual), _shares(now)

    def log_chance(trust: np.ndarray) -> np.ndarray:
        hits, misses = before * trust + 0.5, (1 - before) * trust + 0.5
        return betaln(hits + after * seen, misses + (1 - after) * seen) - betaln(hits, misses)

    trust = known / (1 + known / _MOST_EVIDENCE)
    return log_chance(np.minimum(_MEMORY, trust)) - log_chance(trust)
