import json
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
import torch
from click.testing import CliRunner


@pytest.fixture(autouse=True)
def scripts(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "experiments")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture
def run(tmp_path):
    def quickly(name, *options):
        arguments = ["--quick", "--out", str(tmp_path), "--seed", "4", "--seeds", "1", *options]
        result = CliRunner().invoke(import_module(name).main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        assert json.loads((tmp_path / f"{name}.json").read_text("utf-8"))["seed"] == 4
        assert "Plotly.newPlot" in (tmp_path / f"{name}.html").read_text("utf-8")
        table = pd.read_csv(tmp_path / f"{name}.csv")
        assert set(table["seed"]) == {4}
        return table

    return quickly


def test_perplexity_covers_the_grid_and_flatters_the_fitted_pairs(run):
    table = run("tsem_perplexity", "--alphas", "0.1,0.6,1")
    assert len(table.drop_duplicates(["alpha", "topics"])) == 3 * 2
    assert (table["perplexity"] < table["held_out_perplexity"]).all()


def test_time_is_taken_on_fewer_units_for_pairs_and_for_a_higher_least_frequency(run):
    units = run("tsem_time").pivot(index="model", columns="min_count", values="units")
    assert set(units.index) == {"tsem", "tsem-n", "asum", "jst"}
    assert units.loc["tsem", 5] < units.loc["tsem", 1] < units.loc["tsem-n", 1] == units.loc["jst", 1]


def test_a_model_of_ones_own_joins_the_papers_and_a_gpu_means_svi(run):
    own = f"{Path(__file__).parents[2] / 'experiments/variants/tsem_neutral.py'}:model"
    assert own in set(run("tsem_pairs", "--model", own)["model"])
    assert set(run("tsem_perplexity", "--model", own)["model"]) == {"tsem_neutral.py:model"}
    if not torch.cuda.is_available():
        refusal = CliRunner().invoke(import_module("tsem_time").main, ["--quick", "--device", "cuda"])
        assert "needs an NVIDIA GPU" in refusal.output


def test_precision_finds_the_planted_subjects(run):
    means = run("tsem_precision").groupby("model")[["precision", "chance"]].mean()
    assert len(means) == 5
    assert means.loc["tsem-plus", "precision"] > 0.5 > means["chance"].max()


def test_the_package_topic_lists_broken_boxes(run):
    table = run("tsem_pairs").query("model == 'tsem-plus' and subject == 'package'")
    assert table["on_subject"].mean() > 0.8
    assert table["share"].is_monotonic_decreasing


def test_a_term_is_judged_by_most_of_the_gold_opinions_that_it_overlaps():
    found = pd.DataFrame(
        [(row, 0, 2, "fast") for row in (0, 1, 2)]
        + [(row, 0, 1, "good") for row in (0, 3)]
        + [(0, 1, 3, "box"), (1, 2, 4, "box"), (4, 0, 2, "box")],
        columns=["row", "start", "end", "term"],
    )
    gold = pd.DataFrame({"row": range(4), "start": 0, "end": 2, "sentiment": "positive"})
    gold["topic"] = ["delivery", "delivery", "service", "taste"]
    assert import_module("tsem_precision").judge(found, gold).T.to_dict("list") == {
        "fast": ["delivery", "positive"],
        "good": ["", "positive"],
    }


def test_precision_follows_formula_5():
    verdicts = pd.DataFrame(
        [("price", "negative"), ("price", "positive"), ("taste", "negative"), ("taste", "negative")],
        ["dear", "cheap", "sour", "bland"],
        ["topic", "sentiment"],
    )
    counts = pd.DataFrame(
        {("negative", 0): [0, 0, 50, 30, 20], ("negative", 1): [3, 2, 1, 0, 4]}, [*verdicts.index, "milk"]
    ).rename_axis(columns=["sentiment", "topic"])
    categories = pd.DataFrame({"sentiment": "negative", "topic": ["price", "taste"]})
    table = import_module("tsem_precision").precision_at_n(counts, verdicts, categories)
    # Price has a tenth of taste's size, so n is 2 of 20; "milk" is no opinion, and "cheap" is praise.
    assert table[["category", "topic", "n", "precision"]].to_numpy().tolist() == [
        ["price", 1, 2, 1 / 2],
        ["taste", 0, 20, 2 / 20],
    ]
