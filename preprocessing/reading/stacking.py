"""The reviews of several files or worksheets, as one."""

import os
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from topicmood.preprocessing.reading.names import spelled
from topicmood.preprocessing.reading.overlaps import SHARED, shared_rows
from topicmood.preprocessing.reading.parts import all_parts
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.preprocessing.reading.sheet import TEXT

_FILE = "file"


def stack(sheets: list[Reviews], files: list[Path | None]) -> Reviews:
    """The reviews of several sheets, with their rows numbered on. `files` has the path of each."""
    starts = np.cumsum([0, *(len(sheet.rows) for sheet in sheets[:-1])])
    sheets = [_renumbered(sheet, start) for sheet, start in zip(sheets, starts, strict=True)]
    parts = None
    if any(sheet.parts is not None for sheet in sheets):
        parts = pd.concat(map(all_parts, sheets), ignore_index=True)
    reviews = Reviews(
        pd.concat([sheet.table for sheet in sheets]),
        _stacked_columns([sheet.columns for sheet in sheets]),
        pd.concat([sheet.skipped for sheet in sheets]).rename("reason"),
        {role: name for sheet in reversed(sheets) for role, name in sheet.taken.items()},
        tuple(dict.fromkeys(note for sheet in sheets for note in sheet.notes)),
        parts,
    )
    if len(set(files)) > 1:
        reviews = _with_files(reviews, np.repeat(_labels(list(filter(None, files))), list(map(len, sheets))))
    return reviews.without(shared_rows(sheets), SHARED)


def is_file_column(name: str) -> bool:
    return name in (_FILE, f"{_FILE} (2)")


def _with_files(reviews: Reviews, labels: np.ndarray) -> Reviews:
    name = _FILE
    if name in (*reviews.columns, *reviews.taken.values()):
        name = f"{_FILE} (2)"
        reviews = reviews.noting(f"The input has a column {_FILE}, so the files' names are in {name!r}.")
    return replace(reviews, columns=reviews.columns.assign(**{name: pd.array(labels, TEXT)}))


def _labels(files: list[Path]) -> np.ndarray:
    """Their names, with as many folders as it takes to tell them apart."""
    parts = [file.absolute().parts for file in files]
    depth = next(depth for depth in count(1) if len({each[-depth:] for each in parts}) == len(set(parts)))
    labels = ("/".join(each[-depth:]) for each in parts)
    return np.array([os.fsencode(label).decode(errors="replace") for label in labels], object)


def _stacked_columns(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """One sheet's Shop is another's shop."""
    usual = {spelled(name): name for frame in reversed(frames) for name in frame}
    renamed = [frame.rename(columns=lambda name: usual[spelled(name)]) for frame in frames]
    return pd.concat(
        new if new.columns.is_unique else old for new, old in zip(renamed, frames, strict=True)
    ).fillna("")


def _renumbered(reviews: Reviews, start: int) -> Reviews:
    pieces = {name: getattr(reviews, name) for name in ("table", "columns", "skipped")}
    shifted = {name: piece.set_axis((piece.index + start).rename("row")) for name, piece in pieces.items()}
    parts = None if reviews.parts is None else reviews.parts.assign(row=reviews.parts["row"] + start)
    return replace(reviews, **shifted, parts=parts)
