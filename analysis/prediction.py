"""New reviews, labelled by a fit."""

import os
from dataclasses import dataclass

import pandas as pd

from topicmood.analysis.files import DECIMALS, PREDICTION_FILES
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
                write_csv(table, staging / name, DECIMALS)
