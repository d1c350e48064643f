from itertools import chain

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicmood import InputError, load_corpus
from topicmood.preprocessing.chinese import Chinese
from topicmood.preprocessing.corpus import building
from topicmood.preprocessing.corpus.pairs import match_pairs
from topicmood.preprocessing.corpus.periods import periods_of, suitable_period
from topicmood.preprocessing.corpus.units import UNITS, Cutter
from topicmood.preprocessing.language import Tag, Token


def bags_of(corpus, name="term"):
    bags = corpus.bags[name]
    return [list(bags.vocabulary[symbols]) for symbols in np.split(bags.symbols, bags.offsets[1:-1])]


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("taste/n very/d good/a", [("taste", "very good")]),
        ("price/n increases/v", [("price", "increases")]),
        ("lovely/a the/x package/n", [("package", "lovely")]),
        ("like/v screen/n", [("screen", "like")]),
        ("delivery/n fast/a transport/v", [("delivery", "fast transport")]),
        ("sellers/n deliver/v fast/a", [("sellers", "deliver fast")]),
        ("look/n not/neg good/a box/n broken/a", [("look", "not good"), ("box", "broken")]),
        ("very/d good/a", []),
    ],
)
def test_the_patterns_of_table_2(tagged, expected):
    tokens = [Token(word, Tag(tag), 0, 0) for word, tag in (each.split("/") for each in tagged.split())]
    assert [(p.aspect.word, " ".join(t.word for t in p.opinion)) for p in match_pairs(tokens)] == expected


def test_pairs_keep_their_row_and_span():
    texts = ["", "<b>今天</b>，味道很香，包装不干净"]
    corpus = load_corpus(pd.DataFrame({"text": texts}), "pairs")
    assert [texts[p.row][p.start : p.end] for p in corpus.passages.itertuples()] == ["味道很香", "包装不干净"]
    assert list(corpus.passages["polarity"]) == [1, -1]


def test_a_negated_word_is_a_term_of_the_other_side():
    terms = load_corpus(pd.DataFrame({"text": ["房间干净，被子不太干净"]}), "words").bags["term"]
    sides = {
        term: side for term, side in zip(terms.vocabulary, terms.polarity, strict=True) if "干净" in term
    }
    assert sorted(sides.values()) == [-1, 1]
    assert sides["干净"] == 1


PIECES = ["味道", "包装", "很", "不", "没有", "香", "干净", "贵", "难吃", "，", "。", " ", "但是", "买"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_sentences_are_one_sided_and_lose_no_word(text):
    cutter = Cutter(Chinese())
    sentences = [passage.units[0].bags[0] for passage in cutter.sentences(text)]
    assert list(chain(*sentences)) == [
        unit.bags[0][0] for passage in cutter.words(text) for unit in passage.units
    ]
    assert not any({1, -1} <= {cutter.polarity.get(term) for term in terms} for terms in sentences)


@pytest.mark.parametrize("unit", UNITS)
def test_shards_do_not_show_in_the_corpus(unit, sample, monkeypatch):
    reviews = pd.concat([sample.head(20), sample.head(14).assign(text="的"), sample.tail(20)])
    whole = load_corpus(reviews, unit)
    monkeypatch.setattr(building, "_REVIEWS_A_SHARD", 7)
    pieces = load_corpus(reviews, unit)
    assert bags_of(pieces) == bags_of(whole)
    assert pieces.units.equals(whole.units)
    assert pieces.passages.equals(whole.passages)


def test_rare_words_go_with_their_units_and_reviews():
    corpus = load_corpus(pd.DataFrame({"text": ["包装，味道", "酒店", "味道"]}), "words", min_count=2)
    assert bags_of(corpus) == [["味道"], ["味道"]]
    assert list(corpus.reviews.index) == list(corpus.passages["row"]) == [0, 2]


def test_any_column_is_a_covariate():
    frame = pd.DataFrame({"text": ["味道", "包装", "价格"], "shop": [7, None, 7], "rating": [4.5, 1, None]})
    corpus = load_corpus(frame, "words")
    values = {
        name: list((found := corpus.covariate(name)).labels[found.codes]) for name in ("shop", "rating")
    }
    assert values == {"shop": ["7", "unknown", "7"], "rating": ["5", "1", "unknown"]}
    with pytest.raises(InputError, match="'city'"):
        corpus.covariate("city")


def test_periods_follow_the_calendar():
    times = pd.Series(pd.to_datetime(["2019-12-30", None, "2020-07-01"]))
    assert list(periods_of(times, "week")) == ["2020-W01", "unknown", "2020-W27"]
    assert list(periods_of(times, "month")) == ["2019-12", "unknown", "2020-07"]
    assert list(periods_of(times, "quarter").categories) == [
        "2019Q4",
        "2020Q1",
        "2020Q2",
        "2020Q3",
        "unknown",
    ]


@pytest.mark.parametrize(
    ("days", "reviews", "period"),
    [
        (60, 5000, "week"),
        (700, 5000, "month"),
        (700, 500, "quarter"),
        (2800, 9000, "quarter"),
        (7000, 9000, "year"),
    ],
)
def test_the_default_period_suits_the_dates(days, reviews, period):
    times = pd.Series(pd.Timestamp("2001-01-01") + pd.to_timedelta(np.linspace(0, days, reviews), unit="D"))
    assert suitable_period(times) == period
