"""Whether a rate rises at the same time of every year."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit

from topicmood.analysis.findings.history import NEIGHBOURS, SURE, Contrast, History
from topicmood.analysis.findings.sums import Move, Sums

_LEAST_RISE = 1.5


class Season(NamedTuple):
    """Its first and last month, from 1 to 12. It may span the new year."""

    first: int
    last: int

    def holds(self, months: ArrayLike) -> np.ndarray:
        return (np.asarray(months) - self.first) % 12 <= (self.last - self.first) % 12


def _lasting(*lengths: int) -> list[Season]:
    return [Season(start + 1, (start + length - 1) % 12 + 1) for length in lengths for start in range(12)]


def seasonal_contrasts(history: History, in_season: np.ndarray) -> Iterator[Contrast]:
    """Each year's rise, at even odds beforehand since the season is known; and changes out of season."""
    inside, outside = np.flatnonzero(in_season), np.flatnonzero(~in_season)
    for season in np.split(inside, np.flatnonzero(np.diff(inside) > 1) + 1) if len(inside) else ():
        near = np.abs(outside[:, None] - season).min(1) <= NEIGHBOURS * len(season)
        contrast = Contrast(season, outside[near], 0)
        move = history.move(contrast)
        if move.gap > 0 and move.log_factor >= logit(SURE):
            yield contrast._replace(log_odds=float(move.log_factor))
    yield from history.regrouped(lambda values: values * ~in_season[:, None]).contrasts()


def find_season(sums: Sums, months: pd.PeriodIndex, prior: float) -> Season | None:
    """The months that surely stand above the rest of the year, within each year and group.

    They must do so without any one of the years too, or one bad summer would make a season.

    Args:
        sums: By month and group.
        prior: The log odds of any one season of three months.
    """
    years = (months.year.unique().to_numpy()[:, None] == months.year.to_numpy()).astype(float)

    def log_factors(seasons: list[Season], years: np.ndarray) -> np.ndarray:
        def side(own: np.ndarray) -> Sums:
            return sums.pooled(lambda values: ((own[:, None] * years) @ values).reshape(len(own), -1))

        inside = np.array([season.holds(month_of_year) for season in seasons])
        move = Move.between(side(~inside), side(inside))
        return np.where(move.now.counted >= _LEAST_RISE * move.usual.counted, move.log_factor, -np.inf)

    month_of_year = months.month.to_numpy()
    if log_factors(_lasting(3), years).max() + prior < logit(SURE):
        return None
    seasons = _lasting(2, 3, 4, 5)
    best = seasons[log_factors(seasons, years).argmax()]
    without = (log_factors([best], np.delete(years, year, 0)) for year in range(len(years)))
    return best if all(factor >= logit(SURE) for factor in without) else None
