import numpy as np
import pandas as pd
import pytest

from topicmood import Evaluation, InputError, evaluate_classifier, predict_labels, train_classifier
from topicmood.classifiers import workflow


@pytest.fixture(scope="module")
def trained(english):
    return train_classifier(english)


def test_scores_match_counting_by_hand():
    scores = Evaluation.of(["a", "a", "a", "b"], ["a", "a", "b", "c"])
    assert scores.accuracy == 0.5
    assert scores.macro_f1 == pytest.approx(0.8 / 3)
    assert scores.classes.loc["a"].tolist() == pytest.approx([1, 2 / 3, 0.8, 3])
    assert scores.confusion.to_numpy().tolist() == [[2, 1, 0], [0, 0, 1], [0, 0, 0]]


def test_every_input_row_has_an_output_row(trained, monkeypatch):
    monkeypatch.setattr(workflow, "_ROWS_A_BATCH", 2)
    texts = ["The room is awful.", "", "The room is great.", None, "The room is awful."]
    table = predict_labels(trained, pd.DataFrame({"text": texts, "phone": "private"}))
    assert table["label"].fillna("").tolist() == ["bad", "", "good", "", "bad"]
    assert table["skipped"].notna().tolist() == [False, True, False, True, False]
    assert table["probability"].equals(table[["p_bad", "p_good"]].max(axis=1))
    assert "phone" not in table


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([9, 2, 40, 0]),
        pd.Index(["x", "y", "x", "x"], name="shop"),
        pd.MultiIndex.from_product([["a", "b"], [1, 2]]),
        pd.date_range("2024-01-01", periods=4),
    ],
    ids=["sorted and filtered", "repeated", "two levels", "dates"],
)
def test_labels_carry_the_index_of_the_frame(trained, tmp_path, index):
    texts = ["The room is awful.", None, "The room is great.", "The room is awful."]
    frame = pd.DataFrame({"text": texts}, index)
    assert predict_labels(trained, frame["text"]).index.identical(index)
    frame["label"] = predict_labels(trained, frame, tmp_path / "labels.csv")["label"]
    assert frame["label"].fillna("").tolist() == ["bad", "", "good", "bad"]
    assert pd.read_csv(tmp_path / "labels.csv")["row"].tolist() == [0, 1, 2, 3]


def test_labels_match_in_any_case_and_unknown_ones_count_as_errors(trained, english):
    labels = english["label"].str.upper().mask(english.index < 16, "other")
    scores = evaluate_classifier(trained, english.assign(label=labels))
    assert scores.accuracy == 0.9
    assert scores.classes.loc["other", "recall"] == 0


def test_cross_validation_trains_without_the_held_out_rows(chinese, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    noise = chinese[:200].assign(label=np.random.default_rng(0).choice(["a", "b"], 200))
    fitted = train_classifier(noise, method="hierarchy", features="TBW", classifier="svm")
    assert evaluate_classifier(fitted, noise).accuracy > 0.8
    assert evaluate_classifier(fitted, noise, folds=3).accuracy < 0.62


def test_cross_validation_on_a_cluster_gives_the_local_result(trained, english, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    noisy = english.assign(label=english["label"].mask(english.index % 3 == 0, "other"))
    settings = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster, cluster.get_client() as client:
        remote = evaluate_classifier(trained, noisy, folds=2, scheduler=cluster.scheduler_address)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert remote.confusion.equals(evaluate_classifier(trained, noisy, folds=2).confusion)


def test_added_words_reach_the_lexicon(english):
    assert train_classifier(english[:20], positive=["zorp"]).lexicon_.polarity("zorp") == 1


def test_mistakes_are_named(trained, english, chinese):
    with pytest.raises(InputError, match="reads English, and most of these reviews are not"):
        predict_labels(trained, chinese)
    with pytest.raises(InputError, match="no review has one of them"):
        evaluate_classifier(trained, english.assign(label="other"))
    with pytest.raises(InputError, match="--folds must be"):
        evaluate_classifier(trained, english, folds=1)
    with pytest.raises(InputError, match="160 labels; the limit is 100"):
        train_classifier(english.assign(label=english.index), label="label")
    with pytest.raises(InputError, match="no setting 'topics'"):
        train_classifier(english, topics=3)
    with pytest.raises(InputError, match="Unknown method"):
        train_classifier(english, method="bert")
