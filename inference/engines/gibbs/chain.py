"""One Markov chain: its state, and one step."""

from collections.abc import Callable, Iterable

import numpy as np

from topicmood.inference.engines.gibbs import kernel
from topicmood.inference.engines.gibbs.blocks import redraw_blocks
from topicmood.inference.engines.gibbs.by_symbol import Terms, catch_up, sweep_by_symbol
from topicmood.inference.engines.gibbs.joint import log_joint, refitted_prior
from topicmood.inference.engines.gibbs.layout import Groups, Layout, aligned_zeros, padded, prior_lines
from topicmood.inference.structure.emissions import BoundProgram, Values
from topicmood.inference.structure.factors import Factor


class Chain:
    """The cells of all units, in the layout's order, and the counts that follow from them.

    Args:
        seed: With the number of a sweep, it fixes all of that sweep's random numbers.
        each: Maps a function over the layout's shards, in threads or not.

    Attributes:
        logs: What each of the plan's features adds to each cell's log likelihood, and then, for each unit,
            what its other emissions add.
    """

    def __init__(
        self, layout: Layout, cells: np.ndarray, seed: int, each: Callable[..., Iterable] = map
    ) -> None:
        self.layout, self.seed, self.each = layout, seed, each
        self.priors = padded(layout.priors, 0, np.float32)
        self._counts = aligned_zeros(len(layout.plan.prior_of), layout.wiring.cells, np.int32)
        rows = layout.plan.features.shape[1] + len(cells) * bool(layout.wiring.emissions)
        self.logs = aligned_zeros(rows, layout.wiring.cells, np.float32)
        self._scratches = [kernel.Scratch.of(layout.wiring.cells) for _ in layout.shards]
        self._merged = np.zeros_like(layout.copies(self._counts)[:1])
        self._last_counted: np.ndarray | None = None
        self.move_to(cells)

    @property
    def counts(self) -> np.ndarray:
        """Sweeps by symbol leave the reviews' own lines behind, until something reads them."""
        if self._last_counted is not None:
            catch_up(self.layout.plan, self._counts, self._last_counted, self.cells)
            self._last_counted = None
        return self._counts

    def move_to(self, cells: np.ndarray) -> None:
        self.cells, self._counts[:], self._merged[:], self._last_counted = cells, 0, 0, None
        kernel.count(self.layout.plan, self.counts, cells)
        self._merge()

    def sweep(self, number: int, heat: float = 1.0, times: int = 1) -> None:
        keys = np.random.SeedSequence([self.seed, number]).generate_state(times, np.uint64)
        if self.layout.longest_review and heat == 1:
            for key in keys:
                self._sweep_by_symbol(key)
            return
        if self.layout.wiring.vectors:
            self._draw_centres(np.random.default_rng([self.seed, number, 1]))

        state = self.priors, self.counts, self.logs, self.cells

        def sweep_shard(scratch: kernel.Scratch, units: tuple[int, int]) -> None:
            kernel.sweep(self.layout.plan, *state, scratch, units, keys, heat)

        list(self.each(sweep_shard, self._scratches, self.layout.shards))
        self._merge()

    def _sweep_by_symbol(self, key: int) -> None:
        layout, state = self.layout, (self.priors, self._counts, self.cells)
        if self._last_counted is None:
            self._last_counted = self.cells.copy()

        def sweep_shard(groups: Groups) -> None:
            sweep_by_symbol(layout.plan, *state, groups, Terms.of(layout), key)

        list(self.each(sweep_shard, layout.groups))
        self._merge()

    def move_blocks(self, number: int) -> None:
        key = np.random.SeedSequence([self.seed, number, 2]).generate_state(1, np.uint64)[0]
        state = self.priors, self.counts, self.logs, self.cells

        def move_shard(scratch: kernel.Scratch, groups: Groups) -> None:
            links = (
                aligned_zeros(1, self.layout.wiring.cells, np.int32),
                np.empty(len(groups.units), np.int32),
            )
            redraw_blocks(self.layout.plan, *state, groups, scratch.lines, *links, key)

        list(self.each(move_shard, self._scratches, self.layout.groups))
        self._merge()

    def _merge(self) -> None:
        """Give every shard the changes that the others made to the shared tables."""
        copies, first = self.layout.copies(self._counts), self._counts[: self.layout.shared_lines]
        for copy in copies:
            first += copy
            first -= self._merged[0]
        self._merged[:] = copies[:] = first

    def _draw_centres(self, random: np.random.Generator) -> None:
        slopes = []
        for vector, sums in zip(self.layout.wiring.vectors, self.feature_sums().values(), strict=True):
            centres = random.normal(*vector.centres(vector.from_lines(sums)))
            slopes.append(vector.to_lines(vector.slopes(centres)))
        self.logs[: sum(map(len, slopes)), : self.layout.wiring.cells] = np.concatenate(slopes)

    def feature_sums(self) -> dict[str, np.ndarray]:
        """For each table of centres, as lines."""
        wiring, features = self.layout.wiring, self.layout.plan.features
        if not wiring.vectors:
            return {}
        sums = np.zeros((wiring.cells, features.shape[1]))
        kernel.add_features(features, self.cells, sums)
        parts = np.split(sums.T, np.cumsum([vector.line_shape for vector in wiring.vectors]))
        return {
            each.table: each.pooled_cells(part) for each, part in zip(wiring.vectors, parts, strict=False)
        }

    def table_counts(self, factor: Factor) -> np.ndarray:
        return factor.from_lines(self.layout.entries(factor, self.counts)) / np.float32(self.layout.scale)

    @property
    def cells_by_unit(self) -> np.ndarray:
        """In the corpus's order."""
        return self.cells[self.layout.places_of_units]

    def log_joint(self) -> float:
        """Without what comes from the program."""
        vectors = zip(self.layout.wiring.vectors, self.feature_sums().values(), strict=True)
        of_vectors = sum(vector.log_marginal(vector.from_lines(sums)) for vector, sums in vectors)
        return log_joint(self.layout, self.priors, self.counts) + of_vectors

    def refitted(self, factor: Factor, prior: np.ndarray) -> np.ndarray:
        return refitted_prior(factor, self.table_counts(factor), prior)

    def follow(
        self, program: BoundProgram, values: Values, *, emissions: bool = True
    ) -> dict[str, np.ndarray]:
        """Take the tables, priors and emissions that follow from the continuous sites. Returns all sites."""
        wiring, sites = self.layout.wiring, program.site_values(values)
        for factor in wiring.factors:
            if factor.from_program:
                self.set_prior(factor, factor.as_prior(sites[factor.source]))
        if emissions and wiring.emissions:
            self.set_evidence(program.evidence(values))
        return sites

    def set_evidence(self, evidence: np.ndarray) -> None:
        # With emissions, the layout keeps the corpus's order.
        self.logs[-len(self.cells) :, : self.layout.wiring.cells] = evidence

    def soften(self, factor: Factor, prior: np.ndarray) -> None:
        """As `set_prior`, for a prior whose lines are equal wherever those of the factor's own are."""
        place, cells = self.layout.places[factor.table], self.layout.wiring.cells
        for lines, own in zip(prior_lines(factor, prior), (place.entries, place.totals), strict=True):
            rows = self.layout.plan.prior_of[own].reshape(*factor.line_shape[:-1], -1)
            self.priors[rows[tuple(map(slice, lines.shape[:-1]))], :cells] = lines * self.layout.scale

    def set_prior(self, factor: Factor, prior: np.ndarray) -> None:
        place, cells = self.layout.places[factor.table], self.layout.wiring.cells
        for lines, rows in zip(
            prior_lines(factor, prior), (place.entry_priors, place.total_priors), strict=True
        ):
            self.priors[rows, :cells] = lines.reshape(-1, cells) * self.layout.scale
