"""The shops or products within which changes are tested, and counts of reviews by them and by period."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from topicmood.preprocessing.corpus import categories_of
from topicmood.preprocessing.corpus.periods import UNKNOWN, periods_of
from topicmood.preprocessing.reading.overlaps import SHARED
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.preprocessing.reading.sheet import counted
from topicmood.preprocessing.reading.stacking import is_file_column
from topicmood.preprocessing.reading.subjects import FEWEST_REVIEWS, is_verdict, kind_of_subject, subjects

_MOST_GROUPS = 500
# Values exist side by side if, in the order of time, they alternate this much as often as by chance.
_SIDE_BY_SIDE = 0.05


@dataclass(frozen=True)
class Strata:
    """A division of the usable reviews.

    Attributes:
        columns: Those whose values divide them; none if all reviews are one group.
        by: The column that the user compares, which need not be one of them.
    """

    reviews: Reviews
    periods: pd.Series
    columns: tuple[str, ...]
    by: str | None

    @classmethod
    def of(cls, reviews: Reviews, period: str, by: str | None) -> "Strata":
        asked = [by] if by is not None and _leaves_room_for_change(reviews, by) else []
        return cls(reviews, _periods(reviews, period), tuple(dict.fromkeys([*asked, *subjects(reviews)])), by)

    @property
    def name(self) -> str | None:
        return " + ".join(self.columns) or None

    @property
    def notes(self) -> list[str]:
        """What the user should hear of it."""
        notes = []
        if self.periods[self.periods != UNKNOWN].nunique() > 1:
            if self.columns:
                notes.append(f"Changes are tested within each {self.name}, so a change of mix is told apart.")
            if self.by not in (None, *self.columns):
                notes.append(f"Changes are not tested within each {self.by}: it follows the stars or dates.")
        shared = (self.reviews.skipped == SHARED).sum()
        if shared and self.by is not None and is_file_column(self.by):
            notes.append(f"The files share {counted(shared, 'review')}; each is compared as the first's.")
        return notes

    def by_month(self) -> "Strata":
        return replace(self, periods=_periods(self.reviews, "month"))

    def grid(self, rows: pd.Index, leading: str | None = None) -> "Grid":
        """Of those reviews. No group spans two of the larger values of the column `leading`."""
        periods = self.periods[rows]
        periods = periods[periods != UNKNOWN].cat.remove_unused_categories()
        group, kind = np.zeros((2, len(periods)), np.int64)
        for name in dict.fromkeys([leading, *self.columns] if leading else self.columns):
            values = categories_of(self.reviews.column(name)[periods.index]).codes
            group, kind = _refined(group, values), _crossed(kind, values)
        places = pd.DataFrame({"period": periods.cat.codes.astype(np.int64), "group": group, "kind": kind})
        return Grid(periods.cat.categories.astype(str), places)


@dataclass(frozen=True)
class Grid:
    """The dated reviews, by period and group.

    Attributes:
        periods: Those that hold a review, in order.
        places: By row, the position of its `period`, its `group`, and its `kind`: its group as it was
            before the small ones were pooled.
    """

    periods: pd.Index
    places: pd.DataFrame

    @cached_property
    def reviews(self) -> np.ndarray:
        return self.count(self.places.index)

    def count(self, rows: ArrayLike, weights: ArrayLike = 1) -> np.ndarray:
        """Period × group. Rows that the grid lacks count nowhere."""
        at = self.places.index.get_indexer(rows)
        period, group = (self.places[name].to_numpy()[at[at >= 0]] for name in ("period", "group"))
        counts = np.zeros((len(self.periods), self._groups))
        np.add.at(counts, (period, group), np.broadcast_to(weights, at.shape)[at >= 0])
        return counts

    def kinds_in(self, periods: np.ndarray) -> set[int]:
        return set(self._kinds["kind"][self._kinds["period"].isin(periods)])

    @cached_property
    def _groups(self) -> int:
        return int(self.places["group"].to_numpy().max(initial=0)) + 1

    @cached_property
    def _kinds(self) -> pd.DataFrame:
        return self.places[["period", "kind"]].drop_duplicates()


def _periods(reviews: Reviews, period: str) -> pd.Series:
    return pd.Series(periods_of(reviews.table["time"], period), reviews.table.index)


def _leaves_room_for_change(reviews: Reviews, name: str) -> bool:
    """Within each star rating, or each month's export, nothing could ever be seen to change."""
    if name not in reviews.columns or is_verdict(reviews, name):
        return False
    if kind_of_subject(name):
        return True
    # Shuffled first, or the reviews of one day would stay in their files' order.
    in_order = reviews.table["time"].dropna().sample(frac=1, random_state=0).sort_values(kind="stable").index
    values = reviews.columns[name][in_order]
    by_chance = 1 - (values.value_counts(normalize=True) ** 2).sum()
    switches = np.count_nonzero(np.diff(values.factorize()[0])) - values.nunique() + 1
    return bool(switches >= _SIDE_BY_SIDE * by_chance * len(values))


def _crossed(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return pd.factorize(groups << 32 | values)[0]


def _refined(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each group split by the values. Its small parts stay together: each alone would match nothing."""
    parts = _crossed(groups, values)
    sizes = pd.Series(np.bincount(parts)).nlargest(_MOST_GROUPS)
    large = np.isin(parts, sizes.index[sizes >= FEWEST_REVIEWS])
    return _crossed(groups, np.where(large, parts + 1, 0))
