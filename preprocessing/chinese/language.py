"""Chinese reviews as clauses, tagged words and opinions."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from topicmood.preprocessing.chinese.phrases import Parser, Phrase
from topicmood.preprocessing.chinese.roles import REACH, TAGS
from topicmood.preprocessing.chinese.segmenter import normalize
from topicmood.preprocessing.chinese.terms import terms
from topicmood.preprocessing.chinese.vocabulary import Vocabulary
from topicmood.preprocessing.chinese.word_lists import GENERAL, GRAMMAR, NEGATIVE, POSITIVE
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


@lru_cache(maxsize=4)
def _vocabulary(lexicon: Lexicon, dictionary: tuple[str, ...]) -> Vocabulary:
    return Vocabulary(lexicon, dictionary)


class Chinese(Language):
    """Simplified or traditional Chinese. The word lists behind it are plain text, in data/."""

    name = "chinese"
    general = GENERAL
    clause_pattern = re.compile(CLAUSE)
    sentence_pattern = re.compile(rf"{CLAUSE}(?:(?:(?![\n\r])[{PAUSES}])+{CLAUSE})*")
    stop_words = GRAMMAR["filler"] | GRAMMAR["link"] | GRAMMAR["facet"]

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return Lexicon(frozenset(POSITIVE), frozenset(NEGATIVE))

    def tokens(self, clause: str) -> list[Token]:
        words, roles = self._vocabulary.parse(normalize(clause))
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

    def __reduce__(self) -> tuple[type["Chinese"], tuple[Lexicon, tuple[str, ...]]]:
        """Workers rebuild the dictionary, which is quicker than receiving it."""
        return type(self), (self.lexicon, self.dictionary)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return _vocabulary(self.lexicon, self.dictionary)

    @cached_property
    def _read(self) -> Callable[[str, str, bool], Reading]:
        """Nearly half the clauses of a corpus repeat an earlier one."""
        return lru_cache(maxsize=CACHED_CLAUSES)(self._read_clause)

    def _read_clause(self, text: str, heading: str, before_colon: bool) -> Reading:
        clause = self._vocabulary.parse(normalize(text))
        if (LABEL if before_colon else BARE_ASPECT).fullmatch(clause.roles):
            return Reading([], "" if clause.roles == "J" else text)  # 缺点： names no aspect
        lent = self._vocabulary.parse(normalize(heading)).words if heading else []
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
            evidence = terms(clause, phrase, span, aspect_words, head)
            start, end = offsets[span.start], offsets[span.stop]
            opinions.append(Opinion(start, end, aspect, written, head, phrase.polarity, *evidence))
        return Reading(opinions)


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
