"""Chinese reviews as clauses, tagged words and opinions."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import filterfalse

from topicmood.preprocessing.chinese.roles import ORDER, TAGS
from topicmood.preprocessing.chinese.segmenter import normalize
from topicmood.preprocessing.chinese.vocabulary import Vocabulary
from topicmood.preprocessing.chinese.word_lists import GENERAL, GRAMMAR, NEGATIVE, POSITIVE
from topicmood.preprocessing.grammar import EMOJI_LEXICON
from topicmood.preprocessing.language import Tag, Token
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.opinions.parser import Phrase
from topicmood.preprocessing.opinions.polarity import Judge
from topicmood.preprocessing.opinions.review import ParsedLanguage
from topicmood.preprocessing.opinions.roles import Clause

STOPS = r"。．.!！?？…\n\r"
PAUSES = r"\s,，;；、~～:：()（）\[\]【】「」#|"
# A space ends a clause, except where it sets off a Latin word or a number.
CLAUSE = rf"(?:[^{STOPS}{PAUSES}]+|(?<=\d)[.:](?=\d)|(?:(?<=[A-Za-z\d]) (?=\w)|(?<=\w) (?=[A-Za-z\d])))+"
_KNOWN_NOUN = re.compile("[NP]")
_GENERIC = frozenset(word for word, theme in GRAMMAR.themes.items() if theme == GENERAL)


@lru_cache(maxsize=4)
def _vocabulary(lexicon: Lexicon, dictionary: tuple[str, ...]) -> Vocabulary:
    return Vocabulary(lexicon, dictionary)


class Chinese(ParsedLanguage):
    """Simplified or traditional Chinese. The word lists behind it are plain text, in data/."""

    name = "chinese"
    general = GENERAL
    clause_pattern = re.compile(CLAUSE)
    sentence_pattern = re.compile(rf"{CLAUSE}(?:(?:(?![\n\r])[{PAUSES}])+{CLAUSE})*")
    grammar = GRAMMAR
    stop_words = GRAMMAR.stop_words
    _order = ORDER

    @classmethod
    def bundled_lexicon(cls) -> Lexicon:
        return EMOJI_LEXICON | Lexicon(frozenset(POSITIVE), frozenset(NEGATIVE))

    def tokens(self, clause: str) -> list[Token]:
        return [
            Token(word, TAGS.get(role, Tag.OTHER), start, end)
            for word, role, start, end in zip(*self._clause(clause), strict=False)
        ]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return _vocabulary(self.lexicon, self.dictionary)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(GRAMMAR, self._vocabulary.lexicon, self.bundled_lexicon())

    def _clause(self, text: str) -> Clause:
        return self._vocabulary.parse(normalize(text))

    def _terms(
        self, clause: Clause, span: range, aspect: Sequence[str], phrase: Phrase, head: str
    ) -> tuple[tuple[str, ...], str]:
        # The last noun names the aspect: 包装质量 is about quality.
        named = [*aspect[::-1], phrase.head]
        for known in _KNOWN_NOUN.finditer(clause.roles, span.start, span.stop):
            named.append(clause.words[known.start()])
        subject = tuple(filterfalse(_GENERIC.__contains__, dict.fromkeys(named)))
        theme = next(filter(None, map(GRAMMAR.themes.get, subject)), "" if subject else GENERAL)
        return subject or (phrase.head,), theme
