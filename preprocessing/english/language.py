"""English clauses, tokens and opinions."""

import re
from collections.abc import Sequence

from topicmood.preprocessing.extraction import RuleLanguage
from topicmood.preprocessing.language import Tag, Token
from topicmood.preprocessing.lexicon import Lexicon


class English(RuleLanguage):
    name = "english"
    clause_pattern = re.compile(r"[^\s.,;!?][^.,;!?\n]*")
    sentence_pattern = re.compile(r"\S[^\n]*")
    separator = " "

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return Lexicon(frozenset({"good", "great", "love"}), frozenset({"bad", "poor", "slow"}))

    def tokens(self, clause: str) -> Sequence[Token]:
        pieces = [(word[0].lower(), *word.span()) for word in re.finditer(r"\w+", clause)]
        return [
            Token(word, Tag.NEGATION if word in ("not", "ไม่") else Tag.NOUN, *span) for word, *span in pieces
        ]
