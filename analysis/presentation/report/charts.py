"""Each chart of an analysis, once, for both the page and the notebook."""

from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd
import xarray as xr

from topicmood.analysis.presentation.report import share_charts, time_charts, word_charts
from topicmood.analysis.presentation.style import UNRELIABLE_MARK, Chart
from topicmood.analysis.presentation.wording import Wording
from topicmood.support.errors import InputError

if TYPE_CHECKING:
    from topicmood.analysis.result import Analysis

_MOST_GROUPS, _MOST_GROUPS_A_TOPIC = 24, 12
# More tiles than this can be neither read nor kept small, so a heat map then shows the largest topics.
_MOST_TILES = 12_000
_ALL = -1


class Charts:
    def __init__(self, analysis: "Analysis", words: Wording) -> None:
        self.analysis, self.words = analysis, words

    @cached_property
    def topic_table(self) -> pd.DataFrame:
        """The topics, largest first, each with the `label` that it goes by."""
        topics = self.analysis.topics.sort_values("opinions", ascending=False, kind="stable")
        doubted = ~topics["reliable"].fillna(True).astype(bool)
        marks = doubted.map({True: UNRELIABLE_MARK, False: ""})
        return topics.assign(doubted=doubted, label=topics["name"] + marks).set_axis(topics["topic"].array)

    @cached_property
    def periods(self) -> pd.DataFrame:
        return time_charts.period_table(self.analysis.reviews.table["time"], self.analysis.model.period)

    @cached_property
    def mapped_topics(self) -> pd.DataFrame:
        return self.topic_table.head(_MOST_TILES // max(len(self.periods), _MOST_GROUPS))

    @cached_property
    def groups(self) -> list[str]:
        """The values of the column `by` that have the most reviews."""
        if self.analysis.groups is None:
            return []
        counts = self.analysis.groups.value_counts()
        return list(counts[counts > 0].nlargest(_MOST_GROUPS).index)

    def topics(self) -> Chart:
        table = self.topic_table
        chart = share_charts.ranking(table, list(table["label"]), table["doubted"].to_numpy(), self.words)
        return _with_rows(chart, table)

    def changes(self) -> Chart:
        self._need_dates()
        cells, changes = (
            table[table["topic"].isin(self.mapped_topics["topic"])]
            for table in (self.analysis.dated_cells, self.analysis.changes)
        )
        chart = time_charts.change_map(cells, changes, self.mapped_topics, self.periods, self.words)
        return _with_rows(chart, self.mapped_topics)

    def trend(self, topic: int | None) -> Chart:
        return time_charts.trend(*self._over_time(topic), self.periods, self.words)

    def glimpse(self, topic: int | None, roomy: bool) -> Chart:
        name = self.words("overall_trend") if topic is None else self.topic_table["label"][topic]
        return time_charts.glimpse(*self._over_time(topic), self.periods, name, roomy, self.words)

    def _over_time(self, topic: int | None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The cells and the changes of one topic, or of all as one."""
        self._need_dates()
        if topic is None:
            return self.analysis.shares.overall.periodic, self.analysis.changes.head(0)
        return self._of(topic, self.analysis.dated_cells), self._of(topic, self.analysis.changes)

    def words_of(self, topic: int, sentiment: str) -> Chart:
        """The aspect–opinion network or, under a model that has no aspects, the commonest terms."""
        self._of(topic, self.topic_table)
        if sentiment not in self.analysis.sentiments:
            raise InputError(f"The sentiment must be one of {self.analysis.sentiments}, not {sentiment!r}.")
        if self.analysis.voices.has_pairs:
            return word_charts.network(self.analysis.voices.pairs(topic, sentiment), sentiment, self.words)
        return word_charts.terms(self.term_counts(topic, sentiment), sentiment, self.words)

    def term_counts(self, topic: int, sentiment: str) -> pd.Series:
        counts = self._term_counts.sel(topic=topic)
        counts = (counts.sel(sentiment=sentiment) if "sentiment" in counts.dims else counts).to_pandas()
        return counts[counts > 0]

    @cached_property
    def _term_counts(self) -> xr.DataArray:
        return self.analysis.model.posterior.term_counts()

    def comparison(self, topic: int | None) -> Chart:
        cells = self.analysis.group_cells
        if cells is None:
            raise InputError("There is nothing to compare; pass by=COLUMN to analyze.")
        if topic is not None:
            cells = self._of(topic, cells)
            cells = cells.nlargest(_MOST_GROUPS_A_TOPIC, "opinions").sort_values(
                "positive_share", ascending=False
            )
            thin = (cells["opinions"] < share_charts.THIN).to_numpy()
            return share_charts.ranking(cells, list(cells["group"]), thin, self.words)
        cells = cells[cells["topic"].isin(self.mapped_topics["topic"])]
        topics, overall = self.mapped_topics, self.analysis.shares.overall
        if overall.has_sentiment:
            together = overall.topics.assign(topic=_ALL, label=self.words("overall_trend")).set_axis([_ALL])
            topics = pd.concat([together, topics])
            cells = pd.concat([overall.by(self.analysis.groups).assign(topic=_ALL), cells], ignore_index=True)
        return _with_rows(share_charts.group_map(cells, self.groups, topics, self.words), topics)

    def _of(self, topic: int, table: pd.DataFrame) -> pd.DataFrame:
        if topic not in self.topic_table.index:
            raise InputError(f"No opinion has the topic {topic!r}; the table `topics` lists their numbers.")
        return table[table["topic"] == topic]

    def _need_dates(self) -> None:
        if self.analysis.dated_cells.empty:
            raise InputError("These reviews have no dates, so there is nothing to show over time.")


def _with_rows(chart: Chart, topics: pd.DataFrame) -> Chart:
    """Tells the page which topic a click on each row opens."""
    chart["layout"]["meta"]["topics"] = [
        None if topic == _ALL else topic for topic in topics["topic"].tolist()
    ]
    return chart
