"""A posterior as plain data, and as a file of its own."""

import os
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from topicmood.inference.results.posterior import Posterior, labelled
from topicmood.inference.structure.factors import FIRM, Factor, Lookup, VectorFactor
from topicmood.inference.structure.wiring import Site, Wiring
from topicmood.models.roles import REVIEW
from topicmood.support.archive import Plain, archive_of, damaged, read_archive, write_archive
from topicmood.support.paths import user_path

FORMAT, FORMAT_VERSION = "topicmood posterior", 1
_ARRAYS = ("counts", "refitted", "cells", "means", "orders", "terms")


def save_posterior(posterior: Posterior, path: str | os.PathLike[str]) -> None:
    write_archive(path, FORMAT, FORMAT_VERSION, {"posterior": posterior_to_plain(posterior)})


def is_saved_posterior(path: str | os.PathLike[str]) -> bool:
    return user_path(path).is_file() and archive_of(FORMAT)(user_path(path))


def load_posterior(path: str | os.PathLike[str]) -> Posterior:
    content = read_archive(path, FORMAT, FORMAT_VERSION)
    try:
        return posterior_from_plain(content["posterior"])
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path, FORMAT) from error


def posterior_to_plain(posterior: Posterior) -> Plain:
    wiring = posterior.wiring
    lookups = {kind: list(map(_lookup_to_plain, getattr(wiring, kind))) for kind in ("factors", "vectors")}
    return {
        "wiring": vars(wiring) | lookups,
        "labels": {axis: labels.tolist() for axis, labels in posterior.labels.items()},
        "drawn_labels": {axis: labels.tolist() for axis, labels in sorted(posterior.draws.indexes.items())},
        "draws": {
            name: {"axes": list(draws.dims), "values": draws.to_numpy()}
            for name, draws in posterior.draws.data_vars.items()
        },
        "trace": {"steps": posterior.trace.index.to_numpy(), "values": posterior.trace.to_numpy(float)},
        "settings": settings_to_plain(posterior.settings),
        **{name: getattr(posterior, name) for name in _ARRAYS},
    }


def posterior_from_plain(plain: Plain) -> Posterior:
    labels = {axis: pd.Index(values) for axis, values in plain["labels"].items()}
    drawn_labels = {axis: pd.Index(values) for axis, values in plain["drawn_labels"].items()}
    draws = {
        name: labelled(name, each["values"], each["axes"], drawn_labels)
        for name, each in plain["draws"].items()
    }
    return Posterior(
        wiring=_wiring_from_plain(plain["wiring"]),
        labels=labels,
        draws=xr.Dataset(draws),
        trace=pd.DataFrame(plain["trace"]["values"], pd.Index(plain["trace"]["steps"], name="step")),
        settings=plain["settings"],
        **{name: plain[name] for name in _ARRAYS},
    )


def posterior_from_model_format_1(plain: Plain) -> Plain:
    """There a computed table's probabilities stand as its counts, and all reviews are scored by one prior."""
    settings, refitted, chains = plain["settings"], dict(plain["refitted"]), len(plain["cells"])
    for factor in plain["wiring"]["factors"]:
        name, index = factor["table"], factor["index"]
        if factor["prior"] is None and REVIEW not in index:
            refitted[name] = plain["counts"][name] * FIRM
        elif (
            factor["prior"] is not None and REVIEW in index and factor["prior"].shape[index.index(REVIEW)] > 1
        ):
            priors = refitted.get(name, np.stack([factor["prior"]] * chains))
            refitted[name] = priors.mean(1 + index.index(REVIEW), keepdims=True)
    factors = [factor | {"site": factor["outcome"]} for factor in plain["wiring"]["factors"]]
    is_markov = settings["engine"] == "gibbs"
    objective = "log joint" if is_markov else "ELBO" if "steps" in settings["engine_settings"] else "score"
    return plain | {
        "wiring": plain["wiring"] | {"factors": factors},
        "refitted": refitted,
        "settings": settings | {"is_markov": is_markov, "objective": objective, "sampled": is_markov},
        "drawn_labels": plain["labels"],
        "means": {},
        "orders": None,
        "terms": None,
    }


def _lookup_to_plain(lookup: Lookup) -> Plain:
    names = [field.name for field in fields(lookup) if field.init and field.name != "latents"]
    return {name: getattr(lookup, name) for name in names}


def _wiring_from_plain(plain: Plain) -> Wiring:
    def tupled(entries: Plain) -> Plain:
        return {name: tuple(each) if isinstance(each, list) else each for name, each in entries.items()}

    parts = {
        name: [kind(**tupled(each), latents=plain["latents"]) for each in plain.get(name, ())]
        for name, kind in (("factors", Factor), ("vectors", VectorFactor))
    }
    sites = {
        kind: [
            Site(name, tuple(shape), tuple(axes), *rest) for name, shape, axes, *rest in plain.get(kind, ())
        ]
        for kind in ("continuous", "derived")
    }
    return Wiring(**tupled(plain | parts | sites))


def frame_to_plain(frame: pd.DataFrame) -> Plain:
    """A table of numbers, booleans and text. Its index levels must have names."""
    columns = {
        name: column.to_numpy() if column.dtype.kind in "biuf" else column.tolist()
        for name, column in frame.reset_index().items()
    }
    return {"index": list(frame.index.names), "columns": columns}


def frame_from_plain(plain: Plain) -> pd.DataFrame:
    return pd.DataFrame(plain["columns"]).set_index(plain["index"])


def settings_to_plain(value: Any) -> Any:
    """A program's settings can be any objects. They are kept as a record: predicting needs none of them."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(name): settings_to_plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [settings_to_plain(each) for each in value]
    return settings_to_plain(value.tolist()) if hasattr(value, "tolist") else f"<{type(value).__name__}>"
