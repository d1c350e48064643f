"""The short vector that a corpus keeps of each opinion: what it is about, with its mood taken out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# A million reviews have some four million opinions, and each entry takes two bytes.
_WIDTH = 64


@dataclass(frozen=True, eq=False)
class Space:
    """Plain arrays, so that a saved model can hold them. `axes` is the encoder's width × the short one."""

    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, examples: pd.DataFrame) -> "Space":
        """The principal axes of the examples, less the one from complaint to praise."""
        centre, labels = vectors.mean(0), examples["label"].to_numpy()
        mood = vectors[labels == "praise"].mean(0) - vectors[labels == "complaint"].mean(0)
        mood /= np.linalg.norm(mood) + 1e-9
        rest = vectors - centre - np.outer((vectors - centre) @ mood, mood)
        return cls(centre, np.linalg.eigh(rest.T @ rest).eigenvectors[:, ::-1][:, :_WIDTH].copy())

    def shorten(self, vectors: np.ndarray) -> np.ndarray:
        """Of length one."""
        short = (vectors - self.centre) @ self.axes
        return (short / (np.linalg.norm(short, axis=1, keepdims=True) + 1e-9)).astype(np.float16)
