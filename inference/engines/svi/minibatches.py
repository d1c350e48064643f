"""A corpus shuffled and cut up once, and kept on the device."""

from dataclasses import dataclass
from math import prod

import numpy as np

from topicmood.inference.structure.batches import Batch, Batches
from topicmood.models.roles import REVIEW
from topicmood.preprocessing.corpus import Corpus

FOLDS = 8
_UNITS_ON_CPU, _UNITS_ON_GPU = 32_000, 1_000_000
# Symbols × restarts × cells at a time: what a CPU's cache holds, and what keeps a GPU busy between launches.
_ENTRIES_ON_CPU, _ENTRIES_ON_GPU = 200_000, 64_000_000


@dataclass(frozen=True)
class Minibatch:
    """The reviews of one step, in batches that bound its memory.

    Attributes:
        units: Each batch's positions in the corpus.
        scale: The fold's units over the minibatch's.
    """

    batches: list[Batch]
    units: list[np.ndarray]
    fold: int
    scale: float


def cut_up(
    source: Batches, corpus: Corpus, size: int | None, restarts: int, random: np.random.Generator, device: str
) -> list[Minibatch]:
    """One pass in minibatches of at most about `size` units, from each fold in turn. No review is split."""
    wiring = source.wiring
    # A step also goes over every line of the tables, which must not outweigh its units.
    lines = sum(prod(factor.line_shape) for factor in wiring.shared)
    size = size or max(_UNITS_ON_CPU if device == "cpu" else _UNITS_ON_GPU, lines)
    lengths = np.bincount(corpus.units[REVIEW])
    order = random.permutation(len(lengths))
    edges = np.append(0, np.cumsum(lengths[order]))
    shifts = ((np.cumsum(lengths) - lengths)[order] - edges[:-1]).astype(np.int32)
    shuffled = np.repeat(shifts, lengths[order]) + np.arange(len(corpus), dtype=np.int32)

    def between_reviews(first: int, last: int, pieces: int) -> list[tuple[int, int]]:
        cuts = np.unique(edges[np.searchsorted(edges, np.linspace(first, last, pieces + 1))]).tolist()
        return list(zip(cuts, cuts[1:], strict=False))  # noqa: RUF007

    steps = between_reviews(0, len(corpus), FOLDS * -(-len(corpus) // (FOLDS * size)))
    folds = np.arange(len(steps)) % FOLDS
    fold_sizes = np.bincount(folds, np.diff(steps).ravel())
    symbols = max([1, *(len(bag.symbols) / len(corpus) for bag in source.bags.values())])
    most = (_ENTRIES_ON_CPU if device == "cpu" else _ENTRIES_ON_GPU) / (symbols * restarts * wiring.cells)
    minibatches = []
    for fold, (first, last) in zip(folds.tolist(), steps, strict=True):
        units = [
            shuffled[slice(*run)] for run in between_reviews(first, last, int((last - first) / most) + 1)
        ]
        batches = [source.take(each, device) for each in units]
        minibatches.append(Minibatch(batches, units, fold, float(fold_sizes[fold] / (last - first))))
    return minibatches
