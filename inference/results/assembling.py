"""How an engine's runs become one posterior."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import torch
import xarray as xr

from topicmood.inference.engines.draws import Kept
from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.results.numbering import matched, numbered
from topicmood.inference.results.posterior import Posterior, labelled
from topicmood.inference.results.replaying import fingerprint
from topicmood.inference.structure.batches import one_thread
from topicmood.inference.structure.factors import Factor, Lookup, VectorFactor
from topicmood.inference.structure.symmetry import Symmetry
from topicmood.inference.structure.wiring import Wiring
from topicmood.models import Table
from topicmood.models.roles import PERIOD, REVIEW, SENTIMENT, SENTIMENTS, TERM, TOPIC
from topicmood.models.simulation import isolated
from topicmood.preprocessing.corpus import Corpus


@one_thread()
def assemble(runs: Sequence[Run], request: Request, settings: Mapping[str, Any]) -> Posterior:
    """Put the best run first, number its topics, and relabel the others to match it."""
    wiring, corpus = request.wiring, request.corpus
    best, *others = sorted(
        (_with_sources(run, wiring) for run in runs), key=lambda run: -run.objective.mean()
    )
    if request.start is None:
        best = numbered(best, wiring, corpus)
    else:
        best = best.relabelled(Symmetry(wiring).towards(request.start[0], best.cells), wiring)
    runs, orders = matched([best, *others], wiring)
    labels = _labels(wiring, corpus)

    def stacked(tables: Sequence[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        return {
            name: np.stack([wiring.lookup(name).from_lines(t[name]) for t in tables]) for name in tables[0]
        }

    return Posterior(
        wiring=wiring,
        labels=labels,
        counts=stacked([run.counts for run in runs]),
        refitted=stacked([run.refitted for run in runs]),
        draws=_draws(runs, orders, request, labels),
        trace=pd.DataFrame([run.trace for run in runs], index=range(len(runs)))
        .T.sort_index()
        .rename_axis("step"),
        cells=np.stack([run.cells for run in runs]),
        settings={**settings, "corpus": fingerprint(corpus, wiring), "sampled": best.sampled},
        means={site.name: np.stack([run.sites.means[site.name] for run in runs]) for site in wiring.sites},
        orders=np.array(orders),
        terms=None if wiring.term_factor else np.stack([_terms(run, wiring, corpus) for run in runs]),
        model=request.program.model if wiring.scores_by_program else None,
    )


def _with_sources(run: Run, wiring: Wiring) -> Run:
    """With the mean of each table and prior that the program gives, as the prior that units are scored by."""
    given = {}
    for factor in wiring.factors:
        if factor.from_program:
            mean = run.sites.means[factor.source]
            own_latents = factor.local and factor.prior is None and wiring.has_review_sites
            prior = _matched_prior(factor, mean) if own_latents else factor.as_prior(mean)
            given[factor.table] = factor.to_lines(prior)
    return replace(run, refitted=run.refitted | given)


def _matched_prior(factor: Factor, table: np.ndarray) -> np.ndarray:
    """The Dirichlet with the mean and spread of the reviews' rows, which new reviews are scored by."""
    axes = tuple(map(factor.axes.index, factor.covariates))
    mean = table.mean(axes, keepdims=True, dtype=float)
    spread = table.var(axes, keepdims=True, dtype=float).sum(-1, keepdims=True)
    return mean * np.clip((mean * (1 - mean)).sum(-1, keepdims=True) / (spread + 1e-9) - 1, 1e-2, 1e4)


def _labels(wiring: Wiring, corpus: Corpus) -> dict[str, pd.Index]:
    names = dict.fromkeys([PERIOD, TERM, *wiring.columns])
    labels = {name: corpus.labels(name) for name in names if name != REVIEW or wiring.has_review_sites}
    labels |= {name: pd.RangeIndex(size) for name, size in wiring.latents.items()}
    if SENTIMENT in wiring.latents:
        labels[SENTIMENT] = pd.Index(SENTIMENTS[: wiring.latents[SENTIMENT]])
    return labels


def _terms(run: Run, wiring: Wiring, corpus: Corpus) -> np.ndarray:
    """topic × sentiment × term, by the cells that the units ended in."""
    bag, topic, sentiment = corpus.bags[TERM], wiring.values(TOPIC), wiring.values(SENTIMENT)
    counts = np.zeros((topic.max() + 1, sentiment.max() + 1, len(bag.vocabulary)), np.float32)
    cells = np.repeat(run.cells, bag.lengths)
    np.add.at(counts, (topic[cells], sentiment[cells], bag.symbols), 1)
    return counts


def _draws(
    runs: Sequence[Run], orders: Sequence[np.ndarray], request: Request, labels: Mapping[str, pd.Index]
) -> xr.Dataset:
    wiring, kept = request.wiring, request.kept
    labels = {REVIEW: request.corpus.reviews.index, **labels}
    labels |= {axis: labels[axis][places] for axis, places in kept.places.items()}
    tally = np.stack([run.tally for run in runs])
    units = tally.reshape(*tally.shape[:3], *wiring.latents.values())
    first = ("chain", "draw")
    variables = {
        "units": labelled("units", units, (*first, PERIOD, *wiring.latents), labels)
        .sum([name for name in wiring.latents if name not in (TOPIC, SENTIMENT)])
        .transpose(*first, PERIOD, TOPIC, ...),
        "objective": labelled("objective", np.stack([run.objective for run in runs]), first, labels),
    }
    for lookup in map(wiring.lookup, runs[0].drawn):
        tables = np.stack(
            [
                _table_draws(lookup, kept, *each, request.seed + chain)
                for chain, each in enumerate(zip(runs, orders, strict=True))
            ]
        )
        variables[lookup.table] = labelled(lookup.table, tables, (*first, *lookup.axes), labels)
    for site in wiring.sites:
        if site.name in runs[0].sites.draws:
            draws = np.stack([run.sites.draws[site.name] for run in runs])
            variables[site.name] = labelled(site.name, draws, (*first, *site.axes), labels)
    return xr.Dataset(variables)


def _table_draws(lookup: Lookup, kept: Kept, run: Run, order: np.ndarray, seed: int) -> np.ndarray:
    """Given a draw's counts, a table's rows are Dirichlet, and centres are normal."""
    counts = np.stack([lookup.from_lines(lines) for lines in run.drawn[lookup.table]])
    if isinstance(lookup, VectorFactor):
        return (
            np.random.default_rng(seed).normal(*lookup.relabelled(order).centres(counts)).astype(np.float32)
        )
    assert isinstance(lookup, Factor) and lookup.prior is not None
    prior = run.refitted.get(lookup.table, lookup.to_lines(lookup.prior))
    lines = np.broadcast_to(prior, (*lookup.line_shape, prior.shape[-1]))
    counts += lookup.from_lines(kept.counts(lookup, lines))
    with isolated(seed):
        tables = Table(torch.from_numpy(counts), *counts.shape).sample().numpy()
    return tables[..., :-1] if lookup.outcome in kept.places else tables
