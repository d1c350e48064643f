"""Dates and stars."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicmood.preprocessing.reading import read_reviews
from topicmood.support.errors import InputError


def read(column, values, **options):
    return read_reviews(pd.DataFrame({"text": "fine", column: values}), **options)


def times(values, **options):
    return [None if pd.isna(time) else str(time) for time in read("date", values, **options).table["time"]]


SPELLINGS = {
    "2021/8/10 7:30": "2021-08-10 07:30:00",
    "2021/8/10 下午 7:30": "2021-08-10 19:30:00",
    "2019年3月5日": "2019-03-05 00:00:00",
    "发表于２０１９年３月５日 8时05分": "2019-03-05 08:05:00",
    "31-Jul-18": "2018-07-31 00:00:00",
    "Reviewed in Denmark on July 4, 2018": "2018-07-04 00:00:00",
    "Sept. 3rd, 2020 12:15 AM": "2020-09-03 00:15:00",
    "Tue Jul 31 10:00:00 +0800 2018": "2018-07-31 10:00:00",
    "1600000000": "2020-09-13 12:26:40",
    "1600000000123": "2020-09-13 12:26:40",
    "44197.5": "2021-01-01 12:00:00",
    "20210810": "2021-08-10 00:00:00",
    "2021-08": "2021-08-01 00:00:00",
    "2563-02-29": "2020-02-29 00:00:00",
    "29/2/2563": "2020-02-29 00:00:00",
    "๕ มีนาคม พ.ศ. ๒๕๖๒": "2019-03-05 00:00:00",
    "5 มี.ค. 62": "2019-03-05 00:00:00",
    "民國112年4月25日": "2023-04-25 00:00:00",
    "5 Mar 2021 11 pm": "2021-03-05 23:00:00",
    **dict.fromkeys(["7 Jun 11 AM", "7 Jun 10pm", "7 มี.ค. 10 น.", "7.6. 11 pm"]),
    "2021-03-31T23:30:00.250-05:00": "2021-03-31 23:30:00",
    "2021-04-01T00:30:00Z": "2021-04-01 00:30:00",
    **dict.fromkeys(
        ["3月5日", "03-05 10:30", "Jul 31 10:30", "31 Jul 10:30", "Jul-18", "3天前", "2021-02-30", ""]
    ),
}


def test_spellings_alone_and_in_one_column():
    assert times(list(SPELLINGS)) == list(SPELLINGS.values())
    assert [times([spelling])[0] for spelling in SPELLINGS] == list(SPELLINGS.values())


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(
    st.lists(st.datetimes(datetime(1995, 1, 1), datetime(2024, 12, 31)), min_size=1, max_size=20),
    st.sampled_from(["%Y-%m-%d %H:%M:%S", "%d %b %y %I:%M:%S %p", "%B %d, %Y %H:%M:%S", "%m/%d/%Y %H:%M:%S"]),
)
def test_what_strftime_writes_is_read_back(moments, spelling):
    moments = [moment.replace(microsecond=0) for moment in (*moments, datetime(2020, 1, 31))]
    assert times([moment.strftime(spelling) for moment in moments]) == [str(moment) for moment in moments]


@pytest.mark.parametrize(
    ("others", "first"), [(["25/04/2021"], "2021-04-03"), (["04/25/2021", "2021-01-01"], "2021-03-04")]
)
def test_the_column_settles_day_against_month(others, first):
    assert times(["03/04/2021", *others])[0].startswith(first)


@pytest.mark.parametrize(
    "values",
    [["03/04/2021", "05/06/2021"], ["03/04/2021", "25/04/2021", "04/25/2021"], ["21/8/10", "20/8/11"]],
)
def test_day_against_month_is_never_guessed(values):
    with pytest.raises(InputError, match=f"{values[0]}.*--date-format %d/%m/%"):
        times(values)


def test_date_format_settles_the_order_of_every_such_date():
    values = ["03/04/2021", "3.4.2564 10:30", "2021-03-04"]
    expected = ["2021-04-03 00:00:00", "2021-04-03 10:30:00", "2021-03-04 00:00:00"]
    assert times(values, date_format="%d/%m/%Y") == expected
    assert times(["03 04, 2021"], date_format="%m %d, %Y") == ["2021-03-04 00:00:00"]


@pytest.mark.parametrize("date_format", ["%d/%m", "dd/mm/yyyy", "%Y %Q", "%Y %Y"])
def test_bad_date_format(date_format):
    with pytest.raises(InputError, match="--date-format"):
        times(["03/04"], date_format=date_format)


@pytest.mark.parametrize("date_format", [None, "%d/%m/%y"])
def test_short_buddhist_years(date_format):
    expected = ["2022-06-30 00:00:00", "2025-02-14 00:00:00"]
    assert times(["30/06/65", "14/2/68"], date_format=date_format) == expected
    assert times(["30/06/22", "01/01/70"], date_format=date_format) == [expected[0], None]


@pytest.mark.parametrize(("spelling", "swap"), [("%d/%m/%Y", True), ("%m/%d/%Y", True), ("%d/%m/%Y", False)])
def test_a_workbook_whose_dates_excel_converted_in_part(tmp_path, spelling, swap):
    days = pd.date_range("2022-05-01", "2022-06-30", freq="4D").to_pydatetime()
    converted = [day.replace(day=day.month, month=day.day) if swap and day.day <= 12 else day for day in days]
    cells = [
        cell if day.day <= 12 else day.strftime(spelling) for day, cell in zip(days, converted, strict=True)
    ]
    pd.DataFrame({"text": "fine", "date": cells}).to_excel(tmp_path / "book.xlsx", index=False)
    reviews = read_reviews(tmp_path / "book.xlsx")
    assert reviews.table["time"].tolist() == list(days)
    assert any("swapped" in note for note in reviews.notes) == swap


@pytest.mark.parametrize(
    "values", [["4-May", "May-02"], ["4月5日", "2月5日"], ["4-พ.ค.", "2-พ.ค."], ["2021-04-05"]]
)
def test_ratings_that_became_dates(values):
    reviews = read("rating", values)
    assert reviews.table["rating"].isna().all()
    assert "into a date" in reviews.notes[1]


def test_placeholder_dates_leave_the_review_in_and_are_reported():
    reviews = read("date", ["2021-03-05", "1970-01-01", "2099-12-31", "0001-01-01", "soon"])
    assert reviews.table["time"].notna().tolist() == [True, False, False, False, False]
    assert "2 dates" in reviews.notes[1] and "2 values" in reviews.notes[1]


@pytest.mark.parametrize(("column", "values"), [("time", ["3月5日", "3月6日"]), ("rating", [9, 7])])
def test_a_column_that_was_asked_for_must_be_readable(column, values):
    assert "cannot be read" in read(column, values).notes[1]
    with pytest.raises(InputError, match=f"--{column} none"):
        read(column, values, **{column: column})


@pytest.mark.parametrize(
    ("values", "stars"),
    [
        ([1, 4.5, None, 0], [1, 4.5, np.nan, np.nan]),
        ([10, 45, 50], [1, 4.5, 5]),
        (["4,5", "5星", "三星", "★★☆☆☆", "4.0 out of 5 stars", "8/10"], [4.5, 5, 3, 2, 4, 4]),
        (["TWO", "Five stars"], [2, 5]),
        (["sml-str40", "sml-str50"], [4, 5]),
        ([5, 4, 99, -1], [5, 4, np.nan, np.nan]),
        ([2, 4, 5, 8, 10], [np.nan] * 5),
        ([20, 40, 40, 100], [np.nan] * 4),
        ([0, 1, 1], [np.nan] * 3),
    ],
)
def test_stars(values, stars):
    np.testing.assert_array_equal(read("rating", values).table["rating"], stars)
