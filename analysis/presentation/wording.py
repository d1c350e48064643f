"""The report's own words, in each interface language."""

import tomllib
from importlib.resources import files
from typing import Any

from topicmood.support.errors import InputError

LANGUAGES = ("en", "zh")


class Wording:
    """Phrases by key, from data/en.toml or data/zh.toml."""

    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise InputError(f"There is no report language {language!r}; choose {' or '.join(LANGUAGES)}.")
        self.language = language
        self.phrases = tomllib.loads(asset(f"{language}.toml"))

    def __call__(self, key: str, **values: Any) -> str:
        return self.phrases[key].format(**values)

    def count(self, number: float, noun: str) -> str:
        """ "1 review", "1,200 reviews"."""
        forms = self.phrases["nouns"][noun]
        return forms[0 if number == 1 else -1].format(f"{number:,.0f}")

    def translated(self, message: str) -> str:
        """A message from elsewhere in the package, which stays in English if it has no translation."""
        return self.phrases["messages"].get(message, message)

    def change(self, change: Any) -> str:
        """How far a row of the changes table moved."""
        return self(change.measure + "_change", before=percent(change.before), after=percent(change.after))

    def when(self, change: Any) -> str:
        lasting = change.until != change.period
        return self(f"{change.direction}_{'from' if lasting else 'in'}", period=change.period)


def percent(share: float) -> str:
    """A share that is not quite none or all never reads as 0% or 100%."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"


def asset(name: str) -> str:
    return files(__package__).joinpath("data", name).read_text(encoding="utf-8")
