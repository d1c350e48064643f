"""What some groups of sayings have in common, and so whether each makes a point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from topicmood.analysis.points.clustering import centres_of
from topicmood.analysis.points.naming import name_of
from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.points.vectors import TELLING, Frame, Vectors, shares_of
from topicmood.analysis.points.words import DENIED, PART, SCALE

# A group holds together if this share of its sayings have one word, or twice the share have one of three,
# or else if they are this much alike.
_COMMON, _TIGHT = 0.38, 0.45
# It says what is wrong, or right, if this share of its sayings have one telling word.
_SPECIFIC = 0.3
# It does both if this share have one of the telling words that are mostly said in it.
_OWN = 0.6
_WORDS_A_CENTRE = 30


@dataclass(frozen=True)
class Groups:
    """The sayings at `positions` have these `vectors`, and these `labels`, where -1 is no group."""

    sayings: Sayings
    frame: Frame
    positions: np.ndarray
    vectors: Vectors
    labels: np.ndarray

    @property
    def centres(self) -> Vectors:
        centres = centres_of(self.vectors, self.labels)
        return Vectors(centres.meaning, _greatest(centres.words, _WORDS_A_CENTRE))

    @property
    def hold_together(self) -> np.ndarray:
        common = (_top(self._usage, 1) >= _COMMON) | (_top(self._whole_words, 3) >= 2 * _COMMON)
        return common | ((self.tight | self._have_own_words) & ~self._only_judge)

    @property
    def tight(self) -> np.ndarray:
        sizes = np.diff(self._shares.indptr)
        return self._means.lengths**2 * sizes - 1 >= _TIGHT * (sizes - 1)

    @property
    def vague(self) -> np.ndarray:
        telling = self._usage * (self.frame.words["lean"].to_numpy() >= TELLING)
        return (_top(telling, 1) < _SPECIFIC) & ~self._have_own_words

    @property
    def on_a_scale(self) -> np.ndarray:
        """Such as "too slow", which can be said of many subjects."""
        return _top(self._usage * self.frame.words.index.str.startswith(SCALE), 1) >= 0.5

    def names(self, taken: set[str], strayed: np.ndarray) -> list[str]:
        """Distinct; empty where none will do. The best is typical, with the usual words and few others.

        Args:
            strayed: For every saying, the share of its opinions that have another sentiment.
        """
        if not len(self._means):
            return []
        own, table = self._means.directions[self.labels], self.sayings.table.iloc[self.positions]
        merit = (self.vectors.meaning * own.meaning).sum(1) + (self.vectors.words * own.words).sum(1)
        size = abs(self.sayings.words[self.positions]) @ _is_whole(self.sayings.vocabulary)
        merit += 0.3 * (self._has_word * self._whole_words[self.labels]).sum(1) - 0.05 * (
            size + self.sayings.judges[self.positions]
        )
        merit += 0.015 * np.log(table["reviews"].to_numpy()) - strayed[self.positions]
        names, texts, taken = [], table["text"].to_numpy(), set(taken)
        for members in np.split(self._shares.indices, self._shares.indptr[1:-1]):
            names.append(name_of(texts[members], merit[members], taken))
            taken.add(names[-1])
        return names

    @cached_property
    def _shares(self) -> csr_array:
        return shares_of(self.labels)

    @cached_property
    def _means(self) -> Vectors:
        return self.vectors.means(self.labels)

    @cached_property
    def _has_word(self) -> csr_array:
        return abs(self.vectors.words.sign())

    @cached_property
    def _usage(self) -> csr_array:
        """group × word: the share of the sayings that have it."""
        return self._shares @ self._has_word

    @cached_property
    def _whole_words(self) -> csr_array:
        return (self._usage * _is_whole(self.frame.words.index)).tocsr()

    @cached_property
    def _have_own_words(self) -> np.ndarray:
        members, telling = self._shares.sign(), self.frame.words["lean"].to_numpy() >= TELLING
        uses = (members @ self._has_word).tocoo()
        uses.data = (uses.data >= np.maximum(self._has_word.sum(0)[uses.col] / 2, 3)) & telling[uses.col]
        if not uses.shape[0]:
            return np.zeros(0, bool)
        return self._shares @ ((self._has_word * uses.tocsr()[self.labels]).sum(1) > 0) >= _OWN

    @cached_property
    def _only_judge(self) -> np.ndarray:
        return self._shares @ self.sayings.judges[self.positions] >= 0.5


def _is_whole(words: pd.Index) -> np.ndarray:
    return ~words.str.startswith((PART, DENIED))


def _top(rows: csr_array, count: int) -> np.ndarray:
    return _greatest(rows, count).sum(1)


def _greatest(rows: csr_array, count: int) -> csr_array:
    """With each row's largest entries alone."""
    entries = rows.tocoo()
    kept = pd.Series(abs(entries.data)).groupby(entries.row).rank("first", ascending=False) <= count
    return csr_array((entries.data[kept], (entries.row[kept], entries.col[kept])), rows.shape)
