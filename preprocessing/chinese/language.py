"""Chinese reviews as clauses, tagged words and opinions."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import accumulate

from topicmood.preprocessing.chinese.phrases import REACH, Parser, Phrase
from topicmood.preprocessing.chinese.roles import TAGS
from topicmood.preprocessing.chinese.segmenter import normalize
from topicmood.preprocessing.chinese.terms import terms
from topicmood.preprocessing.chinese.vocabulary import Clause, Vocabulary
from topicmood.preprocessing.chinese.word_lists import GRAMMAR, NEGATIVE, POSITIVE
from topicmood.preprocessing.language import Language, Opinion, Tag, Token
from topicmood.preprocessing.lexicon import Lexicon

STOPS = r"。．.!！?？…\n\r"
PAUSES = r"\s,，;；、~～:：()（）\[\]【】「」#|"
CLAUSE = rf"(?:[^{STOPS}{PAUSES}]+|(?<=\d)[.:](?=\d))+"
# A shop's heading (外形外观：) or a bare aspect (质量，) lends itself to the next clause.
HEADING = re.compile(r"[Nnvf]{0,2}N[fn]?l?")
LABEL = re.compile(r"[NnvfJja]{1,3}")
CACHED_CLAUSES = 1 << 16


@lru_cache(maxsize=4)
def _vocabulary(lexicon: Lexicon, dictionary: tuple[str, ...]) -> Vocabulary:
    return Vocabulary(lexicon, dictionary)


class Chinese(Language):
    """Simplified or traditional Chinese. The word lists behind it are plain text, in data/."""

    name = "chinese"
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
            roles, opinions = self._read(match[0], heading)
            is_label = text[end : end + 1] in ("：", ":") and "N" in roles and LABEL.fullmatch(roles)
            heading = match[0] if is_label or HEADING.fullmatch(roles) else ""
            if heading:
                continue
            for opinion in opinions:
                if found and (found[-1].aspect, found[-1].head) == (opinion.aspect, opinion.head):
                    # 好评好评好评 is one opinion.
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
    def _read(self) -> Callable[[str, str], tuple[str, list[Opinion]]]:
        """Nearly half the clauses of a corpus repeat an earlier one."""
        return lru_cache(maxsize=CACHED_CLAUSES)(self._read_clause)

    def _read_clause(self, text: str, heading: str) -> tuple[str, list[Opinion]]:
        """A clause's roles, and its opinions with spans that count from its start."""
        clause = self._vocabulary.parse(normalize(text))
        phrases = list(Parser(clause, self._vocabulary).phrases())
        offsets = [0, *accumulate(map(len, clause.words))]
        opinions = []
        for phrase, span in zip(phrases, _spans(clause, phrases), strict=True):
            aspect = text[offsets[phrase.aspect.start] : offsets[phrase.aspect.stop]]
            aspect_words = clause.words[phrase.aspect.start : phrase.aspect.stop]
            if heading and not aspect and not opinions:
                aspect, aspect_words = heading, self._vocabulary.parse(normalize(heading)).words
            head = "不" * phrase.negated + phrase.head
            opinions.append(
                Opinion(
                    offsets[span.start],
                    offsets[span.stop],
                    aspect,
                    text[offsets[phrase.opinion.start] : offsets[phrase.opinion.stop]],
                    head,
                    phrase.polarity,
                    *terms(clause, phrase, span, aspect_words, head),
                )
            )
        return clause.roles, opinions


def _spans(clause: Clause, phrases: list[Phrase]) -> list[range]:
    """Shares a clause out among its judgements. Each takes the words that lead up to it."""
    spans, floor = [], 0
    for phrase in phrases:
        stop = max(phrase.opinion.stop, phrase.aspect.stop)
        if phrase is phrases[-1]:
            stop = min(stop + REACH, len(clause.words))
        spans.append(range(max(floor, phrase.opinion.start - REACH), stop))
        floor = stop
    return spans
