from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from topicmood import choose_topics, load_corpus
from topicmood.inference import folds
from topicmood.models import get_model, simulate
from topicmood.preprocessing.plain import blank_corpus

LDA = get_model("lda", alpha=0.2)


@pytest.mark.parametrize("planted", [4, 9])
def test_a_planted_number_is_found_within_two(planted):
    corpus = simulate(LDA, blank_corpus("words", reviews=900, length=20, terms=300), planted).corpus
    topics, curve = choose_topics(LDA, corpus)
    assert abs(topics - planted) <= 2
    assert list(curve.index[curve["chosen"]]) == [topics]
    assert {topics - 1, topics + 1} <= set(curve.index)
    assert curve["perplexity"][topics] < curve["perplexity"][1] / 1.2
    assert curve["stability"][topics] > curve["stability"].iloc[-1]


def test_the_six_subjects_of_the_demo_are_found(sample):
    assert choose_topics("tsem-plus", load_corpus(sample, "opinions")).topics == 6


def one_term_reviews(count, subjects):
    """English reviews of one noun each, which no word list knows."""
    random = np.random.default_rng(0)
    nouns = ["kayak", "paddle", "helmet", "rope", "tent", "lantern", "stove", "compass", "hammock"][:subjects]
    texts = [f"The {noun} is {random.choice(['great', 'bad'])}." for noun in random.choice(nouns, count)]
    return load_corpus(pd.DataFrame({"text": texts}), "opinions", language="english")


@pytest.mark.parametrize("subjects", [3, 9])
def test_opinions_of_one_term_get_a_topic_for_each_subject(subjects):
    topics, curve = choose_topics("tsem-plus", one_term_reviews(600, subjects))
    assert topics == subjects
    assert list(curve.index[curve["chosen"]]) == [topics]


@pytest.mark.parametrize("model", ["tsem-plus", "lda", "asum", "tsem"])
def test_three_dozen_reviews_get_a_few_topics(model, sample):
    corpus = load_corpus(sample.iloc[::111].head(36), get_model(model).unit)
    assert 2 <= choose_topics(model, corpus).topics <= 7


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("model", ["jst", "asum"])
def test_reviews_with_no_true_number_get_one_by_their_count(model, seed):
    """Each review dwells on a term of its own, so every further topic helps a little."""
    corpus = blank_corpus(get_model(model).unit, reviews=216, length=6, bag_length=2, terms=100, seed=seed)
    terms, random = corpus.bags["term"], np.random.default_rng(seed)
    own = random.integers(100, size=216)[np.repeat(corpus.units["review"].to_numpy(), terms.lengths)]
    symbols = np.where(random.random(len(own)) < 0.35, own, terms.symbols).astype(np.int32)
    corpus = replace(corpus, bags={"term": replace(terms, symbols=symbols)})
    assert choose_topics(model, corpus).topics == 6


def test_noise_has_one_topic():
    assert choose_topics(LDA, blank_corpus("words", reviews=800, length=20, terms=100)).topics == 1


def test_seeded_topics_all_get_a_number_even_if_the_sample_lacks_their_words(sample, monkeypatch):
    monkeypatch.setattr(folds, "_MOST_SYMBOLS", 100)
    monkeypatch.setattr(folds, "_ENOUGH_HELD_OUT_SYMBOLS", 1)
    corpus = load_corpus(sample.head(400), "opinions")
    seeds = {word: [word] for word in corpus.labels("term")[-7:]}
    assert choose_topics(get_model("tsem-plus", seeds=seeds), corpus).curve.index.min() == 7


@pytest.mark.parametrize(("reviews", "count"), [(20, 4), (2_000, 1), (100_000, 1)])
def test_the_sample_is_bounded_and_no_review_is_on_both_sides(reviews, count):
    corpus = blank_corpus("words", reviews=reviews, length=10, terms=200_000)
    found = folds.review_folds(corpus, {}, np.random.default_rng(0))
    assert len(found) == count
    for seen, unseen in found:
        assert 0 < len(unseen) <= len(seen) + 10 <= 80_020
        assert seen.reviews.index.intersection(unseen.reviews.index).empty
        assert seen.bags["term"].frequencies.all()


def test_a_few_reviews_get_a_number_without_a_search():
    assert choose_topics(LDA, blank_corpus("words", reviews=8, length=3, terms=9)) == (2, None)
