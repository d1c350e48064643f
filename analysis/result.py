"""The result of an analysis: its tables, and the folder that holds them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from topicmood.analysis.findings.changes import changes_table, find_changes
from topicmood.analysis.findings.shares import Shares
from topicmood.analysis.findings.voices import Voices
from topicmood.analysis.fitted import MODEL_FILE, FittedModel
from topicmood.analysis.presentation.report.charts import Charts
from topicmood.analysis.presentation.report.page import notebook_display, report_page
from topicmood.analysis.presentation.style import Chart, label
from topicmood.analysis.presentation.summary import summary
from topicmood.analysis.presentation.wording import Wording
from topicmood.analysis.rows import opinion_rows, skipped_rows
from topicmood.preprocessing.corpus import Corpus, categories_of
from topicmood.preprocessing.corpus.periods import UNKNOWN
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.support.output import replacing_files, write_csv

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_SHARE_COLUMNS = ["opinions", "positive_share", "low", "high"]
_COMPARISON_COLUMNS = ["group", "topic", "reviews", *_SHARE_COLUMNS, "name"]
_TABLES = ("opinions", "topics", "trends", "changes", "skipped", "comparison")
RESULT_FILES = (*(f"{name}.csv" for name in _TABLES), "report.html", "diagnostics.html", MODEL_FILE)
# What the start of each file holds, of those that not every run writes.
_SIGNS = {
    "comparison.csv": ",".join(_COMPARISON_COLUMNS),
    "diagnostics.html": "<title>topicmood diagnostics</title>",
}
_DECIMALS = 6


@dataclass(frozen=True, repr=False)
class Analysis:
    """What `analyze` found.

    Attributes:
        passages: The corpus's passages as `label_passages` labels them.
        by: The column whose values are compared.
        report_language: "en" or "zh"; by default Chinese for Chinese reviews.
    """

    reviews: Reviews
    corpus: Corpus
    model: FittedModel
    passages: pd.DataFrame
    by: str | None = None
    report_language: str | None = None

    @cached_property
    def opinions(self) -> pd.DataFrame:
        """Every opinion, with its place in the input, its topic and its sentiment."""
        return opinion_rows(self.reviews, self.passages)

    @cached_property
    def topics(self) -> pd.DataFrame:
        """Every topic that holds an opinion."""
        topics = self.shares.topics
        reliable = self.model.reliable.array[topics["topic"]]
        terms = self.model.posterior.top_terms(8).map(" ".join).array[topics["topic"]]
        return self._named(topics.assign(reliable=reliable, terms=terms))[
            ["topic", "name", *_SHARE_COLUMNS, "reliable", "reviews", "positive", "negative", "terms"]
        ]

    @cached_property
    def trends(self) -> pd.DataFrame:
        """Every calendar period and topic that holds an opinion."""
        trends = self._named(self.dated_cells).astype({"period": str})
        return trends[["period", "topic", "reviews", *_SHARE_COLUMNS, "name"]]

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The periods in which a topic really got better or worse."""
        if not self.shares.has_sentiment:
            return self._named(changes_table())
        reviews = self.corpus.reviews["period"].value_counts(sort=False).drop(UNKNOWN, errors="ignore")
        reviews.index = reviews.index.astype(str)
        return self._named(find_changes(self.shares.history, reviews, self.model.reliable.fillna(False)))

    @cached_property
    def comparison(self) -> pd.DataFrame | None:
        """Every value of the column `by` and topic that holds an opinion."""
        if self.group_cells is None:
            return None
        cells = self._named(self.group_cells).astype({"group": str})
        return cells[_COMPARISON_COLUMNS]

    @cached_property
    def skipped(self) -> pd.DataFrame:
        """Every input row that yields no opinion, and why."""
        return skipped_rows(self.reviews, self.corpus.reviews.index)

    def summary(self) -> str:
        """The topics with their top terms, and the changes, as text."""
        return summary(self)

    def report(self) -> str:
        """The text of report.html."""
        return report_page(self)

    def plot_topics(self) -> "Figure":
        """Every topic's opinions, and its positive share with the interval."""
        return self._figure(self.charts.topics())

    def plot_trend(self, topic: int | None = None) -> "Figure":
        """A topic's positive share and volume in each period; by default, those of all topics together."""
        return self._figure(self.charts.trend(topic), topic)

    def plot_changes(self) -> "Figure":
        """Every topic in every period, with the changes marked."""
        return self._figure(self.charts.changes())

    def plot_network(self, topic: int, sentiment: str | None = None) -> "Figure":
        """A topic's aspect–opinion network, negative by default; its terms if the model has no pairs."""
        default = "negative" if self.shares.has_sentiment else ""
        return self._figure(self.charts.words_of(topic, sentiment or default), topic)

    def plot_comparison(self, topic: int | None = None) -> "Figure":
        """The values of the column `by` on one topic; by default, on all."""
        return self._figure(self.charts.comparison(topic), topic)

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
        return notebook_display(self)

    # The rest is what the tables, the charts and the page are made from.

    @property
    def sentiments(self) -> tuple[str, ...]:
        """The model's sentiments, or just "" if it has none."""
        return tuple(self.model.posterior.labels.get("sentiment", [""]))

    @cached_property
    def shares(self) -> Shares:
        return Shares.of(self.model.posterior, self.corpus, self.passages)

    @cached_property
    def dated_cells(self) -> pd.DataFrame:
        return self.shares.periodic[self.shares.periodic["period"] != UNKNOWN].reset_index(drop=True)

    @cached_property
    def groups(self) -> pd.Categorical | None:
        """For each review in the corpus, its value in the column `by`."""
        if self.by is None:
            return None
        return categories_of(self.reviews.column(self.by).loc[self.corpus.reviews.index])

    @cached_property
    def group_cells(self) -> pd.DataFrame | None:
        return None if self.groups is None else self.shares.by(self.groups)

    @cached_property
    def voices(self) -> Voices:
        return Voices(self.reviews, self.corpus, self.passages)

    @cached_property
    def charts(self) -> Charts:
        return Charts(
            self, Wording(self.report_language or ("zh" if self.model.language.name == "chinese" else "en"))
        )

    def _figure(self, chart: Chart, topic: int | None = None) -> "Figure":
        """On the page, a heading names the topic; in a notebook, the figure has to."""
        from plotly.graph_objects import Figure

        figure = Figure(chart).update_layout(template="none")
        if topic is not None:
            title = {"text": label(self.charts.topic_table["label"][topic]), "x": 0.01, "yanchor": "top"}
            height, top = figure.layout.height, figure.layout.margin.t
            figure.update_layout(title=title | {"y": 0.98}, height=height + 36, margin_t=top + 36)
        return figure

    def _named(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(name=pd.array(self.model.names, dtype="str")[table["topic"].to_numpy()])


def _outdated(folder: Path) -> Iterator[str]:
    """Earlier results that must not outlive their topics. A user's own file of such a name stays."""
    for name, sign in _SIGNS.items():
        with suppress(OSError), (folder / name).open(encoding="utf-8", errors="replace") as file:
            if sign in file.read(600).replace('"', ""):
                yield name
