"""New reviews, labelled by a fit."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from topicmood.analysis.edits import Edits
from topicmood.analysis.files import PREDICTION_FILES
from topicmood.analysis.points.points import Points
from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.rows import opinion_rows, skipped_rows, with_kept, with_names
from topicmood.inference import Posterior, label_passages
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.languages import Languages
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.support.output import replacing_files, write_csv

UNSEEN = "no word that the model knows"


@dataclass(frozen=True, repr=False)
class Prediction:
    """Every input row is in `opinions` or in `skipped`, which have the columns of an analysis's.

    Attributes:
        notes: What the user should hear about the reading, starting with the columns taken.
    """

    opinions: pd.DataFrame
    skipped: pd.DataFrame
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        posterior: Posterior,
        reviews: Reviews,
        corpus: Corpus,
        names: Sequence[str],
        edits: Edits,
        points: Points,
        languages: Languages,
        keep: Sequence[str],
    ) -> "Prediction":
        # As in fitting, an unknown opinion still has its polarity, and any other unknown unit has nothing.
        if corpus.unit != "opinions":
            known = corpus.keep(corpus.bags["term"].over(posterior.labels["term"]).lengths > 0)
            reviews, corpus = (
                reviews.without(corpus.reviews.index.difference(known.reviews.index), UNSEEN),
                known,
            )
        passages = points.label(Sayings.of(reviews, corpus, languages), label_passages(posterior, corpus))
        shown, passages = edits.applied(corpus, passages)
        opinions = with_names(opinion_rows(reviews, passages), names, points.table["name"])
        skipped = skipped_rows(reviews, shown.reviews.index, corpus.reviews.index)
        return cls(with_kept(opinions, reviews, keep), skipped, reviews.notes)

    def summary(self) -> str:
        return (
            f"{len(self.opinions):,} opinions in {self.opinions['row'].nunique():,} reviews; "
            f"{len(self.skipped):,} rows skipped."
        )

    def __repr__(self) -> str:
        return f"<Prediction: {self.summary()}>"

    def _write(self, folder: str | os.PathLike[str]) -> None:
        with replacing_files(folder, PREDICTION_FILES) as staging:
            for name, table in zip(PREDICTION_FILES, (self.opinions, self.skipped), strict=True):
                write_csv(table.round(6), staging / name)
