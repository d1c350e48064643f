import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from topicmood import SVI, fit
from topicmood.inference import held_out_perplexity, label_passages, review_table
from topicmood.inference.results import scorer
from topicmood.models import Bag, get_model, simulate
from topicmood.preprocessing.plain import blank_corpus, corpus_of_words

ENGINE = SVI(passes=5, draws=2)


def fitted(name, **sizes):
    model = get_model(name, alpha=0.5, beta=0.2, gamma=0.7)
    pattern = blank_corpus(model.unit, reviews=60, length=5, terms=30, **sizes)
    corpus = simulate(model, pattern, 3).corpus
    return fit(model, corpus, 3, engine=ENGINE, chains=1), corpus


@pytest.fixture(scope="module")
def asum():
    return fitted("asum")


def test_tsem_labels_and_perplexity_follow_bayes_rule():
    posterior, corpus = fitted("tsem", periods=3)
    joint = (posterior.table("theta") * posterior.table("pi") * posterior.table("phi")).values
    joint = joint[corpus.covariate("period").codes, :, :, corpus.bags["term"].symbols]
    evidence = joint.sum((1, 2))
    labelled = label_passages(posterior, corpus)
    np.testing.assert_allclose(labelled["positive"], joint[..., 0].sum(1) / evidence, rtol=1e-4)
    assert (labelled["topic"] == joint.sum(2).argmax(1)).all()
    assert held_out_perplexity(posterior, corpus) == pytest.approx(
        np.exp(-np.log(evidence[1::2]).mean()), 1e-4
    )


def test_a_review_s_table_is_the_fixed_point_of_collapsed_updates(asum):
    posterior, corpus = asum
    review = corpus.keep(corpus.units["review"].to_numpy() == 7)
    likelihood = posterior.table("phi").values[..., review.bags["term"].symbols.reshape(5, 3)].prod(-1)
    beliefs = np.zeros((5, 2, 3))
    for unit in list(range(5)) * 50:
        rest = beliefs.sum(0) - beliefs[unit]
        theta = (rest + 0.5) / (rest + 0.5).sum(1, keepdims=True)
        weights = likelihood[..., unit] * theta * (rest.sum(1, keepdims=True) + 0.7)
        beliefs[unit] = weights / weights.sum()
    for name, mass in (("theta", beliefs.sum(0) + 0.5), ("pi", beliefs.sum((0, 2)) + 0.7)):
        expected = mass / mass.sum(-1, keepdims=True)
        np.testing.assert_allclose(review_table(posterior, review, name)[0], expected, atol=2e-3)


@settings(max_examples=15)
@given(st.sets(st.integers(0, 59), min_size=1))
def test_a_review_s_labels_depend_on_no_other_review(asum, reviews):
    posterior, corpus = asum
    wanted = corpus.units["review"].isin(reviews).to_numpy()
    among_all = label_passages(posterior, corpus)[wanted].reset_index(drop=True)
    pd.testing.assert_frame_equal(label_passages(posterior, corpus.keep(wanted)), among_all, rtol=1e-4)


def test_batches_change_nothing(asum, monkeypatch):
    whole = label_passages(*asum)
    monkeypatch.setattr(scorer, "_ENTRIES_A_BATCH", 50)
    pd.testing.assert_frame_equal(label_passages(*asum), whole, rtol=1e-4)


def test_an_unseen_word_is_no_evidence_and_an_unseen_period_gets_the_pooled_rows():
    posterior, _ = fitted("tsem-n", periods=3)
    labelled = label_passages(posterior, corpus_of_words([["never seen"]]))
    pooled = posterior.counts["theta"][0].sum(0) + 0.5
    assert labelled["topic_probability"].item() == pytest.approx(pooled.max() / pooled.sum(), 1e-4)


@settings(max_examples=30)
@given(st.lists(st.lists(st.integers(0, 4), max_size=4), min_size=1, max_size=4))
def test_a_padded_bag_has_the_probability_of_its_symbols(bags):
    table = torch.arange(1.0, 41).reshape(4, 2, 5).softmax(-1)
    width = max(1, *map(len, bags))
    value = torch.tensor([bag + [-1] * (width - len(bag)) for bag in bags])
    expected = [[table[unit, cell, bag].log().sum() for unit, bag in enumerate(bags)] for cell in range(2)]
    found = Bag(table, torch.arange(len(bags)), torch.arange(2)[:, None]).log_prob(value)
    torch.testing.assert_close(found, torch.tensor(expected))
