"""A table of text cells: what every format is read into."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from topicmood.preprocessing.reading.names import spelled
from topicmood.support.errors import InputError

# Arrow's strings take half the memory of Python's, and their methods run compiled.
TEXT = pd.StringDtype("pyarrow", na_value=float("nan"))
BATCH_ROWS = 20_000
SAMPLE_ROWS = 500
#: Any space, in the patterns that Arrow runs.
SPACE = r"[\s\p{Z}]"
# What databases and spreadsheets write in a cell that has no value.
_MISSING = r"nan|NaN|NaT|null|NULL|\\N|<NA>|NA|N/A|n/a|#N/A|#NAME\?|#VALUE!|#REF!"


@dataclass
class Sheet:
    """One file, worksheet or frame.

    Attributes:
        name: What messages call it.
        cells: A row for each data row, numbered from 0; all text, "" where empty.
        faults: Why a row cannot be used, by its number.
        notes: What the user should hear about it.
        worksheet: Its title, if it is a worksheet.
        further: Whether it comes beside a workbook's main worksheet, and so may lack columns that were named.
        file: Its path, unless it is a frame.
    """

    name: str
    cells: pd.DataFrame
    faults: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    worksheet: str | None = None
    further: bool = False
    file: Path | None = None

    @cached_property
    def sample(self) -> pd.DataFrame:
        """Some sound rows, evenly spaced."""
        usable = self.cells.drop(index=list(self.faults)) if self.faults else self.cells
        return usable.iloc[:: max(1, len(usable) // SAMPLE_ROWS)]

    def find(self, name: str) -> str | None:
        """The column that a user means by `name`, whatever its case and spaces."""
        alike = [column for column in self.cells if spelled(column) == spelled(str(name))]
        return name if name in self.cells else alike[0] if len(alike) == 1 else None

    def named(self, role: str, name: str) -> str:
        if (column := self.find(name)) is None:
            raise InputError(
                f"No column {name!r} in {self.name}; give --{role} one of: {listed(self.cells)}."
            )
        return column

    def unclear(self, role: str, candidates: list[str]) -> InputError:
        choices = listed(candidates) + ", or several with commas between" * (role == "text")
        return InputError(f"The {role} column of {self.name} is unclear; give --{role} one of: {choices}.")


def cells_from_rows(header: Sequence[str], rows: Iterable[Sequence[str]]) -> pd.DataFrame:
    """Rows as wide as `header`, taken in batches so that few Python strings are alive at a time."""
    chunks: list[list[pa.Array]] = [[] for _ in header]
    rows = iter(rows)
    while batch := list(islice(rows, BATCH_ROWS)):
        for position, column in enumerate(chunks):
            column.append(text_array(list(map(itemgetter(position), batch))))
    return cells_from_columns(header, [pa.chunked_array(column, pa.large_string()) for column in chunks])


def cells_from_columns(header: Sequence[str], columns: Sequence[pa.Array | pa.ChunkedArray]) -> pd.DataFrame:
    seen: Counter[str] = Counter()
    cells = {}
    for position, (name, column) in enumerate(zip(header, columns, strict=True), start=1):
        name = " ".join(name.replace("\ufeff", "").split()) or f"column {position}"
        seen[name] += 1
        cells[name if seen[name] == 1 else f"{name} ({seen[name]})"] = as_series(column)
    return pd.DataFrame(cells)


def as_series(column: pa.Array | pa.ChunkedArray) -> pd.Series:
    return pd.Series(pd.array(column, dtype=TEXT))


def text_array(values: list[str]) -> pa.Array:
    try:
        return pa.array(values, pa.large_string())
    except UnicodeEncodeError:  # Half an emoji, left by a platform that cut a review short.
        return pa.array([re.sub("[\ud800-\udfff]", "\ufffd", value) for value in values], pa.large_string())


def cell_text(value: object) -> str:
    """A typed cell as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, int):
        return str(value)
    if isinstance(value, list | np.ndarray) and all(isinstance(each, str) for each in value):
        return "\n".join(value)
    if value is None or (pd.api.types.is_scalar(value) and pd.isna(value)):
        return ""
    return value.decode(errors="topicmood-damage") if isinstance(value, bytes) else str(value)


def is_missing(values: pd.Series) -> pd.Series:
    return values.str.fullmatch(rf"{SPACE}*(?:{_MISSING})?{SPACE}*")


def size(text: str) -> int:
    """A length that evens out the scripts: UTF-8 bytes, but one for each of a Thai word's many letters."""
    return len(text.encode()) - 2 * len(re.findall("[ก-๛]", text))


def listed(names: Iterable[str]) -> str:
    shown = [name[:40] for name in names]
    return ", ".join(shown[:40]) + (", ..." if len(shown) > 40 else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
