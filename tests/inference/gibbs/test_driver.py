from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from scipy.optimize import minimize
from scipy.stats import dirichlet_multinomial

from topicmood import InputError
from topicmood.inference import Gibbs, fit
from topicmood.inference.engines import checkpoints
from topicmood.inference.engines.gibbs import driver
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.joint import refitted_prior
from topicmood.inference.engines.gibbs.planning import lay_out
from topicmood.inference.engines.gibbs.walk import Walk
from topicmood.inference.engines.starting import starting_cells
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import get_model, simulate
from topicmood.preprocessing.plain import blank_corpus

QUICK = Gibbs(warmup=90, draws=10)


@pytest.fixture(scope="module")
def corpus():
    pattern = blank_corpus("words", reviews=400, length=20, terms=200, lexicon=10)
    return simulate(get_model("lda", alpha=0.2, beta=0.1), pattern, 4).corpus


def assert_same(left, right):
    xr.testing.assert_identical(left.draws, right.draws)
    assert (left.cells == right.cells).all()
    assert left.trace.equals(right.trace)
    assert all((left.counts[name] == right.counts[name]).all() for name in left.counts)


@pytest.mark.parametrize("chains", [1, 3])
def test_threads_change_nothing_and_the_seed_does(corpus, chains, monkeypatch):
    monkeypatch.setattr(driver, "UNITS_A_SHARD", 2000)
    one, many = (fit("jst", corpus, 4, engine=replace(QUICK, threads=n), chains=chains) for n in (1, 3))
    assert_same(one, many)
    assert (one.cells != fit("jst", corpus, 4, engine=QUICK, chains=chains, seed=1).cells).any()


@pytest.mark.parametrize("killed_at", [45, 101])
def test_a_killed_fit_resumes_to_the_same_result(corpus, tmp_path, monkeypatch, killed_at):
    engine, folder, step, done = replace(QUICK, threads=1), tmp_path / "checkpoints", Walk.step, []
    unbroken = fit("jst", corpus, 4, engine=engine, chains=2)

    def mortal(walk, number):
        done.append(number)
        if len(done) == QUICK.sweeps + killed_at:
            raise KeyboardInterrupt
        step(walk, number)

    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    monkeypatch.setattr(Walk, "step", mortal)
    with pytest.raises(KeyboardInterrupt):
        fit("jst", corpus, 4, engine=engine, chains=2, checkpoints=folder)
    assert_same(fit("jst", corpus, 4, engine=engine, chains=2, checkpoints=folder), unbroken)
    assert len(done) == 2 * QUICK.sweeps + 1
    assert not folder.exists()


def test_another_fit_leaves_a_checkpoint_alone(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    monkeypatch.setattr(checkpoints.Checkpoint, "discard", lambda _: None)
    short = Gibbs(warmup=3, draws=2)
    fit(get_model("lda", beta=0.5), corpus, 4, engine=short, chains=1, checkpoints=tmp_path)
    other = fit("lda", corpus, 4, engine=short, chains=1, checkpoints=tmp_path)
    assert_same(other, fit("lda", corpus, 4, engine=short, chains=1))


@pytest.mark.parametrize("name", ["lda", "wlda", "asum"])
def test_shards_keep_exact_counts(name):
    model = get_model(name)
    corpus = blank_corpus(model.unit, reviews=100, length=8, terms=150)
    wiring = read_wiring(model, corpus, 3)
    split, whole = lay_out(wiring, corpus, shards=4), lay_out(wiring, corpus)
    chain = Chain(split, np.zeros(len(corpus), np.uint16), 0)
    for number in range(5):
        chain.sweep(number)
    recounted = Chain(whole, chain.cells[np.argsort(split.order)][whole.order], 0).counts
    assert (chain.counts[: len(recounted)] == recounted).all()
    assert (split.copies(chain.counts) == recounted[: split.shared_lines]).all()


def test_splitting_barely_moves_the_log_joint(corpus):
    # Shards of 2,000 units are a thousand times smaller than real ones, so their staleness is far worse.
    wiring = read_wiring(get_model("lda", alpha=0.2, beta=0.1), corpus, 4)
    means = []
    for shards in (1, 4):
        layout = lay_out(wiring, corpus, shards)
        chain = Chain(layout, starting_cells(wiring, corpus, np.random.default_rng(0))[layout.order], 0)
        means.append(np.mean([chain.sweep(number) or chain.log_joint() for number in range(900)][300:]))
    assert means[1] == pytest.approx(means[0], rel=0.003)


def test_weighted_words_count_with_their_weight_in_both_tables(corpus):
    wiring = read_wiring(get_model("wlda"), corpus, 4)
    layout, weights = lay_out(wiring, corpus), wiring.factor("phi").weights
    chain = Chain(layout, np.zeros(len(corpus), np.uint16), 0)
    chain.sweep(0, times=5)
    symbols, topics = corpus.bags["term"].symbols, chain.cells[np.argsort(layout.order)]
    for name, rows in (("theta", corpus.units["review"]), ("phi", symbols)):
        counted = layout.entries(wiring.factor(name), chain.counts).reshape(-1, 4) / layout.scale
        expected = np.zeros_like(counted)
        np.add.at(expected, (rows, topics), weights[symbols])
        np.testing.assert_allclose(counted, expected, rtol=0.001, atol=0.1)


@pytest.mark.parametrize("name", ["jst", "asum"])
def test_lexicon_words_start_under_their_own_sentiment(name):
    model = get_model(name)
    corpus = blank_corpus(model.unit, reviews=100, length=5, terms=20, lexicon=3, bag_length=1)
    wiring, terms = read_wiring(model, corpus, 3), corpus.bags["term"]
    cells = starting_cells(wiring, corpus, np.random.default_rng(0))
    sides = {side: cells[terms.polarity[terms.symbols] == side] for side in (1, -1, 0)}
    assert {side: set(found) for side, found in sides.items()} == {
        1: {0, 1, 2},
        -1: {3, 4, 5},
        0: set(range(6)),
    }


def test_a_unit_that_no_cell_can_emit_is_refused():
    corpus = blank_corpus("sentences", reviews=3, length=1, terms=2, lexicon=1, bag_length=20)
    with pytest.raises(InputError, match="row 0"):
        fit("asum", corpus, 2)


def test_the_refitted_prior_maximises_the_likelihood(corpus):
    random = np.random.default_rng(0)
    counts = random.multinomial(12, random.dirichlet([0.2, 0.5, 1.0], (400, 2)))
    factor = read_wiring(get_model("jst"), corpus, 3).factor("theta")
    prior = factor.prior
    for _ in range(10):
        prior = refitted_prior(factor, counts, prior)
    best = minimize(
        lambda logs: -dirichlet_multinomial.logpmf(counts[:, 1], np.exp(logs), 12).sum(), np.zeros(3)
    )
    np.testing.assert_allclose(prior[0, 1], np.exp(best.x), rtol=0.01)


def test_bad_settings_are_refused():
    for sweeps in (0, -5):
        with pytest.raises(InputError):
            Gibbs.lasting(sweeps)
    assert [Gibbs.lasting(sweeps).sweeps for sweeps in (1, 77, 2000)] == [1, 77, 2000]
    assert Gibbs.lasting(500) == Gibbs(300)
