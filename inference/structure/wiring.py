"""The structure of a program, as plain data: what each site reads, and by what."""

from dataclasses import dataclass, replace
from math import prod
from typing import NamedTuple

import numpy as np

from topicmood.inference.structure.factors import Factor, Lookup, VectorFactor
from topicmood.models.roles import REVIEW, SINGLE_SYMBOL_UNITS, TERM, TOPIC


class Site(NamedTuple):
    """A continuous site outside the plate that cannot be summed out, so that an engine must give it values.

    Attributes:
        axes: The latent, covariate or bag that each axis runs over; None where that cannot be told.
        conjugate: Whether it is a Dirichlet table that is Dirichlet again given the units' latents.
    """

    name: str
    shape: tuple[int, ...]
    axes: tuple[str | None, ...]
    conjugate: bool = False


@dataclass(frozen=True)
class Wiring:
    """A program, as the engines see it.

    Attributes:
        unit: The kind of corpus that it takes.
        latents: Each latent's number of values, in the order drawn. A *cell* is a joint value of them all,
            and cells count through them in C order.
        factors, vectors: The sites in the plate that read a row of a table.
        emissions: The other sites in the plate. Only the program can say what each cell makes of them.
        continuous: The sites that an engine draws.
        derived: The values that the program computes from those: `pyro.deterministic`, `pyro.param`, and
            each factor's `source`.
        columns: The covariates, bags and vectors that the program reads.
        obstacles: Why the program can be fitted by gradients only, a sentence a site.
    """

    unit: str
    latents: dict[str, int]
    factors: tuple[Factor, ...]
    vectors: tuple[VectorFactor, ...] = ()
    emissions: tuple[str, ...] = ()
    continuous: tuple[Site, ...] = ()
    derived: tuple[Site, ...] = ()
    columns: tuple[str, ...] = ()
    obstacles: tuple[str, ...] = ()

    @property
    def cells(self) -> int:
        return prod(self.latents.values())

    @property
    def shared(self) -> tuple[Factor, ...]:
        return tuple(factor for factor in self.factors if not factor.local)

    @property
    def observed(self) -> tuple[str, ...]:
        """The bags and covariates that are emitted from tables."""
        return tuple(dict.fromkeys(factor.outcome for factor in self.factors if factor.observed))

    @property
    def sites(self) -> tuple[Site, ...]:
        return (*self.continuous, *self.derived)

    @property
    def is_whole(self) -> bool:
        """Whether this says all that the program does, so that an engine need never run the program."""
        return not (self.emissions or self.continuous or any(each.from_program for each in self.factors))

    @property
    def scores_by_program(self) -> bool:
        """Whether new reviews may need the program, for their emissions or their own priors."""
        return bool(self.emissions) or any(
            each.prior is None or each.prior.shape[each.axes.index(REVIEW)] > 1
            for each in self.factors
            if each.local
        )

    @property
    def has_review_sites(self) -> bool:
        """Whether reviews have continuous values of their own, which new reviews lack."""
        return any(REVIEW in site.axes for site in self.continuous)

    @property
    def term_factor(self) -> Factor | None:
        """The table whose counts say which terms each topic uses."""
        return next((each for each in self.shared if each.outcome == TERM and TOPIC in each.index), None)

    @property
    def unit_weights(self) -> Factor | None:
        """The factor whose symbol's weight is also the unit's, where a unit is a single weighted symbol."""
        single = self.unit in SINGLE_SYMBOL_UNITS
        return next((factor for factor in self.factors if single and factor.weights is not None), None)

    def factor(self, table: str) -> Factor:
        return {factor.table: factor for factor in self.factors}[table]

    def lookup(self, table: str) -> Lookup:
        return {each.table: each for each in (*self.factors, *self.vectors)}[table]

    def values(self, latent: str) -> np.ndarray:
        """A latent's value in each cell; 0 throughout where the program has no such latent."""
        values = np.unravel_index(np.arange(self.cells), tuple(self.latents.values()))
        return dict(zip(self.latents, values, strict=True)).get(latent, np.zeros(self.cells, np.int64))

    def cells_in(self, other: "Wiring") -> np.ndarray:
        """The number of each cell in a wiring that has the same latents in another order."""
        return np.ravel_multi_index([*map(self.values, other.latents)], [*other.latents.values()])

    def with_masks_in(self, order: np.ndarray) -> "Wiring":
        """Where new cell c is old cell `order[c]`."""
        factors = (
            each if each.active is None else replace(each, active=each.active[order]) for each in self.factors
        )
        return replace(self, factors=tuple(factors))

    def largest_last(self) -> "Wiring":
        """The same wiring with its cells in another order: torch is slow along a short last axis."""
        latents = dict(sorted(self.latents.items(), key=lambda latent: latent[1]))
        old = replace(self, latents=latents).cells_in(self)
        factors = (replace(each, latents=latents) for each in self.with_masks_in(old).factors)
        vectors = (replace(each, latents=latents) for each in self.vectors)
        return replace(self, latents=latents, factors=tuple(factors), vectors=tuple(vectors))
