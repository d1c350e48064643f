"""Cuts text that has no spaces into its likeliest sequence of words."""

import re
from collections.abc import Mapping
from math import inf, log


class LikeliestWords:
    """Viterbi's search under a unigram model.

    Args:
        counts: How often each word occurs among `total` words. Anything else counts once.
        atom: Matches the stretches of text inside which no word starts or ends.
    """

    def __init__(self, counts: Mapping[str, int], total: int, atom: re.Pattern[str]) -> None:
        self._atoms, self._unknown = atom.findall, -log(total)
        # The start of a longer word is listed too, so that the search knows when to stop.
        self._logs = {word[:end]: -inf for word in counts if len(word) > 2 for end in range(2, len(word))}
        logs = {count: log(count / total) for count in set(counts.values())}
        self._logs.update(zip(counts, map(logs.__getitem__, counts.values()), strict=True))

    def cut(self, clause: str) -> list[str]:
        atoms, log_of, unknown = self._atoms(clause), self._logs.get, self._unknown
        size = len(atoms)
        # From each position on: the best score, and the word that it starts with and where that ends.
        best, firsts, ends = [0.0] * (size + 1), atoms.copy(), list(range(1, size + 1))
        for start in range(size - 1, -1, -1):
            word, end = atoms[start], start + 1
            score = log_of(word, unknown)
            top = (score if score > unknown else unknown) + best[end]
            while end < size and (longer := log_of(word := word + atoms[end])) is not None:
                end += 1
                if longer + best[end] >= top:
                    top, firsts[start], ends[start] = longer + best[end], word, end
            best[start] = top
        words, start = [], 0
        while start < size:
            words.append(firsts[start])
            start = ends[start]
        return words
