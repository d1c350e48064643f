"""The words by which two sayings are compared."""

import re
from functools import cache, lru_cache
from pathlib import Path

from topicmood.preprocessing.language import Language, Tag
from topicmood.preprocessing.lexicon import bundled_words
from topicmood.preprocessing.opinions.negation import denials

#: Stands for all the words that praise or blame without saying what for.
VERDICT = "*"
#: Before a negated word; before a scale, which is named by its first word; before a part of a word.
DENIED, SCALE, PART = "-", "±", "+"

_DATA = Path(__file__).with_name("data")
_CONTENT = (Tag.NOUN, Tag.VERB, Tag.ADJECTIVE)
_EMPTY_THEMES = ("总体", "回购")
_HAN = re.compile("[\u4e00-\u9fff]+")
# The segmenter leaves some degree words joined to what they modify.
_DEGREE = "够太偏过较略超小很好"
_STEM = 5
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
def _listed(name: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in bundled_words(_DATA / f"{name}.txt"))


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


@lru_cache(maxsize=100_000)
def _forms(language: Language, word: str, denied: bool) -> list[Signed]:
    if word in _listed("wholes"):
        return []
    if _is_verdict(language, word):
        return [(VERDICT, 1)]
    if (bare := word[1:]) and word[0] in _DEGREE and (bare in _ends() or language.lexicon.polarity(bare)):
        return _forms(language, bare, denied)
    if end := _ends().get(word):
        return [(end[0], -end[1] if denied else end[1])]
    side = language.lexicon.polarity(word)
    if side and len(word) == 2 and _HAN.fullmatch(word) and language.lexicon.polarity(word[1]) == side:
        return [*_forms(language, word[1], denied), (PART + word[0], 1)]  # 陈旧 and 老旧 are 旧.
    forms = [word, DENIED + word] if denied else [word]
    # 漏奶 and 漏了 are alike by a character, and "connect" and "connection" by a stem.
    if _HAN.fullmatch(word):
        forms += [PART + character for character in word if character not in language.stop_words]
    elif word.isascii():
        parts = set(word.split()) - language.stop_words - _listed("verdicts")
        forms += [PART + part[:_STEM] for part in sorted(parts)]
    return [(form, 1) for form in forms]


def _is_verdict(language: Language, word: str) -> bool:
    grammar, verdicts = getattr(language, "grammar", None), _listed("verdicts")
    if word in verdicts or (grammar and grammar.themes.get(word) in _EMPTY_THEMES):
        return True
    return " " in word and all(part in verdicts or part in language.stop_words for part in word.split())
