"""From labelled opinions to their points."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from topicmood.analysis.points.clustering import clusters
from topicmood.analysis.points.naming import name_of
from topicmood.analysis.points.points import NONE, Points, Side, points_table, scopes_of
from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.points.vectors import TELLING, Frame, Vectors, shares_of
from topicmood.analysis.points.words import DENIED, PART

SENTIMENTS = ("negative", "positive")

# Groups are sought among at most so many sayings, the commonest first. All are labelled.
_MOST_SAYINGS = 40_000
# A saying this near to a known centre is that group's, and starts no new one.
_HELD = 0.55
# A group makes a point if this share of its sayings have one word, or twice the share have one of three, or
# else if they are this much alike.
_COMMON, _TIGHT = 0.38, 0.45
# It says what is wrong or right if this share of its sayings have one telling word.
_SPECIFIC = 0.3
_WORDS_A_CENTRE = 30


class _Group(NamedTuple):
    """`name` is empty if it makes no point."""

    scope: int
    topic: int
    name: str
    vague: bool
    opinions: int


def find_points(
    sayings: Sayings, passages: pd.DataFrame, closed: tuple[int, ...] = (), known: Points | None = None
) -> Points:
    """From passages as `label_passages` labels them. Complaints are numbered first, each by its size.

    Args:
        closed: As in `Points`.
        known: Its points keep their numbers and names, and new ones are sought in what they leave.
    """
    points = known if known and known.sides else Points(closed=closed)
    for sentiment in SENTIMENTS if "sentiment" in passages else ():
        points = _Search(sayings, passages, sentiment, points).added()
    return points


@dataclass(frozen=True)
class _Search:
    sayings: Sayings
    passages: pd.DataFrame
    sentiment: str
    known: Points

    def added(self) -> Points:
        """The known points, and this sentiment's new ones."""
        side, table = self._widened(), self.known.table
        groups: list[_Group] = []
        centres, taken = side.centres, set(table["name"])
        for scope, rows in scopes_of(self.sayings, self.passages, self.sentiment, self.known.closed):
            positions = self._unclaimed(side, rows, scope)
            vectors = side.frame.vectors(self.sayings, positions)
            labels = clusters(vectors, self.sayings.table["reviews"].to_numpy()[positions])
            groups += self._described(scope, rows, positions, vectors, labels, side.frame, taken)
            own = vectors.means(labels).centres
            centres = centres.then(replace(own, words=_greatest(own.words, _WORDS_A_CENTRE)))

        found = pd.DataFrame(groups, columns=_Group._fields).assign(sentiment=self.sentiment)
        new = found[found["name"] != ""].sort_values("opinions", ascending=False, kind="stable")
        new["point"] = max([*table.index, *side.points, NONE]) + 1 + np.arange(len(new))
        points = np.append(side.points, new["point"].reindex(found.index, fill_value=NONE))
        side = Side(side.frame, centres, points, np.append(side.scopes, found["scope"].astype(int)))
        sides = {**self.known.sides, self.sentiment: side}
        return replace(self.known, table=pd.concat([table, points_table(new)]), sides=sides)

    def _widened(self) -> Side:
        """The known side, in a vocabulary that has these reviews' words too."""
        is_own = (self.passages["sentiment"] == self.sentiment).to_numpy()
        frame = Frame.fit(self.sayings, *(np.unique(self.sayings.of_passage[at]) for at in (is_own, ~is_own)))
        side = self.known.sides.get(self.sentiment)
        frame = side.frame.extended(frame) if side else frame
        nothing = frame.vectors(self.sayings, np.zeros(0, int))
        if side is None:
            return Side(frame, nothing, np.zeros(0, int), np.zeros(0, int))
        return replace(side, frame=frame, centres=side.centres.then(nothing))

    def _unclaimed(self, side: Side, rows: np.ndarray, scope: int) -> np.ndarray:
        """Sayings, the commonest first and then by a hash, so that the file's order does not matter."""
        positions = np.unique(self.sayings.of_passage[rows])
        if len(side.points):
            positions = positions[side.nearest(self.sayings, positions, scope)[1] < _HELD]
        table = self.sayings.table.iloc[positions]
        order = np.lexsort([pd.util.hash_array(table["text"].to_numpy(object)), -table["reviews"]])
        return positions[order[:_MOST_SAYINGS]]

    def _described(
        self,
        scope: int,
        rows: np.ndarray,
        positions: np.ndarray,
        vectors: Vectors,
        labels: np.ndarray,
        frame: Frame,
        taken: set[str],
    ) -> Iterator[_Group]:
        """Adds the names that it gives to `taken`."""
        shares, means = shares_of(labels), vectors.means(labels)
        sizes, has_word = np.diff(shares.indptr), abs(vectors.words.sign())
        usage = shares @ has_word
        whole = usage * ~frame.words.index.str.startswith((PART, DENIED))
        common = (_greatest(usage, 1).sum(1) >= _COMMON) | (_greatest(whole, 3).sum(1) >= 2 * _COMMON)
        tight = (means.lengths**2 * sizes - 1) >= _TIGHT * (sizes - 1)
        telling = _greatest(usage * (frame.words["lean"].to_numpy() >= TELLING), 1).sum(1) >= _SPECIFIC
        bare = shares @ self.sayings.judges[positions] >= 0.5
        group = pd.Series(labels, positions).reindex(self.sayings.of_passage[rows], fill_value=NONE)
        topics = pd.crosstab(group.to_numpy(), self.passages["topic"].to_numpy()[rows])
        texts, reviews = (self.sayings.table[name].to_numpy()[positions] for name in ("text", "reviews"))
        merit = _merit(vectors, means.directions, whole.tocsr(), labels) + 0.015 * np.log(reviews)
        for at, members in enumerate(np.split(shares.indices, shares.indptr[1:-1]) if len(sizes) else ()):
            name = ""
            if common[at] or (tight[at] and not bare[at]):
                name = name_of(texts[members], merit[members], taken)
                taken.add(name)
            counts = topics.loc[at]
            yield _Group(scope, counts.idxmax(), name, bool(bare[at] or not telling[at]), counts.sum())


def _merit(vectors: Vectors, directions: Vectors, usage: csr_array, labels: np.ndarray) -> np.ndarray:
    """As a name for its group: how typical a saying is, and how many of the group's words it has."""
    if not len(directions):
        return np.zeros(len(labels))
    own = directions[labels]
    typical = (vectors.meaning * own.meaning).sum(1) + (vectors.words * own.words).sum(1)
    return typical + 0.2 * (abs(vectors.words.sign()) * usage[labels]).sum(1)


def _greatest(rows: csr_array, count: int) -> csr_array:
    """With each row's largest entries alone."""
    entries = rows.tocoo()
    kept = pd.Series(abs(entries.data)).groupby(entries.row).rank("first", ascending=False) <= count
    return csr_array((entries.data[kept], (entries.row[kept], entries.col[kept])), rows.shape)
