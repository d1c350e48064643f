"""Counts of opinions, and how sure we are of their positive share."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from topicmood.preprocessing.corpus import Corpus

LEVEL = 0.9

# Until a topic's reviews show otherwise, two opinions of one review on it are taken to be this much alike.
_USUAL_LIKENESS, _USUAL_LIKENESS_WEIGHT = 0.5, 1.0


class Shares:
    """Tallies of the labelled passages, by topic and by any division of the reviews.

    Every tally has a row for each cell that holds an opinion: `reviews`, `opinions`, `positive`, `negative`,
    `praising` and `complaining` (the reviews with such an opinion), `positive_share`, its interval `low` to
    `high`, and `evidence`, the number of independent, surely labelled opinions that would tell as much.

    Args:
        units: The posterior's chain × draw × period × topic × sentiment counts; no last axis without sentiment.
        agreeing: chain × topic, whether that chain found the same topic as the first.
    """

    def __init__(
        self, corpus: Corpus, passages: pd.DataFrame, units: np.ndarray, agreeing: np.ndarray
    ) -> None:
        self.corpus, self.passages, self._units, self.agreeing = corpus, passages, units, agreeing
        self.has_sentiment, self.topic_count = "sentiment" in passages, units.shape[3]
        self.periods = corpus.reviews["period"].array
        self.mentions = _mentions(corpus, passages, self.topic_count)

    @cached_property
    def topics(self) -> pd.DataFrame:
        cells = self._counted(np.zeros(len(self.corpus.reviews), int)).drop(columns="key")
        if not self.has_sentiment:
            return _without_sentiment(cells)
        centre, variance = self._drawn(self._units.sum(2, keepdims=True))
        return self._with_intervals(cells, centre[0, cells["topic"]], variance[0, cells["topic"]])

    @cached_property
    def periodic(self) -> pd.DataFrame:
        """By `period` too, with the undated reviews in a period of their own.

        `expected` and `expected_complaining` are `positive_share` and `complaining` by the draws.
        """
        cells = self._by_period.copy()
        where = cells.pop("key").to_numpy(), cells["topic"].to_numpy()
        cells.insert(0, "period", pd.Categorical.from_codes(where[0], dtype=self.periods.dtype))
        if not self.has_sentiment:
            return _without_sentiment(cells)
        centre, variance = self._drawn(self._units)
        negative = self._mean(self._units[..., 1])
        counted = np.bincount(where[1], cells["complaining"], self.topic_count)
        cells["expected_complaining"] = (negative * counted / np.maximum(negative.sum(0), 1e-9))[where]
        cells["expected"] = pd.Series(centre[where]).fillna(cells["positive"] / cells["opinions"])
        return self._with_intervals(cells, centre[where], variance[where])

    @cached_property
    def overall(self) -> "Shares":
        """The same tallies with all topics as one, which every chain agrees on."""
        passages = self.passages.filter(["row", "sentiment"]).assign(topic=np.int16(0))
        return Shares(self.corpus, passages, self._units[:1].sum(3, keepdims=True), np.ones((1, 1), bool))

    def by(self, groups: pd.Categorical) -> pd.DataFrame:
        """By `group` too, given the group of each review in the corpus."""
        cells = self._counted(groups.codes)
        cells.insert(0, "group", pd.Categorical.from_codes(cells.pop("key"), dtype=groups.dtype))
        if not self.has_sentiment:
            return _without_sentiment(cells)
        # The draws are not kept by group, so each group takes its part of the topic's doubt.
        whole = self.topics.set_index("topic").loc[cells["topic"]]
        centre, variance = (
            each[0, cells["topic"]] for each in self._drawn(self._units.sum(2, keepdims=True))
        )
        shifted = cells["positive"] / cells["opinions"] + (centre - whole["positive_share"].to_numpy())
        spread = variance * whole["opinions"].to_numpy() / cells["opinions"]
        return self._with_intervals(cells, shifted.clip(0, 1).to_numpy(), spread.to_numpy())

    @cached_property
    def _by_period(self) -> pd.DataFrame:
        return self._counted(self.periods.codes)

    def _counted(self, keys: np.ndarray) -> pd.DataFrame:
        mentions = self.mentions
        columns = mentions[["topic", "opinions", "positive", "negative"]].assign(
            key=keys[mentions["review"]],
            reviews=np.int32(1),
            praising=mentions["positive"] > 0,
            complaining=mentions["negative"] > 0,
            squares=mentions["opinions"].astype(float) ** 2,
        )
        return columns.groupby(["key", "topic"]).sum().reset_index()

    @cached_property
    def _likeness(self) -> np.ndarray:
        """For each topic, the correlation between two opinions of one review, around their period's share."""
        shares = np.zeros((len(self.periods.categories), self.topic_count))
        cells = self._by_period
        shares[cells["key"], cells["topic"]] = cells["positive"] / cells["opinions"]
        several = self.mentions[self.mentions["opinions"] > 1]
        topic, size, positive = (several[name].to_numpy() for name in ("topic", "opinions", "positive"))
        share = shares[self.periods.codes[several["review"]], topic]
        alone = positive * (1 - share) ** 2 + (size - positive) * share**2
        # Dividing by the size keeps one very long review from speaking for all.
        together = np.bincount(topic, ((positive - size * share) ** 2 - alone) / size, len(shares.T))
        at_most = np.bincount(topic, (size - 1) * alone / size, len(shares.T))
        usual = _USUAL_LIKENESS * _USUAL_LIKENESS_WEIGHT
        return np.clip((together + usual) / (at_most + _USUAL_LIKENESS_WEIGHT), 0, 1)

    def _mean(self, values: np.ndarray) -> np.ndarray:
        """From chain × draw × period × topic to period × topic, over the chains that agree on each topic."""
        return np.einsum("cpt,ct->pt", values.mean(1, dtype=float), self.agreeing / self.agreeing.sum(0))

    def _drawn(self, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance over the draws of each period and topic's positive share."""
        positive, total = units[..., 0], units.sum(-1)
        size = self._mean(total)
        centre = self._mean(positive) / np.maximum(size, 1e-9)
        variance = self._mean((positive - centre.astype(np.float32) * total) ** 2) / np.maximum(size, 1) ** 2
        return np.where(size > 0, centre.clip(0, 1), np.nan), variance

    def _with_intervals(self, cells: pd.DataFrame, centre: np.ndarray, variance: np.ndarray) -> pd.DataFrame:
        """Jeffreys intervals, on as many opinions as the dependence and the doubt in the labels leave."""
        opinions = cells["opinions"].to_numpy()
        share = cells["positive"].to_numpy() / opinions
        # A share of words is not a share of clauses, so for words the draws give only the spread.
        centre = share if self.corpus.unit == "words" else np.where(np.isnan(centre), share, centre)
        companions = cells.pop("squares").to_numpy() / opinions - 1
        independent = opinions / (1 + companions * self._likeness[cells["topic"]])
        smoothed = (centre * independent + 0.5) / (independent + 1)
        evidence = 1 / (1 / independent + variance / (smoothed * (1 - smoothed)))
        low, high = (
            betaincinv(centre * evidence + 0.5, (1 - centre) * evidence + 0.5, tail)
            for tail in ((1 - LEVEL) / 2, (1 + LEVEL) / 2)
        )
        return cells.assign(
            positive_share=share, low=np.minimum(low, share), high=np.maximum(high, share), evidence=evidence
        )


def _mentions(corpus: Corpus, passages: pd.DataFrame, topics: int) -> pd.DataFrame:
    """A row for each review and each topic that it has an opinion on."""
    review = corpus.reviews.index.get_indexer(passages["row"])
    keys, mention = np.unique(review * topics + passages["topic"].to_numpy(), return_inverse=True)
    columns = {"review": keys // topics, "topic": keys % topics, "opinions": np.bincount(mention)}
    for side in ("positive", "negative"):
        held = (passages["sentiment"] == side).to_numpy() if "sentiment" in passages else slice(0)
        columns[side] = np.bincount(mention[held], minlength=len(keys))
    return pd.DataFrame(columns, dtype=np.int32)


def _without_sentiment(cells: pd.DataFrame) -> pd.DataFrame:
    unknown = dict.fromkeys(["positive", "negative", "positive_share", "low", "high"], np.nan)
    return cells.drop(columns="squares").assign(**unknown, evidence=cells["reviews"])
