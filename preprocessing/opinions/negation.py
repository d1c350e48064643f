"""The degree and negation words that belong to a judging word."""

import re
from collections.abc import Iterable, Sequence

from topicmood.preprocessing.grammar import Grammar
from topicmood.preprocessing.language import Language, Tag, Token
from topicmood.preprocessing.opinions.roles import REACH, Clause

_MODIFIERS = re.compile(r"[DXGE](?:[DXGFLE]|(?<=D)e)*$|vU[FD]?$")  # not really very; 挑不出
_FAR_NEGATION = re.compile(r"G([^GJCTl]{1,6})$")  # do not think it is; 没有想象中
_ROLES_OF_TAGS = {
    Tag.NEGATION: "G",
    Tag.ADVERB: "D",
    Tag.NOUN: "n",
    Tag.VERB: "v",
    Tag.ADJECTIVE: "a",
    Tag.OTHER: "x",
}
_NO_GRAMMAR = Grammar()


def modifiers(clause: Clause, grammar: Grammar, start: int, at: int) -> tuple[int, bool]:
    """Where the modifiers of the word at `at` begin, from `start` on, and whether they negate it."""
    words, roles, _, _ = clause
    near = _MODIFIERS.search(roles, max(start, at - REACH), at)
    first = near.start() if near else at
    if "G" not in roles and "U" not in roles:
        return first, False
    # A doubled word (no no) is one negation; 不是不好 is two.
    negations = near and [
        i for i in range(first, at) if roles[i] in "GU" and (i == first or words[i] != words[i - 1])
    ]
    if negations:
        return first, len(negations) % 2 == 1
    far = _FAR_NEGATION.search(roles, max(start, first - REACH), first)
    return (far.start(), True) if far and _reaches(far, words, grammar, at) else (first, False)


def _reaches(far: re.Match[str], words: Sequence[str], grammar: Grammar, at: int) -> bool:
    """Whether a negation reaches over other words to the one at `at`."""
    between = words[far.start(1) : far.end()]
    verbs = {word for word, role in zip(between, far[1], strict=True) if role == "v"}
    is_fault = words[at] in grammar.faults and far.end() == at and verbs <= grammar.findings
    if not is_fault and not grammar.unmatched.isdisjoint(
        words[far.start(1) : at]
    ):  # never seen such a bad one
        return False
    if words[at] in grammar.comparatives and far[1].strip("tF"):  # will not find better
        return False
    heavy = 0
    for position, (word, role) in enumerate(zip(between, far[1], strict=True)):
        if word in grammar.subjects and (heavy or not position or far[1][position - 1] not in "vL"):
            return False  # no it is broken; 没回家就拉肚子
        heavy += role in "nNPva" and word not in grammar.stop_words
    is_bare = far.end() == at
    if words[far.start()] in grammar.short_negations:
        return far[1].strip("FL") in ("", "m") or (far[1] == "v" and is_bare)
    if (
        is_fault or not heavy or not grammar.always_denied.isdisjoint(words[far.end() : at + 1])
    ):  # not connect very well
        return True
    # "No battery problems" denies the problems; "no receipt disappointed" denies nothing.
    is_verdict = far[1][-1] in "nN" and words[at] in grammar.verdicts
    return is_bare and heavy <= grammar.denied_words and not is_verdict


def denials(language: Language, tokens: Sequence[Token], heads: Iterable[int]) -> dict[int, Token]:
    """For bags of words: the negation that denies each of a clause's tokens at `heads`, where one does."""
    roles = "".join(_ROLES_OF_TAGS[token.tag] for token in tokens)
    clause, grammar = (
        Clause([token.word for token in tokens], roles),
        getattr(language, "grammar", _NO_GRAMMAR),
    )
    found, start = {}, 0
    for at in heads if "G" in roles else ():
        first, negated = modifiers(clause, grammar, start, at)
        if negated:
            found[at] = tokens[roles.index("G", first)]
        start = at + 1
    return found
