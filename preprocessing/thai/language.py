"""Thai clauses, tokens and opinions."""

import re
from functools import lru_cache

from topicmood.preprocessing.extraction import Piece, RuleLanguage
from topicmood.preprocessing.grammar import read_grammar, read_lexicon
from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.thai.segmentation import DATA, Segmenter, usual_tag

_GRAMMAR = read_grammar(DATA)
_LEXICON = read_lexicon(DATA)
_COARSE = {
    "NOUN": Tag.NOUN,
    "PROPN": Tag.NOUN,
    "": Tag.NOUN,
    "VERB": Tag.VERB,
    "ADJ": Tag.ADJECTIVE,
    "ADV": Tag.ADVERB,
}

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
    hiding = {opening + word for opening in openings for word in judging}
    hiding |= {word + degree for word in judging for degree in _GRAMMAR.degree}
    return Segmenter(entries, lambda word: word.startswith("ไม่") or word in hiding)


class Thai(RuleLanguage):
    name = "thai"
    clause_pattern = re.compile(_CLAUSE)
    # Thai has no full stop. A polite particle, a wider gap or a line break ends a sentence.
    sentence_pattern = re.compile(rf"{_CLAUSE}(?:(?<!ครับ)(?<!ค่ะ)(?<!คะ)(?:, ?| ){_CLAUSE})*+")
    grammar = _GRAMMAR
    stop_words = _GRAMMAR.stop_words

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return _LEXICON

    def _words(self, clause: str) -> list[Piece]:
        return _segmenter(self._entries)(clause)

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
        if len(word) < 2 or not word[0].isalpha():
            return Tag.OTHER
        return (
            Tag.NOUN if word.isascii() or word in self.dictionary else _COARSE.get(usual_tag(word), Tag.OTHER)
        )
