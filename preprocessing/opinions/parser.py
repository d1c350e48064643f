"""The grammar of opinions, for every language: finds each judgement in a clause, with its aspect."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.opinions.negation import modifiers
from topicmood.preprocessing.opinions.order import NOWHERE, WordOrder
from topicmood.preprocessing.opinions.polarity import Judge
from topicmood.preprocessing.opinions.roles import REACH, Clause

# A clause is a run of wishes, doubts and plain statements. A degree word asserts something, and ends a doubt.
_STATEMENT = re.compile(r"W[^T]{0,14}|Q(?:[^TDN]|N(?!F?[DX])){0,7}|[^TWQ]+")
_COMPLEMENT = re.compile(r"l?e?S+|(?P<negation>U)")  # warm enough; 好极了; 贵不了
_IDLE_SUBJECT = re.compile(r"(?<!B)pF{0,2}$")  # 人很多 and 天气热 describe nothing that is reviewed.
_RIVAL = re.compile(r"[^BOvoeJ]*O(?:[^piBC]|BO)*")
_DENIED_ACT = re.compile(r"GF{0,2}[av]?[vL]")

# Judgements with no judging word, surest first, and whether each is a complaint.
_IMPLIED = [
    (re.compile(pattern), complains)
    for pattern, complains in [
        (r"(?P<opinion>[vnNxaj]U[nNx]?|vG[vxpa])", True),  # 打不开
        (r"(?P<opinion>G)[FLSvmet]{0,3}(?P<aspect>n?e?N)", True),  # no towels
        (r"(?P<aspect>[Nn])[FS]{0,2}(?P<opinion>G)[lm]{0,2}$", True),  # 发票也没有
        (r"(?P<opinion>[DXG]{0,2}E[vNnx]n?)", False),  # 容易吸收
        (r"(?P<opinion>X[vnNxaj][vnN]?)", True),  # 太费神
        (r"(?P<opinion>G(?:[FLo]{0,2}[vnx]|[Lo]?t[an])[vn]?)", True),  # never came
        (r"(?P<opinion>D[vnNx][vn]?|DL[nm])[le]{0,2}$", False),  # 很走心
        (r"(?P<opinion>m{1,3}[^m]?Y[vN])", True),  # 五天才到
        (r"(?P<opinion>Z[^l]{0,4})", True),  # keeps turning off
    ]
]
_IMPLYING = re.compile(r"[UGEXDYZ]")  # Each of those rules needs one of these.


class Phrase(NamedTuple):
    """One judgement, as ranges of its clause's words.

    Attributes:
        head: The judging words with no degree or negation.
        cue: The rule that overruled the head's own polarity, if one did.
        borrows: Whether, having no aspect, it is about what the sentence last spoke of.
    """

    aspect: range
    opinion: range
    head: str
    negated: bool
    polarity: int
    cue: str = ""
    borrows: bool = False


class Parser:
    """Reads the judgements out of one clause. `heading` is the noun that another clause lends it."""

    def __init__(self, clause: Clause, judge: Judge, order: WordOrder, separator: str, heading: str) -> None:
        self.clause, self.words, self.roles = clause, clause.words, clause.roles.replace("I", "J")
        self.judge, self.grammar, self.blame = judge, judge.grammar, judge.blame
        self.order, self.separator, self.heading = order, separator, heading

    def phrases(self, is_question: bool) -> list[Phrase]:
        found: list[Phrase] = []
        for statement in _STATEMENT.finditer(self.roles):
            start, end = statement.span()
            if found and self.words[start - 1] in self.grammar.contrasts:
                found[-1] = found[-1]._replace(polarity=conceded(found[-1].polarity))
            if self.roles[start] == "W":
                floor = max(found[-1].opinion.stop, found[-1].aspect.stop) if found else 0
                found += self._wish(start, end, floor)
            elif is_question or not self.grammar.questions.isdisjoint(self.words[start:end]):
                found += self._question(start, end)
            elif self.roles[start] != "Q":
                found += self._statement(start, end)
        return found

    def _statement(self, start: int, end: int) -> Iterator[Phrase]:
        if self.roles.find("J", start, end) >= 0:
            found = self._judgements(start, end)
        else:
            found = self._implied(start, end)
        return self._of_rivals(found, start) if self.roles.find("O", start, end) >= 0 else found

    def _judgements(self, start: int, end: int) -> Iterator[Phrase]:
        words, roles, grammar = self.words, self.roles, self.grammar
        previous = None
        while (at := roles.find("J", start, end)) >= 0:
            first, last, head, negated = self._judging_words(start, at, end, previous)
            opinion, is_verb = range(first, last), grammar.tags.get(head) == Tag.VERB
            aspects, around = self.order.aspects(roles, range(start, end), opinion, is_verb)
            if not aspects and previous and self._goes_on(previous, roles[start:first], head):
                aspects = [previous.aspect]
            for aspect in aspects or [NOWHERE]:
                noun = words[aspect[self.order.head]] if aspect else self.heading
                own = [*words[first:at], *words[at + 1 : last]]
                polarity, cue = self.judge.polarity(
                    words[at], negated, own, words[max(0, at - REACH) : at], noun
                )
                if head in grammar.regrets and self._missed_out(at, end):
                    polarity, cue = -self.blame, "regret"
                is_idle = not (cue or head in self.judge.sides) and (
                    (not polarity and head in grammar.stop_words)
                    or (not aspect and _IDLE_SUBJECT.search(roles, max(start, first - 4), first))
                )
                is_echo = self.clause.roles[at] == "I" and previous and previous.polarity * polarity > 0
                if not (is_idle or is_echo):
                    borrows = not aspect and self.order.borrowing(around) is not None
                    yield (previous := Phrase(aspect, opinion, head, negated, polarity, cue, borrows))
            start = last if "J" in roles[last : aspect.stop] else max(last, aspect.stop)

    def _judging_words(
        self, start: int, at: int, end: int, previous: Phrase | None
    ) -> tuple[int, int, str, bool]:
        """Where the word at `at` begins and ends with its modifiers, its head, and whether it is denied."""
        words, grammar, head = self.words, self.grammar, self.words[at]
        if self.clause.roles[at] == "I":
            return at, at + 1, head, False
        if (remover := self._remover(start, at)) is not None:
            first, negated = modifiers(self.clause, grammar, start, remover)
            return first, at + 1, head, not negated
        first, negated = modifiers(self.clause, grammar, start, at)
        if previous and first == at == start + 1 and words[start] in grammar.alternatives:
            negated = previous.negated  # no lag or noise
        if head in grammar.before_verbs and self.roles.startswith("v", at + 1, end):  # 好清洗
            return first, at + 2, f"{head}{self.separator}{words[at + 1]}", negated
        if head in grammar.transitive and self.roles.startswith("n", at + 1, end):  # 刺激皮肤
            return first, at + 2, head, negated
        complement = _COMPLEMENT.match(self.roles, at + 1, end)
        if complement is None:
            return first, at + 1, head, negated
        return first, complement.end(), head, negated != bool(complement["negation"])

    def _remover(self, start: int, at: int) -> int | None:
        """Where the verb stands that does away with the fault at `at`: prevents leaks."""
        if self.judge.sides.get(self.words[at]) == self.blame:
            for verb in range(max(start, at - 3), at):
                if self.words[verb] in self.grammar.removers and not self.roles[verb + 1 : at].strip("tanN"):
                    return verb
        return None

    def _goes_on(self, previous: Phrase, between: str, head: str) -> bool:
        """Whether a judgement shares the aspect before it: 价格便宜实惠, but not 价格便宜好吃."""
        if not previous.aspect or len(between) > 1 + 2 * between.startswith("C"):
            return False
        noun = self.words[previous.aspect[self.order.head]]
        return "C" in between or self.grammar.theme(head) in ("", self.grammar.theme(noun))

    def _missed_out(self, at: int, end: int) -> bool:
        """To regret not having it is to praise it: 不买会后悔; I regret not buying it sooner."""
        act = _DENIED_ACT.search(self.roles, max(0, at - 5), min(end, at + 6))
        return act is not None and self.words[act.end() - 1] in self.grammar.patronage

    def _of_rivals(self, phrases: Iterator[Phrase], start: int) -> Iterator[Phrase]:
        """A rival's merit is a complaint, and what it cannot do is praise. Its other faults judge nothing."""
        for phrase in phrases:
            if not _RIVAL.fullmatch(
                self.roles, max(start, phrase.opinion.start - REACH), phrase.opinion.start
            ):
                yield phrase
            elif (
                phrase.polarity * self.blame < 0
                or "U" in self.roles[phrase.opinion.start : phrase.opinion.stop]
            ):
                yield phrase._replace(polarity=-conceded(phrase.polarity), cue="rival")

    def _wish(self, start: int, end: int, floor: int) -> Iterator[Phrase]:
        """To ask for better is to find it lacking: I wish it were quieter; please fix it; 希望再快一点."""
        words, grammar = self.words, self.grammar
        if words[start] not in grammar.wishes and words[start] not in grammar.requests:
            return
        judged = list(self._judgements(start, end))
        better = next((phrase for phrase in judged if self._is_comparative(phrase)), None)
        remedy = next((at for at in range(start, end) if words[at] in grammar.remedies), None)
        if words[start] in grammar.wishes and remedy is None:
            better = better or next(iter(judged), None)
        elif better is None and remedy is None:
            if words[start] not in grammar.conditions:  # You must try the lovely soup.
                yield from self._statement(start + 1, end)
            return
        if better:
            last, head, aspects = better.opinion.stop, better.head, [better.aspect] if better.aspect else []
        else:
            last, head, aspects = (remedy or start) + 1, words[remedy or start], []
        aspects = aspects or self.order.aspects(self.roles, range(floor, end), range(start, last), True)[0]
        negated = better is not None and better.polarity * self.blame <= 0
        yield Phrase([*aspects, NOWHERE][0], range(start, last), head, negated, self.blame, "wish")

    def _is_comparative(self, phrase: Phrase) -> bool:
        near = self.words[max(0, phrase.opinion.start - 1) : phrase.opinion.stop]
        is_wanted = phrase.polarity * self.blame < 0 or self.roles[phrase.opinion.stop - 1] == "S"
        return is_wanted and not self.grammar.comparatives.isdisjoint(near)

    def _question(self, start: int, end: int) -> Iterator[Phrase]:
        """To ask about a fault is to complain: is it broken? So is to ask about a merit in protest."""
        is_protest = "Z" in self.roles[start:end] or not self.grammar.protests.isdisjoint(
            self.words[start:end]
        )
        for phrase in self._statement(start, end):
            if is_protest or self.blame in (conceded(phrase.polarity), self.judge.sides.get(phrase.head)):
                yield phrase._replace(polarity=self.blame, cue="question")

    def _implied(self, start: int, end: int) -> Iterator[Phrase]:
        words, roles, grammar = self.words, self.roles, self.grammar
        for pattern, complains in _IMPLIED if _IMPLYING.search(roles, start, end) else ():
            if not (match := pattern.search(roles, start, end)):
                continue
            first, last = match.span("opinion")
            aspect = range(*match.span("aspect")) if "aspect" in pattern.groupindex else NOWHERE
            if (
                words[first] in grammar.short_negations and aspect.start > first
            ):  # 不发货 is an act, not a lack
                aspect, last = NOWHERE, aspect.stop
            if words[first] in grammar.absences or not grammar.harmless.isdisjoint(
                words[first : match.end()]
            ):
                continue
            is_relief = (
                roles[first:last] == "G" and aspect and words[aspect[self.order.head]] in grammar.unwanted
            )
            found, around = self.order.aspects(roles, range(start, end), range(first, last), False)
            aspect = aspect or [*found, NOWHERE][0]
            head = self.separator.join(words[i] for i in range(first, last) if roles[i] not in "DXFl")
            polarity = -self.blame if is_relief else self.blame * complains  # no fees
            yield Phrase(
                aspect,
                range(first, last),
                head,
                False,
                polarity,
                "",
                not aspect and bool(self.order.borrowing(around)),
            )
            return


def conceded(polarity: int) -> int:
    """What stands before a contrast only leans: lovely, but."""
    return max(-1, min(1, polarity))
