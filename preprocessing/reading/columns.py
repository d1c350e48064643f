"""Which column holds the time, the rating and the label. Names propose, and the cells confirm."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from topicmood.preprocessing.reading.dates import looks_dated, parse_dates
from topicmood.preprocessing.reading.names import Fit, best_named, fit, is_never_text, is_other_event, spelled
from topicmood.preprocessing.reading.sheet import Sheet, listed
from topicmood.preprocessing.reading.stars import parse_stars
from topicmood.support.errors import InputError


def choose_columns(sheet: Sheet, asked: dict[str, str | None], texts: list[str]) -> dict[str, str]:
    """The column for each role in `asked` that has one; a role's value is the user's choice, if any."""
    taken = {role: sheet.named(role, name) for role, name in asked.items() if name is not None}
    finders: dict[str, Callable[..., str | None]] = {
        "time": partial(_find_time, text=texts[0]),
        "rating": _find_rating,
        "label": _find_label,
    }
    for role in asked:
        free = sheet.sample.drop(columns=[*texts, *taken.values()])
        if role not in taken and (name := finders[role](sheet, free)):
            taken[role] = name
    return {role: taken[role] for role in asked if role in taken}


def _find_time(sheet: Sheet, sample: pd.DataFrame, text: str) -> str | None:
    named = [name for name in sample if fit(name, "time") > 0]
    candidates = best_named([name for name in named if looks_dated(sample[name], named=True)], "time")
    # An unreadable 评论时间 is still the time: the user hears why it gave no dates.
    candidates = (
        candidates or [name for name in best_named(named, "time") if fit(name, "time") > Fit.LOOSE][:1]
    )
    candidates = candidates or [
        name
        for name in sample
        if not (is_never_text(name) or is_other_event(name)) and looks_dated(sample[name][:50], named=False)
    ]
    # rateDate goes with rateContent, and tradeTime does not.
    kin = [name for name in candidates if spelled(name).split()[:1] == spelled(text).split()[:1]]
    return _one_of(sheet, sample, "time", kin or candidates, _same_days)


def _same_days(one: pd.Series, other: pd.Series) -> bool:
    return any(
        parse_dates(one, order).dt.floor("D").equals(parse_dates(other, order).dt.floor("D"))
        for order in ("%d/%m/%Y", "%m/%d/%Y")
    )


def _find_rating(sheet: Sheet, sample: pd.DataFrame) -> str | None:
    named = [name for name in sample if fit(name, "rating") > 0]
    candidates = best_named([name for name in named if parse_stars(sample[name]) is not None], "rating")
    candidates = (
        candidates or [name for name in best_named(named, "rating") if fit(name, "rating") > Fit.LOOSE][:1]
    )
    return _one_of(sheet, sample, "rating", candidates, _same_stars)


def _same_stars(one: pd.Series, other: pd.Series) -> bool:
    stars = parse_stars(one)
    return stars is not None and stars.equals(parse_stars(other))


def _one_of(
    sheet: Sheet,
    sample: pd.DataFrame,
    role: str,
    candidates: list[str],
    agree: Callable[[pd.Series, pd.Series], bool],
) -> str | None:
    """The one candidate for a role that reviews can do without, or the first of several that agree."""
    if candidates and all(agree(sample[name], sample[candidates[0]]) for name in candidates[1:]):
        return candidates[0]
    if candidates and (role == "time" or fit(candidates[0], role) > Fit.LOOSE):
        raise sheet.unclear(role, [*candidates, "none"])
    if passed_over := [name for name in sample if fit(name, role)]:
        sheet.notes.append(
            f"No column is plainly the review's {role}; to use {listed(passed_over)}, give --{role}."
        )
    return None


def _find_label(sheet: Sheet, sample: pd.DataFrame) -> str:
    candidates = best_named(list(sample), "label")
    if not candidates:
        # The only other column is the label, unless it is plainly something else.
        candidates = [name for name in sample if not is_never_text(name)] if sample.shape[1] == 1 else []
    if not candidates:
        raise InputError(
            f"Found no column of labels in {sheet.name}; add one named label, or give --label one of: "
            f"{listed(sheet.cells)}."
        )
    if len(candidates) > 1:
        raise sheet.unclear("label", candidates)
    return candidates[0]
