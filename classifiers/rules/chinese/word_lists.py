"""The bundled word lists in data/: words separated by white space, under [headings], with # comments."""

from pathlib import Path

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


GRAMMAR = _sections("grammar")
SCALES = _sections("scales")
#: Each maps a word to its broad subject.
POSITIVE = _headings(_sections("positive"))
NEGATIVE = _headings(_sections("negative"))
ASPECTS = _headings(_sections("aspects"))

#: Words that describe, and judge only with an aspect or a degree word, each under its heading.
DESCRIPTIONS = _headings({name: words for name, words in SCALES.items() if name not in ("costs", "either")})

#: Words that fit any subject.
GENERIC = {
    word for word, heading in (DESCRIPTIONS | POSITIVE | NEGATIVE | ASPECTS).items() if heading == "总体"
}
#: The heading of words whose subject differs from product to product.
UNDECIDED = "未定"
#: The subject of the people who use a product.
PEOPLE = "人群"
