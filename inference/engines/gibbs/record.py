"""What a chain remembers, and how that becomes a run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd

from topicmood.inference.engines.checkpoints import State
from topicmood.inference.engines.continuous import ContinuousState
from topicmood.inference.engines.draws import Kept, SiteDraws
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.layout import Layout
from topicmood.inference.engines.protocol import Run
from topicmood.inference.structure.symmetry import Symmetry
from topicmood.models.roles import PERIOD
from topicmood.preprocessing.corpus import Corpus


@dataclass
class Record:
    """All that a chain needs to go on, as arrays. The draws are relabelled to match the chain's first.

    Attributes:
        done: The number of sweeps so far.
        warmup: The number of the last sweep of warm-up or, until that is known, its cap.
        blocks_idle: Whether moving blocks has lately done little.
        cells, reference: Each unit's cell, now and in the first draw.
        order: The relabelling of the latest draw.
        trace: The log joint by sweep; NaN where it was not measured.
        sums: Of the shared lines of counts, over the draws.
    """

    done: np.ndarray
    warmup: np.ndarray
    blocks_idle: np.ndarray
    cells: np.ndarray
    reference: np.ndarray
    order: np.ndarray
    trace: np.ndarray
    tally: np.ndarray
    sums: np.ndarray
    drawn: dict[str, np.ndarray] = field(default_factory=dict)
    refitted: dict[str, np.ndarray] = field(default_factory=dict)
    continuous: ContinuousState = field(default_factory=ContinuousState)
    sites: SiteDraws = field(default_factory=SiteDraws)

    def plain(self) -> State:
        return asdict(self)

    @classmethod
    def of(cls, plain: State) -> "Record":
        continuous, sites = (
            ContinuousState(**plain.pop("continuous", {})),
            SiteDraws(**plain.pop("sites", {})),
        )
        return cls(**plain, continuous=continuous, sites=sites)


class Recorder:
    """Keeps the records of a fit's chains."""

    def __init__(self, layout: Layout, corpus: Corpus, kept: Kept, draws: int) -> None:
        self.layout, self.wiring, self.draws = layout, layout.wiring, draws
        self.symmetry, self.kept = Symmetry(self.wiring), kept
        period, labels = corpus.covariate(PERIOD)
        self.period_offsets, self.periods = period[layout.order] * self.wiring.cells, len(labels)

    def start(self, cells: np.ndarray, warmup: int, sweeps: int) -> Record:
        draws, width = self.draws, self.wiring.cells
        return Record(
            done=np.zeros((), np.int64),
            warmup=np.array(warmup),
            blocks_idle=np.array(False),
            cells=cells,
            reference=np.zeros_like(cells),
            order=np.arange(width),
            trace=np.full(sweeps + 1, np.nan),
            tally=np.zeros((draws, self.periods, width), np.float32),
            sums=np.zeros((self.layout.shared_lines, width), np.int64),
            drawn={
                each.table: np.zeros((draws, *self.kept.shape(each)), np.float32)
                for each in self.kept.factors
            }
            | {each.table: np.zeros((draws, *each.line_shape, width)) for each in self.wiring.vectors},
        )

    def keep(self, record: Record, chain: Chain, sites: Mapping[str, np.ndarray], draw: int) -> None:
        if draw == 0:
            record.reference[:] = chain.cells
        order = record.order = self.symmetry.towards(record.reference, chain.cells)
        columns = slice(len(order)) if (np.diff(order) == 1).all() else order
        record.sums += chain.counts[: self.layout.shared_lines, columns]
        tally = np.bincount(self.period_offsets + chain.cells, minlength=self.periods * len(order))
        record.tally[draw] = tally.reshape(self.periods, -1)[:, order]
        for factor in self.kept.factors:
            counts = self.kept.counts(factor, self.layout.entries(factor, chain.counts))
            record.drawn[factor.table][draw] = counts[..., order] / self.layout.scale
        for name, sums in chain.feature_sums().items():
            record.drawn[name][draw] = sums[:, order]
        record.sites.keep(self.kept, sites, draw, self.draws)

    def finish(self, record: Record, chain: Chain) -> Run:
        wiring, order = self.wiring, record.order
        means = (record.sums / (self.draws * self.layout.scale)).astype(np.float32)
        trace = pd.Series(record.trace).dropna()
        return Run(
            counts={factor.table: self.layout.entries(factor, means) for factor in wiring.shared}
            | {vector.table: record.drawn[vector.table].mean(0) for vector in wiring.vectors},
            refitted={
                name: wiring.factor(name).to_lines(prior)[..., order]
                for name, prior in record.refitted.items()
            },
            drawn=record.drawn,
            tally=record.tally,
            objective=trace.to_numpy()[-self.draws :],
            trace=trace,
            cells=np.argsort(order).astype(chain.cells.dtype)[chain.cells_by_unit],
            sites=record.sites,
            sampled=True,
        )
