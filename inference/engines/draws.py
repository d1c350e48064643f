"""What a run keeps of each draw."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod

import numpy as np

from topicmood.inference.structure.factors import Factor
from topicmood.inference.structure.symmetry import relabelled_site
from topicmood.inference.structure.wiring import Wiring
from topicmood.models.roles import REVIEW

#: Draws are kept of this many symbols of a vocabulary, the first and so the commonest, or reviews.
DRAWN_SYMBOLS = 100
# A larger table or site has no draws.
_MOST_DRAWN_ENTRIES, _MOST_DRAWN_NUMBERS = 20_000, 50_000


def drawn_factors(wiring: Wiring) -> list[Factor]:
    """The Dirichlet tables that are small enough to keep draws of."""
    return [
        factor
        for factor in wiring.shared
        if factor.prior is not None
        and prod(factor.line_shape[:-1]) * min(factor.symbols, DRAWN_SYMBOLS) * wiring.cells
        <= _MOST_DRAWN_ENTRIES
    ]


def drawn_shape(factor: Factor) -> tuple[int, ...]:
    """Of what `drawn_counts` makes of a factor's lines."""
    return (*factor.line_shape[:-1], min(factor.symbols, DRAWN_SYMBOLS + 1), prod(factor.latents.values()))


def drawn_counts(lines: np.ndarray) -> np.ndarray:
    """Lines with the symbols past `DRAWN_SYMBOLS` lumped, which leaves the others' posterior exact."""
    if lines.shape[-2] <= DRAWN_SYMBOLS:
        return lines.astype(np.float32)
    rest = lines[..., DRAWN_SYMBOLS:, :].sum(-2, keepdims=True)
    return np.concatenate([lines[..., :DRAWN_SYMBOLS, :], rest], -2, dtype=np.float32)


@dataclass
class SiteDraws:
    """The mean of each of a wiring's sites, and its draws, with the draw first."""

    means: dict[str, np.ndarray] = field(default_factory=dict)
    draws: dict[str, np.ndarray] = field(default_factory=dict)

    def keep(self, wiring: Wiring, values: Mapping[str, np.ndarray], draw: int, draws: int) -> None:
        long_axes = {REVIEW, *wiring.observed}
        for name, shape, axes, _ in wiring.sites:
            self.means.setdefault(name, np.zeros(shape, np.float32))[...] += values[name] / draws
            part = values[name][tuple(slice(DRAWN_SYMBOLS if axis in long_axes else None) for axis in axes)]
            if part.size <= _MOST_DRAWN_NUMBERS:
                self.draws.setdefault(name, np.zeros((draws, *part.shape), np.float32))[draw] = part

    def relabelled(self, wiring: Wiring, order: np.ndarray) -> "SiteDraws":
        def moved(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
            sites = [site for site in wiring.sites if site.name in arrays]
            return {site.name: relabelled_site(arrays[site.name], site, wiring, order) for site in sites}

        return SiteDraws(moved(self.means), moved(self.draws))
