"""The bundled word lists in data/: words separated by white space, under [headings], with # comments."""

from dataclasses import fields
from pathlib import Path

from topicmood.preprocessing.grammar import EMOJI, Grammar
from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.lexicon import bundled_words


def _sections(name: str) -> dict[str, frozenset[str]]:
    sections: dict[str, list[str]] = {}
    for word in bundled_words(Path(__file__).parent / "data" / f"{name}.txt"):
        if word.startswith("["):
            current = sections.setdefault(word.strip("[]"), [])
        else:
            current.append(word)
    return {heading: frozenset(words) for heading, words in sections.items()}


def _headings(sections: dict[str, frozenset[str]]) -> dict[str, str]:
    return {word: heading for heading, words in sections.items() for word in words}


#: The subject of words that fit any subject.
GENERAL = "总体"
#: The subject of the people who use a product.
PEOPLE = "人群"
# Headings that give their words no subject.
_NO_THEME = ("未定", "much", "little", "plain")

_SCALES = _sections("scales")
SECTIONS = _sections("grammar") | _SCALES
#: Each maps a word to its heading.
POSITIVE = _headings(_sections("positive"))
NEGATIVE = _headings(_sections("negative"))
ASPECTS = _headings(_sections("aspects"))
#: Words that describe, and judge only with an aspect or a degree word.
DESCRIPTIONS = _headings(
    {name: _SCALES[name] for name in _SCALES if name not in ("wanted", "unwanted", "either")}
)

_THEMES = DESCRIPTIONS | POSITIVE | NEGATIVE | ASPECTS | dict.fromkeys(EMOJI, GENERAL)
_CLASSES: dict = {each.name: SECTIONS[each.name] for each in fields(Grammar) if each.name in SECTIONS}
GRAMMAR = Grammar(
    good="好",
    negation="不",
    general=GENERAL,
    question_mark="？",  # A half-width one is mostly an emoji that an export has lost.
    denied_words=3,
    denied_acts=False,
    themes={word: theme for word, theme in _THEMES.items() if theme not in _NO_THEME},
    tags=dict.fromkeys(SECTIONS["verb"], Tag.VERB),
    stop_words=SECTIONS["fillers"] | SECTIONS["links"] | SECTIONS["facet"],
    **_CLASSES,
)
