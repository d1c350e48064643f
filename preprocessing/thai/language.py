"""Thai clauses, tokens and opinions."""

import re
from functools import cached_property, lru_cache

from topicmood.preprocessing.extraction import Piece, RuleLanguage
from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.thai.segmentation import Segmenter
from topicmood.preprocessing.thai.vocabulary import GRAMMAR, LEXICON, Vocabulary, unlisted_tag

_CHUNK = r"(?:[^\s.,;!?()…]|(?<=\d)[.,](?=\d)|(?<=[ก-ฮ])\.(?=[ก-ฮ]\.))++"
_UNFINISHED = "|".join(f"(?<={word})" for word in ("ไม่", "ไม่มี", "ไม่ใช่", "และ", "กับ", "คือ", "แต่"))
# A space ends a clause, except where spelling asks for one: around Latin words and numbers, before ๆ and และ,
# and after a word that needs another.
_CLAUSE = rf"{_CHUNK}(?:(?:(?<=[A-Za-z\d]) |(?:{_UNFINISHED}) | (?=[A-Za-z\dๆ]|และ)){_CHUNK})*+"


# After a judging word these only round it off: สวยดี, อร่อยหมด.
_AFTER_JUDGEMENT = ("ดี", "หมด")


@lru_cache(maxsize=2)
def _segmenter(entries: frozenset[str], user_words: frozenset[str]) -> Segmenter:
    return Segmenter(Vocabulary(entries, user_words).cut, entries)


class Thai(RuleLanguage):
    name = "thai"
    clause_pattern = re.compile(_CLAUSE)
    # Thai has no full stop. A polite particle, a wider gap or a line break ends a sentence.
    sentence_pattern = re.compile(rf"{_CLAUSE}(?:(?<!ครับ)(?<!ค่ะ)(?<!คะ)(?:, ?| ){_CLAUSE})*+")
    grammar = GRAMMAR
    general = GRAMMAR.general
    stop_words = GRAMMAR.stop_words

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return LEXICON

    @cached_property
    def _segmenter(self) -> Segmenter:
        return _segmenter(self._entries, frozenset(self.dictionary))

    def _words(self, clause: str) -> list[Piece]:
        pieces: list[Piece] = []
        for piece in self._segmenter(clause):
            word, _, end = piece
            if (
                pieces and word == "ๆ" and pieces[-1][0] + word not in self._entries
            ):  # It only repeats a word.
                pieces[-1] = (*pieces[-1][:2], end)
            elif pieces and pieces[-1][0] == "การ" and self._tag(word, "") in (Tag.VERB, Tag.NOUN):
                pieces[-1] = (word if word in GRAMMAR.themes else "การ" + word, pieces[-1][1], end)
            else:
                pieces.append(piece)
        return pieces

    def _tags(self, words: list[str]) -> list[Tag]:
        tags = [self._tag(word, after) for word, after in zip(words, [*words[1:], ""], strict=False)]
        for at in range(1, len(words)):
            if words[at] in _AFTER_JUDGEMENT and self.lexicon.polarity(words[at - 1]):
                tags[at] = Tag.OTHER
        return tags

    def _tag(self, word: str, after: str) -> Tag:
        listed = GRAMMAR.tags.get(word)
        if word == "ถูก" and (after in LEXICON.negative or self._tag(after, "") == Tag.VERB):  # the passive
            return Tag.OTHER
        if word in self.lexicon.positive or word in self.lexicon.negative:
            return Tag.VERB if listed == Tag.VERB else Tag.ADJECTIVE
        return listed or (Tag.NOUN if word in self.dictionary else unlisted_tag(word))
