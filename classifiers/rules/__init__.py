"""The fixed rules by which classifiers cut a text into words and opinions.

A saved classifier's weights belong to these very words, tags and terms, so nothing here may be improved, not
even a word list. The rules that `analyze` uses, in `preprocessing/`, are the ones to mend.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from importlib import import_module

from topicmood.preprocessing.language import Language
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.support.errors import InputError

_NAMES = ("chinese", "thai", "english", "tokenised")
# About a word's worth of each script. Reviews in the others borrow English words, so those count for less.
_WORDS = {
    "chinese": (re.compile("[一-鿿]"), 2),
    "thai": (re.compile("[ก-๛]{1,3}"), 2),
    "english": (re.compile("[A-Za-z]{2,}"), 1),
}


@lru_cache(maxsize=8)
def rules_of(name: str, lexicon: Lexicon | None = None) -> Language:
    """Only that language's libraries are imported."""
    if name not in _NAMES:
        raise InputError(f"Unknown language {name!r}: give --language one of {', '.join(_NAMES)}.")
    return getattr(import_module(f"{__name__}.{name}"), name.capitalize())(lexicon)


def script_of(text: str, among: Collection[str]) -> str:
    """Which of these languages a text is in. It is the first, unless another clearly has more words."""
    main = next(iter(among))
    words = {name: len(word.findall(text)) * weight for name, (word, weight) in _WORDS.items()}
    words[main] = words.get(main, 0) + 1
    return max(among, key=lambda name: words.get(name, 0))
