"""Sheets to reviews: takes the columns, reads their values, and accounts for every row."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from topicmood.preprocessing.reading.cleaning import blank_noise
from topicmood.preprocessing.reading.columns import choose_columns
from topicmood.preprocessing.reading.dates import TIME, is_plausible, parse_dates
from topicmood.preprocessing.reading.reviews import Reviews, select_rows
from topicmood.preprocessing.reading.sheet import BATCH_ROWS, TEXT, Sheet, as_series, counted, text_array
from topicmood.preprocessing.reading.sources import Source, read_sheets
from topicmood.preprocessing.reading.stars import parse_stars
from topicmood.support.errors import InputError

MAX_REVIEW_CHARACTERS = 50_000
# What databases and spreadsheets write in a cell that has no value.
_MISSING = r"nan|NaN|NaT|null|NULL|\\N|<NA>|NA|N/A|n/a|#N/A|#NAME\?|#VALUE!|#REF!"
_SPACE = r"[\s\p{Z}]"


def read_reviews(
    source: Source,
    *,
    text: str | None = None,
    time: str | None = None,
    rating: str | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
) -> Reviews:
    """Reads reviews from files or a frame. What becomes of a row does not depend on the other rows' texts.

    Args:
        source: A path, several paths, or a pandas or polars frame. Rows are numbered on through the files.
        text: The column of reviews. Like `time` and `rating`, it is recognised if not given.
        time: The column of dates, or "none" to read no dates.
        rating: The column of stars, or "none" to read no stars.
        encoding: The files' encoding. If it is given, rows with damaged bytes are set aside.
        date_format: A `strptime` format such as "%d/%m/%Y", for dates that could be read in two ways.

    Raises:
        InputError: A file cannot be read, or it is unclear which column or which date is meant.
    """
    optional = {"time": time, "rating": rating}
    asked = {"text": text} | {role: name for role, name in optional.items() if str(name) != "none"}
    return _read(source, asked, encoding, date_format)


def read_labelled(
    source: Source, *, text: str | None = None, label: str | None = None, encoding: str | None = None
) -> tuple[Reviews, pd.Series]:
    """Reads reviews and their labels, on the same index. Unlabelled rows are set aside.

    Labels that differ only in case are one label: its usual spelling, or lower case where none is usual.
    """
    reviews = _read(source, {"text": text, "label": label}, encoding, None)
    return replace(reviews, table=reviews.table.drop(columns="label")), _one_spelling(reviews.table["label"])


def _read(
    source: Source, asked: dict[str, str | None], encoding: str | None, date_format: str | None
) -> Reviews:
    wanted = [str(name) for name in asked.values() if name is not None]
    parts = [_sheet_reviews(sheet, asked, date_format) for sheet in read_sheets(source, wanted, encoding)]
    pa.default_memory_pool().release_unused()  # Arrow would keep its scratch space for the whole run.
    starts = np.cumsum([0, *(len(part.rows) for part in parts)])

    def joined(field: str) -> pd.DataFrame:
        pieces = [getattr(part, field) for part in parts]
        shifted = [piece.set_axis(piece.index + start) for piece, start in zip(pieces, starts, strict=False)]
        return pd.concat(shifted).rename_axis("row")

    skipped = joined("skipped").rename("reason")
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    if len(skipped):
        reasons = skipped.str.replace(":.*", "", regex=True).value_counts()
        listed = ", ".join(f"{reason} ({count:,})" for reason, count in reasons.items())
        notes.append(f"Set aside {len(skipped):,} of {counted(starts[-1], 'row')}: {listed}.")
    taken = {role: name for part in reversed(parts) for role, name in part.taken.items()}
    return Reviews(joined("table"), joined("columns").fillna(""), skipped, taken, tuple(notes))


def _sheet_reviews(sheet: Sheet, asked: dict[str, str | None], date_format: str | None) -> Reviews:
    taken = choose_columns(sheet, asked)
    text = sheet.cells[taken["text"]]
    too_long = text.str.len() > MAX_REVIEW_CHARACTERS
    table = pd.DataFrame({"text": text, "clean": _cleaned(text)})

    reasons = pd.Series("", index=text.index, dtype=TEXT)  # Of several reasons, the last one stands.
    if "label" in taken:
        labels = _labels(sheet.cells[taken["label"]])
        reasons = reasons.mask(labels == "", "no label")
    reasons = reasons.mask(table["clean"].str.fullmatch(f"{_SPACE}*"), "only platform filler or markup")
    reasons = reasons.mask(_is_missing(text), "no text")
    reasons = reasons.mask(too_long, f"longer than the limit of {MAX_REVIEW_CHARACTERS:,} characters")
    if sheet.faults:
        reasons = pd.Series(sheet.faults, dtype=TEXT).reindex(text.index).fillna(reasons)

    usable = (reasons == "").to_numpy()
    table, cells = select_rows(table, usable), select_rows(sheet.cells.drop(columns=taken["text"]), usable)
    table["time"] = pd.Series(pd.NaT, index=table.index, dtype=TIME)
    table["rating"] = np.nan
    for role, read in (("time", _times), ("rating", _stars)):
        if role in taken:
            values, complaint = read(sheet.cells[taken[role]][usable], date_format)
            if complaint and asked[role] is not None and values.isna().all():
                raise InputError(f"{complaint}; correct the column, or give --{role} none.")
            if complaint:
                sheet.notes.append(f"{complaint}; those reviews count without a {role}.")
            table[role] = values
    if "label" in taken:
        table["label"] = labels[usable]
    others = {name: cells[name].str.strip() for name in cells if name not in taken.values()}
    chosen = ", ".join(f"{role} = {name}" for role, name in taken.items())
    notes = (f"Columns taken: {chosen}.", *sheet.notes)
    return Reviews(table, pd.DataFrame(others, index=table.index), reasons[~usable], taken, notes)


def _cleaned(texts: pd.Series) -> pd.Series:
    batches = (texts.iloc[start : start + BATCH_ROWS].tolist() for start in range(0, len(texts), BATCH_ROWS))
    chunks = [
        text_array([blank_noise(text) if len(text) <= MAX_REVIEW_CHARACTERS else "" for text in batch])
        for batch in batches
    ]
    return as_series(pa.chunked_array(chunks, pa.large_string()))


def _is_missing(values: pd.Series) -> pd.Series:
    return values.str.fullmatch(rf"{_SPACE}*(?:{_MISSING})?{_SPACE}*")


def _labels(values: pd.Series) -> pd.Series:
    codes, spellings = pd.factorize(values.mask(_is_missing(values), ""))
    labels = pd.array([_label(spelling) for spelling in spellings], dtype=TEXT)
    return pd.Series(labels.take(codes), index=values.index)


def _label(spelling: str) -> str:
    # NFKC folds full-width letters, but would split the Thai vowel ำ in two.
    label = unicodedata.normalize("NFKC", spelling).replace("\u0e4d\u0e32", "\u0e33")
    return re.sub(r"(?<=\d)\.0+$|(?<=\w)[.。]$", "", " ".join(label.split()))


def _one_spelling(labels: pd.Series) -> pd.Series:
    counts = labels.value_counts()
    shares = counts / counts.groupby(str.lower).transform("sum")
    usual = {spelling.lower(): spelling for spelling in shares.index[shares >= 0.75]}
    merged = {spelling: usual.get(spelling.lower(), spelling.lower()) for spelling in counts.index}
    return labels.map(merged).astype(TEXT)


def _examples(values: pd.Series, noun: str) -> str:
    return f"{counted(len(values), noun)} in column {values.name}, such as {values.iloc[0][:40]!r},"


def _times(values: pd.Series, date_format: str | None) -> tuple[pd.Series, str | None]:
    times = parse_dates(values, date_format)
    plausible = is_plausible(times)
    unreadable, implausible = values[times.isna() & ~_is_missing(values)], values[times.notna() & ~plausible]
    complaints = []
    if len(unreadable):
        complaints.append(
            f"{_examples(unreadable, 'value')} cannot be read as a date with a year (see --date-format)"
        )
    if len(implausible):
        complaints.append(f"{_examples(implausible, 'date')} cannot be right (before 1990, or in the future)")
    return times.where(plausible), "; ".join(complaints) or None


def _stars(values: pd.Series, _: str | None) -> tuple[pd.Series, str | None]:
    stars = parse_stars(values)
    if stars is None:
        stars = pd.Series(np.nan, index=values.index)
    unreadable = values[stars.isna() & ~_is_missing(values)]
    if unreadable.empty:
        return stars, None
    return stars, f"{_examples(unreadable, 'value')} cannot be read as stars (1 to 5, or 10 to 50)"
