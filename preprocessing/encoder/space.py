"""The short vector that a corpus keeps of each opinion: what it is about, with its mood taken out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# A million reviews have some four million opinions, and each entry takes two bytes.
_WIDTH = 64
# Telling mould from mosquitoes takes more entries than telling subjects apart, but one byte for each.
_FINE_WIDTH = 128
# Examples of up to this many bytes are mostly bare praise and blame. A direction in which they vary by
# `_MANNER` loses half its own variance.
_TERSE, _MANNER = 20, 0.03
# What a sentence weighs against one of its clauses, shared among its opinions.
_CONTEXT = 10.0
# A sentence with more opinions than this is a list.
_NO_LIST = 2


@dataclass(frozen=True, eq=False)
class Space:
    """Plain arrays, so that a saved model can hold them. `axes` is the encoder's width × the fine one."""

    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, examples: pd.DataFrame) -> "Space":
        """The principal axes of the examples, less their mood and much of their manner."""
        centre, labels = vectors.mean(0), examples["label"].to_numpy()
        mood = _unit(vectors[labels == "praise"].mean(0) - vectors[labels == "complaint"].mean(0))
        moodless = np.eye(len(mood)) - np.outer(mood, mood)
        points = _unit(vectors - centre) @ moodless
        terse = points[[len(text.encode()) <= _TERSE for text in examples["text"]]]
        variances, manners = np.linalg.eigh(terse.T @ terse / len(terse))
        damping = manners / np.sqrt(1 + variances / _MANNER) @ manners.T
        principal = np.linalg.eigh(damping @ points.T @ points @ damping).eigenvectors[:, ::-1]
        return cls(centre, (moodless @ damping @ principal[:, :_FINE_WIDTH]).astype(np.float32))

    def shorten(self, vectors: np.ndarray) -> np.ndarray:
        """No longer than one, and the shorter, the less a text names a subject."""
        return (_unit(vectors - self.centre) @ self.axes).astype(np.float16)


def in_context(clauses: np.ndarray, contexts: np.ndarray, company: np.ndarray) -> np.ndarray:
    """What each opinion is about, from its clause, its context, and the number of opinions in that context.

    "And it never came back" is about whatever its sentence is about. In a list, each opinion has its own
    subject and few words to show it, so its vector is shorter, and leaves more to its terms.
    """
    shares = 1 / company[:, None]
    directions = _unit(clauses[:, :_WIDTH] + _CONTEXT * shares * _unit(contexts[:, :_WIDTH]))
    return (directions * np.minimum(_NO_LIST * shares, 1)).astype(np.float16)


def in_bytes(clauses: np.ndarray) -> np.ndarray:
    """What each opinion's own clause says."""
    return np.clip(np.rint(clauses * np.float32(255)), -127, 127).astype(np.int8)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
