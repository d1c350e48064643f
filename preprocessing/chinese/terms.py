"""The terms that the topic model sees of a judgement."""

from topicmood.preprocessing.chinese.phrases import Phrase
from topicmood.preprocessing.chinese.vocabulary import Clause
from topicmood.preprocessing.chinese.word_lists import ASPECTS, GENERAL, NEGATIVE, POSITIVE

SUBJECTS = POSITIVE | NEGATIVE | ASPECTS


def subject_terms(clause: Clause, phrase: Phrase, span: range, aspect: list[str]) -> tuple[str, ...]:
    """The aspect's words, the judging word unless it fits any subject, and their broad subject."""
    words = [*aspect, phrase.head]
    telling = [word for word in words if SUBJECTS.get(word) != GENERAL]
    broad = next((SUBJECTS[word] for word in telling if word in SUBJECTS), None if telling else GENERAL)
    return (*telling, f"[{broad}]") if broad else tuple(telling)


def mood_terms(head: str, phrase: Phrase) -> tuple[str, ...]:
    return (head, f"[{phrase.cue}]") if phrase.cue else (head,)
