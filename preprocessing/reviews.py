"""Reviews, once read: what every later step starts from."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Reviews:
    """Every input row, either in `table` or in `skipped`, indexed by its 0-based data row.

    Attributes:
        table: The usable reviews, in input order. `text` is as written. `clean` has the same length, with
            markup and platform filler blanked, so that a span in one is a span in the other. `time` has no
            zone and is NaT where unknown; `rating` is in stars from 1 to 5, NaN where unknown.
        columns: The input's other columns for those rows. They reach an output only when asked for by name.
        skipped: Why each of the other rows was set aside.
        taken: The input column behind each of "text", "time" and "rating" that was found.
    """

    table: pd.DataFrame
    columns: pd.DataFrame
    skipped: pd.Series
    taken: dict[str, str]

    def __len__(self) -> int:
        return len(self.table)
