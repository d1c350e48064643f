"""The words by which two sayings are compared."""

import re
from functools import cache
from pathlib import Path

from topicmood.preprocessing.language import Language, Tag
from topicmood.preprocessing.lexicon import bundled_words
from topicmood.preprocessing.opinions.negation import denials

#: Stands for all the words that praise or blame without saying what for.
VERDICT = "*"
#: Before a negated word; before a scale, which is named by its first word; before a character of a word.
DENIED, SCALE, PART = "-", "±", "+"

_DATA = Path(__file__).with_name("data")
_CONTENT = (Tag.NOUN, Tag.VERB, Tag.ADJECTIVE)
_EMPTY_THEMES = ("总体", "回购")
_HAN = re.compile("[\u4e00-\u9fff]+")
# The segmenter leaves some degree words joined to what they modify.
_DEGREE = "够太偏过较略超"
_NOT_ENOUGH = ["ไม่", "พอ"]

#: A word, and 1; or a scale, and the end at which the word stands.
Signed = tuple[str, int]


def words_of(language: Language, text: str) -> dict[str, int]:
    """The words of content in a clause, each with its sign."""
    tokens, stop_words = language.tokens(text), language.stop_words
    heads = [at for at, token in enumerate(tokens) if token.tag in _CONTENT and token.word not in stop_words]
    denied = denials(language, tokens, heads)
    found: dict[str, int] = {}
    for at in heads:
        lacking = language.name == "thai" and [token.word for token in tokens[at + 1 : at + 3]] == _NOT_ENOUGH
        found.update(_forms(language, tokens[at].word, at in denied or lacking))
    return found


@cache
def _verdicts() -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in bundled_words(_DATA / "verdicts.txt"))


@cache
def _ends() -> dict[str, Signed]:
    lines = (_DATA / "opposites.txt").read_text(encoding="utf-8").splitlines()
    scales = [line.split("|") for line in lines if not line.startswith("#")]
    return {
        word: (SCALE + more.split()[0], sign)
        for more, less in scales
        for words, sign in ((more, 1), (less, -1))
        for word in words.split()
    }


def _forms(language: Language, word: str, denied: bool) -> list[Signed]:
    if _is_verdict(language, word):
        return [(VERDICT, 1)]
    if end := _ends().get(word) or _ends().get(word.lstrip(_DEGREE)):
        return [(end[0], -end[1] if denied else end[1])]
    forms = [word, DENIED + word] if denied else [word]
    # 陈旧, 老旧 and 旧 are alike by a character, and "stop work" and "not work" by a word.
    parts = word if _HAN.fullmatch(word) else word.split() if " " in word else ()
    forms += [PART + part if len(part) == 1 else part for part in parts if part not in language.stop_words]
    return [(form, 1) for form in forms]


def _is_verdict(language: Language, word: str) -> bool:
    grammar, verdicts = getattr(language, "grammar", None), _verdicts()
    if word in verdicts or (grammar and grammar.themes.get(word) in _EMPTY_THEMES):
        return True
    return " " in word and all(part in verdicts or part in language.stop_words for part in word.split())
