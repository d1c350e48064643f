"""`fit`: a model, a corpus and an engine in, a posterior out."""

import os
from dataclasses import asdict, replace
from math import prod
from numbers import Integral

from topicmood.inference.engines.devices import check_device
from topicmood.inference.engines.gibbs import Gibbs
from topicmood.inference.engines.pyro_svi import PyroSVI
from topicmood.inference.engines.svi import SVI
from topicmood.inference.results.assembling import Request, assemble
from topicmood.inference.results.posterior import Posterior
from topicmood.inference.structure.probing import read_wiring
from topicmood.inference.structure.wiring import Wiring
from topicmood.models import Model, Program, get_model
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError
from topicmood.support.paths import user_path

Engine = Gibbs | SVI | PyroSVI

MOST_TOPICS = 500
MOST_CELLS = 2_000
MOST_TOPIC_PERIODS = 100_000
MOST_TABLE_GIGABYTES = 8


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
    """Fit a model.

    Args:
        engine: "gibbs" or "svi", or `Gibbs(...)`, `SVI(...)` or `PyroSVI(...)` with other settings.
            By default Gibbs, unless the model or the device needs SVI.
        device: "cpu", or "cuda" for SVI.
        chains: Gibbs chains, or SVI restarts.
        scheduler: The address of a Dask cluster to run the chains on.
        checkpoints: A folder where long chains save their state, and from which the same fit resumes.
    """
    model = get_model(model)
    check_engine(engine, device, scheduler)
    check_numbers(topics, chains, seed)
    check_corpus(corpus)
    wiring = read_wiring(model, corpus, int(topics))
    _check_size(wiring, corpus)
    engine = _engine(engine, device, wiring)
    folder = None if checkpoints is None else user_path(checkpoints)
    runs = engine.run(Request(model, corpus, wiring, chains, seed, progress, scheduler, folder))
    settings = {
        "model": model.name,
        "model_settings": dict(model.settings),
        "engine": "gibbs" if isinstance(engine, Gibbs) else "svi",
        "engine_settings": {k: v for k, v in asdict(engine).items() if k != "threads"},
        "seed": seed,
    }
    return assemble(runs, wiring, corpus, settings)


def check_numbers(topics: object, chains: int, seed: int) -> None:
    if not isinstance(topics, Integral) or not 1 <= int(topics) <= MOST_TOPICS:
        raise InputError(f"--topics must be a whole number from 1 to {MOST_TOPICS}, not {topics!r}.")
    if chains < 1 or not 0 <= seed < 2**32:
        raise InputError("--chains must be 1 or more, and --seed from 0 to 4294967295.")


def check_corpus(corpus: Corpus) -> None:
    if not len(corpus):
        raise InputError(f"These reviews hold no usable {corpus.unit}.")
    if corpus.labels("term").empty:
        raise InputError("No term is left to tell topics by; lower --min-count.")


def check_engine(engine: str | Engine | None, device: str, scheduler: str | None = None) -> None:
    """Refuse an engine or a device that cannot work, whatever the model and the reviews."""
    if not (isinstance(engine, Engine) or engine in (None, "gibbs", "svi")):
        raise InputError(f"--engine must be gibbs or svi, not {engine!r}.")
    check_device(device, here=False)
    if (engine == "gibbs" or isinstance(engine, Gibbs)) and device != "cpu":
        raise InputError(f"Gibbs runs on the CPU only; use --engine svi with --device {device}.")
    check_device(_device(engine, device), here=scheduler is None)


def _device(engine: str | Engine | None, device: str) -> str:
    return engine.device if device == "cpu" and isinstance(engine, SVI | PyroSVI) else device


def _engine(engine: str | Engine | None, device: str, wiring: Wiring) -> Engine:
    if isinstance(engine, Gibbs):
        return engine
    if engine == "gibbs" or (engine is None and device == "cpu" and not wiring.obstacles):
        return Gibbs()
    chosen = replace(engine if isinstance(engine, SVI | PyroSVI) else SVI(), device=_device(engine, device))
    if wiring.obstacles and isinstance(chosen, SVI):
        return PyroSVI(draws=chosen.draws, device=chosen.device)
    return chosen


def _check_size(wiring: Wiring, corpus: Corpus) -> None:
    if wiring.cells > MOST_CELLS:
        raise InputError(f"The latents have {wiring.cells:,} joint values; the limit is {MOST_CELLS:,}.")
    topics, periods = wiring.latents["topic"], len(corpus.labels("period"))
    if topics * periods > MOST_TOPIC_PERIODS:
        raise InputError(
            f"{topics} topics × {periods:,} periods is past the limit of {MOST_TOPIC_PERIODS:,}; "
            "choose a longer --period or fewer --topics."
        )
    gigabytes = sum(prod(factor.line_shape) for factor in wiring.factors) * wiring.cells * 4 / 2**30
    if gigabytes > MOST_TABLE_GIGABYTES:
        raise InputError(
            f"The model's tables would take {gigabytes:.0f} GB a chain; the limit is {MOST_TABLE_GIGABYTES}. "
            "Choose fewer --topics or a higher --min-count."
        )
