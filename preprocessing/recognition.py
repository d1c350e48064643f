"""Which language one review is in, from its script and, in the Latin script, from its words."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from topicmood.preprocessing.english.words import is_foreign, is_known

#: The name of any language in the Latin script but English.
OTHER_LATIN = "another language"

_CHARACTERS = 400
_JAPANESE = "Japanese"
_BY_SCRIPT = {
    "CJK": "chinese",
    "THAI": "thai",
    "HIRAGANA": _JAPANESE,
    "KATAKANA": _JAPANESE,
    "HANGUL": "Korean",
}
_OWN_LETTER = {"chinese": "[㐀-鿿]", "thai": "[ก-ฮ]", "english": "[A-Za-z]"}
# Most Chinese and Thai reviews have no letter of any other script, which takes no time to see.
_PURE = re.compile(r"[\W\d]*+(?:(?P<chinese>[一-鿿][一-鿿\W\d]*+)|(?P<thai>[ก-๎][ก-๎\W\d]*+))")
_LATIN_WORD = re.compile(r"(?<![\da-zß-ɏḀ-ỿ])[a-zß-ɏḀ-ỿ]{2,}+(?!\d)")
_ENGLISH_SHAPE = re.compile(r"^wh|ck$|(?:ed|ly|ness|ful|less|ght|ous|ing|tions?|ic|ity|able)$")
_FOREIGN_SHAPE = re.compile(r"aa|ii|uu|kk|sch|cht|(?:[aiuo]|[^ae][ae]k|ung|ich|[^e]en)$")
# Japanese seldom goes on for longer without kana.
_KANJI_RUN = 12


def language_of(text: str, usual: str | None = None) -> str | None:
    """A language's name, or a description of one that we lack.

    Args:
        usual: The language of the reviews around it. It takes what tells none: emoji, digits, brand names.
    """
    text = text[:_CHARACTERS]
    if usual != _JAPANESE and (pure := _PURE.fullmatch(text)):
        return pure.lastgroup
    text = unicodedata.normalize("NFKC", text).lower()
    leanings = list(map(_leaning, _LATIN_WORD.findall(text)))
    english, foreign = leanings.count(1), -sum(leaning for leaning in leanings if leaning < 0)
    letters = Counter() if text.isascii() else Counter(filter(None, map(_language_of_letter, text)))
    if letters.total() >= max(english, foreign // 2, 1) and (found := _by_script(text, letters, usual)):
        return found
    if usual == OTHER_LATIN:
        return "english" if 2 * english > len(leanings) + foreign + 1 else usual
    scarcely_english = len(leanings) > max(4, 5 * english)
    if foreign > english + 1 or (foreign and scarcely_english):
        return OTHER_LATIN
    return "english" if english else usual


def has_letters_of(language: str, text: str) -> bool:
    """Whether the text could be in that language. Any text could be in one whose script we do not know."""
    return re.search(_OWN_LETTER.get(language, ""), text) is not None


def _by_script(text: str, letters: Counter[str], usual: str | None) -> str | None:
    # Japanese has Chinese characters too. Chinese borrows の, and draws faces with kana: ヽ(^o^)ノ.
    kana = letters.pop(_JAPANESE, 0) - sum(map(text.count, "のヽノツ"))
    if 8 * kana > letters.total() + kana:
        return _JAPANESE
    if not letters:
        return None
    found, count = letters.most_common(1)[0]
    if found == "chinese" and usual == _JAPANESE and (kana or count <= _KANJI_RUN):
        return usual
    # Faces borrow from any script too: (・ω・).
    return found if count > 2 or found in _BY_SCRIPT.values() else None


@lru_cache(maxsize=1 << 14)
def _language_of_letter(letter: str) -> str | None:
    script = unicodedata.name(letter, "LATIN").split()[0]
    if not letter.isalpha() or script in ("LATIN", "MODIFIER", "IDEOGRAPHIC", "KATAKANA-HIRAGANA"):
        return None
    return _BY_SCRIPT.get(script, f"a language in the {script.capitalize()} script")


@lru_cache(maxsize=1 << 16)
def _leaning(word: str) -> int:
    """1 for an English word, -2 for a foreign one, and -1 for one that is only spelled like a foreign one."""
    if is_known(word):
        return 1
    if is_foreign(word):
        return -2
    if not word.isascii() or _FOREIGN_SHAPE.search(word):
        return -1
    return 1 if _ENGLISH_SHAPE.search(word) else 0
