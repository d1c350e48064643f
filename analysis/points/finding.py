"""From labelled opinions to their points."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from topicmood.analysis.points.clustering import LEAST_REVIEWS, clusters
from topicmood.analysis.points.groups import Groups
from topicmood.analysis.points.points import HELD, NONE, Points, Side, points_table, telling_rows
from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.points.vectors import Frame

# Groups are sought among at most so many sayings, the commonest first. All are labelled.
_MOST_SAYINGS = 40_000
# A complaint stays whole if one topic has this share of it, or if its sayings are nearly the same.
# "Too slow" can be said of anything, and needs the second share.
_AT_HOME, _SCALE_AT_HOME = 0.4, 0.6
# A topic with less than this share of a group has no point of its own in it.
_LEAST_PART = 0.15


def find_points(
    sayings: Sayings, passages: pd.DataFrame, closed: tuple[int, ...] = (), known: Points | None = None
) -> Points:
    """From passages as `label_passages` labels them. Complaints are numbered first, each by its size.

    Like sayings are grouped across topics, and a group gives a point to each topic that has much of it. But a
    specific complaint stays whole, and takes its opinions to the topic that has most of them.

    Args:
        closed: The topics that no opinion may leave, besides those of `known`.
        known: Its points keep their numbers and names, and new ones are sought in what they leave.
    """
    points = known or Points()
    points = replace(points, closed=(*points.closed, *closed))
    passages = passages.assign(**points.label(sayings, passages)[["point", "typical"]])
    for sentiment in ("negative", "positive") if "sentiment" in passages else ():
        points = _Search(sayings, passages, sentiment, points).added()
    return points


@dataclass(frozen=True)
class _Search:
    """`passages` have the `point` that they would get from `known`, and keep the model's topics."""

    sayings: Sayings
    passages: pd.DataFrame
    sentiment: str
    known: Points

    def added(self) -> Points:
        """The known points, and this sentiment's new ones."""
        said, known = self._said(), self.known
        homes = self._homes(said)
        said["home"] = homes[said["group"], said["topic"]]
        found = self._points(said[said["home"] != NONE])
        if found.empty:
            return known
        found["point"] = max(known.table.index, default=NONE) + 1 + np.arange(len(found))

        numbers = np.full((len(homes), homes.shape[1] + 1), NONE)
        numbers[found["group"], found["topic"]] = found["point"]
        points = np.take_along_axis(numbers, homes, 1)
        side = Side(self.sentiment, self._groups.frame, self._groups.centres, points)
        table = pd.concat([known.table, points_table(found.assign(sentiment=self.sentiment))])
        return replace(known, table=table, sides=(*known.sides, side))

    @cached_property
    def _rows(self) -> np.ndarray:
        rows = telling_rows(self.sayings, self.passages, self.sentiment)
        return rows[self.passages["typical"].to_numpy()[rows] < HELD]

    @cached_property
    def _groups(self) -> Groups:
        sayings, is_own = self.sayings, (self.passages["sentiment"] == self.sentiment).to_numpy()
        frame = Frame.fit(sayings, *(np.unique(sayings.of_passage[at]) for at in (is_own, ~is_own)))
        positions = np.unique(sayings.of_passage[self._rows])
        table = sayings.table.iloc[positions]
        # By a hash, so that the order of the file does not matter.
        order = np.lexsort([pd.util.hash_array(table["text"].to_numpy(object)), -table["reviews"]])
        positions = positions[order[:_MOST_SAYINGS]]
        vectors = frame.vectors(sayings, positions)
        labels = clusters(vectors, sayings.table["reviews"].to_numpy()[positions])
        return Groups(sayings, frame, positions, vectors, labels)

    def _said(self) -> pd.DataFrame:
        """For each opinion in a group: its `saying` in `_groups`, its `group`, `topic` and `review`."""
        saying = pd.Index(self._groups.positions).get_indexer(self.sayings.of_passage[self._rows])
        said = pd.DataFrame(
            {
                "saying": saying,
                "group": np.append(self._groups.labels, NONE)[saying],
                "topic": self.passages["topic"].to_numpy(int)[self._rows],
                "review": self.sayings.witnesses[self._rows],
                "known": self.passages["point"].notna().to_numpy()[self._rows],
            }
        )
        # The fringe of a known point is no new one.
        is_fringe = said.groupby("group")["known"].transform("mean") >= 0.5
        return said[(said["group"] != NONE) & ~is_fringe]

    def _homes(self, said: pd.DataFrame) -> np.ndarray:
        """group × topic: the topic of the point that such opinions make."""
        groups, topics = self._groups, np.arange(self.passages["topic"].to_numpy(int).max(initial=0) + 1)
        distinct = said[["group", "topic", "review"]].drop_duplicates()
        counts = np.zeros((len(groups.vague), len(topics)))
        np.add.at(counts, (distinct["group"], distinct["topic"]), 1)
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        homes = np.where((shares >= _LEAST_PART) & groups.hold_together[:, None], topics, NONE)
        most = shares.max(1)
        is_one = np.where(groups.on_a_scale, most >= _SCALE_AT_HOME, (most > _AT_HOME) | groups.tight)
        whole = is_one & groups.hold_together & ~groups.vague
        moving = np.outer(whole & (self.sentiment == "negative"), ~np.isin(topics, self.known.closed))
        return np.where(moving, shares.argmax(1)[:, None], homes)

    def _points(self, said: pd.DataFrame) -> pd.DataFrame:
        """The `group`, `topic`, `name` and `vague` of each that has a name, the largest first."""
        sizes = said.groupby(["group", "home"])["review"].nunique()
        pieces = sizes[sizes >= LEAST_REVIEWS].sort_values(ascending=False, kind="stable").index
        members = said[["saying", "group", "home"]].drop_duplicates().sort_values("saying")
        labels = pieces.get_indexer(pd.MultiIndex.from_frame(members[["group", "home"]]))
        groups, at = self._groups, members["saying"].to_numpy()
        points = replace(groups, positions=groups.positions[at], vectors=groups.vectors[at], labels=labels)
        found = pieces.to_frame(index=False, name=["group", "topic"])
        strayed = (self.passages["sentiment"] != self.sentiment).groupby(self.sayings.of_passage).mean()
        found = found.assign(
            name=points.names(set(self.known.table["name"]), strayed.to_numpy()), vague=points.vague
        )
        return found[found["name"] != ""]
