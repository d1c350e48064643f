"""The points of a fit, which label any reviews."""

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
#: An opinion this near to its point stays there. Any other may go to a later one that is clearly nearer.
HELD, _CLEARLY_NEARER = 0.55, 0.15
_AT_ONCE = 50_000
_TYPES = {"point": "int64", "topic": "int64", "sentiment": "str", "name": "str", "vague": "bool"}


def points_table(rows: object = ()) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES).set_index("point")


@dataclass(frozen=True, eq=False)
class Side:
    """The groups that one analysis found in one sentiment.

    Attributes:
        points: centre × topic, the point of an opinion that is nearest to that centre and has that topic. A
            group that makes no point still keeps its sayings from the next nearest.
    """

    sentiment: str
    frame: Frame
    centres: Vectors
    points: np.ndarray

    def label(self, sayings: Sayings, rows: np.ndarray, topics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For those passages, which have those topics: the point, and how near its centre is."""
        positions, saying = np.unique(sayings.of_passage[rows], return_inverse=True)
        pieces = np.array_split(positions, 1 + len(positions) // _AT_ONCE)
        found = [nearest(self.frame.vectors(sayings, piece), self.centres, NEAR) for piece in pieces]
        centre, likeness = (np.concatenate(each)[saying] for each in zip(*found, strict=True))
        points = np.pad(self.points, (0, 1), constant_values=NONE)
        return points[centre, np.minimum(topics, self.points.shape[1])], likeness

    def to_plain(self) -> Plain:
        words = self.centres.words
        return {
            "sentiment": self.sentiment,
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
        return cls(plain["sentiment"], frame, Vectors(plain["meaning"], words), plain["points"])


@dataclass(frozen=True, eq=False)
class Points:
    """
    Attributes:
        table: By `point`: its `topic`, `sentiment` and `name`, and whether it is `vague`, which is to name a
            subject and not say what is wrong or right with it.
        sides: The earliest first.
        closed: The topics that no opinion leaves for a point.
    """

    table: pd.DataFrame = field(default_factory=points_table)
    sides: tuple[Side, ...] = ()
    closed: tuple[int, ...] = ()

    def label(self, sayings: Sayings, passages: pd.DataFrame) -> pd.DataFrame:
        """Passages as `label_passages` labels them, with their `point` and how `typical` they are of it.

        An opinion takes its point's topic.
        """
        point, typical = np.full(len(passages), NONE), np.zeros(len(passages), np.float32)
        topic = passages["topic"].to_numpy().copy()
        for side in self.sides:
            rows = telling_rows(sayings, passages, side.sentiment)
            rows = rows[typical[rows] < HELD]
            found, likeness = side.label(sayings, rows, topic[rows])
            taken = (found != NONE) & (likeness > typical[rows] + _CLEARLY_NEARER)
            point[rows[taken]], typical[rows[taken]] = found[taken], likeness[taken]
        held = point != NONE
        topic[held] = self.table["topic"][point[held]]
        return passages.assign(topic=topic, point=pd.arrays.IntegerArray(point, ~held), typical=typical)

    def confining(self, points: pd.Index) -> "Points":
        """In which those points take no opinion from another topic."""
        sides, topics = [], self.table["topic"][points]
        for side in self.sides:
            homes = topics.reindex(side.points.ravel()).to_numpy(float).reshape(side.points.shape)
            strays = np.abs(homes - np.arange(homes.shape[1])) > 0
            sides.append(replace(side, points=np.where(strays, NONE, side.points)))
        return replace(self, sides=tuple(sides))

    def to_plain(self) -> Plain:
        sides = [side.to_plain() for side in self.sides]
        return {"table": frame_to_plain(self.table), "sides": sides, "closed": self.closed}

    @classmethod
    def from_plain(cls, plain: Plain) -> "Points":
        sides = tuple(map(Side.from_plain, plain["sides"]))
        return cls(points_table(plain["table"]["columns"]), sides, tuple(plain["closed"]))


def telling_rows(sayings: Sayings, passages: pd.DataFrame, sentiment: str) -> np.ndarray:
    """The passages of a sentiment that are more than a verdict."""
    return np.flatnonzero((passages["sentiment"] == sentiment) & ~sayings.is_empty[sayings.of_passage])
