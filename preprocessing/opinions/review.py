"""From a review's clauses to its opinions, by the grammar that all languages share."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple

from topicmood.preprocessing.grammar import Grammar
from topicmood.preprocessing.language import Language, Opinion
from topicmood.preprocessing.opinions.order import NOWHERE, WordOrder
from topicmood.preprocessing.opinions.parser import Parser, Phrase, conceded
from topicmood.preprocessing.opinions.polarity import Judge
from topicmood.preprocessing.opinions.roles import REACH, Clause

_CACHED_CLAUSES = 1 << 16
_SENTENCE_END = re.compile(r"[.。．!！?？\n\r]")
_LABEL = re.compile(r"[NnvJja]{0,2}[Nn]|J")
_JOINT = re.compile(r"[CT](?=[^CT]*$)")


class Aspect(NamedTuple):
    """As written, and as words in normal spelling."""

    written: str = ""
    words: tuple[str, ...] = ()


class _Parsed(NamedTuple):
    """A clause read alone. Spans count from its start.

    Attributes:
        topic: What it last speaks of.
        is_heading: Whether it only names its topic.
        lacks: Whether its first opinion has no aspect; `borrows`, whether that may be an earlier topic.
    """

    clause: Clause
    opinions: Sequence[Opinion] = ()
    topic: Aspect | None = None
    is_heading: bool = False
    lacks: bool = False
    borrows: bool = False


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
    ) -> tuple[tuple[str, ...], tuple[str, ...], str]:
        """The `subject`, `mood` and `theme` of an opinion."""

    def opinions(self, text: str) -> list[Opinion]:
        matches = list(self.clause_pattern.finditer(text))
        marks = [text[match.end() : match.end() + 2].lstrip(" ")[:1] for match in matches]
        marks = [
            ":" if mark in (":", "：") else "?" if mark == self.grammar.question_mark else ""
            for mark in marks
        ]
        parses = [self._parse(match[0], mark) for match, mark in zip(matches, marks, strict=True)]
        found: list[Opinion] = []
        contrasts = self.grammar.contrasts
        for at, (match, parsed) in enumerate(zip(matches, parses, strict=True)):
            offset, opinions = match.start(), parsed.opinions
            if at and parses[at - 1].opinions and not contrasts.isdisjoint(parsed.clause.words[:1]):
                found[-1] = found[-1]._replace(polarity=conceded(found[-1].polarity))
            if parsed.lacks and (lent := self._lent(text, matches, parses, at)):
                opinions = self._parse(match[0], marks[at], lent).opinions
            for opinion in opinions:
                if found and _repeats(found[-1], opinion, offset):
                    found[-1] = found[-1]._replace(end=offset + opinion.end)
                else:
                    found.append(Opinion(offset + opinion.start, offset + opinion.end, *opinion[2:]))
        return found

    def remark(self, text: str, start: int, end: int) -> Opinion:
        clause = self._parse(text[start:end], "").clause
        topic = self._topic(text[start:end], clause) or Aspect()
        phrase = Phrase(NOWHERE, NOWHERE, "", False, 0)
        subject, _, theme = self._terms(clause, range(len(clause.words)), topic.words, phrase, "")
        return Opinion(start, end, topic.written, "", "", 0, tuple(filter(None, subject)), (), theme)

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

    def _parse_clause(self, text: str, mark: str, lent: Aspect | None = None) -> _Parsed:
        clause, order = self._parse(text, mark).clause if lent else self._clause(text), self._order
        if mark == ":" and _LABEL.fullmatch(clause.roles):  # "Cons:" names no aspect
            return _Parsed(
                clause, (), None if clause.roles == "J" else Aspect(text, tuple(clause.words)), True
            )
        noun = lent.words[order.head] if lent else ""
        phrases = Parser(clause, self._judge, order, self.separator, noun).phrases(mark == "?")
        if not phrases:
            return _Parsed(clause, (), self._topic(text, clause), order.heading(clause.roles) is not None)
        opinions, topic = [], None
        for phrase, span in zip(phrases, _spans(phrases, clause.roles), strict=True):
            aspect = _aspect(text, clause, phrase.aspect) if phrase.aspect else lent or Aspect()
            lent, topic = None, aspect if phrase.aspect else topic
            written = text[clause.starts[phrase.opinion.start] : clause.ends[phrase.opinion.stop - 1]]
            head = f"{self.grammar.negation}{self.separator}{phrase.head}" if phrase.negated else phrase.head
            start, end = clause.starts[span.start], clause.ends[span.stop - 1]
            terms = self._terms(clause, span, aspect.words, phrase, head)
            named = "" if aspect.written in self.grammar.placeholders else aspect.written
            opinions.append(Opinion(start, end, named, written, head, phrase.polarity, *terms))
        return _Parsed(clause, opinions, topic, False, not phrases[0].aspect, phrases[0].borrows)

    def _topic(self, text: str, clause: Clause) -> Aspect | None:
        found = self._order.topics(clause.roles[: 2 * REACH])
        return _aspect(text, clause, found[0]) if found else None

    def _lent(self, text: str, matches: list[re.Match[str]], parses: list[_Parsed], at: int) -> Aspect | None:
        """The aspect that another clause lends: a heading beside it, or what the sentence last spoke of."""

        def joins_next(position: int) -> bool:
            return not _SENTENCE_END.search(text, matches[position].end(), matches[position + 1].start())

        if at and parses[at - 1].is_heading:
            topic = parses[at - 1].topic
            gap = text[matches[at - 1].end() : matches[at].start()]
            if not topic or not gap.strip(" :：") or "N" in parses[at - 1].clause.roles or parses[at].borrows:
                return topic
        after = parses[at + 1 : at + 3]
        if (
            after
            and after[0].is_heading
            and not after[-1].lacks
            and text[matches[at].end() : matches[at + 1].start()] == " "
        ):
            return after[0].topic
        for before in range(at - 1, max(at - 4, -1), -1) if parses[at].borrows else ():
            if not joins_next(before):
                break
            if parses[before].topic:
                return parses[before].topic
        return None


def _aspect(text: str, clause: Clause, words: range) -> Aspect:
    written = text[clause.starts[words.start] : clause.ends[words.stop - 1]]
    return Aspect(written, tuple(clause.words[words.start : words.stop]))


def _repeats(last: Opinion, opinion: Opinion, offset: int) -> bool:
    """ "Good good good" is one opinion."""
    return (
        last.head == opinion.head
        and opinion.aspect in ("", last.aspect)
        and offset + opinion.start - last.end < 3
    )


def _spans(phrases: list[Phrase], roles: str) -> Iterator[range]:
    """Shares a clause's words out among its judgements, at "and" or else where each one ends."""
    floor, previous = 0, NOWHERE
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=True):
        first, last = _extent(phrase)
        start = min(first, max(floor, phrase.opinion.start - REACH))
        if phrase.opinion != previous:  # Only two aspects of one judgement share words.
            start = min(max(start, floor), phrase.opinion.start)
        previous = phrase.opinion
        if following is None:
            stop = floor = min(last + REACH, len(roles))
        elif joint := _JOINT.search(roles, last, min(_extent(following)[0], last + REACH)):
            stop, floor = joint.span()
        else:
            stop = floor = last
        yield range(start, stop)


def _extent(phrase: Phrase) -> tuple[int, int]:
    aspect = phrase.aspect or phrase.opinion
    return min(aspect.start, phrase.opinion.start), max(aspect.stop, phrase.opinion.stop)
