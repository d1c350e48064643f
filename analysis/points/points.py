"""The points of a fit, which label any reviews."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from topicmood.analysis.points.clustering import NEAR, nearest
from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.points.vectors import Frame, Vectors
from topicmood.inference.results.storage import frame_from_plain, frame_to_plain
from topicmood.support.archive import Plain

#: In place of a point, a group or a topic.
NONE = -1
_AT_ONCE = 50_000
_TYPES = {"point": "int64", "topic": "int64", "sentiment": "str", "name": "str", "vague": "bool"}


def points_table(rows: object = ()) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES).set_index("point")


@dataclass(frozen=True, eq=False)
class Side:
    """The groups of one sentiment.

    Attributes:
        points: centre × topic, the point of an opinion that is nearest to that centre and has that topic. A
            group that makes no point still keeps its sayings from the next nearest.
    """

    frame: Frame
    centres: Vectors
    points: np.ndarray

    def nearest(self, sayings: Sayings, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centre of each of those sayings, or -1, and how near it is."""
        vectors = (
            self.frame.vectors(sayings, each)
            for each in np.array_split(positions, 1 + len(positions) // _AT_ONCE)
        )
        centres, likeness = zip(*(nearest(each, self.centres, NEAR) for each in vectors), strict=True)
        return np.concatenate(centres), np.concatenate(likeness)

    def with_more(self, centres: Vectors, points: np.ndarray) -> "Side":
        topics = max(points.shape[1], self.points.shape[1])
        points = np.vstack([_padded(each, 0, topics) for each in (self.points, points)])
        return Side(self.frame, self.centres.then(centres), points)

    def to_plain(self) -> Plain:
        words = self.centres.words
        return {
            "centre": self.frame.centre,
            "vocabulary": frame_to_plain(self.frame.words.rename_axis("word")),
            "subjects": self.frame.subjects,
            "meaning": self.centres.meaning,
            "words": [words.data, words.indices, words.indptr],
            "points": self.points,
        }

    @classmethod
    def from_plain(cls, plain: Plain) -> "Side":
        frame = Frame(plain["centre"], frame_from_plain(plain["vocabulary"]), plain["subjects"])
        words = csr_array(tuple(plain["words"]), (len(plain["points"]), len(frame.words)))
        words.check_format()
        return cls(frame, Vectors(plain["meaning"], words), plain["points"])


@dataclass(frozen=True, eq=False)
class Points:
    """
    Attributes:
        table: By `point`: its `topic`, `sentiment` and `name`, and whether it is `vague`, which is to name a
            subject and not say what is wrong or right with it.
        closed: The topics that no opinion leaves for a point.
    """

    table: pd.DataFrame = field(default_factory=points_table)
    sides: Mapping[str, Side] = field(default_factory=dict)
    closed: tuple[int, ...] = ()

    def label(self, sayings: Sayings, passages: pd.DataFrame) -> pd.DataFrame:
        """Passages as `label_passages` labels them, with their `point` and how `typical` they are of it.

        An opinion takes its point's topic.
        """
        point, typical = np.full(len(passages), NONE), np.zeros(len(passages), np.float32)
        topic = passages["topic"].to_numpy().copy()
        for sentiment, side in self.sides.items():
            rows = telling_rows(sayings, passages, sentiment)
            positions, saying = np.unique(sayings.of_passage[rows], return_inverse=True)
            centre, typical[rows] = (each[saying] for each in side.nearest(sayings, positions))
            points = _padded(side.points, len(side.points) + 1, topic.max(initial=0) + 1)
            point[rows] = points[centre, topic[rows]]
        known = self.table.index.get_indexer(point)
        topic[known >= 0] = self.table["topic"].to_numpy()[known[known >= 0]]
        return passages.assign(topic=topic, point=pd.arrays.IntegerArray(point, known < 0), typical=typical)

    def confining(self, points: pd.Index) -> "Points":
        """In which those points take no opinion from another topic."""
        sides = {}
        for sentiment, side in self.sides.items():
            homes = (
                self.table["topic"][points].reindex(side.points.ravel()).to_numpy().reshape(side.points.shape)
            )
            strays = np.abs(homes - np.arange(homes.shape[1])) > 0
            sides[sentiment] = replace(side, points=np.where(strays, NONE, side.points))
        return replace(self, sides=sides)

    def to_plain(self) -> Plain:
        sides = {sentiment: side.to_plain() for sentiment, side in self.sides.items()}
        return {"table": frame_to_plain(self.table), "sides": sides, "closed": self.closed}

    @classmethod
    def from_plain(cls, plain: Plain) -> "Points":
        sides = {sentiment: Side.from_plain(side) for sentiment, side in plain["sides"].items()}
        return cls(points_table(plain["table"]["columns"]), sides, tuple(plain["closed"]))


def telling_rows(sayings: Sayings, passages: pd.DataFrame, sentiment: str) -> np.ndarray:
    """The passages of a sentiment that are more than a verdict."""
    return np.flatnonzero((passages["sentiment"] == sentiment) & ~sayings.is_empty[sayings.of_passage])


def _padded(points: np.ndarray, rows: int, columns: int) -> np.ndarray:
    more = np.maximum(np.subtract((rows, columns), points.shape), 0)
    return np.pad(points, [(0, more[0]), (0, more[1])], constant_values=NONE)
