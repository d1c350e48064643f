"""Which topics really got better or worse, and when.

A period's record is four sums, so that periods pool by adding: the hits as counted, the hits as the posterior
expects them, the trials, and the trials squared over their evidence, which gives the pooled share's variance.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaln, expit, logit

#: A change is reported from this posterior probability.
SURE = 0.9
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

# The prior expects this many changes in a whole analysis, so the more cells there are, the more each needs.
_EXPECTED_CHANGES, _LARGEST_PRIOR = 8, 0.02
# What is usual comes from this many ordinary periods, or more if they hold too little evidence.
_USUAL_PERIODS, _USUAL_EVIDENCE = 4, 200
# No share holds perfectly still: however much data there is, a drift of a point or two is no change.
_MOST_EVIDENCE = 1_500
# A changed share keeps as much memory of the usual one as this many opinions would give.
_MEMORY = 6
_MOSTLY_NEGATIVE = 1 / 3


class Contrast(NamedTuple):
    """Two runs of periods that differ, as positions in a topic's records."""

    earlier: list[int]
    later: list[int]
    probability: float


def find_changes(cells: pd.DataFrame, reviews: pd.Series) -> pd.DataFrame:
    """The sudden changes and lasting shifts that chance does not explain.

    Args:
        cells: The dated rows of `Shares.periodic`.
        reviews: The number of reviews in each period, in order.
    """
    cells = cells.dropna(subset="positive_share").astype({"period": str})
    prior = min(_EXPECTED_CHANGES / max(len(cells), 1), _LARGEST_PRIOR)
    found = []
    for topic, own in cells.groupby("topic"):
        for measure, periods, records in _measures(own.set_index("period"), reviews[reviews > 0]):
            for earlier, later, probability in _contrasts(records, prior):
                before, after = (records[run, 0].sum() / records[run, 2].sum() for run in (earlier, later))
                direction = "better" if (after > before) == (measure == "positive_share") else "worse"
                out_of = records[later, 2].sum()
                # A shift's size is that of one of its periods, so that it compares with a sudden change.
                size = abs(after - before) * out_of / len(later)
                period, since, until = periods[[later[0], earlier[0], later[-1]]]
                found.append(
                    (
                        period,
                        topic,
                        direction,
                        probability,
                        measure,
                        before,
                        after,
                        since,
                        until,
                        out_of,
                        size,
                    )
                )
    changes = pd.DataFrame(found, columns=list(COLUMNS)).astype(COLUMNS).drop_duplicates(["period", "topic"])
    return changes.sort_values(["period", "size"], ascending=[True, False], ignore_index=True)


def _measures(cells: pd.DataFrame, reviews: pd.Series) -> Iterator[tuple[str, pd.Index, np.ndarray]]:
    opinions = cells["opinions"].astype(float)
    sums = cells["positive"], cells["expected"] * opinions, opinions, opinions**2 / cells["evidence"]
    yield "positive_share", cells.index, np.column_stack(sums)
    if cells["positive"].sum() < _MOSTLY_NEGATIVE * opinions.sum():
        # This topic's share has little room to fall. It gets worse by coming up more often.
        counted, expected = (
            column.reindex(reviews.index, fill_value=0)
            for column in (cells["complaining"], cells["expected_complaining"])
        )
        sums = counted, expected.clip(upper=reviews), reviews, reviews
        yield "complaint_rate", reviews.index, np.column_stack(sums).astype(float)


def _contrasts(records: np.ndarray, prior: float) -> Iterator[Contrast]:
    """Each period against the ordinary ones just before; then the ordinary ones among themselves.

    A changed period is not ordinary, so the return from an incident is no change. Two periods in a row that
    changed the same way start a new ordinary, so a step is not reported forever.
    """
    ordinary, rose_last = [0], None
    for position in range(1, len(records)):
        earlier = _last_ordinary(records, ordinary)
        usual, now = records[earlier].sum(0), records[position]
        probability = float(expit(_log_bayes_factor(usual, now) + logit(prior)))
        if probability < SURE:
            ordinary.append(position)
            rose_last = None
            continue
        yield Contrast(earlier, [position], probability)
        rose = now[0] / now[2] > usual[0] / usual[2]
        if rose == rose_last:
            yield from _shifts(records, ordinary, prior)
            ordinary, rose_last = [position - 1, position], None
        else:
            rose_last = rose
    yield from _shifts(records, ordinary, prior)


def _last_ordinary(records: np.ndarray, ordinary: list[int]) -> list[int]:
    count = _USUAL_PERIODS
    while count < len(ordinary) and _evidence(records[ordinary[-count:]].sum(0)) < _USUAL_EVIDENCE:
        count *= 2
    return ordinary[-count:]


def _shifts(records: np.ndarray, run: list[int], prior: float) -> Iterator[Contrast]:
    """Shifts too small to show in any one period, by binary segmentation."""

    def pieces(run: list[int]) -> list[list[int]]:
        if len(run) < 3:
            return [run]
        sums = records[run].cumsum(0)
        odds = _log_bayes_factor(sums[:-2].T, (sums[-1] - sums[:-2]).T) + logit(prior)
        cut = int(odds.argmax()) + 1
        return [run] if odds.max() < logit(SURE) else pieces(run[:cut]) + pieces(run[cut:])

    for earlier, later in pairwise(pieces(run)):
        probability = expit(_log_bayes_factor(records[earlier].sum(0), records[later].sum(0)) + logit(prior))
        if probability >= SURE:
            yield Contrast(earlier, later, float(probability))


def _evidence(record: np.ndarray) -> np.ndarray:
    return record[2] ** 2 / record[3]


def _log_bayes_factor(usual: np.ndarray, now: np.ndarray) -> np.ndarray:
    """A share of its own against the usual one, each as a beta-binomial.

    Counting gives every copy of a doubtful phrase to one topic, which can make a jump that the posterior does
    not see. So the counted and the expected shares must both move, the same way, and the weaker case stands.
    """
    before, after = (np.clip(record[:2] / record[2], 0, 1) for record in (usual, now))
    more_hits, more_misses = after * _evidence(now), (1 - after) * _evidence(now)

    def log_chance(trust: np.ndarray) -> np.ndarray:
        hits, misses = before * trust + 0.5, (1 - before) * trust + 0.5
        return betaln(hits + more_hits, misses + more_misses) - betaln(hits, misses)

    trust = 1 / (1 / _evidence(usual) + 1 / _MOST_EVIDENCE)
    factors = log_chance(np.minimum(_MEMORY, trust)) - log_chance(trust)
    return np.where((after - before).prod(0) > 0, factors.min(0), -np.inf)
