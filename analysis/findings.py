"""What to tell first: the largest complaints, praise and changes, each with words that reviewers wrote."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.reviews import Reviews

_CANDIDATE_QUOTES = 200
# In bytes of UTF-8, which measure what a text says about alike in Chinese, Thai and English.
_QUOTE_BYTES = 130


class Quote(NamedTuple):
    """An opinion with the text around it. `time` and `rating` are None where unknown."""

    row: int
    before: str
    opinion: str
    after: str
    time: pd.Timestamp | None
    rating: float | None


@dataclass(frozen=True)
class Voices:
    """The reviewers' own words on each topic."""

    reviews: Reviews
    corpus: Corpus
    passages: pd.DataFrame

    @cached_property
    def review_positions(self) -> np.ndarray:
        """Each passage's review, as a position in the corpus."""
        return self.corpus.reviews.index.get_indexer(self.passages["row"]).astype(np.int32)

    @cached_property
    def period_codes(self) -> np.ndarray:
        return self.corpus.reviews["period"].cat.codes.to_numpy()[self.review_positions]

    @cached_property
    def has_pairs(self) -> bool:
        return bool((self.passages["head"] != "").any())

    @cached_property
    def _positions(self) -> dict[tuple[int, str], np.ndarray]:
        sentiment = self.passages.get("sentiment", np.full(len(self.passages), ""))
        return self.passages.groupby(["topic", sentiment], observed=True).indices

    def positions(self, topic: int, sentiment: str, period: str | None = None) -> np.ndarray:
        """The passages of a topic and sentiment; the sentiment is "" under a model that has none."""
        found = self._positions.get((topic, sentiment), np.zeros(0, int))
        if period is None:
            return found
        return found[self.period_codes[found] == self.corpus.reviews["period"].cat.categories.get_loc(period)]

    def pairs(self, topic: int, sentiment: str, period: str | None = None) -> pd.Series:
        """How often each aspect met each opinion word, commonest first. An unnamed aspect is ""."""
        said = self.passages[["aspect", "head"]].iloc[self.positions(topic, sentiment, period)]
        said = said.assign(aspect=said["aspect"].str.lower())[said["head"] != ""]
        return said.groupby(["aspect", "head"]).size().sort_values(ascending=False, kind="stable")

    def quote(self, topic: int, sentiment: str, period: str | None, used: set[int]) -> Quote:
        """A typical, surely labelled opinion from a short review whose stars agree. Adds to `used`."""
        said = self.passages.iloc[self.positions(topic, sentiment, period)]
        sure = said["topic_probability"] * said.get("probability", 1.0)
        named = said["aspect"] != ""
        words = "head" if self.has_pairs else "opinion"
        usual = said.groupby(["aspect", words])["row"].transform("size")
        typical = np.log(usual) / np.log(usual.max() + 1)
        said = said.assign(merit=3 * sure + 1.5 * typical + named - 9 * said["row"].isin(used))
        said = said.iloc[::-1].nlargest(_CANDIDATE_QUOTES, "merit")

        reviews = self.reviews.table.loc[said["row"]].set_axis(said.index)
        size = reviews["text"].map(lambda text: len(text.encode()))
        stars = (reviews["rating"].fillna(3) - 3) * {"positive": 1, "negative": -1}.get(sentiment, 0)
        merit = said["merit"] + stars.clip(upper=1) / 2 - np.abs(np.log(size / (0.8 * _QUOTE_BYTES))) / 2
        best = (merit - (reviews["text"] != reviews["clean"])).idxmax()
        (row, start, end), review = said.loc[best, ["row", "start", "end"]], reviews.loc[best]
        used.add(row)
        text = review["text"]
        room = max(8, _QUOTE_BYTES * len(text) // size[best] - (end - start))
        first = max(0, min(start - room // 2, len(text) - (end - start) - room))
        last = min(end + room - (start - first), start + 4 * _QUOTE_BYTES)
        return Quote(
            int(row),
            ("…" if first else "") + text[first:start],
            text[start : min(end, last)],
            text[end:last] + ("…" if last < len(text) else ""),
            None if pd.isna(review["time"]) else review["time"],
            None if pd.isna(review["rating"]) else float(review["rating"]),
        )


def largest(topics: pd.DataFrame, column: str, count: int) -> pd.DataFrame:
    """The topics with the most of something, and at least one."""
    return topics[topics[column] > 0].nlargest(count, column)


def leading_changes(changes: pd.DataFrame, count: int) -> pd.DataFrame:
    """The largest changes, one from each period before a second from any; the latest first."""
    ordered = changes.sort_values("size", ascending=False)
    turn = ordered.groupby("period").cumcount()
    chosen = ordered.loc[turn.sort_values(kind="stable").index[:count]]
    return chosen.sort_values(["period", "size"], ascending=False)
