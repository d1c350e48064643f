"""Functions compiled by numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable, **options: Any) -> Any:
    """Runs without the GIL, and is cached on disk wherever numba may write."""
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return njit(function, cache=True, **options)
    except RuntimeError:
        return njit(function, **options)
