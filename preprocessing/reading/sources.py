"""Files and frames to sheets of text cells. A file's content decides its format, before its name does."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import pandas as pd
import pyarrow as pa

from topicmood.preprocessing.reading.decoding import DAMAGE, file_bytes, open_text
from topicmood.preprocessing.reading.delimited import read_delimited
from topicmood.preprocessing.reading.footer import totals
from topicmood.preprocessing.reading.json_records import read_json
from topicmood.preprocessing.reading.sheet import (
    Sheet,
    cell_text,
    cells_from_columns,
    text_array,
)
from topicmood.preprocessing.reading.workbooks import read_workbook
from topicmood.support.errors import InputError
from topicmood.support.paths import user_path


class ArrowFrame(Protocol):
    """A polars DataFrame, or any other table that Arrow can take."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source: TypeAlias = str | PathLike[str] | Sequence[str | PathLike[str]] | pd.DataFrame | ArrowFrame

_FORMATS = "CSV, TSV, xlsx, JSON, JSON Lines, Parquet or plain text"
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_BINARY = (b"\x1f\x8b", b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"Rar!", b"7z\xbc", b"SQLite format")


def read_sheets(source: Source, wanted: Collection[str], encoding: str | None) -> Iterator[Sheet]:
    """The source's tables, in order. `wanted` are column names that the user gave."""
    for sheet in _sheets(source, wanted, encoding):
        _mark_faults(sheet, encoding)
        yield sheet


def _sheets(source: Source, wanted: Collection[str], encoding: str | None) -> Iterator[Sheet]:
    if isinstance(source, pd.Series):
        source = source.to_frame("text")
    elif hasattr(source, "__arrow_c_stream__") and not isinstance(source, pd.DataFrame):
        source = pa.table(source).to_pandas(integer_object_nulls=True)
    if isinstance(source, pd.DataFrame):
        yield _frame_sheet(source, "the frame")
        return
    paths = [source] if isinstance(source, str | PathLike) else source
    if not (
        isinstance(paths, Sequence) and paths and all(isinstance(path, str | PathLike) for path in paths)
    ):
        raise InputError("Give the reviews as a path, a list of paths, or a pandas or polars DataFrame.")
    seen = set()
    for path in map(user_path, paths):
        if path.absolute() in seen:
            raise InputError(f"{path} is given twice; name each file once.")
        seen.add(path.absolute())
        yield from (replace(sheet, file=path) for sheet in _file_sheets(path, wanted, encoding))


def _file_sheets(path: Path, wanted: Collection[str], encoding: str | None) -> list[Sheet]:
    data, name, suffix = file_bytes(path), str(path), path.suffix.lower()
    if data.startswith(_WORKBOOK):
        return read_workbook(data, name, wanted)
    if data.startswith(b"PAR1"):
        try:
            return [
                _frame_sheet(pd.read_parquet(pa.BufferReader(data), dtype_backend="numpy_nullable"), name)
            ]
        except (pa.ArrowException, OSError):
            raise InputError(f"{name} is a damaged Parquet file; export it again.") from None
    if data.startswith(_OTHER_BINARY):
        raise InputError(f"{name} is not {_FORMATS}; unpack it, or save it as one of those.")

    with open_text(data, name, encoding) as stream:
        return [_text_sheet(stream, name, suffix, wanted)]


def _text_sheet(stream: Iterator[str], name: str, suffix: str, wanted: Collection[str]) -> Sheet:
    opening = []
    for line in stream:
        opening.append(line)
        if line.strip():
            break
    else:
        raise InputError(f"{name} is empty; export the reviews again.")
    start, lines = opening[-1].lstrip(), chain(opening, stream)
    if re.match(r"<(\?xml|!doctype|html|table)", start, re.IGNORECASE):
        raise InputError(f"{name} is a web page or XML; save it as {_FORMATS}.")
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\[?\s*\{\s*"|[\[{]\s*$', start):
        return read_json(lines, name, wanted)
    return read_delimited(lines, name, wanted, surely_table=suffix in (".csv", ".tsv"))


def _frame_sheet(frame: pd.DataFrame, name: str) -> Sheet:
    named_levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    if named_levels or isinstance(frame.index, pd.DatetimeIndex):
        frame = frame.reset_index(named_levels or None, allow_duplicates=True)
    columns = [_column_text(column) for _, column in frame.items()]
    return Sheet(name, cells_from_columns([str(column) for column in frame.columns], columns))


def _column_text(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_localize(None)
    if isinstance(column.dtype, pd.StringDtype) or column.dtype.kind in "iuM":
        return pa.array(column).cast(pa.large_string()).fill_null("")
    return text_array([cell_text(value) for value in column.tolist()])


def _mark_faults(sheet: Sheet, encoding: str | None) -> None:
    cells = sheet.cells
    if cells.columns.empty:
        raise InputError(f"There are no columns in {sheet.name}.")
    damaged = pd.Series(False, index=cells.index)
    repeats = cells
    for column in cells:
        damaged |= cells[column].str.contains(DAMAGE, regex=False)
        if not re.fullmatch(r"column \d+", column) or len(cells.columns) == 1:
            repeats = repeats[repeats[column].str.strip('\ufeff "') == column]
    if damaged.sum() > max(5, len(cells) / 4):
        raise InputError(
            f"{damaged.sum():,} of the {len(cells):,} rows in {sheet.name} are not {encoding or 'text'}; "
            "correct --encoding, or leave it out."
        )
    if len(repeats) < len(cells):
        sheet.faults.update(dict.fromkeys(repeats.index, "repeated header"))
    sheet.faults.update(dict.fromkeys(totals(cells, repeats.index), "row of totals"))
    sheet.faults.update(dict.fromkeys(cells.index[damaged], "damaged bytes"))
