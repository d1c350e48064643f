"""Workbooks: every worksheet that holds reviews."""

import io
from collections.abc import Collection

import python_calamine

from topicmood.preprocessing.reading.glances import Column
from topicmood.preprocessing.reading.header import HEAD_ROWS, Header, find_header
from topicmood.preprocessing.reading.names import is_description, is_never_text, spelled, titles_replies
from topicmood.preprocessing.reading.sheet import Sheet, cell_text, cells_from_rows
from topicmood.support.errors import InputError


def read_workbook(data: bytes, name: str, wanted: Collection[str]) -> list[Sheet]:
    """The worksheets with reviews, in order. Hidden ones and sellers' replies come last, all set aside."""
    sheets, headers, unused = {}, {}, {}
    try:
        book = python_calamine.load_workbook(io.BytesIO(data))
        for found in book.sheets_metadata:
            if found.typ != python_calamine.SheetTypeEnum.WorkSheet or not (grid := _grid(book, found.name)):
                continue
            title = found.name
            header = headers[title] = find_header(grid[:HEAD_ROWS], wanted)
            cells = cells_from_rows(header.names, grid[header.data_start :])
            sheets[title] = Sheet(name, cells, notes=header.notes(name), worksheet=title, further=True)
            if found.visible != python_calamine.SheetVisibleEnum.Visible:
                unused[title] = f"worksheet not read: {title} is hidden"
            elif titles_replies(title):
                unused[title] = f"worksheet not read: {title} holds replies"
    except python_calamine.CalamineError:
        raise InputError(
            f"{name} is a damaged or locked workbook, or an archive; save it again as xlsx or CSV."
        ) from None
    if not sheets:
        raise InputError(f"{name} is empty; export the reviews again.")
    main = max(
        sheets, key=lambda title: (title not in unused, headers[title].known, len(sheets[title].cells))
    )
    sheets[main].further = False
    unused.pop(main, None)
    kept = [
        title
        for title in sheets
        if title == main or _holds_reviews(sheets[title], headers[title], headers[main])
    ]
    for title in unused.keys() & kept:
        sheets[title].faults = dict.fromkeys(sheets[title].cells.index, unused[title])
    if len(sheets) > 1:
        read = [title for title in kept if title not in unused]
        sheets[main].notes.append(
            f"Of the worksheets in {name} ({', '.join(sheets)}), read {', '.join(read)}."
        )
        for title, sheet in sheets.items():
            sheet.name = f"{name} ({title})"
    return [sheets[title] for title in sorted(kept, key=unused.__contains__)]


def _grid(book: python_calamine.CalamineWorkbook, title: str) -> list[list[str]]:
    rows = book.get_sheet_by_name(title, load_merged_cells=False).to_python()
    return [[cell_text(cell) for cell in row] for row in rows]


def _holds_reviews(sheet: Sheet, header: Header, main: Header) -> bool:
    """False for a cover, a summary or a list of products."""
    if header.known or list(map(spelled, header.names)) == list(map(spelled, main.names)):
        return True
    columns = (
        Column(sheet, name) for name in sheet.cells if not (is_never_text(name) or is_description(name))
    )
    return any(column.is_prose and column.holds_opinions for column in columns)
