"""The programs against their papers' formulas, and against corpora whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.optimize import linear_sum_assignment

from topicmood.inference import Gibbs, fit, label_passages
from topicmood.inference.engines.gibbs import kernel
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.planning import lay_out
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import PROGRAMS, get_model, render, simulate
from topicmood.models.lda import gaussian_weights
from topicmood.preprocessing.chinese import Chinese
from topicmood.preprocessing.corpus.building import build_corpus
from topicmood.preprocessing.loading import usable_reviews
from topicmood.preprocessing.plain import blank_corpus

ALPHA, BETA, GAMMA = 0.6, 0.1, 0.01


@pytest.fixture(scope="module")
def six_pairs():
    """Two periods of three pairs each, over three distinct pairs."""
    corpus = blank_corpus("pairs", reviews=2, length=3, terms=3, periods=2)
    return replace(corpus, bags={"term": replace(corpus.bags["term"], symbols=np.array([0, 0, 1, 0, 2, 2]))})


def test_tsem_conditional_is_formula_1(six_pairs):
    layout = lay_out(read_wiring(get_model("tsem"), six_pairs, 2), six_pairs)
    topic, sentiment = np.array([0, 0, 1, 0, 1, 1]), np.array([0, 0, 1, 1, 1, 0])
    chain, scratch = Chain(layout, (2 * topic + sentiment).astype(np.uint16), 0), kernel.Scratch.of(4)
    kernel.sweep(
        layout.plan,
        chain.priors,
        chain.counts,
        chain.logs,
        chain.cells,
        scratch,
        (0, 1),
        np.ones(1, np.uint64),
        1.0,
    )

    # Without the first pair. Columns: N_ajm, N_aj, N_yaj, N_ya, for (a, j) = (0, 0), (0, 1), (1, 0), (1, 1).
    same, cell, felt, chosen = np.array([[1, 1, 1, 1], [1, 1, 0, 1], [0, 1, 0, 1], [0, 2, 1, 1]]).T
    expected = (same + BETA) / (cell + 3 * BETA) * (felt + GAMMA) / (chosen + 2 * GAMMA) * (chosen + ALPHA)
    weights = scratch.lines[-1, :4]
    np.testing.assert_allclose(weights / weights.sum(), expected / expected.sum(), rtol=1e-5)


def test_tsem_estimates_are_formulas_2_to_4(six_pairs):
    posterior = fit("tsem", six_pairs, 2, engine=Gibbs(warmup=5, draws=1), chains=1)
    counts = np.zeros((2, 2, 2, 3))
    np.add.at(counts, ([0, 0, 0, 1, 1, 1], *divmod(posterior.cells[0], 2), six_pairs.bags["term"].symbols), 1)
    n_kev, n_tke, n_tk = counts.sum(0), counts.sum(3), counts.sum((2, 3))
    expected = {
        "phi": (n_kev + BETA) / (n_kev.sum(-1, keepdims=True) + 3 * BETA),
        "theta": (n_tk + ALPHA) / (3 + 2 * ALPHA),
        "pi": (n_tke + GAMMA) / (n_tk[..., None] + 2 * GAMMA),
    }
    for name, table in expected.items():
        np.testing.assert_allclose(posterior.table(name), table, rtol=1e-5)


def test_wlda_weights_on_a_worked_example():
    # The median is 2 and the variance (1 + 0 + 49) / 2 = 25.
    frequencies, closeness = np.array([1.0, 2, 9]), np.exp(-np.array([1, 0, 49]) / 50)
    weights = gaussian_weights(torch.tensor(frequencies)).numpy()
    np.testing.assert_allclose(weights, closeness * 12 / (frequencies @ closeness))


def blocks(topics, sentiments, terms):
    """topic × sentiment × term. Term t belongs to one topic, and to one side of the lexicon."""
    term = np.arange(terms)
    own = (term % topics == np.arange(topics)[:, None, None]) & (
        term * sentiments // terms == np.arange(sentiments)[:, None]
    )
    return own / own.sum(-1, keepdims=True)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("tsem", {"alpha": 0.3, "gamma": 0.5}),
        ("tsem-n", {"alpha": 0.3, "gamma": 0.5}),
        ("jst", {"alpha": 0.15, "gamma": 1.0}),
        ("asum", {}),
        ("lda", {"alpha": 0.2}),
        ("wlda", {"alpha": 0.2}),
    ],
)
def test_simulated_tables_are_recovered(name, settings):
    model, sentiments = get_model(name, **settings), 1 if "lda" in name else 2
    truth = blocks(3, sentiments, 36)
    phi = {"jst": truth.swapaxes(0, 1), "asum": truth.swapaxes(0, 1), "lda": truth[:, 0], "wlda": truth[:, 0]}
    # TSEM's only documents are its periods, so it needs many.
    pattern = blank_corpus(model.unit, reviews=500, length=24, terms=36, lexicon=18, periods=500)
    corpus = simulate(model, pattern, 3, tables={"phi": phi.get(name, truth)}).corpus
    posterior = fit(model, corpus, 3, engine=Gibbs(warmup=400, draws=20))
    if name == "wlda":
        truth = truth * posterior.wiring.factor("phi").weights
        truth /= truth.sum(-1, keepdims=True)
    found = posterior.table("phi").transpose("topic", ..., "term")
    distance = abs(found.values.reshape(3, 1, sentiments, 36) - truth).sum(-1) / 2
    # Nothing in JST or ASUM pairs a positive topic with a negative one, so match each sentiment apart.
    for side in distance.transpose(2, 0, 1):
        assert side[linear_sum_assignment(side)].max() < 0.1


@pytest.mark.parametrize("name", ["tsem", "tsem-n", "jst", "asum"])
def test_swapping_the_lexicon_swaps_the_labels(name, sample):
    reviews, lexicon, model = usable_reviews(sample.head(1000)), Chinese.bundled_lexicon(), get_model(name)
    labels = []
    for language in (Chinese(lexicon), Chinese(lexicon.swapped())):
        corpus = build_corpus(reviews, language, model.unit)
        labels.append(label_passages(fit(model, corpus, 3, engine=Gibbs(100, 10), chains=1), corpus))
    both = pd.merge(*labels, on=["row", "start", "end"]).query("polarity_x != 0")
    assert len(both) > 1000
    assert (both["sentiment_x"] != both["sentiment_y"]).mean() > 0.9


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_program_renders_and_simulates(name):
    pattern = blank_corpus(get_model(name).unit, reviews=30, length=4, terms=12, lexicon=2, periods=3)
    source = render(name, pattern).source
    assert "theta -> topic" in source
    assert "topic -> term" in source
    first, again, other = (simulate(name, pattern, 3, seed=seed).corpus.bags["term"] for seed in (0, 0, 1))
    assert (first.lengths == pattern.bags["term"].lengths).all()
    assert (first.symbols == again.symbols).all()
    assert (first.symbols != other.symbols).any()
