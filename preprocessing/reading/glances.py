"""What a glance at a column tells: whether it holds prose, opinions, labels or a seller's replies."""

from collections.abc import Callable
from functools import cached_property

from topicmood.preprocessing.reading.dates import looks_dated
from topicmood.preprocessing.reading.names import fit
from topicmood.preprocessing.reading.part_names import part_of
from topicmood.preprocessing.reading.replies import speaks_as_seller
from topicmood.preprocessing.reading.sheet import SAMPLE_ROWS, Sheet, is_missing
from topicmood.preprocessing.reading.verdicts import judges

_GLANCED_AT = 40
# Numbers, times, ages such as "3 days ago", links, codes, flags, and lists or objects written out.
_NO_PROSE = (
    r"[\d\s.,:/+$¥%TZ-]*|\d+ ?(?:[a-z]+|天[前后後]?)|\w+ \w+ ago|https?://\S*|[\w-]*\d{4}[\w-]*"
    r"|(?i:true|false|yes|no|y|n)|[是否有]"
    r"""|(?s:[\[{][\[{\s]*(?:["'].*["']\s*:.*)?[\]}])"""
)


class Column:
    """A column by its name and some of its filled cells. `fit` is how well the name suits a review's text."""

    def __init__(self, sheet: Sheet, name: str) -> None:
        self.name, self.part, self.fit = name, part_of(name), fit(name, "text")
        self.is_named = self.part is not None or self.fit > 0
        self.sample = cells = sheet.sample[name]
        # Few reviews have a follow-up, so the sample may hold none.
        if self.is_named and (cells != "").sum() <= _GLANCED_AT:
            cells = sheet.cells[name].drop(index=list(sheet.faults))
        self.cells = cells[~is_missing(cells)].head(2 * SAMPLE_ROWS)
        self.distinct = self.cells.drop_duplicates()

    @property
    def is_prose(self) -> bool:
        return not self.cells.empty and self.distinct.str.fullmatch(_NO_PROSE).mean() <= 0.8

    @cached_property
    def holds_opinions(self) -> bool:
        """Whether it reads like reviews, and not like names, notes or labels."""
        return not self.holds_labels and self.share_that(judges) >= 1 / 3

    @property
    def holds_labels(self) -> bool:
        return len(self.distinct) <= 6 and bool(self.distinct.str.fullmatch(r"[ -~]\S{0,11}|\S{1,4}").all())

    @cached_property
    def holds_replies(self) -> bool:
        return self.share_that(speaks_as_seller) > 0.5

    @property
    def holds_dates(self) -> bool:
        return looks_dated(self.cells.head(_GLANCED_AT), named=False)

    @property
    def length(self) -> float:
        return float(self.cells.str.len().mean())

    @property
    def variety(self) -> float:
        return len(self.distinct) / len(self.cells)

    def share_that(self, test: Callable[[str], bool]) -> float:
        glanced = self.distinct.head(_GLANCED_AT)
        return sum(test(cell[:300]) for cell in glanced) / len(glanced)
