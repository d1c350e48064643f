"""English clauses, tokens and opinions."""

import re

from topicmood.preprocessing.english.words import GRAMMAR, LEXICON, normal_spelling, usual_tag
from topicmood.preprocessing.extraction import Piece, RuleLanguage
from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.lexicon import Lexicon

_GAP = r"[^\S\r\n]"
_CHUNK = r"(?:[^\s.,;:!?()…—–-]|(?<=\d)[.,:](?=\d)|(?<=\w)-(?=\w))++"
_CLAUSE = rf"{_CHUNK}(?:{_GAP}++(?!(?i:but|however|although|because)\b){_CHUNK})*+"
# Text that has been through a tokeniser has spaces in its contractions: do n't, it ' s.
_NT = r"\s?n\s?['’]?\s?t\b"
_TOKEN = re.compile(
    rf"""(?P<cannot>(?:can|could)\s?not\b|(?:ca|could){_NT})
    | (?P<not>(?:do|does|did|is|are|was|were|has|have|had|would|should|will|wo|ai)(?:{_NT}|\s+not\b))
    | (?P<be>(?<=\s)['’]\s?(?:s|m|re)\b) | (?P<have>(?<=\s)['’]\s?(?:ve|ll|d)\b)
    | \d+(?:[.,]\d+)+ | [^\W_]+(?:['’][a-z]+)? | (?P<sign>[^\s\ufe0f-])(?P=sign)*""",
    re.VERBOSE | re.IGNORECASE,
)
_BEFORE_NOUN = frozenset(
    {"a", "an", "the", "my", "our", "your", "its", "their", "his", "no", "any", "of", "every"}
)
_SUBJECTS = frozenset({"i", "we", "you", "they", "he", "she"})
_BEFORE_VERB = _SUBJECTS | {"to", "not", "cannot", "never", "can", "will", "would", "could", "should", "it"}
_BEFORE_ADJECTIVE = frozenset({"very", "too", "extremely", "quite", "incredibly", "fairly", "rather"})
_BEFORE_LIKE = _SUBJECTS | {"", "not", "really", "do", "also", "still", "all", "will", "definitely", "to"}
_BEFORE_LIKENESS = frozenset({"exactly", "nearly", "basically", "literally", "mostly"})
_BEFORE_PARTICIPLE = _SUBJECTS | {"not", "never", "have", "it"}


class English(RuleLanguage):
    name = "english"
    clause_pattern = re.compile(_CLAUSE)
    sentence_pattern = re.compile(rf"{_CLAUSE}(?:(?:{_GAP}|[,:()—–-])++{_CLAUSE})*+")
    separator = " "
    grammar = GRAMMAR
    general = GRAMMAR.general
    stop_words = GRAMMAR.stop_words
    adjective_first = True

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return LEXICON

    def _words(self, clause: str) -> list[Piece]:
        return [
            (word["sign"] or word.lastgroup or normal_spelling(word[0]), *word.span())
            for word in _TOKEN.finditer(clause)
        ]

    def _tags(self, words: list[str]) -> list[Tag]:
        padded = ["", *words, ""]
        return [self._tag(*padded[at : at + 3]) for at in range(len(words))]

    def _tag(self, before: str, word: str, after: str) -> Tag:
        if word == "like":  # I like it; it sounds like a toy
            is_verb = before in _BEFORE_LIKE or (before.endswith("ly") and before not in _BEFORE_LIKENESS)
            return Tag.VERB if is_verb and after not in ("a", "an", *_SUBJECTS) else Tag.OTHER
        # Well, it broke; pretty bad
        if word == "well" and not before and after in _SUBJECTS | {"", "it"}:
            return Tag.OTHER
        if (
            word in ("pretty", "super", "so so", "damn")
            and (self.lexicon.polarity(after) or usual_tag(after) != Tag.NOUN)
            and after
        ):
            return Tag.OTHER
        tag = usual_tag(word)
        if self.lexicon.polarity(word):
            return Tag.ADJECTIVE if word not in GRAMMAR.tags or tag == Tag.OTHER else tag
        if word in self.dictionary:
            return Tag.NOUN
        if tag == Tag.VERB and self._stands_as_noun(before, word, after):
            return Tag.NOUN
        if word.endswith("ed") and word not in GRAMMAR.tags and before in _BEFORE_PARTICIPLE:
            return Tag.VERB
        if tag == Tag.NOUN and before in _BEFORE_VERB and word not in GRAMMAR.tags:
            return Tag.VERB
        if tag == Tag.NOUN and before in _BEFORE_ADJECTIVE and word not in GRAMMAR.tags:
            return Tag.ADJECTIVE
        return tag

    def _stands_as_noun(self, before: str, word: str, after: str) -> bool:
        """The wait; great drinks; shipping was."""
        if before in _BEFORE_NOUN:
            return True
        is_described = (
            self.lexicon.polarity(before) and GRAMMAR.tags.get(before, Tag.ADJECTIVE) == Tag.ADJECTIVE
        )
        is_subject = after == "be" and before not in _BEFORE_VERB
        return bool(is_described or is_subject) and word not in self.stop_words and word not in GRAMMAR.links
