"""Normal spelling, and word segmentation by jieba's dictionary and method."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable
from functools import cache

import opencc

from topicmood.preprocessing.segmentation import LikeliestWords

with warnings.catch_warnings():
    # jieba's source draws warnings from newer Pythons and from setuptools.
    warnings.simplefilter("ignore")
    import jieba

# Counts among the 60 million words that jieba counted. A review word has to beat accidents such as
# 快/递给/力, and a user's word has to beat everything.
REVIEW_WORD_COUNT = 6_000
LONG_WORD_COUNT = 300
USER_WORD_COUNT = 5_000_000

# The lines of jieba's dictionary that we keep. Its rarest entries are mostly names, and phrases (不是太好,
# 给你个) that would hide the words in them. Leaving them out also halves the time to load it.
ENTRY = re.compile(
    r"""\n( \S | \S\S(?=\ \d\ (?!n[rst]))  # short words, but no rare names
            | [^\s不没很太的了是个就也都好你我差]{3}(?=\ \d\ n\n)  # rare plain nouns
            | \S++(?=\ \d\d|\ [4-9]\ (?!n[rst])|\ \d\ i\n)  # common words, and idioms
        )\ (\d+)\ (\w+)""",
    re.X,
)
# No word starts or ends inside a run of letters or digits: there is no "ok" in "nokia".
ATOM = re.compile(r"[a-z][a-z0-9]*|[0-9]+(?:\.[0-9]+)?|.", re.S)


@cache
def _converter(tables: str) -> Callable[[str], str]:
    return opencc.OpenCC(tables).convert


class _NormalCharacters(dict[int, str]):
    """A table for `str.translate`, filled on demand. One character at a time keeps every span in place."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        normal = character
        if character.isalnum():
            normal = _converter("t2s")(unicodedata.normalize("NFKC", character).lower())
        self[code] = normal if len(normal) == 1 else character
        return self[code]


_NORMAL_CHARACTERS = _NormalCharacters()


# Simplified Chinese keeps these in some words (著名, 覆盖) and not in others (睡不著, 回覆). OpenCC's tables
# lack some words in which 著 stays.
_BY_WORD = re.compile("(?<![原名巨土卓昭论論专專编編译譯])著|[覆瞭藉乾徵沈]")


def normalize(text: str) -> str:
    """Simplified, half-width and lower case, at the same length."""
    if _BY_WORD.search(text):
        # The Taiwan tables know only traditional words, and would turn a simplified 显著 into 显着.
        respelled = _converter("tw2s")(_converter("s2t")(text))
        if len(respelled) == len(text):
            text = _BY_WORD.sub(lambda match: respelled[match.start()], text)
    return normal_characters(text)


def normal_characters(text: str) -> str:
    """The same, with no regard to the word that a character is in."""
    return text.translate(_NORMAL_CHARACTERS)


class Segmenter(LikeliestWords):
    """Finds the likeliest sequence of dictionary words, as `jieba.cut(..., HMM=False)` does.

    jieba's own search builds the whole graph first and takes three times as long. Its loader logs to stderr
    and trusts a marshal file in the shared temporary folder, and its HMM invents words such as 太贵.
    """

    def __init__(self, review_words: Iterable[str], user_words: Iterable[str]) -> None:
        with jieba.Tokenizer().get_dict_file() as file:
            words, numbers, flags = zip(*ENTRY.findall(file.read().decode("utf-8")), strict=True)
        #: jieba's part of speech for each of its words.
        self.flags = dict(zip(words, flags, strict=True))

        counts = dict(zip(words, map(int, numbers), strict=True))
        for word in review_words:
            counts[word] = max(counts.get(word, 0), REVIEW_WORD_COUNT if len(word) < 3 else LONG_WORD_COUNT)
        total = sum(counts.values())
        counts |= dict.fromkeys(user_words, USER_WORD_COUNT)
        super().__init__(counts, total, ATOM)
