"""What every engine returns for one chain or restart, and how several become one posterior."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import xarray as xr

from topicmood.inference.results.alignment import Symmetry
from topicmood.inference.structure.batches import one_thread
from topicmood.inference.results.posterior import Posterior
from topicmood.inference.structure.wiring import Factor, Wiring
from topicmood.models import SENTIMENTS, Model, Table
from topicmood.models.simulation import isolated
from topicmood.preprocessing.corpus.building import POLARITIES
from topicmood.preprocessing.corpus import Corpus

#: Draws are kept of this many symbols of a vocabulary, the first and so the commonest.
DRAWN_SYMBOLS = 100
_MOST_DRAWN_ENTRIES = 20_000


@dataclass(frozen=True)
class Request:
    """What an engine is asked to fit; see `fit`."""

    model: Model
    corpus: Corpus
    wiring: Wiring
    chains: int
    seed: int
    progress: bool = False
    scheduler: str | None = None
    checkpoints: Path | None = None


@dataclass(frozen=True)
class Run:
    """One chain or restart. Tables are in the form of `Factor.to_lines`, by name, with the cell last.

    Attributes:
        counts: The mean counts of each shared table, or its probabilities where it has no Dirichlet prior.
        refitted: The priors that were estimated.
        drawn: Each draw's counts, as `drawn_counts` gives them.
        tally: draw × period × cell, the number of units.
        objective: Each draw's log joint, or the ELBO; the run with the largest mean is the reference.
        trace: The same from the start of the run, indexed by step.
        cells: A likely cell for each unit.
    """

    counts: dict[str, np.ndarray]
    refitted: dict[str, np.ndarray]
    drawn: dict[str, np.ndarray]
    tally: np.ndarray
    objective: np.ndarray
    trace: pd.Series
    cells: np.ndarray

    def relabelled(self, order: np.ndarray) -> "Run":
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


def drawn_factors(wiring: Wiring) -> list[Factor]:
    """The tables that are small enough to keep draws of."""
    return [
        factor
        for factor in wiring.shared
        if prod(factor.line_shape[:-1]) * min(factor.symbols, DRAWN_SYMBOLS) * wiring.cells
        <= _MOST_DRAWN_ENTRIES
    ]


def drawn_counts(lines: np.ndarray) -> np.ndarray:
    """Lines with the symbols past `DRAWN_SYMBOLS` lumped, which leaves the others' posterior exact."""
    if lines.shape[-2] <= DRAWN_SYMBOLS:
        return lines.astype(np.float32)
    rest = lines[..., DRAWN_SYMBOLS:, :].sum(-2, keepdims=True)
    return np.concatenate([lines[..., :DRAWN_SYMBOLS, :], rest], -2, dtype=np.float32)


@one_thread()
def assemble(runs: Sequence[Run], wiring: Wiring, corpus: Corpus, settings: Mapping[str, Any]) -> Posterior:
    """Put the best run first, number its topics, and relabel the others to match it."""
    best, *others = sorted(runs, key=lambda run: -run.objective.mean())
    runs = _matched([_numbered(best, Symmetry(wiring), wiring, corpus), *others], wiring)

    labels = {name: pd.RangeIndex(size) for name, size in wiring.latents.items()}
    if "sentiment" in labels:
        labels["sentiment"] = pd.Index(SENTIMENTS[: wiring.latents["sentiment"]])
    for name in ("period", *(axis for factor in wiring.factors for axis in factor.axes)):
        if name not in labels and name != "review":
            labels[name] = corpus.labels(name)

    def stacked(tables: Sequence[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        return {
            name: np.stack([wiring.factor(name).from_lines(t[name]) for t in tables]) for name in tables[0]
        }

    return Posterior(
        wiring=wiring,
        labels=labels,
        counts=stacked([run.counts for run in runs]),
        refitted=stacked([run.refitted for run in runs]),
        draws=_draws(runs, wiring, labels, settings["seed"]),
        trace=pd.DataFrame([run.trace for run in runs], index=range(len(runs))).T.rename_axis("step"),
        cells=np.stack([run.cells for run in runs]),
        settings=dict(settings),
    )


def _matched(runs: Sequence[Run], wiring: Wiring) -> list[Run]:
    """Relabel the runs to match the first. A topic that formed under another's prior takes it along."""
    symmetry = Symmetry(wiring, any_topics=True)
    orders = [symmetry.towards(runs[0].cells, run.cells) for run in runs]
    priors = {f.table: f.to_lines(f.prior) for f in wiring.factors if f.prior is not None}
    moved = {
        name: lines
        for name, lines in priors.items()
        if any((lines[..., order] != lines).any() for order in orders)
    }
    return [
        replace(run, refitted=moved | run.refitted).relabelled(order)
        for run, order in zip(runs, orders, strict=True)
    ]


def _numbered(run: Run, symmetry: Symmetry, wiring: Wiring, corpus: Corpus) -> Run:
    """Choose among the labellings that the model cannot tell apart, so that they read well."""
    topic, sentiment = wiring.values("topic"), wiring.values("sentiment")
    if "sentiment" in wiring.latents:
        # Where no prior says which label is the positive one, the lexicon does.
        leaning = np.array(POLARITIES)[corpus.covariate("polarity").codes].astype(float)
        terms = corpus.bags["term"]
        leaning += np.diff(np.append(0, np.cumsum(terms.polarity[terms.symbols]))[terms.offsets])
        mean = np.bincount(run.cells, leaning, wiring.cells) / (
            np.bincount(run.cells, minlength=wiring.cells) + 1
        )
        sign = np.array([1, -1, 0])[sentiment]
        run = run.relabelled(symmetry.best(sign[:, None] * mean + 1e-6 * (topic[:, None] == topic)))

    same_sentiment = sentiment[:, None] == sentiment
    emitted = [factor.table for factor in wiring.shared if factor.outcome == "term"]
    if not symmetry.tied and emitted:
        # Give one number to the topics whose words are most alike under each sentiment.
        words = np.sqrt(run.counts[emitted[0]].reshape(-1, wiring.cells))
        words /= np.linalg.norm(words, axis=0) + 1e-12
        likeness = words[:, symmetry.grid[topic, 0, 0]].T @ words + 1e-6 * np.eye(wiring.cells)
        run = run.relabelled(symmetry.best(np.where(same_sentiment, likeness, -1.0)))

    sizes = np.bincount(topic, run.tally.sum((0, 1), dtype=float))
    rank = np.argsort(np.argsort(-sizes, kind="stable"))[topic]
    return run.relabelled(symmetry.best(np.where(same_sentiment, topic[:, None] * rank, -(len(sizes) ** 3))))


def _draws(runs: Sequence[Run], wiring: Wiring, labels: Mapping[str, pd.Index], seed: int) -> xr.Dataset:
    tally = np.stack([run.tally for run in runs])
    units = xr.DataArray(
        tally.reshape(*tally.shape[:3], *wiring.latents.values()),
        dims=("chain", "draw", "period", *wiring.latents),
    )
    units = units.sum([name for name in wiring.latents if name not in ("topic", "sentiment")])
    variables: dict[str, Any] = {
        "units": units.transpose("chain", "draw", "period", "topic", ...),
        "objective": (("chain", "draw"), np.stack([run.objective for run in runs])),
    }
    coordinates = {name: labels[name] for name in map(str, units.dims[2:])}
    for name in runs[0].drawn:
        factor = wiring.factor(name)
        tables = np.stack([_table_draws(factor, run, seed + chain) for chain, run in enumerate(runs)])
        variables[name] = (("chain", "draw", *factor.axes), tables)
        coordinates |= {
            axis: labels[axis][:size] for axis, size in zip(factor.axes, tables.shape[2:], strict=True)
        }
    indices = {"chain": range(len(runs)), "draw": range(tally.shape[1])}
    return xr.Dataset(variables, indices | {name: np.asarray(index) for name, index in coordinates.items()})


def _table_draws(factor: Factor, run: Run, seed: int) -> np.ndarray:
    """Given a draw's counts, a table's rows are Dirichlet."""
    tables = np.stack([factor.from_lines(lines) for lines in run.drawn[factor.table]])
    if factor.prior is not None:
        prior = run.refitted.get(factor.table, factor.to_lines(factor.prior))
        tables += factor.from_lines(drawn_counts(np.broadcast_to(prior, run.counts[factor.table].shape)))
        with isolated(seed):
            tables = Table(torch.from_numpy(tables), *tables.shape).sample().numpy()
    return tables[..., :DRAWN_SYMBOLS] if factor.observed else tables
