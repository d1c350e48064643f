import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from topicmood.analysis.findings.changes import Search, prior_among
from topicmood.analysis.findings.strata import Grid
from topicmood.analysis.findings.topic_changes import topic_history


def changes_in(
    positive, opinions, *, expected=None, dependence=1.0, reviews=2_000, reliable=True, drawn=None
):
    """`positive` and `opinions` are topic × period."""
    positive, opinions = np.broadcast_arrays(np.atleast_2d(positive), opinions)
    topic, period = np.indices(positive.shape).reshape(2, -1)
    periods = np.array([f"p{number:02}" for number in range(positive.shape[1])])
    tallies = pd.DataFrame({"period": periods[period], "topic": topic})
    tallies = tallies.assign(positive=positive.ravel(), opinions=opinions.ravel())
    tallies = tallies.eval("positive_share = positive / opinions\ncomplaining = opinions - positive")
    tallies = tallies.assign(
        expected=tallies["positive_share"] if expected is None else expected,
        evidence=tallies["opinions"] / dependence,
        expected_complaining=tallies["complaining"] if drawn is None else drawn,
        complaining_variance=0.0,
    )
    prior, reviews = prior_among((opinions > 0).sum()), np.broadcast_to(reviews, len(periods))

    def history(topic):
        return topic_history(tallies[tallies["topic"] == topic].fillna(0), reviews, prior, reliable)

    return Search(Grid(pd.Index(periods), pd.DataFrame()), range(len(positive)), history).changes()


def found(changes):
    return changes[["period", "until", "direction"]].to_numpy().tolist()


def test_chance_alone_is_seldom_reported_among_hundreds_of_tallies():
    random = np.random.default_rng(0)
    alarms = 0
    for _ in range(40):
        reviews = random.integers(100, 2_000, 30)
        opinions = random.binomial(reviews, np.geomspace(0.005, 0.6, 15)[:, None])
        positive = random.binomial(opinions, random.uniform(0.1, 0.95, (15, 1)))
        alarms += len(changes_in(positive, opinions, reviews=reviews)) > 0
    assert alarms <= 4


def test_an_incident_is_reported_once_and_the_return_from_it_is_not():
    changes = changes_in([160] * 6 + [100] + [160] * 5, 200)
    assert found(changes) == [["p06", "p06", "worse"]]
    assert changes.loc[0, ["before", "after", "since"]].tolist() == [0.8, 0.5, "p00"]


def test_two_bad_periods_in_a_row_are_one_change():
    assert found(changes_in([160] * 6 + [100] * 2 + [160] * 5, 200)) == [["p06", "p07", "worse"]]


def test_a_step_is_reported_once():
    changes = changes_in([100] * 6 + [170] * 8, 200)
    assert found(changes) == [["p06", "p13", "better"]]


def test_a_shift_too_small_for_one_period_is_found_as_a_lasting_one():
    changes = changes_in([80] * 10 + [68] * 10, 100)
    assert found(changes) == [["p10", "p19", "worse"]]
    assert changes.loc[0, ["before", "after", "out_of"]].tolist() == [0.8, 0.68, 1_000]


def test_an_incident_shows_against_a_rising_trend_and_in_the_latest_period():
    assert ["p04", "p04", "worse"] in found(changes_in([110, 125, 140, 155, 115, 175, 180, 180, 180], 200))
    assert found(changes_in([160] * 6 + [100], 200)) == [["p06", "p06", "worse"]]


def test_a_flood_of_complaints_backs_a_fall_that_alone_would_be_in_doubt():
    positive = np.tile([40] * 4 + [61] + [40] * 4, (40, 1))
    opinions = np.tile([60] * 4 + [130] + [60] * 4, (40, 1))
    assert len(changes_in(positive, opinions)) == 40
    assert changes_in(positive, opinions, reviews=14 * opinions[0]).empty


def test_a_few_wordy_reviews_make_no_change():
    positive = [160] * 6 + [110]
    assert len(changes_in(positive, 200)) == 1
    assert changes_in(positive, 200, dependence=8).empty


def test_a_jump_that_the_posterior_does_not_see_is_no_change():
    assert changes_in([160] * 6 + [100], 200, expected=0.8).empty


def test_a_point_or_two_is_no_change_in_any_amount_of_data():
    assert changes_in([800_000] * 6 + [780_000] * 6, 1_000_000).empty


def test_a_topic_of_complaints_gets_worse_by_coming_up_more():
    opinions = np.array([40] * 6 + [160] + [40] * 3)
    changes = changes_in(opinions // 20, opinions)
    assert found(changes) == [["p06", "p06", "worse"]]
    assert changes.loc[0, "measure"] == "complaint_rate"
    assert changes_in(opinions // 20, opinions, reliable=False).empty
    assert changes_in(opinions * 3 // 4, opinions).empty


def test_complaints_have_not_stopped_if_the_posterior_still_sees_them():
    opinions = np.array([60] * 6 + [0] + [60] * 3)
    assert found(changes_in(0, opinions)) == [["p06", "p06", "better"]]
    assert changes_in(0, opinions, drawn=55).empty


@settings(max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 300), st.integers(0, 300)), min_size=1, max_size=10))
def test_every_change_agrees_with_the_counts_behind_it(counts):
    positive, negative = np.array(counts).T
    changes = changes_in(positive, positive + negative)
    assert changes.drop(columns="point").notna().all(axis=None)
    assert not changes.duplicated(["period", "topic"]).any()
    for change in changes.query("measure == 'positive_share'").itertuples():
        assert 0.95 <= change.probability <= 1
        assert change.since < change.period <= change.until
        assert (change.after > change.before) == (change.direction == "better")
        if change.until == change.period:
            at = int(change.period[1:])
            assert change.after == positive[at] / (positive + negative)[at]
