"""The default classifier and the hierarchy, with the sentence encoder."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import topicmood
from topicmood import HierarchicalClassifier, InputError, SentenceVectors, StackedClassifier
from topicmood.classifiers import vectors
from topicmood.classifiers.vectors import VERDICTS
from topicmood.preprocessing.encoder import source
from topicmood.preprocessing.encoder.source import DEFAULT, Encoder
from topicmood.preprocessing.encoder.training import learnt

WORDS = {"food": "pasta burger soup rice cake steak", "travel": "taxi bus train car tram van"}
TRAIN = pd.DataFrame(
    [(f"About the {word}.", label) for label, words in WORDS.items() for word in words.split()],
    columns=["text", "label"],
)
#: These share no telling word with the training texts.
NEW = {"About the noodles.": "food", "About the subway.": "travel", "关于饺子": "food", "เรื่องรถไฟ": "travel"}


@pytest.fixture(scope="module")
def fitted():
    return SentenceVectors(DEFAULT.name).fit(TRAIN["text"])


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The default encoder as a user's folder, which is spared the learning of a head."""
    folder = tmp_path / "encoder"
    folder.mkdir()
    for name in source.FILES:
        (folder / name).symlink_to(DEFAULT.folder() / name)
    monkeypatch.setattr(vectors, "learnt", lambda _: learnt(DEFAULT))
    monkeypatch.setattr(
        Encoder, "network", lambda self, real=Encoder.network: self.folder() and real(DEFAULT)
    )
    return folder


@pytest.mark.parametrize(
    "classifier",
    [
        StackedClassifier(encoder=DEFAULT.name),
        HierarchicalClassifier(encoder=DEFAULT.name),
        make_pipeline(SentenceVectors(DEFAULT.name), LogisticRegression()),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_few_labels_reach_words_never_seen_and_are_saved(classifier, tmp_path):
    classifier = clone(classifier).fit(TRAIN["text"], TRAIN["label"])
    assert classifier.predict(list(NEW)).tolist() == list(NEW.values())
    topicmood.save_classifier(classifier, tmp_path / "model")
    loaded = topicmood.load_classifier(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(list(NEW)), classifier.predict_proba(list(NEW)))


def test_the_end_of_a_long_review_is_read(fitted):
    story = "We arrived on Monday and went to the desk. " * 40
    rows = fitted.transform([story + "It was wonderful.", story + "It was horrible."])
    last = rows[:, VERDICTS.index("last") - len(VERDICTS)]
    assert last[0] > 0 > last[1]


@settings(max_examples=15)
@given(
    st.lists(
        st.text(max_size=30) | st.sampled_from(["", "好。差！", "ดี แย่", "\ud83d"]), min_size=1, max_size=4
    )
)
def test_a_row_is_finite_and_owes_nothing_to_the_others(fitted, texts):
    rows = fitted.transform(texts)
    np.testing.assert_allclose(np.linalg.norm(rows[:, : -len(VERDICTS)], axis=1), 1, rtol=1e-4)
    np.testing.assert_allclose(rows[-1:], fitted.transform(texts[-1:]), atol=1e-3)


def test_a_fork_that_is_given_the_papers_method_keeps_it(thai):
    paper = {"features": {"root": "TUW"}, "classifier": {"root": "bayes"}}
    mixed = HierarchicalClassifier(**paper, encoder=DEFAULT.name).fit(thai["text"], thai["label"])
    alone = HierarchicalClassifier(features="TUW", classifier="bayes", encoder=DEFAULT.name)
    assert mixed.choices()["classifier"].tolist() == ["bayes", "linear", "linear", "linear"]
    assert alone.fit(thai["text"], thai["label"]).vectors_ is None
    pd.testing.assert_frame_equal(*(each.predict_forks(thai["text"])["root"] for each in (mixed, alone)))


def test_a_classifier_is_scored_with_its_own_encoder_alone(copy, tmp_path):
    notes, model = [], tmp_path / "model"
    expected = topicmood.train_classifier(TRAIN, model, encoder=copy, notes=notes.append).predict(
        TRAIN["text"]
    )
    assert notes[-1].startswith("Trained with the encoder encoder@")
    moved = copy.rename(tmp_path / "moved")
    with pytest.raises(InputError, match="is gone"):
        topicmood.predict_labels(model, TRAIN)
    assert topicmood.predict_labels(model, TRAIN, encoder=moved)["label"].tolist() == expected.tolist()

    (moved / "config.json").unlink()
    (moved / "config.json").write_text("{}")
    for other in (moved, "none"):
        with pytest.raises(InputError, match="works with no other"):
            topicmood.evaluate_classifier(model, TRAIN, encoder=other)
    moved.rename(copy)
    with pytest.raises(InputError, match="has changed"):
        topicmood.predict_labels(model, TRAIN)


def test_folds_use_the_encoder_of_the_model(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.setenv("TOPICMOOD_ENCODER", DEFAULT.name)
    classifier = topicmood.train_classifier(TRAIN)
    monkeypatch.setenv("TOPICMOOD_ENCODER", "none")
    assert topicmood.evaluate_classifier(classifier, TRAIN, folds=3).accuracy > 0.9


def test_training_goes_on_where_the_encoder_cannot_be_had(english, monkeypatch, caplog):
    def offline(*_):
        raise source.Unavailable("The encoder could not be downloaded.")

    monkeypatch.setattr(source, "_from_hub", offline)
    each = [topicmood.train_classifier(english, encoder=encoder) for encoder in (DEFAULT.name, "none")]
    assert caplog.messages == ["The encoder could not be downloaded. Training goes on without an encoder."]
    np.testing.assert_array_equal(*(classifier.predict_proba(TRAIN["text"]) for classifier in each))
