"""A corpus shuffled and dealt into steps once, and kept on the device.

The units of a stretch of reviews are dealt out like cards, into one step for each *round*. So a step holds a
few units of each review, and they are drawn at once, given those of the other rounds.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from topicmood.inference.structure.batches import Batch, Batches
from topicmood.inference.structure.wiring import Wiring
from topicmood.models.roles import REVIEW
from topicmood.preprocessing.corpus import Corpus

FEWEST_STEPS = 8
_UNITS_ON_CPU, _UNITS_ON_GPU = 32_000, 1_000_000
# A step also goes over every line of the tables, which must not outweigh its units.
_UNITS_A_LINE = 5
# Symbols × restarts × cells at a time: what a CPU's cache holds, and what keeps a GPU busy between launches.
_ENTRIES_ON_CPU, _ENTRIES_ON_GPU = 500_000, 128_000_000
# Multiples of this add up exactly, in any order.
_WEIGHT_STEP = 2.0**-12


class Rows(NamedTuple):
    """The row of its review's tables that each unit of a block reads, as a position in `lines`."""

    of_units: Tensor
    lines: Tensor


class Block(NamedTuple):
    """Some whole reviews, with their units round by round.

    Attributes:
        cells: unit × restart, where they now lie. It is a view of `Deal.cells`.
        rows: By the covariates of a review's own tables.
    """

    cells: Tensor
    weights: Tensor
    rows: dict[tuple[str, ...], Rows]


class Part(NamedTuple):
    """The units from `first` to `last` of a block, which are one round's.

    Attributes:
        batch: What they read in the shared tables.
        units: Their positions in the corpus.
        heard: For each of the block's rows, the share of a unit's fellows that lie in other rounds.
    """

    block: Block
    first: int
    last: int
    batch: Batch
    units: np.ndarray
    heard: dict[tuple[str, ...], Tensor]

    def rows(self, names: tuple[str, ...]) -> Tensor:
        return self.block.rows[names].of_units[self.first : self.last]

    def own_lines(self, names: tuple[str, ...]) -> Tensor:
        """The line that each unit reads, in a whole table of these covariates."""
        return self.block.rows[names].lines[self.rows(names)]

    @property
    def cells(self) -> Tensor:
        return self.block.cells[self.first : self.last]


@dataclass(frozen=True)
class Deal:
    """One pass: each step in parts that bound its memory, and the cells of all units, in `order`.

    The first `sample` steps hold whole reviews.
    """

    steps: list[list[Part]]
    cells: Tensor
    order: np.ndarray
    sample: int

    @property
    def parts(self) -> list[Part]:
        return [part for step in self.steps for part in step]

    def in_order(self, values: np.ndarray) -> Tensor:
        """From the corpus's order, and to the device."""
        return torch.from_numpy(values[self.order]).to(self.cells.device)

    def cells_by_unit(self) -> np.ndarray:
        """restart × unit, in the corpus's order and on the host."""
        cells = self.cells.new_empty(self.cells.shape, dtype=torch.int16)
        cells[torch.from_numpy(self.order).to(cells.device)] = self.cells.short()
        return cells.T.contiguous().cpu().numpy().view(np.uint16)


def deal(
    wiring: Wiring,
    corpus: Corpus,
    *,
    size: int | None,
    rounds: int,
    restarts: int,
    random: np.random.Generator,
    device: str,
) -> Deal:
    """Into steps of at most about `size` units."""
    lines = sum(prod(factor.line_shape) for factor in wiring.shared)
    size = size or max(_UNITS_ON_CPU if device == "cpu" else _UNITS_ON_GPU, _UNITS_A_LINE * lines)
    dealer = _Dealer(wiring, corpus, rounds, restarts, random, device)
    reviews, bags = dealer.reviews, dealer.source.bags.values()
    symbols = max([1, *(len(bag.symbols) / len(corpus) for bag in bags)])
    most = (
        rounds
        * (_ENTRIES_ON_CPU if device == "cpu" else _ENTRIES_ON_GPU)
        / (symbols * restarts * wiring.cells)
    )
    least, ends = -(-FEWEST_STEPS // rounds), []
    steps: list[list[Part]] = []
    stretches = reviews.cut(0, len(reviews.order), max(least, -(-len(corpus) // (size * rounds))))
    for low, high in stretches:
        pieces = int((reviews.edges[high] - reviews.edges[low]) / most) + 1
        blocks = [dealer.parts(*each) for each in reviews.cut(low, high, pieces)]
        by_round = ([part for part in parts if part.first < part.last] for parts in zip(*blocks, strict=True))
        steps += filter(None, by_round)
        ends.append(len(steps))
    return Deal(steps, dealer.cells, dealer.order, ends[:least][-1])


class _Dealer:
    def __init__(
        self,
        wiring: Wiring,
        corpus: Corpus,
        rounds: int,
        restarts: int,
        random: np.random.Generator,
        device: str,
    ) -> None:
        self.rounds, self.device, self.reviews = rounds, device, _Shuffled(corpus, random)
        self.source = Batches(replace(wiring, factors=wiring.shared), corpus)
        if self.source.weights is not None:
            self.source.weights = np.round(self.source.weights / _WEIGHT_STEP) * np.float32(_WEIGHT_STEP)
        own = {tuple(factor.covariates): factor for factor in wiring.factors if factor.local}
        self.groups = {
            names: None if names == (REVIEW,) else each.groups(corpus) for names, each in own.items()
        }
        self.order = np.empty(len(corpus), np.int32)
        self.cells = torch.empty(len(corpus), restarts, dtype=torch.int32, device=device)

    def parts(self, low: int, high: int) -> list[Part]:
        """Of one block, round by round."""
        span = slice(*self.reviews.edges[[low, high]])
        members, self.order[span], ends = self.reviews.dealt(low, high, self.rounds)
        units, rows = self.order[span], {}
        heard: list[dict[tuple[str, ...], Tensor]] = [{} for _ in range(self.rounds)]
        for names, groups in self.groups.items():
            of_units, lines = (
                (members, self.reviews.order[low:high]) if groups is None else pd.factorize(groups[units])
            )
            rows[names] = Rows(self._moved(of_units, np.int32), self._moved(lines, np.int64))
            sizes = np.array(
                [np.bincount(of_units[a:b], minlength=len(lines)) for a, b in pairwise(ends)], np.float32
            )
            totals = sizes.sum(0)
            for own, shares in zip(heard, (totals - sizes).clip(1) / (totals - 1).clip(1), strict=True):
                own[names] = self._moved(shares, np.float32)
        block = Block(self.cells[span], self.source.weights_of(units, self.device), rows)
        return [
            Part(block, first, last, self.source.take(units[first:last], self.device), units[first:last], own)
            for (first, last), own in zip(pairwise(ends), heard, strict=True)
        ]

    def _moved(self, values: np.ndarray, dtype: type) -> Tensor:
        return torch.from_numpy(values.astype(dtype, copy=False)).to(self.device)


class _Shuffled:
    """The reviews in a random `order`, in which the nth has the units from `edges[n]` to `edges[n + 1]`."""

    def __init__(self, corpus: Corpus, random: np.random.Generator) -> None:
        review = corpus.units[REVIEW].to_numpy()
        starts = np.flatnonzero(np.append(True, review[1:] != review[:-1])).astype(np.int32)
        places = random.permutation(len(starts))
        self.order, self.lengths = review[starts[places]], np.diff(starts, append=len(review))[places]
        self.edges = np.append(0, np.cumsum(self.lengths))
        self.shifts = (starts[places] - self.edges[:-1]).astype(np.int32)

    def cut(self, low: int, high: int, pieces: int) -> list[tuple[int, int]]:
        """Ranges of reviews, with about as many units in each."""
        marks = np.linspace(self.edges[low], self.edges[high], pieces + 1).astype(self.edges.dtype)
        return list(pairwise(np.unique(np.searchsorted(self.edges, marks)).tolist()))

    def dealt(self, low: int, high: int, rounds: int) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """Round by round, each unit's review (from `low`) and its position; and the rounds' bounds."""
        start, stop = self.edges[[low, high]]
        members = np.repeat(np.arange(high - low, dtype=np.int32), self.lengths[low:high])
        units = self.shifts[low:high].take(members) + np.arange(start, stop, dtype=np.int32)
        hands = [slice((each - start) % rounds, None, rounds) for each in range(rounds)]
        ends = np.cumsum([0, *(len(units[hand]) for hand in hands)]).tolist()
        return (
            np.concatenate([members[hand] for hand in hands]),
            np.concatenate([units[hand] for hand in hands]),
            ends,
        )
