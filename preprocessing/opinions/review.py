"""From a review's clauses to its opinions, by the grammar that all languages share."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple

from topicmood.preprocessing.grammar import Grammar
from topicmood.preprocessing.language import Language, Opinion, Span
from topicmood.preprocessing.opinions.order import NOWHERE, WordOrder
from topicmood.preprocessing.opinions.parser import Parser, Phrase, conceded, extent, may_judge
from topicmood.preprocessing.opinions.polarity import Judge
from topicmood.preprocessing.opinions.roles import REACH, Clause

_CACHED_CLAUSES = 1 << 16
_SENTENCE_END = re.compile(r"[.。．!！?？\n\r]")
_MARK = re.compile(r" ?([:：?？])")
_LABEL = re.compile(r"[NnvJja]{0,2}[Nn]|J")
_JOINT = re.compile(r"[CT](?=[^CT]*$)")


class Aspect(NamedTuple):
    """As written, and as words in normal spelling."""

    written: str = ""
    words: tuple[str, ...] = ()


_NO_ASPECT = Aspect()


@dataclass(slots=True)
class _Parsed:
    """A clause read alone. Spans count from its start.

    Attributes:
        is_label: Whether it only names something, before a colon.
        is_heading: Whether it only names something.
        contrasts: Whether it opens with a contrast.
    """

    text: str
    clause: Clause
    phrases: Sequence[Phrase]
    opinions: Sequence[Opinion]
    is_label: bool
    is_heading: bool
    contrasts: bool

    @property
    def lacks_aspect(self) -> bool:
        return bool(self.phrases) and not self.phrases[0].aspect


class ParsedLanguage(Language):
    """A language that gives each word a role, and gets opinions in return."""

    grammar: ClassVar[Grammar]

    @property
    @abstractmethod
    def _order(self) -> WordOrder: ...

    @abstractmethod
    def _clause(self, text: str) -> Clause:
        """One clause, with its roles settled."""

    @abstractmethod
    def _terms(
        self, clause: Clause, span: range, aspect: Sequence[str], phrase: Phrase, head: str
    ) -> tuple[tuple[str, ...], str]:
        """The `subject` and `theme` of an opinion."""

    def opinions(self, text: str) -> list[Opinion]:
        parse, spans = self._parse, self.clauses(text)
        marks = self._marks(text)
        parses = [parse(text[start:end], marks.get(end, "")) for start, end in spans]
        found: list[Opinion] = []
        for at, parsed in enumerate(parses):
            if parsed.contrasts and at and parses[at - 1].opinions:
                found[-1] = found[-1]._replace(polarity=conceded(found[-1].polarity))
            if not (opinions := parsed.opinions):
                continue
            offset, end = spans[at]
            if not parsed.phrases[0].aspect and (lent := self._lent(text, spans, parses, at)):
                opinions = parse(parsed.text, marks.get(end, ""), lent).opinions
            for opinion in opinions:
                if found and found[-1].head == opinion.head and _repeats(found[-1], opinion, offset):
                    found[-1] = found[-1]._replace(end=offset + opinion.end)
                else:
                    found.append(Opinion(offset + opinion.start, offset + opinion.end, *opinion[2:]))
        return found

    def remark(self, text: str, start: int, end: int) -> Opinion:
        parsed = self._parse(text[start:end], "")
        topic, words = self._topic(parsed) or _NO_ASPECT, range(len(parsed.clause.words))
        subject, theme = self._terms(
            parsed.clause, words, topic.words, Phrase(NOWHERE, NOWHERE, "", False, 0), ""
        )
        named = "" if topic.written in self.grammar.placeholders else topic.written
        return Opinion(start, end, named, "", "", 0, tuple(filter(None, subject)), (), theme)

    def __getstate__(self) -> dict[str, Any]:
        """Workers rebuild what is cached, which is quicker than receiving it."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.grammar, self.lexicon, self.bundled_lexicon())

    @cached_property
    def _parse(self) -> Callable[..., _Parsed]:
        """Nearly half the clauses of a corpus repeat an earlier one."""
        return lru_cache(maxsize=_CACHED_CLAUSES)(self._parse_clause)

    def _marks(self, text: str) -> dict[int, str]:
        """The colons and question marks, by where the clause before each would end."""
        return {
            mark.start(): ":" if mark[1] in ":：" else "?"
            for mark in _MARK.finditer(text)
            if mark[1] in ":：" or mark[1] == self.grammar.question_mark
        }

    def _parse_clause(self, text: str, mark: str, lent: Aspect | None = None) -> _Parsed:
        clause = self._parse(text, mark).clause if lent else self._clause(text)
        words, roles, _, _ = clause
        if mark == ":" and _LABEL.fullmatch(roles):
            return _Parsed(text, clause, (), (), True, True, False)
        noun = lent.words[self._order.head] if lent else ""
        phrases = []
        if may_judge(clause, self.grammar):
            phrases = Parser(clause, self._judge, self._order, self.separator, noun).phrases(mark == "?")
        opinions = self._opinions(text, clause, phrases, lent or _NO_ASPECT) if phrases else ()
        is_heading = not phrases and self._order.heading(roles) is not None
        contrasts = roles.startswith("T") and words[0] in self.grammar.contrasts
        return _Parsed(text, clause, phrases, opinions, False, is_heading, contrasts)

    def _opinions(self, text: str, clause: Clause, phrases: list[Phrase], lent: Aspect) -> list[Opinion]:
        """The first takes `lent` if it has no aspect of its own."""
        _, roles, starts, ends = clause
        grammar = self.grammar
        opinions: list[Opinion] = []
        for phrase, span in zip(phrases, _spans(phrases, roles), strict=True):
            place, opinion, head, negated, polarity, _, _ = phrase
            named, aspect = _aspect(text, clause, place) if place else _NO_ASPECT if opinions else lent
            if negated:
                head = f"{grammar.negation}{self.separator}{head}"
            written = text[starts[opinion[0]] : ends[opinion[-1]]]
            found = starts[span[0]], ends[span[-1]], "" if named in grammar.placeholders else named, written
            subject, theme = self._terms(clause, span, aspect, phrase, head)
            # One symbol, and only where the lexicon is unsure. More make the model far too sure of itself.
            pair = "·".join(
                filter(None, [*(aspect[-1:] if self._order.head else aspect[:1]), head, phrase.cue])
            )
            opinions.append(
                Opinion(*found, head, polarity, subject, () if abs(polarity) == 2 else (pair,), theme)
            )
        return opinions

    def _topic(self, parsed: _Parsed) -> Aspect | None:
        """What a clause last speaks of."""
        text, clause = parsed.text, parsed.clause
        if parsed.is_label:  # "Cons:" names no aspect
            return None if clause.roles == "J" else Aspect(text, tuple(clause.words))
        if parsed.phrases:
            places = [phrase.aspect for phrase in reversed(parsed.phrases) if phrase.aspect]
        else:
            places = self._order.topics(clause.roles[: 2 * REACH])
        return _aspect(text, clause, places[0]) if places else None

    def _lent(self, text: str, spans: list[Span], parses: list[_Parsed], at: int) -> Aspect | None:
        """The aspect that another clause lends: a heading beside it, or what the sentence last spoke of."""
        borrows = parses[at].phrases[0].borrows
        if at and (before := parses[at - 1]).is_heading:
            is_attached = not text[spans[at - 1][1] : spans[at][0]].strip(" :：")
            if is_attached or before.is_label or borrows or "N" in before.clause.roles:
                return self._topic(before)
        if at + 1 < len(parses) and (after := parses[at + 1]).is_heading:
            is_taken = any(parsed.lacks_aspect for parsed in parses[at + 2 : at + 3])
            if not is_taken and text[spans[at][1] : spans[at + 1][0]] == " ":
                return self._topic(after)
        for earlier in range(at - 1, max(at - 4, -1), -1) if borrows else ():
            if _SENTENCE_END.search(text, spans[earlier][1], spans[earlier + 1][0]):
                break
            if topic := self._topic(parses[earlier]):
                return topic
        return None


def _aspect(text: str, clause: Clause, words: range) -> Aspect:
    written = text[clause.starts[words.start] : clause.ends[words.stop - 1]]
    return Aspect(written, tuple(clause.words[words.start : words.stop]))


def _repeats(last: Opinion, opinion: Opinion, offset: int) -> bool:
    """Whether it only echoes the last one: good good good."""
    return opinion.aspect in ("", last.aspect) and offset + opinion.start - last.end < 3


def _spans(phrases: list[Phrase], roles: str) -> list[range]:
    """Shares a clause's words out among its judgements, at "and" or else where each one ends."""
    if len(phrases) == 1 and len(roles) <= REACH:
        return [range(len(roles))]
    floor, previous, spans = 0, NOWHERE, []
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=True):
        first, last = extent(phrase)
        start = min(first, max(floor, phrase.opinion.start - REACH))
        if phrase.opinion != previous:  # Only two aspects of one judgement share words.
            start = min(max(start, floor), phrase.opinion.start)
        previous = phrase.opinion
        if following is None:
            stop = floor = min(last + REACH, len(roles))
        elif joint := _JOINT.search(roles, last, min(extent(following)[0], last + REACH)):
            stop, floor = joint.span()
        else:
            stop = floor = last
        spans.append(range(start, stop))
    return spans
