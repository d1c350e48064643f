"""Sheets to reviews: takes the columns, reads their values, and accounts for every row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from topicmood.preprocessing.reading.columns import choose_columns
from topicmood.preprocessing.reading.dates import TIME, is_plausible, parse_dates, unswapped
from topicmood.preprocessing.reading.labels import one_spelling, parse_labels
from topicmood.preprocessing.reading.parts import MAX_REVIEW_CHARACTERS, join_parts
from topicmood.preprocessing.reading.reviews import Reviews, select_rows
from topicmood.preprocessing.reading.sheet import SPACE, TEXT, Sheet, counted, is_missing
from topicmood.preprocessing.reading.sources import Source, read_sheets
from topicmood.preprocessing.reading.stacking import stack
from topicmood.preprocessing.reading.stars import became_dates, parse_stars
from topicmood.preprocessing.reading.text_columns import choose_texts
from topicmood.support.errors import InputError

#: One column, several with commas between, or a list of them.
TextColumns = str | Sequence[str] | None


def read_reviews(
    source: Source,
    *,
    text: TextColumns = None,
    time: str | None = None,
    rating: str | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
) -> Reviews:
    """Reads reviews from files or a frame. A review that two files or worksheets share is read once.

    Args:
        source: A path, several paths, or a pandas or polars frame. Rows are numbered on through the files.
        text: The column of reviews, or several that make one review. Like `time` and `rating`, it
            is recognised if not given.
        time: The column of dates, or "none" to read no dates.
        rating: The column of stars, or "none" to read no stars.
        encoding: The files' encoding. If it is given, rows with damaged bytes are set aside.
        date_format: A `strptime` format such as "%d/%m/%Y", for dates that could be read in two ways.

    Raises:
        InputError: A file cannot be read, or it is unclear which column or which date is meant.
    """
    optional = {"time": time, "rating": rating}
    asked = {role: name for role, name in optional.items() if str(name) != "none"}
    return _read(source, text, asked, encoding, date_format)


def read_labelled(
    source: Source, *, text: TextColumns = None, label: str | None = None, encoding: str | None = None
) -> tuple[Reviews, pd.Series]:
    """Reads reviews and their labels, on the same index. Unlabelled rows are set aside.

    Labels that differ only in case are one label: its usual spelling, or lower case where none is usual.
    """
    reviews = _read(source, text, {"label": label}, encoding, None)
    return replace(reviews, table=reviews.table.drop(columns="label")), one_spelling(reviews.table["label"])


def _read(
    source: Source,
    text: TextColumns,
    asked: dict[str, str | None],
    encoding: str | None,
    date_format: str | None,
) -> Reviews:
    texts = [] if text is None else list(map(str, text if isinstance(text, list | tuple) else [text]))
    wanted = [*texts, *(piece.strip() for name in texts for piece in name.split(","))]
    wanted += [str(name) for name in asked.values() if name is not None]
    sheets = read_sheets(source, wanted, encoding)
    read = [(_sheet_reviews(sheet, texts, asked, date_format), sheet.file) for sheet in sheets]
    reviews = stack([each for each, _ in read], [file for _, file in read])
    del read
    pa.default_memory_pool().release_unused()  # Arrow would keep its scratch space for the whole run.
    if reviews.skipped.empty:
        return reviews
    reasons = reviews.skipped.str.replace(":.*", "", regex=True).value_counts()
    listed = ", ".join(f"{reason} ({count:,})" for reason, count in reasons.items())
    return reviews.noting(
        f"Set aside {len(reviews.skipped):,} of {counted(len(reviews.rows), 'row')}: {listed}."
    )


def _sheet_reviews(
    sheet: Sheet, texts: list[str], asked: dict[str, str | None], date_format: str | None
) -> Reviews:
    if sheet.further:
        asked = {
            role: name for role, name in asked.items() if name is None or role == "label" or sheet.find(name)
        }
    try:
        texts = choose_texts(sheet, texts, [sheet.named(role, name) for role, name in asked.items() if name])
        taken = choose_columns(sheet, asked, texts)
    except InputError as error:
        if not sheet.further:
            raise
        sheet.faults = dict.fromkeys(sheet.cells.index, f"worksheet not read: {error}") | sheet.faults
        texts, taken = list(sheet.cells)[:1], {}
    table, parts = join_parts(sheet.cells, texts)
    if "label" in asked:
        table["label"] = parse_labels(sheet.cells[taken["label"]]) if "label" in taken else ""
    reasons = _reasons(table, sheet.faults)
    usable = (reasons == "").to_numpy()
    table = select_rows(table, usable)
    table = table.assign(time=pd.Series(dtype=TIME), rating=np.nan)
    for role in ("time", "rating"):
        if role in taken:
            written = sheet.cells[taken[role]][usable]
            table[role], complaint = (
                _times(written, date_format, sheet) if role == "time" else _stars(written)
            )
            if complaint and asked[role] is not None and table[role].isna().all():
                raise InputError(f"{complaint}; correct the column, or give --{role} none.")
            if complaint:
                sheet.notes.append(f"{complaint}; those reviews count without a {role}.")
    rest = select_rows(sheet.cells.drop(columns=[*texts, *taken.values()]), usable)
    others = pd.DataFrame({name: column.str.strip() for name, column in rest.items()}, index=table.index)
    if sheet.worksheet and "worksheet" not in others:
        others["worksheet"] = pd.Series(sheet.worksheet, index=table.index, dtype=TEXT)
    if sheet.further and not usable.any():
        return Reviews(table, others, reasons, {})
    taken = {"text": " + ".join(texts)} | taken
    chosen = ", ".join(f"{role} = {name}" for role, name in taken.items())
    return Reviews(table, others, reasons[~usable], taken, (f"Columns taken: {chosen}.", *sheet.notes), parts)


def _reasons(table: pd.DataFrame, faults: dict[int, str]) -> pd.Series:
    """Why each row is set aside, or "". Of several reasons, the last one stands."""
    reasons = pd.Series("", index=table.index, dtype=TEXT)
    if "label" in table:
        reasons = reasons.mask(table["label"] == "", "no label")
    reasons = reasons.mask(table["clean"].str.fullmatch(f"{SPACE}*"), "only platform filler or markup")
    reasons = reasons.mask(is_missing(table["text"]), "no text")
    too_long = table["text"].str.len() > MAX_REVIEW_CHARACTERS
    reasons = reasons.mask(too_long, f"longer than the limit of {MAX_REVIEW_CHARACTERS:,} characters")
    return pd.Series(faults, dtype=TEXT).reindex(table.index).fillna(reasons) if faults else reasons


def _examples(values: pd.Series, noun: str) -> str:
    return f"{counted(len(values), noun)} in column {values.name}, such as {values.iloc[0][:40]!r},"


def _times(values: pd.Series, date_format: str | None, sheet: Sheet) -> tuple[pd.Series, str | None]:
    times = parse_dates(values, date_format)
    if len(mended := unswapped(values, times, in_workbook=sheet.worksheet is not None)):
        times = mended.reindex(times.index).fillna(times)
        sheet.notes.append(
            f"{_examples(values[mended.index], 'date')} had day and month swapped by a spreadsheet, which "
            f"converted only those that it could; that one is read as {mended.iloc[0].date()}."
        )
    plausible = is_plausible(times)
    unreadable, implausible = values[times.isna() & ~is_missing(values)], values[times.notna() & ~plausible]
    complaints = []
    if len(unreadable):
        complaints.append(
            f"{_examples(unreadable, 'value')} cannot be read as a date with a year (see --date-format)"
        )
    if len(implausible):
        complaints.append(f"{_examples(implausible, 'date')} cannot be right (before 1990, or in the future)")
    return times.where(plausible), "; ".join(complaints) or None


def _stars(values: pd.Series) -> tuple[pd.Series, str | None]:
    stars = parse_stars(values)
    if stars is None:
        stars = pd.Series(np.nan, index=values.index)
    unreadable = values[stars.isna() & ~is_missing(values)]
    if unreadable.empty:
        return stars, None
    cause = "a spreadsheet turns 1/5 into a date" if became_dates(unreadable) else "1 to 5, or 10 to 50"
    return stars, f"{_examples(unreadable, 'value')} cannot be read as stars ({cause})"
