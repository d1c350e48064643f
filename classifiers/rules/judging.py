"""Which words of a thought judge, and which way, once negation and mood are applied."""

from collections.abc import Sequence
from typing import NamedTuple

from topicmood.classifiers.rules.grammar import Grammar
from topicmood.preprocessing.language import Tag, Token
from topicmood.preprocessing.lexicon import Lexicon

# How many words each rule looks over. The bounds also keep the time linear in a clause's length.
_NEGATION_REACH = 6
_MOOD_REACH = 8
_NEAR = 3


class Cue(NamedTuple):
    """A judging word: `head` is its position, and `first` that of the word that governs it, if any."""

    first: int
    head: int
    polarity: int
    negated: bool = False


class Judge:
    """Finds cues with a language's grammar and the lexicon in use."""

    def __init__(self, grammar: Grammar, lexicon: Lexicon) -> None:
        self._grammar = grammar
        self._lexicon = lexicon
        self._praise = lexicon.polarity(grammar.good)

    def cues(self, tokens: Sequence[Token]) -> list[Cue]:
        """The cues of one thought, in order, none overlapping."""
        found: list[Cue] = []
        at = 0
        while at < len(tokens):
            cue = self._cue_at(tokens, at)
            if cue is None:
                at += 1
                continue
            if found and self._shares_negation(tokens, found[-1], cue):
                cue = self._denied(cue, cue.first)
            found.append(cue)
            at = cue.head + 1
        return [cue if self._is_asserted(tokens, cue) else cue._replace(polarity=0) for cue in found]

    def _cue_at(self, tokens: Sequence[Token], at: int) -> Cue | None:
        if tokens[at].tag == Tag.NEGATION:
            return self._negation(tokens, at)
        if tokens[at].word in self._grammar.wishes:
            return self._wish(tokens, at)
        return self._statement(tokens, at)

    def _statement(self, tokens: Sequence[Token], at: int) -> Cue | None:
        token = tokens[at]
        if token.word in self._grammar.removers:
            for head in range(at + 1, min(at + 1 + _NEAR, len(tokens))):
                if self._strength(tokens[head]) * self._praise < 0:
                    return Cue(at, head, self._praise, negated=True)
        polarity = self._excess(tokens, at) or self._amount(tokens, at) or self._strength(token)
        return Cue(at, at, polarity) if polarity else None

    def _strength(self, token: Token) -> int:
        if token.tag == Tag.OTHER:
            return 0
        return self._lexicon.polarity(token.word) * (1 if token.word in self._grammar.leaning else 2)

    def _excess(self, tokens: Sequence[Token], at: int) -> int:
        beside = at + self._grammar.excess_side
        if tokens[at].tag != Tag.ADJECTIVE or not 0 <= beside < len(tokens):
            return 0
        return -2 * self._praise * (tokens[beside].word in self._grammar.excess)

    def _amount(self, tokens: Sequence[Token], at: int) -> int:
        """High quality is praise and a high price is blame."""
        grammar, word = self._grammar, tokens[at].word
        if size := (word in grammar.much) - (word in grammar.little):
            for noun in (*tokens[at + 1 : at + _NEAR], *reversed(tokens[max(0, at - 1 - _NEAR) : at])):
                if worth := (noun.word in grammar.wanted) - (noun.word in grammar.unwanted):
                    return 2 * size * worth * self._praise
        return 0

    def _negation(self, tokens: Sequence[Token], at: int) -> Cue | None:
        """The judging word that is denied. With none, denying is a faint complaint: does not connect."""
        grammar = self._grammar
        contents: list[int] = []
        heavy = 0
        for head in range(at + 1, min(at + 1 + _NEGATION_REACH, len(tokens))):
            word, tag = tokens[head][:2]
            # Light words pass a negation on, even to a new subject: do not think it works.
            new_statement = word in grammar.subjects and (heavy or not contents)
            if tag == Tag.NEGATION or word in grammar.conjunctions or new_statement:
                break
            if cue := self._statement(tokens, head):
                return self._denied(cue, at)
            if tag not in (Tag.OTHER, Tag.ADVERB):
                contents.append(head)
                heavy += word not in grammar.stop_words
                if heavy > grammar.denied_words:
                    break
        if tokens[at].word in grammar.absences:
            return None
        return Cue(at, contents[0] if contents else at, -self._praise, negated=bool(contents))

    def _denied(self, cue: Cue, first: int) -> Cue:
        # Denying even faint praise is a clear complaint (does not work); denying faint blame says little.
        strength = 2 if cue.polarity == self._praise else 1
        return Cue(first, cue.head, -strength * cue.polarity, negated=not cue.negated)

    def _wish(self, tokens: Sequence[Token], at: int) -> Cue:
        for head in range(at + 1, min(at + 1 + _MOOD_REACH, len(tokens))):
            if strength := self._strength(tokens[head]):
                return Cue(at, head, -self._praise, negated=strength * self._praise > 0)
        return Cue(at, at, -self._praise)

    def _shares_negation(self, tokens: Sequence[Token], before: Cue, cue: Cue) -> bool:
        joined = cue.head == before.head + 2 and tokens[cue.head - 1].word in self._grammar.alternatives
        return joined and before.negated and not cue.negated

    def _is_asserted(self, tokens: Sequence[Token], cue: Cue) -> bool:
        before = (token.word for token in tokens[max(0, cue.first - _MOOD_REACH) : cue.first])
        after = (token.word for token in tokens[cue.head + 1 : cue.head + _NEAR])
        return self._grammar.conditions.isdisjoint(before) and self._grammar.questions.isdisjoint(after)
