"""The opinions that a finding speaks of."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from topicmood.analysis.findings.changes import Change, MixChange
from topicmood.analysis.findings.voices import Voices


class Selection(NamedTuple):
    """`period` and `until` are the first and the last period. A field that is None or empty is free."""

    topic: int
    point: int | None = None
    sentiment: str = ""
    period: str = ""
    until: str = ""

    @classmethod
    def of(cls, change: Change | MixChange) -> "Selection":
        """The opinions that its figure counts, in the periods that changed."""
        sentiment = "negative" if change.measure == "complaint_rate" else ""
        return cls(change.topic, getattr(change, "point", None), sentiment, change.period, change.until)

    def positions(self, voices: Voices) -> np.ndarray:
        """Among the passages."""
        passages = voices.passages
        chosen = passages["topic"] == self.topic
        if self.point is not None:
            chosen &= passages["point"] == self.point
        if self.sentiment:
            chosen &= passages["sentiment"] == self.sentiment
        if self.period:
            periods: pd.Index = voices.corpus.reviews["period"].cat.categories
            first, last = periods.get_indexer([self.period, self.until or self.period])
            chosen &= (first <= voices.period_codes) & (voices.period_codes <= last)
        return np.flatnonzero(chosen.to_numpy(bool, na_value=False))

    def reviews(self, voices: Voices) -> int:
        return len(np.unique(voices.review_positions[self.positions(voices)]))
