"""Reviews as numbers: counts of n-grams and opinions, the lexicon's verdict, and the encoder's vectors."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topicmood.classifiers.base import TextEstimator, tokens_of
from topicmood.classifiers.ngrams import NGrams
from topicmood.classifiers.sentiment_words import opinion_terms
from topicmood.classifiers.vectors import SentenceVectors
from topicmood.preprocessing.encoder.source import EncoderName, Unavailable, find_encoder
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.lexicon import Lexicon

_STRETCH = re.compile(r"(\D)\1{3,}")
_DISTANCES = (2, 3, 4)


class _Reading(NamedTuple):
    """One review, as the language reads it."""

    text: str
    words: list[str]
    opinions: list[str]
    clauses: list[str]
    summary: list[float]


def _read(text: str, language: Language) -> _Reading:
    clauses = [_plain(text[start:end]) for start, end in language.clauses(text)] or [""]
    opinions = language.opinions(text) if language.lexicon != Lexicon() else []
    polarities = np.array([opinion.polarity for opinion in opinions] or [0])
    praise, blame = polarities.clip(min=0).sum(), -polarities.clip(max=0).sum()
    plain = _plain(text)
    summary = [*np.log1p([len(plain), praise, blame]), (praise - blame) / (praise + blame + 2)]
    tokens = tokens_of(text, language)
    terms = [""]  # In every review, so that there is a term even where there is no opinion.
    for each in opinions:
        terms += [f"{term} {each.polarity}" for term in ("", each.head, *each.subject)] + [*each.mood]
    terms += opinion_terms(opinions, tokens)
    return _Reading(plain, [token.word for token in tokens], terms, clauses, summary)


def _plain(text: str) -> str:
    return " ".join(_STRETCH.sub(r"\1\1\1", text.lower()).split())


@dataclass
class Counts:
    """A row for each review. But `clauses` has one for each clause, and `sizes` tells how many a review has.

    Without an encoder, `vectors` has no column.
    """

    characters: sparse.csr_matrix
    words: sparse.csr_matrix
    opinions: sparse.csr_matrix
    clauses: sparse.csr_matrix
    sizes: np.ndarray
    summary: np.ndarray
    vectors: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Counts":
        sizes = self.sizes[rows]
        shifts = np.cumsum(self.sizes)[rows] - np.cumsum(sizes)
        clauses = self.clauses[np.arange(sizes.sum()) + np.repeat(shifts, sizes)]
        terms = self.characters[rows], self.words[rows], self.opinions[rows]
        return Counts(*terms, clauses, sizes, self.summary[rows], self.vectors[rows])

    def both(self) -> sparse.csr_matrix:
        return sparse.hstack([self.characters, self.words], format="csr")


class CountingEstimator(TextEstimator):
    """An estimator that learns from `Counts`. Files of format 1 lack the two attributes below."""

    encoder: EncoderName = None
    vectors_: SentenceVectors | None = None

    def _fit_counts(self, texts: Sequence[str], encoder: str | None) -> Counts:
        readings = self._read(texts)
        # A Chinese character is a syllable. Letters need longer runs, and mean nothing in distant pairs.
        longest, distances = (3, _DISTANCES) if self.language_ == "chinese" else (5, ())
        self.characters_ = NGrams([each.text for each in readings], longest, distances)
        self.words_ = NGrams([each.words for each in readings], 2, _DISTANCES)
        self.opinions_ = NGrams([each.opinions for each in readings], 1)
        self.clauses_ = NGrams([clause for each in readings for clause in each.clauses], longest)
        self.vectors_ = SentenceVectors(encoder) if encoder else None
        return self._count(readings, self.vectors_ and self.vectors_.fit_transform(texts))

    def _counts(self, texts: Sequence[str]) -> Counts:
        return self._count(self._read(texts), self.vectors_ and self.vectors_.transform(texts))

    def _encoder_at_hand(self) -> str | None:
        try:
            found = find_encoder(self.encoder)
        except Unavailable as error:
            logging.getLogger("topicmood").warning("%s Training goes on without an encoder.", error)
            return None
        return found.name if found else None

    def _read(self, texts: Sequence[str]) -> list[_Reading]:
        return [_read(text, language) for text, language in self._with_languages(texts)]

    def _count(self, readings: Sequence[_Reading], vectors: np.ndarray | None) -> Counts:
        return Counts(
            self.characters_.count([each.text for each in readings]),
            self.words_.count([each.words for each in readings]),
            self.opinions_.count([each.opinions for each in readings]),
            self.clauses_.count([clause for each in readings for clause in each.clauses]),
            np.array([len(each.clauses) for each in readings]),
            np.array([each.summary for each in readings]),
            np.zeros((len(readings), 0)) if vectors is None else vectors,
        )
