"""The distributions that models are written in: `Table`, and `Row`, `Bag` and `Vector`, which read one."""

from math import log, pi
from typing import ClassVar

import numpy as np
import torch
from pyro.distributions import TorchDistribution
from torch import Tensor
from torch.distributions import Gamma, constraints

#: Fills the short bags of a batch up to the longest.
PADDING = -1


class Table(TorchDistribution):
    """A table whose rows, along its last axis, are independent Dirichlet draws.

    Unlike torch's Dirichlet it is right at tiny concentrations, and a concentration of 0 forbids an outcome.

    Args:
        concentration: A number, or a tensor that broadcasts to `shape`.
        refit_every: Gibbs re-estimates the concentration after this many sweeps, again and again, while it
            warms up. All values of the table's covariates share the estimate.
    """

    arg_constraints: ClassVar[dict] = {}
    has_rsample = True

    def __init__(self, concentration: float | Tensor, *shape: int, refit_every: int = 0) -> None:
        self.concentration = (torch.as_tensor(concentration) * 1.0).expand(shape)
        self.refit_every = refit_every
        super().__init__(torch.Size(), torch.Size(shape), validate_args=False)

    @property
    def support(self) -> constraints.Constraint:
        return constraints.independent(constraints.simplex, len(self.event_shape) - 1)

    def rsample(self, sample_shape: torch.Size | tuple[int, ...] = ()) -> Tensor:  # type: ignore[override]
        # Gamma(a) is Gamma(a + 1) · U^(1/a), whose logarithm does not underflow.
        concentration = self.concentration.expand(*sample_shape, *self.event_shape)
        allowed = concentration > 0
        boosted = Gamma(concentration + 1, 1.0, validate_args=False).rsample()
        logs = boosted.log() + torch.log1p(-torch.rand_like(boosted)) / concentration.where(allowed, 1.0)
        rows = logs.masked_fill(~allowed, -torch.inf).softmax(-1)
        return rows.clamp(min=torch.finfo(rows.dtype).tiny) * allowed

    def log_prob(self, value: Tensor) -> Tensor:
        allowed = self.concentration > 0
        concentration = self.concentration.where(allowed, 1.0)
        entries = torch.xlogy(concentration - 1, value.where(allowed, 1.0)) - concentration.lgamma()
        rows = entries.sum(-1) + self.concentration.sum(-1).lgamma()
        return rows.reshape(*value.shape[: -len(self.event_shape)], -1).sum(-1)


class _Lookup(TorchDistribution):
    """Holds a table and a row index without gathering the rows, which would take units × vocabulary."""

    arg_constraints: ClassVar[dict] = {}

    def __init__(self, table: Tensor, index: tuple[Tensor, ...], event_shape: tuple[int, ...]) -> None:
        self.table, self.index = table, index
        # Pyro puts axes before a table's own for parallel draws, and each draw reads its own table.
        draws = table.shape[: max(table.ndim - len(index) - 1, 0)]
        of_draws = torch.meshgrid(*map(torch.arange, draws), indexing="ij") if draws else ()
        self._rows = (*of_draws, *map(torch.as_tensor, index))
        batch_shape = np.broadcast_shapes(*(each.shape for each in self._rows))
        super().__init__(torch.Size(batch_shape), torch.Size(event_shape), validate_args=False)

    def expand(self, batch_shape: torch.Size, _instance: None = None) -> "_Lookup":  # type: ignore[override]
        expanded = object.__new__(type(self))
        expanded.__dict__.update(self.__dict__, _batch_shape=torch.Size(batch_shape))
        return expanded

    def draw(self, shape: tuple[int, ...]) -> Tensor:
        """Outcomes of `shape`, which ends with the batch shape, by bisection in each row's running sum."""
        running = self.table.detach().double().cumsum(-1)
        rows: tuple = (*self._rows, ...)
        target = torch.rand(shape, dtype=running.dtype, device=running.device) * running[..., -1][rows]
        low = torch.zeros(shape, dtype=torch.long, device=running.device)
        high = low + running.shape[-1] - 1
        for _ in range(running.shape[-1].bit_length()):
            middle = (low + high) // 2
            beyond = running[(*self._rows, middle)] <= target
            low, high = torch.where(beyond, middle + 1, low).minimum(high), torch.where(beyond, high, middle)
        return low

    def _log_at(self, index: tuple[Tensor, ...]) -> Tensor:
        entries = self.table[index]
        # Two steps, so that a forbidden outcome has a gradient of 0 and not NaN.
        return entries.where(entries > 0, 1.0).log().masked_fill(entries <= 0, -torch.inf)


class Row(_Lookup):
    """One outcome from the row `table[index]`. Each index is a covariate or an earlier latent."""

    has_enumerate_support = True

    def __init__(self, table: Tensor, *index: Tensor) -> None:
        super().__init__(table, index, ())

    @property
    def support(self) -> constraints.Constraint:
        return constraints.integer_interval(0, self.table.shape[-1] - 1)

    def sample(self, sample_shape: torch.Size | tuple[int, ...] = ()) -> Tensor:  # type: ignore[override]
        return self.draw((*sample_shape, *self.batch_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        logs = self._log_at((*self._rows, value))
        return logs.expand(np.broadcast_shapes(logs.shape, self.batch_shape))

    def enumerate_support(self, expand: bool = True) -> Tensor:
        values = torch.arange(self.table.shape[-1], device=self.table.device)
        values = values.reshape(-1, *(1 for _ in self.batch_shape))
        return values.expand(-1, *self.batch_shape) if expand else values


class Bag(_Lookup):
    """Any number of symbols, each from the row `table[index]`. A value is padded on the right with -1.

    Args:
        weights: What each symbol of the vocabulary counts for. A unit that is a single word or pair counts
            with its symbol's weight in every table.
        switch: Lets each symbol choose among several tables for itself. `table` then has one more axis before
            the last, and `switch[index]` gives the chances along it.

    Attributes:
        parts: With a switch, the chance of each choice and symbol together. `table` is their sum.
    """

    support = constraints.independent(constraints.integer_interval(PADDING, 2**31 - 1), 1)

    def __init__(
        self, table: Tensor, *index: Tensor, weights: Tensor | None = None, switch: Tensor | None = None
    ) -> None:
        self.weights = weights
        self.parts = None if switch is None else table * switch.unsqueeze(-1)
        super().__init__(table if self.parts is None else self.parts.sum(-2), index, (1,))

    def sample(self, sample_shape: torch.Size | tuple[int, ...] = ()) -> Tensor:  # type: ignore[override]
        """Bags of one symbol. A bag's length is not part of the model; `simulate` takes it from a corpus."""
        return self.draw((*sample_shape, *self.batch_shape)).unsqueeze(-1)

    def log_prob(self, value: Tensor) -> Tensor:
        index = list(self._rows)
        if value.ndim != 2 or value.shape[1] == 1:
            logs = self._log_of([each.unsqueeze(-1) for each in index], value.clamp(min=0))
            return logs.masked_fill(value == PADDING, 0.0).sum(-1)
        # One long bag makes a batch nearly all padding, so only the real symbols are looked up.
        value = value.expand(np.broadcast_shapes(value.shape[:1], self.batch_shape[-1:])[0], -1)
        unit, place = (value != PADDING).nonzero(as_tuple=True)
        index = [each[..., unit] if each.shape[-1:] == value.shape[:1] else each for each in index]
        logs = self._log_of(index, value[unit, place])
        return logs.new_zeros(*logs.shape[:-1], len(value)).index_add(-1, unit, logs)

    def _log_of(self, index: list[Tensor], symbols: Tensor) -> Tensor:
        logs = self._log_at((*index, symbols))
        return logs if self.weights is None else logs * self.weights[symbols]


class Vector(_Lookup):
    """A point that is normal about the row `centres[index]`, with the same `spread` in every direction.

    It is `Normal(centres[index], spread).to_event(1)`, in a form that the engines fit by sums alone where
    the centres are a constant or one draw from a Normal.
    """

    support = constraints.real_vector

    def __init__(self, centres: Tensor, *index: Tensor, spread: float | Tensor) -> None:
        self.spread = spread
        super().__init__(centres, index, (centres.shape[-1],))

    def sample(self, sample_shape: torch.Size | tuple[int, ...] = ()) -> Tensor:  # type: ignore[override]
        return (self.table[self._rows] + self.spread * torch.randn(self.shape(sample_shape))).detach()

    def log_prob(self, value: Tensor) -> Tensor:
        spread = torch.as_tensor(self.spread)
        squares = ((value - self.table[self._rows]) / spread).square()
        return -(squares / 2 + spread.log() + log(2 * pi) / 2).sum(-1)
