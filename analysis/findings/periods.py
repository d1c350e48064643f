"""The calendar that the reviews cover."""

import pandas as pd

from topicmood.preprocessing.corpus.periods import calendar

# The first or last period is partial when the dates leave out more of it than this.
_MISSING_PART = 0.1


def period_table(times: pd.Series, period: str) -> pd.DataFrame:
    """Every period from the first date to the last, by label: its `title`, and whether it is `partial`."""
    labels = calendar(times, period)
    if labels.empty:
        return pd.DataFrame({"partial": pd.Series(dtype=bool), "title": pd.Series(dtype=str)})
    starts, ends = labels.index.start_time, labels.index.end_time.normalize() + pd.Timedelta(days=1)
    first, last = times.min().normalize(), times.max().normalize() + pd.Timedelta(days=1)
    covered = (ends.where(ends < last, last) - starts.where(starts > first, first)) / (ends - starts)
    # Few people know a week by its number.
    titles = labels + starts.strftime(" (%m-%d)") if period == "week" else labels
    return pd.DataFrame(
        {"partial": covered < 1 - _MISSING_PART, "title": titles.to_numpy()}, labels.to_numpy()
    )
