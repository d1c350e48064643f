"""Any language that has no rules here. It gives clauses and terms, and leaves the judging to the encoder."""

import re
from collections.abc import Sequence
from pathlib import Path

import regex

from topicmood.preprocessing.language import Language, Opinion, Tag, Token
from topicmood.preprocessing.lexicon import Lexicon

_STOPS = r".!?;…。！？；।؟\r\n"
_PAUSES = r",:，、：،()（）–—"
# Punctuation inside a number ends nothing.
_INSIDE = rf"(?:[^{_STOPS}{_PAUSES}]|(?<=\d)[.,:](?=\d))"
_CLAUSE = rf"(?=\S){_INSIDE}+(?<=\S)"
# Japanese has no spaces, but its nouns are runs of kanji or katakana, with grammar in hiragana between.
_WORD = regex.compile(
    r"[\p{Han}]+|[\p{Katakana}ー]{2,}|\p{Hiragana}+"
    r"|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]+",
    regex.V1,
)
_GRAMMAR = regex.compile(r"\p{Hiragana}+|[\p{Latin}\p{Cyrillic}\p{Greek}]{1,2}")
# A lone kanji is mostly a verb's stem, unless a particle follows.
_PARTICLE = re.compile("[はがもをのにでと]")
_FUNCTION_WORDS = Path(__file__).with_name("data") / "function_words.txt"


class Other(Language):
    name = "other"
    clause_pattern = re.compile(_CLAUSE)
    sentence_pattern = re.compile(rf"{_CLAUSE}(?:(?:[^\S\r\n]|[{_PAUSES}])++{_CLAUSE})*+")
    separator = " "
    general = "general"
    stop_words = frozenset(re.sub("#.*", "", _FUNCTION_WORDS.read_text(encoding="utf-8")).split())

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return Lexicon()

    def tokens(self, clause: str) -> Sequence[Token]:
        """With no parts of speech to go by, every word of content counts as a noun."""
        return [
            Token(word[0].lower(), Tag.NOUN if self._has_content(word) else Tag.OTHER, *word.span())
            for word in _WORD.finditer(clause)
        ]

    def opinions(self, text: str) -> Sequence[Opinion]:
        """The clauses that have a word of the user's lists. Negation is not read, so these only lean."""
        found = []
        for start, end in self.clauses(text) if self.lexicon.positive or self.lexicon.negative else ():
            for word, _, first, last in self.tokens(text[start:end]):
                if side := self.lexicon.polarity(word):
                    written = text[start + first : start + last]
                    found.append(
                        self.remark(text, start, end)._replace(opinion=written, head=word, polarity=side)
                    )
                    break
        return found

    def remark(self, text: str, start: int, end: int) -> Opinion:
        """Its aspect is a word marked as a noun: by a capital inside the clause, or by a particle."""
        clause = text[start:end]
        words = [token for token in self.tokens(clause) if token.tag == Tag.NOUN]
        written = [clause[token.start : token.end] for token in words]
        nouns = (
            word
            for word, token in zip(written, words, strict=True)
            if (word.istitle() and token.start) or _PARTICLE.match(clause, token.end)
        )
        return Opinion(
            start, end, next(nouns, ""), "", "", 0, tuple(dict.fromkeys(t.word for t in words)), ()
        )

    def _has_content(self, word: regex.Match[str]) -> bool:
        if word[0].lower() in self.stop_words or _GRAMMAR.fullmatch(word[0]):
            return False
        return len(word[0]) > 1 or _PARTICLE.match(word.string, word.end()) is not None
