import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from topicmood import (
    WLDASVM,
    FeatureSets,
    HierarchicalClassifier,
    InputError,
    StackedClassifier,
    load_classifier,
    save_classifier,
)
from topicmood.classifiers import saving
from topicmood.classifiers.rules import rules_of
from topicmood.classifiers.rules.english import English
from topicmood.preprocessing.lexicon import Lexicon

#: Trained on generated reviews, in each format that was ever released. p_good.csv has what that release made
#: of some texts. Add to them; never make them anew.
SAVED = sorted((Path(__file__).parent / "saved").glob("*.model"))
TEXTS = ["The room is great today.", "The pool is not good for us.", "The pool is very dirty today."]


@pytest.fixture(scope="module")
def small(english):
    return HierarchicalClassifier(features="TL", classifier="bayes").fit(english["text"], english["label"])


@pytest.mark.parametrize(
    "classifier",
    [
        StackedClassifier(),
        WLDASVM(topics=4, sweeps=20),
        HierarchicalClassifier(features="TUW+TL", classifier="svm"),
        HierarchicalClassifier({"root": ["good", "bad"]}, features="TL", classifier="tree"),
        make_pipeline(FeatureSets(), LogisticRegression()),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_loaded_classifier_predicts_the_same_whatever_lexicon_is_bundled(
    classifier, english, tmp_path, monkeypatch
):
    expected = classifier.fit(english["text"], english["label"]).predict_proba(TEXTS)
    save_classifier(classifier, tmp_path / "model")
    swapped = English.bundled_lexicon().swapped()
    monkeypatch.setattr(English, "bundled_lexicon", lambda *_: swapped)
    rules_of.cache_clear()
    np.testing.assert_array_equal(load_classifier(tmp_path / "model").predict_proba(TEXTS), expected)


def test_a_users_lexicon_is_saved(tmp_path):
    own = Lexicon(frozenset({"zorp", "zing"}), frozenset({"blarg", "bleh"}))
    classifier = HierarchicalClassifier(features="TL", classifier="bayes", language="english", lexicon=own)
    save_classifier(classifier.fit(["it is zorp", "it is blarg"] * 3, [1, 0] * 3), tmp_path / "model")
    assert load_classifier(tmp_path / "model").predict(["it is bleh", "it is zing"]).tolist() == [0, 1]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_files_of_earlier_releases_give_what_they_gave(path):
    """On doubtful texts too. The encoder's arithmetic differs a little between processors."""
    given = pd.read_csv(path.with_name("p_good.csv"))
    classifier = load_classifier(path)
    margin = 0.05 if getattr(classifier, "vectors_", None) else 0.002
    good = classifier.predict_proba(given["text"])[:, list(classifier.classes_).index("good")]
    np.testing.assert_allclose(good, given[path.stem], atol=margin)


def test_the_present_format_has_its_files():
    methods = {path.stem.rpartition("-")[0] for path in SAVED if path.stem.endswith(f"-{saving.VERSION}")}
    assert methods == {"default", "wlda-svm", "hierarchy"}


def test_damaged_and_foreign_files_are_refused(small, tmp_path):
    path = tmp_path / "model"
    save_classifier(small, path)
    whole = path.read_bytes()
    flipped = whole[:500] + bytes([whole[500] ^ 255]) + whole[501:]
    for content in (b"", whole[: len(whole) // 2], flipped, pickle.dumps(small), skops.io.dumps(small)):
        path.write_bytes(content)
        with pytest.raises(InputError, match="cut short, damaged, or not a topicmood classifier"):
            load_classifier(path)


def test_a_newer_file_asks_for_an_upgrade(small, tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(saving, "VERSION", saving.VERSION + 1)
        save_classifier(small, tmp_path / "model")
    with pytest.raises(InputError, match="upgrade topicmood"):
        load_classifier(tmp_path / "model")


class Unlisted:
    made = 0

    def __getstate__(self):
        return {"some": "state"}

    def __setstate__(self, state):
        Unlisted.made += 1


def test_an_unlisted_type_is_never_built(tmp_path):
    content = np.frombuffer(skops.io.dumps(Unlisted()), np.uint8)
    saving.write_archive(tmp_path / "model", saving.KIND, saving.VERSION, {"skops": content})
    with pytest.raises(InputError, match="was not loaded"):
        load_classifier(tmp_path / "model")
    assert Unlisted.made == 0


def test_what_could_not_be_loaded_is_not_saved_and_the_earlier_file_stays(small, tmp_path):
    save_classifier(small, tmp_path / "model")
    before = (tmp_path / "model").read_bytes()
    with_code = make_pipeline(FunctionTransformer(sorted), LogisticRegression()).fit([[0], [1]], [0, 1])
    with pytest.raises(InputError, match=r"builtins\.sorted"):
        save_classifier(with_code, tmp_path / "model")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
