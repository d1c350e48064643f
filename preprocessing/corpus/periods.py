"""Calendar periods."""

import pandas as pd

from topicmood.support.errors import InputError

FREQUENCIES = {"week": "W-SUN", "month": "M", "quarter": "Q", "year": "Y"}

#: The label of a missing value in any covariate, and so of the reviews that have no date.
UNKNOWN = "unknown"
MOST_PERIODS = 2_000
_READABLE_PERIODS = 40
_FEWEST_REVIEWS_A_PERIOD = 50


def suitable_period(times: pd.Series) -> str:
    """The shortest period that gives a readable chart, with enough reviews in a period to compare."""
    if times.isna().all():
        return "quarter"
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
