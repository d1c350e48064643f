"""Counts of opinions, and how sure we are of their positive share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtri

from topicmood.analysis.counts import Counts
from topicmood.inference import Posterior
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.corpus.periods import UNKNOWN

LEVEL = 0.9

# Until a topic's reviews show otherwise, two opinions of one review on it are taken to be this much alike.
_USUAL_LIKENESS, _USUAL_LIKENESS_WEIGHT = 0.5, 1.0
# Undoing the dilution is a first-order correction, and would run wild on a topic that is mostly doubt.
_MOST_DILUTION = 0.2
# Imbens and Manski (2004): an interval around two readings that lie a gap apart needs thinner margins. These
# are the gaps, in standard deviations, at which each of those tails gives the level.
_TAILS = np.linspace((1 - LEVEL) / 2, 1 - LEVEL - 1e-9, 50)
_GAPS = ndtri(LEVEL + _TAILS) + ndtri(_TAILS)


@dataclass(frozen=True)
class Shares:
    """Tallies of the labelled passages, by topic and by any division of the reviews.

    There is a tally wherever there is an opinion. Each has `reviews`, `opinions`, `positive`, `negative`,
    `praising` and `complaining` (the reviews with such an opinion), `positive_share`, its interval `low` to
    `high`, the share that the draws give as `expected`, and `evidence`, the number of independent, surely
    labelled opinions that would tell as much.

    Attributes:
        units: The posterior's counts, chain × draw × period × topic, and × sentiment if the model has it.
        agreeing: chain × topic, whether that chain found the same topic as the first.
        knows_shares: Whether the model's prior for a sentiment depends on the topic.
    """

    corpus: Corpus
    passages: pd.DataFrame
    units: np.ndarray
    agreeing: np.ndarray
    knows_shares: bool

    @classmethod
    def of(
        cls, posterior: Posterior, corpus: Corpus, passages: pd.DataFrame, counts: Counts | None = None
    ) -> "Shares":
        knows = any(
            each.outcome == "sentiment" and "topic" in each.index for each in posterior.wiring.factors
        )
        units, agreeing, _ = counts or Counts.of_fit(posterior)
        return cls(corpus, passages, units, agreeing, knows)

    @property
    def has_sentiment(self) -> bool:
        return "sentiment" in self.passages

    @cached_property
    def overall(self) -> "Shares":
        """The same tallies with all topics as one, which every chain agrees on."""
        passages = self.passages.filter(["row", "sentiment", "probability"])
        return replace(
            self,
            passages=passages.assign(topic=np.int16(0), topic_probability=np.float32(1)),
            units=self.units[:1].sum(3, keepdims=True),
            agreeing=np.ones((1, 1), bool),
        )

    @cached_property
    def topics(self) -> pd.DataFrame:
        tallies = self._counted(np.zeros(len(self.corpus.reviews), np.int8)).drop(columns="key")
        if not self.has_sentiment:
            return _without_sentiment(tallies)
        return self._with_intervals(tallies, *(each[0, tallies["topic"]] for each in self._drawn_whole))

    @cached_property
    def periodic(self) -> pd.DataFrame:
        """By `period` too, with the undated reviews in a period of their own."""
        tallies = self._by_period.copy()
        where = tallies.pop("key").to_numpy(), tallies["topic"].to_numpy()
        tallies.insert(0, "period", pd.Categorical.from_codes(where[0], dtype=self._periods.dtype))
        if not self.has_sentiment:
            return _without_sentiment(tallies)
        return self._with_intervals(tallies, *(each[where] for each in self._drawn(self.units)))

    @cached_property
    def history(self) -> pd.DataFrame:
        """`periodic`, with what the draws say of `complaining`: `expected_complaining` and its variance.

        Every period and topic has a tally, since the draws may see complaints where no opinion was counted.
        """
        tallies, negative = self.periodic.astype({"period": str}), self._mean(self.units[..., 1])
        scale = self._by_topic(tallies["topic"], tallies["complaining"]) / np.maximum(negative.sum(0), 1e-9)
        variance = self._mean((self.units[..., 1] - negative) ** 2)
        drawn = pd.DataFrame(
            {
                "expected_complaining": (negative * scale).ravel(),
                "complaining_variance": (variance * scale**2).ravel(),
            },
            pd.MultiIndex.from_product(
                [self._periods.categories, range(len(scale))], names=["period", "topic"]
            ),
        )
        return drawn.join(tallies.set_index(["period", "topic"])).fillna(0).reset_index()

    def by(self, groups: pd.Categorical) -> pd.DataFrame:
        """By `group` too, given the group of each review in the corpus."""
        tallies = self._counted(groups.codes)
        tallies.insert(0, "group", pd.Categorical.from_codes(tallies.pop("key"), dtype=groups.dtype))
        if not self.has_sentiment:
            return _without_sentiment(tallies)
        # The draws are not kept by group, so each group takes its part of the topic's doubt.
        whole = self.topics.set_index("topic").loc[tallies["topic"]].set_axis(tallies.index)
        expected = tallies["positive"] / tallies["opinions"] + whole["expected"] - whole["positive_share"]
        variance = self._drawn_whole[1][0, tallies["topic"]] * whole["opinions"] / tallies["opinions"]
        return self._with_intervals(tallies, expected.clip(0, 1).to_numpy(), variance.to_numpy())

    def by_period_and(self, groups: pd.Categorical) -> pd.DataFrame:
        """By `group` and calendar `period` too."""
        periods = self._periods
        keys = groups.codes.astype(np.int64) * len(periods.categories) + periods.codes
        tallies = self.by(pd.Categorical(keys))
        group, period = np.divmod(tallies["group"].to_numpy(np.int64), len(periods.categories))
        tallies["group"] = pd.Categorical.from_codes(group, dtype=groups.dtype)
        tallies.insert(1, "period", pd.Categorical.from_codes(period, dtype=periods.dtype))
        return tallies[tallies["period"] != UNKNOWN].reset_index(drop=True)

    @property
    def _periods(self) -> pd.Categorical:
        return self.corpus.reviews["period"].array

    def _by_topic(self, topic: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(topic, values, self.units.shape[3])

    @cached_property
    def mentions(self) -> pd.DataFrame:
        """A row for each `review`, by its place in the corpus, and each topic that it has an opinion on."""
        passages, topics = self.passages, self.units.shape[3]
        review = self.corpus.reviews.index.get_indexer(passages["row"])
        mention, keys = pd.factorize(review * topics + passages["topic"].to_numpy())
        columns = {"review": keys // topics, "topic": keys % topics, "opinions": np.bincount(mention)}
        for sentiment in ("positive", "negative"):
            held = (passages["sentiment"] == sentiment).to_numpy() if self.has_sentiment else slice(0)
            columns[sentiment] = np.bincount(mention[held], minlength=len(keys))
        return pd.DataFrame(columns, dtype=np.int32)

    def _counted(self, keys: np.ndarray) -> pd.DataFrame:
        mentions = self.mentions
        columns = mentions.drop(columns="review").assign(
            key=keys[mentions["review"]],
            reviews=np.int32(1),
            praising=mentions["positive"] > 0,
            complaining=mentions["negative"] > 0,
            squares=mentions["opinions"].astype(float) ** 2,
        )
        tallies = columns.groupby(["key", "topic"]).sum().reset_index()
        return tallies.astype(
            dict.fromkeys(["topic", "reviews", "opinions", "positive", "negative"], np.int64)
        )

    @cached_property
    def _by_period(self) -> pd.DataFrame:
        return self._counted(self._periods.codes)

    @cached_property
    def _likeness(self) -> np.ndarray:
        """For each topic, the correlation between two opinions of one review, around their period's share."""
        shares, tallies = np.zeros(self.units.shape[2:4]), self._by_period
        shares[tallies["key"], tallies["topic"]] = tallies["positive"] / tallies["opinions"]
        several = self.mentions[self.mentions["opinions"] > 1]
        topic, size, positive = (several[name].to_numpy() for name in ("topic", "opinions", "positive"))
        share = shares[self._periods.codes[several["review"]], topic]
        alone = positive * (1 - share) ** 2 + (size - positive) * share**2
        # Dividing by the size keeps one very long review from speaking for all.
        together = self._by_topic(topic, ((positive - size * share) ** 2 - alone) / size)
        at_most = self._by_topic(topic, (size - 1) * alone / size)
        usual = _USUAL_LIKENESS * _USUAL_LIKENESS_WEIGHT
        return np.clip((together + usual) / (at_most + _USUAL_LIKENESS_WEIGHT), 0, 1)

    def _mean(self, values: np.ndarray) -> np.ndarray:
        """From chain × draw × period × topic to period × topic, over the chains that agree on each topic."""
        return np.einsum("cpt,ct->pt", values.mean(1, dtype=float), self.agreeing / self.agreeing.sum(0))

    def _drawn(self, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance over the draws of each period and topic's positive share."""
        positive, total = units[..., 0], units.sum(-1)
        size = self._mean(total)
        mean = self._mean(positive) / np.maximum(size, 1e-9)
        variance = self._mean((positive - mean.astype(np.float32) * total) ** 2) / np.maximum(size, 1) ** 2
        return np.where(size > 0, mean.clip(0, 1), np.nan), variance

    @cached_property
    def _drawn_whole(self) -> tuple[np.ndarray, np.ndarray]:
        return self._drawn(self.units.sum(2, keepdims=True))

    @cached_property
    def _dilution(self) -> tuple[np.ndarray, np.ndarray]:
        """A topic's counted share is about `(1 - lost) * truth + gained`; both by topic.

        Wrong sentiments pull it towards a half, and strays from other topics towards the overall share.
        """
        topic = self.passages["topic"].to_numpy()
        flipped, strayed = (
            self._by_topic(topic, 1 - self.passages[name].to_numpy()) / np.maximum(self._by_topic(topic), 1)
            for name in ("probability", "topic_probability")
        )
        lost = 2 * flipped + strayed
        gained = flipped + strayed * (self.passages["sentiment"] == "positive").mean()
        kept = _MOST_DILUTION / np.maximum(lost, _MOST_DILUTION)
        return lost * kept, gained * kept

    def _with_intervals(
        self, tallies: pd.DataFrame, expected: np.ndarray, variance: np.ndarray
    ) -> pd.DataFrame:
        """Jeffreys intervals, on as many opinions as the dependence and the doubt in the labels leave.

        Doubtful labels may be right as counted, or wrong as often as the model says. Nothing tells which, so
        an interval spans both readings.
        """
        opinions, topic = tallies["opinions"].to_numpy(), tallies["topic"].to_numpy()
        share = tallies["positive"].to_numpy() / opinions
        expected = np.where(np.isnan(expected), share, expected)
        companions = tallies.pop("squares").to_numpy() / opinions - 1
        independent = opinions / (1 + companions * self._likeness[topic])
        smoothed = (share * independent + 0.5) / (independent + 1)
        spread = smoothed * (1 - smoothed)
        evidence = 1 / (1 / independent + variance / spread)

        lost = np.zeros(len(share))
        if self.corpus.unit == "words":  # The draws count words, and these shares count clauses.
            other = share
        elif self.knows_shares:
            other = expected
        else:
            lost, gained = (each[topic] for each in self._dilution)
            other = np.clip((share - gained) / (1 - lost), 0, 1)
        tail = np.interp(np.abs(other - share) * np.sqrt(evidence / spread), _GAPS, _TAILS)
        ends = [
            betaincinv(centre * trials + 0.5, (1 - centre) * trials + 0.5, [tail, 1 - tail])
            for centre, trials in ((share, evidence), (other, evidence * (1 - lost) ** 2))
        ]
        low, high = (extreme([*ends[0], *ends[1], share], axis=0) for extreme in (np.min, np.max))
        return tallies.assign(positive_share=share, low=low, high=high, expected=expected, evidence=evidence)


def _without_sentiment(tallies: pd.DataFrame) -> pd.DataFrame:
    unknown = dict.fromkeys(["positive", "negative", "positive_share", "low", "high"], np.nan)
    return tallies.drop(columns="squares").assign(**unknown, evidence=tallies["reviews"])
