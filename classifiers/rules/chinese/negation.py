"""Finds the degree and negation words that belong to a judging word."""

import re

from topicmood.classifiers.rules.chinese.roles import REACH
from topicmood.classifiers.rules.chinese.vocabulary import Clause
from topicmood.classifiers.rules.chinese.word_lists import GRAMMAR, POSITIVE

MODIFIERS = re.compile(r"[DXGE](?:[DXGFLE]|(?<=D)e)*$|vU[FD]?$")  # 不是很, 挑不出
FAR_NEGATION = re.compile(r"G(?:[^GJ]{0,5}[eLpFSm]|v|(?P<loose>[^GJ]{1,6}))$")  # 没有想象中, 没洗


def modifiers(clause: Clause, start: int, at: int) -> tuple[int, bool]:
    """Where the modifiers of the judging word at `at` begin, from `start` on, and whether they negate it."""
    words, roles = clause
    near = MODIFIERS.search(roles, max(start, at - REACH), at)
    first = near.start() if near else at
    # A doubled word (没有没有) is one negation; 不是不好 is two.
    negations = [i for i in range(first, at) if roles[i] in "GU" and (i == first or words[i] != words[i - 1])]
    if negations:
        return first, len(negations) % 2 == 1
    far = FAR_NEGATION.search(roles, max(start, first - REACH), first)
    return (far.start(), True) if far and _reaches(far, words, at) else (first, False)


def _reaches(far: re.Match[str], words: list[str], at: int) -> bool:
    """Whether a negation reaches over other words to the judging word."""
    bare = far.end() == at
    if "过" in words[far.start() : far.end()]:  # 没见过这么差的
        return False
    if words[far.start()] in GRAMMAR["near"]:
        return far[0].strip("FL") in ("G", "Gm") or (far[0] == "Gv" and bare)
    if words[far.end()] in GRAMMAR["likening"]:  # 没有图片那么好看
        return True
    # 没有苹果甜 denies the praise; 没有发票差评 and 没有划痕好评 deny nothing.
    compared = words[at] in POSITIVE and words[at] not in GRAMMAR["verdict"]
    return bare and (compared or not far["loose"])
