"""Topics' names, the topic of the leftovers, and topics that the user names."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

import topicmood
from topicmood.analysis.findings.headlines import find_headlines
from topicmood.analysis.presentation.wording import Wording
from topicmood.preprocessing.chinese import Chinese
from topicmood.preprocessing.encoder.source import DEFAULT
from topicmood.preprocessing.english import English
from topicmood.preprocessing.thai import Thai

QUICK = {"sweeps": 60, "chains": 2, "progress": False}
CLINIC = [
    *(
        f"The {noun} was {word}."
        for noun, word in product(["nurse", "doctor"], ["polite", "rude", "helpful"])
    ),
    *(f"The ambulance arrived {how}." for how in ("late", "quickly", "too late")),
    *(f"The check-up package was {word}." for word in ("thorough", "useless", "excellent")),
    *(f"The {noun} was {word}." for noun, word in product(["price", "bill"], ["fair", "outrageous"])),
]


def analysed(texts, **options):
    return topicmood.analyze(pd.DataFrame({"text": texts}), **QUICK | options)


def names_by_row(analysis):
    opinions = analysis.opinions.drop_duplicates("row").set_index("row")
    return opinions["topic"].map(dict(enumerate(analysis.model.names)))


@pytest.mark.parametrize("encoder", ["none", DEFAULT.name])
def test_a_theme_that_the_product_lacks_names_nothing(encoder):
    names = names_by_row(analysed(CLINIC * 8, encoder=encoder))
    assert not names.str.contains("delivery").any()
    assert names[0].startswith("service")
    assert "price" in names[len(CLINIC) - 1]


def test_themes_are_in_the_reports_language(sample):
    names = analysed(sample["text"][::8], report_language="en").model.names
    assert {"taste", "delivery", "packaging", "price"} <= {name.split(" / ")[0] for name in names}


@pytest.mark.parametrize(
    ("encoder", "subject", "gloss"),
    [("none", "宠物", "pets"), (DEFAULT.name, "瑜伽课", "gym|sport|exercises")],
)
def test_a_foreign_topic_with_no_theme_is_led_by_a_word_that_the_reader_knows(encoder, subject, gloss):
    texts = [f"{noun}{word}" for noun in (subject, "价格") for word in ("很好", "不错", "很差")] * 10
    names = names_by_row(analysed(texts, topics=3, encoder=encoder, report_language="en"))
    assert re.match(f"({gloss}) / ", names[0])


@pytest.mark.parametrize(("report", "languages"), [("en", (Chinese, Thai)), ("zh", (English, Thai))])
def test_every_theme_has_a_translation(report, languages):
    themes = {theme for each in languages for theme in (each.general, *each.grammar.themes.values())}
    assert themes <= Wording(report).phrases["themes"].keys()


def test_a_language_with_no_word_lists_gets_themes_by_meaning():
    said = {
        "food": ["Das Essen war köstlich", "Die Pizza war lecker", "Das Essen war fade"],
        "service": ["Der Service war schlecht", "Der Service ist sehr freundlich", "Ein toller Service"],
        "price": ["Der Preis ist zu hoch", "Der Preis war fair", "Die Preise sind überhöht"],
    }
    names = names_by_row(
        analysed([text for each in said.values() for text in each] * 8, encoder=DEFAULT.name)
    )
    assert [names[row].split(" / ")[0] for row in (0, 3, 6)] == list(said)


def test_the_leftovers_are_one_topic_and_never_a_finding(tmp_path):
    """They are the commonest complaint, and all fall in one month."""
    random = np.random.default_rng(0)
    rare = ["".join(random.choice(list("bdgkmnpt"), 3)) + "oon" for _ in range(150)]
    common = [f"The {noun} is {word}." for noun in ("price", "battery") for word in ["great"] * 4 + ["bad"]]
    texts = [*common * 40, *(f"The {noun} is {word}." for word in ("great", "bad") for noun in rare)]
    months = [*random.integers(1, 7, 400), *random.integers(1, 6, 150), *[6] * 150]
    table = pd.DataFrame({"text": texts, "date": [f"2024-{month:02}-15" for month in months]})
    analysis = topicmood.analyze(table, tmp_path, period="month", **QUICK)

    other = analysis.model.other
    assert analysis.model.names[other] == "other"
    assert analysis.topics.set_index("topic")["negative"].idxmax() == other
    assert analysis.ranked_topics.index[-1] == other
    leaders = find_headlines(analysis).leaders["negative"]
    assert {leader.selection.topic for leader in leaders} == {0, 1}
    assert other not in set(analysis.changes["topic"])
    assert topicmood.load(tmp_path).other == other


@pytest.mark.parametrize(
    ("name", "encoder", "rows"),
    [
        ("Ambulances", "none", [6, 7, 8]),
        ("service", "none", [0, 3]),
        ("emergency vehicles", DEFAULT.name, [6, 7, 8]),
        ("费用", DEFAULT.name, [12, 15]),
    ],
)
def test_a_named_topic_needs_no_seed_words(name, encoder, rows):
    names = names_by_row(analysed(CLINIC * 8, settings={"seeds": {name: []}}, encoder=encoder))
    assert (names[rows] == name).all()
    assert np.mean(names == name) < 0.45


@pytest.mark.parametrize("encoder", ["none", DEFAULT.name])
def test_a_name_that_nothing_is_about_is_refused(encoder):
    with pytest.raises(topicmood.InputError, match="about the topic 'gardening'"):
        analysed(CLINIC, settings={"seeds": {"gardening": []}}, encoder=encoder)
