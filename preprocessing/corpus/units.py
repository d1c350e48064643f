"""The four ways to cut a review into units: words, pairs, sentences and opinions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from topicmood.preprocessing.corpus.pairs import match_pairs
from topicmood.preprocessing.language import Language, Opinion, Tag, Token
from topicmood.preprocessing.opinions.extractor import Cells, Extractor
from topicmood.preprocessing.opinions.negation import denials

#: Between the aspect and the opinion in a pair's symbol.
PAIR_MARK = "–"

_CONTENT = (Tag.NOUN, Tag.VERB, Tag.ADJECTIVE)


class Unit(NamedTuple):
    start: int
    end: int
    bags: tuple[Sequence[str], ...]


class Passage(NamedTuple):
    """A stretch of a review that gets one topic and one sentiment in the results."""

    start: int
    end: int
    aspect: str
    opinion: str
    head: str
    polarity: int
    units: Sequence[Unit]


class Term(NamedTuple):
    symbol: str
    start: int
    end: int
    polarity: int


class Cutter:
    """Cuts reviews into passages, and notes in `polarity` what the lexicon says of each symbol."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.polarity: dict[str, int] = {}

    def words(self, text: str) -> Iterator[Passage]:
        for start, end in self.language.clauses(text):
            if terms := self._terms(text, start, end):
                units = [Unit(term.start, term.end, ((term.symbol,),)) for term in terms]
                yield Passage(start, end, "", text[start:end], "", _leaning(terms), units)

    def pairs(self, text: str) -> Iterator[Passage]:
        for offset, clause_end in self.language.clauses(text):
            clause = text[offset:clause_end]
            for aspect, opinion in match_pairs(self._content(clause)):
                head = self.language.separator.join(token.word for token in opinion)
                symbol = f"{aspect.word}{PAIR_MARK}{head}"
                polarity = self.polarity[symbol] = _leaning(list(self._negated(opinion, offset)))
                start = offset + min(aspect.start, opinion[0].start)
                end = offset + max(aspect.end, opinion[-1].end)
                written = clause[aspect.start : aspect.end], clause[opinion[0].start : opinion[-1].end]
                yield Passage(start, end, *written, head, polarity, [Unit(start, end, ((symbol,),))])

    def sentences(self, text: str) -> Iterator[Passage]:
        for first, last in self.language.sentences(text):
            spans = self.language.clauses(text[first:last])
            clauses = [self._terms(text, first + start, first + end) for start, end in spans]
            for terms in _one_sided(clauses):
                start, end = terms[0].start, terms[-1].end
                unit = Unit(start, end, ([term.symbol for term in terms],))
                yield Passage(start, end, "", text[start:end], "", _leaning(terms), [unit])

    def _content(self, clause: str) -> list[Token]:
        stop_words = self.language.stop_words
        return [
            token
            for token in self.language.tokens(clause)
            if token.tag == Tag.NEGATION
            or token.word not in stop_words
            or self.language.lexicon.polarity(token.word)
        ]

    def _terms(self, text: str, start: int, end: int) -> list[Term]:
        terms = list(self._negated(self._content(text[start:end]), start))
        self.polarity.update((term.symbol, term.polarity) for term in terms if term.polarity)
        return terms

    def _negated(self, tokens: Sequence[Token], offset: int) -> Iterator[Term]:
        """Nouns, verbs, adjectives and lexicon words, each negation joined to the word that it negates."""
        lexicon = self.language.lexicon
        heads = [
            at
            for at, token in enumerate(tokens)
            if token.tag in _CONTENT or (token.tag != Tag.NEGATION and lexicon.polarity(token.word))
        ]
        denied = denials(self.language, tokens, heads)
        for at in heads:
            word, _, start, end = tokens[at]
            if negation := denied.get(at):
                phrase = f"{negation.word}{self.language.separator}{word}"
                listed = lexicon.polarity(phrase)
                symbol = phrase if listed else f"{negation.word}_{word}"
                yield Term(symbol, offset + negation.start, offset + end, listed or -lexicon.polarity(word))
            else:
                yield Term(word, offset + start, offset + end, lexicon.polarity(word))


class UnitKind(NamedTuple):
    """`cut` is None for opinions, which the extractor finds."""

    cut: Callable[[Cutter, str], Iterator[Passage]] | None
    bags: tuple[str, ...]


UNITS = {
    "words": UnitKind(Cutter.words, ("term",)),
    "pairs": UnitKind(Cutter.pairs, ("term",)),
    "sentences": UnitKind(Cutter.sentences, ("term",)),
    "opinions": UnitKind(None, ("term", "mood", "theme")),
}


class Cut(NamedTuple):
    """Each review's passages, what the lexicons say of their symbols, and the extractor's vectors by unit."""

    passages: list[Iterable[Passage]]
    polarity: dict[str, int]
    vectors: dict[str, np.ndarray]


def cut_reviews(
    extractor: Extractor, unit: str, texts: Sequence[str], languages: Sequence[str], cells: Sequence[Cells]
) -> Cut:
    """`languages` has the name of each review's."""
    if (cut := UNITS[unit].cut) is None:
        opinions, vectors = extractor.read(texts, languages, cells)
        return Cut([map(_passage_of, found) for found in opinions], {}, vectors)
    cutters = {name: Cutter(extractor.languages[name]) for name in dict.fromkeys(languages)}
    passages: list[Iterable[Passage]] = [
        list(cut(cutters[name], text)) for text, name in zip(texts, languages, strict=True)
    ]
    polarity = {symbol: side for each in cutters.values() for symbol, side in each.polarity.items()}
    return Cut(passages, polarity, {})


def _passage_of(found: Opinion) -> Passage:
    unit = Unit(found.start, found.end, (found.subject, found.mood, (found.theme,) if found.theme else ()))
    return Passage(found.start, found.end, found.aspect, found.opinion, found.head, found.polarity, [unit])


def _leaning(terms: Sequence[Term]) -> int:
    balance = sum(term.polarity for term in terms)
    return (balance > 0) - (balance < 0)


def _one_sided(clauses: Sequence[Sequence[Term]]) -> Iterator[list[Term]]:
    """A sentence, cut wherever its lexicon words change sides.

    ASUM gives a sentence that has both praise and blame no probability at all, and cutting it loses no word.
    """
    piece: list[Term] = []
    side = last_sided = 0
    for clause in clauses:
        clause_start = len(piece)
        for term in clause:
            if term.polarity * side < 0:
                cut = max(clause_start, last_sided + 1)
                yield piece[:cut]
                piece, clause_start = piece[cut:], 0
            if term.polarity:
                side, last_sided = term.polarity, len(piece)
            piece.append(term)
    if piece:
        yield piece
