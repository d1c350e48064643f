"""The arrays that the kernel walks, and the way back from them to the model's tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from topicmood.inference.engines.gibbs.lanes import LANES
from topicmood.inference.structure.factors import FIRM, Factor
from topicmood.inference.structure.wiring import Wiring


class Plan(NamedTuple):
    """What the kernel reads and never writes. Units stand in the order in which they are visited.

    Every count lies in one matrix, a line a row. A factor has *entry* lines, the numerator of its
    conditional, and *total* lines, the denominator. A *term* is one such kind of line.

    The first five fields are numbers, given as the lengths of tuples. A tuple's length is part of its type,
    so the kernel is compiled for each shape of model, with its loops unrolled.

    Attributes:
        width: One item for every 16 cells.
        roots: One for each of the first terms: entries of factors whose total is the same in every cell.
        singles: One for each root, and for each term of the pairs (entry, total) that follow, which belong
            to the other factors with one outcome a unit.
        bags: One for each of the remaining pairs.
        emits: One item if the units have vectors or other emissions.
        lines: unit × term. In place of a bag's entry line stands the bag's total weight.
        classes: term × cell, equal where two cells share a count; -1 in the padding. A last row numbers the
            cells themselves.
        distinct: For each term, whether no two cells share a count.
        unit_weights: What each unit counts for outside its bags.
        clashes: Which units share a line, other than the last total, with an earlier unit of their batch.
            Empty where drawing a batch at once is not possible or would not pay.
        offsets: bag × (unit + 1), into `contents`.
        contents: Each distinct symbol of each bag: its line, and how often it is repeated.
        prior_of: Each line's row in the matrix of priors.
        weight_of: What one occurrence adds to each line of a bag.
        features: unit × feature, of all its vectors side by side.
    """

    width: tuple[int, ...]
    roots: tuple[int, ...]
    singles: tuple[int, ...]
    bags: tuple[int, ...]
    emits: tuple[int, ...]
    lines: np.ndarray
    classes: np.ndarray
    distinct: np.ndarray
    unit_weights: np.ndarray
    clashes: np.ndarray
    offsets: np.ndarray
    contents: np.ndarray
    prior_of: np.ndarray
    weight_of: np.ndarray
    features: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, (self.width, self.roots, self.singles, self.bags, self.emits)))


class Groups(NamedTuple):
    """Units that share a symbol's line. Group g has the plan's `units[offsets[g]:offsets[g + 1]]`.

    For sweeps by symbol, `reviews` holds the range of the units of each one's review; otherwise nothing.
    """

    offsets: np.ndarray
    units: np.ndarray
    term: int
    reviews: np.ndarray


class Place(NamedTuple):
    """Where a factor lies: its lines among the counts, and its rows among the priors."""

    entries: slice
    entry_priors: slice
    totals: slice
    total_priors: slice


@dataclass(frozen=True)
class Layout:
    """A plan, and what it means.

    Attributes:
        priors: The distinct lines of priors.
        scale: Counts are int32, so that adding and removing a unit is exact. A weight of 1 is this integer,
            and the priors are multiplied to match.
        order: The corpus's number of each of the plan's units.
        shards: Ranges of units that are swept side by side.
        shared_lines: The lines of the tables that all reviews share come first, and end here. Each shard
            after the first has a copy of them at the end of the matrix.
        groups: For each shard, where units are single symbols.
        longest_review: In units, where sweeps go symbol by symbol; otherwise 0.
    """

    wiring: Wiring
    plan: Plan
    places: dict[str, Place]
    priors: np.ndarray
    scale: int
    order: np.ndarray
    shards: list[tuple[int, int]]
    shared_lines: int
    groups: list[Groups]
    longest_review: int

    @cached_property
    def places_of_units(self) -> np.ndarray:
        """The inverse of `order`."""
        places = np.empty_like(self.order)
        places[self.order] = np.arange(len(places))
        return places

    def entries(self, factor: Factor, counts: np.ndarray) -> np.ndarray:
        """A factor's counts, times `scale`, in the form of `Factor.to_lines`."""
        lines = counts[self.places[factor.table].entries, : self.wiring.cells].reshape(*factor.line_shape, -1)
        if factor.active is None:
            return lines
        holders = (factor.classes()[:, None] == factor.classes()) & factor.active
        return lines[..., holders.argmax(1)] * holders.any(1)

    def copies(self, counts: np.ndarray) -> np.ndarray:
        """A view of the later shards' shared lines."""
        spare = len(self.shards) - 1
        return counts[len(counts) - spare * self.shared_lines :].reshape(
            spare, self.shared_lines, counts.shape[1]
        )


def aligned_zeros(lines: int, cells: int, dtype: type) -> np.ndarray:
    """A matrix of 4-byte zeros, padded to whole vectors that do not straddle cache lines."""
    width = -(-cells // LANES) * LANES
    buffer: np.ndarray = np.zeros(lines * width + LANES, dtype)
    skip = -buffer.ctypes.data % (4 * LANES) // 4
    return buffer[skip : skip + lines * width].reshape(lines, width)


def padded(lines: np.ndarray, filler: int, dtype: type) -> np.ndarray:
    matrix = aligned_zeros(len(lines), lines.shape[1], dtype)
    matrix[:, : lines.shape[1]], matrix[:, lines.shape[1] :] = lines, filler
    return matrix


def is_root(factor: Factor) -> bool:
    """Whether all cells read the same row of the factor's table, which then needs no total lines."""
    # Without its total, a computed table's line is too large to multiply by another such.
    sized = factor.prior is not None or factor.outcome == next(iter(factor.latents))
    return sized and not factor.observed and not factor.classes(of_rows=True).any()


def shared_counts(factor: Factor, *, of_rows: bool = False) -> np.ndarray:
    """`Factor.classes`, where the cells that a mask leaves out share one more count, which nothing heeds."""
    classes = factor.classes(of_rows=of_rows)
    return factor.when_active(classes, classes.max() + 1)


def prior_lines(factor: Factor, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The priors of the entry lines and of the total lines."""
    totals = prior.sum(-1, keepdims=True) * (factor.shape[-1] / prior.shape[-1])
    # Where a site is masked, its entry over its total is 1.
    return factor.when_active(factor.to_lines(prior), FIRM), factor.when_active(factor.to_lines(totals), FIRM)
