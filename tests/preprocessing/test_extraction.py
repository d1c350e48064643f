"""What must hold of any text, in every language that shares the extraction rules."""

import pickle
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicmood.preprocessing.english import English
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.thai import Thai
from topicmood.preprocessing.tokenised import Tokenised

LANGUAGES = [English(), Thai(), Tokenised(Lexicon(frozenset({"good", "ดี"}), frozenset({"bad", "too bad"})))]
SWAPPED = {language.name: type(language)(language.lexicon.swapped()) for language in LANGUAGES}
FRAGMENTS = [
    *("good", "bad", "not", "don't", "too", "very", "but", "and", "or", "wish", "if", "fix", "high", "price"),
    *("screen", "love", "stopped working", "İ", "3.5", "ดี", "แย่", "ไม่", "มากกก", "แต่", "และ", "อาหาร", "ชอบ"),
    *("เกินไป", "ไหม", "เเพง", "น\u0e4d\u0e49\u0e32", "ๆ", "บบ", "ง", "\u0e48", "\u200b", "ครับ", "😍", "❤️"),
    *"      \n.,!-'(",
]
WORDS = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=25)
TEXTS = st.builds(str.join, st.sampled_from(["", " "]), WORDS)

each_language = pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def assert_ordered(spans, length):
    assert all(0 <= start < end <= length for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))


@each_language
@seeded
@given(text=TEXTS)
def test_sentences_hold_clauses_and_clauses_hold_tokens(language, text):
    clauses, sentences = language.clauses(text), language.sentences(text)
    assert_ordered(clauses, len(text))
    assert_ordered(sentences, len(text))
    for start, end in clauses:
        assert any(first <= start and end <= last for first, last in sentences)
        assert_ordered([(token.start, token.end) for token in language.tokens(text[start:end])], end - start)


@each_language
@seeded
@given(text=TEXTS)
def test_an_opinion_quotes_its_own_span(language, text):
    found = language.opinions(text)
    # Two aspects of one judgement share its words, and so end together.
    assert_ordered(list({each.end: (each.start, each.end) for each in found}.values()), len(text))
    for each in found:
        assert each.opinion and each.opinion in text[each.start : each.end]
        assert each.aspect in text
        assert each.polarity in range(-2, 3)


@each_language
@seeded
@given(text=TEXTS)
def test_a_swapped_lexicon_mirrors_every_polarity(language, text):
    mirrored = [each._replace(polarity=-each.polarity) for each in language.opinions(text)]
    assert SWAPPED[language.name].opinions(text) == mirrored


@each_language
@pytest.mark.parametrize("repeated", ["a", "ก", "ตากลม", "ไม่ดี", "not good ", "screen ", " ", "1.", "ดีีี"])
def test_long_repeats_keep_exact_spans(language, repeated):
    text = repeated * (10_000 // len(repeated)) + "\n! good"
    last = language.opinions(text)[-1]
    assert (text[last.start : last.end], last.polarity) == ("good", 2)


@each_language
def test_a_language_can_be_sent_to_another_process(language):
    assert pickle.loads(pickle.dumps(language)).opinions("not good") == language.opinions("not good")
