"""Text in any language whose words are already separated by spaces."""

import re
from collections.abc import Sequence

from topicmood.classifiers.rules.extraction import RuleLanguage
from topicmood.classifiers.rules.grammar import Grammar
from topicmood.classifiers.rules.judging import Cue
from topicmood.preprocessing.extraction import Piece
from topicmood.preprocessing.language import Opinion, Tag, Token
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.support.errors import InputError

_STOPS = r".!?;…。！？；।؟"
_PAUSES = r",:，、：،()（）\"“”«»„¡¿"
_WORD = re.compile(rf"(?:[^\s{_STOPS}{_PAUSES}]|(?<=\d)[.,:](?=\d))++")
_CLAUSE = rf"{_WORD.pattern}(?:[^\S\r\n]++{_WORD.pattern})*+"
# Negations that come before the word they deny. Where they follow it, the lexicon can list the phrase.
_NEGATIONS = (
    "not no never don't doesn't didn't isn't wasn't can't won't n't "
    "不 没 没有 不是 不太 不够 沒 沒有 ไม่ ไม่ค่อย ไม่ได้ 안 못 "
    "pas jamais nicht kein keine nie nunca não non niet geen inte ikke не нет "
    "không chẳng tidak tak bukan لا ليس"
)
# The commonest function words of widely used languages, which would otherwise head every topic.
_FUNCTION_WORDS = (
    "the a an is are was it i to of and in for this that very "
    "le la les un une des du de est et je il très pour avec ce qui que en mais "
    "el los las una es y muy pero por para del con se o os um uma é e muito com do da di che è molto per "
    "der die das ein eine ist und ich sehr mit zu aber auch het een и в на что это очень но я с "
    "yang dan ini sangat dengan saya là và rất của 的 了 是 很 也 我 ที่ มาก ครับ ค่ะ は が を に の で です ます"
)


class Tokenised(RuleLanguage):
    """With no parts of speech to go by, every clause is an opinion."""

    name = "tokenised"
    clause_pattern = re.compile(_CLAUSE)
    separator = " "
    grammar = Grammar(negation="¬", negations=frozenset(_NEGATIONS.split()))
    stop_words = frozenset(_FUNCTION_WORDS.split())

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return Lexicon()

    def opinions(self, text: str) -> Sequence[Opinion]:
        if not (self.lexicon.positive or self.lexicon.negative):
            raise InputError(
                "Tokenised text has no built-in lexicon: give your lists of positive and negative words."
            )
        return super().opinions(text)

    def _words(self, clause: str) -> list[Piece]:
        return [(word[0].lower(), *word.span()) for word in _WORD.finditer(clause)]

    def _tags(self, words: list[str]) -> list[Tag]:
        return [self._tag(word) for word in words]

    def _tag(self, word: str) -> Tag:
        if self.lexicon.polarity(word):
            return Tag.ADJECTIVE
        if word in self.grammar.negations:
            return Tag.NEGATION
        return Tag.NOUN if any(map(str.isalpha, word)) else Tag.OTHER

    def _unknown_cues(self, thought: list[Token]) -> list[Cue]:
        return [Cue(at, at, 0) for at, token in enumerate(thought) if token.tag == Tag.NOUN][-1:]
