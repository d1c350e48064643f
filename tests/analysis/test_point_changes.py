"""Points over time, in simulated reviews with a known truth."""

import numpy as np
import pandas as pd
import pytest

from topicmood.analysis.findings.point_changes import PointChanges
from topicmood.analysis.findings.strata import Strata
from topicmood.analysis.points.points import points_table
from topicmood.preprocessing.reading import read_reviews

DATES = pd.date_range("2021-01-01", "2023-12-31", periods=9_000).floor("D")
FRAME = pd.DataFrame({"date": DATES, "text": [f"Review number {row}" for row in range(len(DATES))]})
LATE = DATES >= "2023-07-01"


def changes_of(*rates, frame=FRAME, period="quarter", sentiment="negative", others=1, seed=0):
    """Each review makes each point at its rate, and has some `others` that are of no point."""
    random = np.random.default_rng(seed)
    said = [np.flatnonzero(random.random(len(frame)) < rate) for rate in rates]
    rows = [*said, np.repeat(frame.index, others)]
    points = pd.array(np.repeat([*range(len(said)), None], list(map(len, rows))), "Int64")
    passages = pd.DataFrame({"row": np.concatenate(rows), "point": points})
    table = points_table([(point, 0, sentiment, "", False) for point in range(len(said))])
    return PointChanges(table, passages, Strata.of(read_reviews(frame), period, None), frame.index)


def found(points):
    return points.changes[["point", "period", "until", "direction"]].to_numpy().tolist()


def test_a_rise_a_fall_and_a_new_complaint_are_each_called_so():
    points = changes_of(0.02 + 0.04 * LATE, 0.06 - 0.05 * LATE, 0.001 + 0.03 * LATE, 0.03, 0.0002)
    assert sorted(found(points)) == [
        [point, "2023Q3", "2023Q4", direction] for point, direction in enumerate(["worse", "better", "new"])
    ]
    assert points.courses["trend"].tolist() == ["rising", "falling", "new", "steady", ""]


def test_an_old_complaint_that_flares_up_is_not_new():
    assert found(changes_of(0.02 + 0.4 * (DATES >= "2023-12-01"), period="month")) == [
        [0, "2023-12", "2023-12", "worse"]
    ]


def test_the_trends_count_the_reviews():
    points = changes_of(0.02, others=2)
    rows = points.passages.dropna()["row"]
    quarters = pd.Series(DATES.to_period("Q").astype(str))
    trends = points.trends.set_index("period")
    assert trends["reviews"].to_dict() == quarters[rows].value_counts().to_dict()
    assert trends["out_of"].to_dict() == quarters.value_counts().to_dict()


def test_praise_has_a_trend_but_is_a_change_only_when_new():
    points = changes_of(0.06 - 0.05 * LATE, 0.03 * LATE, sentiment="positive")
    assert found(points) == [[1, "2023Q3", "2023Q4", "new"]]
    assert points.courses["trend"].tolist() == ["falling", "new"]


@pytest.mark.parametrize(("period", "summer"), [("quarter", "Q3"), ("month", "-07")])
def test_every_summer_makes_a_season_and_one_summer_does_not(period, summer):
    hot = DATES.month.isin([7, 8])
    points = changes_of(0.003 + 0.04 * hot, 0.003 + 0.06 * (hot & (DATES.year == 2022)), period=period)
    assert points.courses.loc[0].tolist() == ["seasonal", 7, 8]
    assert points.courses["trend"][1] != "seasonal"
    seasons = points.changes[points.changes["point"] == 0]
    assert seasons["period"].tolist() == [f"{year}{summer}" for year in (2021, 2022, 2023)]
    assert set(seasons["direction"]) == {"worse"}


def test_a_new_shops_own_complaint_is_no_change():
    is_new = LATE & (FRAME.index % 2 == 0)
    assert len(found(changes_of(0.1 * is_new))) == 1
    assert found(changes_of(0.1 * is_new, frame=FRAME.assign(shop=np.where(is_new, "North", "South")))) == []


def test_longer_reviews_make_no_change():
    assert found(changes_of(0.02 + 0.04 * LATE, others=1 + 2 * LATE)) == []


def test_one_review_pasted_many_times_makes_no_change():
    pasted = FRAME.index.isin(range(5_000, 5_040))
    assert len(found(changes_of(0.005 + pasted))) == 1
    frame = FRAME.assign(text=FRAME["text"].mask(pasted, "The same complaint"))
    assert found(changes_of(0.005 + pasted, frame=frame)) == []


def test_many_points_that_hold_still_are_seldom_reported():
    runs = [changes_of(*np.geomspace(0.001, 0.05, 50), seed=seed) for seed in range(10)]
    assert (
        sum(not set(points.courses["trend"]) <= {"steady", ""} or bool(found(points)) for points in runs) <= 1
    )
