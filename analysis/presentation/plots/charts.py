"""Each chart of an analysis, from the tables that it draws."""

from functools import cached_property

import pandas as pd

from topicmood.analysis.findings.emotions import EmotionCounts
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.presentation.overview import labelled_topics
from topicmood.analysis.presentation.plots import (
    emotion_charts,
    point_charts,
    share_charts,
    time_charts,
    word_charts,
)
from topicmood.analysis.presentation.style import THIN, Chart
from topicmood.analysis.presentation.wording import Wording
from topicmood.support.errors import InputError

_MOST_GROUPS, _MOST_LINES, _MOST_POINTS = 40, 6, 20
# More tiles than this can be neither read nor kept small, so a heat map then shows the largest topics.
_MOST_TILES = 12_000
_ALL = -1
_NOTHING_TO_COMPARE = "There is nothing to compare; pass by=COLUMN to analyze."


class Charts:
    def __init__(self, findings: Findings, words: Wording) -> None:
        self.findings, self.words = findings, words
        self.topics = labelled_topics(findings, words)

    @cached_property
    def mapped_topics(self) -> pd.DataFrame:
        return self.topics.head(_MOST_TILES // max(len(self.findings.periods), _MOST_GROUPS))

    @cached_property
    def groups(self) -> list[str]:
        """The values of the column `by` that have the most reviews."""
        if self.findings.groups is None:
            return []
        counts = self.findings.groups.value_counts()
        return list(counts[counts > 0].nlargest(_MOST_GROUPS).index)

    def ranking(self) -> Chart:
        table = self.topics
        return share_charts.ranking(table, list(table["label"]), table["doubted"].to_numpy(), self.words)

    def points(self, topic: int | None, sentiment: str) -> Chart:
        self._check_sentiment(sentiment)
        points = self.findings.points if topic is None else self._of(topic, self.findings.points)
        points = points[points["sentiment"] == sentiment].head(_MOST_POINTS)
        return word_charts.nothing(self.words) if points.empty else point_charts.ranking(points, self.words)

    def point_trend(self, point: int) -> Chart:
        self._need_dates()
        trends, points = self.findings.point_trends, self.findings.points.set_index("point")
        if point not in points.index:
            raise InputError(f"No opinion has the point {point!r}; the table `points` lists their numbers.")
        own = trends[trends["point"] == point]
        return point_charts.trend(own, points["sentiment"][point], self.findings.periods, self.words)

    def changes(self) -> Chart:
        self._need_dates()
        tallies, changes = (
            table[table["topic"].isin(self.mapped_topics["topic"])]
            for table in (self.findings.period_tallies, self.findings.topic_changes)
        )
        return time_charts.change_map(tallies, changes, self.mapped_topics, self.findings.periods, self.words)

    def trend(self, topic: int | None) -> Chart:
        return time_charts.trend(*self._over_time(topic), self.findings.periods, self.words)

    def _over_time(self, topic: int | None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The tallies and the changes of one topic, or of all as one."""
        self._need_dates()
        if topic is None:
            return self.findings.shares.overall.periodic, self.findings.topic_changes.head(0)
        return self._of(topic, self.findings.period_tallies), self._of(topic, self.findings.topic_changes)

    def words_of(self, topic: int, sentiment: str) -> Chart:
        """The aspect–opinion network or, under a model that has no aspects, the commonest terms."""
        self._of(topic, self.topics)
        self._check_sentiment(sentiment)
        if self.findings.voices.has_pairs:
            return word_charts.network(self.findings.voices.pairs(topic, sentiment), sentiment, self.words)
        return word_charts.terms(self.findings.term_counts(topic, sentiment), sentiment, self.words)

    def comparison(self, topic: int | None) -> Chart:
        tallies = self.findings.group_tallies
        if tallies is None:
            raise InputError(_NOTHING_TO_COMPARE)
        if topic is not None:
            tallies = self._of(topic, tallies)
            tallies = tallies.nlargest(_MOST_GROUPS, "opinions").sort_values(
                "positive_share", ascending=False
            )
            thin = (tallies["opinions"] < THIN).to_numpy()
            return share_charts.ranking(tallies, list(tallies["group"]), thin, self.words)
        tallies = tallies[tallies["topic"].isin(self.mapped_topics["topic"])]
        topics, overall = self.mapped_topics, self.findings.shares.overall
        if overall.has_sentiment:
            together = overall.topics.assign(topic=_ALL, label=self.words("overall_trend")).set_axis([_ALL])
            topics = pd.concat([together, topics])
            tallies = pd.concat(
                [overall.by(self.findings.groups).assign(topic=_ALL), tallies], ignore_index=True
            )
        return share_charts.group_map(tallies, self.groups, topics, self.words)

    def comparison_trend(self, topic: int | None) -> Chart:
        findings = self.findings
        if findings.groups is None or findings.group_period_tallies is None:
            raise InputError(_NOTHING_TO_COMPARE)
        self._need_dates()
        if topic is None:
            tallies = findings.shares.overall.by_period_and(findings.groups)
        else:
            tallies = self._of(topic, findings.group_period_tallies)
        return time_charts.group_lines(tallies, self.groups[:_MOST_LINES], findings.periods, self.words)

    def emotions(self) -> Chart:
        counts = self._emotion_counts().by_topic().loc[self.topics.index]
        return emotion_charts.by_topic(counts, list(self.topics["label"]), self.words)

    def emotion_trend(self, topic: int | None) -> Chart:
        self._need_dates()
        if topic is not None:
            self._of(topic, self.topics)
        return emotion_charts.by_period(
            self._emotion_counts().by_period(topic), self.findings.periods, self.words
        )

    def _emotion_counts(self) -> EmotionCounts:
        if self.findings.emotion_counts is None:
            raise InputError("No emotions were read; pass emotions=True to analyze.")
        return self.findings.emotion_counts

    def _of(self, topic: int, table: pd.DataFrame) -> pd.DataFrame:
        if topic not in self.topics.index:
            raise InputError(f"No opinion has the topic {topic!r}; the table `topics` lists their numbers.")
        return table[table["topic"] == topic]

    def _check_sentiment(self, sentiment: str) -> None:
        if sentiment not in self.findings.sentiments:
            raise InputError(f"The sentiment must be one of {self.findings.sentiments}, not {sentiment!r}.")

    def _need_dates(self) -> None:
        if self.findings.period_tallies.empty:
            raise InputError("These reviews have no dates, so there is nothing to show over time.")
