"""What stands under "cons" is a complaint, and under "pros" is praise, even with no judging word."""

import re
from collections.abc import Sequence

from topicmood.preprocessing.language import Language, Opinion
from topicmood.preprocessing.languages import Languages
from topicmood.preprocessing.opinions.themes import in_themes_of
from topicmood.preprocessing.reading.reviews import Stretch
from topicmood.preprocessing.reading.sheet import size

# A clause of this size is an item of a list, where a longer one may tell a story around the complaint.
_ITEM = 30
# "Nothing, we loved it": the reviewer declines the box's question.
_DECLINES = re.compile(
    r"(?i)\W*(?:nothing|none|no (?:complaint|con|pro|negative|issue|problem)s?"
    r"|[暂暫]?[无無]|[没沒]有?(?:缺[点點])?)(?: really| at all)?"
    r"(?:\s*[,.!，。！-]|(?= (?:it|i|we|all|every\w+)\b))"
)
_EXCEPTS = re.compile(r"(?i)\s*(?:(?:except|but|only|just|apart|other|maybe)\b|就是|只是|除了|但)")
_SWEEPING = re.compile(r"(?i)\b(?:everything|all (?:was|is|good|great))\b|都[很挺不]|一切|ทุกอย่าง")


def with_sides(
    opinions: Sequence[Opinion], text: str, stretches: Sequence[Stretch], languages: Languages, name: str
) -> Sequence[Opinion]:
    """A review's opinions, in order, as its cells of pros and cons make them. `name` is its language."""
    for start, end, side in stretches:
        if declined := _DECLINES.match(text, start, end):
            opinions = [each for each in opinions if not start <= each.start < each.end <= declined.end()]
            if not (exception := _EXCEPTS.match(text, declined.end(), end)):
                continue
            start = exception.start()
        inside = [each for each in opinions if start <= each.start < end]
        agreement = [each.polarity * side for each in inside]
        agrees = max(agreement, default=0) > 0
        if not agrees and -2 in agreement and _SWEEPING.search(text, start, end):
            continue
        # Beside a complaint, praise is a concession. Alone, as in "better wifi", it is a wish.
        taken = [each if agrees and each.polarity * side < 0 else _on_side(each, side) for each in inside]
        remarks = in_themes_of(languages.main.name, name, _remarks(languages[name], text, start, end, inside))
        taken += [_on_side(each, side) for each in remarks]
        outside = [each for each in opinions if not start <= each.start < end]
        opinions = sorted([*outside, *taken], key=lambda each: each.start)
    return opinions


def _on_side(opinion: Opinion, side: int) -> Opinion:
    return opinion._replace(polarity=2 * side, mood=opinion.mood if opinion.polarity * side > 0 else ())


def _remarks(
    language: Language, text: str, start: int, end: int, opinions: Sequence[Opinion]
) -> list[Opinion]:
    """The clauses of a cell that hold no opinion: the items of a list, or else its first clause."""
    clauses = [(start + first, start + last) for first, last in language.clauses(text[start:end])]
    silent = [
        span for span in clauses if not any(each.start < span[1] and span[0] < each.end for each in opinions)
    ]
    remarks = [language.remark(text, *span) for span in silent]
    items = [each for each in remarks if each.aspect and size(text[each.start : each.end]) <= _ITEM]
    kept = items if items or opinions else remarks[:1]
    return [
        each._replace(opinion=text[each.start : each.end], head=text[each.start : each.end].lower())
        for each in kept
    ]
