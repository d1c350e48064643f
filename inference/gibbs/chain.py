"""One Markov chain: its state, and one step."""

from collections.abc import Callable, Iterable

import numpy as np

from topicmood.inference.gibbs import kernel
from topicmood.inference.gibbs.joint import log_joint, refitted_prior
from topicmood.inference.gibbs.layout import Layout, aligned_zeros, prior_lines
from topicmood.inference.wiring import Factor


class Chain:
    """The cells of all units, and the counts that follow from them.

    Args:
        seed: With the number of a sweep, it fixes all of that sweep's random numbers.
        each: Maps a function over the layout's shards, in threads or not.
    """

    def __init__(
        self, layout: Layout, cells: np.ndarray, seed: int, each: Callable[..., Iterable] = map
    ) -> None:
        self.layout, self.cells, self.seed, self.each = layout, cells, seed, each
        self.priors = aligned_zeros(*layout.priors.shape, np.float32)
        self.priors[:] = layout.priors
        self.refitted: dict[str, np.ndarray] = {}
        self.counts = layout.no_counts()
        kernel.count(layout.plan, self.counts, cells)
        self._scratch = aligned_zeros(1, self.priors.shape[1], np.float32)

    def sweep(self, number: int, heat: float = 1.0) -> None:
        key = np.random.SeedSequence([self.seed, number]).generate_state(1, np.uint64)[0]
        plan = self.layout.plan
        kernel.sweep(plan, self.priors, self.counts, self.cells, self._scratch, 0, len(self.cells), key, heat)

    def log_joint(self) -> float:
        return log_joint(self.layout, self.priors, self.counts)

    def refit(self, factor: Factor) -> None:
        assert factor.prior is not None
        counts = factor.from_lines(self.layout.entries(factor, self.counts)) / np.float32(self.layout.scale)
        self.set_prior(factor, refitted_prior(factor, counts, self.refitted.get(factor.table, factor.prior)))

    def set_prior(self, factor: Factor, prior: np.ndarray) -> None:
        self.refitted[factor.table] = prior
        place, cells = self.layout.places[factor.table], self.layout.wiring.cells
        for (lines, *_), rows in zip(
            prior_lines(factor, prior), (place.entry_priors, place.total_priors), strict=True
        ):
            self.priors[rows, :cells] = lines.reshape(-1, cells) * self.layout.scale
