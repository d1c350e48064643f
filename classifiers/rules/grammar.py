"""The word classes that opinion extraction needs from a language."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.lexicon import Lexicon, bundled_words

DATA = Path(__file__).with_name("data")
_SIDES = ("positive", "negative")

# Faces that are used both ways, such as 😭 and 😂, are left out.
_EMOJI = Lexicon(
    frozenset("😍🥰😘😊☺😀😃😄😁😋🤤🤩😻👍👌👏💯❤♥💕💖💗💓💞💙💚💛💜🧡🎉✨"),
    frozenset("😡😠🤬😤😒🙄😑😞😔😟😕🙁☹😢😥😓😰😖😣🤢🤮👎💔💩"),
)


@dataclass(frozen=True)
class Grammar:
    """Closed classes of words, in normal spelling.

    Attributes:
        good: The plainest word of praise. Rules that judge without a lexicon word (too small, does not
            connect) take their sign from its polarity, so that all polarity flows from the lexicon.
        negation: Written before a denied word in an opinion's head and mood terms.
        excess_side: Where a word of `excess` stands: -1 before its adjective, 1 after it.
        denied_words: How many words with content a negation reaches over, looking for a judging word.
        negations: Reverse the judging word that follows; with none, they make a complaint.
        absences: The negations that make no complaint on their own: works without a hub.
        removers: Turn blame that follows into praise: prevents leaks.
        degree: Strengthen or soften, and belong to the opinion's words.
        excess: Turn the adjective beside them into a complaint.
        much, little: Adjectives of amount, which judge only beside a noun of `wanted` or `unwanted`.
        wanted, unwanted: Nouns of which more is better (quality) and worse (price).
        conjunctions: May stand between two opinions.
        subjects: Pronouns that start a new statement, and so end a negation.
        alternatives: Carry a negation on to the next word: no lag or noise.
        contrasts: Start a new thought, and outweigh the one before.
        subordinators: Start a new thought.
        wishes: Ask for what the thing reviewed lacks, so they complain whatever follows.
        conditions: What follows them is not asserted.
        questions: What precedes them is not asserted.
        leaning: Lexicon words that often carry no judgement.
        stop_words: Open-class words that name no subject.
        implied: The subject that a word implies: price for cheap.
        tags: The part of speech of every word that is listed.
    """

    good: str = ""
    negation: str = "not"
    excess_side: int = -1
    denied_words: int = 1
    negations: frozenset[str] = frozenset()
    absences: frozenset[str] = frozenset()
    removers: frozenset[str] = frozenset()
    degree: frozenset[str] = frozenset()
    excess: frozenset[str] = frozenset()
    much: frozenset[str] = frozenset()
    little: frozenset[str] = frozenset()
    wanted: frozenset[str] = frozenset()
    unwanted: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()
    subjects: frozenset[str] = frozenset()
    alternatives: frozenset[str] = frozenset()
    contrasts: frozenset[str] = frozenset()
    subordinators: frozenset[str] = frozenset()
    wishes: frozenset[str] = frozenset()
    conditions: frozenset[str] = frozenset()
    questions: frozenset[str] = frozenset()
    leaning: frozenset[str] = frozenset()
    stop_words: frozenset[str] = frozenset()
    implied: Mapping[str, str] = field(default_factory=dict)
    tags: Mapping[str, Tag] = field(default_factory=dict)


def _spaced(entries: Iterable[str]) -> frozenset[str]:
    """In the data files, an underscore joins the words of a phrase."""
    return frozenset(entry.replace("_", " ") for entry in entries)


def _headings(table: Mapping[str, str]) -> dict[str, str]:
    """The heading that each word of a table stands under."""
    return {word: heading for heading, words in table.items() for word in _spaced(words.split())}


def read_lexicon(language: str) -> Lexicon:
    """A language's sure and leaning words, and the emoji."""
    positive, negative = (
        _spaced(entry.removeprefix("~") for entry in bundled_words(DATA / f"{language}-{side}.txt"))
        for side in _SIDES
    )
    return _EMOJI | Lexicon(positive, negative)


def read_grammar(language: str) -> Grammar:
    """A language's grammar.toml, and which of its lexicon's words are marked ~ as only leaning."""
    data = tomllib.loads((DATA / f"{language}-grammar.toml").read_text(encoding="utf-8"))
    classes = {name: _spaced(words.split()) for name, words in data["classes"].items()}
    entries = [entry for side in _SIDES for entry in bundled_words(DATA / f"{language}-{side}.txt")]
    leaning = _spaced(entry[1:] for entry in entries if entry.startswith("~"))
    implied, themes = _headings(data["implied"]), _headings(data["themes"])

    # A later line overrules an earlier one.
    tags = dict.fromkeys(themes, Tag.NOUN)
    tags |= dict.fromkeys(classes["wishes"], Tag.OTHER) | dict.fromkeys(classes["removers"], Tag.VERB)
    tags |= {word: Tag[tag.upper()] for word, tag in _headings(data["tags"]).items()}
    for name in ("conjunctions", "alternatives", "contrasts", "subordinators", "conditions", "questions"):
        tags |= dict.fromkeys(classes[name], Tag.OTHER)
    tags |= dict.fromkeys(classes["degree"] | classes["excess"], Tag.ADVERB)
    tags |= dict.fromkeys(classes["negations"], Tag.NEGATION)
    leaning |= _EMOJI.positive | _EMOJI.negative
    settings = data["settings"] | classes
    return Grammar(**settings, leaning=leaning, implied=implied, tags=tags)
