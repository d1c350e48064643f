"""A posterior as plain data, which `support.archive` can write."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from topicmood.inference.results.posterior import Posterior
from topicmood.inference.structure.wiring import Factor, Wiring
from topicmood.support.archive import Plain


def posterior_to_plain(posterior: Posterior) -> Plain:
    wiring = posterior.wiring
    return {
        "wiring": {
            "unit": wiring.unit,
            "latents": dict(wiring.latents),
            "factors": [_factor_to_plain(factor) for factor in wiring.factors],
            "obstacles": list(wiring.obstacles),
        },
        "labels": {axis: labels.tolist() for axis, labels in posterior.labels.items()},
        "counts": dict(posterior.counts),
        "refitted": dict(posterior.refitted),
        "draws": {
            name: {"axes": list(draws.dims), "values": draws.to_numpy()}
            for name, draws in posterior.draws.data_vars.items()
        },
        "trace": {"steps": posterior.trace.index.to_numpy(), "values": posterior.trace.to_numpy(float)},
        "cells": posterior.cells,
        "settings": _settings_to_plain(posterior.settings),
    }


def posterior_from_plain(plain: Plain) -> Posterior:
    wiring = plain["wiring"]
    factors = tuple(
        Factor(
            **each | {"index": tuple(each["index"]), "shape": tuple(each["shape"])}, latents=wiring["latents"]
        )
        for each in wiring["factors"]
    )
    labels = {axis: pd.Index(values) for axis, values in plain["labels"].items()}
    draws = xr.Dataset({name: (each["axes"], each["values"]) for name, each in plain["draws"].items()})
    coordinates = {
        axis: np.asarray(labels[axis][:size]) if axis in labels else np.arange(size)
        for axis, size in draws.sizes.items()
    }
    return Posterior(
        wiring=Wiring(wiring["unit"], wiring["latents"], factors, tuple(wiring["obstacles"])),
        labels=labels,
        counts=plain["counts"],
        refitted=plain["refitted"],
        draws=draws.assign_coords(coordinates),
        trace=pd.DataFrame(plain["trace"]["values"], pd.Index(plain["trace"]["steps"], name="step")),
        cells=plain["cells"],
        settings=plain["settings"],
    )


def frame_to_plain(frame: pd.DataFrame) -> Plain:
    """A table of numbers, booleans and text. Its index levels must have names."""
    columns = {
        name: column.to_numpy() if column.dtype.kind in "biuf" else column.tolist()
        for name, column in frame.reset_index().items()
    }
    return {"index": list(frame.index.names), "columns": columns}


def frame_from_plain(plain: Plain) -> pd.DataFrame:
    return pd.DataFrame(plain["columns"]).set_index(plain["index"])


def _factor_to_plain(factor: Factor) -> Plain:
    return {
        "table": factor.table,
        "index": list(factor.index),
        "outcome": factor.outcome,
        "shape": list(map(int, factor.shape)),
        "prior": factor.prior,
        "weights": factor.weights,
        "refit_every": int(factor.refit_every),
    }


def _settings_to_plain(value: Any) -> Any:
    """A program's settings can be any objects. They are kept as a record: predicting needs none of them."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(name): _settings_to_plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_settings_to_plain(each) for each in value]
    return _settings_to_plain(value.tolist()) if hasattr(value, "tolist") else f"<{type(value).__name__}>"
