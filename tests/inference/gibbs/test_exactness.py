"""The sampler against the posterior that each Pyro program gives by enumeration."""

from dataclasses import replace

import numpy as np
import pyro
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import ttest_ind

from topicmood import InputError
from topicmood.inference import Gibbs, check_sampler, fit
from topicmood.inference.diagnostics import sampler_check
from topicmood.inference.diagnostics.enumeration import exact_log_joint
from topicmood.inference.diagnostics.sampler_check import all_states, goodness_of_fit, run_from
from topicmood.inference.engines.gibbs import kernel, planning
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.planning import lay_out
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import PROGRAMS, Bag, Row, Sentences, Table, Words, get_model
from topicmood.preprocessing.corpus import Bags
from topicmood.preprocessing.plain import blank_corpus, corpus_of_words

# Equal frequencies make every W-LDA weight 1.
EVEN = corpus_of_words([["a", "b", "a"], ["c", "b", "c"]])
ALARM = 1e-4


def exact_posterior(model, corpus, topics):
    wiring = read_wiring(model, corpus, topics)
    return wiring, exact_log_joint(model, corpus, topics, all_states(wiring, len(corpus)))


def chain_on(layout):
    return Chain(layout, np.zeros(len(layout.order), np.uint16), seed=1)


def with_terms(corpus, bags):
    terms = corpus.bags["term"]
    lengths, symbols = np.array([len(bag) for bag in bags]), np.concatenate(bags)
    return replace(corpus, bags={"term": Bags.of(lengths, symbols, terms.vocabulary, terms.polarity)})


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_model_keeps_its_exact_posterior(name):
    check = check_sampler(name, EVEN if name == "wlda" else None, chains=3000)
    assert check.passed, check
    assert check.moved > 0.2


GENTLE = {
    "tsem": {"gamma": 0.3},
    "tsem-n": {"gamma": 0.3},
    "jst": {"alpha": 0.3, "beta": 0.5, "gamma": 0.4},
    "asum": {"beta": 0.3, "seed_beta": 0.8},
    "lda": {"alpha": 0.3, "beta": 0.2},
    "wlda": {"alpha": 0.3, "beta": 0.2},
}


@pytest.mark.parametrize("name", GENTLE)
def test_chains_reach_the_exact_posterior_from_one_state(name):
    model = get_model(name, **GENTLE[name])
    corpus = blank_corpus(model.unit, reviews=2, length=2, terms=4, lexicon=1, periods=2)
    bags = [[0, 2, 2], [2, 3], [1, 3], [3]] if name == "asum" else [[0], [2], [2], [1]]
    corpus = EVEN if "lda" in name else with_terms(corpus, bags)
    wiring, log_joint = exact_posterior(model, corpus, 2)
    ends = run_from(chain_on(lay_out(wiring, corpus)), np.full(3000, log_joint.argmax()), sweeps=100)
    assert goodness_of_fit(ends, softmax(log_joint)) > ALARM


def switching(corpus: Words, topics: int):
    """Like LDA, with a table between the first and the last, and entries that several cells share."""
    theta = pyro.sample("theta", Table(0.4, corpus.size("review"), topics))
    places = pyro.sample("places", Table(torch.tensor([0.3, 0.9])[:, None], topics, corpus.size("place")))
    phi = pyro.sample("phi", Table(0.5, topics, corpus.size("term")))
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        pyro.sample("place", Row(places, topic), obs=unit["place"])
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])


def batched_lda():
    """Nine units: one batch with two clashes, and one left over."""
    corpus = corpus_of_words([["a", "b"], ["c"], ["d"], ["a"], ["e"], ["f"], ["g", "c"]])
    return get_model("lda", alpha=0.3, beta=0.15), corpus


def test_batches_drawn_by_rejection_are_exact():
    model, corpus = batched_lda()
    wiring, log_joint = exact_posterior(model, corpus, 2)
    layout = lay_out(wiring, corpus)
    assert layout.plan.clashes.sum() == 2
    assert goodness_of_fit(run_from(chain_on(layout), np.zeros(8000, int), 30), softmax(log_joint)) > ALARM


def moodless_words(corpus: Words, topics: int):
    """Even the last total is shared: the words do not depend on the sentiment."""
    pi = pyro.sample("pi", Table(0.4, corpus.size("review"), 2))
    theta = pyro.sample("theta", Table(0.3, corpus.size("review"), 2, topics))
    phi = pyro.sample("phi", Table(0.03, topics, corpus.size("term")))
    with corpus.plate() as unit:
        sentiment = pyro.sample("sentiment", Row(pi, unit["review"]))
        topic = pyro.sample("topic", Row(theta, unit["review"], sentiment))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])


@pytest.mark.parametrize(
    "model", [get_model("jst", alpha=0.3, beta=0.03, gamma=0.4), get_model(moodless_words)]
)
def test_batches_are_exact_where_cells_share_counts(model):
    # Four cells and eight units are too many states to list, so compare with the path for single units.
    corpus = blank_corpus("words", reviews=8, length=2, terms=30, lexicon=5)
    layout = lay_out(read_wiring(model, corpus, 2), corpus)
    assert 0 < layout.plan.clashes.sum() < 4
    samples = [[], []]
    for seed, plan in enumerate([layout.plan, layout.plan._replace(clashes=np.empty(0, bool))]):
        chain = Chain(replace(layout, plan=plan), np.zeros(len(corpus), np.uint16), seed)
        for number in range(1500):
            chain.sweep(number, times=100)
            samples[seed].append((chain.log_joint(), np.bincount(chain.cells, minlength=4).var()))
    assert (ttest_ind(*samples).pvalue > ALARM).all()


@pytest.mark.parametrize("topics", [17, 40])
def test_lines_of_several_vectors_are_exact(topics):
    def skewed(corpus: Words, topics: int):
        theta = pyro.sample("theta", Table(torch.linspace(0.01, 0.3, topics), corpus.size("review"), topics))
        phi = pyro.sample("phi", Table(0.2, topics, corpus.size("term")))
        with corpus.plate() as unit:
            topic = pyro.sample("topic", Row(theta, unit["review"]))
            pyro.sample("term", Bag(phi, topic), obs=unit["term"])

    assert check_sampler(skewed, corpus_of_words([["a", "b"]]), topics, chains=4000).passed


def uneven(corpus: Words, topics: int, beta: float = 0.2):
    """No two topics are alike, and the first is forbidden."""
    theta = pyro.sample("theta", Table(torch.linspace(0, 0.3, topics), corpus.size("review"), topics))
    phi = pyro.sample("phi", Table(beta * torch.linspace(1, 3, topics)[:, None], topics, corpus.size("term")))
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])


@pytest.fixture
def by_symbol(monkeypatch):
    monkeypatch.setattr(planning, "CELLS_FOR_SYMBOLS", 1)
    monkeypatch.setattr(planning, "CELLS_A_UNIT", 0)


@pytest.mark.parametrize(
    ("topics", "documents", "beta"),
    [(3, ["aba", "bc"], 0.2), (3, ["aba", "bc"], 1e-8), (18, ["aa"], 0.2), (18, ["ab"], 0.2)],
)
def test_sweeps_by_symbol_are_exact(by_symbol, topics, documents, beta):
    model, corpus = get_model(uneven, beta=beta), corpus_of_words(list(map(list, documents)))
    assert lay_out(read_wiring(model, corpus, topics), corpus).longest_review
    check = check_sampler(model, corpus, topics, chains=3000)
    assert check.passed, check


@pytest.mark.parametrize("name", ["lda", "wlda"])
def test_sweeps_by_symbol_keep_their_counts_and_agree_with_the_others(by_symbol, name):
    corpus = blank_corpus("words", reviews=8, length=4, terms=10)
    wiring = read_wiring(get_model(name, alpha=0.2, beta=0.1), corpus, 3)
    split = chain_on(lay_out(wiring, corpus, shards=2))
    split.sweep(0, times=3)
    assert (split.counts == Chain(split.layout, split.cells, 0).counts).all()
    layout, samples = lay_out(wiring, corpus), [[], []]
    for chain, found in zip(map(chain_on, (layout, replace(layout, longest_review=0))), samples, strict=True):
        for number in range(500):
            chain.sweep(number, times=12)
            found.append(chain.log_joint())
    assert ttest_ind(*samples).pvalue > ALARM


def test_only_short_reviews_with_many_topics_and_one_prior_go_by_symbol():
    def longest(name, topics, length):
        corpus = blank_corpus("words", reviews=3, length=length, terms=9)
        return lay_out(read_wiring(get_model(name), corpus, topics), corpus).longest_review

    assert longest("lda", 300, 10) == 10
    assert not any(longest(*each) for each in [("lda", 100, 10), ("lda", 300, 200), ("jst", 300, 10)])


def test_a_covariate_can_be_observed():
    assert check_sampler(switching, columns={"place": 2}, chains=3000).passed


def bags_alone(corpus: Sentences, topics: int, beta: float = 0.5):
    theta = pyro.sample("theta", Table(1.0, topics))
    phi = pyro.sample("phi", Table(beta * torch.tensor([1, 1.01])[:, None], topics, corpus.size("term")))
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])


def test_empty_repeating_and_very_long_bags_are_exact():
    corpus = blank_corpus("sentences", reviews=1, length=4, terms=300)
    corpus = with_terms(corpus, [[], [1, 1, 1, 2], list(range(300)), [1, 2]])
    check = check_sampler(bags_alone, corpus, chains=4000)
    assert check.passed, check
    assert check.moved > 0.5


def test_short_bags_that_underflow_are_exact():
    corpus = blank_corpus("sentences", reviews=1, length=4, terms=24)
    corpus = with_terms(corpus, np.arange(24).reshape(4, 6))
    check = check_sampler(get_model(bags_alone, beta=1e-8), corpus, chains=2000)
    assert check.passed, check
    assert check.moved > 0.5


def test_a_wrong_prior_is_caught(monkeypatch):
    def doubled(wiring, corpus):
        layout = planning.lay_out(wiring, corpus)
        layout.priors[layout.places["phi"].entry_priors] *= 2
        return layout

    monkeypatch.setattr(sampler_check, "lay_out", doubled)
    assert not check_sampler(get_model("lda", **GENTLE["lda"]), EVEN, chains=3000).passed


@pytest.mark.parametrize("name", ["tsem", "jst", "asum", "lda"])
def test_a_wrong_count_is_caught(name, monkeypatch):
    right = kernel.count

    def one_too_many(plan, counts, cells):
        right(plan, counts, cells)
        counts[plan.lines[0, -1], 0] += 1

    monkeypatch.setattr(kernel, "count", one_too_many)
    assert not check_sampler(get_model(name, **GENTLE[name]), chains=3000).passed


def test_the_check_refuses_what_it_cannot_judge():
    with pytest.raises(InputError, match="states"):
        check_sampler("lda", blank_corpus("words", reviews=5, length=5, terms=3))
    with pytest.raises(InputError, match="weight"):
        check_sampler("wlda", corpus_of_words([["a", "a", "a", "b", "c"]]))


@settings(max_examples=25)
@given(st.sampled_from(["tsem", "jst", "asum", "lda"]), st.integers(1, 5), st.integers(0, 10_000))
def test_counts_and_log_joint_follow_the_cells(name, topics, seed):
    model = get_model(name)
    corpus = blank_corpus(model.unit, reviews=9, length=3, terms=30, periods=9, seed=seed)
    wiring = read_wiring(model, corpus, topics)
    layout = lay_out(wiring, corpus)
    chain = Chain(layout, np.zeros(len(corpus), np.uint16), seed)
    chain.sweep(0, heat=2.0)
    chain.sweep(1, times=3)
    assert (chain.counts == Chain(layout, chain.cells, 0).counts).all()
    cells = chain.cells[np.argsort(layout.order)][None]
    latents = {name: wiring.values(name)[cells] for name in wiring.latents}
    assert chain.log_joint() == pytest.approx(exact_log_joint(model, corpus, topics, latents)[0], rel=1e-6)


def test_the_draws_of_a_fit_have_the_exact_mean_log_joint():
    model, corpus = batched_lda()
    _, log_joint = exact_posterior(model, corpus, 2)
    draws = fit(model, corpus, 2, engine=Gibbs(warmup=20, draws=400, thin=8), chains=2).draws.objective.values
    assert abs(draws.mean() - softmax(log_joint) @ log_joint) < 4 * draws.std() / np.sqrt(draws.size)
