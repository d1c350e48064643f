"""Thai clauses, tokens and opinions."""

import re
from functools import cache, lru_cache
from itertools import groupby

from topicmood.classifiers.rules.extraction import RuleLanguage
from topicmood.classifiers.rules.grammar import DATA, read_grammar, read_lexicon
from topicmood.preprocessing.extraction import Piece
from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.lexicon import Lexicon, bundled_words
from topicmood.preprocessing.thai.segmentation import Segmenter, newmm_segmenter, treebank_tag

_GRAMMAR = read_grammar("thai")
_LEXICON = read_lexicon("thai")
_TYPOS = dict(entry.split(">") for entry in bundled_words(DATA / "thai-typos.txt"))
_COARSE = {
    "NOUN": Tag.NOUN,
    "PROPN": Tag.NOUN,
    "VERB": Tag.VERB,
    "ADJ": Tag.ADJECTIVE,
    "ADV": Tag.ADVERB,
}

# Letters in a typical syllable.
_SYLLABLE = 4
# Entries of pythainlp's dictionary that are far more often a wrong cut through two everyday words.
_FALSE_WORDS = {"แล้", "วจะ", "พน", "อน", "กก"}

_CHUNK = r"(?:[^\s.,;!?()…]|(?<=\d)[.,](?=\d)|(?<=[ก-ฮ])\.(?=[ก-ฮ]\.))++"
# A space ends a clause, except where spelling asks for one: around Latin words and numbers, and before ๆ.
_CLAUSE = rf"{_CHUNK}(?:(?:(?<=[A-Za-z\d]) |(?<=ไม่) | (?=[A-Za-z\dๆ])){_CHUNK})*+"


@lru_cache(maxsize=2)
def _segmenter(entries: frozenset[str]) -> Segmenter:
    """Without the dictionary's compounds that would hide a negation or a judging word: ไม่ชอบ, ราคาแพง."""
    judging = _LEXICON.positive | _LEXICON.negative
    openings = {
        "น่า",
        "ความ",
        "มี",
        "ได้",
        "ทำ",
        "เป็น",
        *(word for word, tag in _GRAMMAR.tags.items() if tag == Tag.NOUN),
    }
    hiding = _FALSE_WORDS | {opening + word for opening in openings for word in judging}
    hiding |= {word + degree for word in judging for degree in _GRAMMAR.degree}
    return newmm_segmenter(_TYPOS, entries, lambda word: word.startswith("ไม่") or word in hiding)


@cache
def plain_segmenter() -> Segmenter:
    """With pythainlp's dictionary as it is, for the Thai paper's features."""
    return newmm_segmenter(_TYPOS)


@lru_cache(maxsize=1 << 16)
def _unlisted_tag(word: str) -> Tag:
    if len(word) < 2 or not word[0].isalpha():
        return Tag.OTHER
    if word.isascii():
        return Tag.NOUN
    if tag := treebank_tag(word):
        return _COARSE.get(tag, Tag.OTHER)
    if len(word) < _SYLLABLE:
        return Tag.OTHER
    # A Thai compound is of the same kind as its first part: ใช้แล้ว is a verb.
    for cut in range(min(len(word) - 2, 2 * _SYLLABLE), 1, -1):
        if word[:cut] in _GRAMMAR.tags and (word[cut:] in _GRAMMAR.tags or treebank_tag(word[cut:])):
            return _GRAMMAR.tags[word[:cut]]
    return Tag.NOUN


class Thai(RuleLanguage):
    name = "thai"
    clause_pattern = re.compile(_CLAUSE)
    grammar = _GRAMMAR
    stop_words = _GRAMMAR.stop_words

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return _LEXICON

    def _words(self, clause: str) -> list[Piece]:
        """A name that the dictionary lacks comes out of newmm in scraps (เอ็ม, เค), which are joined again."""
        pieces: list[Piece] = []
        for is_scrap, group in groupby(
            _segmenter(self._entries)(clause), lambda piece: self._is_scrap(piece[0])
        ):
            run = list(group)
            pieces += [("".join(word for word, _, _ in run), run[0][1], run[-1][2])] if is_scrap else run
        return pieces

    def _is_scrap(self, word: str) -> bool:
        is_short_thai = len(word) <= _SYLLABLE and "ก" <= word[0] <= "ไ"
        return is_short_thai and word not in self._entries and treebank_tag(word) in ("", "PROPN")

    def _tags(self, words: list[str]) -> list[Tag]:
        return [self._tag(word, after) for word, after in zip(words, [*words[1:], ""], strict=False)]

    def _tag(self, word: str, after: str) -> Tag:
        listed = _GRAMMAR.tags.get(word)
        if word == "ถูก" and (after in _LEXICON.negative or self._tag(after, "") == Tag.VERB):  # the passive
            return Tag.OTHER
        if self.lexicon.polarity(word):
            return Tag.VERB if listed == Tag.VERB else Tag.ADJECTIVE
        if listed:
            return listed
        return _unlisted_tag(word)
