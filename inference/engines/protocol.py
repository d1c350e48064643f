"""What an engine is asked, and what it answers."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from topicmood.inference.engines.draws import Kept, SiteDraws
from topicmood.inference.engines.starting import starting_cells
from topicmood.inference.structure.emissions import BoundProgram
from topicmood.inference.structure.wiring import Wiring
from topicmood.preprocessing.corpus import Corpus


@dataclass(frozen=True)
class Request:
    """What an engine is asked to fit; see `fit`. `start` is chain × unit."""

    program: BoundProgram
    kept: Kept
    chains: int
    seed: int
    progress: bool = False
    scheduler: str | None = None
    checkpoints: Path | None = None
    start: np.ndarray | None = None

    @property
    def corpus(self) -> Corpus:
        return self.program.view.corpus

    @property
    def wiring(self) -> Wiring:
        return self.program.wiring

    @property
    def identity(self) -> object:
        """All that the runs depend on, besides the engine and the seed."""
        return (
            self.corpus,
            self.wiring,
            self.kept,
            self.start,
            None if self.wiring.is_whole else self.program.model,
        )

    @property
    def seeds(self) -> list[int]:
        """One for each chain."""
        return np.random.SeedSequence(self.seed).generate_state(self.chains).tolist()

    @property
    def usual_heat(self) -> float:
        """Units of many symbols freeze where they start, unless a fit cools from about this temperature."""
        bags = [self.corpus.bags[name] for name in self.wiring.observed if name in self.corpus.bags]
        return max(1.0, sum(len(bag.symbols) for bag in bags) / len(self.corpus)) ** 0.5

    def starting_cells(self, chain: int, random: np.random.Generator) -> np.ndarray:
        if self.start is None:
            return starting_cells(self.wiring, self.corpus, random)
        return self.start[chain % len(self.start)].astype(np.uint16)


@dataclass(frozen=True)
class Run:
    """One chain or restart. Tables are in the form of `Lookup.to_lines`, by name, with the cell last.

    Attributes:
        counts: The mean counts of each shared table, and the mean summed features of each table of centres.
        refitted: The priors that were estimated.
        drawn: Each draw's counts, as `Kept.counts` gives them.
        tally: draw × period × cell, the number of units.
        objective: Each draw's value; the run with the largest mean is the reference.
        trace: The same from the start of the run, indexed by step.
        cells: A likely cell for each unit.
        sampled: Whether the draws come from a Markov chain.
    """

    counts: dict[str, np.ndarray]
    refitted: dict[str, np.ndarray]
    drawn: dict[str, np.ndarray]
    tally: np.ndarray
    objective: np.ndarray
    trace: pd.Series
    cells: np.ndarray
    sites: SiteDraws = field(default_factory=SiteDraws)
    sampled: bool = False

    def reordered(self, order: np.ndarray) -> "Run":
        """The same run, in which new cell c is old cell `order[c]`."""

        def reorder(tables: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
            return {name: lines[..., order] for name, lines in tables.items()}

        return replace(
            self,
            counts=reorder(self.counts),
            refitted=reorder(self.refitted),
            drawn=reorder(self.drawn),
            tally=self.tally[..., order],
            cells=np.argsort(order).astype(self.cells.dtype)[self.cells],
        )

    def relabelled(self, order: np.ndarray, wiring: Wiring) -> "Run":
        return replace(self.reordered(order), sites=self.sites.relabelled(wiring, order))


@runtime_checkable
class Engine(Protocol):
    """A way to fit programs: a frozen dataclass of its settings.

    Attributes:
        name: What `engine` calls it.
        objective: What its trace measures.
        is_markov: Whether its runs are Markov chains, and not the restarts of an optimiser.
    """

    name: ClassVar[str]
    objective: ClassVar[str]
    is_markov: ClassVar[bool]
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def device(self) -> str: ...

    def on(self, device: str) -> "Engine | None":
        """The same engine on another device, if it can run there."""

    def obstacle(self, wiring: Wiring) -> str | None:
        """Why it cannot fit a program, in a sentence that names the site."""

    def run(self, request: Request) -> list[Run]: ...
