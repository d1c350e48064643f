"""A table of text cells: what every format is read into."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import pandas as pd
import pyarrow as pa

# Arrow's strings take half the memory of Python's, and their methods run compiled.
TEXT = pd.StringDtype("pyarrow", na_value=float("nan"))
BATCH_ROWS = 20_000


@dataclass
class Sheet:
    """One file, worksheet or frame.

    Attributes:
        name: What messages call it.
        cells: A row for each data row, numbered from 0; all text, "" where empty.
        faults: Why a row cannot be used, by its number.
        notes: What the user should hear about it.
    """

    name: str
    cells: pd.DataFrame
    faults: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def cells_from_rows(header: Sequence[str], rows: Iterable[Sequence[str]]) -> pd.DataFrame:
    """Rows as wide as `header`, taken in batches so that few Python strings are alive at a time."""
    chunks: list[list[pa.Array]] = [[] for _ in header]
    rows = iter(rows)
    while batch := list(islice(rows, BATCH_ROWS)):
        for position, column in enumerate(chunks):
            column.append(text_array([row[position] for row in batch]))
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
    if value is None or (pd.api.types.is_scalar(value) and pd.isna(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.decode(errors="topicmood-damage") if isinstance(value, bytes) else str(value)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
