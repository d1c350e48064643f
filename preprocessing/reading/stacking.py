"""The reviews of several files or worksheets, as one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from topicmood.preprocessing.reading.names import spelled
from topicmood.preprocessing.reading.overlaps import SHARED, shared_rows
from topicmood.preprocessing.reading.parts import all_parts
from topicmood.preprocessing.reading.reviews import Reviews


def stack(sheets: list[Reviews]) -> Reviews:
    """The reviews of several sheets, with their rows numbered on."""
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
    return reviews.without(shared_rows(sheets), SHARED)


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
