"""Holding a wiring to the program itself, on real units.

Two units cannot show a branch on the data, an edit in place, or one unit's likelihood leaning on another's.
So the program runs again on other units, latents and stand-ins, and must do just what the wiring says.
"""

from typing import Any

import numpy as np
import torch

from topicmood.inference.structure.emissions import COMES_AND_GOES, NEVER, BoundProgram
from topicmood.inference.structure.factors import Factor, Lookup, VectorFactor
from topicmood.inference.structure.limits import check_size
from topicmood.inference.structure.priors import compact
from topicmood.inference.structure.probing import Probe
from topicmood.inference.structure.reading import MASKED_BY_DATA, first_probe, wiring_of
from topicmood.inference.structure.sites import by_cell, is_scaled, refuse, unwrapped
from topicmood.models import Model
from topicmood.preprocessing.corpus import Corpus

# Up to this many numbers in one of the plate's tensors, the program sees all units at once.
_MOST_ENTRIES = 2_000_000
_COMPARED_UNITS = 500


def bind(model: Model, corpus: Corpus, topics: int) -> BoundProgram:
    """A program with its wiring, or a refusal where an engine would fit it as another model."""
    first = first_probe(model, corpus, topics)
    wiring = wiring_of(model, first)
    check_size(wiring, corpus)
    program, random = BoundProgram(model, first.view.of(None), wiring), np.random.default_rng(0)

    units = _spanning_units(corpus, wiring.columns, random)
    cells = random.integers(wiring.cells, size=len(units))
    latents = {name: wiring.values(name)[cells] for name in wiring.latents}
    probe = Probe(model, first.view.of(units), topics, np.stack([*latents.values()], 1), salt=1)

    _check_sites(probe, first)
    for lookup in (*wiring.factors, *wiring.vectors):
        _check_row(lookup, probe, first, latents)
    for factor in wiring.factors:
        _check_factor(factor, probe, cells)
    for vector in wiring.vectors:
        _check_vector(vector, probe)
    if not wiring.is_whole:
        _check_computed(program, probe, units, cells, random)
    return program


def _spanning_units(corpus: Corpus, columns: tuple[str, ...], random: np.random.Generator) -> np.ndarray:
    """All units or, of a large corpus, a sample with the first unit that holds each value of each column."""
    bags = [corpus.observed(name) for name in columns if name not in corpus.vectors]
    widths = [bag.lengths.max() for bag in bags] + [vectors.shape[1] for vectors in corpus.vectors.values()]
    most = max(_MOST_ENTRIES // max([1, *widths]), _COMPARED_UNITS)
    if len(corpus) <= most:
        return np.arange(len(corpus))
    units = [random.integers(len(corpus), size=most)]
    for bag in bags:
        places = np.full(len(bag.vocabulary), -1)
        places[bag.symbols[::-1]] = np.arange(len(bag.symbols))[::-1]
        holders = np.searchsorted(bag.offsets, places[places >= 0], "right") - 1
        units.append(random.permutation(holders)[:most])
    return np.unique(np.concatenate(units))


def _check_sites(probe: Probe, first: Probe) -> None:
    sites, earlier = probe.outer | probe.inner, first.outer | first.inner
    for name in sorted(sites.keys() ^ earlier.keys()):
        refuse(name, COMES_AND_GOES)
    for name, site in sites.items():
        if (type(site["fn"]), site["is_observed"]) != (
            type(earlier[name]["fn"]),
            earlier[name]["is_observed"],
        ):
            refuse(name, "has another distribution for some units than for others")
        if not site["is_observed"] and (site["value"]._version or earlier[name]["value"]._version):
            refuse(name, "has its value edited in place")


def _check_row(lookup: Lookup, probe: Probe, first: Probe, latents: dict[str, np.ndarray]) -> None:
    site = probe.inner[lookup.site]
    table, earlier = (run.name_of(run.inner[lookup.site]["fn"].table) for run in (probe, first))
    if table != earlier or probe.row_names(lookup.site) != lookup.axes or is_scaled(site, probe.view):
        refuse(lookup.site, "has another table, index or scale for some units than for others")
    for name, tensor in zip(lookup.axes, (*site["fn"].index, site["value"]), strict=True):
        original = latents[name] if name in latents else probe.view.values(name)
        if not tensor.equal(torch.from_numpy(original).to(tensor)):
            refuse(lookup.site, f"reads {name!r} after an edit in place; add a column to your table instead")


def _check_factor(factor: Factor, probe: Probe, cells: np.ndarray) -> None:
    site = probe.inner[factor.site]
    mask, weights = site["mask"], getattr(site["fn"], "weights", None)
    if np.any(np.asarray(mask is None or mask) != (factor.active is None or factor.active[cells])):
        refuse(factor.site, MASKED_BY_DATA)
    if not _same(1 if weights is None else weights, 1 if factor.weights is None else factor.weights):
        refuse(factor.site, "has weights that differ from one run to the next")
    if not (factor.from_program or _same(compact(probe.table(factor)), factor.prior)):
        refuse(factor.table, "has a prior that differs from one run to the next")


def _check_vector(vector: VectorFactor, probe: Probe) -> None:
    site = probe.inner[vector.site]
    mean, scale = site["fn"].table, 0
    if vector.scale.any():
        prior = unwrapped(probe.outer[vector.table])
        mean, scale = prior.loc, prior.scale
    same = _same(mean, vector.mean) and _same(scale, vector.scale) and _same(site["fn"].spread, vector.spread)
    if not same or site["mask"] is not None:
        refuse(vector.site, "has centres, a spread or a mask that differ from one run to the next")


def _check_computed(
    program: BoundProgram, probe: Probe, units: np.ndarray, cells: np.ndarray, random: np.random.Generator
) -> None:
    """The engines will run the program on other units at a time, and in all cells at once."""
    wiring = program.wiring
    values = {site.name: probe.values[site.name] for site in wiring.continuous} | probe.parameters
    some = random.permutation(len(units))[: min(_COMPARED_UNITS, (len(units) + 1) // 2)]
    with torch.no_grad():
        run = program.run(values, program.view.of(units[some]))
    for factor in wiring.factors:
        if factor.from_program and not _same(run.table(factor), probe.table(factor)):
            refuse(
                factor.site, "reads a table that depends on the units in the plate, or on a detached value"
            )
    for name, logs in run.log_densities.items():
        theirs = probe.log_densities.get(name, logs)
        if name in wiring.emissions:
            logs = by_cell(name, logs, wiring.latents, len(some))[np.arange(len(some)), cells[some]]
            theirs = theirs[some] if theirs.shape == units.shape else torch.tensor(torch.nan)
            reason = "must depend on each unit's own latents and data alone, and broadcast over the latents"
        else:
            reason = "depends on the units in the plate, or on a detached value"
        if not _same(logs.clamp(min=NEVER), theirs.clamp(min=NEVER), absolute=1e-3):
            refuse(name, reason)


def _same(first: Any, second: Any, absolute: float = 0.0) -> bool:
    first, second = torch.broadcast_tensors(
        *(torch.as_tensor(each).detach().double() for each in (first, second))
    )
    return torch.allclose(first, second, 1e-5, absolute, equal_nan=True)
