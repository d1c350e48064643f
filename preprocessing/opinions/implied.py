"""Judgements that have no judging word: it does not open; we waited an hour."""

import re
from typing import NamedTuple

from topicmood.preprocessing.grammar import Grammar, Words
from topicmood.preprocessing.opinions.order import NOWHERE
from topicmood.preprocessing.opinions.roles import Clause

# Surest first, with the side that each takes.
_RULES = [
    (re.compile(pattern), side)
    for pattern, side in [
        (r"(?P<opinion>[vnNxaj]U[nNx]?|vG[vxpa])", -1),  # 打不开
        (r"(?P<opinion>G)[FLSvmet]{0,3}(?P<aspect>n?e?N)", -1),  # no towels
        (r"(?P<aspect>[Nn])[FS]{0,2}(?P<opinion>G)[lm]{0,2}$", -1),  # 发票也没有
        (r"(?P<opinion>XE[vNnx]n?)", -1),  # 太容易掉
        (r"(?P<opinion>[DXG]{0,2}E[vNnx]n?)", 0),  # 容易吸收
        (r"(?P<opinion>X[vnNxaj][vnN]?)", -1),  # 太费神
        (r"(?P<opinion>G(?:[FLo]{0,2}[vnx]|[Lo]?t[an]|L(?=o)|p(?=xv))[vn]?)", -1),  # never came
        (r"(?P<opinion>D[vnNx][vn]?|DL[nm])[le]{0,2}$", 0),  # 很走心
        (r"(?P<opinion>m{1,3}[^m]?Y[vN])", -1),  # 五天才到
        (r"(?P<opinion>Z[^l]{0,4})", -1),  # keeps turning off
    ]
]
_SIGNS = re.compile(r"[UGEXDYZ]")  # Each of those rules needs one of these.
_BEFORE_INTRUDER = re.compile(r"[tmlaxeDFp]{0,4}n?")  # found a long black hair
_BEFORE_TIME = re.compile(r"[^GTC]{0,5}")  # waited for our food over an hour


class Implied(NamedTuple):
    """`side` is -1 for a complaint, 1 for relief and 0 for either."""

    aspect: range
    opinion: range
    side: int


def may_imply(clause: Clause, grammar: Grammar) -> bool:
    is_plain = grammar.intruders.isdisjoint(clause.words) and grammar.long_times.isdisjoint(clause.words)
    return not is_plain or _SIGNS.search(clause.roles) is not None


def implied(clause: Clause, grammar: Grammar, start: int, end: int) -> Implied | None:
    """The judgement that the statement from `start` to `end` implies, if any."""
    return (
        _by_rule(clause, grammar, start, end)
        or _story(clause, range(start, end), grammar.findings, _BEFORE_INTRUDER, grammar.intruders)
        or _story(clause, range(start, end), grammar.waits, _BEFORE_TIME, grammar.long_times)
    )


def _by_rule(clause: Clause, grammar: Grammar, start: int, end: int) -> Implied | None:
    words, roles = clause[:2]
    for pattern, side in _RULES:
        if not (match := pattern.search(roles, start, end)):
            continue
        first, last = match.span("opinion")
        aspect = range(*match.span("aspect")) if "aspect" in pattern.groupindex else NOWHERE
        said = words[first : match.end()]
        if words[first] in grammar.absences or not grammar.harmless.isdisjoint(said):
            continue
        if roles[first] == "G" and _is_about_oneself(clause, grammar, start, first):
            continue
        if words[first] in grammar.short_negations and aspect.start > first:  # 不发货 is an act, not a lack
            return Implied(NOWHERE, range(first, aspect.stop), side)
        lacked = words[aspect[-1] if aspect else last - 1] if roles[first] == "G" else ""
        is_relief = lacked in grammar.unwanted or lacked in grammar.intruders  # no fees
        relief = int(roles[last - 1] != "v")  # "It does not charge" may be either.
        return Implied(aspect, range(first, last), relief if is_relief else side)
    return None


def _is_about_oneself(clause: Clause, grammar: Grammar, start: int, negation: int) -> bool:
    """So is "I am not an expert", but not "I cannot log in" or "I never received it"."""
    words = clause.words
    at = negation + 1 + clause.roles.startswith("F", negation + 1)
    verb = words[at] if at < len(words) else ""
    is_failure = (
        words[negation] in grammar.inabilities or verb in grammar.patronage or verb in grammar.receipts
    )
    return not (is_failure or grammar.speakers.isdisjoint(words[max(start, negation - 3) : negation]))


def _story(
    clause: Clause, within: range, verbs: Words, gap: re.Pattern[str], things: Words
) -> Implied | None:
    """One of `verbs` that nothing denies, and soon after it one of `things`."""
    words, roles = clause[:2]
    if things.isdisjoint(words):
        return None
    for thing in (at for at in within if words[at] in things):
        for verb in range(thing - 1, max(within.start, thing - 7) - 1, -1):
            is_denied = "G" in roles[max(within.start, verb - 2) : verb]
            if words[verb] in verbs and gap.fullmatch(roles, verb + 1, thing) and not is_denied:
                return Implied(NOWHERE, range(verb, thing + 1), -1)
    return None
