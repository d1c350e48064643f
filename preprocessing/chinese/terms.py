"""What the topic model sees of a judgement."""

from collections.abc import Iterable
from typing import NamedTuple

from topicmood.preprocessing.chinese.phrases import Phrase
from topicmood.preprocessing.chinese.vocabulary import Clause
from topicmood.preprocessing.chinese.word_lists import ASPECTS, GENERAL, NEGATIVE, POSITIVE, UNDECIDED

THEMES = {word: theme for word, theme in (POSITIVE | NEGATIVE | ASPECTS).items() if theme != UNDECIDED}


class Terms(NamedTuple):
    """The fields of an `Opinion` that the model reads."""

    subject: tuple[str, ...]
    mood: tuple[str, ...]
    theme: str


def terms(clause: Clause, phrase: Phrase, span: range, aspect: list[str], head: str) -> Terms:
    """`aspect` is the aspect's words, and `head` the judging word with its negation."""
    words, roles = clause
    beside = [words[at] for at in span if roles[at] in "NP" and at not in phrase.aspect]
    # The last noun names the aspect: 包装质量 is about quality.
    subject = _specific([*reversed(aspect), phrase.head, *beside])
    theme = next((THEMES[word] for word in subject if word in THEMES), "" if subject else GENERAL)
    # One symbol, and only where the lexicon is unsure. With more, the sentiment labels drift into topics.
    mood = () if abs(phrase.polarity) == 2 else (f"{aspect[-1]}·{head}" if aspect else head,)
    return Terms(subject or (phrase.head,), mood, theme)


def _specific(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for word in words if THEMES.get(word) != GENERAL))
