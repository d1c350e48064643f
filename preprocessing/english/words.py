"""English words: their normal spelling, and their part of speech out of context."""

import re
from functools import lru_cache
from pathlib import Path

from topicmood.preprocessing.grammar import read_grammar, read_lexicon
from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.lexicon import bundled_words

_DATA = Path(__file__).parent / "data"
GRAMMAR = read_grammar(_DATA)
LEXICON = read_lexicon(_DATA)

_IRREGULAR = dict(entry.split(">") for entry in bundled_words(_DATA / "irregular.txt"))
_FOREIGN = frozenset(bundled_words(_DATA / "foreign.txt"))
_KNOWN = frozenset({*GRAMMAR.tags, *GRAMMAR.implied, *LEXICON.positive, *LEXICON.negative})
_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", "e"),
    ("ed", ""),
    ("ing", "e"),
    ("ing", ""),
    ("iest", "y"),
    ("est", "e"),
    ("est", ""),
)
_STRETCH = re.compile(r"([a-z])\1{2,}")
# Letters in a word that is long enough to be told by its sound, however its vowels and doubles are spelled.
_LONG = 8
_CLITIC = re.compile(r"'(?:s|m|re|ve|ll|d)$")
_ADJECTIVE = re.compile(r".{3}(?:able|ible|ful|less|ous|ive|ish|ical|est|ed)$")


def _sound(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word[0] + re.sub("[aeiouy]", "a", word[1:]))


_BY_SOUND = {
    _sound(word + ending): word
    for ending in ("s", "ed", "")
    for word in sorted((LEXICON.positive | LEXICON.negative) - GRAMMAR.leaning)
    if len(word) >= _LONG and word.isalpha()
}


@lru_cache(maxsize=1 << 16)
def normal_spelling(written: str) -> str:
    """Lower case, with no stretched letters, clitic or inflection: battery for Batteries, so for sooo."""
    word = _CLITIC.sub("", written.lower().replace("’", "'"))
    if _STRETCH.search(word):
        doubled, single = _STRETCH.sub(r"\1\1", word), _STRETCH.sub(r"\1", word)
        word = next((form for form in (doubled, single) if _base(form) in _KNOWN), word)
    return _base(word)


def _base(word: str) -> str:
    if word in _IRREGULAR or word in _KNOWN:
        return _IRREGULAR.get(word, word)
    stems = [(word[: -len(ending)], added) for ending, added in _ENDINGS if word[2:].endswith(ending)]
    undoubled = [stem[:-1] for stem, _ in stems if stem[-1] == stem[-2]]
    for base in [*map("".join, stems), *undoubled]:
        if base in _KNOWN and GRAMMAR.tags.get(base) not in (Tag.OTHER, Tag.ADVERB, Tag.NEGATION):
            return base
    if len(word) >= _LONG and (meant := _BY_SOUND.get(_sound(word))):
        return meant
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        return re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|s$", "", re.sub(r"ies$", "ys", word))
    return word


def is_foreign(word: str) -> bool:
    return word in _FOREIGN


def is_known(word: str) -> bool:
    return normal_spelling(word) in _KNOWN


@lru_cache(maxsize=1 << 16)
def usual_tag(word: str) -> Tag:
    """The listed part of speech, else a guess from the word's ending. Most unlisted words are nouns."""
    if word in GRAMMAR.tags:
        return GRAMMAR.tags[word]
    if len(word) < 2 or not word[0].isalpha():
        return Tag.OTHER
    if word.endswith("ly"):
        return Tag.ADVERB
    if word.endswith("ing"):
        return Tag.VERB
    return Tag.ADJECTIVE if _ADJECTIVE.search(word) else Tag.NOUN
