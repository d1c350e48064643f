"""The labelled clauses that come with the package, and the form in which any clause is encoded."""

import re
from pathlib import Path

import pandas as pd

#: Each is named for its language; "other" has all those that have no rules.
FILES = sorted(Path(__file__).with_name("data").glob("*.txt"))

_HEADING = re.compile(r"\[(praise|complaint|middling|none): (.+)\]")
# A clause is cut out without its end punctuation, so examples must not be told apart by theirs.
_ENDS = " .,;:!?。，；：！？、…~～-–—*"
# An encoder has seen few emoji, and they drown the words beside them. The rules read them.
_PICTURES = re.compile("[\\u2600-\\u27bf\\u200d\\ud800-\\udfff\\ufe0f\\U0001f000-\\U0001faff]")
# Text that has been through a tokeniser has "is n't" and "it ' s".
_LOOSE_ENDING = re.compile(r" ?n ?['’] ?t\b| ?['’] ?(?:s|m|d|ll|re|ve)\b")


def plain_form(text: str, language: str) -> str:
    """In lower case, but not in a language with no rules, where capitals may mark the nouns."""
    text = " ".join(_PICTURES.sub(" ", text).split()).strip(_ENDS)
    if language == "other" and not text.isupper():
        return text
    return _LOOSE_ENDING.sub(lambda ending: ending[0].replace(" ", "").replace("’", "'"), text.lower())


def examples() -> pd.DataFrame:
    """The columns are `language`, `label`, `subject` and `text`."""
    rows = []
    for path in FILES:
        for line in path.read_text(encoding="utf-8").splitlines():
            if heading := _HEADING.fullmatch(line):
                label, subject = heading.groups()
            elif line and not line.startswith("#"):
                rows.append((path.stem, label, subject, plain_form(line, path.stem)))
    return pd.DataFrame(rows, columns=["language", "label", "subject", "text"])
