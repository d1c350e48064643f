"""The languages by name, and those that a set of reviews is read in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import import_module

import pandas as pd

from topicmood.preprocessing.language import Language
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.preprocessing.recognition import has_letters_of, language_of
from topicmood.support.errors import InputError

#: Each is a module of this package that exports a class of the same name, capitalised.
LANGUAGES = ("chinese", "thai", "english", "tokenised", "other")

_SAMPLED_REVIEWS = 500
# With fewer readable reviews than this share, an analysis would not be one of the file.
_ENOUGH_READABLE = 0.25
_AROUND_A_WORD = " \t\r\n.,!~。，！～"


@dataclass(frozen=True)
class Languages:
    """The languages of one fit, and which of them each review is read in.

    Attributes:
        each: The main language first.
        usual: What most reviews were recognised as. None where the user named the language, which then
            takes every review that has a letter of its script.
    """

    each: tuple[Language, ...]
    usual: str | None = None

    @property
    def main(self) -> Language:
        return self.each[0]

    def __contains__(self, name: str) -> bool:
        return any(language.name in (name, ours(name)) for language in self.each)

    def __getitem__(self, name: str) -> Language:
        """The language that reads the one of that name or, if there is none, the main one."""
        return next((language for language in self.each if language.name in (name, ours(name))), self.main)

    def name_of(self, text: str) -> str:
        """The review's language, which need not be one of these."""
        main = self.main
        if self.usual is None and has_letters_of(main.name, text):
            return main.name
        found = language_of(text, self.usual) or main.name
        is_loan = found == "english" and main.lexicon.polarity(text.strip(_AROUND_A_WORD).lower())  # OK!
        return main.name if is_loan else found

    def mark(self, reviews: Reviews) -> Reviews:
        """The reviews with a column `language` in their table."""
        names = pd.Categorical([self.name_of(text) for text in reviews.table["clean"]])
        return replace(reviews, table=reviews.table.assign(language=names))


def ours(name: str) -> str:
    """Which of `LANGUAGES` reads a recognised language."""
    return name if name in LANGUAGES else "other"


def language_class(name: str) -> type[Language]:
    """The language of that name. Only that language's libraries are imported."""
    if name not in LANGUAGES:
        raise InputError(f"Unknown language {name!r}: give --language one of {', '.join(LANGUAGES)}.")
    return getattr(import_module(f"topicmood.preprocessing.{name}"), name.capitalize())


@lru_cache(maxsize=8)
def load_language(name: str, lexicon: Lexicon | None) -> Language:
    return language_class(name)(lexicon)


def recognise(texts: Sequence[str], *, any_language: bool = False) -> str:
    """The commonest of our languages among the reviews, judged from an evenly spaced sample.

    Args:
        any_language: Whether an encoder is at hand for those that have no rules.
    """
    votes = count_languages(texts)
    if not votes:
        raise InputError("No words tell the language of the reviews: check --text, or give --language.")
    if any_language:
        return ours(next(iter(votes)))
    readable = [name for name in votes if name in LANGUAGES]
    if sum(votes[name] for name in readable) < _ENOUGH_READABLE * sum(votes.values()):
        raise InputError(
            f"The reviews seem to be in {next(iter(votes))}, not Chinese, Thai or English: read them with "
            "TSEM+ and a multilingual encoder, name one of those three with --language, or give "
            "--language tokenised, with spaces between words and your own lexicon."
        )
    return readable[0]


def count_languages(texts: Sequence[str]) -> dict[str, int]:
    """The languages of an evenly spaced sample of the reviews, commonest first."""
    sample = texts[:: len(texts) // _SAMPLED_REVIEWS + 1]
    return dict(Counter(filter(None, map(language_of, sample))).most_common())
