"""JSON and JSON Lines."""

import json
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import pandas as pd

from topicmood.preprocessing.reading.nesting import KEY, Unnester
from topicmood.preprocessing.reading.sheet import BATCH_ROWS, Sheet, cell_text, cells_from_rows, listed
from topicmood.support.errors import InputError

_MOST_KEYS = 2000
_DECODER = json.JSONDecoder(strict=False)


def read_json(lines: Iterator[str], name: str, wanted: Collection[str]) -> Sheet:
    """One document or one record a line, whatever the file is called."""
    lines = (line for line in lines if line.strip())
    head = list(islice(lines, 20))
    faults: dict[int, str] = {}
    unnester = Unnester(wanted)
    # A record of an indented document ends in a comma, or spans lines, so that few of its lines parse alone.
    whole_lines = sum(_line(line) is not None for line in head) if len(head) > 1 else 0
    try:
        if whole_lines and 2 * whole_lines >= len(head) and head[0].strip() not in ("[", "{"):
            records = _line_records(chain(head, lines), unnester, faults)
        else:
            records = unnester.of_document(_DECODER.decode("".join(chain(head, lines))))
        cells = _cells(records, name)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON ({error}); export it again.") from None
    if KEY in cells and unnester.keys_added and cells[KEY].nunique() == 1:
        del cells[KEY]
    notes = [f"Left out lists in {name} that hold no reviews: {listed(unnester.left_out)}."]
    return Sheet(name, cells, faults, notes if unnester.left_out else [])


def _line(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None


def _line_records(lines: Iterable[str], unnester: Unnester, faults: dict[int, str]) -> Iterator[Any]:
    row = 0
    for line in lines:
        value = _line(line.lstrip("\ufeff"))
        if value is None:
            faults[row] = "not a valid JSON record"
        for record in unnester.of_item(value):
            yield record
            row += 1


def _flat(record: Any, prefix: str = "") -> dict[str, str]:
    if record is None:
        return {}
    if isinstance(record, list):
        record = {f"column {position}": value for position, value in enumerate(record, start=1)}
    if not isinstance(record, dict):
        return {"text": cell_text(record)}
    cells = {}
    for key, value in record.items():
        if isinstance(value, str):
            cells[f"{prefix}{key}"] = value
        elif isinstance(value, dict):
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
