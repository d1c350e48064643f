import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from topicmood.cli.main import main


def classify(line):
    return CliRunner().invoke(main, ["classify", *line.split()], catch_exceptions=False)


@pytest.fixture
def reviews(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = sample[["text"]].assign(label=(sample["rating"] - 3).clip(-1, 1)).query("label != 0")
    table = table.groupby("label").head(150).sample(frac=1, random_state=0)
    table[:200].to_csv("train.csv", index=False)
    table[200:].to_csv("test.csv", index=False, encoding="gbk")
    return table


@pytest.mark.parametrize("method", ["default", "wlda-svm --topics 6", "hierarchy"])
def test_train_evaluate_predict(reviews, method):
    assert classify(f"train train.csv --out model --method {method}").exit_code == 0
    assert classify("predict model test.csv --out labels.csv").exit_code == 0
    accuracy = (pd.read_csv("labels.csv")["label"] == reviews["label"][200:].to_numpy()).mean()
    assert accuracy > 0.85
    printed = classify("evaluate model test.csv").output
    assert f"accuracy {accuracy:.4f}" in printed
    assert all(word in printed for word in ("precision", "recall", "predicted"))


def test_a_tree_from_a_file_gives_paths_and_labels_keep_their_spelling(reviews):
    reviews.assign(label=reviews["label"].map({-1: "Bad", 1: "Good"}))[:60].to_csv("train.csv", index=False)
    Path("tree.json").write_text(json.dumps({"Stay": ["Good"], "Leave": ["Bad", "Worse"]}))
    assert classify("train train.csv --out model --method hierarchy --tree tree.json").exit_code == 0
    classify("predict model test.csv --out labels.csv")
    assert set(pd.read_csv("labels.csv")["path"]) == {"Stay > Good", "Leave > Bad"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train train.csv --out train.csv", "would replace the input"),
        ("predict model test.csv --out ./test.csv", "would replace the input"),
        ("predict train.csv test.csv --out labels.csv", "not a topicmood classifier"),
        ("predict model test.csv --out labels.csv", "model"),
        ("train train.csv --out model --label stars", "stars"),
        ("train train.csv --out model --levels 2", "check --method"),
        ("train train.csv --out model --method hierarchy --tree train.csv", "not a tree in JSON"),
        ("train train.csv --out model --method wlda-svm --topics 0", "--topics"),
    ],
)
def test_a_mistake_is_one_line_and_changes_no_file(reviews, tmp_path, line, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = classify(line)
    assert result.exit_code == 1
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
