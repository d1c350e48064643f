"""A posterior as plain data, and plain data as one file: a zip of JSON and .npy arrays, with no pickle."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from topicmood.inference.posterior import Posterior
from topicmood.inference.wiring import Factor, Wiring
from topicmood.preprocessing.errors import InputError
from topicmood.preprocessing.output import replacing

#: Dicts, lists, strings, numbers and arrays of numbers, nested.
Plain = dict[str, Any]

MANIFEST = "manifest.json"
_ARRAY = "$array"
# What zipfile, zlib, json and numpy raise on bytes that are not what we wrote.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError, RuntimeError)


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


def write_archive(path: str | os.PathLike[str], kind: str, version: int, content: Plain) -> None:
    """Write one file, which replaces an earlier one only when it is complete."""
    with replacing(path) as staged, zipfile.ZipFile(staged, "w") as archive:

        def store(array: np.ndarray) -> Plain:
            member = zipfile.ZipInfo(f"arrays/{len(archive.filelist)}.npy")
            # Draws are noise, which takes long to compress and gets no smaller.
            if array.dtype.kind != "f" or np.count_nonzero(array) < array.size / 2:
                member.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(member, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)
            return {_ARRAY: member.filename}

        manifest = json.dumps({"format": kind, "version": version, **content}, default=store)
        archive.writestr(zipfile.ZipInfo(MANIFEST), manifest, zipfile.ZIP_DEFLATED)


def read_archive(path: str | os.PathLike[str], kind: str, version: int) -> Plain:
    """What `write_archive` wrote, in this `version` of the format or an earlier one.

    Raises:
        InputError: The file is of another kind, damaged, or from a later version.
    """
    with Path(path).open("rb") as source:
        try:
            with zipfile.ZipFile(source) as archive:
                manifest = archive.read(MANIFEST)
                _check_heading(path, json.loads(manifest), kind, version)

                def restore(entry: Plain) -> Any:
                    if not isinstance(entry.get(_ARRAY), str):
                        return entry
                    with archive.open(entry[_ARRAY]) as file:
                        array = np.lib.format.read_array(file, allow_pickle=False)
                        file.read()  # The checksum is tested only at the member's end.
                    return array

                return json.loads(manifest, object_hook=restore)
        except InputError:
            raise
        except (*_DAMAGE, OSError) as error:
            raise damaged(path, kind) from error


def damaged(path: str | os.PathLike[str], kind: str) -> InputError:
    return InputError(f"{path} is cut short, damaged, or not a {kind}; copy it again, or fit again.")


def _check_heading(path: str | os.PathLike[str], heading: Any, kind: str, version: int) -> None:
    if not (isinstance(heading, dict) and heading["format"] == kind and isinstance(heading["version"], int)):
        raise damaged(path, kind)
    if heading["version"] > version:
        raise InputError(
            f"{path} was saved by a newer topicmood, in format {heading['version']}, and this one reads up to "
            f"format {version}; upgrade topicmood."
        )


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
