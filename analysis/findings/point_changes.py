"""How often each point comes up over time: its changes, whether it is new, and its season."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logit

from topicmood.analysis.findings.changes import Change, change_of, changes_table, prior_among
from topicmood.analysis.findings.history import Contrast, History
from topicmood.analysis.findings.seasons import Season, find_season, seasonal_contrasts
from topicmood.analysis.findings.strata import Grid, Strata
from topicmood.analysis.findings.sums import Sums

_FEWEST_TO_SEARCH, _FEWEST_FOR_A_SEASON = 5, 20
_EXPECTED_SEASONS = 2
# A new point was at most this part as common before. Some earlier reviews always stray into it.
_STRAYS = 1 / 8
# Two people may both write a review that is shorter than this.
_SHORTEST_COPY = 12


@dataclass(frozen=True)
class PointChanges:
    """
    Attributes:
        table: As in `Points`.
        rows: The reviews that have an opinion.
    """

    table: pd.DataFrame
    passages: pd.DataFrame
    strata: Strata
    rows: pd.Index

    @cached_property
    def trends(self) -> pd.DataFrame:
        """For each `period` and `point` that has any, its `reviews`, `out_of` all with an opinion."""
        grid = self._tally.grid
        said = self._mentions.join(grid.places["period"], on="row", how="inner")
        counts = said.groupby(["period", "point"]).size().reset_index(name="reviews")
        at = counts["period"].to_numpy()
        return counts.assign(period=grid.periods[at], out_of=grid.reviews.sum(1).astype(np.int64)[at])

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Praise that comes up less is no sign of anything worse, so it is here only if it is new."""
        return changes_table(
            change
            for point, changes in self._found.items()
            for change in changes
            if change.direction == "new" or self.table["sentiment"][point] == "negative"
        )

    @cached_property
    def courses(self) -> pd.DataFrame:
        """By point, its `trend` in a word, and for one that is seasonal, `first_month` and `last_month`."""
        trends = {point: self._trend(point, changes) for point, changes in self._found.items()}
        trend = pd.Series(trends, dtype="str").reindex(self.table.index, fill_value="")
        months = pd.DataFrame(
            self._seasons.values(), list(self._seasons), ["first_month", "last_month"], "Int64"
        )
        return trend.to_frame("trend").join(months)

    @cached_property
    def _mentions(self) -> pd.DataFrame:
        return self.passages[["row", "point"]].dropna().astype(np.int64).drop_duplicates()

    @cached_property
    def _rows_of(self) -> dict[int, np.ndarray]:
        return {point: rows.to_numpy() for point, rows in self._mentions.groupby("point")["row"]}

    @cached_property
    def _tally(self) -> "_Tally":
        return _Tally.of(self.strata, self.rows, self.passages)

    @cached_property
    def _found(self) -> dict[int, list[Change]]:
        """Of each point that is searched."""
        if len(self._tally.grid.periods) < 2:
            return {}
        points = [point for point, rows in self._rows_of.items() if len(rows) >= _FEWEST_TO_SEARCH]
        prior = prior_among(len(points) * len(self._tally.grid.periods))
        return {point: list(self._changes(point, prior)) for point in points}

    @cached_property
    def _seasons(self) -> dict[int, Season]:
        tally = _Tally.of(self.strata.by_month(), self.rows, self.passages)
        if len(tally.grid.periods) <= 12:
            return {}
        months = pd.PeriodIndex(tally.grid.periods, freq="M")
        points = {point: rows for point, rows in self._rows_of.items() if len(rows) >= _FEWEST_FOR_A_SEASON}
        prior = logit(_EXPECTED_SEASONS / (12 * max(len(points), 50)))
        seasons = {point: find_season(tally.sums(rows), months, prior) for point, rows in points.items()}
        return {point: season for point, season in seasons.items() if season}

    def _changes(self, point: int, prior: float) -> Iterator[Change]:
        sums, periods = self._tally.sums(self._rows_of[point]), self._tally.grid.periods
        history = History(sums, sums, prior, by_rate=True)
        contrasts = history.contrasts()
        if point in self._seasons:
            contrasts = seasonal_contrasts(history, self._periods_in(self._seasons[point]))
        for contrast in contrasts:
            change = change_of(self.table["topic"][point], history, contrast, periods)
            direction = (
                "new" if _is_new(history, contrast) and point not in self._seasons else change.direction
            )
            yield change._replace(point=point, measure="point_rate", direction=direction)

    def _periods_in(self, season: Season) -> np.ndarray:
        """Whether most of each period's reviews are."""
        period = self._tally.grid.places["period"]
        inside = season.holds(self.strata.reviews.table["time"][period.index].dt.month)
        return np.bincount(period, inside) > np.bincount(period) / 2

    def _trend(self, point: int, changes: list[Change]) -> str:
        """By what began in the later half of the periods: anything new, or else what has lasted until now."""
        periods = self._tally.grid.periods
        recent = [change for change in changes if change.period >= periods[len(periods) // 2]]
        if any(change.direction == "new" for change in recent):
            return "new"
        if point in self._seasons:
            return "seasonal"
        if lasting := [change for change in recent if change.until == periods[-1]]:
            return "rising" if lasting[0].after > lasting[0].before else "falling"
        return "steady"


@dataclass(frozen=True)
class _Tally:
    """Counts the reviews that make a point. A change must also hold with two allowances made.

    Attributes:
        copies: The rows that repeat a review of their period. One pasted ten times is one witness.
        brevity: By period, the usual number of opinions in a review over its own. Every point comes up more
            often when reviews get longer.
    """

    grid: Grid
    copies: pd.Index
    brevity: np.ndarray

    @classmethod
    def of(cls, strata: Strata, rows: pd.Index, passages: pd.DataFrame) -> "_Tally":
        grid = strata.grid(rows)
        texts = strata.reviews.table["clean"][grid.places.index]
        repeats = grid.places[["period"]].assign(text=texts).duplicated()
        opinions = grid.count(passages["row"])
        usual = grid.reviews @ (opinions.sum(0) / np.maximum(grid.reviews.sum(0), 1))
        brevity = usual / np.maximum(opinions.sum(1), 1)
        return cls(grid, texts.index[repeats & (texts.str.len() >= _SHORTEST_COPY)], brevity[:, None])

    def sums(self, rows: np.ndarray) -> Sums:
        allowed = self.grid.count(rows, self.copies.get_indexer(rows) < 0) * self.brevity
        return Sums.of_counts(self.grid.count(rows), self.grid.reviews)._replace(expected=allowed)


def _is_new(history: History, contrast: Contrast) -> bool:
    """Whether it was next to unheard of in all earlier periods, which had reviews enough to tell."""
    earlier = contrast._replace(usual=np.arange(contrast.changed[0]))
    if history.rate.total(earlier.usual).counted >= history.rate.total(earlier.changed).counted:
        return False
    moves = (each.move(earlier) for each in (history, history.merged))
    return all((_STRAYS * now.counted - usual.counted) * usual.evidence >= 0.5 for usual, now in moves)
