"""results.xlsx: every table, with each opinion beside its review."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.rows import kept_columns
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.support.workbook import MOST_IN_A_CELL, write_workbook

_FIRST_SHEETS = ("points", "topics", "opinions", "changes")
_FIRST_COLUMNS = ("row", "date", "stars", "topic", "topic_name", "point", "point_name", "sentiment")
_LAST_COLUMNS = ("probability", "start", "end", "column")
_COMPARED = ("before", "after", "before_within", "after_within")
_SHARES = ("positive_share", "share", "low", "high", "probability", *_COMPARED)
# Of a review that is too long for a cell, an opinion gets this many characters on each side.
_CONTEXT = 1_000


def write_sheets(findings: Findings, tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    """A table of input rows gains their reviews, and the user's own columns come first in it."""
    sheets = {name: tables[name] for name in (*_FIRST_SHEETS, *tables) if name in tables}
    sheets["opinions"] = sheets["opinions"].iloc[:, : -len(findings.keep) or None]
    for name, table in sheets.items():
        if "row" in table:
            table = _beside_reviews(table, findings.reviews)
            if name == "opinions":
                table["text"] = _around_opinions(table["text"], findings.passages)
            own = kept_columns(findings.reviews, findings.keep, table["row"], table.columns)
            sheets[name] = pd.concat([table[["row"]], own, table.drop(columns="row")], axis=1)
    write_workbook(sheets, path, _SHARES)


def _beside_reviews(table: pd.DataFrame, reviews: Reviews) -> pd.DataFrame:
    told = reviews.table[["time", "rating", "text"]].rename(columns={"time": "date", "rating": "stars"})
    table = table.join(told.dropna(axis=1, how="all"), on="row")
    first, last = ([name for name in names if name in table] for names in (_FIRST_COLUMNS, _LAST_COLUMNS))
    return table[[*first, *table.columns.drop([*first, *last]), *last]]


def _around_opinions(texts: pd.Series, passages: pd.DataFrame) -> pd.Series:
    def shown(text: str, start: int, end: int) -> str:
        if len(text.encode("utf-16-le")) <= 2 * MOST_IN_A_CELL:
            return text
        first, last = max(start - _CONTEXT, 0), end + _CONTEXT
        return "…" * (first > 0) + text[first:last] + "…" * (last < len(text))

    is_long = (texts.str.len() > MOST_IN_A_CELL // 2).to_numpy()
    if not is_long.any():
        return texts
    cut = map(shown, texts[is_long], passages["start"][is_long], passages["end"][is_long])
    return texts.mask(is_long, pd.Series(list(cut), texts.index[is_long], texts.dtype))
