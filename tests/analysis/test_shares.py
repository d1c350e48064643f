import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta, norm

from topicmood.analysis.findings.shares import Shares
from topicmood.preprocessing.plain import blank_corpus


def shares_of(positive, *, periods=1, probability=1.0, drawn=None, agreeing=((True,),), knows=False):
    """One topic. `positive` is review × opinion; `drawn`, chain × draw, is how many are positive."""
    positive = np.asarray(positive, bool)
    corpus = blank_corpus("pairs", reviews=len(positive), length=positive.shape[1], terms=2, periods=periods)
    sentiment = pd.Categorical.from_codes((~positive).ravel().astype(int), ["positive", "negative"])
    passages = corpus.passages.assign(
        topic=0, topic_probability=1.0, sentiment=sentiment, probability=probability
    )
    period = corpus.covariate("period").codes
    counted = np.bincount(period, positive.ravel())
    counts = counted[None, None] if drawn is None else np.array(drawn, float)[..., None]
    units = np.stack([counts, np.bincount(period) - counts], -1)[:, :, :, None]
    return Shares(corpus, passages, units, np.array(agreeing), knows)


def interval(shares):
    return tuple(shares.topics.loc[0, ["low", "high"]])


SEVENTY = (np.arange(100) < 70)[:, None]


def test_sure_independent_opinions_get_the_jeffreys_interval():
    assert interval(shares_of(SEVENTY)) == pytest.approx(beta.interval(0.9, 70.5, 30.5))


def test_saying_it_five_times_in_each_review_adds_nothing():
    repeated = shares_of(SEVENTY.repeat(5, 1))
    assert repeated.topics.loc[0, "opinions"] == 500
    assert interval(repeated) == pytest.approx(interval(shares_of(SEVENTY)), abs=0.002)


def test_the_spread_of_the_draws_adds_to_that_of_sampling():
    low, high = interval(shares_of(SEVENTY, drawn=[[65, 75]]))
    assert (high - low) / 2 == pytest.approx(norm.ppf(0.95) * np.sqrt(0.7 * 0.3 / 100 + 0.05**2), rel=0.03)


def test_a_chain_that_found_another_topic_is_not_pooled():
    drawn = [[70, 70], [10, 10]]
    assert interval(shares_of(SEVENTY, drawn=drawn, agreeing=[[True], [False]])) == interval(
        shares_of(SEVENTY)
    )
    assert interval(shares_of(SEVENTY, drawn=drawn, agreeing=[[True], [True]]))[0] < 0.4


def test_an_interval_holds_both_the_count_and_what_wrong_labels_would_hide():
    # With one label in twenty wrong, a true 90% is counted as 86%.
    low, high = interval(shares_of((np.arange(20_000) < 17_200)[:, None], probability=0.95))
    assert 0.85 < low < 0.86
    assert 0.90 < high < 0.91


@pytest.mark.parametrize("mood", [0, 0.5, 0.9])
def test_coverage_holds_however_alike_the_opinions_of_a_review_are(mood):
    random, periods, reviews = np.random.default_rng(0), 1_500, 25
    truth = random.uniform(0.1, 0.9, periods)
    shape = periods * reviews, 4
    feeling = mood**0.5 * random.normal(size=(shape[0], 1)) + (1 - mood) ** 0.5 * random.normal(size=shape)
    tallies = shares_of(norm.cdf(feeling) < truth.repeat(reviews)[:, None], periods=periods).periodic
    assert 0.87 < ((tallies["low"] <= truth) & (truth <= tallies["high"])).mean() < 0.93
    binomial = beta.cdf(truth, tallies["positive"] + 0.5, tallies["negative"] + 0.5)
    assert ((np.abs(binomial - 0.5) < 0.45).mean() < 0.82) == (mood > 0)


def test_coverage_holds_through_a_real_fit_with_labels_in_doubt():
    simulated = runpy.run_path(str(Path(__file__).parents[2] / "experiments/intervals.py"))["simulated"]
    tallies = pd.concat([simulated("tsem-plus", 400, 3, "gibbs", seed) for seed in range(8)])
    trends = tallies[tallies["table"] == "trends"]
    assert trends["labels_right"].mean() < 0.99
    # Three standard errors of 320 intervals.
    assert trends["covered"].mean() == pytest.approx(0.9, abs=0.05)
    assert trends["binomial"].mean() < 0.82


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=8),
    st.floats(0.5, 1),
    st.floats(0, 1),
    st.booleans(),
)
def test_every_interval_is_finite_and_holds_its_share(positive, probability, drawn, knows):
    shares = shares_of(positive, probability=probability, drawn=[[2 * len(positive) * drawn, 0]], knows=knows)
    groups = pd.Categorical(np.arange(len(positive)) % 2)
    for tallies in (shares.topics, shares.periodic, shares.by(groups), shares.overall.topics):
        assert tallies["positive"].sum() == np.sum(positive)
        assert tallies.eval("0 <= low <= positive_share <= high <= 1 and low < high").all()
