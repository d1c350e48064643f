"""The short vector that a corpus keeps of each opinion: what it is about, with its mood taken out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# A million reviews have some four million opinions, and each entry takes two bytes.
_WIDTH = 64
# Telling mould from mosquitoes takes more entries than telling subjects apart, but one byte for each.
_FINE_WIDTH = 128
# Examples of up to this many bytes are mostly bare praise and blame, and those under a heading such as
# "clinics / the bill" judge one thing. A direction in which they vary by `_MANNER` loses half its variance.
_TERSE, _ONE_THING, _MANNER = 20, " / ", 0.03
# What a sentence weighs against one of its clauses: shared among its opinions, and for one that is apart.
_CONTEXT, _CONTEXT_IF_APART = 10.0, 0.5
# What the aspect weighs against both.
_ASPECT = 0.25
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
        alike = examples["subject"].str.contains(_ONE_THING).to_numpy()
        things = pd.DataFrame(points[alike]).groupby(examples["subject"].to_numpy()[alike]).transform("mean")
        wordings = points[alike] - things.to_numpy()
        variances, manners = np.linalg.eigh(sum(each.T @ each / len(each) for each in (terse, wordings)))
        damping = manners / np.sqrt(1 + variances / _MANNER) @ manners.T
        principal = np.linalg.eigh(damping @ points.T @ points @ damping).eigenvectors[:, ::-1]
        return cls(centre, (moodless @ damping @ principal[:, :_FINE_WIDTH]).astype(np.float32))

    def shorten(self, vectors: np.ndarray) -> np.ndarray:
        """No longer than one, and the shorter, the less a text names a subject."""
        return (_unit(vectors - self.centre) @ self.axes).astype(np.float16)


def in_context(
    clauses: np.ndarray, aspects: np.ndarray, contexts: np.ndarray, company: np.ndarray, apart: np.ndarray
) -> np.ndarray:
    """What each opinion is about, from its clause, aspect and context, and the number of opinions there.

    "And it never came back" is about whatever its sentence is about, but "tasty soup, slow service" has two
    subjects. In a list, each opinion has few words to show its own, so its vector is shorter, and leaves more
    to its terms.
    """
    shares = 1 / company[:, None]
    weights = np.where(apart[:, None], _CONTEXT_IF_APART, _CONTEXT * shares)
    said = _unit(clauses[:, :_WIDTH] + weights * _unit(contexts[:, :_WIDTH]))
    directions = _unit(said + _ASPECT * _unit(aspects[:, :_WIDTH]))
    return (directions * np.minimum(_NO_LIST * shares, 1)).astype(np.float16)


def in_bytes(clauses: np.ndarray) -> np.ndarray:
    """What each opinion's own clause says."""
    return np.clip(np.rint(clauses * np.float32(255)), -127, 127).astype(np.int8)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
