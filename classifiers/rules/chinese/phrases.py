"""The grammar of opinions: finds each judgement in a clause, with its aspect.

Rules are regular expressions over the roles of roles.py. Each looks at a bounded stretch, so the work
grows in step with the length of the clause.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from topicmood.classifiers.rules.chinese.negation import modifiers
from topicmood.classifiers.rules.chinese.polarity import polarity
from topicmood.classifiers.rules.chinese.roles import REACH
from topicmood.classifiers.rules.chinese.vocabulary import Clause, Vocabulary
from topicmood.classifiers.rules.chinese.word_lists import (
    ASPECTS,
    GRAMMAR,
    NEGATIVE,
    POSITIVE,
    SCALES,
    UNDECIDED,
)

NOWHERE = range(0)

# A clause is a run of wishes, doubts and plain statements. A degree word asserts something, and ends a doubt.
STATEMENT = re.compile(r"W[^T]{0,14}|Q(?:[^TDN]|N(?!F?[DX])){0,7}|[^TWQ]+")
COMPLEMENT = re.compile(r"l?e?S|(?P<negation>U)")  # 好极了, 贵了一点, 贵不了
KNOWN_ASPECT = re.compile(r"(?<![BC])(N?N)(?:[^NnP]{0,5}|[BC][^N]{1,4}|[BC](N)[^N]{0,3})$")  # 发货速度也
OTHER_ASPECT = re.compile(r"(?<![BCvxn])(N?n{1,2}|P)(?:[FLel]{0,3}|v[eLl][FLl]{0,2})$")  # 牛肉吃起来
ASPECT_AFTER = re.compile(r"[ep]{0,2}(N{1,2})(?![NnDXGFJ])")  # 很好的服务
IDLE_SUBJECT = re.compile(r"(?<!B)pF{0,2}$")  # 人很多 and 天气热 describe nothing that is reviewed

# Judgements with no judging word, surest first, and whether each is a complaint.
IMPLIED = [
    (re.compile(pattern), complains)
    for pattern, complains in [
        (r"(?P<opinion>[vnNxaj]U[nNx]?|vG[vxpa])", True),  # 打不开
        (r"(?P<opinion>G)[FLSvme]{0,3}(?P<aspect>n?e?N)", True),  # 没有赠品
        (r"(?P<aspect>[Nn])[FS]{0,2}(?P<opinion>G)l{0,2}$", True),  # 发票也没有
        (r"(?P<opinion>[DXG]{0,2}E[vNnx]n?)", False),  # 容易吸收
        (r"(?P<opinion>X[vnNxaj][vnN]?)", True),  # 太费神
        (r"(?P<opinion>G[FL]{0,2}[vnx][vn]?)", True),  # 不给换
        (r"(?P<opinion>D[vnNx][vn]?|DL[nm])[le]{0,2}$", False),  # 很走心
        (r"(?P<opinion>m{1,3}[^m]?Y[vN])", True),  # 五天才到
        (r"(?P<opinion>Z[^l]{0,4})", True),  # 居然是空的
    ]
]
IMPLYING = re.compile(r"[UGEXDYZ]")  # Each of those rules needs one of these.


class Phrase(NamedTuple):
    """One judgement, as ranges of its clause's words.

    Attributes:
        head: The judging words with no degree or negation.
        cue: The rule that overruled the head's own polarity, if one did.
    """

    aspect: range
    opinion: range
    head: str
    negated: bool
    polarity: int
    cue: str = ""


class Parser:
    """Reads the judgements out of one clause. `heading` is the aspect that the clause before lends it."""

    def __init__(self, clause: Clause, vocabulary: Vocabulary, heading: str) -> None:
        self.heading = heading
        self.clause, self.vocabulary, self.blame = clause, vocabulary, vocabulary.blame
        self.words, self.roles = clause

    def phrases(self) -> Iterator[Phrase]:
        for statement in STATEMENT.finditer(self.roles):
            start, end = statement.span()
            if self.roles[start] == "W":
                yield from self._wish(start, end)
            elif self.roles[start] == "Q":
                yield from self._suspicion(start, end)
            elif self.roles.find("J", start, end) >= 0:
                yield from self._judgements(start, end)
            elif IMPLYING.search(self.roles, start, end):
                yield from self._implied(start, end)

    def _judgements(self, start: int, end: int) -> Iterator[Phrase]:
        words, aspects = self.words, [NOWHERE]
        while (at := self.roles.find("J", start, end)) >= 0:
            head, last = words[at], at + 1
            first, negated = modifiers(self.clause, start, at)
            if head in ("好", "难") and self.roles.startswith("v", last, end):  # 好清洗
                head, last = head + words[last], last + 1
            elif complement := COMPLEMENT.match(self.roles, last, end):
                last, negated = complement.end(), negated != bool(complement["negation"])
            goes_on = first - start <= 1 and self._same_subject(aspects[-1], head)
            aspects = (
                self._aspects_before(start, first)
                or self._aspects_after(last, end)
                or (aspects[-1:] if goes_on else [NOWHERE])
            )
            for aspect in aspects:
                noun = words[aspect[-1]] if aspect else self.heading
                leaning, cue = polarity(self.clause, self.vocabulary, first, at, noun, negated)
                if leaning * self.blame < 0 and words[end - 1] == "吗" and end - last < 4:
                    leaning, cue = self.blame, "question"  # 这也叫新鲜吗, 这不是坑人吗
                idle = not (aspect or cue or head in self.vocabulary.polarities)
                if not (idle and IDLE_SUBJECT.search(self.roles, max(start, first - 4), first)):
                    yield Phrase(aspect, range(first, last), head, negated, leaning, cue)
            start = max(last, aspects[-1].stop)

    def _aspects_before(self, start: int, first: int) -> list[range]:
        window = self.roles, max(start, first - REACH), first
        match = KNOWN_ASPECT.search(*window) or OTHER_ASPECT.search(*window)
        if match is None:
            return []
        # 服务和环境都很好 judges both; 实物和图片不符 judges the first.
        both = match.lastindex == 2 and "都" in self.words[match.end(2) : first]
        return [range(*match.span(group)) for group in ((1, 2) if both else (1,))]

    def _aspects_after(self, last: int, end: int) -> list[range]:
        match = ASPECT_AFTER.match(self.roles, last, end)
        return [range(*match.span(1))] if match else []

    def _same_subject(self, aspect: range, head: str) -> bool:
        """Whether a judgement shares the aspect before it: 价格便宜实惠, not 价格便宜好吃."""
        subject = POSITIVE.get(head) or NEGATIVE.get(head)
        return bool(aspect) and subject in (UNDECIDED, ASPECTS.get(self.words[aspect[-1]], ""))

    def _wish(self, start: int, end: int) -> Iterator[Phrase]:
        """To wish for more is to find it lacking: 要是再便宜点就好了. Other wishes judge nothing."""
        if self.words[start] not in GRAMMAR["request"]:
            return
        for phrase in self._judgements(start, end):
            first, last = phrase.opinion.start, phrase.opinion.stop
            hoped = self.words[first - 1] in ("再", "就") and phrase.polarity * self.blame < 0
            if hoped or self.roles[last - 1] == "S":
                yield phrase._replace(
                    opinion=range(start, last), negated=True, polarity=self.blame, cue="wish"
                )
                return

    def _suspicion(self, start: int, end: int) -> Iterator[Phrase]:
        """To ask whether a fault has come about is to complain: 是不是过期了. Other doubts judge nothing."""
        for phrase in self._judgements(start, end):
            asked = {"是不是", "是"}.intersection(self.words[start : phrase.opinion.start])
            if asked and phrase.polarity == 2 * self.blame:
                yield phrase._replace(polarity=self.blame, cue="suspicion")

    def _implied(self, start: int, end: int) -> Iterator[Phrase]:
        for pattern, complains in IMPLIED:
            if not (match := pattern.search(self.roles, start, end)):
                continue
            first, last = match.span("opinion")
            aspect = range(*match.span("aspect")) if "aspect" in pattern.groupindex else NOWHERE
            if self.words[first] in GRAMMAR["near"] and aspect.start > first:  # 不发货 is an act, not a lack
                aspect, last = NOWHERE, aspect.stop
            if GRAMMAR["harmless"].isdisjoint(self.words[first : match.end()]):
                aspect = aspect or [*self._aspects_before(start, first), NOWHERE][0]
                head = "".join(self.words[i] for i in range(first, last) if self.roles[i] not in "DXFl")
                relief = (
                    self.roles[first:last] == "G" and aspect and self.words[aspect[-1]] in SCALES["costs"]
                )
                leaning = -self.blame if relief else self.blame * complains  # 没有运费 is no complaint
                yield Phrase(aspect, range(first, last), head, False, leaning)
                return
