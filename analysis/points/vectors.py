"""Sayings as vectors: the encoder's meaning, beside their words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.points.words import PART, SCALE

# The encoder joins paraphrases, and the words keep "stale dishes" from "few dishes".
_SHARE_OF_WORDS = 0.38
# What a word weighs, against its rarity, by its first character.
_KINDS = {SCALE: 1.4, PART: 0.8}
# A word that nobody else uses links nothing, but shows that the saying is about something more.
_UNKNOWN_WEIGHT = 2.0
_FEW = 5


@dataclass(frozen=True)
class Vectors:
    """Rows in two parts, whose products add."""

    meaning: np.ndarray
    words: csr_array

    def __len__(self) -> int:
        return len(self.meaning)

    def __getitem__(self, rows: np.ndarray | slice) -> "Vectors":
        return Vectors(self.meaning[rows], self.words[rows])

    def __matmul__(self, other: "Vectors") -> np.ndarray:
        products = (self.words @ other.words.T).toarray()
        return np.add(products, self.meaning @ other.meaning.T, out=products)

    def then(self, other: "Vectors") -> "Vectors":
        """The other's vocabulary may go on where ours ends."""
        words = self.words.copy()
        words.resize(len(self), other.words.shape[1])
        return Vectors(np.vstack([self.meaning, other.meaning]), vstack([words, other.words], "csr"))

    def means(self, labels: np.ndarray) -> "Vectors":
        """One for each label from 0; -1 is none."""
        return self.mixed(shares_of(labels))

    def mixed(self, weights: csr_array) -> "Vectors":
        return Vectors(weights @ self.meaning, weights @ self.words)

    @property
    def lengths(self) -> np.ndarray:
        return np.sqrt((self.meaning**2).sum(1) + self.words.power(2).sum(1))

    @property
    def directions(self) -> "Vectors":
        scale = 1 / np.maximum(self.lengths, 1e-9)[:, None]
        return Vectors(self.meaning * scale, (self.words * scale).tocsr())


@dataclass(frozen=True, eq=False)
class Frame:
    """How the sayings of one sentiment become vectors.

    Attributes:
        centre: Their mean meaning, which is mostly the product and the mood.
        words: `weight` and `lean`, by word. The lean, from 0 to 1, is how far a word belongs to this
            sentiment alone: "salty" says what is wrong, and "soup" only where.
    """

    centre: np.ndarray
    words: pd.DataFrame

    @classmethod
    def fit(cls, sayings: Sayings, own: np.ndarray, others: np.ndarray) -> "Frame":
        """From the positions of this sentiment's sayings, and of the rest."""
        used, elsewhere = (_uses(sayings, positions) for positions in (own, others))
        rate, other_rate = used / max(len(own), 1), (elsewhere + 0.5) / (len(others) + 1)
        # A scale has a use at each end, and leans as the end that leans more.
        lean = np.clip((rate - other_rate) / (rate + other_rate), 0, 1)
        lean = np.where(used > 1, lean, 0).max(0)
        kinds = np.array([_KINDS.get(word[0], 1) for word in sayings.vocabulary])
        weight = np.log1p(len(own) / (used.sum(0) + _FEW)) * (1 + lean) / 2 * kinds
        words = pd.DataFrame({"weight": weight, "lean": lean}, sayings.vocabulary, dtype=np.float32)
        # A few sayings may all make one point, which their mean would take away.
        centre = sayings.meaning[own].sum(0, np.float64) / (len(own) + 10 * _FEW)
        return cls(centre.astype(np.float32), words[used.sum(0) > 1])

    def extended(self, other: "Frame") -> "Frame":
        return Frame(
            self.centre, pd.concat([self.words, other.words.drop(self.words.index, errors="ignore")])
        )

    def vectors(self, sayings: Sayings, positions: np.ndarray) -> Vectors:
        share = _SHARE_OF_WORDS if len(self.centre) else 1
        meaning = sayings.meaning[positions] - self.centre
        meaning *= np.sqrt(1 - share) / (np.linalg.norm(meaning, axis=1, keepdims=True) + 1e-9)
        words = sayings.words[positions].tocoo()
        column = self.words.index.get_indexer(sayings.vocabulary)[words.col]
        values = words.data * np.append(self.words["weight"], np.float32(_UNKNOWN_WEIGHT))[column]
        values *= np.sqrt(share / np.bincount(words.row, values**2)[words.row])
        known = column >= 0
        entries = values[known], (words.row[known], column[known])
        return Vectors(meaning, csr_array(entries, (len(positions), len(self.words))))


def shares_of(labels: np.ndarray) -> csr_array:
    """label × row: the weights that give each label's mean."""
    rows = np.flatnonzero(labels >= 0)
    sizes = np.bincount(labels[rows])
    weights = (1 / sizes[labels[rows]]).astype(np.float32)
    return csr_array((weights, (labels[rows], rows)), (len(sizes), len(labels)))


def _uses(sayings: Sayings, positions: np.ndarray) -> np.ndarray:
    """sign × word."""
    words, size = sayings.words[positions], len(sayings.vocabulary)
    return np.bincount(words.indices + size * (words.data < 0), minlength=2 * size).reshape(2, size)
