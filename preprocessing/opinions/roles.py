"""The part that each word plays in an opinion.

A role is one letter, so that a clause is a short string and a rule is a regular expression over it.

    J  judges: clean           j  judges in some places: work      a  describes: blue
    N  a known aspect          n  any other noun                   p  a noun that is never an aspect
    v  a verb                  m  a number or measure              x  any other word
    P  who uses the product    I  an emoji that judges, and takes no modifier

The other roles are the classes of a `Grammar`, listed in `CLASS_ROLES`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

#: How many words a rule looks over. The bound keeps the time linear in a clause's length.
REACH = 10

# Where a word is in two classes, the later one holds.
CLASS_ROLES = {
    "determiners": "t",
    "prepositions": "o",
    "anaphors": "i",
    "rivals": "O",
    "fillers": "F",
    "links": "L",
    "degree": "D",
    "excess": "X",
    "negations": "G",
    "unable": "U",
    "prone": "E",
    "particles": "l",
    "questions": "l",
    "attributives": "e",
    "degree_after": "S",
    "subordinators": "T",
    "contrasts": "T",
    "conjunctions": "C",
    "alternatives": "C",
    "comparisons": "B",
    "conditions": "W",
    "requests": "W",
    "wishes": "W",
    "doubts": "Q",
    "grievances": "Z",
    "lateness": "Y",
}


class Clause(NamedTuple):
    """A clause's words in normal spelling, with the role and the span of each."""

    words: Sequence[str]
    roles: str
    starts: Sequence[int] = ()
    ends: Sequence[int] = ()


def settler(rules: Mapping[str, Sequence[tuple[str, str]]]) -> Callable[[str], str]:
    """What gives one role to each word that can play two.

    Args:
        rules: By the roles that they settle, patterns that each rename one word. They apply in order.
    """
    compiled = [
        (re.compile(f"[{unsettled}]").search, [(re.compile(pattern).sub, role) for pattern, role in each])
        for unsettled, each in rules.items()
    ]

    @lru_cache(maxsize=1 << 14)
    def settle(roles: str) -> str:
        for applies, renamings in compiled:
            if applies(roles):
                for rename, role in renamings:
                    roles = rename(role, roles)
        return roles

    return settle
