"""The grammar of opinions, for every language: finds each judgement in a clause, with its aspect."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from topicmood.preprocessing.grammar import Grammar
from topicmood.preprocessing.opinions.implied import implied, may_imply
from topicmood.preprocessing.opinions.negation import modifiers
from topicmood.preprocessing.opinions.order import NOWHERE, WordOrder
from topicmood.preprocessing.opinions.polarity import Judge
from topicmood.preprocessing.opinions.roles import REACH, Clause

# A clause is a run of wishes, doubts and plain statements. A degree word asserts something, and ends a doubt.
_STATEMENT = re.compile(r"W[^T]{0,14}|Q(?:[^TDN]|N(?!F?[DX])){0,7}|[^TWQ]+")
_COMPLEMENT = re.compile(r"l?e?S+|(?P<negation>U)")  # warm enough; 好极了; 贵不了
_FAULT = re.compile(r"(?:C[nNv]{0,2}|[Nne]?)[Jj]")  # no freezing or screen issues
_IDLE_SUBJECT = re.compile(r"(?<!B)pF{0,2}$")  # 人很多 and 天气热 describe nothing that is reviewed.
_RIVAL = re.compile(r"[^BOvoeJ]*O(?:[^piBC]|BO)*")
_OWN_ACT = re.compile(r"W[pxFL]{0,4}[vL]")
_JUDGING = re.compile(r"[JIWT]")
_UNUSED_NEGATION = re.compile(r"G[FL]?v")
_DENIED_ACT = re.compile(r"GF{0,2}[av]?[vL]")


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
                found += list(self._statement(start, end)) or self._lament(start, end)
        return found

    def _lament(self, start: int, end: int) -> list[Phrase]:
        if not start or self.words[start - 1] not in self.grammar.laments:
            return []
        word = range(start - 1, start)
        aspects = self.order.aspects(self.roles, start - 1, end, word, True)[0]
        return [Phrase([*aspects, NOWHERE][0], word, self.words[start - 1], False, self.blame)]

    def _statement(self, start: int, end: int) -> Iterator[Phrase]:
        if self.roles.find("J", start, end) >= 0:
            found = self._judgements(start, end)
            if self.grammar.denied_acts and self.roles.find("G", start, end) >= 0:
                found = self._with_denied_acts(found, start, end)
        else:
            found = self._implied(start, end)
        return self._of_rivals(found, start) if self.roles.find("O", start, end) >= 0 else found

    def _with_denied_acts(self, phrases: Iterator[Phrase], start: int, end: int) -> Iterator[Phrase]:
        """A negation that no judging word takes up may still complain: it will not start in good weather."""
        for phrase in phrases:
            first, last = extent(phrase)
            if _UNUSED_NEGATION.search(self.roles, start, first):
                yield from self._implied(start, first)
            yield phrase
            start = end if phrase.cue == "regret" else max(start, last)
        if _UNUSED_NEGATION.search(self.roles, start, end):
            yield from self._implied(start, end)

    def _judgements(self, start: int, end: int) -> Iterator[Phrase]:
        words, roles, grammar = self.words, self.roles, self.grammar
        previous = None
        while (at := roles.find("J", start, end)) >= 0:
            first, last, head, negated = self._judging_words(start, at, end, previous)
            opinion, is_verb = range(first, last), head in grammar.verbs
            aspects, borrows = self.order.aspects(roles, start, end, opinion, is_verb)
            if not aspects and previous and self._goes_on(previous, roles[start:first], head):
                aspects = [previous.aspect]
            for aspect in aspects or [NOWHERE]:
                noun = words[aspect[self.order.head]] if aspect else self.heading
                polarity, cue = self.judge.polarity(words, opinion, at, negated, noun)
                if head in grammar.regrets and self._missed_out(at, end):
                    polarity, cue = -self.blame, "regret"
                is_idle = not (cue or head in self.judge.sides) and (
                    (not polarity and head in grammar.stop_words)
                    or (not aspect and _IDLE_SUBJECT.search(roles, max(start, first - 4), first))
                )
                is_echo = self.clause.roles[at] == "I" and previous and previous.polarity * polarity > 0
                if not (is_idle or is_echo):
                    yield (previous := Phrase(aspect, opinion, head, negated, polarity, cue, borrows))
            start = last if "J" in roles[last : aspect.stop] else max(last, aspect.stop)

    def _judging_words(
        self, start: int, at: int, end: int, previous: Phrase | None
    ) -> tuple[int, int, str, bool]:
        """Where the word at `at` begins and ends with its modifiers, its head, and whether it is denied."""
        words, grammar, head = self.words, self.grammar, self.words[at]
        if self.clause.roles[at] == "I":
            return at, at + 1, head, False
        is_blame = self.judge.sides.get(head) == self.blame
        if is_blame and (remover := self._remover(start, at)) is not None:
            first, negated = modifiers(self.clause, grammar, start, remover)
            return first, at + 1, head, not negated
        first, negated = modifiers(self.clause, grammar, start, at)
        if previous and first == at == start + 1 and words[start] in grammar.alternatives:
            negated = previous.negated  # no lag or noise
        if at + 1 == end:
            return first, end, head, negated
        if head in grammar.before_verbs and self.roles.startswith("v", at + 1, end):  # 好清洗
            return first, at + 2, f"{head}{self.separator}{words[at + 1]}", negated
        if head in grammar.transitive and self.roles.startswith("n", at + 1, end):  # 刺激皮肤
            return first, at + 2, head, negated
        fault = _FAULT.match(self.roles, at + 1, end) if is_blame else None
        if fault and words[fault.end() - 1] in grammar.faults:
            return first, fault.end(), head, negated
        complement = _COMPLEMENT.match(self.roles, at + 1, end)
        if complement is None:
            return first, at + 1, head, negated
        return first, complement.end(), head, negated != bool(complement["negation"])

    def _remover(self, start: int, at: int) -> int | None:
        """Where the verb stands that does away with the fault at `at`: prevents leaks."""
        for verb in range(max(start, at - 3), at):
            if self.words[verb] in self.grammar.removers and not self.roles[verb + 1 : at].strip("tanNpml"):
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
            first, last = phrase.opinion.start, phrase.opinion.stop
            if not _RIVAL.fullmatch(self.roles, max(start, first - REACH), first):
                yield phrase
            elif phrase.polarity * self.blame < 0 or "U" in self.roles[first:last]:
                yield phrase._replace(polarity=-conceded(phrase.polarity), cue="rival")

    def _wish(self, start: int, end: int, floor: int) -> Iterator[Phrase]:
        """To ask for better is to find it lacking: I wish it were quieter; please fix it; 希望再快一点."""
        words, grammar = self.words, self.grammar
        if words[start] not in grammar.wishes and words[start] not in grammar.requests:
            return
        if words[start] in grammar.wishes and self._came_late(start, end):
            yield Phrase(NOWHERE, range(start, end), words[start], False, -self.blame, "regret")
            return
        judged = list(self._judgements(start, end))
        better = next((phrase for phrase in judged if self._is_comparative(phrase)), None)
        remedy = next((at for at in range(start, end) if words[at] in grammar.remedies), None)
        if remedy and not grammar.speakers.isdisjoint(words[start:remedy]):  # if I add one
            remedy = None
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
        aspects = aspects or self.order.aspects(self.roles, floor, end, range(start, last), True)[0]
        negated = better is not None and better.polarity * self.blame <= 0
        yield Phrase([*aspects, NOWHERE][0], range(start, last), head, negated, self.blame, "wish")

    def _came_late(self, start: int, end: int) -> bool:
        """I wish I had bought it sooner; but not, I wish it had come sooner."""
        act = _OWN_ACT.match(self.roles, start, end)
        is_own = act is not None and self.words[act.end() - 1] in self.grammar.patronage
        return is_own and not self.grammar.sooner.isdisjoint(self.words[start:end])

    def _is_comparative(self, phrase: Phrase) -> bool:
        near = self.words[max(0, phrase.opinion.start - 1) : phrase.opinion.stop]
        is_wanted = phrase.polarity * self.blame < 0 or self.roles[phrase.opinion.stop - 1] == "S"
        return is_wanted and not self.grammar.comparatives.isdisjoint(near)

    def _question(self, start: int, end: int) -> Iterator[Phrase]:
        """To ask about a fault is to complain: is it broken? So is to ask about a merit in protest."""
        words, roles = self.words[start:end], self.roles[start:end]
        is_protest = "Z" in roles or not self.grammar.protests.isdisjoint(words)
        for phrase in self._statement(start, end):
            if is_protest or self.blame in (conceded(phrase.polarity), self.judge.sides.get(phrase.head)):
                yield phrase._replace(polarity=self.blame, cue="question")

    def _implied(self, start: int, end: int) -> Iterator[Phrase]:
        if found := implied(self.clause, self.grammar, start, end):
            aspect, opinion, side = found
            nearest, borrows = self.order.aspects(self.roles, start, end, opinion, False)
            aspect = aspect or [*nearest, NOWHERE][0]
            head = self.separator.join(self.words[at] for at in opinion if self.roles[at] not in "DXFl")
            yield Phrase(aspect, opinion, head, False, -side * self.blame, "", borrows)


def may_judge(clause: Clause, grammar: Grammar) -> bool:
    """A quick test that spares the parser most plain facts."""
    return _JUDGING.search(clause.roles) is not None or may_imply(clause, grammar)


def extent(phrase: Phrase) -> tuple[int, int]:
    """Where its aspect and its opinion together start and end."""
    aspect = phrase.aspect or phrase.opinion
    return min(aspect.start, phrase.opinion.start), max(aspect.stop, phrase.opinion.stop)


def conceded(polarity: int) -> int:
    """What stands before a contrast only leans: lovely, but."""
    return max(-1, min(1, polarity))
