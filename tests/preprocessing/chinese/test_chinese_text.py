"""Segmentation, spans, word lists, and what the package does to its surroundings."""

import os
import pickle
import subprocess
import sys
from collections import Counter
from pathlib import Path

import jieba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicmood.preprocessing import chinese
from topicmood.preprocessing.chinese import Chinese, segmenter, word_lists
from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.lexicon import bundled_words

CHINESE = Chinese()
LISTED = sorted({*word_lists.POSITIVE, *word_lists.NEGATIVE, *word_lists.ASPECTS})
FUNCTION_WORDS = sorted(set().union(*word_lists.SECTIONS.values()))
COMMON = [
    "不",
    "没有",
    "很",
    "好",
    "的",
    "了",
    "都",
    "和",
    "吗",
    "服务",
    "环境",
    "大",
    "，",
    "：",
    "。",
    " ",
    "質",
    "İ",
]
reviews = st.lists(
    st.sampled_from(COMMON) | st.sampled_from(LISTED) | st.sampled_from(FUNCTION_WORDS) | st.text(max_size=2),
    min_size=5,
    max_size=60,
).map("".join)


@given(reviews)
def test_opinions_lie_in_order_and_hold_their_words(text):
    found = CHINESE.opinions(text)
    assert [each.start for each in found] == sorted(each.start for each in found)
    for each in found:
        assert 0 <= each.start < each.end <= len(text)
        assert each.opinion and each.opinion in text[each.start : each.end]
        assert each.aspect in text[: each.end]
        assert each.head and all(each.subject) and each.subject
        assert -2 <= each.polarity <= 2


@given(reviews)
def test_an_earlier_sentence_only_shifts_the_spans(text):
    shifted = [
        each._replace(start=each.start - 5, end=each.end - 5)
        for each in CHINESE.opinions(f"昨天到的。{text}")
    ]
    assert shifted == CHINESE.opinions(text)


@given(reviews)
def test_tokens_tile_their_clause_and_sentences_hold_whole_clauses(text):
    clauses = CHINESE.clauses(text)
    for start, end in clauses:
        tokens = CHINESE.tokens(text[start:end])
        spans = [text[start + token.start : start + token.end] for token in tokens]
        assert "".join(spans) == text[start:end].replace(" ", "")
        assert tokens[-1].end == end - start
        assert all(t.word == segmenter.normalize(text[start + t.start : start + t.end]) for t in tokens)
    within = [
        (first + start, first + end)
        for first, last in CHINESE.sentences(text)
        for start, end in CHINESE.clauses(text[first:last])
    ]
    assert within == clauses


@pytest.fixture(scope="module")
def ours_and_jiebas(tmp_path_factory):
    """Our search and jieba's, over the same dictionary."""
    with jieba.Tokenizer().get_dict_file() as file:
        entries = segmenter.ENTRY.findall(file.read().decode())
    path = tmp_path_factory.mktemp("jieba") / "dictionary.txt"
    path.write_text("\n".join(map(" ".join, entries)), encoding="utf-8")
    theirs = jieba.Tokenizer(str(path))
    theirs.FREQ, theirs.total = theirs.gen_pfdict(theirs.get_dict_file())
    theirs.initialized = True
    return segmenter.Segmenter((), ()), theirs


@given(
    st.lists(
        st.sampled_from([w for w in LISTED + FUNCTION_WORDS if min(w) >= "一" and w.isalpha()]), max_size=12
    )
)
def test_the_search_finds_the_words_that_jieba_does(ours_and_jiebas, words):
    ours, theirs = ours_and_jiebas
    # Counted, since equally likely orders (好/好好, 好好/好) are settled by rounding.
    assert Counter(ours.cut("".join(words))) == Counter(theirs.lcut("".join(words), HMM=False))


@pytest.mark.parametrize(
    ("taiwanese", "simplified"),
    [
        ("睡不著", "睡不着"),
        ("回覆", "回复"),
        ("瞭解", "了解"),
        ("顯著", "显著"),
        ("原著", "原著"),
        ("覆蓋", "覆盖"),
    ],
)
def test_a_character_is_simplified_by_its_word(taiwanese, simplified):
    assert segmenter.normalize(taiwanese) == segmenter.normalize(simplified) == simplified


def test_review_words_get_the_tags_that_jieba_misses():
    tokens = CHINESE.tokens("日期不是很新鲜包装破损")
    assert [(token.word, token.tag) for token in tokens] == [
        ("日期", Tag.NOUN),
        ("不是", Tag.NEGATION),
        ("很", Tag.ADVERB),
        ("新鲜", Tag.ADJECTIVE),
        ("包装", Tag.NOUN),
        ("破损", Tag.ADJECTIVE),
    ]


def test_dictionary_words_stay_whole_also_after_pickling():
    words = ["不好意思啦", "的了", "Mate60手機"]
    copy = pickle.loads(pickle.dumps(Chinese(dictionary=words)))
    cut = [token.word for token in copy.tokens("真不好意思啦买的了mate60手机")]
    assert cut == ["真", "不好意思啦", "买", "的了", "mate60手机"]
    assert "的了" not in [token.word for token in CHINESE.tokens("买的了")]


@pytest.mark.parametrize(
    "piece", ["不", "很好", "质量", "没有", "希望", "的", "a", "1.", "质量好服务差", "，"]
)
def test_a_long_unpunctuated_review_is_read_whole(piece):
    """Work that grew with the square of the length would take hours here."""
    repeats = 60_000 // len(piece)
    text = piece * repeats + "但是发货太慢"
    found = CHINESE.opinions(text)
    assert (found[-1].head, found[-1].end) == ("慢", len(text))
    assert len(CHINESE.sentences(text)) == 1 + (piece == "1.")
    if piece == "质量好服务差":
        assert len(found) == 2 * repeats + 1


@pytest.mark.parametrize("name", ["positive", "negative", "aspects"])
def test_a_list_holds_each_word_once_in_normal_spelling(name):
    words = bundled_words(Path(chinese.__file__).parent / "data" / f"{name}.txt")
    assert [word for word, count in Counter(words).items() if count > 1] == []
    assert [word for word in words if segmenter.normalize(word) != word] == []


def test_no_word_both_praises_and_blames_and_word_classes_name_lexicon_words():
    assert not word_lists.POSITIVE.keys() & word_lists.NEGATIVE.keys()
    for section in ("guarded", "leaning", "verdicts", "stubborn"):
        assert word_lists.SECTIONS[section] - {*word_lists.POSITIVE, *word_lists.NEGATIVE} == set()


def test_it_prints_nothing_and_writes_nothing(tmp_path):
    script = "from topicmood.preprocessing.chinese import Chinese; assert Chinese().opinions('質量很好')"
    places = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | places, cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert list(tmp_path.iterdir()) == []
