"""Whether a rate rises at the same time of every year."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit

from topicmood.analysis.findings.history import NEIGHBOURS, SURE, Contrast, History
from topicmood.analysis.findings.sums import Move, Sums

_MONTHS = np.arange(1, 13)
_LEAST_RISE = 1.5


def is_in_season(months: ArrayLike, peak: np.ndarray | int) -> np.ndarray:
    """A season is its peak month and the one on each side."""
    return (np.asarray(months) - peak + 1) % 12 <= 2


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


def peak_month(sums: Sums, months: pd.PeriodIndex, prior: float) -> int | None:
    """The middle of the season that surely stands above the rest of the year, within each year and group.

    It must do so without any one of the years too, or one bad summer would make a season.

    Args:
        sums: By month and group.
        prior: The log odds of any one season.
    """
    years = (months.year.unique().to_numpy()[:, None] == months.year.to_numpy()).astype(float)
    inside = is_in_season(months.month, _MONTHS[:, None])

    def move(chosen: np.ndarray, years: np.ndarray) -> Move:
        def side(own: np.ndarray) -> Sums:
            return sums.pooled(lambda values: ((own[:, None] * years) @ values).reshape(len(own), -1))

        return Move.between(side(~chosen), side(chosen))

    def log_factors(move: Move) -> np.ndarray:
        return np.where(move.now.counted >= _LEAST_RISE * move.usual.counted, move.log_factor, -np.inf)

    factors = log_factors(move(inside, years))
    best = int(factors.argmax())
    if factors[best] + prior < logit(SURE) or len(years) < 2:
        return None
    without = (log_factors(move(inside[[best]], np.delete(years, year, 0))) for year in range(len(years)))
    return int(_MONTHS[best]) if all(factor >= logit(SURE) for factor in without) else None
