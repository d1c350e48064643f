"""What a language gives the rest of the package: clauses, tagged tokens and opinions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import ClassVar, NamedTuple

from topicmood.preprocessing.lexicon import Lexicon

Span = tuple[int, int]


class Tag(StrEnum):
    """The parts of speech that all languages share."""

    NOUN = "n"
    VERB = "v"
    ADJECTIVE = "a"
    ADVERB = "d"
    NEGATION = "neg"
    OTHER = "x"


class Token(NamedTuple):
    """A word in its normal spelling, and where it stands in the text that was passed."""

    word: str
    tag: Tag
    start: int
    end: int


class Opinion(NamedTuple):
    """One judgement in a review.

    Attributes:
        start, end: Its span in the review.
        aspect: What is judged, as written; empty where the review leaves that implicit.
        opinion: The judging words as written, with their negation and degree words.
        head: The judging words in normal spelling, with negation but no degree: 不干净 for 不是很干净.
        polarity: What the lexicon and grammar say, after negation: ±2 sure, ±1 leaning, 0 unknown.
        subject: Terms that hint at the topic. Generic praise and blame are left out.
        mood: Terms that hint at the sentiment.
        theme: The broad subject that the language's word lists give it, such as price; empty if none.
    """

    start: int
    end: int
    aspect: str
    opinion: str
    head: str
    polarity: int
    subject: tuple[str, ...]
    mood: tuple[str, ...]
    theme: str = ""


class Reading(NamedTuple):
    """What the rules make of one clause.

    Attributes:
        opinions: Those that start in the clause.
        remark: Where there is none, what an opinion of the whole clause would be about. It has no judging
            words, and polarity 0.
    """

    start: int
    end: int
    opinions: Sequence[Opinion]
    remark: Opinion | None = None


class Language(ABC):
    """A language's text analysis. Every span counts characters of the text that was passed.

    Args:
        lexicon: Used in place of the bundled one.
        dictionary: Words that the segmenter must keep whole.
    """

    name: ClassVar[str]
    clause_pattern: ClassVar[re.Pattern[str]]
    sentence_pattern: ClassVar[re.Pattern[str]]
    #: What stands between two words of a phrase.
    separator: ClassVar[str] = ""
    #: The theme of praise and blame that name no subject.
    general: ClassVar[str] = ""
    #: Nouns, verbs, adjectives and adverbs that tell neither topic nor sentiment.
    stop_words: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, lexicon: Lexicon | None = None, dictionary: Iterable[str] = ()) -> None:
        self.lexicon = self.bundled_lexicon() if lexicon is None else lexicon
        self.dictionary = tuple(dictionary)

    @classmethod
    @abstractmethod
    def bundled_lexicon(cls) -> Lexicon: ...

    @abstractmethod
    def tokens(self, clause: str) -> Sequence[Token]:
        """The tagged words of one clause."""

    @abstractmethod
    def opinions(self, text: str) -> Sequence[Opinion]:
        """The opinions of one review, in order."""

    def readings(self, text: str) -> list[Reading]:
        """Every clause of one review, in order, for an extractor that has more evidence than the rules."""
        waiting, readings, covered = list(self.opinions(text))[::-1], [], 0
        for start, end in self.clauses(text):
            opinions = []
            while waiting and waiting[-1].start < end:
                opinions.append(waiting.pop())
            if opinions:
                readings.append(Reading(start, end, opinions))
                covered = opinions[-1].end
            elif end > covered:
                readings.append(Reading(start, end, (), self.remark(text, start, end)))
        return readings

    def remark(self, text: str, start: int, end: int) -> Opinion:
        """What a clause that judges nothing is about."""
        tokens = [token for token in self.tokens(text[start:end]) if token.word not in self.stop_words]
        nouns = [token for token in tokens if token.tag == Tag.NOUN]
        aspect = text[start + nouns[0].start : start + nouns[0].end] if nouns else ""
        subject = dict.fromkeys(token.word for token in tokens if token.tag in (Tag.NOUN, Tag.VERB))
        return Opinion(start, end, aspect, "", "", 0, tuple(subject), ())

    def clauses(self, text: str) -> list[Span]:
        return [match.span() for match in self.clause_pattern.finditer(text)]

    def sentences(self, text: str) -> list[Span]:
        """Spans that each hold whole clauses."""
        return [match.span() for match in self.sentence_pattern.finditer(text)]
