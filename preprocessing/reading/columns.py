"""Which column holds the text, the time, the rating and the label. Names propose, and the cells confirm."""

from collections.abc import Callable

import pandas as pd

from topicmood.preprocessing.reading.dates import looks_dated, parse_dates
from topicmood.preprocessing.reading.names import Fit, fit, is_never_text, spelled
from topicmood.preprocessing.reading.sheet import Sheet
from topicmood.preprocessing.reading.stars import parse_stars
from topicmood.support.errors import InputError

_SAMPLE_ROWS = 500


def choose_columns(sheet: Sheet, asked: dict[str, str | None]) -> dict[str, str]:
    """The column for each role in `asked` that has one; a role's value is the user's choice, if any."""
    taken = {role: _named(sheet, role, name) for role, name in asked.items() if name is not None}
    finders = {"text": _find_text, "time": _find_time, "rating": _find_rating, "label": _find_label}
    usable = sheet.cells.drop(index=list(sheet.faults)) if sheet.faults else sheet.cells
    sample = usable.iloc[:: max(1, len(usable) // _SAMPLE_ROWS)]
    for role in asked:
        if role not in taken and (name := finders[role](sheet, sample.drop(columns=list(taken.values())))):
            taken[role] = name
    return {role: taken[role] for role in asked if role in taken}


def _named(sheet: Sheet, role: str, name: str) -> str:
    if name in sheet.cells:
        return name
    alike = [column for column in sheet.cells if spelled(column) == spelled(str(name))]
    if len(alike) != 1:
        raise InputError(f"No column {name!r} in {sheet.name}; give --{role} one of: {_listed(sheet.cells)}.")
    return alike[0]


def _listed(names: pd.DataFrame | list[str]) -> str:
    shown = [name[:40] for name in names]
    return ", ".join(shown[:40]) + (", ..." if len(shown) > 40 else "")


def _unclear(sheet: Sheet, role: str, candidates: list[str]) -> InputError:
    return InputError(
        f"The {role} column of {sheet.name} is unclear; give --{role} one of: {_listed(candidates)}."
    )


def _best_named(names: list[str], role: str) -> list[str]:
    best = max([Fit.LOOSE, *(fit(name, role) for name in names)])
    return [name for name in names if fit(name, role) == best]


def _find_text(sheet: Sheet, sample: pd.DataFrame) -> str:
    lengths = {name: _prose_length(sample[name]) for name in sample}
    prose = [name for name, length in lengths.items() if length]
    named = [name for name in prose if fit(name, "text") > 0]
    # 评价 or feedback may hold a few short verdicts, beside the reviews themselves.
    verdicts = [
        name
        for name in named
        if sample[name].nunique() <= 6 and 3 * lengths[name] < max(lengths[other] for other in named)
    ]
    candidates = _best_named([name for name in named if name not in verdicts], "text")
    # A column that is named as the text but is empty is the text still: its neighbours are no reviews.
    empty = [name for name in _best_named(list(sample), "text") if (sample[name].str.strip() == "").all()]
    if not candidates and (empty or "text" in sample):
        return empty[0] if empty else "text"
    if not candidates:
        candidates = [name for name in prose if not is_never_text(name)]
        candidates = [name for name in candidates if not looks_dated(sample[name], named=False)]
    if not candidates:
        raise InputError(
            f"Found no column of reviews in {sheet.name}; give --text one of: {_listed(sample)}."
        )
    longest = max(lengths[name] for name in candidates)
    candidates = [name for name in candidates if 3 * lengths[name] > longest]
    if len(candidates) > 1:
        raise _unclear(sheet, "text", candidates)
    return candidates[0]


def _prose_length(values: pd.Series) -> float:
    """The mean length of the filled cells, or 0 for a column of numbers or links."""
    values = values[values.str.strip() != ""]
    codes = values.str.fullmatch(r"[\d\s.,:/+$¥%-]*|https?://\S*|[\w-]*\d{4}[\w-]*|True|False")
    return 0.0 if values.empty or codes.mean() > 0.8 else float(values.str.len().mean())


def _find_time(sheet: Sheet, sample: pd.DataFrame) -> str | None:
    named = [name for name in sample if fit(name, "time") > 0]
    candidates = _best_named([name for name in named if looks_dated(sample[name], named=True)], "time")
    # An unreadable 评论时间 is still the time: the user hears why it gave no dates.
    candidates = (
        candidates or [name for name in _best_named(named, "time") if fit(name, "time") > Fit.LOOSE][:1]
    )
    candidates = candidates or [
        name for name in sample if not is_never_text(name) and looks_dated(sample[name][:50], named=False)
    ]
    return _one_of(
        sheet, sample, "time", candidates, lambda values: parse_dates(values, "%d/%m/%Y").dt.floor("D")
    )


def _find_rating(sheet: Sheet, sample: pd.DataFrame) -> str | None:
    named = [name for name in sample if fit(name, "rating") > 0]
    candidates = _best_named([name for name in named if parse_stars(sample[name]) is not None], "rating")
    candidates = (
        candidates or [name for name in _best_named(named, "rating") if fit(name, "rating") > Fit.LOOSE][:1]
    )
    return _one_of(sheet, sample, "rating", candidates, parse_stars)


def _one_of(
    sheet: Sheet,
    sample: pd.DataFrame,
    role: str,
    candidates: list[str],
    parse: Callable[[pd.Series], pd.Series],
) -> str | None:
    """The one candidate for a role that reviews can do without, or the first of several that agree."""
    if candidates and all(
        parse(sample[name]).equals(parse(sample[candidates[0]])) for name in candidates[1:]
    ):
        return candidates[0]
    if candidates and (role == "time" or fit(candidates[0], role) > Fit.LOOSE):
        raise _unclear(sheet, role, [*candidates, "none"])
    if passed_over := [name for name in sample if fit(name, role)]:
        sheet.notes.append(
            f"No column is plainly the review's {role}; to use {_listed(passed_over)}, give --{role}."
        )
    return None


def _find_label(sheet: Sheet, sample: pd.DataFrame) -> str:
    candidates = _best_named(list(sample), "label")
    if not candidates:
        # The only other column is the label, unless it is plainly something else.
        candidates = [name for name in sample if not is_never_text(name)] if sample.shape[1] == 1 else []
    if not candidates:
        raise InputError(
            f"Found no column of labels in {sheet.name}; add one named label, or give --label one of: "
            f"{_listed(sheet.cells)}."
        )
    if len(candidates) > 1:
        raise _unclear(sheet, "label", candidates)
    return candidates[0]
