"""The structure of a program, as plain data: which table each site reads, and by what."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod

import numpy as np
import pandas as pd

from topicmood.preprocessing.corpus import Corpus

#: No engine refits a concentration below this.
SMALLEST_REFITTED = 1e-4


@dataclass(frozen=True)
class Factor:
    """One site in the plate of units: `outcome ~ table[index]`.

    The engines hold a table as *lines*: one for each combination of its covariates and observed symbol,
    with an entry for every *cell*, which is a joint value of all the latents. A unit's conditional is then a
    product of whole lines, and a relabelling of topics is a permutation of columns.

    Attributes:
        index: The covariate or latent that picks each axis but the last.
        outcome: The latent that is drawn, or the bag or covariate that is observed.
        prior: Dirichlet concentrations, with length 1 on the axes along which they are constant;
            None where the table is not a Dirichlet draw.
        weights: What each symbol counts for; None for 1.
    """

    table: str
    index: tuple[str, ...]
    outcome: str
    shape: tuple[int, ...]
    latents: dict[str, int]
    prior: np.ndarray | None
    weights: np.ndarray | None = None
    refit_every: int = 0

    @property
    def axes(self) -> tuple[str, ...]:
        return (*self.index, self.outcome)

    @property
    def observed(self) -> bool:
        return self.outcome not in self.latents

    @property
    def local(self) -> bool:
        """Whether every review has rows of its own."""
        return "review" in self.index

    @property
    def covariates(self) -> dict[str, int]:
        return {
            name: size for name, size in zip(self.index, self.shape, strict=False) if name not in self.latents
        }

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
            if labels is not None and name != "review":
                size = len(labels[name]) + 1
                codes = (labels[name].get_indexer(own) % size).astype(np.int32)[codes]
            group = (group.astype(np.int64) if self.local else group) * size + codes
        return group

    def pooled(self, prior: np.ndarray) -> np.ndarray:
        """A prior as refitting shapes it: one for all values of the covariates, and free elsewhere."""
        pooled = tuple(map(self.axes.index, self.covariates))
        shape = [1 if axis in pooled else size for axis, size in enumerate(self.shape)]
        return np.broadcast_to(prior.mean(pooled, keepdims=True), shape)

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

    @property
    def _order(self) -> list[int]:
        names = [*self.covariates, *([self.outcome] if self.observed else []), *self.latents]
        return [self.axes.index(name) for name in names if name in self.axes]


@dataclass(frozen=True)
class Wiring:
    """A program, as the engines see it.

    Attributes:
        unit: The kind of corpus that it takes.
        latents: Each latent's number of values, in the order drawn. Cells count through them in C order.
        obstacles: Why the tables cannot be summed out, a sentence a site; empty for a program of the family.
    """

    unit: str
    latents: dict[str, int]
    factors: tuple[Factor, ...]
    obstacles: tuple[str, ...] = ()

    @property
    def cells(self) -> int:
        return prod(self.latents.values())

    @property
    def shared(self) -> tuple[Factor, ...]:
        return tuple(factor for factor in self.factors if not factor.local)

    @property
    def unit_weights(self) -> Factor | None:
        """The factor whose symbol's weight is also the unit's, where a unit is a single weighted symbol."""
        single = self.unit in ("words", "pairs")
        return next((factor for factor in self.factors if single and factor.weights is not None), None)

    def factor(self, table: str) -> Factor:
        return {factor.table: factor for factor in self.factors}[table]

    def values(self, latent: str) -> np.ndarray:
        """A latent's value in each cell; 0 throughout where the program has no such latent."""
        values = np.unravel_index(np.arange(self.cells), tuple(self.latents.values()))
        return dict(zip(self.latents, values, strict=True)).get(latent, np.zeros(self.cells, np.int64))
