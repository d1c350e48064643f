"""Counts of n-grams of characters or words.

An n-gram is a 64-bit hash, computed for many texts at once. That is many times quicker than CountVectorizer,
and the vocabulary is one array, which is small to save.
"""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

# Saved vocabularies hold these hashes: a change to them needs a new format version.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_EDGE = 1 << 32
_CHUNK = 2000
_MOST_NGRAMS = 400_000

#: A string is a sequence of characters, and a list is one of words.
Symbols = Sequence[str]


class NGrams:
    """A vocabulary of the commonest n-grams in `sequences`, where the start and the end can be part of one.

    Args:
        longest: Runs of one symbol up to this many are counted.
        distances: So are pairs of symbols this far apart, such as a negation and what it negates.
    """

    def __init__(self, sequences: Sequence[Symbols], longest: int, distances: Sequence[int] = ()) -> None:
        self.shapes = [list(range(length)) for length in range(1, longest + 1)]
        self.shapes += [[0, distance] for distance in distances]
        chunks = [np.unique(keys, return_counts=True) for _, keys, _ in self._hash(sequences)]
        keys, places = np.unique(np.concatenate([keys for keys, _ in chunks]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([counts for _, counts in chunks]))
        too_rare = np.sort(counts)[-_MOST_NGRAMS] if len(counts) > _MOST_NGRAMS else 0
        self.keys = keys[counts > too_rare]

    def count(self, sequences: Sequence[Symbols]) -> sparse.csr_matrix:
        """A row for each sequence, and a column for each n-gram of the vocabulary."""
        vocabulary = pd.Index(self.keys)
        chunks = []
        for rows, keys, size in self._hash(sequences):
            columns = vocabulary.get_indexer(keys)
            known = columns >= 0
            ones = np.ones(known.sum(), np.float32)
            chunks.append(sparse.csr_matrix((ones, (rows[known], columns[known])), (size, len(vocabulary))))
        return sparse.vstack(chunks, format="csr")

    def _hash(self, sequences: Sequence[Symbols]) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
        """For each chunk of sequences: every n-gram's row in the chunk, its key, and the chunk's size."""
        for start in range(0, len(sequences), _CHUNK):
            chunk = [[_EDGE, *_numbers(sequence), _EDGE] for sequence in sequences[start : start + _CHUNK]]
            row = np.repeat(np.arange(len(chunk)), [len(numbers) for numbers in chunk])
            symbols = np.concatenate(chunk).astype(np.uint64)
            rows, keys = [], []
            for offsets in self.shapes:
                reach = offsets[-1]
                firsts = np.flatnonzero(row[: max(len(row) - reach, 0)] == row[reach:])
                if not reach:
                    firsts = firsts[symbols != _EDGE]
                key = np.full(len(firsts), reach + 1, np.uint64)
                for offset in offsets:
                    key = key * _MULTIPLIER + symbols[firsts + offset]
                rows.append(row[firsts])
                keys.append(key)
            yield np.concatenate(rows), np.concatenate(keys), len(chunk)


def _numbers(sequence: Symbols) -> Iterator[int]:
    if isinstance(sequence, str):
        return map(ord, sequence)
    return (zlib.crc32(word.encode(errors="replace")) for word in sequence)
