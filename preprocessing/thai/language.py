"""Thai clauses, tokens and opinions."""

import re
from collections.abc import Sequence

from topicmood.preprocessing.extraction import RuleLanguage
from topicmood.preprocessing.language import Tag, Token
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.thai.segmentation import Segmenter

_segmenter = Segmenter()


class Thai(RuleLanguage):
    name = "thai"
    clause_pattern = re.compile(r"\S+")
    sentence_pattern = re.compile(r"\S[^\n]*")
    separator = ""

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return Lexicon(frozenset({"ดี", "อร่อย", "ชอบ"}), frozenset({"แย่", "แพง", "ช้า"}))

    def tokens(self, clause: str) -> Sequence[Token]:
        pieces = _segmenter(clause)
        return [
            Token(word, Tag.NEGATION if word in ("not", "ไม่") else Tag.NOUN, *span) for word, *span in pieces
        ]
