"""Verdicts, on generated corpora whose faults are known."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyro
import pytest
import torch

from topicmood import Gibbs, fit
from topicmood.inference.diagnostics import agreeing_chains, agreement, chain_summary, topic_verdicts
from topicmood.inference.diagnostics.mixing import mixing
from topicmood.inference.engines.draws import Kept
from topicmood.inference.engines.protocol import Request
from topicmood.inference.results.assembling import assemble
from topicmood.inference.structure.guard import bind
from topicmood.models import Bag, Row, Table, Words, get_model, simulate
from topicmood.preprocessing.plain import blank_corpus

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning:arviz")

LDA = get_model("lda", alpha=0.2, beta=0.1)
SETTINGS = {"model": "lda", "engine": "gibbs", "is_markov": True, "seed": 0}


@pytest.fixture(scope="module")
def corpus():
    """Four topics, each mostly of its own 15 words."""
    phi = 0.9 * np.repeat(np.eye(4), 15, axis=1) / 15 + 0.1 / 60
    pattern = blank_corpus("words", reviews=300, length=15, terms=60, periods=3)
    return simulate(LDA, pattern, 4, tables={"phi": phi}).corpus


@pytest.fixture(scope="module")
def posterior(corpus):
    return fit(LDA, corpus, 4, engine=Gibbs(thin=4))


@pytest.fixture(scope="module")
def moody():
    pattern = blank_corpus("sentences", reviews=300, length=4, terms=80, bag_length=5, lexicon=8, periods=2)
    phi = np.zeros((2, 3, 80))
    phi[0, :, :8] = phi[1, :, 8:16] = 0.3 / 8
    phi[..., 20:] = 0.7 * np.repeat(np.eye(3), 20, axis=1) / 20
    return fit("asum", simulate("asum", pattern, 3, tables={"phi": phi}).corpus, 3)


def chains(posterior, numbers):
    return replace(
        posterior,
        counts={name: counts[numbers] for name, counts in posterior.counts.items()},
        draws=posterior.draws.isel(chain=numbers).assign_coords(chain=range(len(numbers))),
        cells=posterior.cells[numbers],
        trace=posterior.trace[numbers],
    )


def request_for(model, corpus, chains):
    program = bind(model, corpus, 4)
    return Request(program, Kept.of(program.wiring, corpus), chains, seed=0)


def frozen(posterior, chain):
    draws = posterior.draws.copy(deep=True)
    for values in draws.values():
        values[chain] = values[chain, 0]
    return replace(posterior, draws=draws)


def problems(posterior):
    return list(topic_verdicts(posterior)["problem"])


def test_clear_topics_are_reliable_and_converge(posterior, moody):
    for verdicts in map(topic_verdicts, (posterior, moody)):
        assert verdicts["reliable"].all()
        assert verdicts["converged"].all()
        assert (verdicts["found_by"] == 4).all()
        assert (verdicts["advice"] == "").all()


def test_a_relabelled_copy_of_a_chain_passes(corpus):
    request = request_for(LDA, corpus, chains=1)
    (run,) = Gibbs(thin=4).run(request)
    copy = run.reordered(np.array([2, 0, 3, 1]))
    assert (copy.cells != run.cells).all()
    posterior = assemble([run, copy], request, SETTINGS)
    assert np.array_equal(*posterior.cells)
    assert np.array_equal(*posterior.counts["phi"])
    assert np.array_equal(*posterior.draws["units"])
    verdicts = topic_verdicts(posterior)
    assert verdicts["reliable"].all()
    assert verdicts["agreement"].to_numpy() == pytest.approx(1)
    assert (verdicts["r_hat"] < 1.05).all()
    # Unaligned, the same two chains are as far apart as can be.
    unaligned = replace(posterior, counts={"phi": np.stack([run.counts["phi"].T, copy.counts["phi"].T])})
    assert problems(unaligned) == ["unstable"] * 4


def test_topics_are_matched_across_slightly_unequal_priors_which_move_with_them(corpus):
    def uneven(corpus: Words, topics: int):
        theta = pyro.sample("theta", Table(0.2, corpus.size("review"), topics))
        phi = pyro.sample(
            "phi", Table(torch.linspace(0.1, 0.13, topics)[:, None], topics, corpus.size("term"))
        )
        with corpus.plate() as unit:
            topic = pyro.sample("topic", Row(theta, unit["review"]))
            pyro.sample("term", Bag(phi, topic), obs=unit["term"])

    request = request_for(get_model(uneven), corpus, chains=4)
    runs = sorted(Gibbs().run(request), key=lambda run: -run.objective.mean())
    posterior = assemble(runs, request, SETTINGS)
    assert topic_verdicts(posterior)["reliable"].all()
    assert np.array_equal(posterior.cells[0], runs[0].cells)
    for chain, run in enumerate(runs):
        priors = posterior.prior("phi", chain).ravel()[posterior.cells[chain]]
        assert np.array_equal(priors, request.wiring.factor("phi").prior.ravel()[run.cells])


def test_a_stuck_chain_fails(posterior):
    assert problems(frozen(chains(posterior, [0, 1]), 1)) == ["stuck"] * 4
    assert problems(frozen(posterior, 0)) == ["stuck"] * 4


def test_one_stuck_chain_of_four_is_named_and_never_pooled(posterior):
    stuck = frozen(posterior, 2)
    assert list(chain_summary(stuck)["problem"]) == ["", "", "stuck", ""]
    assert agreeing_chains(stuck).sum(1).tolist() == [4, 4, 0, 4]
    assert topic_verdicts(stuck)["reliable"].all()


@pytest.mark.parametrize("engine", [Gibbs.lasting(1), Gibbs.lasting(20), Gibbs(warmup=0, thin=1)], ids=str)
def test_too_short_chains_fail(corpus, engine):
    verdicts = topic_verdicts(fit(LDA, corpus, 4, engine=engine))
    assert list(verdicts["problem"]) == ["too_short"] * 4
    assert not verdicts["reliable"].any()
    assert verdicts["advice"].str.contains("`sweeps`").all()


def test_one_chain_cannot_be_judged(posterior):
    verdicts = topic_verdicts(chains(posterior, [0]))
    assert verdicts["reliable"].isna().all()
    assert verdicts["advice"].str.contains("cannot be judged").all()


def test_only_the_topics_that_chains_mix_up_fail(posterior):
    counts = posterior.counts["phi"].copy()
    # In two chains, topics 0 and 1 have traded every second word.
    counts[2:, :2, ::2] = counts[2:, [1, 0], ::2]
    mixed = replace(posterior, counts={"phi": counts})
    assert problems(mixed) == ["unstable", "unstable", "", ""]
    assert agreeing_chains(mixed).sum(0).tolist() == [2, 2, 4, 4]


def test_chains_that_disagree_on_sentiment_fail(moody):
    draws = moody.draws.copy(deep=True)
    units = draws["units"].to_numpy()
    units[1:, :, :, 1, 0] += units[1:, :, :, 1, 1]
    units[1:, :, :, 1, 1] = 0
    verdicts = topic_verdicts(replace(moody, draws=draws))
    assert list(verdicts["problem"]) == ["", "sentiment", ""]
    assert list(verdicts["r_hat"] > 1.2) == [False, True, False]


def test_topics_of_pure_noise_are_not_reliable():
    noise = blank_corpus("words", reviews=300, length=15, terms=60)
    posterior = fit(get_model("lda", alpha=5.0, beta=5.0), noise, 4)
    counts = posterior.counts["phi"]
    assert np.minimum(counts[0], counts[1]).sum() > 0.8 * len(noise)
    assert agreement(posterior)[1:].mean() < 0.5
    assert not topic_verdicts(posterior)["reliable"].any()


def test_a_subject_that_every_chain_halves_is_not_reliable(posterior):
    counts = posterior.counts["phi"].copy()
    counts[:, 2:] = counts[:, 2:].mean(1, keepdims=True)
    assert problems(replace(posterior, counts={"phi": counts})) == ["", "", "twin", "twin"]


def test_empty_topics_are_too_small_and_a_lone_topic_is_reliable(sample):
    from topicmood import load_corpus

    corpus = load_corpus(sample.head(300), "opinions")
    assert problems(fit("tsem-plus", corpus, 8)) == [""] * 6 + ["too_small"] * 2
    assert problems(fit(LDA, blank_corpus("words", reviews=10, length=5, terms=9), 1)) == [""]


@pytest.mark.parametrize("length", [12, 401])
def test_r_hat_and_ess_are_those_of_arviz(length):
    import arviz

    random = np.random.default_rng(0)
    draws = random.normal(size=(4, 401, 4))
    for step in range(1, 401):
        draws[:, step, 1] += 0.8 * draws[:, step - 1, 1]
    draws[0, :, 2] += 1
    draws[0, :, 3] *= 3
    r_hat, ess = mixing(draws[:, :length])
    columns = np.moveaxis(draws[:, :length], 2, 0)
    assert r_hat == pytest.approx([float(arviz.rhat(each)) for each in columns])
    assert ess == pytest.approx([float(arviz.ess(each)) for each in columns])
    assert list(mixing(draws)[0] > 1.05) == [False, False, True, True]


def test_arviz_summarises_and_plots_the_draws(moody):
    data = moody.to_arviz()
    import arviz

    assert {"chain", "draw", "topic", "sentiment", "period", "term"} == set(data.posterior.dims)
    assert list(data.posterior["sentiment"].values) == ["positive", "negative"]
    assert data.sample_stats["lp"].shape == (4, 100)
    summary = arviz.summary(data, var_names=["topic_share", "positive_share"], round_to=4)
    units = moody.draws["units"].mean(["chain", "draw"]).sum("period").to_numpy()
    assert summary["mean"].to_numpy() == pytest.approx(
        [*units.sum(1) / units.sum(), *units[:, 0] / units.sum(1)], abs=0.005
    )
    assert summary["r_hat"].to_numpy().reshape(2, 3).max(0) == pytest.approx(
        topic_verdicts(moody)["r_hat"], abs=2e-3
    )
    assert arviz.plot_forest(data, var_names=["positive_share"]) is not None


def test_svi_restarts_are_not_presented_as_markov_chains(corpus):
    posterior = fit(LDA, corpus, 4, engine="svi")
    verdicts = topic_verdicts(posterior)
    assert verdicts["reliable"].all()
    assert verdicts[["r_hat", "ess", "converged"]].isna().all(axis=None)
    assert chain_summary(posterior).index.name == "restart"
    assert not hasattr(posterior.to_arviz(), "sample_stats")


@pytest.mark.parametrize("name", ["lda", "tsem"])
def test_intervals_of_the_draws_cover_the_truth(name):
    script = runpy.run_path(str(Path(__file__).parents[2] / "experiments" / "calibration.py"))
    model, shape = script["COVERED"][name]
    coverage = pd.DataFrame([script["covered"](model, shape, "gibbs", seed) for seed in range(15)]).mean()
    # About 700 entries of phi, and 45 sizes, whose standard error is 0.05.
    assert 0.85 < coverage["phi"] < 0.95
    assert coverage["sizes"] > 0.75
