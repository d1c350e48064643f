"""What the topic model sees of a judgement."""

from itertools import filterfalse
from typing import NamedTuple

from topicmood.preprocessing.chinese.phrases import Phrase
from topicmood.preprocessing.chinese.vocabulary import Clause
from topicmood.preprocessing.chinese.word_lists import (
    ASPECTS,
    DESCRIPTIONS,
    GENERAL,
    NEGATIVE,
    POSITIVE,
    UNDECIDED,
)

THEMES = {
    word: theme
    for word, theme in (DESCRIPTIONS | POSITIVE | NEGATIVE | ASPECTS).items()
    if theme not in (UNDECIDED, "more", "less", "plain")
}
GENERIC = frozenset(word for word, theme in THEMES.items() if theme == GENERAL)


class Terms(NamedTuple):
    """The fields of an `Opinion` that the model reads."""

    subject: tuple[str, ...]
    mood: tuple[str, ...]
    theme: str


def terms(clause: Clause, phrase: Phrase, span: range, aspect: list[str], head: str) -> Terms:
    """`aspect` is the aspect's words, and `head` the judging word with its negation."""
    words, roles = clause
    beside = [words[at] for at in span if roles[at] in "NP"]
    # The last noun names the aspect: 包装质量 is about quality.
    named = dict.fromkeys([*aspect[::-1], phrase.head, *beside])
    subject = tuple(filterfalse(GENERIC.__contains__, named))
    theme = next(filter(None, map(THEMES.get, subject)), "" if subject else GENERAL)
    # One symbol, and only where the lexicon is unsure. With more, the sentiment labels drift into topics.
    mood = () if abs(phrase.polarity) == 2 else ("·".join(filter(None, [*aspect[-1:], head, phrase.cue])),)
    return Terms(subject or (phrase.head,), mood, theme)
