"""CSV, TSV and plain text."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice, tee
from statistics import median_low

from topicmood.preprocessing.reading.header import HEAD_ROWS, Header, find_header
from topicmood.preprocessing.reading.names import is_bare_text_name, is_known
from topicmood.preprocessing.reading.part_names import are_pros_and_cons
from topicmood.preprocessing.reading.sheet import Sheet, cells_from_rows

_DELIMITERS = "\t,;|"
_HEAD_LINES = 1000
# No file holds it, so a table of one column keeps its commas.
_NO_DELIMITER = "\ufffe"
_NUMBER = re.compile(r"\s*\d[\d\s.,:/TZ+-]*|\w*\d\w*", re.ASCII)


def read_delimited(lines: Iterator[str], name: str, wanted: Collection[str], *, surely_table: bool) -> Sheet:
    """A table with any usual delimiter. Unless `surely_table`, it may also be one review a line."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    first_lines = list(islice(lines, _HEAD_LINES))
    lines = chain(first_lines, lines)
    delimiter = _delimiter(first_lines, wanted, surely_table)
    if delimiter == _NO_DELIMITER and not surely_table:
        return _plain_lines(lines, name, wanted)

    head = _head(first_lines, delimiter)
    header = find_header(head, wanted)
    spaced = len(header.names) > 1 and all(cell.startswith(" ") for cell in header.names[1:])
    names, width = _columns(header, head[header.data_start :])
    faults: dict[int, str] = {}

    def fitted(records: Iterable[list[str]]) -> Iterator[list[str]]:
        for row, record in enumerate(records):
            if len(record) == len(names):
                yield record
            elif len(record) > width or any(cell.strip() for cell in record[len(names) :]):
                faults[row] = f"too many fields: {len(record)} for {len(names)} columns"
                yield [""] * len(names)
            else:
                yield record + [""] * (len(names) - len(record))

    records = islice(_records(lines, delimiter, spaced), header.data_start, None)
    return Sheet(name, cells_from_rows(names, fitted(records)), faults, header.notes(name))


def _plain_lines(lines: Iterator[str], name: str, wanted: Collection[str]) -> Sheet:
    first = next(lines)
    if first.strip() in wanted or is_bare_text_name(first.strip()):
        column = first.strip()
    else:
        column, lines = "text", chain([first], lines)
    return Sheet(name, cells_from_rows([column], ([line.rstrip("\r\n")] for line in lines)))


def _head(lines: list[str], delimiter: str) -> list[list[str]]:
    return list(islice(_records(iter(lines), delimiter), HEAD_ROWS))


def _delimiter(lines: list[str], wanted: Collection[str], surely_table: bool) -> str:
    def evidence(delimiter: str) -> tuple[float, ...]:
        head = _head(lines, delimiter)
        header = find_header(head, wanted)
        if delimiter == _NO_DELIMITER:
            return (header.known, 0.5)
        body = head[header.position :]
        regular = sum(len(row) == len(header.names) for row in body) / len(body)
        if len(header.names) < 2:
            return (-1,)
        known = sum(is_known(cell) or cell.strip() in wanted for cell in header.names)
        # Prose is full of commas: in a text file they need a header that is beyond doubt.
        if not surely_table:
            named = (
                known > 1
                or are_pros_and_cons(header.names)
                or any(is_bare_text_name(cell) or cell in wanted for cell in header.names)
            )
            if not ((named and regular > 0.5) or (delimiter == "\t" and regular > 0.9)):
                return (-1,)
        return (header.known, known + regular, len(header.names))

    return max(_DELIMITERS + _NO_DELIMITER, key=evidence)


def _columns(header: Header, rows: list[list[str]]) -> tuple[list[str], int]:
    """The columns' names, and the most fields of a sound line: some programs end each with a delimiter."""
    names = list(header.names)
    width = max(len(names), median_low([len(row) for row in rows] or [0]))
    while len(names) > 1 and not names[-1].strip() and header.data_start > header.position:
        if 2 * sum(bool("".join(row[len(names) - 1 :]).strip()) for row in rows) > len(rows):
            break
        names.pop()
    return names, width


def _records(lines: Iterator[str], delimiter: str, spaced: bool = False) -> Iterator[list[str]]:
    """Each record's fields. Blank lines are no records, and a stray quote does not swallow later lines."""
    while True:
        # `lines` stays at the start of the record being parsed, so that the parser can start again.
        lines, ahead = tee(lines)
        reader, read = csv.reader(ahead, delimiter=delimiter, skipinitialspace=spaced, strict=True), 0
        try:
            for record in reader:
                read += 1
                if more := reader.line_num - read:
                    lines, own = tee(lines)
                    if _are_rows(list(islice(own, more + 1)), len(record), delimiter):
                        raise csv.Error
                    lines, read = own, read + more
                    yield record
                elif next(lines).strip() or len(record) > 1:
                    yield record
            return
        except csv.Error:
            yield _misquoted(next(lines).rstrip("\r\n"), delimiter)


def _are_rows(lines: list[str], width: int, delimiter: str) -> bool:
    """Whether the lines of one quoted cell are really rows, between an open quote and the likes of 5"."""
    if width < 2 or lines[0].count(delimiter) != width - 1 or lines[-1].count(delimiter) != width - 1:
        return False
    shapes = [
        [bool(_NUMBER.fullmatch(cell)) for cell in line.rstrip("\r\n").split(delimiter)]
        for line in lines
        if line.strip()
    ]
    if 4 * shapes.count(shapes[0]) <= 3 * len(shapes):
        return False
    # Reviews hold few tabs but many commas, and a numbered list has the shape of two columns.
    return delimiter == "\t" or (any(shapes[0]) and (width > 2 or bool(re.search(r'\d"', lines[-1]))))


def _misquoted(line: str, delimiter: str) -> list[str]:
    """The fields of a line whose writer did not double the quotes within a field, or quoted nothing."""
    inside = f"[^{re.escape(delimiter)}]"
    try:
        return next(
            csv.reader([re.sub(f'(?<={inside})"(?={inside})', '""', line)], delimiter=delimiter, strict=True)
        )
    except csv.Error:
        return next(csv.reader([line], delimiter=delimiter, quoting=csv.QUOTE_NONE))
