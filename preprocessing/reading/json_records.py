"""JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import pandas as pd

from topicmood.preprocessing.reading.names import Fit, fit
from topicmood.preprocessing.reading.sheet import BATCH_ROWS, Sheet, cell_text, cells_from_rows
from topicmood.support.errors import InputError

_MOST_KEYS = 2000


def read_json(lines: Iterator[str], name: str) -> Sheet:
    """One document or one record a line, whatever the file is called."""
    lines = (line for line in lines if line.strip())
    head = list(islice(lines, 20))
    faults: dict[int, str] = {}
    # A record of an indented document ends in a comma, or spans lines, so that few of its lines parse alone.
    whole_lines = sum(_line(line) is not None for line in head) if len(head) > 1 else 0
    if whole_lines and 2 * whole_lines >= len(head) and head[0].strip() not in ("[", "{"):
        records: Iterable[Any] = _line_records(chain(head, lines), faults)
    else:
        try:
            records = _records(json.loads("".join(chain(head, lines)), strict=False))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name} is not valid JSON ({error}); export it again.") from None
    return Sheet(name, _cells(iter(records), name), faults)


def _line(line: str) -> Any:
    try:
        return json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None


def _line_records(lines: Iterable[str], faults: dict[int, str]) -> Iterator[Any]:
    for row, line in enumerate(lines):
        record = _line(line.lstrip("\ufeff"))
        if record is None:
            faults[row] = "not a valid JSON record"
        yield record


def _records(document: Any) -> list[Any]:
    """The records in a list, in an API's envelope, or in any layout that pandas writes."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
    values = list(document.values())
    if any(
        isinstance(value, str) and fit(key, "text") >= Fit.PLAIN and key != "message"
        for key, value in document.items()
    ):
        return [document]
    if enclosed := max(_lists_of_records(document), key=_text_size, default=None):
        return enclosed
    if all(isinstance(value, list) for value in values) and len({len(value) for value in values}) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if any(fit(key, "text") > 0 for key in values[0]):
            return values
        return [{key: column.get(row) for key, column in document.items()} for row in values[0]]
    return [document]


def _lists_of_records(document: dict[str, Any]) -> Iterator[list[Any]]:
    for value in document.values():
        if isinstance(value, dict):
            yield from _lists_of_records(value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield value


def _text_size(records: list[Any]) -> tuple[bool, int]:
    return any(fit(key, "text") > 0 for key in records[0]), len(records)


def _flat(record: Any, prefix: str = "") -> dict[str, str]:
    if record is None:
        return {}
    if isinstance(record, list):
        record = {f"column {position}": value for position, value in enumerate(record, start=1)}
    if not isinstance(record, dict):
        return {"text": cell_text(record)}
    cells = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells.update(_flat(value, f"{prefix}{key}."))
        else:
            cells[f"{prefix}{key}"] = cell_text(value)
    return cells


def _cells(records: Iterator[Any], name: str) -> pd.DataFrame:
    keys: dict[str, None] = {}
    frames = []
    while batch := [_flat(record) for record in islice(records, BATCH_ROWS)]:
        keys.update(dict.fromkeys(key for record in batch for key in record))
        if len(keys) > _MOST_KEYS:
            raise InputError(
                f"{name} has over {_MOST_KEYS:,} keys; save it as a list with one object a review."
            )
        header = list(keys) or ["text"]
        frames.append(cells_from_rows(header, ([record.get(key, "") for key in header] for record in batch)))
    return pd.concat(frames, ignore_index=True).fillna("") if frames else cells_from_rows(["text"], [])
