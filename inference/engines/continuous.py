"""Drawing a program's continuous sites, given where its units lie.

Those sites reach the units in three ways: they set a table's prior, a table itself, or an emission. Given the
counts, the first has a Dirichlet-multinomial likelihood and the second a multinomial one, so only emissions
need the program to see the units.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.distributions import biject_to

from topicmood.inference.engines.nuts import Nuts
from topicmood.inference.structure.emissions import BoundProgram, Values
from topicmood.inference.structure.factors import Factor
from topicmood.inference.structure.probing import Probe
from topicmood.inference.structure.sites import concentration, parts_of
from topicmood.inference.structure.tracing import Tracer
from topicmood.models import Table
from topicmood.models.simulation import isolated


class Counts:
    """A table's counts, of which the likelihoods need only those above 0."""

    def __init__(self, table: np.ndarray) -> None:
        flat = table.ravel()
        entries, totals = np.flatnonzero(flat > 0), table.sum(-1).ravel()
        self.entries, self.counts = torch.from_numpy(entries), torch.from_numpy(flat[entries].astype(float))
        self.totals = torch.from_numpy(totals.astype(float))

    def given_table(self, table: Tensor) -> Tensor:
        return self.counts @ table.take(self.entries).double().clamp(min=1e-300).log()

    def given_prior(self, prior: Tensor) -> Tensor:
        """With the table summed out."""
        entries, rows = prior.take(self.entries).double(), prior.sum(-1).ravel().double()
        above = (entries + self.counts).lgamma() - entries.lgamma()
        return above.sum() - ((rows + self.totals).lgamma() - rows.lgamma()).sum()


@dataclass
class ContinuousState:
    """One chain's values, and how NUTS steps among them, as arrays that a checkpoint can hold."""

    values: dict[str, np.ndarray] = field(default_factory=dict)
    nuts: dict[str, np.ndarray] = field(default_factory=dict)


class Continuous:
    """The sites that one chain cannot sum out. A conjugate table is drawn exactly, and the rest by NUTS."""

    def __init__(self, program: BoundProgram, seed: int, state: ContinuousState | None = None) -> None:
        self.program, self.wiring, self.seed = program, program.wiring, seed
        probe = Probe(program.model, program.view.of(np.zeros(1, np.int64)), program.topics, salt=seed)
        self.conjugate = {
            site.name: torch.as_tensor(concentration(probe.outer[site.name]))
            for site in self.wiring.continuous
            if site.conjugate
        }
        self.sampled = [site.name for site in self.wiring.continuous if not site.conjugate]
        self.state = state or ContinuousState()
        for site in self.wiring.continuous:
            self.state.values.setdefault(site.name, _start(probe, site.name))
        self.supports = {name: probe.outer[name]["fn"].support for name in self.sampled}
        self.summed_out = 0.0

    @property
    def values(self) -> dict[str, Tensor]:
        return {name: torch.from_numpy(value) for name, value in self.state.values.items()}

    def draw_tables(self, counts: Mapping[str, np.ndarray], step: int, *, exactly: bool = True) -> None:
        """Draw the conjugate tables or, early on, take their means, which hold no unit where it started."""
        if not self.conjugate:
            return
        with isolated(self._seed(step, 0)), torch.enable_grad():
            tables = {name: self.values[name].requires_grad_() for name in self.conjugate}
            run, random = self.program.run(self.values | tables), np.random.default_rng(self._seed(step, 1))
            logs = sum(
                _of_parts(run, factor, counts[factor.table], random)
                for factor in self.wiring.factors
                if factor.prior is None
            )
            # The likelihood is a product of the entries, so its slopes in their logarithms are their counts.
            slopes = torch.autograd.grad(torch.as_tensor(logs), list(tables.values()))
            self.summed_out = 0.0
            for (name, table), slope in zip(tables.items(), slopes, strict=True):
                own, prior = slope * table.detach(), self.conjugate[name]
                mass = own + prior
                drawn = Table(mass, *mass.shape).sample() if exactly else mass / mass.sum(-1, keepdim=True)
                self.state.values[name] = drawn.numpy()
                self.summed_out += float(
                    Counts(own.numpy()).given_prior(prior) - Counts(own.numpy()).given_table(drawn)
                )

    def draw_others(
        self, counts: Mapping[str, np.ndarray], cells: np.ndarray, step: int, *, tuning: bool
    ) -> None:
        if not self.sampled:
            return
        density, values = self._density(counts, cells), self.values
        free = {name: biject_to(support) for name, support in self.supports.items()}
        start = {name: free[name].inv(values[name]) for name in self.sampled}

        def constrained(point: Tensor) -> tuple[dict[str, Tensor], Tensor | float]:
            pieces = point.to(torch.get_default_dtype()).split([each.numel() for each in start.values()])
            inner = {name: piece.view(start[name].shape) for name, piece in zip(start, pieces, strict=True)}
            found = {name: free[name](each) for name, each in inner.items()}
            return found, sum(
                free[name].log_abs_det_jacobian(inner[name], found[name]).sum() for name in found
            )

        def energy(point: Tensor) -> Tensor:
            found, stretch = constrained(point)
            return -density(values | found) - stretch

        with isolated(self._seed(step, 2)), torch.enable_grad():
            point = torch.cat([each.ravel() for each in start.values()]).double()
            point = Nuts(self.state.nuts).step(energy, point, tuning=tuning)
        self.state.values |= {name: value.numpy() for name, value in constrained(point)[0].items()}

    def log_density(self, counts: Mapping[str, np.ndarray], cells: np.ndarray) -> float:
        """What these sites, and the tables, priors and emissions that they set, add to the log joint."""
        with torch.no_grad():
            return float(self._density(counts, cells)(self.values)) + self.summed_out

    def _density(self, counts: Mapping[str, np.ndarray], cells: np.ndarray) -> Callable[[Values], Tensor]:
        factors = {
            each.table: Counts(counts[each.table]) for each in self.wiring.factors if each.from_program
        }

        def density(values: Values) -> Tensor:
            run = self.program.run(values)
            terms = [logs.double().sum() for name, logs in run.log_densities.items() if name in run.outer]
            if self.wiring.emissions:
                terms.append(self.program.emitted(values, cells))
            for name, own in factors.items():
                factor = self.wiring.factor(name)
                terms.append((own.given_prior if factor.prior_moves else own.given_table)(run.table(factor)))
            return sum(terms, torch.zeros((), dtype=torch.float64))

        return density

    def _seed(self, step: int, use: int) -> int:
        return int(np.random.SeedSequence([self.seed, step, use]).generate_state(1)[0])


def _start(probe: Probe, name: str) -> np.ndarray:
    value, prior = probe.values[name].detach(), concentration(probe.outer[name])
    if prior is not None:
        value = prior.detach() / prior.detach().sum(-1, keepdim=True)
    return value.numpy().copy()


def _of_parts(run: Tracer, factor: Factor, counts: np.ndarray, random: np.random.Generator) -> Tensor:
    """The log likelihood of a computed table's counts, once each symbol has drawn any switch."""
    lookup = run.inner[factor.site]["fn"]
    parts = parts_of(lookup)
    if parts is not lookup.table:
        used = counts > 0
        chances = np.moveaxis(parts.detach().numpy(), -2, -1)[used].astype(float) + 1e-300
        shared_out = np.zeros((*counts.shape, parts.shape[-2]), np.float32)
        shared_out[used] = random.multinomial(
            counts[used].round().astype(int), chances / chances.sum(1, keepdims=True)
        )
        counts = np.moveaxis(shared_out, -1, -2)
    return Counts(counts).given_table(parts)
