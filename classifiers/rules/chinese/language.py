"""Chinese reviews as clauses, tagged words and opinions."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from topicmood.classifiers.rules.chinese.phrases import Parser, Phrase
from topicmood.classifiers.rules.chinese.roles import REACH, TAGS
from topicmood.classifiers.rules.chinese.vocabulary import Clause, Vocabulary
from topicmood.classifiers.rules.chinese.word_lists import GENERIC, NEGATIVE, POSITIVE
from topicmood.preprocessing.chinese.segmenter import normal_characters
from topicmood.preprocessing.language import Language, Opinion, Tag, Token
from topicmood.preprocessing.lexicon import Lexicon

STOPS = r"。．.!！?？…\n\r"
PAUSES = r"\s,，;；、~～:：()（）\[\]【】「」#|"
CLAUSE = rf"(?:[^{STOPS}{PAUSES}]+|(?<=\d)[.:](?=\d))+"
# A bare aspect (质量，) or a label before a colon (外形外观：) lends itself to the next clause.
BARE_ASPECT = re.compile(r"[Nnv]{0,2}Nn?")
LABEL = re.compile(r"[NnvJja]{0,2}[Nn]|J")
CACHED_CLAUSES = 1 << 16


class Reading(NamedTuple):
    """A clause's opinions, with spans that count from its start, or else what it lends to the next clause."""

    opinions: list[Opinion]
    heading: str = ""


class Chinese(Language):
    """Simplified or traditional Chinese. The word lists behind it are plain text, in data/."""

    name = "chinese"
    clause_pattern = re.compile(CLAUSE)

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return Lexicon(frozenset(POSITIVE), frozenset(NEGATIVE))

    def tokens(self, clause: str) -> list[Token]:
        words, roles = self._vocabulary.parse(normal_characters(clause))
        ends = accumulate(map(len, words))
        return [
            Token(word, TAGS.get(role, Tag.OTHER), end - len(word), end)
            for word, role, end in zip(words, roles, ends, strict=True)
        ]

    def opinions(self, text: str) -> list[Opinion]:
        found: list[Opinion] = []
        heading = ""
        for match in self.clause_pattern.finditer(text):
            start, end = match.span()
            opinions, heading = self._read(match[0], heading, text.startswith(("：", ":"), end))
            for opinion in opinions:
                if found and found[-1].head == opinion.head and _repeats(found[-1], opinion, start):
                    found[-1] = found[-1]._replace(end=start + opinion.end)
                else:
                    found.append(Opinion(start + opinion.start, start + opinion.end, *opinion[2:]))
        return found

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.lexicon)

    @cached_property
    def _read(self) -> Callable[[str, str, bool], Reading]:
        """Nearly half the clauses of a corpus repeat an earlier one."""
        return lru_cache(maxsize=CACHED_CLAUSES)(self._read_clause)

    def _read_clause(self, text: str, heading: str, before_colon: bool) -> Reading:
        clause = self._vocabulary.parse(normal_characters(text))
        if (LABEL if before_colon else BARE_ASPECT).fullmatch(clause.roles):
            return Reading([], "" if clause.roles == "J" else text)  # 缺点： names no aspect
        lent = self._vocabulary.parse(normal_characters(heading)).words if heading else []
        phrases = list(Parser(clause, self._vocabulary, lent[-1] if lent else "").phrases())
        if not phrases:
            return Reading([])
        offsets = [0, *accumulate(map(len, clause.words))]
        opinions = []
        for phrase, span in zip(phrases, _spans(phrases, len(clause.words)), strict=True):
            aspect = text[offsets[phrase.aspect.start] : offsets[phrase.aspect.stop]]
            aspect_words = clause.words[phrase.aspect.start : phrase.aspect.stop]
            if not aspect and phrase is phrases[0]:
                aspect, aspect_words = heading, lent
            written = text[offsets[phrase.opinion.start] : offsets[phrase.opinion.stop]]
            head = "不" * phrase.negated + phrase.head
            evidence = _terms(clause, phrase, span, aspect_words, head)
            start, end = offsets[span.start], offsets[span.stop]
            opinions.append(Opinion(start, end, aspect, written, head, phrase.polarity, *evidence))
        return Reading(opinions)


def _terms(
    clause: Clause, phrase: Phrase, span: range, aspect: list[str], head: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """An opinion's subject and mood, given its aspect's words and the judging word with its negation."""
    beside = [clause.words[at] for at in span if clause.roles[at] in "NP"]
    named = dict.fromkeys([*aspect[::-1], phrase.head, *beside])
    subject = tuple(word for word in named if word not in GENERIC)
    mood = () if abs(phrase.polarity) == 2 else ("·".join(filter(None, [*aspect[-1:], head, phrase.cue])),)
    return subject or (phrase.head,), mood


def _repeats(last: Opinion, opinion: Opinion, offset: int) -> bool:
    """好评好评好评 is one opinion."""
    return opinion.aspect in ("", last.aspect) and offset + opinion.start - last.end < 3


def _spans(phrases: list[Phrase], length: int) -> Iterator[range]:
    """Shares a clause's words out among its judgements. Each takes those that lead up to it."""
    floor, previous = 0, None
    for phrase in phrases:
        start = (
            phrase.aspect.start if phrase.opinion == previous else max(floor, phrase.opinion.start - REACH)
        )
        floor = max(phrase.opinion.stop, phrase.aspect.stop)
        yield range(start, min(floor + REACH, length) if phrase is phrases[-1] else floor)
        previous = phrase.opinion
