"""Opinion extraction for the languages whose opinions follow from word classes and word order.

A clause is cut into thoughts at words such as "but", and a thought into one opinion for each group of
judging words.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import ClassVar

from topicmood.classifiers.rules.grammar import Grammar
from topicmood.classifiers.rules.judging import Cue, Judge
from topicmood.preprocessing.extraction import Piece
from topicmood.preprocessing.language import Language, Opinion, Tag, Token
from topicmood.preprocessing.lexicon import Lexicon

_ASPECT_REACH = 8
_LONGEST_REMARK = 40


class RuleLanguage(Language):
    """A language that gives its words, their tags and a `Grammar`, and gets opinions in return."""

    grammar: ClassVar[Grammar]
    #: Whether an adjective may stand before its noun.
    adjective_first: ClassVar[bool] = False

    def __init__(self, lexicon: Lexicon | None = None) -> None:
        super().__init__(lexicon)
        self._judge = Judge(self.grammar, self.lexicon)
        self._entries = self.lexicon.positive | self.lexicon.negative
        self._entries |= {*self.grammar.tags, *self.grammar.implied}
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

    def opinions(self, text: str) -> Sequence[Opinion]:
        thoughts = list(self._thoughts(text))
        found: list[Opinion] = []
        for previous, thought in pairwise([[], *thoughts]):
            if found and thought[0].word in self.grammar.contrasts and found[-1].end > previous[0].start:
                found[-1] = found[-1]._replace(polarity=max(-1, min(1, found[-1].polarity)))
            cues = self._judge.cues(thought) or self._unknown_cues(thought)
            for extent, group in self._groups(thought, cues):
                opinion = self._opinion(text, thought, extent, group)
                if not opinion.subject:  # The battery is old and weak; As for the battery, it is weak
                    context = thought[max(0, extent.start - _ASPECT_REACH) : extent.start]
                    opinion = opinion._replace(subject=self._subject(context or previous[-_ASPECT_REACH:]))
                found.append(opinion)
        found = found or self._remark(text, list(islice(chain(*thoughts), _LONGEST_REMARK)))
        return [each if each.subject else each._replace(subject=(each.head,)) for each in found]

    def _thoughts(self, text: str) -> Iterator[list[Token]]:
        """The tokens of each clause, with spans in `text`, cut before each word that starts a new thought."""
        grammar = self.grammar
        for offset, end in self.clauses(text):
            thought: list[Token] = []
            for word, tag, start, stop in self.tokens(text[offset:end]):
                if thought and (word in grammar.contrasts or word in grammar.subordinators):
                    yield thought
                    thought = []
                thought.append(Token(word, tag, offset + start, offset + stop))
            if thought:
                yield thought

    def _unknown_cues(self, thought: list[Token]) -> list[Cue]:
        """An adjective beside a degree word judges, although the lexicon cannot say which way."""
        for at, token in enumerate(thought):
            beside = thought[max(0, at - 1) : at + 2]
            if token.tag == Tag.ADJECTIVE and any(near.word in self.grammar.degree for near in beside):
                return [Cue(at, at, 0)]
        return []

    def _groups(self, thought: list[Token], cues: list[Cue]) -> Iterator[tuple[range, list[Cue]]]:
        """The cues that make one opinion, with the positions of its words."""
        first, group = 0, cues[:1]
        for before, cue in pairwise(cues):
            between = range(before.head + 1, cue.first)
            joints = [at for at in between if thought[at].word in self.grammar.conjunctions]
            nouns = [at for at in between if self._is_aspect(thought[at])]
            if joints:
                yield range(first, joints[-1]), group
                first, group = joints[-1] + 1, []
            elif nouns:
                # The nouns go with the earlier cue only where that one looks forward for its aspect.
                cut = nouns[-1] + 1 if self._looks_forward(thought, before.head) else nouns[0]
                yield range(first, cut), group
                first, group = cut, []
            group.append(cue)
        if group:
            yield range(first, len(thought)), group

    def _looks_forward(self, thought: list[Token], head: int) -> bool:
        """Whether the judged thing follows the judging word, as in "love the screen" and "great screen"."""
        if thought[head].tag == Tag.VERB:
            return True
        return self.adjective_first and head + 1 < len(thought) and thought[head + 1].tag == Tag.NOUN

    def _opinion(self, text: str, thought: list[Token], extent: range, cues: list[Cue]) -> Opinion:
        # The surest cue speaks for the group. Of two equally sure ones the later is the point: terribly good.
        cue = max(reversed(cues), key=lambda cue: abs(cue.polarity))
        first, last = cue.first, cue.head
        while first - 1 in extent and self._is_degree(thought[first - 1]):
            first -= 1
        while last + 1 in extent and self._is_degree(thought[last + 1]) and not self.adjective_first:
            last += 1
        tokens = thought[extent.start : extent.stop]
        negated = {other.head for other in cues if other.negated}
        words = {at: self._denied(thought[at].word) if at in negated else thought[at].word for at in extent}
        # Nouns would teach the model that a subject is good or bad in itself, and outvote the judging word.
        mood = (words[at] for at in extent if at == cue.head or thought[at].tag != Tag.NOUN)
        return Opinion(
            start=tokens[0].start,
            end=tokens[-1].end,
            aspect="",
            opinion=text[thought[first].start : thought[last].end],
            head=words[cue.head],
            polarity=cue.polarity,
            subject=self._subject(tokens),
            mood=tuple(dict.fromkeys(mood)),
        )

    def _remark(self, text: str, tokens: list[Token]) -> list[Opinion]:
        """A review with no judging word is one opinion of unknown polarity: its other words may tell."""
        contents = [
            token
            for token in tokens
            if token.word[0].isalpha()
            and self.grammar.tags.get(token.word) != Tag.OTHER
            and not self._is_degree(token)
        ]
        if not contents:
            return []
        head = next((token for token in contents if token.tag in (Tag.VERB, Tag.ADJECTIVE)), contents[-1])
        mood = tuple(dict.fromkeys(token.word for token in tokens))
        written = text[head.start : head.end]
        return [
            Opinion(tokens[0].start, tokens[-1].end, "", written, head.word, 0, self._subject(tokens), mood)
        ]

    def _denied(self, word: str) -> str:
        return f"{self.grammar.negation}{self.separator}{word}"

    def _is_degree(self, token: Token) -> bool:
        return token.word in self.grammar.degree or token.word in self.grammar.excess

    def _is_topical(self, word: str) -> bool:
        return word not in self.stop_words and not self.lexicon.polarity(word)

    def _is_aspect(self, token: Token) -> bool:
        return token.tag == Tag.NOUN and self._is_topical(token.word)

    def _subject(self, tokens: Sequence[Token]) -> tuple[str, ...]:
        terms = []
        for token in tokens:
            if token.word in self.grammar.implied and token.tag != Tag.OTHER:
                terms.append(self.grammar.implied[token.word])
            elif token.tag in (Tag.NOUN, Tag.VERB) and self._is_topical(token.word):
                terms.append(token.word)
        return tuple(dict.fromkeys(terms))
