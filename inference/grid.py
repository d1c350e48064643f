"""Fitting every combination of models, settings, numbers of topics and seeds."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from topicmood.inference.engines.choice import candidates
from topicmood.inference.engines.devices import room_on
from topicmood.inference.engines.protocol import Engine
from topicmood.inference.engines.svi.restarts import bytes_needed
from topicmood.inference.fitting import fit
from topicmood.inference.results.posterior import Posterior
from topicmood.inference.results.scoring import held_out_perplexity
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import Model, Program, get_model
from topicmood.models.roles import REVIEW
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.loading import load_corpus
from topicmood.preprocessing.reading import Source
from topicmood.support.errors import InputError
from topicmood.support.output import replacing
from topicmood.support.paths import user_path
from topicmood.support.tasks import run_tasks
from topicmood.support.user_code import digest

#: Given a fit and the corpus that it was fitted to, a number, or several by name.
Measure = Callable[[Posterior, Corpus], float | Mapping[str, float]]
AnyModel = str | Program | Model

# CUDA's own context, and the working memory of a step.
_BYTES_A_PROCESS, _MOST_ON_A_CARD = 3 * 2**30, 8


class _Trial(NamedTuple):
    model: Model
    topics: int
    seed: int


@dataclass(frozen=True)
class _Plan:
    """What all trials have in common. Corpora are by unit."""

    fitted: dict[str, Corpus]
    held_out: dict[str, Corpus]
    measures: Mapping[str, Measure]
    options: dict[str, Any]
    predicted: dict[str, list[str]]


def run_grid(
    source: Source | Corpus,
    models: AnyModel | Iterable[AnyModel],
    topics: int | Iterable[int],
    *,
    settings: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | Iterable[int] = 0,
    measures: Mapping[str, Measure] | None = None,
    held_out: float = 0.1,
    engine: str | Engine | None = None,
    device: str = "cpu",
    chains: int = 1,
    scheduler: str | None = None,
    folder: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """One row for each model × settings × topics × seed, with a column for each measure.

    Args:
        source: A corpus, or reviews as `load_corpus` takes them, which are cut into each model's unit.
        settings: The values to try, such as `{"alpha": [0.1, 0.6]}`.
        measures: More columns, each from a function of the posterior and the fitted corpus.
        held_out: This share of the reviews, the same in every trial, is left out of the fits and gives the
            column `held_out_perplexity`, of the symbols that all models of a unit observe. With 0, all
            reviews are fitted.
        scheduler: The address of a Dask cluster; local cores by default.
        folder: Keeps each finished trial, so that a stopped or widened grid computes only what is missing.
    """
    if not 0 <= held_out < 1 or not (held_out or measures):
        raise InputError("held_out must be a share between 0 and 1, or 0 where measures are given.")
    placed = candidates(engine, device, scheduler)[0].device
    tried = {name: _listed(values) for name, values in (settings or {}).items()}
    choices = [dict(zip(tried, values, strict=True)) for values in product(*tried.values())]
    bound = [get_model(model, **choice) for model, choice in product(_listed(models), choices)]
    trials = [
        _Trial(*trial) for trial in product(bound, _whole(topics, "topics", 1), _whole(seeds, "seeds", 0))
    ]
    if not trials:
        raise InputError("The grid has no trial: models, topics, seeds and each setting need a value.")
    if taken := {"model", "topics", "seed", *tried} & set(measures or ()):
        raise InputError(f"The table already has a column {taken.pop()!r}; give the measure another name.")
    plan = _Plan({}, {}, measures or {}, {"engine": engine, "device": device, "chains": chains}, {})
    for unit in {trial.model.unit for trial in trials}:
        corpus = source if isinstance(source, Corpus) else load_corpus(source, unit)
        if corpus.unit != unit:
            raise InputError(f"A model needs {unit}, and this corpus holds {corpus.unit}; pass the reviews.")
        plan.fitted[unit] = corpus
        if held_out:
            plan.fitted[unit], plan.held_out[unit] = _split(corpus, held_out)
            plan.predicted[unit] = _observed_by_all(
                [each for each in trials if each.model.unit == unit], plan.fitted[unit]
            )

    files = _files(user_path(folder), plan, trials) if folder is not None else []
    rows = {}
    for number, file in enumerate(files):
        with suppress(FileNotFoundError, ValueError):
            rows[number] = json.loads(file.read_bytes())
    missing = [number for number in range(len(trials)) if number not in rows]

    def keep(position: int, row: dict[str, float]) -> None:
        rows[missing[position]] = row
        if files:
            with replacing(files[missing[position]]) as staged:
                staged.write_text(json.dumps(row))

    run_tasks(
        _measure,
        [trials[number] for number in missing],
        plan,
        scheduler=scheduler,
        device=placed,
        workers=None if placed == "cpu" or scheduler else _sharing(placed, plan, trials),
        progress="Fitting" if progress else None,
        finished=keep,
    )
    return pd.DataFrame(
        {"model": model.name, **model.settings, "topics": count, "seed": seed} | rows[number]
        for number, (model, count, seed) in enumerate(trials)
    )


def _listed(values: Any) -> list[Any]:
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str | Mapping) else [values]
    )


def _whole(values: Any, name: str, least: int) -> list[int]:
    numbers = _listed(values)
    if not all(isinstance(number, Integral) and int(number) >= least for number in numbers):
        raise InputError(f"The grid's {name} must be whole numbers of {least} or more, not {values!r}.")
    return list(map(int, numbers))


def _split(corpus: Corpus, share: float) -> tuple[Corpus, Corpus]:
    """The choice goes by input row, so corpora of different units leave out the same reviews."""
    rows = corpus.reviews.index.to_numpy()
    left_out = (np.random.default_rng(0).random(rows.max(initial=0) + 1) < share)[rows][corpus.units[REVIEW]]
    if left_out.all() or not left_out.any():
        raise InputError(f"{len(rows)} reviews are too few to hold out a share of {share}.")
    return corpus.keep(~left_out), corpus.keep(left_out)


def _observed_by_all(trials: list[_Trial], corpus: Corpus) -> list[str]:
    """A model that also predicts an easy thing, such as the stars, would otherwise seem the better."""
    models = {id(trial.model): trial for trial in trials}.values()
    common = set.intersection(
        *(set(read_wiring(model, corpus, count).observed) for model, count, _ in models)
    )
    if not common:
        raise InputError(
            "These models observe no symbols in common; compare them by measures, with held_out=0."
        )
    return sorted(common)


def _sharing(device: str, plan: _Plan, trials: list[_Trial]) -> int:
    """How many trials run on one card at once. A small one leaves it idle between its launches."""
    largest = {id(trial.model): trial for trial in sorted(trials, key=lambda trial: trial.topics)}
    needed = max(
        bytes_needed(
            read_wiring(model, plan.fitted[model.unit], count),
            plan.fitted[model.unit],
            plan.options["chains"],
        )
        for model, count, _ in largest.values()
    )
    return int(np.clip(room_on(device) // (needed + _BYTES_A_PROCESS), 1, _MOST_ON_A_CARD))


def _measure(plan: _Plan, trial: _Trial) -> dict[str, float]:
    corpus = plan.fitted[trial.model.unit]
    posterior = fit(trial.model, corpus, trial.topics, seed=trial.seed, **plan.options)
    row = {}
    if plan.held_out:
        row["held_out_perplexity"] = held_out_perplexity(
            posterior, plan.held_out[trial.model.unit], of=plan.predicted[trial.model.unit]
        )
    for name, measure in plan.measures.items():
        value = measure(posterior, corpus)
        named = value if isinstance(value, Mapping) else {name: value}
        row |= {str(column): float(number) for column, number in named.items()}
    return row


def _files(folder: Path, plan: _Plan, trials: list[_Trial]) -> list[Path]:
    """A trial's file is named for all that its result depends on."""
    common = digest((_own_version(), replace(plan, fitted={}, held_out={}, predicted={})))
    corpora = {
        unit: digest((corpus, plan.held_out.get(unit), plan.predicted.get(unit)))
        for unit, corpus in plan.fitted.items()
    }
    # The wiring shows what the code does not, such as a prior that a program reads from a file.
    distinct = {(id(trial.model), trial.topics): trial for trial in trials}
    fits = {
        key: digest((model, corpora[model.unit], read_wiring(model, plan.fitted[model.unit], count)))
        for key, (model, count, _) in distinct.items()
    }
    return [
        folder / f"{digest((common, fits[id(model), count], seed))}.json" for model, count, seed in trials
    ]


@cache
def _own_version() -> str:
    """The sources themselves, since a checkout changes without a new version number."""
    root = Path(__file__).parents[1]
    sources = [
        file.read_bytes()
        for name in ("support", "preprocessing", "models", "inference", "analysis")
        for file in sorted(root.glob(f"{name}/**/*.py"))
    ]
    return digest((sources, [version(name) for name in ("numpy", "torch", "pyro-ppl")]))
