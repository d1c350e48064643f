"""The tables of an analysis, and the finer ones that they are cut from."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from topicmood.analysis.counts import Counts
from topicmood.analysis.findings.changes import Search
from topicmood.analysis.findings.emotions import EmotionCounts
from topicmood.analysis.findings.periods import period_table
from topicmood.analysis.findings.point_changes import PointChanges
from topicmood.analysis.findings.points import point_figures, quotable
from topicmood.analysis.findings.shares import Shares
from topicmood.analysis.findings.strata import Strata
from topicmood.analysis.findings.topic_changes import group_changes, topic_search
from topicmood.analysis.findings.voices import Voices
from topicmood.analysis.fitted import FittedModel
from topicmood.analysis.rows import opinion_rows, skipped_rows, with_kept, with_names
from topicmood.preprocessing.corpus import Corpus, categories_of
from topicmood.preprocessing.corpus.periods import UNKNOWN, periods_of
from topicmood.preprocessing.reading.reviews import Reviews

_SHARE_COLUMNS = ["opinions", "positive_share", "low", "high"]
_POINT_COLUMNS = ["point", "topic", "sentiment", "name", "reviews", "opinions", "share", "low", "high"]
_POINT_VERDICTS = ["stars_lost", "stars_low", "stars_high", "rank", "vague"]
_TOP_TERMS = 8


@dataclass(frozen=True, repr=False)
class Findings:
    """What a fit says of its reviews. Each table is made when it is first asked for.

    Attributes:
        passages: The corpus's passages as `label_passages` and then `Points.label` label them.
        by: The column whose values are compared.
        emotions: Each usable review's `row` and `emotion`, with probabilities, if those were asked for.
        keep: The input's columns that go with each opinion.
        rescored: What the model counts in the corpus before any edit, if it was fitted to another.
        unedited: The corpus and the passages before topics were merged or dropped, if any were.
    """

    reviews: Reviews
    corpus: Corpus
    model: FittedModel
    passages: pd.DataFrame
    by: str | None = None
    emotions: pd.DataFrame | None = field(default=None, kw_only=True)
    keep: tuple[str, ...] = field(default=(), kw_only=True)
    rescored: Counts | None = field(default=None, kw_only=True)
    unedited: tuple[Corpus, pd.DataFrame] | None = field(default=None, kw_only=True)

    @cached_property
    def opinions(self) -> pd.DataFrame:
        """Every opinion, with its place in the input, its topic and its sentiment."""
        opinions = with_names(
            opinion_rows(self.reviews, self.passages), self.model.names, self.model.points.table["name"]
        )
        if self.emotions is not None:
            opinions = opinions.join(self.emotions.set_index("row")["emotion"], on="row")
        return with_kept(opinions, self.reviews, self.keep)

    @cached_property
    def topics(self) -> pd.DataFrame:
        """Every topic that holds an opinion."""
        topics = self.shares.topics
        reliable = self.model.reliable[topics["topic"]].array
        terms = self.top_terms.map(" ".join).array[topics["topic"]]
        new = topics["topic"].isin(self.model.new_topics)
        return self._named(topics.assign(reliable=reliable, terms=terms, new=new))[
            ["topic", "name", *_SHARE_COLUMNS, "reliable", "reviews", "positive", "negative", "terms", "new"]
        ]

    @cached_property
    def points(self) -> pd.DataFrame:
        """Every point that holds an opinion: the complaints in order of rank, and then the praise."""
        reviews = self.reviews.table.loc[self.corpus.reviews.index]
        points = point_figures(self.model.point_table, self.passages, reviews)
        quoted = self.passages.iloc[[self.point_quotes(point)[0] for point in points["point"]]]
        points["quote"] = pd.array(
            list(map(self.voices.excerpt, quoted["row"], quoted["start"], quoted["end"])), "str"
        )
        points["topic_name"] = self._named(points)["name"]
        courses = self._point_changes.courses
        points = points.join(courses, on="point")
        return points[[*_POINT_COLUMNS, *_POINT_VERDICTS, *courses, "quote", "topic_name"]]

    @cached_property
    def trends(self) -> pd.DataFrame:
        """Every calendar period and topic that holds an opinion."""
        trends = self._named(self.period_tallies).astype({"period": str})
        return trends[["period", "topic", "reviews", *_SHARE_COLUMNS, "name"]]

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The periods in which a topic or a point really got better or worse, or a point was new."""
        changes = pd.concat([self.topic_changes, self.point_changes]).fillna({"point_name": ""})
        changes = changes.sort_values("period", kind="stable", ignore_index=True)
        return changes[[*changes.columns.drop(["point", "point_name"]), "point", "point_name"]]

    @cached_property
    def mix_changes(self) -> pd.DataFrame:
        """The periods in which a figure moved because other shops or products were reviewed."""
        return self._named(self._topic_search.mix_changes())

    @cached_property
    def comparison(self) -> pd.DataFrame | None:
        """Every value of the column `by` and topic that holds an opinion."""
        if self.group_tallies is None:
            return None
        comparison = self._named(self.group_tallies).astype({"group": str})
        return comparison[["group", "topic", "reviews", *_SHARE_COLUMNS, "name"]]

    @cached_property
    def comparison_trends(self) -> pd.DataFrame | None:
        """`comparison` by calendar period too, with the `change` of each value on its own."""
        if self.groups is None or self.group_period_tallies is None:
            return None
        search = self._search_topics(leading=self.by)
        changes = group_changes(search, pd.Series(self.groups, self.corpus.reviews.index))
        trends = self._named(self.group_period_tallies).astype({"group": str, "period": str})
        trends = trends.merge(changes, "left", ["group", "period", "topic"]).fillna({"change": ""})
        return trends[["group", "period", "topic", "reviews", *_SHARE_COLUMNS, "name", "change"]]

    @cached_property
    def skipped(self) -> pd.DataFrame:
        """Every input row that yields no opinion, and why."""
        return skipped_rows(self.reviews, self.corpus.reviews.index, self.as_labelled[0].reviews.index)

    # The rest are in no file. The tables above are cut from them, and the presentation reads them too.

    @property
    def sentiments(self) -> tuple[str, ...]:
        """The model's sentiments, or just "" if it has none."""
        return tuple(self.model.posterior.labels.get("sentiment", [""]))

    @property
    def has_sentiment(self) -> bool:
        return self.shares.has_sentiment

    @property
    def as_labelled(self) -> tuple[Corpus, pd.DataFrame]:
        return self.unedited or (self.corpus, self.passages)

    @cached_property
    def counts(self) -> Counts:
        return (self.rescored or Counts.of_fit(self.model.posterior)).edited(self.model)

    @cached_property
    def shares(self) -> Shares:
        return Shares.of(self.model.posterior, self.corpus, self.passages, self.counts)

    @cached_property
    def voices(self) -> Voices:
        return Voices(self.reviews, self.corpus, self.passages)

    @cached_property
    def ranked_topics(self) -> pd.DataFrame:
        """`topics` by number, the largest first and the leftovers last.

        A topic is `doubted` if it is known not to be reliable.
        """
        topics = self.topics.sort_values("opinions", ascending=False, kind="stable")
        topics = topics.sort_values("topic", key=lambda topic: topic == self.model.other, kind="stable")
        doubted = ~topics["reliable"].fillna(True).astype(bool)
        return topics.assign(doubted=doubted).set_axis(topics["topic"].array)

    @cached_property
    def topic_changes(self) -> pd.DataFrame:
        """The leftovers are no topic that could change."""
        return self._named(self._topic_search.changes())

    @cached_property
    def point_changes(self) -> pd.DataFrame:
        changes = self._named(self._point_changes.changes)
        return changes.assign(point_name=self.model.points.table["name"][changes["point"]].array)

    @property
    def point_trends(self) -> pd.DataFrame:
        return self._point_changes.trends

    @cached_property
    def periods(self) -> pd.DataFrame:
        return period_table(self.reviews.table["time"], self.model.period)

    @cached_property
    def period_tallies(self) -> pd.DataFrame:
        """By calendar period and topic; undated reviews are left out."""
        return self.shares.periodic[self.shares.periodic["period"] != UNKNOWN].reset_index(drop=True)

    @cached_property
    def spans_periods(self) -> bool:
        """Whether there are opinions in several calendar periods, and so anything to tell over time."""
        return self.period_tallies["period"].nunique() > 1

    @cached_property
    def groups(self) -> pd.Categorical | None:
        """For each review in the corpus, its value in the column `by`."""
        if self.by is None:
            return None
        return categories_of(self.reviews.column(self.by).loc[self.corpus.reviews.index])

    @cached_property
    def group_tallies(self) -> pd.DataFrame | None:
        return None if self.groups is None else self.shares.by(self.groups)

    @cached_property
    def group_period_tallies(self) -> pd.DataFrame | None:
        return None if self.groups is None else self.shares.by_period_and(self.groups)

    @cached_property
    def strata(self) -> Strata:
        return Strata.of(self.reviews, self.model.period, self.by)

    @property
    def within(self) -> str | None:
        """The column, or columns, within whose values changes are tested."""
        return self.strata.name

    @cached_property
    def emotion_counts(self) -> EmotionCounts | None:
        if self.emotions is None:
            return None
        times = self.reviews.table["time"]
        periods = pd.Series(periods_of(times, self.model.period), times.index).astype(str)
        reviews = self.emotions.set_index("row")[["emotion"]].assign(period=periods)
        return EmotionCounts(reviews, self.passages[["row", "topic"]])

    @property
    def praise(self) -> pd.Series:
        """The numbers of the points that are no complaints."""
        return self.points["point"][self.points["sentiment"] == "positive"]

    def point_quotes(self, point: int) -> np.ndarray:
        """A point's opinions as positions in `passages`, the best quote first, one for each text."""
        return self._quotable[point]

    @cached_property
    def _quotable(self) -> dict[int, np.ndarray]:
        return quotable(self.passages, self.reviews.table)

    def term_counts(self, topic: int, sentiment: str) -> pd.Series:
        """How often a topic used each term: under one sentiment, if the model's terms depend on that."""
        counts = self.counts.terms.sel(topic=topic)
        counts = (counts.sel(sentiment=sentiment) if "sentiment" in counts.dims else counts).to_pandas()
        return counts[counts > 0]

    @cached_property
    def top_terms(self) -> pd.Series:
        """By topic, a list of its commonest terms."""
        return self.counts.top_terms(_TOP_TERMS)

    @cached_property
    def _topic_search(self) -> Search:
        return self._search_topics()

    @cached_property
    def _point_changes(self) -> PointChanges:
        return PointChanges(self.model.points.table, self.passages, self.strata, self.corpus.reviews.index)

    def _search_topics(self, leading: str | None = None) -> Search:
        reliable = self.model.reliable.fillna(False).drop([self.model.other], errors="ignore")
        return topic_search(self.shares, self.strata.grid(self.corpus.reviews.index, leading), reliable)

    def _named(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(name=pd.array(self.model.names, dtype="str")[table["topic"].to_numpy()])
