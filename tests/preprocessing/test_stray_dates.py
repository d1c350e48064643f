import pandas as pd
import pytest

from topicmood.preprocessing.corpus.periods import stray_dates, suitable_period
from topicmood.preprocessing.loading import usable_reviews

YEAR = pd.Series(pd.date_range("2021-01-01", "2021-12-31", periods=900))


@pytest.mark.parametrize("typos", [["2012-06-01"], ["2001-03-01", "2011-03-01", "2025-12-01"]])
def test_a_mistyped_year_leaves_the_calendar_as_it_was(typos):
    times = pd.concat([YEAR, pd.Series(pd.to_datetime(typos))], ignore_index=True)
    assert suitable_period(times) == suitable_period(YEAR) == "month"
    reviews = usable_reviews(pd.DataFrame({"text": "fine", "date": times}))
    assert reviews.table["time"].isna().tolist() == [False] * 900 + [True] * len(typos)
    assert f"{typos[0]} in row 900" in reviews.notes[-1]


@pytest.mark.parametrize("earlier", [pd.date_range("2017", "2020-06", freq="6MS"), ["2012-06-01"] * 50])
def test_a_slow_start_and_an_earlier_batch_are_no_typos(earlier):
    times = pd.concat([YEAR, pd.Series(pd.to_datetime(earlier)) + pd.Timedelta(days=200)], ignore_index=True)
    assert stray_dates(times).sum() == 0
