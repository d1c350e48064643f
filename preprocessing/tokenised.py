"""Text in any language whose words are already separated by spaces."""

import re
from itertools import pairwise

from topicmood.preprocessing.extraction import Piece, RuleLanguage
from topicmood.preprocessing.grammar import Grammar
from topicmood.preprocessing.language import Opinion, Tag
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
    """With no parts of speech to go by, every clause is an opinion and none names an aspect."""

    name = "tokenised"
    clause_pattern = re.compile(_CLAUSE)
    sentence_pattern = re.compile(rf"{_CLAUSE}(?:(?:[^\S\r\n]|[{_PAUSES}])++{_CLAUSE})*+")
    separator = " "
    adjective_first = True
    grammar = Grammar(negation="¬", negations=frozenset(_NEGATIONS.split()))
    general = grammar.general
    stop_words = frozenset(_FUNCTION_WORDS.split())

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return Lexicon()

    def opinions(self, text: str) -> list[Opinion]:
        if not (self.lexicon.positive or self.lexicon.negative):
            raise InputError(
                "Tokenised text has no built-in lexicon: give your lists of positive and negative words."
            )
        found = []
        for start, end in self.clauses(text):
            clause = text[start:end]
            for opinion in super().opinions(clause) or self._unjudged(clause):
                found.append(
                    opinion._replace(start=start + opinion.start, end=start + opinion.end, aspect="")
                )
        # A span takes in the nouns beside it, which may lie past the next judgement.
        for at, (opinion, following) in enumerate(pairwise(found)):
            before = text[opinion.start : following.start].rstrip()
            if following.start < opinion.end < following.end and opinion.opinion in before:
                found[at] = opinion._replace(end=opinion.start + len(before))
        return found

    def _unjudged(self, clause: str) -> list[Opinion]:
        """A lexicon of one's own has gaps, so the model gets the other clauses too, with unknown polarity."""
        nouns = [token for token in self.tokens(clause) if token.tag == Tag.NOUN]
        return [
            self.remark(clause, 0, len(clause))._replace(
                opinion=clause[last.start : last.end], head=last.word, mood=(last.word,)
            )
            for last in nouns[-1:]
        ]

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
