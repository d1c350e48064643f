import numpy as np
import pytest

from topicmood import choose_topics, load_corpus
from topicmood.inference import choosing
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
    assert abs(choose_topics("tsem-plus", load_corpus(sample, "opinions")).topics - 6) <= 2


def test_noise_has_one_topic():
    assert choose_topics(LDA, blank_corpus("words", reviews=800, length=20, terms=100)).topics == 1


def test_seeded_topics_all_get_a_number_even_if_the_sample_lacks_their_words(sample, monkeypatch):
    monkeypatch.setattr(choosing, "_MOST_SYMBOLS", 100)
    monkeypatch.setattr(choosing, "_ENOUGH_HELD_OUT_SYMBOLS", 1)
    corpus = load_corpus(sample.head(400), "opinions")
    seeds = {word: [word] for word in corpus.labels("term")[-7:]}
    assert choose_topics(get_model("tsem-plus", seeds=seeds), corpus).curve.index.min() == 7


@pytest.mark.parametrize(("reviews", "folds"), [(20, 4), (2_000, 1), (100_000, 1)])
def test_the_sample_is_bounded_and_no_review_is_on_both_sides(reviews, folds):
    corpus = blank_corpus("words", reviews=reviews, length=10, terms=200_000)
    found = choosing._folds(corpus, {}, np.random.default_rng(0))
    assert len(found) == folds
    for seen, unseen in found:
        assert 0 < len(unseen) <= len(seen) + 10 <= 80_020
        assert seen.reviews.index.intersection(unseen.reviews.index).empty
        assert seen.bags["term"].frequencies.all()


def test_a_few_reviews_get_a_number_without_a_search():
    assert choose_topics(LDA, blank_corpus("words", reviews=3, length=3, terms=9)) == (3, None)
