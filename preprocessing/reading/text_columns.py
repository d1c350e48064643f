"""Which columns hold the reviewer's words: a body, and any title, pros, cons and follow-up beside it."""

import re
from collections.abc import Callable

import pandas as pd

from topicmood.preprocessing.reading.dates import looks_dated
from topicmood.preprocessing.reading.names import (
    Fit,
    best_named,
    fit,
    is_description,
    is_never_text,
    names_reviews,
    names_the_subject,
    spelled,
)
from topicmood.preprocessing.reading.part_names import Part, needs_a_partner, part_of
from topicmood.preprocessing.reading.replies import speaks_as_seller
from topicmood.preprocessing.reading.sheet import SAMPLE_ROWS, Sheet, is_missing, listed, size
from topicmood.preprocessing.reading.verdicts import judges
from topicmood.support.errors import InputError

# Numbers, times, ages such as "3 days ago", links, codes, flags, and lists or objects written out.
_NO_PROSE = (
    r"[\d\s.,:/+$¥%TZ-]*|\d+ ?(?:[a-z]+|天[前后後]?)|\w+ \w+ ago|https?://\S*|[\w-]*\d{4}[\w-]*"
    r"|(?i:true|false|yes|no|y|n)|[是否有]"
    r"""|(?s:[\[{][\[{\s]*(?:["'].*["']\s*:.*)?[\]}])"""
)
# Another form of the same review, which must not count a second time.
_VERSION = re.compile("translat|original|raw|clean|process|token|short|full|[译譯]|原始|清洗|分词|แปล")
_ORDER: dict[Part | None, int] = {Part.TITLE: -1, Part.FOLLOW_UP: 1}
_GLANCED_AT = 40
_LONGEST_TITLE = 60


def choose_texts(sheet: Sheet, asked: list[str], reserved: list[str]) -> list[str]:
    """The columns that were `asked` for, or else those that seem right, apart from the `reserved` ones."""
    if asked:
        names = [piece for name in asked for piece in ([name] if sheet.find(name) else name.split(","))]
        present = [name for name in names if not sheet.further or sheet.find(name.strip())]
        return list(dict.fromkeys(sheet.named("text", name.strip()) for name in present or names))
    sample = sheet.sample.drop(columns=reserved)
    filled = {name: _filled(sheet, name) for name in sample}
    prose = {name: cells for name, cells in filled.items() if is_prose(cells)}
    parts = [name for name in prose if _holds_its_part(name, prose[name], list(sample))]
    others = {name: cells for name, cells in prose.items() if name not in parts}
    kinds = set(map(part_of, parts))
    if kinds & {Part.PROS, Part.CONS, Part.ANSWER}:
        # These can make a review by themselves, so whatever joins them must read like one.
        others = {
            name: cells
            for name, cells in others.items()
            if fit(name, "text") > Fit.LOOSE or not _are_labels(cells)
        }
        judging = {name: cells for name, cells in others.items() if _is_free_opinion(cells)}
        both = {Part.PROS, Part.CONS} <= kinds
        bodies = _named_bodies(sheet, others) or ([] if both else _unnamed_bodies(sheet, judging))
    elif not (bodies := _named_bodies(sheet, others)):
        # A column that is named as the text but is empty is the text still: its neighbours are no reviews.
        empty = [name for name in best_named(list(sample), "text") if filled[name].empty or name == "text"]
        bodies = empty[:1] or _unnamed_bodies(sheet, others)
    taken = [name for name in sample if name in bodies or name in parts]
    taken.sort(key=lambda name: _ORDER.get(part_of(name), 0))
    if not taken:
        raise InputError(f"Found no column of reviews in {sheet.name}; give --text one of: {listed(sample)}.")
    if left := [name for name in others if name not in taken and _may_be_wanted(name, others[name])]:
        sheet.notes.append(
            f"Not read as part of the review: {listed(left)}. To add to it, give --text "
            f'"{",".join([*taken, left[0]])}".'
        )
    return taken


def is_prose(cells: pd.Series) -> bool:
    return not cells.empty and cells.drop_duplicates().str.fullmatch(_NO_PROSE).mean() <= 0.8


def holds_opinions(cells: pd.Series) -> bool:
    """Whether these filled cells read like reviews, and not like names, notes or labels."""
    return not _are_labels(cells) and _share(judges, cells) >= 1 / 3


def _is_free_opinion(cells: pd.Series) -> bool:
    """Not a choice from a list, nor the names of a few products."""
    return _varies(cells) and holds_opinions(cells)


def _varies(cells: pd.Series) -> bool:
    return len(cells) == 1 or cells.nunique() > max(1, len(cells) / 3)


def _filled(sheet: Sheet, name: str) -> pd.Series:
    cells = sheet.sample[name]
    if part_of(name) or fit(name, "text") > 0:  # Few reviews have a follow-up, so the sample may hold none.
        cells = (
            cells if (cells != "").sum() > _GLANCED_AT else sheet.cells[name].drop(index=list(sheet.faults))
        )
    return cells[~is_missing(cells)].head(2 * SAMPLE_ROWS)


def _share(test: Callable[[str], bool], cells: pd.Series) -> float:
    glanced = cells.drop_duplicates().head(_GLANCED_AT)
    return sum(test(cell[:300]) for cell in glanced) / len(glanced)


def _are_labels(cells: pd.Series) -> bool:
    return cells.nunique() <= 6 and bool(cells.str.fullmatch(r"[ -~]\S{0,11}|\S{1,4}").all())


def _holds_its_part(name: str, cells: pd.Series, names: list[str]) -> bool:
    part = part_of(name)
    if part is None or looks_dated(cells.head(_GLANCED_AT), named=False):
        return False
    if part == Part.TITLE:
        # A bare "title" is as often the product's. A review's title is short, varies, and judges.
        least = 0.2 if any(map(names_the_subject, names)) else 0.5
        return names_reviews(name) or (
            _varies(cells)
            and _share(lambda cell: size(cell) <= _LONGEST_TITLE and judges(cell), cells) >= least
        )
    if part == Part.FOLLOW_UP:
        # "overall" may hold a grade.
        graded = name.isascii() and (_are_labels(cells) or cells.str.match(r"\d").mean() > 0.5)
        return not (graded or _is_sellers(cells))
    if part == Part.ANSWER:
        return _is_free_opinion(cells)
    return not needs_a_partner(name) or {Part.PROS, Part.CONS} <= set(map(part_of, names))


def _is_sellers(cells: pd.Series) -> bool:
    return _share(speaks_as_seller, cells) > 0.5


def _named_bodies(sheet: Sheet, prose: dict[str, pd.Series]) -> list[str]:
    named = _reviewers_own({name: cells for name, cells in prose.items() if fit(name, "text") > 0})
    if len(named) == 1 and len(prose) > 1 and _is_sellers(prose[named[0]]):
        rivals = [name for name in prose if name not in named and not is_never_text(name)]
        if any(part_of(name) is None and holds_opinions(prose[name]) for name in rivals):
            return []
    # 评价 or feedback may hold a few short verdicts, beside the reviews themselves.
    longest = max((_length(prose[name]) for name in named), default=0)
    named = [name for name in named if not (_are_labels(prose[name]) and 3 * _length(prose[name]) < longest)]
    best = best_named(named, "text")
    if not best:
        return []
    # "Room comments" and "Food comments" are one review.
    facets = [name for name in named if fit(name, "text") == Fit.LOOSE and names_reviews(name)]
    facets = [name for name in facets if not _VERSION.search(spelled(name)) and holds_opinions(prose[name])]
    if len(facets) > 1 and not sheet.sample[facets[0]].equals(sheet.sample[facets[1]]):
        best = [name for name in best if name not in facets]
        return [*facets, *([_main(sheet, best, prose)] if best else [])]
    # Records from two sources may keep their text under two names.
    filled = sheet.sample[named] != ""
    return named if filled.sum(axis=1).max() == 1 else [_main(sheet, best, prose)]


def _unnamed_bodies(sheet: Sheet, prose: dict[str, pd.Series]) -> list[str]:
    names = [name for name in prose if not is_never_text(name) and not looks_dated(prose[name], named=False)]
    names = [name for name in names if part_of(name) != Part.TITLE or holds_opinions(prose[name])]
    # Some exports call the review its description. Then it is rated, and no two are alike.
    descriptions = [name for name in names if is_description(name)]
    names = [name for name in names if name not in descriptions]
    if not any(holds_opinions(prose[name]) for name in names) and any(
        fit(name, "rating") > 0 for name in sheet.cells
    ):
        names += [name for name in descriptions if prose[name].nunique() > 0.8 * len(prose[name])]
    names = _reviewers_own({name: prose[name] for name in names})
    return [_main(sheet, names, prose)] if names else []


def _reviewers_own(prose: dict[str, pd.Series]) -> list[str]:
    """Of several columns, those that are not a seller's replies or the same few paragraphs over and over."""
    if len(prose) < 2:
        return list(prose)
    names = [name for name, cells in prose.items() if not _is_sellers(cells)] or list(prose)
    variety = {name: prose[name].nunique() / len(prose[name]) for name in names}
    varied = max((variety[name] for name in names if holds_opinions(prose[name])), default=0)
    return [
        name for name in names if 2 * variety[name] > varied or size(prose[name].iloc[0]) < _LONGEST_TITLE
    ]


def _main(sheet: Sheet, names: list[str], prose: dict[str, pd.Series]) -> str:
    """The one column of reviews. A far shorter one is passed over only if it holds no opinions."""
    longest = max(_length(prose[name]) for name in names)
    if len(names) > 1:
        names = [name for name in names if 3 * _length(prose[name]) > longest or holds_opinions(prose[name])]
    if not all(sheet.sample[name].equals(sheet.sample[names[0]]) for name in names):
        raise sheet.unclear("text", names)
    return names[0]


def _length(cells: pd.Series) -> float:
    return float(cells.str.len().mean())


def _may_be_wanted(name: str, cells: pd.Series) -> bool:
    if part_of(name) or fit(name, "text") > 0:
        return _varies(cells) and not (_are_labels(cells) or _is_sellers(cells))
    if is_never_text(name) or is_description(name):
        return False
    return _length(cells) > 12 and _is_free_opinion(cells)
