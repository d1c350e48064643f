"""Our own words, in each language of the report."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from topicmood.analysis.findings.changes import Change, MixChange
from topicmood.support.errors import InputError

LANGUAGES = ("en", "zh")
#: Follows the name of a topic that is not reliable.
UNRELIABLE_MARK = " †"

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Wording:
    """Phrases by key, from data/en.toml or data/zh.toml."""

    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise InputError(f"There is no report language {language!r}; choose {' or '.join(LANGUAGES)}.")
        self.language = language
        self.phrases = tomllib.loads(asset(f"{language}.toml"))

    @classmethod
    def of(cls, reviews: str, wanted: str | None = None) -> "Wording":
        """For reviews in the language of that name: by default Chinese for Chinese, and else English."""
        return cls(wanted or ("zh" if reviews == "chinese" else "en"))

    def __call__(self, key: str, **values: Any) -> str:
        return self.phrases[key].format(**values)

    def count(self, number: float, noun: str) -> str:
        """ "1 review", "1,200 reviews"."""
        forms = self.phrases["nouns"][noun]
        return forms[0 if number == 1 else -1].format(f"{number:,.0f}")

    def translated(self, message: str) -> str:
        """A message from elsewhere in the package, which stays in English if it has no translation."""
        return self.phrases["messages"].get(message, message)

    def change(self, change: Change | MixChange) -> str:
        """How far its measure moved."""
        return self(change.measure + "_change", before=percent(change.before), after=percent(change.after))

    def when(self, change: Change, last: str) -> str:
        """Given the last period that there is."""
        span = "in" if not change.is_lasting else "from" if change.until == last else "between"
        return self(
            f"when_{span}", direction=self(change.direction), period=change.period, until=change.until
        )


def percent(share: float) -> str:
    """A small share keeps two figures, and one that is not quite none or all never reads as 0% or 100%."""
    if 0 < share < 0.095 or 0.99 < share < 1:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"


def for_terminal(lines: Iterable[str]) -> str:
    """Lines as one text, less the control characters in users' words, which a terminal would obey."""
    return "\n".join(_CONTROL.sub(" ", line) for line in lines)


def asset(name: str) -> str:
    return files(__package__).joinpath("data", name).read_text(encoding="utf-8")
