"""The result of an analysis: its tables, its charts, and the folder that holds them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from topicmood.analysis.diagnosis import diagnose
from topicmood.analysis.edits import Groups, Topics
from topicmood.analysis.files import (
    DECIMALS,
    MODEL_FILE,
    REPORT_FILE,
    REVIEWS_FILE,
    SIGNATURES,
    WORKBOOK_FILE,
    analysis_files,
)
from topicmood.analysis.findings.shareable import shareable
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.presentation.plots.charts import Charts
from topicmood.analysis.presentation.report.page import report_page
from topicmood.analysis.presentation.style import Chart, figure
from topicmood.analysis.presentation.summary import notebook_summary, terminal_summary
from topicmood.analysis.presentation.wording import Wording
from topicmood.analysis.record import save_record
from topicmood.analysis.sheets import write_sheets
from topicmood.support.errors import InputError
from topicmood.support.output import replacing_files, write_csv

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, repr=False)
class Analysis(Findings):
    """What `analyze` found: the tables of `Findings`, and the ways to show and save them.

    Attributes:
        report_language: "en" or "zh"; by default Chinese for Chinese reviews.
        inputs: The files that were read, which `save` never replaces.
    """

    report_language: str | None = None
    inputs: tuple[Path, ...] = ()

    def summary(self) -> str:
        """The complaints to fix first, the topics with their top terms, and the changes, as text."""
        return terminal_summary(self._shareable)

    def report(self) -> str:
        """The text of report.html."""
        return report_page(self._shareable, self._words)

    def plot_topics(self) -> "Figure":
        """Every topic's opinions, and its positive share with the interval."""
        return self._figure(self._charts.ranking())

    def plot_points(self, topic: int | None = None, sentiment: str = "negative") -> "Figure":
        """The leading points of a topic, or of all: their reviews, and the stars that they cost."""
        return self._figure(self._charts.points(topic, sentiment), topic)

    def plot_point_trend(self, point: int) -> "Figure":
        """The share of each period's reviews that make a point."""
        return figure(self._charts.point_trend(point), self.model.points.table["name"][point])

    def plot_trend(self, topic: int | None = None) -> "Figure":
        """A topic's positive share and volume in each period; by default, those of all topics together."""
        return self._figure(self._charts.trend(topic), topic)

    def plot_changes(self) -> "Figure":
        """Every topic in every period, with the changes marked."""
        return self._figure(self._charts.changes())

    def plot_network(self, topic: int, sentiment: str | None = None) -> "Figure":
        """A topic's aspect–opinion network, negative by default; its terms if the model has no pairs."""
        default = "negative" if self.has_sentiment else ""
        return self._figure(self._charts.words_of(topic, sentiment or default), topic)

    def plot_comparison(self, topic: int | None = None) -> "Figure":
        """The values of the column `by` on one topic; by default, on all."""
        return self._figure(self._charts.comparison(topic), topic)

    def plot_comparison_trend(self, topic: int | None = None) -> "Figure":
        """The largest values of the column `by` over time, on one topic; by default, on all together."""
        return self._figure(self._charts.comparison_trend(topic), topic)

    def plot_emotions(self) -> "Figure":
        """The emotions of the reviews that speak of each topic."""
        return self._figure(self._charts.emotions()).update_layout(showlegend=True)

    def plot_emotion_trend(self, topic: int | None = None) -> "Figure":
        """The emotions in each period, of the reviews that speak of a topic; by default, of all."""
        return self._figure(self._charts.emotion_trend(topic), topic).update_layout(showlegend=True)

    def edit(
        self,
        *,
        rename: Mapping[int, str] | None = None,
        merge: Groups = (),
        drop: Topics = (),
        restore: Topics = (),
    ) -> "Analysis":
        """A copy with edited topics; see `topicmood.edit`."""
        model = self.model.edit(rename=rename, merge=merge, drop=drop, restore=restore)
        corpus, passages = model.edits.applied(*self.as_labelled)
        if passages.empty:
            raise InputError("Every opinion of these reviews would be in a dropped topic; keep one of them.")
        unedited = self.as_labelled if model.edits.moved else None
        return replace(self, model=model, corpus=corpus, passages=passages, unedited=unedited)

    def save(self, folder: str | os.PathLike[str], *, diagnostics: bool = False) -> None:
        """Write the tables, the report and the fitted model. Only a complete set replaces an earlier one."""
        files = analysis_files(self.by, self.emotions is not None, diagnostics)
        # An earlier comparison or diagnosis must not outlive the topics that it speaks of.
        with replacing_files(folder, files, self.inputs, outdated=SIGNATURES) as staging:
            tables = {name[:-4]: getattr(self, name[:-4]) for name in files if name.endswith(".csv")}
            for name, table in tables.items():
                write_csv(table, staging / f"{name}.csv", DECIMALS)
            write_sheets(self, tables, staging / WORKBOOK_FILE)
            (staging / REPORT_FILE).write_text(self.report(), encoding="utf-8")
            if diagnostics:
                diagnose(self.model, staging)
            self.model.save(staging / MODEL_FILE)
            save_record(self, self.report_language, staging / REVIEWS_FILE)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return notebook_summary(self._shareable, self._words)

    @cached_property
    def _shareable(self) -> Findings:
        return shareable(self)

    @cached_property
    def _words(self) -> Wording:
        return Wording.of(self.model.language.name, self.report_language)

    @cached_property
    def _charts(self) -> Charts:
        return Charts(self, self._words)

    def _figure(self, chart: Chart, topic: int | None = None) -> "Figure":
        return figure(chart, None if topic is None else self._charts.topics["label"][topic])
