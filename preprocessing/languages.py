"""The languages by name, and which of them a set of reviews is written in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from importlib import import_module

from topicmood.preprocessing.english.words import is_foreign, looks_english
from topicmood.preprocessing.language import Language
from topicmood.support.errors import InputError

#: Each is a module of this package that exports a class of the same name, capitalised.
LANGUAGES = ("chinese", "thai", "english", "tokenised")

_SAMPLED_REVIEWS = 500
_SAMPLED_CHARACTERS = 400
_UNKNOWN = "another language"
_WORD = re.compile(r"[^\W\d_]+")
_SCRIPTS = {
    "CJK": "chinese",
    "THAI": "thai",
    "HIRAGANA": "Japanese",
    "KATAKANA": "Japanese",
    "HANGUL": "Korean",
}


def language_class(name: str) -> type[Language]:
    """The language of that name. Only that language's libraries are imported."""
    if name not in LANGUAGES:
        raise InputError(f"Unknown language {name!r}: give --language one of {', '.join(LANGUAGES)}.")
    return getattr(import_module(f"topicmood.preprocessing.{name}"), name.capitalize())


def recognise(texts: Sequence[str]) -> str:
    """The language of most of the reviews, judged from an evenly spaced sample."""
    every = list(texts)
    step = len(every) // _SAMPLED_REVIEWS + 1
    votes = Counter(_language_of(text[:_SAMPLED_CHARACTERS]) for text in every[::step])
    votes.pop(None, None)
    if not votes:
        raise InputError("No words tell the language of the reviews: check --text, or give --language.")
    found = votes.most_common(1)[0][0]
    if found not in LANGUAGES:
        raise InputError(
            f"The reviews seem to be in {found}, not Chinese, Thai or English: name one of those with "
            "--language, or give --language tokenised, with spaces between the words and your own lexicon."
        )
    return found


def _language_of(text: str) -> str | None:
    """A language's name, a description of one that we lack, or None for a bare brand name or number."""
    text = unicodedata.normalize("NFKC", text).lower()
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in text if letter.isalpha())
    scripts.pop("LATIN", None)
    letters: Counter[str] = Counter()
    for script, count in scripts.items():
        letters[_SCRIPTS.get(script, f"a language in the {script.capitalize()} script")] += count
    # Japanese is written with Chinese characters too, and Chinese borrows a の now and then.
    if 8 * (letters["Japanese"] - text.count("の")) > letters.total():
        return "Japanese"

    words = [word for word in _WORD.findall(text) if unicodedata.name(word[0], "").startswith("LATIN")]
    foreign = sum(is_foreign(word) for word in words)
    english = sum(len(word) > 1 and looks_english(word) for word in words)
    if letters.total() > max(english, foreign):
        return letters.most_common(1)[0][0]
    if foreign >= max(english, 1) or (len(words) >= 5 and 4 * english < len(words)):
        return _UNKNOWN
    return "english" if english else None
