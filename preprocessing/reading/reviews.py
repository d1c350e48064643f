"""Reviews, once read: what every later step starts from."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from topicmood.support.errors import InputError

#: The start and end of a part in a review's text, and 1 if it holds pros or -1 if cons.
Stretch = tuple[int, int, int]


def select_rows(frame: pd.DataFrame, kept: np.ndarray) -> pd.DataFrame:
    """`frame[kept]` a column at a time, which spares the second copy of all text that pandas would make."""
    if kept.all():
        return frame.copy(deep=False)
    columns = {name: column.array[kept] for name, column in frame.items()}
    return pd.DataFrame(columns, index=frame.index[kept], copy=False)


@dataclass(frozen=True)
class Reviews:
    """Every input row, either in `table` or in `skipped`, indexed by its 0-based data row.

    Attributes:
        table: The usable reviews, in input order. `text` is as written. `clean` has the same length, with
            markup and platform filler blanked, so that a span in one is a span in the other. `time` has no
            zone and is NaT where unknown; `rating` is in stars from 1 to 5, NaN where unknown.
        columns: The input's other columns for those rows, as text; "" where empty. They reach an output
            only when asked for by name.
        skipped: Why each of the other rows was set aside.
        taken: The input column behind each of "text", "time", "rating" and "label" that was found. Several
            columns of text have " + " between them.
        notes: What the user should hear about the reading, a line each, starting with the columns taken.
        parts: Where a review spans columns, its `text` is its filled parts with a line break between them.
            This has a line for each part, in order: its `row` and `column`, its `start` and `end` in
            the text, and its `side`, which is 1 for pros, -1 for cons and otherwise 0. None for plain texts.
    """

    table: pd.DataFrame
    columns: pd.DataFrame
    skipped: pd.Series
    taken: dict[str, str]
    notes: tuple[str, ...] = ()
    parts: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.table)

    @property
    def rows(self) -> pd.RangeIndex:
        """The number of every input row, usable or not."""
        return pd.RangeIndex(len(self.table) + len(self.skipped), name="row")

    def column(self, name: str) -> pd.Series:
        """The usable reviews' values in any input column; for the time and the rating, as we read them."""
        if name in self.columns:
            return self.columns[name]
        for role, column in self.taken.items():
            if name in (role, column) and role in self.table:
                return self.table[role]
        known = [*self.columns, *(column for role, column in self.taken.items() if role in self.table)]
        raise InputError(f"There is no column {name!r}; the columns are {', '.join(known)}.")

    @property
    def spans_columns(self) -> bool:
        return self.parts is not None and (" + " in self.taken["text"] or self.parts["column"].nunique() > 1)

    def parts_at(self, rows: pd.Series, positions: pd.Series) -> pd.DataFrame:
        """For each position in a row's text, the line of `parts` that holds it."""
        assert self.parts is not None
        places = (self.parts["row"].to_numpy(np.int64) << 32) + self.parts["start"].to_numpy()
        wanted = (rows.to_numpy(np.int64) << 32) + positions.to_numpy()
        return self.parts.iloc[places.searchsorted(wanted, side="right") - 1].set_axis(rows.index)

    def sided_stretches(self) -> pd.Series | None:
        """For each usable review, a tuple with the `Stretch` of each of its parts of pros and cons."""
        if self.parts is None or not self.parts["side"].any():
            return None
        found: dict[int, list[Stretch]] = {}
        sided = self.parts.loc[self.parts["side"] != 0, ["row", "start", "end", "side"]]
        for row, start, end, side in sided.to_numpy().tolist():
            found.setdefault(row, []).append((start, end, side))
        return pd.Series([tuple(found.get(row, ())) for row in self.table.index], self.table.index, object)

    def noting(self, note: str) -> "Reviews":
        return replace(self, notes=(*self.notes, note))

    def without(self, rows: pd.Index, reason: str) -> "Reviews":
        """These reviews with `rows` moved from `table` to `skipped`."""
        if rows.empty:
            return self
        skipped = pd.concat([self.skipped, pd.Series(reason, index=rows, dtype=self.skipped.dtype)])
        kept = ~self.table.index.isin(rows)
        return replace(
            self,
            table=select_rows(self.table, kept),
            columns=select_rows(self.columns, kept),
            skipped=skipped.sort_index().rename("reason").rename_axis("row"),
        )
