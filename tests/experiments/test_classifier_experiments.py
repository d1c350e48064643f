import json
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from topicmood.preprocessing.encoder.source import DEFAULT


@pytest.fixture
def quickly(tmp_path, monkeypatch):
    """Runs a script on generated data, and gives its tables by name."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "experiments")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")

    def run(script):
        arguments = ["--quick", "--out", str(tmp_path), "--seed", "4"]
        assert (
            CliRunner().invoke(import_module(script).main, arguments, catch_exceptions=False).exit_code == 0
        )
        for table in tmp_path.glob("*.csv"):
            assert json.loads(table.with_suffix(".json").read_bytes())["seed"] == 4
            assert table.with_suffix(".html").exists()
        return {table.stem: pd.read_csv(table) for table in tmp_path.glob("*.csv")}

    return run


def test_every_method_beats_chance(quickly):
    accuracy = quickly("classifiers")["classifiers"].set_index("method")["accuracy"]
    assert set(accuracy.index) == {"default", "wlda-svm", "hierarchy", "tf-idf"}
    assert accuracy.min() > 0.75


def test_the_levels_are_compared_on_the_same_reviews(quickly):
    table = quickly("levels")["levels"].set_index("levels")
    assert table["accuracy"].min() > 0.75
    gain = table["accuracy"][3] - table["accuracy"]
    assert table["accuracy_gain_of_three"].tolist() == pytest.approx(gain.tolist())


def test_the_wlda_paper_gets_its_figures_and_table(quickly):
    tables = quickly("wlda_paper")
    assert len(tables["wlda-perplexity"].query("held_out_perplexity > 1")) == 2 * 2 * 2
    assert tables["wlda-similarity"]["similarity"].between(0, 1).all()
    assert tables["wlda-kernels"]["kernel"].nunique() == 4
    assert tables["wlda-classification"].set_index("method").loc["SVM", "f1"] > 0.75


def test_the_thai_paper_is_judged_at_each_fork_and_end_to_end(quickly):
    table = quickly("thai_paper")["thai-hierarchy"]
    assert table.groupby("approach")["level"].nunique().to_dict() == {1: 2, 2: 3, 3: 5}
    assert table["accuracy"].min() > 0.75


def test_the_ready_made_classifier_is_scored_on_the_labels_of_the_set(quickly, emotion_cache, monkeypatch):
    monkeypatch.setenv("TOPICMOOD_ENCODER", DEFAULT.name)
    scores = quickly("emotions")["emotions"].iloc[0]
    assert scores["f1"] == pytest.approx(scores.filter(like="f1_").astype(float).mean())
    assert scores["f1"] > 0.5
