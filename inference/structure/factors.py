"""The sites of the plate that read a row of a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import log, pi, prod
from typing import Any

import numpy as np
import pandas as pd
import torch

from topicmood.models.roles import REVIEW
from topicmood.preprocessing.corpus import Corpus

#: No engine refits a concentration below this.
SMALLEST_REFITTED = 1e-4
#: No count can move a prior of this weight. So a table that is given is held as its own prior, this firm.
FIRM = 2.0**40
_UNITS_A_CHUNK = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Lookup:
    """`outcome ~ table[index]`.

    The engines hold a table as *lines*: one for each combination of its covariates and observed symbol,
    with an entry for every cell. A unit's conditional is then a product of whole lines, and a relabelling of
    topics is a permutation of columns.

    Attributes:
        site: The name of the site in the plate.
        index: The covariate or latent that picks each axis but the last.
        outcome: The latent that is drawn, or the bag, covariate or vector that is observed.
    """

    site: str
    table: str
    index: tuple[str, ...]
    outcome: str
    shape: tuple[int, ...]
    latents: dict[str, int]

    @property
    def axes(self) -> tuple[str, ...]:
        return (*self.index, self.outcome)

    @property
    def observed(self) -> bool:
        return self.outcome not in self.latents

    @property
    def covariates(self) -> dict[str, int]:
        return {name: self.shape[axis] for axis, name in enumerate(self.index) if name not in self.latents}

    @property
    def line_shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    def classes(self, *, of_rows: bool = False) -> np.ndarray:
        """A number for each cell, equal where cells share an entry of the table or, `of_rows`, a row."""
        used = self.index if of_rows else self.axes
        sizes = [size if name in used else 1 for name, size in self.latents.items()]
        return np.broadcast_to(np.arange(prod(sizes)).reshape(sizes), tuple(self.latents.values())).ravel()

    def to_lines(self, table: np.ndarray) -> np.ndarray:
        """A table as covariates… × symbol × cell. A covariate or symbol axis of length 1 stays so."""
        arranged = table.transpose(self._order)
        outer = arranged.shape[: len(self.covariates) + self.observed]
        inner = iter(arranged.shape[len(outer) :])
        arranged = arranged.reshape(
            *outer, *(next(inner) if name in self.axes else 1 for name in self.latents)
        )
        spread = np.broadcast_to(arranged, (*outer, *self.latents.values()))
        return spread.reshape(*outer, *(() if self.observed else (1,)), prod(self.latents.values()))

    def from_lines(self, lines: np.ndarray) -> np.ndarray:
        """The inverse of `to_lines`."""
        outer = lines.shape[: len(self.covariates) + self.observed]
        used = tuple(slice(None) if name in self.axes else 0 for name in self.latents)
        return lines.reshape(*outer, *self.latents.values())[(..., *used)].transpose(np.argsort(self._order))

    def pooled_cells(self, by_cell: np.ndarray) -> np.ndarray:
        """Lines from sums that were kept for each cell apart."""
        classes = self.classes()
        return by_cell @ (classes[:, None] == classes).astype(by_cell.dtype)

    @property
    def _order(self) -> list[int]:
        names = [*self.covariates, *([self.outcome] if self.observed else []), *self.latents]
        return [self.axes.index(name) for name in names if name in self.axes]


@dataclass(frozen=True, kw_only=True)
class Factor(Lookup):
    """A `Row` or a `Bag`.

    Attributes:
        prior: Dirichlet concentrations, with length 1 on the axes along which they are constant;
            None where the program computes the table.
        prior_moves: Whether continuous sites set the prior. `prior` is then one value that it may take.
        weights: What each symbol counts for; None for 1.
        active: The cells in which the site counts, where a mask by the latents leaves some out.
        forbids: Whether the prior has zeros.
    """

    prior: np.ndarray | None
    prior_moves: bool = False
    weights: np.ndarray | None = None
    refit_every: int = 0
    active: np.ndarray | None = None
    forbids: bool = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "forbids", self.prior is not None and not self.prior.all())

    @property
    def local(self) -> bool:
        """Whether every review has rows of its own."""
        return REVIEW in self.index

    @property
    def from_program(self) -> bool:
        """Whether it takes a run of the program to know the table, or its prior."""
        return self.prior is None or self.prior_moves

    @property
    def source(self) -> str:
        """The site that holds what the program gives it."""
        return self.table if self.prior is None else f"{self.table}_prior"

    def as_prior(self, source: np.ndarray) -> np.ndarray:
        return source * FIRM if self.prior is None else source

    @property
    def symbols(self) -> int:
        """Lines for each combination of the covariates."""
        return self.shape[-1] if self.observed else 1

    @property
    def line_shape(self) -> tuple[int, ...]:
        return (*self.covariates.values(), self.symbols)

    def groups(self, corpus: Corpus, labels: Mapping[str, pd.Index] | None = None) -> np.ndarray:
        """Each unit's combination of the covariates. Under a fit's `labels`, unseen values come last."""
        group = np.zeros(len(corpus), np.int32)
        for name in self.covariates:
            codes, own = corpus.covariate(name)
            size = len(own)
            if labels is not None and name != REVIEW:
                size = len(labels[name]) + 1
                codes = (labels[name].get_indexer(own) % size).astype(np.int32)[codes]
            group = (group.astype(np.int64) if self.local else group) * size + codes
        return group

    def pooled(self, prior: np.ndarray) -> np.ndarray:
        """A prior as refitting shapes it: one for all values of the covariates, and free elsewhere."""
        pooled = tuple(map(self.axes.index, self.covariates))
        shape = [1 if axis in pooled else size for axis, size in enumerate(self.shape)]
        return np.broadcast_to(prior.mean(pooled, keepdims=True), shape)

    def when_active(self, lines: np.ndarray, otherwise: float) -> np.ndarray:
        return lines if self.active is None else np.where(self.active, lines, otherwise)

    def rows(self, corpus: Corpus, units: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """The row that each of these units reads in its cell, counting rows in C order."""
        rows = np.zeros(len(units), np.int64)
        for axis, size in zip(self.index, self.shape, strict=False):
            codes = self._latent(axis)[cells] if axis in self.latents else corpus.covariate(axis).codes[units]
            rows = rows * size + codes
        return rows

    def count(self, corpus: Corpus, cells: np.ndarray) -> np.ndarray:
        """The table's counts, unweighted, with every unit in its cell."""
        counts = np.zeros(prod(self.shape))
        for units in np.array_split(np.arange(len(corpus)), len(corpus) // _UNITS_A_CHUNK + 1):
            units = units if self.active is None else units[self.active[cells[units]]]
            starts = self.rows(corpus, units, cells[units]) * self.shape[-1]
            if self.observed:
                bags = corpus.observed(self.outcome).take(units)
                entries = np.repeat(starts, bags.lengths) + bags.symbols
            else:
                entries = starts + self._latent(self.outcome)[cells[units]]
            np.add.at(counts, entries, 1.0)
        return counts.reshape(self.shape)

    def _latent(self, name: str) -> np.ndarray:
        return np.indices(tuple(self.latents.values()))[list(self.latents).index(name)].ravel()


@dataclass(frozen=True, kw_only=True)
class VectorFactor(Lookup):
    """A `Vector` whose centres are normal, or constant.

    Its log density is linear in a unit's *features*: the vector x, 1 and |x|². Their sums over the units of a
    row take the place of counts.

    Attributes:
        mean, scale: Of the centres' prior, in the table's shape. Constant centres have a scale of 0.
        origin: Vectors are measured from here, so that float32 serves for a year as for a direction.
    """

    mean: np.ndarray
    scale: np.ndarray
    spread: float
    origin: np.ndarray

    @property
    def line_shape(self) -> tuple[int, ...]:
        return (self.shape[-1] + 2,)

    def features(self, vectors: np.ndarray) -> np.ndarray:
        features = np.ones((len(vectors), *self.line_shape), np.float32)
        points = np.subtract(vectors, self.origin, out=features[:, :-2], casting="same_kind")
        features[:, -1] = np.einsum("ij,ij->i", points, points)
        return features

    def relabelled(self, order: np.ndarray) -> "VectorFactor":
        """With the priors that the cells of a relabelled run had."""
        mean, scale = (self.from_lines(self.to_lines(each)[..., order]) for each in (self.mean, self.scale))
        return replace(self, mean=mean, scale=scale)

    # The next two take tensors as well as arrays, so that SVI can keep them on its device.

    def centres(self, sums: Any) -> tuple[Any, Any]:
        """The posterior mean and deviation of the centres, from a table of summed features."""
        total, count = sums[..., :-2], sums[..., -2:-1]
        variance = self.scale**2 / (self.spread**2 + count * self.scale**2)
        return self.mean + variance * (total - count * (self.mean - self.origin)), self.spread * variance**0.5

    def slopes(self, centres: Any) -> Any:
        """A table of what each feature adds to the log density."""
        points, variance = centres - self.origin, self.spread**2
        squares = (points**2).sum(-1, keepdims=True)
        constant = -squares / 2 - variance * self.shape[-1] * log(2 * pi * variance) / 2
        library: Any = torch if torch.is_tensor(points) else np
        return library.concatenate([points, constant, library.full_like(constant, -0.5)], -1) / variance

    def log_marginal(self, sums: np.ndarray) -> float:
        """log p(vectors | cells), with the centres summed out."""
        total, count = sums[..., :-2], sums[..., -2:-1]
        shift = self.centres(sums)[0] - self.mean
        gained = shift * (total - count * (self.mean - self.origin)) / self.spread**2
        price = np.log1p(count * (self.scale / self.spread) ** 2)
        return float((self.slopes(self.mean) * sums).sum() + (gained - price).sum() / 2)
