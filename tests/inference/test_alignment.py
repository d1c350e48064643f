from functools import cache
from itertools import permutations

import numpy as np
import pyro
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import gammaln

from topicmood.inference.structure.reading import read_wiring
from topicmood.inference.structure.symmetry import Symmetry
from topicmood.models import Bag, Row, Table, Words, get_model
from topicmood.preprocessing.plain import blank_corpus


def shared_mood(corpus: Words, topics: int, head_start: float = 0.0):
    theta = pyro.sample("theta", Table(0.5, corpus.size("review"), topics))
    pi = pyro.sample("pi", Table(0.5, corpus.size("review"), 2))
    prior = torch.full((topics, 1, corpus.size("term")), 0.1)
    prior[0, :, 0] += head_start
    phi = pyro.sample("phi", Table(prior, topics, 2, corpus.size("term")))
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        sentiment = pyro.sample("sentiment", Row(pi, unit["review"]))
        pyro.sample("term", Bag(phi, topic, sentiment), obs=unit["term"])


def styled(corpus: Words, topics: int):
    sigma = pyro.sample("sigma", Table(0.5, corpus.size("review"), 2))
    theta = pyro.sample("theta", Table(0.5, corpus.size("review"), topics))
    phi = pyro.sample("phi", Table(0.1, topics, 2, corpus.size("term")))
    with corpus.plate() as unit:
        style = pyro.sample("style", Row(sigma, unit["review"]))
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        pyro.sample("term", Bag(phi, topic, style), obs=unit["term"])


# Each with the size of its lexicon, and its number of symmetries at 3 topics.
CASES = {
    "lda": ("lda", 0, 6),
    "tsem": ("tsem", 0, 6 * 2**3),
    "one sentiment a review": (shared_mood, 0, 6 * 2),
    "jst": ("jst", 2, 6 * 6),
    "jst with no lexicon": (get_model("jst", alpha=0.3), 0, 6 * 6 * 2),
    "asum": ("asum", 2, 6 * 6),
    "seeded": (get_model(shared_mood, head_start=5.0), 0, 2 * 2),
    "third latent": (styled, 0, 6 * 2),
}


def log_joint(wiring, corpus, cells):
    """The collapsed joint, straight from the Dirichlet-multinomial formula."""
    total = 0.0
    for factor in wiring.factors:
        index = [
            wiring.values(axis)[cells] if axis in wiring.latents else corpus.covariate(axis).codes
            for axis in (factor.index if factor.observed else factor.axes)
        ]
        if factor.observed:
            bag = corpus.observed(factor.outcome)
            index = [*(np.repeat(each, bag.lengths) for each in index), bag.symbols]
        counts = np.zeros(factor.shape)
        np.add.at(counts, tuple(index), 1)
        prior = np.broadcast_to(factor.prior, factor.shape).astype(float) + 1e-9
        total += (gammaln(prior + counts) - gammaln(prior)).sum()
        total -= (gammaln((prior + counts).sum(-1)) - gammaln(prior.sum(-1))).sum()
    return total


@cache
def symmetries(case):
    """Found by trying every permutation of the cells."""
    program, lexicon, _ = CASES[case]
    model = get_model(program)
    corpus = blank_corpus(model.unit, reviews=10, length=30, terms=7, lexicon=lexicon, periods=2)
    wiring = read_wiring(model, corpus, 3)
    orders = [np.array(order) for order in permutations(range(wiring.cells))]
    for cells in np.random.default_rng(0).integers(wiring.cells, size=(3, len(corpus))):
        joint = log_joint(wiring, corpus, cells)
        orders = [order for order in orders if abs(log_joint(wiring, corpus, order[cells]) - joint) < 1e-7]
    return wiring, np.array(orders)


@pytest.mark.parametrize("case", CASES)
def test_every_relabelling_that_keeps_the_joint_is_undone(case):
    wiring, orders = symmetries(case)
    assert len(orders) == CASES[case][2]
    random = np.random.default_rng(1)
    reference = random.integers(wiring.cells, size=2000)
    noisy = np.where(random.random(2000) < 0.5, reference, random.integers(wiring.cells, size=2000))
    for order in orders:
        assert np.array_equal(Symmetry(wiring).towards(reference, order[noisy]), order)


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=25)
@given(seed=st.integers(0, 2**31))
def test_the_best_permutation_is_the_best_of_the_symmetries(case, seed):
    wiring, orders = symmetries(case)
    cells = np.arange(wiring.cells)
    gain = np.random.default_rng(seed).normal(size=(wiring.cells, wiring.cells))
    order = Symmetry(wiring).best(gain)
    assert (orders == order).all(1).any()
    # A third latent is matched after the topics, which need not be the joint optimum.
    if case != "third latent":
        assert gain[cells, order].sum() == pytest.approx(gain[cells, orders].sum(1).max())


@pytest.mark.parametrize("case", CASES)
def test_unused_cells_keep_their_numbers(case):
    wiring, _ = symmetries(case)
    cells = np.zeros(5, np.uint16)
    assert np.array_equal(Symmetry(wiring).towards(cells, cells), np.arange(wiring.cells))
