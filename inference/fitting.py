"""`fit`: a model, a corpus and an engine in, a posterior out."""

import os
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from topicmood.inference.engines.choice import candidates, first_able
from topicmood.inference.engines.draws import Kept
from topicmood.inference.engines.protocol import Engine, Request
from topicmood.inference.results.assembling import assemble
from topicmood.inference.results.posterior import Posterior
from topicmood.inference.results.replaying import was_fitted_to
from topicmood.inference.results.scoring import likeliest_cells
from topicmood.inference.structure.guard import bind
from topicmood.inference.structure.limits import MOST_TOPICS
from topicmood.inference.structure.wiring import Wiring
from topicmood.models import Model, Program, get_model
from topicmood.models.roles import TERM
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError
from topicmood.support.paths import user_path


def fit(
    model: str | Program | Model,
    corpus: Corpus,
    topics: int,
    *,
    engine: str | Engine | None = None,
    device: str = "cpu",
    chains: int = 4,
    seed: int = 0,
    progress: bool = False,
    scheduler: str | None = None,
    checkpoints: str | os.PathLike[str] | None = None,
    start: Posterior | ArrayLike | None = None,
    drawn_tables: Collection[str] = (),
    drawn_terms: Sequence[str] | None = None,
) -> Posterior:
    """Fit a model as it is written, or raise a `FamilyError` that names the site in the way.

    Args:
        engine: "gibbs" or "svi", or `Gibbs(...)`, `SVI(...)` or `PyroSVI(...)` with other settings.
            By default the first of those three that can fit the model on the device.
        device: "cpu", or "cuda" for SVI.
        chains: Gibbs chains, or SVI restarts.
        scheduler: The address of a Dask cluster to run the chains on.
        checkpoints: A folder where long chains save their state, and from which the same fit resumes.
        start: An earlier fit with the same latents, or a cell for each unit, or chain × unit of them.
        drawn_tables: Tables and sites to keep draws of, besides the small ones that all reviews share.
        drawn_terms: The terms to keep draws of; by default the commonest.
    """
    model = get_model(model)
    engines = candidates(engine, device, scheduler)
    check_numbers(topics, chains, seed)
    check_corpus(corpus)
    program = bind(model, corpus, int(topics))
    if engine is None or isinstance(engine, str):
        engines = [replace(each, **model.engine_settings(corpus, each.name)) for each in engines]
    engine = first_able(engines, program.wiring)
    folder = None if checkpoints is None else user_path(checkpoints)
    kept = Kept.of(program.wiring, corpus, drawn_tables, drawn_terms)
    cells = None if start is None else _cells_of(start, program.wiring, corpus)
    request = Request(program, kept, chains, seed, progress, scheduler, folder, cells)
    settings = {
        "model": model.name,
        "model_settings": dict(model.settings),
        "engine": engine.name,
        "engine_settings": {name: value for name, value in asdict(engine).items() if name != "threads"},
        "objective": engine.objective,
        "is_markov": engine.is_markov,
        "seed": seed,
    }
    return assemble(engine.run(request), request, settings)


def _cells_of(start: Posterior | ArrayLike, wiring: Wiring, corpus: Corpus) -> np.ndarray:
    """chain × unit. An earlier fit goes on where it ended or, on other reviews, from how it labels them."""
    if isinstance(start, Posterior):
        if start.wiring.latents != wiring.latents:
            raise InputError(
                f"`start` has the latents {start.wiring.latents}, and this fit {wiring.latents}."
            )
        chains = range(start.chains)
        cells = (
            start.cells
            if was_fitted_to(start, corpus)
            else [likeliest_cells(start, corpus, each) for each in chains]
        )
        return np.stack([start.wiring.cells_in(wiring)[start.order(each)][cells[each]] for each in chains])
    cells = np.atleast_2d(start)
    if cells.shape[1:] != (len(corpus),) or not np.isin(cells, range(wiring.cells)).all():
        raise InputError(
            f"`start` must give each of {len(corpus):,} units a cell from 0 to {wiring.cells - 1}."
        )
    return cells.astype(np.uint16)


def check_engine(engine: str | Engine | None, device: str, scheduler: str | None = None) -> None:
    candidates(engine, device, scheduler)


def check_numbers(topics: object, chains: int, seed: int) -> None:
    if not isinstance(topics, Integral) or not 1 <= int(topics) <= MOST_TOPICS:
        raise InputError(f"`topics` must be a whole number from 1 to {MOST_TOPICS}, not {topics!r}.")
    if chains < 1 or not 0 <= seed < 2**32:
        raise InputError("`chains` must be 1 or more, and `seed` from 0 to 4294967295.")


def check_corpus(corpus: Corpus) -> None:
    if not len(corpus):
        raise InputError(f"These reviews hold no usable {corpus.unit}.")
    if corpus.labels(TERM).empty and not corpus.vectors:
        raise InputError("No term is left to tell topics by; lower `min_count`.")
