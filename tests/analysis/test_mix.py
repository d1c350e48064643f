"""A change of mix is not a change: simulations with a known truth."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import topicmood
from topicmood.analysis.findings.changes import Search, prior_among
from topicmood.analysis.findings.history import History
from topicmood.analysis.findings.strata import Strata
from topicmood.analysis.findings.sums import Move, Sums
from topicmood.preprocessing.reading import read_reviews

LATER = (np.arange(12) >= 6)[:, None]


def drawn(volumes, rates):
    """Reviews that complain at just those rates, from month × shop arrays."""
    volumes, rates = np.broadcast_arrays(volumes, rates)
    month, shop = np.indices(volumes.shape).reshape(2, -1).repeat(volumes.ravel(), axis=1)
    complains = np.arange(len(month)) * 0.618034 % 1 < rates[month, shop]
    dates = pd.date_range("2023-01-01", periods=len(volumes), freq="MS")[month]
    text = np.where(complains, "The service was rude.", "The service was friendly.")
    return pd.DataFrame({"date": dates, "shop": [f"No. {each}" for each in shop], "text": text})


def search_of(frame):
    reviews = read_reviews(frame)
    grid = Strata.of(reviews, "month", None).grid(reviews.table.index)
    rate = Sums.of_counts(grid.count(frame.index[frame["text"].str.contains("rude")]), grid.reviews)
    return Search(grid, [0], lambda _: History(rate, rate, prior_among(400), by_rate=True))


def found(changes):
    return changes[["period", "until", "direction"]].to_numpy().tolist()


def test_a_better_shop_that_grows_is_a_change_of_mix():
    search = search_of(drawn(np.where(LATER, [40, 260], [260, 40]), [0.5, 0.1]))
    assert search.changes().empty
    (mix,) = search.mix_changes().itertuples()
    assert (mix.period, mix.until, mix.groups_both) == ("2023-07", "2023-12", 2)
    assert [mix.before, mix.after] == pytest.approx([0.447, 0.153], abs=0.03)
    assert [mix.before_within, mix.after_within] == pytest.approx([0.3, 0.3], abs=0.05)


def test_with_no_shop_on_both_sides_nothing_is_said_to_be_better():
    search = search_of(drawn(np.where(LATER, [0, 100, 100], [200, 0, 0]), [0.5, 0.1, 0.1]))
    assert search.changes().empty
    (mix,) = search.mix_changes().itertuples()
    assert (mix.groups_before, mix.groups_after, mix.groups_both) == (1, 2, 0)
    assert np.isnan(mix.after_within)


@pytest.mark.parametrize(("volumes", "seems"), [([100, 200], 0), ([40, 360], -1)])
def test_shops_that_get_worse_are_found_where_the_mix_hides_or_reverses_it(volumes, seems):
    frame = drawn(np.where(LATER, volumes, [200, 100]), [0.6, 0.15] + 0.15 * LATER)
    search = search_of(frame)
    (change,) = search.changes().itertuples()
    assert (change.period, change.direction) == ("2023-07", "worse")
    assert change.after - change.before == pytest.approx(0.15, abs=0.05)
    assert np.sign(search.mix_changes().eval("after - before").sum()) == seems
    assert (
        found(search_of(frame.drop(columns="shop")).changes()) == [["2023-07", "2023-12", "better"]][:-seems]
    )


def test_a_flood_of_one_shops_reviews_is_no_incident_but_a_bad_month_in_all_is():
    volumes, rates = np.full((12, 3), 80), np.tile([0.6, 0.1, 0.1], (12, 1))
    volumes[3, 0] = 600
    rates[8] += 0.25
    search = search_of(drawn(volumes, rates))
    assert found(search.changes()) == [["2023-09", "2023-09", "worse"]]
    assert search.mix_changes()["period"].tolist() == ["2023-04"]


def test_products_too_small_to_compare_do_not_hide_a_change():
    frame = drawn([300], 0.2 + 0.2 * LATER).assign(shop=lambda frame: frame.index // 3)
    frame.loc[::10, "shop"], frame.loc[1::10, "shop"] = 7_000, 7_001
    assert found(search_of(frame).changes()) == [["2023-07", "2023-12", "worse"]]


def test_shops_that_open_and_close_at_random_seldom_raise_an_alarm():
    random, alarms, seeming = np.random.default_rng(0), 0, 0
    for _ in range(20):
        opens = random.integers(-10, 20, 15)
        is_open = (np.arange(24)[:, None] - opens) // 14 == 0
        trials = random.poisson(is_open * random.lognormal(4, 1, 15))
        rates = np.concatenate([random.beta(3, 6, (5, 15)), random.beta(0.3, 15, (5, 15))])
        sums = [Sums.of_counts(random.binomial(trials, each), trials) for each in rates]
        histories = [History(each, each, prior_among(240), by_rate=True) for each in sums]
        alarms += any(any(history.contrasts()) for history in histories)
        seeming += any(any(history.merged.contrasts()) for history in histories)
    assert alarms <= 2
    assert seeming == 20


@settings(max_examples=50)
@given(st.lists(st.tuples(*[st.integers(0, 50)] * 4), min_size=1, max_size=6))
def test_the_gap_is_the_risk_difference_of_mantel_and_haenszel(tables):
    a, b, c, d = np.array(tables, float).T
    move = Move.between(Sums.of_counts([a], [a + b]), Sums.of_counts([c], [c + d]))
    total = np.maximum(a + b + c + d, 1)
    weight = ((a + b) * (c + d) / total).sum()
    expected = ((c * (a + b) - a * (c + d)) / total).sum() / weight if weight else 0
    assert move.gap == pytest.approx(expected, abs=1e-9)


def strata_of(by, **columns):
    frame = drawn([[30, 30]] * 12, 0.3)
    frame["stars"] = np.where(frame["text"].str.contains("rude"), 1, 5)
    return Strata.of(read_reviews(frame.assign(**columns)), "month", by)


def test_the_compared_column_is_crossed_with_the_shop():
    strata = strata_of("channel", channel=["web", "app"] * 360)
    assert strata.columns == ("channel", "shop")
    assert strata.grid(strata.reviews.table.index).reviews.tolist() == [[15] * 4] * 12


@pytest.mark.parametrize("by", ["stars", "date", "half", "liked"])
def test_no_change_is_tested_within_what_follows_the_stars_or_the_dates(by):
    strata = strata_of(by, half=[1] * 360 + [2] * 360, liked=lambda frame: frame["stars"] // 5)
    assert strata.columns == ("shop",)
    assert f"not tested within each {by}" in strata.notes[-1]


def test_two_exports_are_compared_over_time(tmp_path, monkeypatch):
    """Ours gets worse, while the rival's grows and holds still."""
    frame = drawn(np.where(LATER, [60, 150], [60, 20]), np.where(LATER, [0.75, 0.05], [0.35, 0.05]))
    paths = [tmp_path / "ours.csv", tmp_path / "rival.csv"]
    for path, (_, own) in zip(paths, frame.groupby("shop"), strict=True):
        own.drop(columns="shop").to_csv(path, index=False)
    options = {"topics": 1, "sweeps": 30, "chains": 1, "encoder": "none", "period": "month"}
    analysis = topicmood.analyze(paths, tmp_path / "out", by="file", progress=False, **options)

    assert any("within each file" in note for note in analysis.reviews.notes)
    assert found(analysis.changes) == [["2023-07", "2023-12", "worse"]]
    trends = pd.read_csv(tmp_path / "out" / "comparison_trends.csv").set_index(["group", "period"])
    liked = frame["text"].str.contains("friendly").groupby([frame["shop"], frame["date"]]).mean()
    assert trends["positive_share"].to_numpy() == pytest.approx(liked.to_numpy(), abs=1e-6)
    assert trends["change"].dropna().to_dict() == {
        ("ours.csv", f"2023-{month:02}"): "worse" for month in range(7, 13)
    }

    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "experiments")
    times = analysis.reviews.table["time"]
    backwards = import_module("changes").Redating(analysis)(times.max() - (times - times.min()).dt.floor("D"))
    assert backwards.topic_changes["direction"].tolist() == ["better"]
