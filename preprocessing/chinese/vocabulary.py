"""Cuts a clause into words that know their role."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import accumulate

from topicmood.preprocessing.chinese.roles import JIEBA_ROLES, ORDER, SECTION_ROLES
from topicmood.preprocessing.chinese.segmenter import Segmenter, normalize
from topicmood.preprocessing.chinese.word_lists import (
    ASPECTS,
    DESCRIPTIONS,
    GRAMMAR,
    NEGATIVE,
    PEOPLE,
    POSITIVE,
    SECTIONS,
)
from topicmood.preprocessing.grammar import EMOJI
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.opinions.roles import Clause

# jieba's dictionary holds phrases such as 很快, 质量差 and 香甜可口. By their length, the roles of the two
# halves into which they are split; ? is a word that we do not list.
PHRASES = {
    2: re.compile(r"[DXGF][JjaHG]|G[vNLDF]|H[Jja]|FD|Yv|R[aj]|[HJ]l|[NnL]a"),
    3: re.compile(r"[DXGFH][JjaHKGDFE]|G.|[NKnL][JjaH]|[JjH][NeSl]|.U"),
    4: re.compile(r"[DXG][JjaHKN]|.[JjKN]|[JjKN]."),
}


class Vocabulary:
    """Our word lists, the user's, and jieba's dictionary behind them."""

    def __init__(self, lexicon: Lexicon, dictionary: Iterable[str]) -> None:
        lexicon = Lexicon(
            *(frozenset(map(normalize, words)) for words in (lexicon.positive, lexicon.negative))
        )
        self.lexicon = lexicon
        user_words = set(map(normalize, dictionary))
        roles = dict.fromkeys(GRAMMAR.findings | GRAMMAR.waits, "v") | dict.fromkeys(GRAMMAR.intruders, "n")
        roles |= dict.fromkeys(user_words, "N")
        roles |= dict.fromkeys(DESCRIPTIONS, "a")
        roles |= {word: role for section, role in SECTION_ROLES.items() for word in SECTIONS[section]}
        roles |= GRAMMAR.roles | {"过": "R"}
        roles |= {word: "P" if subject == PEOPLE else "N" for word, subject in ASPECTS.items()}
        # Words of the bundled lexicon still mark an opinion when another lexicon gives the polarity.
        for word in {*POSITIVE, *NEGATIVE, *lexicon.positive, *lexicon.negative}:
            if word in GRAMMAR.guarded:
                roles[word] = "j"
            elif word in ASPECTS:
                roles[word] = "K"
            elif roles.get(word, "n") in "Nnva":
                roles[word] = "J"
        self._roles = roles | {"好": "H", " ": ""} | {face: "I" for face in EMOJI if lexicon.polarity(face)}
        self._segmenter = Segmenter(roles, user_words)
        self._parts = cache(self._split)
        self._roles_of_parts = cache(lambda token: "".join(map(self._role, self._parts(token))))

    def parse(self, clause: str) -> Clause:
        """`clause` is in normal spelling."""
        words = self._segmenter.cut(clause)
        roles = "".join(map(self._roles_of_parts, words))
        if len(roles) + clause.count(" ") > len(words):
            words = [part for word in words for part in self._parts(word)]
        ends = list(accumulate(map(len, words)))
        starts = [0, *ends[:-1]]
        if " " in clause:
            kept = [at for at, word in enumerate(words) if word != " "]
            words = [words[at] for at in kept]
            starts, ends = [starts[at] for at in kept], [ends[at] for at in kept]
        settled = ORDER.settle(roles)
        if "C" in settled and not SECTIONS["mutual"].isdisjoint(words):
            settled = settled.replace("C", "B")
        return Clause(words, settled, starts, ends)

    def _role(self, word: str) -> str:
        if word in self._roles:
            return self._roles[word]
        flag = self._segmenter.flags.get(word, "")
        if word[0].isdigit() or (flag == "t" and word[0] in "一两二三四五六七八九十几"):
            return "m"
        if len(word) == 1 and flag in ("", "nr", "ns", "nz", "j"):
            return "x"  # A sign, a letter, or a piece of a name.
        return JIEBA_ROLES.get(flag) or JIEBA_ROLES.get(flag[0], "x")

    def _split(self, token: str) -> list[str]:
        if token in self._roles or token not in self._segmenter.flags:
            return [token]
        for cut in range(len(token) - 1, 0, -1):
            halves = [token[:cut], token[cut:]]
            roles = "".join(self._roles.get(half, "?") for half in halves)
            lopsided = len(token) > 3 and cut in (1, len(token) - 1) and roles[0] not in "DXG"
            if PHRASES[min(len(token), 4)].fullmatch(roles) and not lopsided:
                return halves
        return [token]
