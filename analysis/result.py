"""The result of an analysis: its tables, and the folder that holds them."""

import os
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from topicmood.analysis.changes import find_changes
from topicmood.analysis.findings import Voices
from topicmood.analysis.fitted import FittedModel
from topicmood.analysis.shares import Shares
from topicmood.preprocessing.corpus import Corpus, categories_of
from topicmood.preprocessing.output import replacing_files, write_csv
from topicmood.preprocessing.periods import UNKNOWN
from topicmood.preprocessing.reviews import Reviews

OPINION_COLUMNS = ["row", "start", "end", "aspect", "opinion", "topic", "sentiment", "probability"]
_SHARE_COLUMNS = ["opinions", "positive_share", "low", "high"]
_TABLES = ("opinions", "topics", "trends", "changes", "skipped", "comparison")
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
        return self.passages.reindex(columns=OPINION_COLUMNS)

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
        reviews = self.corpus.reviews["period"].value_counts(sort=False).drop(UNKNOWN, errors="ignore")
        return self._named(find_changes(self.dated_cells, reviews.set_axis(reviews.index.astype(str))))

    @cached_property
    def comparison(self) -> pd.DataFrame | None:
        """Every value of the column `by` and topic that holds an opinion."""
        if self.groups is None:
            return None
        cells = self._named(self.shares.by(self.groups)).astype({"group": str})
        return cells[["group", "topic", "reviews", *_SHARE_COLUMNS, "name"]]

    @cached_property
    def skipped(self) -> pd.DataFrame:
        """Every input row that yields no opinion, and why."""
        silent = self.reviews.table.index.difference(self.corpus.reviews.index)
        reasons = pd.Series("no opinion found", silent, self.reviews.skipped.dtype)
        return (
            pd.concat([self.reviews.skipped, reasons])
            .sort_index()
            .rename_axis("row")
            .reset_index(name="reason")
        )

    @cached_property
    def shares(self) -> Shares:
        return Shares(self.model.posterior, self.corpus, self.passages)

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
    def voices(self) -> Voices:
        return Voices(self.reviews, self.corpus, self.passages)

    def summary(self) -> str:
        return self.topics.to_string() + "\n" + self.changes.to_string()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables, the report and the fitted model. Earlier results are replaced all or not at all."""
        with replacing_files(folder, ours=[f"{name}.csv" for name in _TABLES]) as staging:
            for name in _TABLES:
                if (table := getattr(self, name)) is not None:
                    write_csv(table.round(_DECIMALS), staging / f"{name}.csv")

    def _named(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(name=pd.array(self.model.names, dtype="str")[table["topic"].to_numpy()])
