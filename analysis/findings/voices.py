"""The reviewers' own words on each topic: common pairs, and quotes."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from topicmood.analysis.findings.terms import size_of
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.reading.reviews import Reviews

_CANDIDATE_QUOTES = 200
_QUOTE_SIZE, _LONG_RUN_UP = 120, 30
_PAUSE = re.compile(r"[\s,.;!?，。；！？、～~]+")


class Quote(NamedTuple):
    """An opinion with the text around it. `time` and `rating` are None where unknown."""

    row: int
    before: str
    opinion: str
    after: str
    time: pd.Timestamp | None
    rating: float | None

    @property
    def is_late(self) -> bool:
        """Whether a narrow column might end before the opinion starts."""
        return len(self.before) > _LONG_RUN_UP


@dataclass(frozen=True)
class Voices:
    """Labelled passages, and the reviews that they point into."""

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
    def is_original(self) -> np.ndarray:
        """For each review in the corpus, whether no earlier one has its text."""
        return ~self.reviews.table["text"].loc[self.corpus.reviews.index].duplicated().to_numpy()

    @cached_property
    def has_pairs(self) -> bool:
        return bool((self.passages["head"] != "").any())

    @cached_property
    def _positions(self) -> dict[tuple[int, str], np.ndarray]:
        sentiment = self.passages.get("sentiment", np.full(len(self.passages), ""))
        return self.passages.groupby(["topic", sentiment], observed=True).indices

    def positions(self, topic: int, sentiment: str) -> np.ndarray:
        """The passages of a topic and sentiment; the sentiment is "" under a model that has none."""
        return self._positions.get((topic, sentiment), np.zeros(0, int))

    def pairs(self, topic: int, sentiment: str) -> pd.Series:
        """How often each aspect met each opinion word, commonest first. An unnamed aspect is ""."""
        return self._by_pair(self.positions(topic, sentiment), 1)

    def clearest_pairs(self, topic: int, sentiment: str, count: int) -> list[tuple[str, str]]:
        """Common pairs that name what they judge, and whose labels are least in doubt."""
        positions = self.positions(topic, sentiment)
        positions = positions[self.is_original[self.review_positions[positions]]]
        pairs = self._by_pair(positions, self._clarity(positions, sentiment))
        # What was clearly said only once is not common, however small the topic or often it was pasted.
        pairs = pairs[pairs > 1] * np.where(pairs[pairs > 1].index.get_level_values("aspect") == "", 0.3, 1)
        return list(pairs.nlargest(count).index)

    def _by_pair(self, positions: np.ndarray, weights: np.ndarray | int) -> pd.Series:
        said = self.passages[["aspect", "head"]].iloc[positions]
        said = said.assign(aspect=said["aspect"].str.lower(), weight=weights)[said["head"] != ""]
        return said.groupby(["aspect", "head"])["weight"].sum().sort_values(ascending=False, kind="stable")

    def _clarity(self, positions: np.ndarray, sentiment: str) -> np.ndarray:
        """From 0 to 1: how sure the labels are, and how far the rest of the review feels the same.

        A lone complaint in a glowing review is the likeliest to be misread, and must not speak for a topic.
        """
        said = self.passages.iloc[positions]
        clarity = said["topic_probability"].to_numpy()
        if not sentiment:
            return clarity
        alike = np.bincount(self.review_positions, self.passages["sentiment"] == sentiment)
        agreement = (alike / (np.bincount(self.review_positions) + 0.5))[self.review_positions[positions]]
        return clarity * said["probability"].to_numpy() * agreement

    def excerpt(self, row: int, start: int, end: int) -> str:
        return "".join(_around(self.reviews.table.at[row, "text"], start, end))

    def quote(self, positions: np.ndarray, sentiment: str, quoted: set[int]) -> Quote:
        """A typical, clear opinion from a short review whose stars agree. Adds its row to `quoted`."""
        said = (
            self.passages.iloc[positions]
            .set_axis(positions)
            .assign(clarity=self._clarity(positions, sentiment))
        )
        named = said["aspect"] != ""
        merit = 3 * said["clarity"] + named - 9 * said["row"].isin(quoted)
        for words in (["aspect"], ["aspect", "head" if self.has_pairs else "opinion"]):
            usual = np.log1p(said.groupby(words)["clarity"].transform("sum"))
            merit += usual / max(usual.max(), 1)
        said = said.assign(merit=merit)
        said = said.iloc[::-1].nlargest(_CANDIDATE_QUOTES, "merit")

        reviews = self.reviews.table.loc[said["row"]].set_axis(said.index)
        size = reviews["text"].map(size_of)
        stars = (reviews["rating"].fillna(3) - 3) * {"positive": 1, "negative": -1}.get(sentiment, 0)
        merit = said["merit"] + stars.clip(upper=1) / 2 - np.abs(np.log(size / (0.8 * _QUOTE_SIZE))) / 2
        merit -= (reviews["text"] != reviews["clean"]) + 2 * reviews["text"].map(_repetition)
        best = self.quote_at(merit.idxmax())
        quoted.add(best.row)
        return best

    def quote_at(self, position: int) -> Quote:
        row, start, end = (int(self.passages[name].iat[position]) for name in ("row", "start", "end"))
        text, time, rating = (self.reviews.table.at[row, name] for name in ("text", "time", "rating"))
        return Quote(
            row, *_around(text, start, end), *(None if pd.isna(each) else each for each in (time, rating))
        )


def _repetition(text: str) -> float:
    """The share of a text's runs of four characters that it has used before; padded reviews quote badly."""
    runs = [text[at : at + 4] for at in range(min(len(text), 400))]
    return 1 - len(set(runs)) / len(runs)


def _around(text: str, start: int, end: int) -> tuple[str, str, str]:
    """A span, and as much before and after it as a quote has room for, cut at a pause."""
    width = _QUOTE_SIZE * len(text) // size_of(text)
    room = max(8, width - (end - start))
    first = max(0, min(start - room // 2, len(text) - (end - start) - room))
    last = min(end + room - (start - first), start + 3 * width)
    before, after = text[first:start], text[end:last]
    if first:
        before = "…" + _PAUSE.split(before, maxsplit=1)[-1]
    if last < len(text):
        after = _PAUSE.split(after[::-1], maxsplit=1)[-1][::-1] + "…"
    return before, text[start : min(end, last)], after
