"""The grammar of opinions: finds each judgement in a clause, with its aspect, degree and negation.

Rules are regular expressions over the roles of roles.py. Each looks at a bounded stretch, so the work
grows in step with the length of the clause.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from topicmood.preprocessing.chinese.vocabulary import Clause, Vocabulary
from topicmood.preprocessing.chinese.word_lists import ASPECTS, GRAMMAR, NEGATIVE, POSITIVE, SCALES, UNDECIDED

#: How many words a rule looks back.
REACH = 10
NOWHERE = range(0)
FICKLE = GRAMMAR["fickle"]

# A clause is a run of wishes, doubts and plain statements. A degree word asserts something, and ends a doubt.
STATEMENT = re.compile(r"W[^T]{0,14}|Q(?:[^TDN]|N(?![F]?[DX])){0,7}|[^TWQ]+")
MODIFIERS = re.compile(r"(?:[DXGE](?:[DXGFLE]|(?<=D)e)*)?$")  # 不是很
FAR_NEGATION = re.compile(r"G(?:[^GJ]{0,5}[eLpFSm]|v|(?P<loose>[^GJ]{1,6}))$")  # 没有想象中, 没洗
COMPLEMENT = re.compile(r"(?:l?e?S)?")  # 极了, 了一点
KNOWN_ASPECT = re.compile(r"(?<![BC])(N?f?N)(?:[^NnP]{0,5}|[BC][^N]{1,4}|[BC]N[^N]{0,3})$")  # 发货速度也
OTHER_ASPECT = re.compile(r"(?<![BCvxn])(N?n{1,2}|P)(?:[FLel]{0,3}|v[eLl][FLl]{0,2})$")  # 牛肉吃起来
ASPECT_AFTER = re.compile(r"[ep]{0,2}(N{1,2})(?![NnDXGFJ])")  # 很好的服务

# Judgements with no judging word, surest first, each with its leaning.
IMPLIED = [
    (name, re.compile(pattern), leaning)
    for name, pattern, leaning in [
        ("unable", r"(?P<opinion>[vnNxaj]?U[nNx]?|vG[vxpa])", -1),  # 打不开
        ("lack", r"(?P<opinion>G)[FLSvme]{0,3}(?P<aspect>n?e?N)", -1),  # 没有赠品
        ("lack", r"(?P<aspect>[Nn])[FS]{0,2}(?P<opinion>G)l{0,2}$", -1),  # 发票也没有
        ("prone", r"(?P<opinion>[DXG]{0,2}E[vNnx]n?)", 0),  # 容易吸收
        ("excess", r"(?P<opinion>X[vnNxaj][vnN]?)", -1),  # 太费电
        ("denial", r"(?P<opinion>G[FL]{0,2}[vnx][vn]?)", -1),  # 不给换
        ("degree", r"(?P<opinion>D[vnNx][vn]?)[le]{0,2}$", 0),  # 很上镜
        ("delay", r"(?P<opinion>m{1,3}[^m]?Y[vN])", -1),  # 五天才到
        ("grievance", r"(?P<opinion>Z[^l]{0,4})", -1),  # 居然是空的
    ]
]


class Phrase(NamedTuple):
    """One judgement, as ranges of its clause's words.

    Attributes:
        head: The judging words with no degree or negation.
        cue: The rule that gave the polarity, where the lexicon did not.
    """

    aspect: range
    opinion: range
    head: str
    negated: bool
    polarity: int
    cue: str = ""


class Parser:
    """Reads the judgements out of one clause."""

    def __init__(self, clause: Clause, vocabulary: Vocabulary) -> None:
        self.words, self.roles = clause
        self.vocabulary = vocabulary

    def phrases(self) -> Iterator[Phrase]:
        for statement in STATEMENT.finditer(self.roles):
            start, end = statement.span()
            if self.roles[start] == "W":
                yield from self._wish(start, end)
            elif self.roles[start] == "Q":
                yield from self._suspicion(start, end)
            else:
                yield from list(self._judgements(start, end)) or self._implied(start, end)

    def _judgements(self, start: int, end: int) -> Iterator[Phrase]:
        aspect = NOWHERE
        while (at := self.roles.find("J", start, end)) >= 0:
            first, negated = self._modifiers(start, at)
            last = _match(COMPLEMENT.match(self.roles, at + 1, end)).end()
            head = self.words[at]
            aspect = (
                self._aspect_before(start, first)
                or self._aspect_after(last, end)
                or (aspect if first - start <= 1 and self._same_subject(aspect, head) else NOWHERE)
            )
            polarity, cue = self._polarity(at, aspect, self.roles[first:at], negated)
            if head in ("好", "难") and self.roles[at + 1 : at + 2] == "v":
                head, last = head + self.words[at + 1], at + 2
            yield Phrase(aspect, range(first, last), head, negated, polarity, cue)
            start = max(last, aspect.stop)

    def _modifiers(self, start: int, at: int) -> tuple[int, bool]:
        """Where the degree and negation words of the judgement at `at` begin, and whether they negate it."""
        words, roles = self.words, self.roles
        first = _match(MODIFIERS.search(roles, max(start, at - REACH), at)).start()
        if "G" in roles[first:at]:
            negations = sum(
                roles[i] == "G" and (i == first or words[i] != words[i - 1]) for i in range(first, at)
            )
            rhetorical = (
                words[-1] == "吗" and len(words) - at < REACH and words[first] in ("不", "不是")
            )  # 这不是坑人吗
            return first, (negations + rhetorical) % 2 == 1
        far = FAR_NEGATION.search(roles, max(start, first - REACH), first)
        if far is None or "过" in words[far.start() : first]:  # 没见过这么差的
            return first, False
        likened = words[first] in ("那么", "这么", "多么")
        if words[far.start()] in GRAMMAR["near"]:
            reaches = far[0].strip("FL") in ("G", "Gm") or (far[0] == "Gv" and first == at)
        else:
            # 没有苹果甜 denies the praise; 没有发票差评 and 没有划痕好评 deny nothing.
            compared = words[at] in POSITIVE and words[at] not in GRAMMAR["verdict"]
            reaches = likened or (first == at and (compared or not far["loose"]))
        return (far.start(), True) if reaches else (first, False)

    def _polarity(self, at: int, aspect: range, modifiers: str, negated: bool) -> tuple[int, str]:
        word, polarities = self.words[at], self.vocabulary.polarities
        blame = -self.vocabulary.orientation
        sign = -1 if negated and word not in GRAMMAR["stubborn"] else 1
        amount = (word in SCALES["more"]) - (word in SCALES["less"])
        noun = self.words[aspect[-1]] if aspect else ""
        if amount and (noun in SCALES["costs"] or polarities.get(noun) == blame):
            return sign * amount * blame, "cost"
        if polarity := polarities.get(word):
            return sign * polarity * (1 if word in FICKLE else 2), ""
        if "X" in modifiers and not negated:
            return blame, "excess"
        if "不够" in self.words[at - len(modifiers) : at]:
            return blame, "lack"
        if not GRAMMAR["reservation"].isdisjoint(self.words[max(0, at - REACH) : at]):
            return blame, "reservation"
        return -sign * amount * blame, "amount" if amount else ""

    def _aspect_before(self, start: int, first: int) -> range:
        window = self.roles, max(start, first - REACH), first
        match = KNOWN_ASPECT.search(*window) or OTHER_ASPECT.search(*window)
        return range(*match.span(1)) if match else NOWHERE

    def _aspect_after(self, last: int, end: int) -> range:
        match = ASPECT_AFTER.match(self.roles, last, end)
        return range(*match.span(1)) if match else NOWHERE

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
            if self.roles[last - 1] == "S" or self.words[first - 1] in ("再", "就"):
                blame = -self.vocabulary.orientation
                yield phrase._replace(opinion=range(start, last), negated=True, polarity=blame, cue="wish")
                return

    def _suspicion(self, start: int, end: int) -> Iterator[Phrase]:
        """To ask whether a fault has come about is to complain: 是不是过期了. Other doubts judge nothing."""
        blame = -self.vocabulary.orientation
        for phrase in self._judgements(start, end):
            if phrase.polarity == 2 * blame and "是不是" in self.words[start : phrase.opinion.start]:
                yield phrase._replace(polarity=blame, cue="suspicion")

    def _implied(self, start: int, end: int) -> Iterator[Phrase]:
        for cue, pattern, leaning in IMPLIED:
            if match := pattern.search(self.roles, start, end):
                opinion = range(*match.span("opinion"))
                if not GRAMMAR["harmless"].isdisjoint(self.words[opinion.start : opinion.stop]):
                    continue
                named = "aspect" in pattern.groupindex
                aspect = range(*match.span("aspect")) if named else self._aspect_before(start, opinion.start)
                head = "".join(self.words[i] for i in opinion if self.roles[i] not in "DXFl")
                yield Phrase(aspect, opinion, head, False, leaning * self.vocabulary.orientation, cue)
                return


def _match(match: re.Match[str] | None) -> re.Match[str]:
    assert match is not None, "the pattern matches the empty string"
    return match
