"""Which columns hold the reviewer's words: a body, and any title, pros, cons and follow-up beside it."""

import re

from topicmood.preprocessing.reading.glances import Column
from topicmood.preprocessing.reading.names import (
    Fit,
    any_of,
    best_named,
    fit,
    is_description,
    is_never_text,
    names_reviews,
    names_the_subject,
    spelled,
)
from topicmood.preprocessing.reading.part_names import Part, is_question, needs_a_partner, part_of
from topicmood.preprocessing.reading.sheet import Sheet, listed, size
from topicmood.preprocessing.reading.verdicts import judges
from topicmood.support.errors import InputError

# Another form of the same review, which must not count a second time.
_VERSION = re.compile(
    any_of(
        r"translat\w+ original raw clean cleaned \w*processed token\w* short full",
        "[译譯] 原始 清洗 分词 แปล",
    )
)
_SIDES = {Part.PROS, Part.CONS}
_ORDER: dict[Part | None, int] = {Part.TITLE: -1, Part.FOLLOW_UP: 1}
_LONGEST_TITLE = 60


def choose_texts(sheet: Sheet, asked: list[str], reserved: list[str]) -> list[str]:
    """The columns that were `asked` for, or else those that seem right, apart from the `reserved` ones."""
    if asked:
        names = [piece for name in asked for piece in ([name] if sheet.find(name) else name.split(","))]
        present = [name for name in names if not sheet.further or sheet.find(name.strip())]
        return list(dict.fromkeys(sheet.named("text", name.strip()) for name in present or names))
    names = [name for name in sheet.cells if name not in reserved]
    columns = [Column(sheet, name) for name in names]
    prose = [each for each in columns if each.is_prose]
    varied = _varied(prose)
    parts = [each for each in prose if _holds_its_part(each, names, varies=each in varied)]
    others = [each for each in prose if each not in parts]
    titles = _originals([each for each in parts if each.part == Part.TITLE])
    parts = [each for each in parts if each.part != Part.TITLE or each in titles]

    kinds = {each.part for each in parts}
    if kinds & {*_SIDES, Part.ANSWER}:
        # These can make a review by themselves, so whatever joins them must read like one.
        bodies = _named_bodies(
            sheet, [each for each in others if each.fit > Fit.LOOSE or not each.holds_labels]
        )
        if not (bodies or kinds >= _SIDES):
            bodies = _unnamed_bodies(
                sheet, [each for each in others if each in varied and each.holds_opinions]
            )
    elif not (bodies := _named_bodies(sheet, others)):
        # A column that is named as the text but is empty is the text still: its neighbours are no reviews.
        empty = [each for each in _best_named(columns) if each.cells.empty or each.name == "text"]
        bodies = empty[:1] or _unnamed_bodies(sheet, others)

    chosen = [each for each in columns if each in bodies or each in parts]
    taken = [each.name for each in sorted(chosen, key=lambda each: _ORDER.get(each.part, 0))]
    if not taken:
        raise InputError(f"Found no column of reviews in {sheet.name}; give --text one of: {listed(names)}.")
    if left := [each.name for each in varied if each not in chosen and _may_be_wanted(each)]:
        sheet.notes.append(
            f"Not read as part of the review: {listed(left)}. To add to it, give --text "
            f'"{",".join([*taken, left[0]])}".'
        )
    return taken


def _varied(prose: list[Column]) -> list[Column]:
    """The columns that vary about as the reviews do: no choices from a list, nor a few products' names."""
    most = max((len(each.distinct) for each in prose if each.is_named), default=0)
    return [each for each in prose if 3 * len(each.distinct) > min(most, len(each.cells))]


def _holds_its_part(column: Column, names: list[str], *, varies: bool) -> bool:
    if column.part is None or column.holds_dates:
        return False
    if column.part == Part.TITLE:
        # A bare "title" is as often the product's. A review's title is short, varies, and judges.
        least = 0.2 if any(map(names_the_subject, names)) else 0.5
        return names_reviews(column.name) or (
            varies
            and (len(column.distinct) > 1 or len(column.cells) == 1)
            and column.share_that(lambda cell: size(cell) <= _LONGEST_TITLE and judges(cell)) >= least
        )
    if column.part == Part.FOLLOW_UP:
        graded = column.holds_labels or column.cells.str.match(r"\d").mean() > 0.5  # As "overall" may be.
        return not ((graded and column.name.isascii()) or column.holds_replies)
    if column.part == Part.ANSWER:
        return varies and column.holds_opinions
    if is_question(column.name):  # "Did you like it?" is answered from a list.
        return varies
    return not needs_a_partner(column.name) or set(map(part_of, names)) >= _SIDES


def _named_bodies(sheet: Sheet, prose: list[Column]) -> list[Column]:
    named = _reviewers_own([each for each in prose if each.fit > 0])
    rivals = [each for each in prose if not (each.is_named or is_never_text(each.name))]
    if rivals and len(named) == 1 and named[0].holds_replies and any(each.holds_opinions for each in rivals):
        return []
    # 评价 or feedback may hold a few short verdicts, beside the reviews themselves.
    longest = max((each.length for each in named), default=0)
    named = [each for each in named if not (each.holds_labels and 3 * each.length < longest)]
    if not (best := _originals(_best_named(named))):
        return []
    # "Room comments" and "Food comments" are one review.
    facets = [each for each in named if each.fit == Fit.LOOSE and names_reviews(each.name)]
    facets = [each for each in facets if not _is_version(each)]
    facets = [each for each in facets if len(facets) > 1 and each.holds_opinions]
    if len(facets) > 1 and not facets[0].sample.equals(facets[1].sample):
        return [*facets, *_main(sheet, [each for each in best if each not in facets])]
    # Records from two sources may keep their text under two names.
    filled = sheet.sample[[each.name for each in named]] != ""
    return named if filled.sum(axis=1).max() == 1 else _main(sheet, best)


def _unnamed_bodies(sheet: Sheet, prose: list[Column]) -> list[Column]:
    free = [each for each in prose if not (is_never_text(each.name) or each.holds_dates)]
    free = [each for each in free if each.part != Part.TITLE or each.holds_opinions]
    candidates = [each for each in free if not is_description(each.name)]
    # Some exports call the review its description. Then it is rated, and no two are alike.
    is_rated = any(fit(name, "rating") > 0 for name in sheet.cells)
    if is_rated and not any(each.holds_opinions for each in candidates):
        candidates += [each for each in free if is_description(each.name) and each.variety > 0.8]
    # A survey calls its customers' words their response.
    answers = [each for each in prose if spelled(each.name) in ("response", "answer", "回答")]
    answers = [each for each in answers if each.holds_opinions and not each.holds_replies]
    if answers and not any(each.holds_opinions for each in candidates):
        candidates = answers
    return _main(sheet, _reviewers_own(candidates))


def _reviewers_own(columns: list[Column]) -> list[Column]:
    """Of several columns, those that are not a seller's replies or the same few paragraphs over and over."""
    if len(columns) < 2:
        return columns
    columns = [each for each in columns if not each.holds_replies] or columns
    most = max((each.variety for each in columns if each.holds_opinions), default=0)
    return [each for each in columns if 2 * each.variety > most or size(each.cells.iloc[0]) < _LONGEST_TITLE]


def _main(sheet: Sheet, columns: list[Column]) -> list[Column]:
    """The one column of reviews, if any. A far shorter one is passed over only if it holds no opinions."""
    longest = max((each.length for each in columns), default=0)
    columns = [each for each in columns if 3 * each.length > longest or each.holds_opinions]
    if not all(each.sample.equals(columns[0].sample) for each in columns):
        raise sheet.unclear("text", [each.name for each in columns])
    return columns[:1]


def _best_named(columns: list[Column]) -> list[Column]:
    best = best_named([each.name for each in columns], "text")
    return [each for each in columns if each.name in best]


def _originals(columns: list[Column]) -> list[Column]:
    return [each for each in columns if not _is_version(each)] or columns


def _is_version(column: Column) -> bool:
    return bool(_VERSION.search(spelled(column.name)))


def _may_be_wanted(column: Column) -> bool:
    if column.is_named:
        return not (column.holds_labels or column.holds_replies)
    if is_never_text(column.name) or is_description(column.name):
        return False
    return column.length > 12 and column.holds_opinions
