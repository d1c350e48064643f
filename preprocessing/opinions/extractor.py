"""What finds the opinions of reviews, a batch at a time. A saved model records which extractor it used."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from topicmood.preprocessing.encoder.source import EncoderName, find_encoder
from topicmood.preprocessing.language import Opinion
from topicmood.preprocessing.languages import LANGUAGES, Languages
from topicmood.preprocessing.opinions.sides import with_sides
from topicmood.preprocessing.opinions.themes import in_themes_of
from topicmood.preprocessing.reading.reviews import Reviews, Stretch
from topicmood.support.errors import InputError
from topicmood.support.tasks import text_runner

UNREADABLE = "in a language that topicmood cannot read"
NOT_OURS = "not in a language of this model"

#: A review's cells of pros and cons, if it has any.
Cells = Sequence[Stretch] | None


class Found(NamedTuple):
    """The opinions of each review and, by name, numbers with a row for each of all those opinions."""

    opinions: list[Sequence[Opinion]]
    vectors: dict[str, np.ndarray]


@dataclass(frozen=True)
class Extractor(ABC):
    """It is sent to the workers that cut text, so it must be light to pickle."""

    kind: ClassVar[str]
    languages: Languages

    @abstractmethod
    def read(self, texts: Sequence[str], languages: Sequence[str], cells: Sequence[Cells]) -> Found:
        """Given the name of each review's language. No review's opinions depend on another."""

    def settings(self) -> dict[str, Any]:
        """Plain data from which `from_settings` makes the same extractor."""
        return {}

    @classmethod
    def from_settings(cls, languages: Languages, settings: dict[str, Any]) -> "Extractor":
        return cls(languages)

    def with_encoder_at(self, place: EncoderName) -> "Extractor":
        """The same extractor, if `place` holds the very encoder that it reads with."""
        if find_encoder(place):
            raise InputError(f"This model reads with {self}; fit again to use an encoder.")
        return self

    def runner(self, scheduler: str | None, progress: bool) -> Callable[..., list[Any]]:
        """What `build_corpus` takes as `run`."""
        return text_runner(scheduler, progress)

    def finished(self, opinions: Sequence[Opinion], text: str, name: str, cells: Cells) -> Sequence[Opinion]:
        """One review's opinions, in the main language's themes and on the sides that its cells give them."""
        opinions = in_themes_of(self.languages.main.name, name, opinions)
        return with_sides(opinions, text, cells, self.languages, name) if cells else opinions

    def readable(self, reviews: Reviews, unit: str) -> Reviews:
        """Reviews that `Languages.mark` has marked, less those that this cannot read, with notes of both."""
        names, counts = reviews.table["language"], []
        for name, count in names.value_counts().items():
            shown = name.capitalize() if name in LANGUAGES else name
            counts.append(f"{count:,} in {shown}" + ("" if name in self.languages else " (skipped)"))
            if name not in self.languages:
                reason = NOT_OURS if name in LANGUAGES else UNREADABLE
                reviews = reviews.without(names.index[names == name], f"{reason}: {shown}")
        if (names != self.languages.main.name).any():
            reviews = reviews.noting(f"Reviews by language: {', '.join(counts)}.")
        return reviews.noting(f"Read with {self}.") if unit == "opinions" else reviews


class Rules(Extractor):
    """Each language's word lists and grammar."""

    kind = "rules"

    def __str__(self) -> str:
        return "the rules alone"

    def read(self, texts: Sequence[str], languages: Sequence[str], cells: Sequence[Cells]) -> Found:
        opinions = [
            self.finished(self.languages[name].opinions(text), text, name, stretches)
            for text, name, stretches in zip(texts, languages, cells, strict=True)
        ]
        return Found(opinions, {})
