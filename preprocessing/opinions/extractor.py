"""What finds the opinions of reviews, a batch at a time. A saved model records which extractor it used."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from topicmood.preprocessing.language import Opinion
from topicmood.preprocessing.languages import LANGUAGES, Languages
from topicmood.preprocessing.opinions.themes import in_themes_of
from topicmood.preprocessing.reading.reviews import Reviews

UNREADABLE = "in a language that topicmood cannot read"
NOT_OURS = "not in a language of this model"


@dataclass(frozen=True)
class Extractor(ABC):
    """It is sent to the workers that cut text, so it must be light to pickle."""

    kind: ClassVar[str]
    languages: Languages

    @abstractmethod
    def opinions(self, texts: Sequence[str], languages: Sequence[str]) -> list[Sequence[Opinion]]:
        """The opinions of each review, given the name of its language. No review's depend on another."""

    def reads(self, language: str) -> bool:
        return language in self.languages

    def settings(self) -> dict[str, Any]:
        """Plain data from which `type(self)(languages, **settings)` makes the same extractor."""
        return {}

    def readable(self, reviews: Reviews) -> Reviews:
        """Reviews that `Languages.mark` has marked, less those that this cannot read, and a note of both."""
        names, counts = reviews.table["language"], []
        for name, count in names.value_counts().items():
            shown = name.capitalize() if name in LANGUAGES else name
            counts.append(f"{count:,} in {shown}" + ("" if self.reads(name) else " (skipped)"))
            if not self.reads(name):
                reason = NOT_OURS if name in LANGUAGES else UNREADABLE
                reviews = reviews.without(names.index[names == name], f"{reason}: {shown}")
        if (names == self.languages.main.name).all():
            return reviews
        return replace(reviews, notes=(*reviews.notes, f"Reviews by language: {', '.join(counts)}."))


class Rules(Extractor):
    """Each language's word lists and grammar."""

    kind = "rules"

    def opinions(self, texts: Sequence[str], languages: Sequence[str]) -> list[Sequence[Opinion]]:
        return [
            in_themes_of(self.languages.main.name, name, self.languages[name].opinions(text))
            for text, name in zip(texts, languages, strict=True)
        ]
