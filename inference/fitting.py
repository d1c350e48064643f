"""`fit`: a model, a corpus and an engine in, a posterior out."""

import os
from dataclasses import asdict
from numbers import Integral

from topicmood.inference.engines.choice import candidates, first_able
from topicmood.inference.engines.protocol import Engine, Request
from topicmood.inference.results.assembling import assemble
from topicmood.inference.results.posterior import Posterior
from topicmood.inference.structure.guard import bind
from topicmood.inference.structure.limits import MOST_TOPICS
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
) -> Posterior:
    """Fit a model as it is written, or raise a `FamilyError` that names the site in the way.

    Args:
        engine: "gibbs" or "svi", or `Gibbs(...)`, `SVI(...)` or `PyroSVI(...)` with other settings.
            By default the first of those three that can fit the model on the device.
        device: "cpu", or "cuda" for SVI.
        chains: Gibbs chains, or SVI restarts.
        scheduler: The address of a Dask cluster to run the chains on.
        checkpoints: A folder where long chains save their state, and from which the same fit resumes.
    """
    model = get_model(model)
    engines = candidates(engine, device, scheduler)
    check_numbers(topics, chains, seed)
    check_corpus(corpus)
    program = bind(model, corpus, int(topics))
    engine = first_able(engines, program.wiring)
    folder = None if checkpoints is None else user_path(checkpoints)
    runs = engine.run(Request(program, chains, seed, progress, scheduler, folder))
    settings = {
        "model": model.name,
        "model_settings": dict(model.settings),
        "engine": engine.name,
        "engine_settings": {name: value for name, value in asdict(engine).items() if name != "threads"},
        "objective": engine.objective,
        "is_markov": engine.is_markov,
        "seed": seed,
    }
    return assemble(runs, program, settings)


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
