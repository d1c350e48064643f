"""Reading a program's wiring by running it on two units."""

from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
import pyro
import torch
from pyro.distributions import Dirichlet, Independent
from pyro.poutine.messenger import Messenger
from pyro.poutine.util import site_is_subsample
from torch import Tensor

from topicmood.inference.structure.wiring import Factor, Wiring
from topicmood.models import SENTIMENTS, Bag, Model, Row, Table
from topicmood.models.simulation import isolated
from topicmood.models.views import PLATE, View
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError

# Outside this range, the float32 arithmetic of the engines is not exact enough.
SMALLEST_PRIOR, LARGEST_PRIOR = 1e-8, 1e12


class FamilyError(InputError):
    """A program does something that an engine cannot follow. The message names the site and the reason."""


def read_wiring(model: Model, corpus: Corpus, topics: int) -> Wiring:
    """The structure and priors of a model on a corpus. No table is drawn, so this is quick at any size."""
    if corpus.unit != model.unit:
        raise InputError(f"The model {model.name} takes {model.unit}, and this corpus holds {corpus.unit}.")
    view = model.view(corpus, subsample=np.zeros(2, np.int64))
    with isolated(0), torch.enable_grad(), pyro.validation_enabled(False), _Probe(view) as probe:
        model(view, topics)
    if "topic" not in probe.latents:
        raise FamilyError(f"The model {model.name} draws no site named 'topic' inside corpus.plate().")
    if not 2 <= probe.latents.get("sentiment", 2) <= len(SENTIMENTS):
        raise FamilyError(
            "Site 'sentiment' must have two values, positive and negative, or a third, neutral."
        )
    factors = tuple(replace(factor, latents=probe.latents) for factor in probe.factors if factor.shape[-1])
    if not any(factor.observed for factor in factors):
        raise FamilyError(f"The model {model.name} observes nothing inside corpus.plate().")
    return Wiring(model.unit, probe.latents, factors, tuple(probe.obstacles))


class _Probe(Messenger):
    """Hands out a stand-in for each draw, and recognises it by identity when it comes back as an argument."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self.latents: dict[str, int] = {}
        self.factors: list[Factor] = []
        self.obstacles: list[str] = []
        self.values: dict[str, Tensor] = {}
        self.priors: dict[str, tuple[np.ndarray, int]] = {}

    def _pyro_sample(self, site: Any) -> None:
        name, distribution = site["name"], site["fn"]
        if site_is_subsample(site):
            return
        if site["infer"].get("_deterministic"):
            self.values[name] = site["value"]
        elif isinstance(distribution, Row | Bag):
            self._unit_site(site)
        elif any(frame.name == PLATE for frame in site["cond_indep_stack"]) and not site["is_observed"]:
            _refuse(
                name, f"is a {type(distribution).__name__}; draw a unit's latents with Row(table, index...)"
            )
        else:
            self._other_site(site)

    def _other_site(self, site: Any) -> None:
        name, distribution = site["name"], site["fn"]
        while isinstance(distribution, Independent):
            distribution = distribution.base_dist
        if site["is_observed"] or not isinstance(distribution, Table | Dirichlet):
            kind = "a factor" if site["infer"].get("is_auxiliary") else f"a {type(distribution).__name__}"
            self.obstacles.append(f"Site {name!r} is {kind}, not a Dirichlet table that can be summed out.")
            if site["value"] is None:
                site["value"] = self.values[name] = site["fn"].sample().float().requires_grad_()
            return
        concentration = distribution.concentration
        # Stand-ins require a gradient, so whatever is computed from one does too.
        stand_in = torch.tensor(1 / max(concentration.shape[-1], 1), requires_grad=True)
        site["value"] = self.values[name] = stand_in.expand(concentration.shape)
        if concentration.requires_grad:
            self.obstacles.append(
                f"Site {name!r} has a prior that depends on another site or on a parameter."
            )
        else:
            self.priors[name] = _compact_prior(name, concentration), getattr(distribution, "refit_every", 0)

    def _unit_site(self, site: Any) -> None:
        name, lookup = site["name"], site["fn"]
        if [frame.name for frame in site["cond_indep_stack"]] != [PLATE]:
            _refuse(name, "must stand inside corpus.plate(), and in no other plate")
        if site["mask"] is not None or not np.allclose(site["scale"], len(self.view) / 2):
            self.obstacles.append(f"Site {name!r} is masked or scaled.")

        index = tuple(self._name_of(each, self._indices()) for each in lookup.index)
        if None in index:
            _refuse(name, "has an index that is not a covariate or an earlier latent, passed unchanged")
        if site["is_observed"]:
            outcome = self._name_of(site["value"], self.view.given)
            if outcome is None or isinstance(lookup, Bag) != (outcome in self.view.corpus.bags):
                _refuse(name, "must observe a bag through Bag, or a covariate through Row, passed unchanged")
        elif isinstance(lookup, Bag):
            _refuse(name, "is a Bag that is not observed; pass obs=unit[name]")
        else:
            outcome, self.latents[name] = name, lookup.table.shape[-1]
            site["value"] = self.values[name] = torch.zeros(2, dtype=torch.long)

        axes = (*map(str, index), outcome)
        if len(set(axes)) < len(axes) or not self.latents.keys().isdisjoint(self.view.given):
            _refuse(name, "uses one name twice among its indices, latents and covariates")
        if "review" in axes and site["is_observed"]:
            _refuse(name, "emits from a table for each review, which says nothing about topics")
        expected = tuple(
            self.latents[axis] if axis in self.latents else self.view.size(axis) for axis in axes
        )
        if tuple(lookup.table.shape) != expected:
            _refuse(
                name, f"needs a table of {' × '.join(axes)}, {expected}, and has {tuple(lookup.table.shape)}"
            )

        table = self._name_of(lookup.table, self.values)
        if table not in self.priors:
            self.obstacles.append(
                f"Site {name!r} reads a table that is computed, not a Dirichlet draw as it is."
            )
        elif any(factor.table == table for factor in self.factors):
            self.obstacles.append(f"Site {name!r} shares the table {table!r} with another site.")
            table = None
        prior, refit_every = self.priors.get(table or "", (None, 0))
        weights = _checked_weights(name, getattr(lookup, "weights", None), expected[-1])
        self.factors.append(
            Factor(table or f"{name}_table", axes[:-1], outcome, expected, {}, prior, weights, refit_every)
        )

    def _indices(self) -> dict[str, Tensor]:
        covariates = {
            name: value for name, value in self.view.given.items() if name not in self.view.corpus.bags
        }
        return covariates | {name: self.values[name] for name in self.latents}

    @staticmethod
    def _name_of(value: object, known: dict[str, Tensor]) -> str | None:
        return next((name for name, candidate in known.items() if candidate is value), None)


def _refuse(site: str, reason: str) -> NoReturn:
    raise FamilyError(f"Site {site!r} {reason}.")


def _compact_prior(site: str, concentration: Tensor) -> np.ndarray:
    prior = concentration[tuple(slice(None) if step else slice(1) for step in concentration.stride())]
    compact = prior.cpu().double().numpy()
    for axis in range(compact.ndim if compact.size else 0):
        if (compact == compact.take([0], axis)).all():
            compact = compact.take([0], axis)
    usable = (compact == 0) | ((compact >= SMALLEST_PRIOR * 0.999) & (compact <= LARGEST_PRIOR))
    if usable.all() and compact.size and compact.any() and not compact.any(-1).all():
        raise InputError(
            f"The prior of {site!r} forbids every outcome in some row, as when all of the reviews' words "
            "are on one side of the lexicon; choose another --model."
        )
    if not usable.all() or (compact.size and not compact.any()):
        raise InputError(
            f"The prior of {site!r} holds {compact[~usable].flat[0] if not usable.all() else 0:g}; "
            f"it must be from {SMALLEST_PRIOR:g} to {LARGEST_PRIOR:g}, with 0 only to forbid some outcomes."
        )
    return compact


def _checked_weights(site: str, weights: Tensor | None, symbols: int) -> np.ndarray | None:
    if weights is None:
        return None
    if (
        weights.requires_grad
        or weights.shape != (symbols,)
        or not (weights.isfinite() & (weights >= 0)).all()
    ):
        _refuse(site, "needs one fixed, finite weight of 0 or more for each symbol")
    return weights.cpu().double().numpy()
