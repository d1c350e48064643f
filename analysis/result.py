"""The result of an analysis: its tables, its charts, and the folder that holds them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.fitted import MODEL_FILE
from topicmood.analysis.presentation.report.charts import Charts
from topicmood.analysis.presentation.report.page import report_page
from topicmood.analysis.presentation.style import Chart, figure
from topicmood.analysis.presentation.summary import notebook_summary, terminal_summary
from topicmood.analysis.presentation.wording import Wording
from topicmood.support.output import replacing_files, write_csv

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_TABLES = ("opinions", "topics", "trends", "changes", "skipped", "comparison")
RESULT_FILES = (*(f"{name}.csv" for name in _TABLES), "report.html", "diagnostics.html", MODEL_FILE)
# What the start of each file holds, of those that not every run writes.
_SIGNS = {
    "comparison.csv": "group,topic,reviews,opinions,positive_share,low,high,name",
    "diagnostics.html": "<title>topicmood diagnostics</title>",
}
_DECIMALS = 6


@dataclass(frozen=True, repr=False)
class Analysis(Findings):
    """What `analyze` found: the tables of `Findings`, and the ways to show and save them.

    Attributes:
        report_language: "en" or "zh"; by default Chinese for Chinese reviews.
    """

    report_language: str | None = None

    def summary(self) -> str:
        """The topics with their top terms, and the changes, as text."""
        return terminal_summary(self)

    def report(self) -> str:
        """The text of report.html."""
        return report_page(self, self._words)

    def plot_topics(self) -> "Figure":
        """Every topic's opinions, and its positive share with the interval."""
        return self._figure(self._charts.ranking())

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

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables, the report and the fitted model. Only a complete set replaces an earlier one."""
        with replacing_files(folder, ours=list(_outdated(Path(folder)))) as staging:
            for name in _TABLES:
                if (table := getattr(self, name)) is not None:
                    write_csv(table.round(_DECIMALS), staging / f"{name}.csv")
            (staging / "report.html").write_text(self.report(), encoding="utf-8")
            self.model.save(staging / MODEL_FILE)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return notebook_summary(self, self._words)

    @cached_property
    def _words(self) -> Wording:
        return Wording(self.report_language or ("zh" if self.model.language.name == "chinese" else "en"))

    @cached_property
    def _charts(self) -> Charts:
        return Charts(self, self._words)

    def _figure(self, chart: Chart, topic: int | None = None) -> "Figure":
        return figure(chart, None if topic is None else self._charts.topics["label"][topic])


def _outdated(folder: Path) -> Iterator[str]:
    """Earlier results that must not outlive their topics. A user's own file of such a name stays."""
    for name, sign in _SIGNS.items():
        with suppress(OSError), (folder / name).open(encoding="utf-8", errors="replace") as file:
            if sign in file.read(600).replace('"', ""):
                yield name
