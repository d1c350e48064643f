"""Reading a program's wiring from a run on two units."""

from collections import Counter
from dataclasses import replace
from math import prod
from numbers import Real
from typing import Any

import numpy as np
import torch
from pyro.distributions import Normal
from torch import Tensor

from topicmood.inference.structure.factors import Factor, VectorFactor
from topicmood.inference.structure.priors import checked_prior, checked_weights, compact
from topicmood.inference.structure.probing import Probe
from topicmood.inference.structure.sites import (
    FamilyError,
    by_cell,
    concentration,
    is_deterministic,
    is_scaled,
    parts_of,
    refuse,
    unwrapped,
)
from topicmood.inference.structure.wiring import Site, Wiring
from topicmood.models import Bag, Model, Row, Vector
from topicmood.models.roles import REVIEW, SENTIMENT, SENTIMENTS, TOPIC
from topicmood.models.views import View
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError

#: NUTS takes its steps by a dense matrix of curvatures, which grows with the square of this.
MOST_SAMPLED_NUMBERS = 3_000
_UNITS = 2
MASKED_BY_DATA = "is masked by the units' data; mask by latents only, or drop units with corpus.keep"


def read_wiring(model: Model, corpus: Corpus, topics: int) -> Wiring:
    """The structure and priors of a model on a corpus, at a glance. A fit holds it to the real units too."""
    return wiring_of(model, first_probe(model, corpus, topics))


def first_probe(model: Model, corpus: Corpus, topics: int) -> Probe:
    if corpus.unit != model.unit:
        raise InputError(f"The model {model.name} takes {model.unit}, and this corpus holds {corpus.unit}.")
    return Probe(model, model.view(corpus, subsample=np.zeros(_UNITS, np.int64)), topics)


@torch.enable_grad()
def wiring_of(model: Model, probe: Probe) -> Wiring:
    if TOPIC not in probe.latents:
        raise FamilyError(f"The model {model.name} draws no site named {TOPIC!r} inside corpus.plate().")
    if not 2 <= probe.latents.get(SENTIMENT, 2) <= len(SENTIMENTS):
        refuse(SENTIMENT, "must have two values, positive and negative, or a third, neutral")
    wiring = _Reader(probe).wiring(model.unit)
    if not (wiring.emissions or wiring.vectors or wiring.observed):
        raise FamilyError(f"The model {model.name} observes nothing inside corpus.plate().")
    return _with_axes(wiring, model, probe.view) if wiring.sites else wiring


class _Reader:
    """Sorts a probe's sites. A table is summed out where one site reads it and nothing else depends on it."""

    def __init__(self, probe: Probe) -> None:
        self.probe, self.view = probe, probe.view
        self.drawn = {name: site for name, site in probe.outer.items() if not site["is_observed"]}
        self.lookups = {
            name: site["fn"]
            for name, site in probe.inner.items()
            if type(site["fn"]) in (Row, Bag) and site["fn"].table.shape[-1]
        }
        self.vectors = {name: site["fn"] for name, site in probe.inner.items() if self._is_plain_vector(name)}
        others = [name for name, site in probe.inner.items() if type(site["fn"]) not in (Row, Bag)]
        self.emissions = [name for name in others if name not in self.vectors]

        #: The sites that something other than a table depends on.
        self.entangled = probe.reached(*(probe.log_densities[name] for name in self.emissions))
        for name, site in probe.outer.items():
            if not is_deterministic(site):
                prior = concentration(site)
                self.entangled |= probe.reached(probe.log_densities[name] if prior is None else prior) - {
                    name
                }
        tables = [each.table for each in (*self.lookups.values(), *self.vectors.values())]
        self.readers = Counter(name for table in tables for name in probe.reached(table))
        # A vector whose centres cannot be summed out is an emission like any other.
        for name, vector in list(self.vectors.items()):
            if vector.table.requires_grad and not self._is_summed(vector.table):
                self.emissions.append(name)
                self.entangled |= probe.reached(self.vectors.pop(name).table)

    def wiring(self, unit: str) -> Wiring:
        factors: list[Factor] = []
        for name in self.lookups:
            factors.append(self._factor(name, taken=[each.table for each in factors]))
        vectors = [self._vector(name) for name in self.vectors]
        summed = {each.table for each in (*vectors, *(each for each in factors if each.prior is not None))}
        continuous = [
            Site(name, tuple(site["value"].shape), (), self._is_conjugate(name))
            for name, site in self.drawn.items()
            if name not in summed and (concentration(site) is None or self._is_used(name))
        ]
        # What is computed from a summed table has no value to report.
        known = {site.name for site in continuous} | self.probe.parameters.keys()
        shapes = {
            name: tuple(site["value"].shape)
            for name, site in self.probe.outer.items()
            if is_deterministic(site) and self.probe.reached(site["value"]) <= known
        }
        shapes |= {name: tuple(value.shape) for name, value in self.probe.parameters.items()}
        shapes |= {each.source: each.shape for each in factors if each.from_program}
        derived = [Site(name, shape, ()) for name, shape in shapes.items() if name not in self.drawn]
        return Wiring(
            unit,
            self.probe.latents,
            tuple(factors),
            tuple(vectors),
            tuple(self.emissions),
            tuple(continuous),
            tuple(derived),
            tuple(sorted(self.view.asked)),
            self._obstacles(continuous),
        )

    def _is_used(self, name: str) -> bool:
        return name in self.entangled or name in self.readers

    def _is_summed(self, table: Tensor) -> bool:
        name = self.probe.name_of(table)
        return name in self.drawn and self.readers[name] == 1 and name not in self.entangled

    def _is_plain_vector(self, name: str) -> bool:
        site = self.probe.inner[name]
        if type(site["fn"]) is not Vector or site["mask"] is not None or is_scaled(site, self.view):
            return False
        *index, outcome = self.probe.row_names(name)
        vector, centres = site["fn"], self.drawn.get(self.probe.name_of(site["fn"].table) or "")
        return (
            isinstance(vector.spread, Real)
            and outcome in self.view.corpus.vectors
            and len(set(index)) == len(index)
            and vector.table.shape == (*map(self.probe.latents.get, index), self.view.size(outcome))
            and (centres is None or _is_fixed_normal(centres, self.view))
        )

    def _vector(self, name: str) -> VectorFactor:
        vector, (*index, outcome) = self.vectors[name], map(str, self.probe.row_names(name))
        table, shape = self.probe.name_of(vector.table), tuple(vector.table.shape)
        prior = unwrapped(self.drawn[table]) if table in self.drawn else None
        mean, scale = (vector.table, torch.zeros(())) if prior is None else (prior.loc, prior.scale)
        points = self.view.corpus.vectors[outcome]
        origin = points[:: len(points) // 1_000 + 1].mean(0, dtype=float)
        if not (vector.spread > 0 and mean.isfinite().all() and np.isfinite(points).all()):
            refuse(name, "needs a spread over 0, and finite centres and vectors")
        return VectorFactor(
            site=name,
            table=table or f"{name}_table",
            index=tuple(index),
            outcome=outcome,
            shape=shape,
            latents=self.probe.latents,
            mean=mean.expand(shape).cpu().double().numpy(),
            scale=scale.expand(shape).cpu().double().numpy(),
            spread=float(vector.spread),
            origin=origin,
        )

    def _factor(self, name: str, taken: list[str]) -> Factor:
        lookup, axes = self.lookups[name], self._axes(name)
        table = self.probe.name_of(lookup.table)
        factor = Factor(
            site=name,
            table=f"{name}_table" if table is None or table in taken else table,
            index=axes[:-1],
            outcome=axes[-1],
            shape=tuple(lookup.table.shape),
            latents=self.probe.latents,
            prior=None,
            weights=checked_weights(name, getattr(lookup, "weights", None), lookup.table.shape[-1]),
            active=self._active(name),
        )
        prior = concentration(self.drawn[factor.table]) if self._is_summed(lookup.table) else None
        if prior is None:
            if any(getattr(unwrapped(self.drawn[each]), "refit_every", 0) for each in self._drawn_in(lookup)):
                refuse(
                    name, "reads a table with refit_every, which only a table that one site reads can have"
                )
            return factor
        site = self.drawn[factor.table]
        if site["mask"] is not None or is_scaled(site, self.view):
            refuse(factor.table, "is a table, and cannot be masked or scaled")
        refit_every = int(getattr(unwrapped(site), "refit_every", 0))
        factor = replace(factor, prior_moves=prior.requires_grad, refit_every=refit_every)
        return replace(factor, prior=checked_prior(factor, compact(prior)))

    def _drawn_in(self, lookup: Any) -> set[str]:
        return self.probe.reached(lookup.table) & self.drawn.keys()

    def _axes(self, name: str) -> tuple[str, ...]:
        site, latents, corpus = self.probe.inner[name], self.probe.latents, self.view.corpus
        *index, outcome = self.probe.row_names(name)
        if None in index:
            refuse(name, "has an index that is not a covariate or an earlier latent, passed unchanged")
        if site["is_observed"] and (
            outcome not in self.view.given.keys() - corpus.vectors.keys()
            or isinstance(site["fn"], Bag) != (outcome in corpus.bags)
        ):
            refuse(name, "must observe a bag through Bag, or a covariate through Row, passed unchanged")
        axes = tuple(map(str, (*index, outcome)))
        if len(set(axes)) < len(axes) or not latents.keys().isdisjoint(self.view.given):
            refuse(name, "uses one name twice among its indices, latents and covariates")
        if REVIEW in axes and site["is_observed"]:
            refuse(name, "emits from a table for each review, which says nothing about topics")
        expected = tuple(latents[axis] if axis in latents else self.view.size(axis) for axis in axes)
        if (shape := tuple(site["fn"].table.shape)) != expected:
            refuse(name, f"needs a table of {' × '.join(axes)}, {expected}, and has {shape}")
        return axes

    def _active(self, name: str) -> np.ndarray | None:
        site = self.probe.inner[name]
        if is_scaled(site, self.view):
            refuse(name, "is scaled; give a Bag weights instead")
        if site["mask"] is None:
            return None
        mask = torch.as_tensor(site["mask"])
        if mask.shape[-1:] == (_UNITS,):
            refuse(name, MASKED_BY_DATA)
        if getattr(site["fn"], "weights", None) is not None:
            refuse(name, "cannot have both weights and a mask")
        return by_cell(name, mask, self.probe.latents, 1)[0].cpu().numpy()

    def _is_conjugate(self, name: str) -> bool:
        """Where the tables are products of its entries, each entry's log has a whole number as its slope."""
        site = self.drawn[name]
        prior = concentration(site)
        if prior is None or prior.requires_grad or name in self.entangled:
            return False
        if site["mask"] is not None or is_scaled(site, self.view):
            return False
        tables = [parts_of(each) for each in self.lookups.values() if name in self._drawn_in(each)]
        logs = sum(table.where(table > 0, 1.0).log().sum() for table in tables)
        (slopes,) = torch.autograd.grad(logs, site["value"], retain_graph=True)  # type: ignore[arg-type]
        uses = slopes * site["value"].detach()
        return torch.allclose(uses, uses.round(), rtol=1e-4, atol=1e-4) and bool((uses.round() >= 0).all())

    def _obstacles(self, continuous: list[Site]) -> tuple[str, ...]:
        found = [f"Site {name!r} is a parameter, with no prior to sample." for name in self.probe.parameters]
        sampled = {site.name: prod(site.shape) for site in continuous if not site.conjugate}
        for name in sampled:
            if (prior := concentration(self.drawn[name])) is not None and not prior.all():
                found.append(f"Site {name!r} is a table with zeros that cannot be summed out.")
        if sum(sampled.values()) > MOST_SAMPLED_NUMBERS:
            name = max(sampled, key=sampled.__getitem__)
            found.append(
                f"Site {name!r} has {sampled[name]:,} numbers that cannot be summed out, and all such sites "
                f"together may have {MOST_SAMPLED_NUMBERS:,}."
            )
        return tuple(found)


def _is_fixed_normal(site: Any, view: View) -> bool:
    prior = unwrapped(site)
    plain = type(prior) is Normal and site["mask"] is None and not is_scaled(site, view)
    return plain and not (prior.loc.requires_grad or prior.scale.requires_grad)


def _with_axes(wiring: Wiring, model: Model, view: View) -> Wiring:
    """Name each site's axes. One runs over topics if it grows with them; any other is told by its size."""
    topics = wiring.latents[TOPIC]
    try:
        values = Probe(model, view.of(view.subsample), topics + 1).values
    except (ValueError, RuntimeError, IndexError, AssertionError):  # The program takes one number of topics.
        values = {}
    sizes = {name: view.size(name) for name in wiring.columns} | wiring.latents
    tables = {factor.source: factor.axes for factor in wiring.factors}

    def axes_of(site: Site) -> tuple[str | None, ...]:
        axes: list[str | None] = []
        for position, size in enumerate(site.shape):
            names = [name for name in sizes if sizes[name] == size]
            if site.name in values and values[site.name].ndim == len(site.shape):
                grows = (size, values[site.name].shape[position]) == (topics, topics + 1)
                names = [TOPIC] if grows else [name for name in names if name != TOPIC]
            axes.append(names[0] if len(names) == 1 else None)
        return tuple(axis if axes.count(axis) == 1 else None for axis in axes)

    def named(sites: tuple[Site, ...]) -> tuple[Site, ...]:
        return tuple(site._replace(axes=tables.get(site.name) or axes_of(site)) for site in sites)

    return replace(wiring, continuous=named(wiring.continuous), derived=named(wiring.derived))
