"""Tables as an Excel workbook, in which text stays text."""

import io
import os
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from rustpy_xlsxwriter import Format, write_worksheets

#: Excel's limits: the rows under a header, and the UTF-16 code units in a cell.
MOST_ROWS, MOST_IN_A_CELL = 1_048_575, 32_767

_FOOTER = "topicmood, page"
_SAMPLED_ROWS, _WIDEST = 200, 70
# A header shares its cell with the filter's button.
_BUTTON = 4


def write_workbook(
    tables: Mapping[str, pd.DataFrame], path: str | os.PathLike[str], percentages: Collection[str] = ()
) -> None:
    """A sheet for each table, or several for a long one, with a frozen header that filters.

    Args:
        percentages: The columns of numbers to show as such.
    """
    sheets = {
        title: pa.table({name: _cells(column) for name, column in piece.items()})
        for name, table in tables.items()
        for title, piece in _pieces(name, table)
    }
    content, percent = io.BytesIO(), Format().set_num_format("0.0%")
    write_worksheets(
        list(sheets.items()),
        content,
        datetime_format="yyyy-mm-dd",
        freeze_panes={"general": {"row": 1}},
        autofilter={"general": True},
        header_format={"general": Format().set_bold().set_background_color("#EEF1F4")},
        page_setup={"general": {"footer": f"&R{_FOOTER} &P", "repeat_rows": 0, "landscape": True}},
        column_widths={title: _widths(sheet) for title, sheet in sheets.items()},
        column_formats={
            title: {name: percent for name in _of_type(sheet, pa.float64()) if name in percentages}
            for title, sheet in sheets.items()
        },
        # Excel would offer to turn an order's number into a float.
        ignore_errors={title: _of_type(sheet, pa.large_string()) for title, sheet in sheets.items()},
    )
    Path(path).write_bytes(content.getbuffer())


def is_untouched_workbook(path: Path) -> bool:
    """The signature of `write_workbook`. A workbook that has been saved again may hold the user's notes."""
    try:
        with zipfile.ZipFile(path) as book:
            sheets = [each for each in book.infolist() if each.filename.startswith("xl/worksheets/sheet")]
            smallest = book.read(min(sheets, key=lambda each: each.file_size))
            properties = book.read("docProps/core.xml").decode()
    except (zipfile.BadZipFile, KeyError, ValueError):
        return False
    created, *modified = re.findall(r"<dcterms:\w+ [^>]*>([^<]+)", properties) or [None]
    is_unsigned = "<cp:lastModifiedBy></cp:lastModifiedBy>" in properties
    return is_unsigned and modified == [created] and _FOOTER.encode() in smallest


def _pieces(name: str, table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for number, first in enumerate(range(0, max(len(table), 1), MOST_ROWS), start=1):
        yield name if number == 1 else f"{name} {number}", table.iloc[first : first + MOST_ROWS]


def _cells(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    if column.dtype.kind == "f":
        # In single precision, 0.1 would show as 0.100000001.
        return pa.array(column.astype(float).round(6))
    if column.dtype.kind in "biuM":
        return pa.array(column)
    text = column.astype("string[pyarrow]")
    if (is_long := text.str.len().fillna(0) > MOST_IN_A_CELL // 2).any():
        text = text.mask(is_long, text[is_long].map(_cut_to_a_cell))
    cells = pa.array(text).cast(pa.large_string())
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _cut_to_a_cell(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * MOST_IN_A_CELL:
        return text
    return units[: 2 * (MOST_IN_A_CELL - 1)].decode("utf-16-le", errors="ignore") + "…"


def _of_type(sheet: pa.Table, kind: pa.DataType) -> list[str]:
    return [field.name for field in sheet.schema if field.type == kind]


def _widths(sheet: pa.Table) -> list[float]:
    """Room for the header, and for nine cells in ten."""
    sample = sheet.take(pa.array(range(0, len(sheet), len(sheet) // _SAMPLED_ROWS + 1), pa.int64()))
    widths = []
    for name, column in sample.to_pydict().items():
        filled = sorted(_width(value) for value in column if value is not None) or [0]
        widths.append(float(min(max(filled[len(filled) * 9 // 10] + 2, _width(name) + _BUTTON), _WIDEST)))
    return widths


def _width(value: object) -> int:
    if not isinstance(value, str):
        return min(len(str(value)), 10)
    return sum(1 + (character >= "⺀") for character in value[:_WIDEST])
