"""Running a program on stand-ins, to see what each of its sites does."""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from topicmood.inference.structure.sites import concentration, enumerated, in_plate, is_scaled, refuse
from topicmood.inference.structure.tracing import Tracer
from topicmood.models import Bag, Model, Row
from topicmood.models.views import View

_DRAWS_FOR_A_MEDIAN, _MOST_NUMBERS_FOR_A_MEDIAN = 15, 100_000


class Probe(Tracer):
    """One run of a program. No table is drawn, so it is quick at any size.

    A stand-in is known again by its identity. It requires a gradient, so that whatever is computed from it
    can be traced back to it.

    Args:
        given: unit × latent, each unit's values; by default every unit takes all of them at once.
        salt: Another gives other stand-ins.

    Attributes:
        latents: The number of values of each site that a `Row` draws.
    """

    def __init__(
        self, model: Model, view: View, topics: int, given: np.ndarray | None = None, salt: int = 0
    ) -> None:
        super().__init__(view)
        self.latents: dict[str, int] = {}
        self._given, self._random = given, np.random.default_rng(salt)
        self._leaves: dict[Tensor, str] = {}
        with torch.enable_grad(), self.running():
            model(view, topics)
        for name, site in self.inner.items():
            if len(site["cond_indep_stack"]) > 1:
                refuse(
                    name, "must stand in corpus.plate() and no other plate; use .to_event() for its own axes"
                )
        for name, value in self.parameters.items():
            self._leaves |= dict.fromkeys(_leaves_of(value), name)

    def name_of(self, value: object) -> str | None:
        """The site whose value this very tensor is, or else the covariate, bag or vector."""
        known = [(name, site["value"]) for name, site in self.outer.items()]
        known += [(name, self.inner[name]["value"]) for name in self.latents]
        return next((name for name, each in [*known, *self.view.given.items()] if each is value), None)

    def row_names(self, site: str) -> tuple[str | None, ...]:
        """The covariate or latent that each index of a lookup is, and then what it draws or observes."""
        corpus, lookup = self.view.corpus, self.inner[site]
        no_index = corpus.bags.keys() | corpus.vectors.keys() | self.outer.keys()
        index = [self.name_of(each) for each in lookup["fn"].index]
        return (*(None if each in no_index else each for each in index), self.name_of(lookup["value"]))

    def reached(self, *values: Tensor) -> set[str]:
        """The drawn sites and parameters that these were computed from."""
        return {self._leaves[leaf] for value in values for leaf in _leaves_of(value) if leaf in self._leaves}

    def scores(self, site: Any) -> bool:
        return type(site["fn"]) not in (Row, Bag) if in_plate(site) else concentration(site) is None

    def value_for(self, site: Any) -> Tensor:
        return self._latent(site) if in_plate(site) else self._stand_in(site)

    def _latent(self, site: Any) -> Tensor:
        name, position = site["name"], len(self.latents)
        if isinstance(site["fn"], Bag):
            refuse(name, "is a Bag that is not observed; pass obs=unit[name]")
        if type(site["fn"]) is not Row:
            refuse(name, f"is a {type(site['fn']).__name__}; draw a unit's latents with Row(table, index...)")
        if site["value"] is not None or site["mask"] is not None or is_scaled(site, self.view):
            refuse(name, "is a latent, and cannot be masked, scaled or replayed")
        size = self.latents[name] = site["fn"].table.shape[-1]
        if self._given is None:
            return enumerated(position, size)
        if position >= self._given.shape[1]:
            refuse(name, "is drawn for some units and not for others")
        return torch.tensor(self._given[:, position])

    def _stand_in(self, site: Any) -> Tensor:
        name, shape = site["name"], site["fn"].shape()
        if isinstance(site["fn"], Row | Bag):
            refuse(name, "must stand inside corpus.plate()")
        if site["fn"].support.is_discrete:
            refuse(name, "is discrete; only a unit's latents, drawn by Row, may be")
        if site["value"] is not None:
            refuse(name, "is replayed; fix a value with obs= or as a constant")
        if concentration(site) is None:
            leaf = typical_draw(site["fn"], int(self._random.integers(2**31))).requires_grad_()
            self._leaves[leaf] = name
            return leaf.clone()
        # Entries that differ along every axis, from as many numbers as the axes are long.
        numbers = self._random.uniform(0.5, 1.5, sum(shape) + 1) / max(shape[-1], 1)
        leaf = torch.tensor(numbers, dtype=torch.get_default_dtype(), requires_grad=True)
        self._leaves[leaf] = name
        return leaf.clone().as_strided(shape, [1] * len(shape))


def typical_draw(distribution: Any, seed: int) -> Tensor:
    """A random value from the middle of a distribution, since one from a wide prior may overflow."""
    free = torch.distributions.biject_to(distribution.support)
    draws = _DRAWS_FOR_A_MEDIAN if prod(distribution.shape()) < _MOST_NUMBERS_FOR_A_MEDIAN else 1
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed)
        return free(free.inv(distribution.sample((draws,))).median(0).values).detach()


def _leaves_of(value: Tensor) -> Iterator[Tensor]:
    if value.is_leaf and value.requires_grad:
        yield value
    waiting: list[Any] = [value.grad_fn]
    seen = {None}
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
            if hasattr(node, "variable"):
                yield node.variable
