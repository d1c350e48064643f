from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from topicmood import StackedClassifier
from topicmood.classifiers import ngrams
from topicmood.classifiers.base import stratified_folds
from topicmood.classifiers.ngrams import NGrams
from topicmood.classifiers.stack import tune_class_weights


def spelled_out(sequence):
    padded = [None, *sequence, None]
    pairs = [("pair", *pair) for pair in pairwise(padded)]
    distant = [("distant", *pair) for pair in zip(padded, padded[3:], strict=False)]
    return Counter([*sequence, *pairs, *distant])


@given(st.lists(st.text("ab好\0", max_size=6) | st.lists(st.sampled_from(["ab", "ba", "好吃"])), min_size=1))
def test_ngram_counts_match_counting_by_hand(sequences):
    counts = NGrams(sequences, 2, [3]).count(sequences)
    by_hand = [spelled_out(sequence) for sequence in sequences]
    # Columns have no names, and inner products do not need them.
    expected = [[sum(left[key] * right[key] for key in left) for right in by_hand] for left in by_hand]
    np.testing.assert_array_equal((counts @ counts.T).toarray(), expected)


def test_a_full_vocabulary_keeps_the_commonest_across_chunks(monkeypatch):
    monkeypatch.setattr(ngrams, "_CHUNK", 1)
    monkeypatch.setattr(ngrams, "_MOST_NGRAMS", 3)
    vocabulary = NGrams(["aab", "abc", "abd"], 1)
    assert vocabulary.count(["a", "b", "c", "d", "z"]).sum(axis=1).T.tolist() == [[1, 1, 0, 0, 0]]


@given(st.lists(st.integers(0, 4), min_size=1, max_size=60))
def test_folds_hold_out_no_training_row_and_lose_no_class(codes):
    codes = np.array(codes)
    folds = stratified_folds(codes, np.random.RandomState(0), None, 100)
    for train, held in folds:
        assert sorted([*train, *held]) == list(range(len(codes)))
        assert set(codes[train]) == set(codes)
    assert len({row for _, held in folds for row in held}) == len(codes) - len(set(codes))


def test_class_weights_raise_macro_f1_on_labels_drawn_from_the_probabilities():
    random = np.random.default_rng(0)
    probabilities = random.dirichlet([4, 1, 0.3], 20_000)
    truth = random.multinomial(1, probabilities).argmax(axis=1)
    plain, tuned = (
        f1_score(truth, (probabilities * weights).argmax(axis=1), average="macro")
        for weights in (1, tune_class_weights(probabilities))
    )
    assert tuned > plain + 0.03


def test_random_labels_give_no_confidence(chinese):
    """Margins that had seen their own labels would teach the combiner to be sure."""
    labels = np.random.default_rng(0).integers(2, size=400)
    fitted = StackedClassifier().fit(chinese["text"][:400], labels)
    assert fitted.predict_proba(chinese["text"][400:]).max(axis=1).mean() < 0.62


def test_the_last_clause_can_decide():
    random = np.random.default_rng(0)
    clauses = random.choice(["we stay", "we leave"], (400, 5))
    texts, labels = [", ".join(row) for row in clauses], clauses[:, -1]
    assert StackedClassifier().fit(texts[:300], labels[:300]).score(texts[300:], labels[300:]) == 1


@pytest.mark.parametrize("rows", [4, 8, 16])
def test_a_handful_of_reviews_is_learnt_the_right_way_round(english, rows):
    few = english[:rows]
    assert StackedClassifier().fit(few["text"], few["label"]).score(few["text"], few["label"]) == 1


def test_a_label_with_one_review_does_no_harm(english):
    fitted = StackedClassifier().fit([*english["text"], "Where is it?"], [*english["label"], "ask"])
    assert list(fitted.classes_) == ["ask", "bad", "good"]
    assert fitted.score(english["text"], english["label"]) == 1


def test_tokenised_text_needs_no_lexicon():
    texts = [f"{noun} {word}" for noun in ("talo", "auto", "ruoka", "huone") for word in ("hyvä", "huono")]
    fitted = StackedClassifier(language="tokenised").fit(texts, [1, 0] * 4)
    assert fitted.predict(["kirja huono", "kirja hyvä"]).tolist() == [0, 1]
