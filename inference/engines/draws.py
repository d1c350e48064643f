"""What a run keeps of each draw."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod

import numpy as np

from topicmood.inference.structure.factors import Factor
from topicmood.inference.structure.symmetry import relabelled_site
from topicmood.inference.structure.wiring import Site, Wiring
from topicmood.models.roles import TERM
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError

_FEWEST_SYMBOLS, _MOST_SYMBOLS = 10, 100
# A larger table or site has draws only on request, and one past the last none at all.
_USUAL_ENTRIES, _USUAL_NUMBERS, _MOST_ENTRIES = 20_000, 50_000, 2_000_000


@dataclass(frozen=True)
class Kept:
    """What gets draws.

    Attributes:
        factors, sites: The Dirichlet tables, and the other sites.
        places: For each long axis, the positions along it that are kept.
    """

    factors: tuple[Factor, ...]
    sites: tuple[Site, ...]
    places: dict[str, np.ndarray]

    @classmethod
    def of(
        cls, wiring: Wiring, corpus: Corpus, tables: Collection[str] = (), terms: Sequence[str] | None = None
    ) -> "Kept":
        """The small tables and sites, and those named in `tables`; of `terms`, or else of the commonest."""
        count = int(np.clip(_USUAL_ENTRIES // wiring.cells, _FEWEST_SYMBOLS, _MOST_SYMBOLS))
        bags = [name for name in wiring.columns if name in corpus.bags]
        places = {name: np.argsort(-corpus.bags[name].frequencies, kind="stable")[:count] for name in bags}
        if terms is not None:
            places[TERM] = corpus.labels(TERM).get_indexer(list(dict.fromkeys(terms)))
            if isinstance(terms, str) or (places[TERM] < 0).any():
                raise InputError(f"`drawn_terms` must list terms of the corpus, and {terms!r} does not.")

        def size(axes: Sequence[str | None], shape: Sequence[int]) -> int:
            return prod(len(places.get(str(axis), range(n))) for axis, n in zip(axes, shape, strict=True))

        dirichlet = [each for each in wiring.factors if each.prior is not None]
        sizes = {site.name: size(site.axes, site.shape) for site in wiring.sites}
        for each in dirichlet:
            sizes[each.table] = size([*each.covariates, each.outcome], each.line_shape) * wiring.cells
        for name in tables:
            if sizes.get(name, np.inf) > _MOST_ENTRIES:
                raise InputError(
                    f"`drawn_tables` takes tables of up to {_MOST_ENTRIES:,} entries, and {name!r} is none; "
                    f"the model has {', '.join(sizes)}."
                )
        wanted = {*tables, *(each.table for each in dirichlet if each.outcome == TERM and terms is not None)}
        factors = [
            each
            for each in dirichlet
            if each.table in wanted or (not each.local and sizes[each.table] <= _USUAL_ENTRIES)
        ]
        sources = {each.source for each in wiring.factors if each.local} - {
            each.name for each in wiring.continuous
        }
        sites = [
            each
            for each in wiring.sites
            if each.name in wanted or (each.name not in sources and sizes[each.name] <= _USUAL_NUMBERS)
        ]
        return cls(tuple(factors), tuple(sites), places)

    def shape(self, factor: Factor) -> tuple[int, ...]:
        """Of what `counts` makes of a factor's lines."""
        symbols = len(self.places[factor.outcome]) + 1 if factor.outcome in self.places else factor.symbols
        return (*factor.line_shape[:-1], symbols, prod(factor.latents.values()))

    def counts(self, factor: Factor, lines: np.ndarray) -> np.ndarray:
        """Lines with the other symbols lumped, which leaves the posterior of the kept ones exact."""
        if factor.outcome not in self.places:
            return lines.astype(np.float32)
        kept = lines[..., self.places[factor.outcome], :]
        rest = lines.sum(-2, keepdims=True) - kept.sum(-2, keepdims=True)
        return np.concatenate([kept, rest.clip(0)], -2, dtype=np.float32)

    def part(self, site: Site, values: np.ndarray) -> np.ndarray:
        for position, axis in enumerate(site.axes):
            values = values.take(self.places[axis], position) if axis in self.places else values
        return values


@dataclass
class SiteDraws:
    """The mean of each of a wiring's sites, and the draws of those that are kept, with the draw first."""

    means: dict[str, np.ndarray] = field(default_factory=dict)
    draws: dict[str, np.ndarray] = field(default_factory=dict)

    def keep(self, kept: Kept, values: Mapping[str, np.ndarray], draw: int, draws: int) -> None:
        for name, value in values.items():
            self.means.setdefault(name, np.zeros(value.shape, np.float32))[...] += value / draws
        for site in kept.sites:
            part = kept.part(site, values[site.name])
            self.draws.setdefault(site.name, np.zeros((draws, *part.shape), np.float32))[draw] = part

    def relabelled(self, wiring: Wiring, order: np.ndarray) -> "SiteDraws":
        def moved(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
            sites = [site for site in wiring.sites if site.name in arrays]
            return {site.name: relabelled_site(arrays[site.name], site, wiring, order) for site in sites}

        return SiteDraws(moved(self.means), moved(self.draws))
