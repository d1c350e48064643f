"""The result of an analysis: its tables, and the folder that holds them."""

import os
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from topicmood.analysis.fitted import FittedModel
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.output import replacing_files, write_csv
from topicmood.preprocessing.reviews import Reviews

OPINION_COLUMNS = ["row", "start", "end", "aspect", "opinion", "topic", "sentiment", "probability"]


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
        return self.passages.reindex(columns=OPINION_COLUMNS)

    @cached_property
    def skipped(self) -> pd.DataFrame:
        silent = self.reviews.table.index.difference(self.corpus.reviews.index)
        return self.reviews.without(silent, "no opinion found").skipped.reset_index()

    def summary(self) -> str:
        terms = self.model.posterior.top_terms(8)
        return "\n".join(
            f"{topic:3} {self.model.names[topic]}: {' '.join(top)}" for topic, top in terms.items()
        )

    def save(self, folder: str | os.PathLike[str]) -> None:
        with replacing_files(folder) as staging:
            write_csv(self.opinions, staging / "opinions.csv")
            write_csv(self.skipped, staging / "skipped.csv")
