"""Finds the header among a table's first rows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median_low

from topicmood.preprocessing.reading.names import LONGEST_NAME, fit, is_bare_text_name, is_known, spelled
from topicmood.preprocessing.reading.part_names import are_pros_and_cons
from topicmood.preprocessing.reading.sheet import counted

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 30
_VALUE = re.compile(r"^\s*-?\d[\d\s.,:/-]*$|\d[-/年]\d+[-/月]\d|[，。！!]")


@dataclass(frozen=True)
class Header:
    """Column names ("" where there is none), and the positions of the table's first row and first data row.

    `known` tells whether a name in it is the text's, which shows that the rows were split rightly.
    """

    names: list[str]
    position: int
    data_start: int
    known: bool = False

    def notes(self, name: str) -> list[str]:
        notes = []
        if self.position:
            notes.append(f"Left out {counted(self.position, 'line')} above the table in {name}.")
        if self.position == self.data_start:
            notes.append(f"{name} has no header that is recognised, so its first line is read as data.")
        return notes


def find_header(head: Sequence[Sequence[str]], wanted: Collection[str]) -> Header:
    """The header in `head`, the first rows of a table. `wanted` are column names that the user gave."""
    wanted = {spelled(name) for name in wanted}
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]

    def is_wanted(cell: str) -> bool:
        return len(cell) <= 10 * LONGEST_NAME and spelled(cell) in wanted

    def evidence(position: int) -> int:
        row = head[position]
        if filled[position] == 1:
            narrow = median_low([count for count in filled[position + 1 :] if count] or [1]) == 1
            early = sum(map(bool, filled[:position])) <= 3
            return narrow and early and any(is_wanted(cell) or is_bare_text_name(cell) for cell in row)
        # A title is narrower than its table; a wider row above this one is data, or the real header.
        if sum(count >= max(filled[position], 3) for count in filled[:position]) > 1:
            return 0
        named = sum(is_wanted(cell) for cell in row) + are_pros_and_cons(row)
        return 2 * named + (sum(map(is_known, row)) if named or _could_be_names(row) else 0)

    best = max(range(min(len(head), _MOST_TITLE_ROWS)), key=evidence)
    names = list(head[best])
    known = are_pros_and_cons(names) or any(is_wanted(name) or fit(name, "text") > 0 for name in names)
    if evidence(best) and known:
        return Header(names, best, best + 1, known=True)

    usual = median_low([count for count in filled if count] or [0])
    first = next(position for position, count in enumerate(filled) if count >= min(usual, max(2, usual - 1)))
    if evidence(best) and filled[best] >= filled[first]:
        return Header(names, best, best + 1)
    if _stands_out(head[first], head[first + 1 :]):
        return Header(list(head[first]), first, first + 1)
    return Header([""] * median_low([len(row) for row in head]), 0, 0)


def _could_be_names(row: Sequence[str]) -> bool:
    values = sum(len(cell) > LONGEST_NAME or bool(_VALUE.search(cell)) for cell in row)
    return 5 * values < len(row)  # A wide survey may have a question or a year among its names.


def _stands_out(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a row of unknown words is a header and not the first review."""
    if len(row) == 1:
        name = row[0].strip()
        return bool(
            re.fullmatch(r"0|[a-z]+(_[a-z]+)+", name) or (name.isalpha() and len(name) < 9 and is_known(name))
        )
    recurs = any(
        mine.strip() and mine == cell for other in below for mine, cell in zip(row, other, strict=False)
    )
    return list(row) == [str(position) for position in range(len(row))] or (
        _could_be_names(row) and not recurs
    )
