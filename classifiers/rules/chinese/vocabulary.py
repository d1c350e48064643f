"""Cuts a clause into words that know their role and polarity."""

import re
from typing import NamedTuple

from topicmood.classifiers.rules.chinese.roles import JIEBA_ROLES, SECTION_ROLES, settle
from topicmood.classifiers.rules.chinese.word_lists import (
    ASPECTS,
    DESCRIPTIONS,
    GRAMMAR,
    NEGATIVE,
    PEOPLE,
    POSITIVE,
)
from topicmood.preprocessing.chinese.segmenter import Segmenter, normal_characters
from topicmood.preprocessing.lexicon import Lexicon

# jieba's dictionary holds phrases such as 很快, 质量差 and 香甜可口. By their length, the roles of the two
# halves into which they are split; ? is a word that we do not list.
PHRASES = {
    2: re.compile(r"[DXGF][JjaHG]|G[vNLDF]|H[Jja]|FD|Yv|R[aj]|[HJ]l|[NnL]a"),
    3: re.compile(r"[DXGFH][JjaHKGDFE]|G.|[NKnL][JjaH]|[JjH][NeSl]|.U"),
    4: re.compile(r"[DXG][JjaHKN]|.[JjKN]|[JjKN]."),
}


class Clause(NamedTuple):
    """A clause's words in normal spelling, which together spell it whole, and the role of each."""

    words: list[str]
    roles: str


class Vocabulary:
    """Our word lists, the lexicon, and jieba's dictionary behind them."""

    def __init__(self, lexicon: Lexicon) -> None:
        lexicon = Lexicon(
            *(frozenset(map(normal_characters, words)) for words in (lexicon.positive, lexicon.negative))
        )
        self.polarities = {word: lexicon.polarity(word) for word in lexicon.positive | lexicon.negative}
        agreement = sum(map(lexicon.polarity, POSITIVE)) - sum(map(lexicon.polarity, NEGATIVE))
        #: The polarity that the grammar gives a complaint. It follows a lexicon whose sides are swapped.
        self.blame = 1 if agreement < 0 else -1

        roles = dict.fromkeys(DESCRIPTIONS, "a")
        roles |= {word: role for section, role in SECTION_ROLES.items() for word in GRAMMAR[section]}
        roles |= {word: "P" if subject == PEOPLE else "N" for word, subject in ASPECTS.items()}
        # Words of the bundled lexicon still mark an opinion when another lexicon gives the polarity.
        for word in {*POSITIVE, *NEGATIVE, *self.polarities}:
            if word in GRAMMAR["guarded"]:
                roles[word] = "j"
            elif word in ASPECTS:
                roles[word] = "K"
            elif roles.get(word, "n") in "Nnva":
                roles[word] = "J"
        self._roles = roles | {"好": "H"}
        self._segmenter = Segmenter(roles, ())
        self._pieces: dict[str, Clause] = {}

    def parse(self, clause: str) -> Clause:
        """`clause` is in normal spelling."""
        words: list[str] = []
        roles = []
        for token in self._segmenter.cut(clause):
            piece = self._pieces.get(token) or self._learn(token)
            words += piece.words
            roles.append(piece.roles)
        return Clause(words, settle("".join(roles)))

    def _learn(self, token: str) -> Clause:
        words = self._split(token)
        self._pieces[token] = Clause(words, "".join(map(self._role, words)))
        return self._pieces[token]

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
