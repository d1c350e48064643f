"""The moves of whole blocks, the length of warm-up, and where a chain starts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from topicmood import SVI, Gibbs, InputError, fit
from topicmood.inference.diagnostics import convergence
from topicmood.inference.diagnostics.enumeration import exact_log_joint
from topicmood.inference.diagnostics.sampler_check import all_states, goodness_of_fit
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.planning import lay_out
from topicmood.inference.engines.gibbs.regrouping import regroup
from topicmood.inference.engines.levelling import climb
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import get_model, simulate
from topicmood.preprocessing.plain import blank_corpus

LDA = get_model("lda", alpha=0.2, beta=0.05)


def after_block_moves(model, topics, spoil=lambda chain: None):
    """The p-value that exact draws stay exact, and the share that moved."""
    corpus = blank_corpus(model.unit, reviews=2, length=3, terms=3, lexicon=1, periods=2).keep(
        np.arange(6) < 5
    )
    corpus = replace(corpus, bags={"term": replace(corpus.bags["term"], symbols=np.array([0, 0, 2, 0, 2]))})
    wiring = read_wiring(model, corpus, topics)
    exact, shape = softmax(exact_log_joint(model, corpus, topics, all_states(wiring, 5))), [wiring.cells] * 5
    chain = Chain(lay_out(wiring, corpus), np.zeros(5, np.uint16), 0)
    spoil(chain)
    starts, ends = np.random.default_rng(0).choice(len(exact), 3_000, p=exact), []
    for number, start in enumerate(starts):
        chain.move_to(np.array(np.unravel_index(start, shape), np.uint16)[chain.layout.order])
        chain.move_blocks(number)
        counts = chain.counts.copy()
        chain.move_to(chain.cells)
        assert np.array_equal(counts, chain.counts)
        ends.append(np.ravel_multi_index(chain.cells_by_unit, shape))
    return goodness_of_fit(np.array(ends), exact), np.mean(starts != ends)


@pytest.mark.parametrize(("name", "topics"), [("lda", 3), ("jst", 2), ("tsem", 2)])
def test_moving_blocks_keeps_the_posterior(name, topics):
    p_value, moved = after_block_moves(get_model(name, alpha=0.4, beta=0.2), topics)
    assert p_value > 1e-4
    assert moved > 0.05


def test_that_check_fails_under_a_wrong_prior():
    def spoil(chain):
        chain.set_prior(chain.layout.wiring.factor("theta"), np.array([[3.0]]))

    assert after_block_moves(get_model("lda", alpha=0.4, beta=0.2), 3, spoil)[0] < 1e-4


def test_two_cells_that_are_filed_wrongly_are_swapped_back():
    corpus, truth = simulate("tsem", blank_corpus("pairs", reviews=200, length=20, terms=60, periods=20), 3)
    layout = lay_out(read_wiring(get_model("tsem"), corpus, 3), corpus)
    cells = (2 * truth["topic"] + truth["sentiment"])[layout.order]
    right, wrong = (
        Chain(layout, np.uint16(order)[cells], 0) for order in ([0, 1, 2, 3, 4, 5], [0, 2, 1, 3, 4, 5])
    )
    assert wrong.log_joint() < right.log_joint() - 10
    for chain in (right, wrong):
        regroup(chain, 0)
    assert np.array_equal(right.cells, cells)
    assert wrong.log_joint() == pytest.approx(right.log_joint())


def test_a_climb_is_told_from_noise():
    steps, random = np.arange(0, 600, 10), np.random.default_rng(0)
    level = [climb(pd.Series(random.normal(0, 50, 60), steps)) for _ in range(50)]
    assert np.abs(level).max() < 2.5
    assert climb(pd.Series(random.normal(2 * steps, 50), steps)) > 6


@pytest.fixture(scope="module")
def corpus():
    return simulate(LDA, blank_corpus("words", reviews=200, length=15, terms=100), 3).corpus


def test_warm_up_goes_on_while_the_log_joint_climbs_and_no_further_than_its_cap(corpus, monkeypatch):
    def lengths(bonus):
        monkeypatch.setattr(Chain, "sweep", lambda chain, number, *_: setattr(chain, "number", number))
        monkeypatch.setattr(Chain, "log_joint", lambda chain: bonus(chain.number))
        return [fit(LDA, corpus, 3, engine=each, chains=1) for each in (Gibbs(), Gibbs.lasting(500))]

    assert [each.trace.index[-1] for each in lengths(lambda sweep: 0.0)] == [500, 500]
    assert 700 < lengths(lambda sweep: min(sweep, 500.0))[0].trace.index[-1] < 1_300
    endless = lengths(float)
    assert [each.trace.index[-1] for each in endless] == [3_200, 500]
    assert [convergence(each).state for each in endless] == ["climbing"] * 2


def test_chains_in_different_modes_are_told_from_converged_ones(corpus):
    posterior = fit(LDA, corpus, 3, engine=Gibbs(300, 200, 4))
    assert convergence(posterior).state == "converged"
    units = posterior.draws["units"].copy()
    units[2:, ..., 0] *= 1.3
    assert convergence(replace(posterior, draws=posterior.draws.assign(units=units))).state == "modes"
    assert convergence(fit(LDA, corpus, 3, chains=1)).state == "unjudged"


@pytest.mark.parametrize("engine", [Gibbs(0, 2), SVI(passes=2)], ids=["Gibbs", "SVI"])
def test_a_fit_goes_on_from_an_earlier_one_or_from_given_cells_and_keeps_their_numbers(corpus, engine):
    earlier = fit(LDA, corpus, 3, engine=Gibbs(100, 5), chains=2)
    assert (fit(LDA, corpus, 3, engine=engine, start=earlier).cells[0] == earlier.cells[0]).mean() > 0.85
    turned = (earlier.cells[0] + 1) % 3
    assert (fit(LDA, corpus, 3, engine=engine, start=turned).cells[0] == turned).mean() > 0.85
    part = np.arange(len(corpus)) >= 300
    later = fit(LDA, corpus.keep(part), 3, engine=engine, start=earlier)
    assert (later.cells[0] == earlier.cells[0, part]).mean() > 0.85


def test_a_start_that_does_not_fit_is_refused(corpus):
    for start in ([0, 1], np.full(len(corpus), 3), fit(LDA, corpus, 2, engine=Gibbs(1, 1))):
        with pytest.raises(InputError, match="`start`"):
            fit(LDA, corpus, 3, start=start)
    seeded = blank_corpus("sentences", reviews=5, length=2, terms=4, bag_length=1, lexicon=1)
    with pytest.raises(InputError, match="a prior of 0 forbids"):
        fit("asum", seeded, 2, start=np.zeros(10, int))
