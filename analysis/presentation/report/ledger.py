"""The labels of every review and opinion, as the columns of codes that the page's script counts."""

import base64
import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from topicmood.analysis.findings.emotions import EMOTIONS
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.findings.words import Words, common_aspects, common_words
from topicmood.preprocessing.corpus.periods import UNKNOWN


@dataclass(frozen=True)
class Ledger:
    """Reviews run from the newest to the oldest, and opinions follow their reviews.

    A code is a position in a field's `labels`, or -1 for none.
    """

    findings: Findings

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        findings = self.findings
        undated = [UNKNOWN] if UNKNOWN in findings.corpus.labels("period") else []
        return {
            "topic": list(map(str, findings.ranked_topics.index)),
            "point": list(map(str, findings.points["point"])),
            "sentiment": list(filter(None, findings.sentiments)),
            "period": [*findings.periods.index, *undated],
            "group": [] if findings.groups is None else list(findings.groups.categories),
            "aspect": self._aspects.vocabulary,
            "word": self._words.vocabulary,
            "emotion": [] if findings.emotions is None else list(EMOTIONS),
        }

    @cached_property
    def reviews(self) -> pd.DataFrame:
        """By row. A review is `original` unless a newer one has its text."""
        findings, reviews = self.findings, self.findings.corpus.reviews
        emotions = None if findings.emotions is None else findings.emotions.set_index("row")["emotion"]
        columns = {
            "period": self._codes("period", reviews["period"]),
            "group": self._codes("group", findings.groups),
            "emotion": self._codes("emotion", None if emotions is None else emotions[reviews.index]),
            "opinions": np.bincount(findings.voices.review_positions),
            "original": findings.voices.is_original,
        }
        return pd.DataFrame(columns, reviews.index).iloc[self._newest_first]

    @cached_property
    def opinions(self) -> pd.DataFrame:
        """By position among the passages. `review` is a position in `reviews`; `words` counts its words."""
        passages = self.findings.passages
        aspect = np.full(len(passages), -1)
        aspect[self._aspects.passages] = self._aspects.codes
        columns = {
            "review": np.argsort(self._newest_first)[self.findings.voices.review_positions],
            **{field: self._codes(field, passages.get(field)) for field in ("topic", "point", "sentiment")},
            "aspect": aspect,
            "words": np.bincount(self._words.passages, minlength=len(passages)),
            "start": passages["start"].to_numpy(),
            "length": (passages["end"] - passages["start"]).to_numpy(),
        }
        return pd.DataFrame(columns).sort_values("review", kind="stable")

    @cached_property
    def columns(self) -> dict[str, tuple[int, str]]:
        """All but the spans, which are of use only with their texts."""
        place = np.argsort(self.opinions.index)[self._words.passages]
        words = self._words.codes[np.argsort(place, kind="stable")]
        opinions = self.opinions.drop(columns=["review", "start", "length"])
        return {
            name: packed(codes) for name, codes in (*self.reviews.items(), *opinions.items(), ("word", words))
        }

    @cached_property
    def _newest_first(self) -> np.ndarray:
        times = self.findings.reviews.table["time"][self.findings.corpus.reviews.index].reset_index(drop=True)
        return times.sort_values(ascending=False, kind="stable").index.to_numpy()

    @cached_property
    def _aspects(self) -> Words:
        return common_aspects(self.findings)

    @cached_property
    def _words(self) -> Words:
        return common_words(self.findings)

    def _codes(self, field: str, values: pd.Series | pd.Categorical | None) -> np.ndarray | int:
        if values is None:
            return -1
        codes, distinct = pd.factorize(values)
        return np.append(pd.Index(self.labels[field]).get_indexer(list(map(str, distinct))), -1)[codes]


def packed(codes: pd.Series | np.ndarray) -> tuple[int, str]:
    """The bytes that a code takes, and the codes deflated, in Base64."""
    codes = np.asarray(codes, int)
    width = np.min_scalar_type(-1 - codes.max(initial=0)).itemsize
    return width, base64.b64encode(zlib.compress(codes.astype(f"<i{width}").tobytes())).decode()
