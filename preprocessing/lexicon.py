"""Sentiment lexicons: which words praise and which blame."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Lexicon:
    """Two word lists. A word in both has no polarity."""

    positive: frozenset[str] = frozenset()
    negative: frozenset[str] = frozenset()

    def polarity(self, word: str) -> int:
        """1 for praise, -1 for blame, 0 for any other word."""
        return (word in self.positive) - (word in self.negative)

    def swapped(self) -> "Lexicon":
        return Lexicon(self.negative, self.positive)

    def __or__(self, other: "Lexicon") -> "Lexicon":
        """Both lexicons' words; `other` decides where they disagree."""
        return Lexicon(
            (self.positive - other.negative) | other.positive,
            (self.negative - other.positive) | other.negative,
        )


def bundled_words(path: Path) -> list[str]:
    """The words of one of the package's data files: separated by white space, with # comments."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [word for line in lines for word in line.partition("#")[0].split()]
