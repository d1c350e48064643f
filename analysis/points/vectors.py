"""Sayings as vectors: the encoder's meaning, beside their words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.points.words import PART, SCALE

# The encoder joins paraphrases, and the words keep "stale dishes" from "few dishes".
_SHARE_OF_WORDS = 0.42
# What a word weighs, against its rarity: by its first character, and if it does not lean at all.
_KINDS, _UNLEANING = {SCALE: 1.4, PART: 0.8}, 0.3
#: A word that leans this far tells what is wrong, or right.
TELLING = np.float32(0.55)
# The entry that keeps sayings with such a word from those that only name a subject.
_APART = 0.2
# "The milk leaked" is mostly milk to the encoder. Where another word tells more, this much of a subject is
# taken out, if it has this share of all sayings.
_TAKEN_OUT, _EVERYWHERE = 0.7, 0.03
_FEW, _LEAST_USES = 5, 3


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

    def means(self, labels: np.ndarray) -> "Vectors":
        """One for each label from 0; -1 is none."""
        weights = shares_of(labels)
        return Vectors(weights @ self.meaning, weights @ self.words)

    @property
    def lengths(self) -> np.ndarray:
        return np.sqrt((self.meaning**2).sum(1) + self.words.power(2).sum(1))

    @property
    def directions(self) -> "Vectors":
        return self.over(self.lengths)

    def over(self, lengths: np.ndarray) -> "Vectors":
        scale = 1 / np.maximum(lengths, 1e-9)[:, None]
        return Vectors(self.meaning * scale, (self.words * scale).tocsr())


@dataclass(frozen=True, eq=False)
class Frame:
    """How the sayings of one sentiment become vectors.

    Attributes:
        centre: Their mean meaning, which is mostly the product and the mood.
        words: `weight` and `lean`, by word. The lean, from 0 to 1, is how far a word belongs to this
            sentiment alone: "salty" says what is wrong, and "soup" only where.
        subjects: What each of the first `words` adds to a meaning. Those are the commonest subjects.
    """

    centre: np.ndarray
    words: pd.DataFrame
    subjects: np.ndarray

    @classmethod
    def fit(cls, sayings: Sayings, own: np.ndarray, others: np.ndarray) -> "Frame":
        """From the positions of this sentiment's sayings, and of the rest."""
        used, elsewhere = (_uses(sayings, positions) for positions in (own, others))
        rate, other_rate = used / max(len(own), 1), (elsewhere + 0.5) / (len(others) + 1)
        # A scale has a use at each end, and leans as the end that leans more.
        lean = np.where(used >= _LEAST_USES, (rate - other_rate) / (rate + other_rate), 0).max(0).clip(0)
        lean = np.maximum(lean, TELLING * sayings.describes)
        used, kinds = used.sum(0), np.array([_KINDS.get(word[0], 1) for word in sayings.vocabulary])
        weight = np.log1p(len(own) / (used + _FEW)) * (_UNLEANING + (1 - _UNLEANING) * lean) * kinds
        is_subject = (used >= max(_EVERYWHERE * len(own), 4 * _FEW)) & (lean < TELLING) & (kinds == 1)
        order = np.concatenate([np.flatnonzero(is_subject), np.flatnonzero(~is_subject & (used > 1))])
        words = pd.DataFrame({"weight": weight, "lean": lean}, sayings.vocabulary, dtype=np.float32)

        # A few sayings may all make one point, which their mean would take away.
        centre = (sayings.meaning[own].sum(0, np.float64) / (len(own) + 10 * _FEW)).astype(np.float32)
        named = sayings.words[own][:, is_subject]
        products = (named.T @ named).toarray() + _FEW * np.eye(named.shape[1])
        subjects = np.linalg.solve(products, named.T @ (sayings.meaning[own] - centre))
        return cls(centre, words.iloc[order], subjects.astype(np.float32))

    def vectors(self, sayings: Sayings, positions: np.ndarray) -> Vectors:
        share, found = _SHARE_OF_WORDS if len(self.centre) else 1, sayings.words[positions].tocoo()
        column = self.words.index.get_indexer(sayings.vocabulary)[found.col]
        # A word that nobody else uses links nothing, but shows that the saying is about something more.
        weights = self.words["weight"].to_numpy()
        values = found.data * np.append(weights, weights.max(initial=0.1) * np.float32(_UNLEANING))[column]
        values *= np.sqrt(share / np.bincount(found.row, values**2)[found.row])
        known = column >= 0
        words = csr_array(
            (values[known], (found.row[known], column[known])), (len(positions), len(self.words))
        )

        tells = (abs(words) @ (self.words["lean"].to_numpy() >= TELLING) > 0)[:, None]
        subjects = words[:, : len(self.subjects)].sign() @ (_TAKEN_OUT * self.subjects)
        meaning = sayings.meaning[positions] - self.centre - tells * subjects
        meaning *= np.sqrt(1 - share) / (np.linalg.norm(meaning, axis=1, keepdims=True) + 1e-9)
        return Vectors(np.hstack([meaning, np.where(tells, _APART, -_APART)], dtype=np.float32), words)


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
