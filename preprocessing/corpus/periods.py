"""Calendar periods."""

from dataclasses import replace

import numpy as np
import pandas as pd

from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.preprocessing.reading.sheet import counted
from topicmood.support.errors import InputError

FREQUENCIES = {"week": "W-SUN", "month": "M", "quarter": "Q", "year": "Y"}

#: The label of a missing value in any covariate, and so of the reviews that have no date.
UNKNOWN = "unknown"
MOST_PERIODS = 2_000
_READABLE_PERIODS = 40
_FEWEST_REVIEWS_A_PERIOD = 50
# Among fewer dates, a long gap is no surprise.
_FEWEST_TO_TELL_STRAYS = 20
_MOST_STRAYS = 0.01
_SHORTEST_GAP = pd.Timedelta(days=180)


def stray_dates(times: pd.Series) -> pd.Series:
    """Whether each date is one of a few that lie further from all the rest than those span, as typos do."""
    dates = np.sort(times.dropna().to_numpy())
    if len(dates) < _FEWEST_TO_TELL_STRAYS:
        return pd.Series(False, times.index)
    few = max(1, int(_MOST_STRAYS * len(dates)))
    gaps = np.flatnonzero(np.diff(dates) > max(dates[-1 - few] - dates[few], _SHORTEST_GAP))
    first = dates[max(gaps[gaps < few] + 1, default=0)]
    last = dates[min(gaps[gaps >= few], default=-1)]
    return (times < first) | (times > last)


def without_stray_dates(reviews: Reviews) -> Reviews:
    """One mistyped year would stretch every chart over empty periods, so its review counts as undated."""
    times = reviews.table["time"]
    strays = stray_dates(times)
    if not strays.any():
        return reviews
    return replace(reviews, table=reviews.table.assign(time=times.mask(strays))).noting(
        f"{counted(strays.sum(), 'date')} far from all the others, such as {times[strays].iloc[0].date()} in "
        f"row {strays.idxmax()}; those reviews count without a time."
    )


def suitable_period(times: pd.Series) -> str:
    """The shortest period that gives a readable chart, with enough reviews in a period to compare."""
    if times.isna().all():
        return "quarter"
    times = times.mask(stray_dates(times))
    counts = {period: len(calendar(times, period)) for period in FREQUENCIES}
    readable = [period for period, count in counts.items() if count <= _READABLE_PERIODS] or ["year"]
    for period, longer in zip(readable, [*readable[1:], None], strict=True):
        if longer is None or counts[longer] < 3 or times.count() >= _FEWEST_REVIEWS_A_PERIOD * counts[period]:
            break
    return period


def calendar(times: pd.Series, period: str) -> pd.Series:
    """The label of every period from the first date to the last, indexed by `pd.Period`."""
    if period not in FREQUENCIES:
        raise InputError(f"There is no period {period!r}; choose one of {', '.join(FREQUENCIES)}.")
    if times.isna().all():
        span = pd.PeriodIndex([], freq=FREQUENCIES[period])
    else:
        span = pd.period_range(times.min(), times.max(), freq=FREQUENCIES[period])
    labels = span.start_time.strftime("%G-W%V") if period == "week" else span.astype(str)
    return pd.Series(labels, index=span)


def periods_of(times: pd.Series, period: str) -> pd.Categorical:
    """Each review's period. Empty periods keep their place, and `UNKNOWN` comes last where it is needed."""
    labels = calendar(times, period)
    if len(labels) > MOST_PERIODS:
        raise InputError(
            f"The dates span {len(labels):,} {period}s, and the limit is {MOST_PERIODS:,}; "
            "choose a longer --period."
        )
    codes = labels.index.get_indexer(times.dt.to_period(FREQUENCIES[period]))
    periods = pd.Categorical.from_codes(codes, categories=list(labels))
    return periods.add_categories(UNKNOWN).fillna(UNKNOWN) if times.isna().any() else periods
