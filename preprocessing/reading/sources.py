"""Files and frames to sheets of text cells. A file's content decides its format, before its name does."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import pandas as pd
import pyarrow as pa
import python_calamine

from topicmood.preprocessing.reading.decoding import DAMAGE, file_bytes, open_text
from topicmood.preprocessing.reading.delimited import read_delimited
from topicmood.preprocessing.reading.header import HEAD_ROWS, find_header
from topicmood.preprocessing.reading.json_records import read_json
from topicmood.preprocessing.reading.sheet import (
    Sheet,
    cell_text,
    cells_from_columns,
    cells_from_rows,
    text_array,
)
from topicmood.support.errors import InputError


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
    for path in (Path(path).expanduser() for path in paths):
        if path.absolute() in seen:
            raise InputError(f"{path} is given twice; name each file once.")
        seen.add(path.absolute())
        yield from _file_sheets(path, wanted, encoding)


def _file_sheets(path: Path, wanted: Collection[str], encoding: str | None) -> list[Sheet]:
    data, name, suffix = file_bytes(path), str(path), path.suffix.lower()
    if data.startswith(_WORKBOOK):
        return _workbook_sheets(data, name, wanted)
    if data.startswith(b"PAR1"):
        try:
            return [_frame_sheet(pd.read_parquet(pa.BufferReader(data)), name)]
        except (pa.ArrowException, OSError):
            raise InputError(f"{name} is a damaged Parquet file; export it again.") from None
    if data.startswith(_OTHER_BINARY):
        raise InputError(f"{name} is not {_FORMATS}; unpack it, or save it as one of those.")

    stream, opening = open_text(data, name, encoding), []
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
        return [read_json(lines, name)]
    return [read_delimited(lines, name, wanted, surely_table=suffix in (".csv", ".tsv"))]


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


def _workbook_sheets(data: bytes, name: str, wanted: Collection[str]) -> list[Sheet]:
    """The largest worksheet with a text column, and those with the same header; hidden ones are left."""
    try:
        book = python_calamine.load_workbook(io.BytesIO(data))
        grids = {
            sheet.name: _grid(book, sheet.name)
            for sheet in book.sheets_metadata
            if sheet.visible == python_calamine.SheetVisibleEnum.Visible
            and sheet.typ == python_calamine.SheetTypeEnum.WorkSheet
        }
    except python_calamine.CalamineError:
        raise InputError(
            f"{name} is a damaged or locked workbook, or an archive; save it again as xlsx or CSV."
        ) from None
    headers = {title: find_header(grid[:HEAD_ROWS], wanted) for title, grid in grids.items() if grid}
    if not headers:
        raise InputError(f"{name} is empty; export the reviews again.")
    main = max(headers, key=lambda title: (headers[title].known, len(grids[title])))
    sheets = {}
    for title, header in headers.items():
        if title == main or (header.known and header.names == headers[main].names):
            cells = cells_from_rows(header.names, grids[title][header.data_start :])
            sheets[title] = Sheet(name, cells, notes=header.notes(name))
    if len(headers) > 1:
        sheets[main].notes.append(
            f"Of the worksheets in {name} ({', '.join(headers)}), read {', '.join(sheets)}."
        )
    return list(sheets.values())


def _grid(book: python_calamine.CalamineWorkbook, title: str) -> list[list[str]]:
    rows = book.get_sheet_by_name(title, load_merged_cells=False).to_python()
    return [[cell_text(cell) for cell in row] for row in rows]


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
    sheet.faults.update(dict.fromkeys(cells.index[damaged], "damaged bytes"))
