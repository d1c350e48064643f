"""The measures against figures worked out on paper, and the two scripts on generated labels."""

from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "experiments")


def lines_of(script, *arguments):
    result = CliRunner().invoke(import_module(script).main, list(map(str, arguments)), catch_exceptions=False)
    return [line.split() for line in result.output.splitlines()]


def test_measures_of_sentences():
    columns = ["row", "aspect", "topic", "sentiment", "probability"]
    gold = [
        (0, "fish soup", "food", "positive", None),
        (1, "waiter", "staff", "negative", None),
        (2, "", "staff", "negative", None),
        (3, "tea", "food", "positive", None),
        (3, "bill", "price", "negative", None),
    ]
    found = [
        (0, "Soup", 7, "positive", 0.9),
        (0, "soup", 7, "negative", 0.6),  # Outvoted, but a false complaint.
        (1, "waiter", 8, "negative", 0.9),
        (3, "teapot handle", 7, "negative", 0.9),  # Over three times as long as "tea".
        (4, "", 7, "negative", 0.9),
    ]
    scores = import_module("measures").sentence_scores(
        *(pd.DataFrame(each, columns=columns) for each in (gold, found))
    )
    assert scores == pytest.approx(
        {
            "polarity": (1 + 1 / 2) / 2,
            "complaint_precision": 2 / 4,
            "complaint_recall": 2 / 3,
            "complaint_f1": 4 / 7,
            "topic_ami": 0,  # With a topic for each of three rows, all agreement is chance.
            "aspect_f1": 4 / 7,
        },
        abs=1e-9,
    )


def test_measures_of_spans():
    columns = ["row", "start", "end", "aspect", "opinion", "topic", "sentiment"]
    gold = [
        (0, 0, 4, "价格", "便宜", "price", "positive"),
        (0, 5, 7, "", "太慢", "delivery", "negative"),
        (1, 0, 4, "包装", "破了", "packing", "negative"),
    ]
    found = [
        (0, 0, 6, "价格", "很便宜", 0, "positive"),
        (0, 5, 7, "物流", "太慢", 1, "negative"),
        (1, 4, 6, "", "好", 0, "negative"),  # It touches the label, and shares no character.
    ]
    scores = import_module("measures").span_scores(
        *(pd.DataFrame(each, columns=columns) for each in (gold, found))
    )
    expected = {"pair_f1": 2 / 4, "all_f1": 2 / 6, "coverage": 2 / 3, "polarity": 3 / 4, "topic_nmi": 1}
    assert scores == pytest.approx(expected)


@pytest.fixture
def data(tmp_path):
    """Its labels are right on the odd rows, and wrong on the even."""
    texts = pd.DataFrame({"text": ["价格便宜", "价格便宜", "发货太慢", "发货太慢"] * 10})
    gold = pd.DataFrame({"row": range(40), "start": 0, "end": 4, "aspect": texts["text"].str[:2]})
    gold["opinion"], gold["topic"] = texts["text"].str[2:], "all"
    gold["sentiment"] = ["negative", "positive", "positive", "negative"] * 10
    for name in ("opinions/toy", "sentences/toy.zh"):
        (tmp_path / name).parent.mkdir()
        texts.to_csv(tmp_path / f"{name}.reviews.csv", index=False)
        gold.to_csv(tmp_path / f"{name}.gold.csv", index=False)
    return tmp_path


def test_spans_are_scored_on_the_odd_rows_apart(data):
    lines = lines_of("quality", data, "--seeds", 1, "--only", "tsem-plus", "--only", "rules-alone")
    assert ["tsem-plus", "odd", *["1.000"] * 4] in lines
    assert ["all", *["1.000"] * 3, "0.500"] in lines
    assert ["rules-alone", "odd", *["1.000"] * 4] in lines


def test_sentences_are_scored_on_the_odd_rows_of_the_sets_named(data):
    (data / "sentences/unread.en.reviews.csv").touch()
    assert ["zh", "toy", "1.0", "1.0"] in [
        line[:4] for line in lines_of("sentences", data, "--only", "toy.*")
    ]
