"""Normal spelling, and jieba with a dictionary of our own."""

import unicodedata
from collections.abc import Iterable

import jieba
import opencc

# Counts among the 60 million words that jieba counted. A review word has to beat accidents such as
# 快/递给/力, and a user's word has to beat everything.
REVIEW_WORD_COUNT = 6_000
LONG_WORD_COUNT = 300
USER_WORD_COUNT = 5_000_000


class _NormalCharacters(dict[int, str]):
    """A table for `str.translate`, filled on demand. One character at a time keeps every span in place."""

    def __init__(self) -> None:
        self.simplify = opencc.OpenCC("t2s").convert

    def __missing__(self, code: int) -> str:
        character = chr(code)
        normal = character
        if character.isalnum():
            normal = self.simplify(unicodedata.normalize("NFKC", character).lower())
        self[code] = normal if len(normal) == 1 else character
        return self[code]


_NORMAL_CHARACTERS = _NormalCharacters()


def normalize(text: str) -> str:
    """Simplified, half-width and lower case, at the same length."""
    return text.translate(_NORMAL_CHARACTERS)


class Segmenter:
    """A private jieba tokenizer.

    The dictionary is read here, as jieba's own loader logs to stderr and trusts a marshal file in the shared
    temporary folder. jieba's HMM stays off: it is ten times slower, and invents words such as 太贵.
    """

    def __init__(self, review_words: Iterable[str], user_words: Iterable[str]) -> None:
        self.tokenizer = jieba.Tokenizer()
        with self.tokenizer.get_dict_file() as file:
            fields = file.read().decode("utf-8").split()
        entries = zip(fields[0::3], map(int, fields[1::3]), fields[2::3], strict=True)
        # Its rarest long entries are mostly accidents (严重不, 产品质) that would swallow part of a word.
        kept = [entry for entry in entries if entry[1] > 3 or len(entry[0]) < 3 or entry[2] == "i"]
        #: jieba's part of speech for each of its words.
        self.flags = {word: flag for word, _, flag in kept}

        counts = {word: count for word, count, _ in kept}
        for word in review_words:
            counts[word] = max(counts.get(word, 0), REVIEW_WORD_COUNT if len(word) < 3 else LONG_WORD_COUNT)
        self.tokenizer.total = sum(counts.values())
        counts |= dict.fromkeys(user_words, USER_WORD_COUNT)
        prefixes = {word[:end]: 0 for word in counts for end in range(1, len(word))}
        self.tokenizer.FREQ, self.tokenizer.initialized = prefixes | counts, True

    def cut(self, clause: str) -> Iterable[str]:
        return self.tokenizer.cut(clause, HMM=False)
