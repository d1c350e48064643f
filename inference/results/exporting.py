"""Handing draws to ArviZ 0.x or 1.x."""

import os
import tempfile
from types import ModuleType
from typing import Any

import xarray as xr

_CACHE = "XDG_CACHE_HOME"


def arviz_data(groups: dict[str, xr.Dataset]) -> Any:
    """`InferenceData` under ArviZ 0.x, and the `DataTree` that takes its place in 1.x."""
    arviz = _arviz()
    return (
        arviz.InferenceData(**groups) if arviz.__version__.startswith("0.") else xr.DataTree.from_dict(groups)
    )


def _arviz() -> ModuleType:
    try:
        import arviz
    except OSError:
        # ArviZ 0.23 cannot be imported until it has written the day's date to the user's cache folder.
        earlier = os.environ.get(_CACHE)
        with tempfile.TemporaryDirectory() as os.environ[_CACHE]:
            try:
                import arviz
            finally:
                del os.environ[_CACHE]
                os.environ.update({} if earlier is None else {_CACHE: earlier})
    return arviz
