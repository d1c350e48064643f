"""What the rules and the default encoder find together. None of these texts is among the examples."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import topicmood
from topicmood.preprocessing.encoder import training
from topicmood.preprocessing.encoder.examples import examples, plain_form
from topicmood.preprocessing.encoder.head import Head
from topicmood.preprocessing.encoder.source import DEFAULT
from topicmood.preprocessing.encoder.space import Space
from topicmood.preprocessing.languages import ours
from topicmood.preprocessing.loading import with_extractor
from topicmood.preprocessing.reading import read_reviews

PRAISE = [
    "The staff could not have been kinder.",
    "It has already paid for itself.",
    "一点都不吵",
    "孩子把一整盘都吃光了",
    "พนักงานน่ารักมาก",
    "Das Frühstück war wirklich ausgezeichnet.",
    "スタッフがとても親切でした。",
    "La habitación era preciosa y muy limpia.",
]
COMPLAINTS = [
    "We found a cockroach under the pillow.",
    "Please make the buttons bigger.",
    "I was billed for a ride that never happened.",
    "面里有只蟑螂",
    "希望下次能准时送到",
    "รอของมาสามอาทิตย์แล้ว",
    "Wir haben zwei Stunden auf das Essen gewartet.",
    "三日で電源が入らなくなりました。",
]
FACTS = [
    "We arrived on a Thursday.",
    "I bought it for my uncle last spring.",
    "The shop is on the corner of the square.",
    "上周五和同学一起去的",
    "买了两盒",
    "สั่งไปเมื่อวันพุธ",
    "Wir waren am Sonntag zu zweit dort.",
    "土曜日に友人と行きました。",
]
TEXTS = PRAISE + COMPLAINTS + FACTS


def reader_of(texts, **words):
    reviews = read_reviews(pd.DataFrame({"text": texts}))
    return with_extractor(reviews, "opinions", encoder=DEFAULT.name, **words)[1]


def read(reader, texts):
    return reader.read(texts, list(map(reader.languages.name_of, texts)), [None] * len(texts))


@pytest.fixture(scope="module")
def reader():
    return reader_of(TEXTS)


def test_no_test_is_an_example(reader):
    forms = {plain_form(text, ours(reader.languages.name_of(text))) for text in TEXTS}
    assert not forms & set(examples()["text"])


def test_the_shipped_head_is_what_the_examples_give():
    """If this fails, run: python -m topicmood.preprocessing.encoder.training"""
    (head, space), rebuilt = training.learnt(DEFAULT), training.trained(DEFAULT)
    meaning, tone = DEFAULT.network().encode(TEXTS)
    assert head.weights.shape == rebuilt["head"]["weights"].shape
    # Processors differ in whether they encode in integers, and axes are fixed only up to a rotation.
    np.testing.assert_allclose(
        head.scores(TEXTS, tone), Head(**rebuilt["head"]).scores(TEXTS, tone), atol=0.08
    )
    ours, theirs = space.shorten(meaning), Space(**rebuilt["space"]).shorten(meaning)
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=0.05)


def test_no_example_has_two_labels():
    labels = examples().groupby("text")["label"].nunique()
    assert list(labels.index[labels > 1]) == []


@pytest.mark.parametrize(("texts", "sides"), [(PRAISE, {1}), (COMPLAINTS, {-1}), (FACTS, set())])
def test_stories_and_requests_are_found_and_facts_are_not(reader, texts, sides):
    found = [{np.sign(opinion.polarity) for opinion in each} for each in read(reader, texts).opinions]
    misread = [text for text, each in zip(texts, found, strict=True) if each != sides]
    assert len(misread) <= 1


def test_a_complaint_is_kept_beside_praise(reader):
    text = "We came on Friday. The view is stunning. The waiter forgot our order twice."
    found = read(reader, [text]).opinions[0]
    assert [(text[each.start : each.end].split()[-1], each.polarity > 0) for each in found] == [
        ("stunning", True),
        ("twice", False),
    ]


def test_the_users_own_words_overrule_the_encoder():
    text = "The sauce is delicious."
    assert read(reader_of([text], negative=["delicious"]), [text]).opinions[0][0].polarity == -2


def test_a_column_of_cons_overrules_the_encoder():
    table = pd.DataFrame({"pros": ["The pool", "The garden"], "cons": ["The breakfast", "The towels"]})
    evidence = topicmood.load_corpus(table, "opinions", encoder=DEFAULT.name).vectors["evidence"]
    assert evidence.argmax(1).tolist() == [0, 1, 0, 1]
    assert np.exp(evidence.max(1)).min() > 0.99


def test_a_review_owes_nothing_to_its_batch(reader):
    def afresh(texts):
        return read(replace(reader, head=replace(reader.head)), texts)

    together, alone = afresh(TEXTS), [afresh([text]) for text in TEXTS]
    assert together.opinions == [each.opinions[0] for each in alone]
    for name, rows in together.vectors.items():
        np.testing.assert_allclose(rows, np.concatenate([each.vectors[name] for each in alone]), atol=0.01)


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from([*TEXTS, " ", "，", "\n", "👍"]) | st.text(max_size=4), max_size=4)))
def test_any_text_gives_spans_inside_it_and_a_row_for_each(reader, pieces):
    texts = ["".join(each) for each in pieces[:3]]
    opinions, vectors = read(reader, texts)
    for text, found in zip(texts, opinions, strict=True):
        assert all(0 <= each.start < each.end <= len(text) and each.opinion in text for each in found)
    polarity = np.array([each.polarity for found in opinions for each in found])
    assert (vectors["evidence"].argmax(1) == (polarity < 0)).all()
    np.testing.assert_allclose(np.exp(vectors["evidence"]).sum(1), np.ones(len(polarity)), rtol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(vectors["vector"], axis=1), np.ones(len(polarity)), atol=0.01)


def test_a_language_with_no_rules_needs_no_option(tmp_path):
    things, words = ["Essen", "Zimmer", "Personal"], {"wunderbar": "positive", "schrecklich": "negative"}
    table = pd.DataFrame(
        [(f"Das {thing} war {word}.", thing, words[word]) for thing in things for word in words]
    )
    table.columns = ["text", "thing", "side"]
    analysis = topicmood.analyze(table, tmp_path, encoder=DEFAULT.name, topics=2, chains=1, sweeps=20)
    assert (
        analysis.opinions[["aspect", "sentiment"]].to_numpy().tolist()
        == table[["thing", "side"]].to_numpy().tolist()
    )
    new = pd.DataFrame({"text": ["Der Kellner war sehr unhöflich."]})
    assert topicmood.predict(tmp_path, new).opinions["sentiment"].tolist() == ["negative"]
