"""What the encoder makes of texts. Each is encoded once in a process, which keeps little of it."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from topicmood.preprocessing.encoder.head import Head
from topicmood.preprocessing.encoder.source import Encoder
from topicmood.preprocessing.encoder.space import Space

# Some 50 MB. The commonest clauses are soon back after the memory is emptied.
_MOST_REMEMBERED = 100_000
_TEXTS_AT_ONCE = 20_000
_remembered: WeakKeyDictionary[Head, dict[str, bytes]] = WeakKeyDictionary()


class Readings:
    """For one batch of reviews."""

    def __init__(self, encoder: Encoder, head: Head, space: Space, device: str) -> None:
        self.encoder, self.head, self.space, self.device = encoder, head, space, device
        self.layout = np.dtype([("scores", np.float32, 2), ("vector", np.float16, (space.axes.shape[1],))])
        if len(_remembered.setdefault(head, {})) > _MOST_REMEMBERED:
            _remembered[head] = {}
        self.known = _remembered[head]

    def log_odds(self, texts: Sequence[str], languages: np.ndarray) -> np.ndarray:
        """2 × text: the side, and judging."""
        scores = self._of(texts)["scores"].copy()
        for name in set(languages):
            scores[languages == name] = self.head.log_odds(scores[languages == name], name)
        return scores.T

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return self._of(texts)["vector"].copy()

    def _of(self, texts: Sequence[str]) -> np.ndarray:
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        for start in range(0, len(new), _TEXTS_AT_ONCE):
            self._learn(new[start : start + _TEXTS_AT_ONCE])
        return np.frombuffer(b"".join(self.known[text] for text in texts), self.layout)

    def _learn(self, texts: list[str]) -> None:
        meaning, tone = self.encoder.network(self.device).encode(texts)
        rows = np.empty(len(texts), self.layout)
        rows["scores"] = self.head.scores(texts, tone)
        # In single precision, the last bits would depend on the batch.
        rows["vector"] = self.space.shorten(meaning.astype(float))
        self.known.update(zip(texts, (row.tobytes() for row in rows), strict=True))
