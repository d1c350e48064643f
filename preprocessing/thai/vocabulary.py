"""Cuts Thai into the words that the grammar needs, and tags those that we do not list."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from topicmood.preprocessing.grammar import read_grammar, read_lexicon
from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.segmentation import LikeliestWords
from topicmood.preprocessing.thai.segmentation import DATA, TYPOS, usual_tag, word_counts

GRAMMAR = read_grammar(DATA)
LEXICON = read_lexicon(DATA)

# A consonant with the vowels, marks and silent letters that cannot stand without it.
_ATOM = re.compile(r"[เ-ไ]?[ก-ฮ](?:ั[่-๋]?[ก-ฮ]|[ะ-ฺๅ็-๎]|[ก-ฮ][ิุ]?์)*|.", re.S)
# Counts among the corpus's 33 million words. It has few reviews, and it cuts most compounds into their parts.
_COMPOUND_COUNT = 10
_LISTED_COUNT = 300
_USER_COUNT = 5_000_000
# Letters in a typical syllable.
_SYLLABLE = 4
_TAGS = {"NOUN": Tag.NOUN, "PROPN": Tag.NOUN, "VERB": Tag.VERB, "ADJ": Tag.ADJECTIVE, "ADV": Tag.ADVERB}
_PREFIXES = {"น่า": Tag.ADJECTIVE, "อย่าง": Tag.ADVERB} | dict.fromkeys(("การ", "ความ", "ผู้", "นัก"), Tag.NOUN)
_JUDGING = LEXICON.positive | LEXICON.negative | GRAMMAR.much | GRAMMAR.little
_CLOSED = frozenset(
    word for word, tag in GRAMMAR.tags.items() if tag in (Tag.OTHER, Tag.ADVERB, Tag.NEGATION)
)
_OPENINGS = _CLOSED | {"น่า", "ความ", "มี", "ได้", "ทำ", "เป็น"}


class Vocabulary:
    """Our entries and the user's, with pythainlp's dictionary behind them."""

    def __init__(self, entries: frozenset[str], user_words: frozenset[str]) -> None:
        self._entries = entries | user_words | TYPOS.keys()
        counts = {word: max(count, _COMPOUND_COUNT) for word, count in word_counts().items()}
        total = sum(counts.values())
        counts = {word: count for word, count in counts.items() if not word.startswith("ไม่")}
        counts |= {word: max(counts.get(word, 0), _LISTED_COUNT) for word in self._entries}
        self._search = LikeliestWords(counts | dict.fromkeys(user_words, _USER_COUNT), total, _ATOM)
        self._parts = lru_cache(maxsize=1 << 16)(self._split)
        self._is_scrap = lru_cache(maxsize=1 << 16)(self._is_stray_syllable)

    def cut(self, letters: str) -> Iterator[str]:
        """A name that the dictionary lacks comes out in scraps (เอ็ม, เค), which are joined again."""
        for is_scrap, group in groupby(self._search.cut(letters), self._is_scrap):
            if is_scrap:
                yield "".join(group)
            else:
                for word in group:
                    yield from self._parts(word)

    def _is_stray_syllable(self, word: str) -> bool:
        return len(word) <= _SYLLABLE and word not in self._entries and usual_tag(word) in ("", "PROPN")

    def _split(self, word: str) -> tuple[str, ...]:
        """The dictionary has phrases that would hide a judgement or a word of grammar: ก็ดี, ราคาแพง."""
        counts = word_counts()
        for cut in range(2, len(word) - 1) if word not in self._entries else ():
            first, last = word[:cut], word[cut:]
            is_loose = not counts.get(word) and all(
                part in self._entries or counts.get(part) for part in (first, last)
            )
            if (
                (last in _JUDGING and (first in _OPENINGS or is_loose))
                or (first in _JUDGING and (last in _CLOSED or is_loose))
                or (is_loose and not _CLOSED.isdisjoint((first, last)))
            ):
                return first, last
        return (word,)


@lru_cache(maxsize=1 << 16)
def unlisted_tag(word: str) -> Tag:
    if len(word) < 2 or not word[0].isalpha():
        return Tag.OTHER
    if word.isascii():
        return Tag.NOUN
    if tag := usual_tag(word):
        return _TAGS.get(tag, Tag.OTHER)
    if len(word) < _SYLLABLE:
        return Tag.OTHER
    # A Thai compound is of the same kind as its first part: ใช้แล้ว is a verb.
    for cut in range(min(len(word) - 2, 2 * _SYLLABLE), 1, -1):
        first, rest = word[:cut], word[cut:]
        if (kind := _PREFIXES.get(first) or GRAMMAR.tags.get(first)) and word_counts().get(rest):
            return kind
    return Tag.NOUN
