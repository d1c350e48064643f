"""Languages that are read by their words, their parts of speech and a `Grammar`."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import ClassVar

from topicmood.preprocessing.grammar import EMOJI
from topicmood.preprocessing.language import Tag, Token
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.opinions.order import ADJECTIVE_FIRST, ADJECTIVE_LAST, WordOrder
from topicmood.preprocessing.opinions.parser import Phrase
from topicmood.preprocessing.opinions.review import ParsedLanguage
from topicmood.preprocessing.opinions.roles import Clause

#: A word in normal spelling, with its span.
Piece = tuple[str, int, int]

_ROLES_OF_TAGS = {Tag.VERB: "v", Tag.ADJECTIVE: "a", Tag.ADVERB: "F", Tag.NEGATION: "G", Tag.OTHER: "x"}


class RuleLanguage(ParsedLanguage):
    """A language that gives its words, their tags and a `Grammar`, and gets opinions in return."""

    #: Whether an adjective may stand before its noun.
    adjective_first: ClassVar[bool] = False

    def __init__(self, lexicon: Lexicon | None = None, dictionary: Iterable[str] = ()) -> None:
        super().__init__(lexicon, dictionary)
        self._entries = self.lexicon.positive | self.lexicon.negative | frozenset(self.dictionary)
        self._entries |= {*self.grammar.tags, *self.grammar.implied, *self.grammar.roles}
        spelled = {entry: tuple(word for word, _, _ in self._words(entry)) for entry in sorted(self._entries)}
        # An entry is found by its words in normal spelling, and keeps the spelling that the lexicon knows.
        self._phrases = {words: entry for entry, words in spelled.items() if words}
        self._phrases |= {(entry,): entry for entry, words in spelled.items() if words == (entry,)}
        self._longest: dict[str, int] = {}
        for words in self._phrases:
            self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    @abstractmethod
    def _words(self, clause: str) -> list[Piece]:
        """The words of a clause, before those of a phrase are joined."""

    @abstractmethod
    def _tags(self, words: list[str]) -> list[Tag]:
        """The part of speech of each word of a clause."""

    def tokens(self, clause: str) -> Sequence[Token]:
        pieces = list(self._joined(self._words(clause)))
        tags = self._tags([word for word, _, _ in pieces])
        return [Token(word, tag, start, end) for (word, start, end), tag in zip(pieces, tags, strict=True)]

    def _joined(self, pieces: list[Piece]) -> Iterator[Piece]:
        words = tuple(word for word, _, _ in pieces)
        at = 0
        while at < len(words):
            length = min(self._longest.get(words[at], 1), len(words) - at)
            while length > 1 and words[at : at + length] not in self._phrases:
                length -= 1
            word = self._phrases.get(words[at : at + length], words[at])
            yield word, pieces[at][1], pieces[at + length - 1][2]
            at += length

    @property
    def _order(self) -> WordOrder:
        return ADJECTIVE_FIRST if self.adjective_first else ADJECTIVE_LAST

    def _clause(self, text: str) -> Clause:
        words, tags, starts, ends = tuple(zip(*self.tokens(text), strict=True)) or [()] * 4
        return Clause(words, self._order.settle("".join(map(self._role, words, tags))), starts, ends)

    @cached_property
    def _role(self) -> Callable[[str, Tag], str]:
        return lru_cache(maxsize=1 << 16)(self._role_of)

    def _role_of(self, word: str, tag: Tag) -> str:
        grammar = self.grammar
        is_amount = word in grammar.much or word in grammar.little
        if self._judge.sides.get(word) and tag != Tag.OTHER:
            return "I" if word in EMOJI else "j" if word in grammar.guarded else "J"
        if tag != Tag.NOUN and word in grammar.roles:
            is_after = word in grammar.excess and grammar.excess_side > 0
            return "S" if is_after else grammar.roles[word]
        if (word in grammar.wanted or word in grammar.unwanted) and word not in self.stop_words:
            return "w"
        if word in grammar.people:
            return "P"
        if tag == Tag.NOUN:
            return "p" if word in self.stop_words else "N" if grammar.theme(word) else "n"
        if word in grammar.subjects:
            return "p"
        return "M" if is_amount else "m" if word[0].isdigit() else _ROLES_OF_TAGS[tag]

    def _terms(
        self, clause: Clause, span: range, aspect: Sequence[str], phrase: Phrase, head: str
    ) -> tuple[tuple[str, ...], str]:
        grammar, named = self.grammar, [*aspect]
        for at in span:
            word, role = clause.words[at], clause.roles[at]
            if (word in grammar.implied and role != "x") or (role in "nNPv" and self._is_topical(word)):
                named.append(word)
        subject = tuple(dict.fromkeys(grammar.implied.get(word, word) for word in named))
        # Bare praise and blame get a topic of their own, and leave the others sharp.
        theme = next(filter(None, map(grammar.themes.get, subject)), "" if subject else grammar.general)
        return subject or (head,), theme

    def _is_topical(self, word: str) -> bool:
        return word not in self.stop_words and word not in self._judge.sides
