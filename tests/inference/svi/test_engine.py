from dataclasses import replace

import numpy as np
import pandas as pd
import pyro
import pytest
import torch
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import topicmood
from topicmood import SVI, Gibbs, InputError, PyroSVI, fit
from topicmood.inference import held_out_perplexity, label_passages
from topicmood.inference.engines import checkpoints
from topicmood.inference.engines.draws import Kept
from topicmood.inference.engines.protocol import Request
from topicmood.inference.engines.svi import engine, minibatches
from topicmood.inference.structure.guard import bind
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import PROGRAMS, Bag, Row, Sentences, Table, Words, get_model, simulate
from topicmood.preprocessing.plain import blank_corpus, corpus_of_words

LDA = get_model("lda", alpha=0.2, beta=0.1)
QUICK = SVI(passes=4, draws=5)


@pytest.fixture(scope="module")
def planted():
    return simulate(LDA, blank_corpus("words", reviews=600, length=20, terms=200, lexicon=10), 4)


def distance(found, truth):
    """The mean total variation between matched rows."""
    gaps = abs(found[:, None] - truth).sum(-1) / 2
    return gaps[linear_sum_assignment(gaps)].mean()


@pytest.mark.parametrize("batch", [None, 400], ids=["whole", "from a pilot"])
def test_planted_topics_are_found_and_it_stops_by_itself(planted, batch):
    posterior = fit(LDA, planted.corpus, 4, engine=SVI(batch=batch), chains=2)
    assert distance(posterior.table("phi").values, planted.truth["phi"]) < 0.08
    assert len(posterior.trace) < (SVI().passes if batch is None else 140)
    assert abs(posterior.table("phi", 0) - posterior.table("phi", 1)).sum("term").max() < 0.1


@pytest.mark.parametrize("model", PROGRAMS)
def test_every_model_predicts_about_as_well_as_under_gibbs(sample, model):
    corpus = topicmood.load_corpus(sample[::3], get_model(model).unit)
    held_out = corpus.units["review"].to_numpy() % 5 == 0
    seen, unseen = corpus.keep(~held_out), corpus.keep(held_out)
    gibbs, svi = (fit(model, seen, 6, engine=each, chains=1) for each in ("gibbs", "svi"))
    # On these few, frequent words, JST gains most from Gibbs's moves of whole blocks.
    assert held_out_perplexity(svi, unseen) < (1.08 if model == "jst" else 1.06) * held_out_perplexity(
        gibbs, unseen
    )
    assert {name: each.dims for name, each in svi.draws.items()} == {
        name: each.dims for name, each in gibbs.draws.items()
    }
    # Wherever the units went, every symbol is counted once, with its weight.
    for factor in svi.wiring.shared:
        if factor.observed:
            ours, exact = (
                each.counts[factor.table].reshape(-1, factor.symbols).sum(0) for each in (svi, gibbs)
            )
            np.testing.assert_allclose(ours, exact, rtol=2e-3, atol=0.1)


def test_draws_scatter_around_the_expected_counts():
    pattern = blank_corpus("pairs", reviews=300, length=6, terms=150, periods=3)
    corpus = simulate(get_model("tsem", gamma=1.0), pattern, 3).corpus
    posterior = fit("tsem", corpus, 3, engine=SVI(passes=80, draws=40), chains=2)
    units = posterior.draws["units"]
    assert (units.sum(["topic", "sentiment"]) == 600).all()
    np.testing.assert_allclose(units.mean("draw"), posterior.counts["pi"], atol=1e-3)
    assert units.std("draw").mean() > 1
    drawn = posterior.draws["phi"][0]
    near = abs(drawn.mean("draw") - posterior.table("phi")) < drawn.std("draw")
    assert near.where(drawn.mean("draw") > 0.005, True).all()


def test_a_seed_word_stays_out_of_the_other_sentiment():
    corpus = blank_corpus("sentences", reviews=200, length=3, terms=40, bag_length=1, lexicon=5)
    phi = fit("asum", corpus, 2, engine=QUICK, chains=1).table("phi")
    assert not phi.sel(sentiment="negative")[:, :5].any()
    assert not phi.sel(sentiment="positive")[:, 5:10].any()
    assert phi.sel(sentiment="positive")[:, :5].all()


@pytest.mark.parametrize("rows", ["review", "shop"])
def test_a_prior_is_refitted_towards_the_truth(rows):
    def model(corpus: Words, topics: int, alpha: float = 0.02):
        theta = pyro.sample("theta", Table(alpha, corpus.size(rows), topics, refit_every=40))
        phi = pyro.sample("phi", Table(0.01 + 50 * torch.eye(topics).repeat(1, 10), topics, 10 * topics))
        with corpus.plate() as unit:
            topic = pyro.sample("topic", Row(theta, unit[rows]))
            pyro.sample("term", Bag(phi, topic), obs=unit["term"])

    pattern = blank_corpus("words", reviews=600, length=12, terms=40, columns={"shop": 60})
    corpus = simulate(get_model(model, alpha=0.5), pattern, 4).corpus
    found = fit(model, corpus, 4, engine=SVI(passes=60), chains=1).prior("theta")
    assert 0.3 < found.mean() < 0.8


def test_a_review_has_its_own_prior_and_a_bag_its_weights():
    def model(corpus: Sentences, topics: int):
        leaning = 0.01 + 100 * torch.eye(2)[torch.arange(corpus.size("review")) % 2]
        theta = pyro.sample("theta", Table(leaning, corpus.size("review"), topics))
        phi = pyro.sample("phi", Table(1.0, topics, 3))
        with corpus.plate() as unit:
            topic = pyro.sample("topic", Row(theta, unit["review"]))
            pyro.sample("term", Bag(phi, topic, weights=torch.tensor([1.0, 2, 3])), obs=unit["term"])

    corpus = blank_corpus("sentences", reviews=60, length=2, terms=3)
    posterior = fit(model, corpus, 2, engine=QUICK, chains=1)
    assert (posterior.cells[0] == corpus.units["review"] % 2).all()
    np.testing.assert_allclose(
        posterior.counts["phi"][0].sum(0), corpus.bags["term"].frequencies * [1, 2, 3], 1e-5
    )


def test_a_long_bag_takes_the_best_of_the_cells_that_its_review_allows():
    def model(corpus: Sentences, topics: int):
        theta = pyro.sample("theta", Table(torch.tensor([0.0, 1, 1]), corpus.size("review"), topics))
        phi = pyro.sample("phi", Table(1e6 * torch.tensor([[99.0, 1], [1, 99], [10, 90]]), topics, 2))
        with corpus.plate() as unit:
            pyro.sample("term", Bag(phi, pyro.sample("topic", Row(theta, unit["review"]))), obs=unit["term"])

    corpus = corpus_of_words([["a"] * 80 + ["b"]] * 20, unit="sentences")
    assert (fit(model, corpus, 3, engine=QUICK, chains=1).cells == 2).all()


@settings(max_examples=40)
@given(st.lists(st.integers(1, 30), min_size=1, max_size=40), st.integers(1, 50), st.integers(2, 5))
def test_a_pass_deals_every_unit_once_and_a_review_evenly_among_the_rounds(lengths, size, rounds):
    corpus = corpus_of_words([["word"] * length for length in lengths])
    wiring, review = read_wiring(LDA, corpus, 2), corpus.units["review"].to_numpy()
    deal = minibatches.deal(
        wiring,
        corpus,
        size=size,
        rounds=rounds,
        restarts=20_000,
        random=np.random.default_rng(0),
        device="meta",
    )
    assert sorted(np.concatenate([part.units for part in deal.parts])) == list(range(len(corpus)))
    by_step = [
        np.bincount(review[np.concatenate([part.units for part in step])], None, len(lengths))
        for step in deal.steps
    ]
    assert (np.max(by_step, 0) == np.ceil(np.divide(lengths, rounds))).all()
    sampled = np.sum(by_step[: deal.sample], 0)
    assert ((sampled == 0) | (sampled == lengths)).all()


def test_a_pilot_predicts_as_well_as_the_whole_corpus_in_fewer_passes():
    made = simulate(LDA, blank_corpus("words", reviews=2_400, length=15, terms=300), 6).corpus
    seen = made.units["review"].to_numpy() < 2_000
    piloted, whole = (fit(LDA, made.keep(seen), 6, engine=SVI(batch=each), chains=1) for each in (600, None))
    assert held_out_perplexity(piloted, made.keep(~seen)) < 1.02 * held_out_perplexity(
        whole, made.keep(~seen)
    )
    assert len(piloted.trace) < len(whole.trace)
    np.testing.assert_allclose(
        piloted.counts["phi"][0].sum(0), made.keep(seen).bags["term"].frequencies, 1e-5
    )


@pytest.mark.parametrize("passes", [1, 2, 7])
def test_it_makes_no_more_passes_than_it_is_given_however_many_draws(planted, passes):
    posterior = fit(
        LDA, planted.corpus, 2, engine=SVI(passes, draws=5, rounds=1), chains=1, drawn_tables=["theta"]
    )
    assert (len(posterior.trace), posterior.draws.sizes["draw"]) == (passes, 5)
    assert posterior.draws["theta"].shape == (1, 5, 600, 2)


@pytest.mark.parametrize("model", ["jst", "asum"])
def test_a_word_of_the_lexicon_starts_on_its_side_and_in_any_topic(model):
    corpus = blank_corpus(get_model(model).unit, reviews=300, length=4, terms=6, bag_length=1, lexicon=2)
    program = bind(get_model(model), corpus, 3)
    restarts = engine.Restarts(Request(program, Kept((), (), {}), chains=2, seed=0), "cpu", 4)
    restarts.start()
    bag = corpus.bags["term"]
    for cells in restarts.deal.cells_by_unit():
        found = {side: set(cells[bag.polarity[bag.symbols] == side]) for side in (1, -1, 0)}
        assert found == {1: {0, 1, 2}, -1: {3, 4, 5}, 0: set(range(6))}


@pytest.mark.parametrize("engine", [QUICK, PyroSVI(steps=2, start_passes=2, draws=2)], ids=["closed", "pyro"])
@pytest.mark.parametrize("documents", [[["a"]], [["a", "b"], ["b"]]])
def test_a_tiny_corpus_is_fitted(documents, engine):
    corpus = corpus_of_words(documents)
    posterior = fit("jst", corpus, 3, engine=engine, chains=2)
    assert posterior.counts["phi"][0].sum() == pytest.approx(len(corpus))
    assert label_passages(posterior, corpus)["probability"].between(0.5, 1).all()


def test_the_seed_fixes_the_result_and_the_size_of_a_batch_does_not_matter(planted, monkeypatch):
    def fitted(seed=0):
        return fit(LDA, planted.corpus, 4, engine=QUICK, chains=2, seed=seed)

    first = fitted()
    xr.testing.assert_identical(first.draws, fitted().draws)
    assert (first.cells != fitted(seed=1).cells).any()
    assert (first.counts["phi"][0] != first.counts["phi"][1]).any()
    monkeypatch.setattr(minibatches, "_ENTRIES_ON_CPU", 4_000)
    np.testing.assert_allclose(fitted().counts["phi"], first.counts["phi"], atol=0.01)


@pytest.mark.parametrize("model", ["jst", "tsem-n"])
def test_a_killed_fit_resumes_to_the_same_result(planted, tmp_path, monkeypatch, model):
    def fitted(**options):
        return fit(
            model, planted.corpus, 2, engine=replace(QUICK, passes=8, batch=1_000), chains=2, **options
        )

    unbroken, go_through, passes = fitted(), engine.Fit.go_through, []

    def mortal(self, done, **options):
        passes.append(done)
        if len(passes) == 3:
            raise KeyboardInterrupt
        return go_through(self, done, **options)

    monkeypatch.setattr(engine.Fit, "go_through", mortal)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    with pytest.raises(KeyboardInterrupt):
        fitted(checkpoints=tmp_path / "saved")
    xr.testing.assert_identical(fitted(checkpoints=tmp_path / "saved").draws, unbroken.draws)
    assert passes == [1, 2, 3, 3, 4, 5, 6, 7, 8]
    assert not list(tmp_path.iterdir())


def test_the_whole_analysis_runs_on_svi(sample, tmp_path):
    svi = topicmood.analyze(sample, tmp_path, topics=6, engine="svi", chains=2, progress=False)
    gibbs = topicmood.analyze(sample, topics=6, chains=1, progress=False)
    assert not topicmood.load(tmp_path).posterior.is_markov
    assert (svi.passages["sentiment"] == gibbs.passages["sentiment"]).mean() > 0.98
    assert pd.crosstab(svi.passages["topic"], gibbs.passages["topic"]).max().sum() > 0.95 * len(svi.passages)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "nuts"}, "must be gibbs or svi"),
        ({"engine": SVI}, "must be gibbs or svi"),
        ({"device": "tpu"}, "must be cpu, cuda"),
        ({"engine": "gibbs", "device": "cuda"}, "Gibbs runs on the CPU only"),
        ({"engine": Gibbs(), "device": "cuda"}, "Gibbs runs on the CPU only"),
        ({"device": "cuda"}, "needs an NVIDIA GPU"),
        ({"engine": SVI(device="cuda:0")}, "needs an NVIDIA GPU"),
    ],
)
def test_a_wrong_engine_or_device_is_refused_before_the_reviews_are_read(options, message, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match=message):
        topicmood.analyze("no such file.csv", **options)
    with pytest.raises(InputError, match=message):
        fit("lda", corpus_of_words([["a"]]), 2, **options)


@pytest.mark.parametrize("make", [lambda: SVI(passes=0), lambda: SVI(batch=0), lambda: PyroSVI(steps=0)])
def test_senseless_settings_are_refused(make):
    with pytest.raises(InputError, match=r"1 or more|from 1 up"):
        make()


def test_tables_that_would_not_fit_are_refused():
    with pytest.raises(InputError, match="SVI's tables would take"):
        fit("lda", blank_corpus("words", reviews=2, length=2, terms=100_000), 500, engine="svi", chains=16)
