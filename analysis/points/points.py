"""The points of a fit, which label any reviews."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from topicmood.analysis.points.clustering import NEAR, nearest
from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.points.vectors import Frame, Vectors
from topicmood.inference.results.storage import frame_from_plain, frame_to_plain
from topicmood.support.archive import Plain

#: In place of a point, for a group that makes none; and of a topic, for all that are not closed.
NONE = -1
_TYPES = {"point": "int64", "topic": "int64", "sentiment": "str", "name": "str", "vague": "bool"}


def points_table(rows: object = ()) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES).set_index("point")


@dataclass(frozen=True, eq=False)
class Side:
    """The groups of one sentiment.

    Attributes:
        points: For each centre, its point. A group that makes none keeps its sayings from the next nearest.
        scopes: For each centre, the closed topic that it was found in, or `NONE`.
    """

    frame: Frame
    centres: Vectors
    points: np.ndarray
    scopes: np.ndarray

    def nearest(self, sayings: Sayings, positions: np.ndarray, scope: int) -> tuple[np.ndarray, np.ndarray]:
        """The point of each of those sayings, and its cosine with the nearest centre."""
        own = np.flatnonzero(self.scopes == scope)
        found, likeness = nearest(self.frame.vectors(sayings, positions), self.centres[own], NEAR)
        return np.append(self.points[own], NONE)[found], likeness

    def to_plain(self) -> Plain:
        words = self.centres.words
        return {
            "centre": self.frame.centre,
            "vocabulary": frame_to_plain(self.frame.words.rename_axis("word")),
            "subjects": self.frame.subjects,
            "meaning": self.centres.meaning,
            "words": [words.data, words.indices, words.indptr],
            "points": self.points,
            "scopes": self.scopes,
        }

    @classmethod
    def from_plain(cls, plain: Plain) -> "Side":
        frame = Frame(plain["centre"], frame_from_plain(plain["vocabulary"]), plain["subjects"])
        words = csr_array(tuple(plain["words"]), (len(plain["points"]), len(frame.words)))
        words.check_format()
        return cls(frame, Vectors(plain["meaning"], words), plain["points"], plain["scopes"])


@dataclass(frozen=True, eq=False)
class Points:
    """
    Attributes:
        table: By `point`: its `topic`, `sentiment` and `name`, and whether it is `vague`, which is to name a
            subject and not say what is wrong or right with it.
        closed: The topics that keep their opinions, and so have points of their own. Among the rest, a
            point is found across topics, and takes its opinions to the one that most of them had.
        confined: The points that move no opinion, since an earlier analysis has given its topic.
    """

    table: pd.DataFrame = field(default_factory=points_table)
    sides: Mapping[str, Side] = field(default_factory=dict)
    closed: tuple[int, ...] = ()
    confined: tuple[int, ...] = ()

    def label(self, sayings: Sayings, passages: pd.DataFrame) -> pd.DataFrame:
        """Passages as `label_passages` labels them, with their `point` and how `typical` they are of it."""
        point, typical = np.full(len(passages), NONE), np.zeros(len(passages), np.float32)
        for sentiment, side in self.sides.items():
            for scope, rows in scopes_of(sayings, passages, sentiment, self.closed):
                positions, saying = np.unique(sayings.of_passage[rows], return_inverse=True)
                point[rows], typical[rows] = (
                    each[saying] for each in side.nearest(sayings, positions, scope)
                )
        topic = passages["topic"].to_numpy().copy()
        point[np.isin(point, self.confined) & (self.table["topic"].reindex(point) != topic)] = NONE
        known = self.table.index.get_indexer(point)
        topic[known >= 0] = self.table["topic"].to_numpy()[known[known >= 0]]
        return passages.assign(topic=topic, point=pd.arrays.IntegerArray(point, known < 0), typical=typical)

    def to_plain(self) -> Plain:
        sides = {sentiment: side.to_plain() for sentiment, side in self.sides.items()}
        return {
            "table": frame_to_plain(self.table),
            "sides": sides,
            "closed": self.closed,
            "confined": self.confined,
        }

    @classmethod
    def from_plain(cls, plain: Plain) -> "Points":
        sides = {sentiment: Side.from_plain(side) for sentiment, side in plain["sides"].items()}
        return cls(
            points_table(plain["table"]["columns"]), sides, tuple(plain["closed"]), tuple(plain["confined"])
        )


def scopes_of(
    sayings: Sayings, passages: pd.DataFrame, sentiment: str, closed: tuple[int, ...]
) -> Iterator[tuple[int, np.ndarray]]:
    """A sentiment's passages that say something: those of each closed topic, and all the rest together."""
    rows = np.flatnonzero((passages["sentiment"] == sentiment) & ~sayings.is_empty[sayings.of_passage])
    topics = passages["topic"].to_numpy()[rows]
    scopes = np.where(np.isin(topics, closed), topics, NONE)
    for scope in np.unique(scopes).tolist():
        yield scope, rows[scopes == scope]
