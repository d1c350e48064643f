"""One Markov chain: its state, and one step."""

from collections.abc import Callable, Iterable

import numpy as np

from topicmood.inference.engines.gibbs import kernel
from topicmood.inference.engines.gibbs.joint import log_joint, refitted_prior
from topicmood.inference.engines.gibbs.layout import Layout, aligned_zeros, padded, prior_lines
from topicmood.inference.structure.wiring import Factor


class Chain:
    """The cells of all units, in the layout's order, and the counts that follow from them.

    Args:
        seed: With the number of a sweep, it fixes all of that sweep's random numbers.
        each: Maps a function over the layout's shards, in threads or not.
    """

    def __init__(
        self, layout: Layout, cells: np.ndarray, seed: int, each: Callable[..., Iterable] = map
    ) -> None:
        self.layout, self.cells, self.seed, self.each = layout, cells, seed, each
        self.priors = padded(layout.priors, 0, np.float32)
        self.refitted: dict[str, np.ndarray] = {}
        self.counts = aligned_zeros(len(layout.plan.prior_of), layout.wiring.cells, np.int32)
        self._scratches = [kernel.Scratch.of(layout.wiring.cells) for _ in layout.shards]
        self._merged = np.zeros_like(layout.copies(self.counts)[:1])
        kernel.count(layout.plan, self.counts, cells)
        self._merge()

    def sweep(self, number: int, heat: float = 1.0, times: int = 1) -> None:
        keys = np.random.SeedSequence([self.seed, number]).generate_state(times, np.uint64)

        def sweep_shard(scratch: kernel.Scratch, units: tuple[int, int]) -> None:
            kernel.sweep(self.layout.plan, self.priors, self.counts, self.cells, scratch, units, keys, heat)

        list(self.each(sweep_shard, self._scratches, self.layout.shards))
        self._merge()

    def _merge(self) -> None:
        """Give every shard the changes that the others made to the shared tables."""
        copies, first = self.layout.copies(self.counts), self.counts[: self.layout.shared_lines]
        for copy in copies:
            first += copy
            first -= self._merged[0]
        self._merged[:] = copies[:] = first

    def log_joint(self) -> float:
        return log_joint(self.layout, self.priors, self.counts)

    def refit(self, factor: Factor) -> None:
        assert factor.prior is not None
        counts = factor.from_lines(self.layout.entries(factor, self.counts)) / np.float32(self.layout.scale)
        self.set_prior(factor, refitted_prior(factor, counts, self.refitted.get(factor.table, factor.prior)))

    def set_prior(self, factor: Factor, prior: np.ndarray) -> None:
        self.refitted[factor.table] = prior
        place, cells = self.layout.places[factor.table], self.layout.wiring.cells
        for lines, rows in zip(
            prior_lines(factor, prior), (place.entry_priors, place.total_priors), strict=True
        ):
            self.priors[rows, :cells] = lines.reshape(-1, cells) * self.layout.scale
