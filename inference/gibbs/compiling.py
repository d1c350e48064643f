"""How the sampler's functions are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit

# Reference counting is off: nothing here allocates, and counting arrays in and out of helpers costs more
# than the sampling.
_OPTIONS = {"error_model": "numpy", "_nrt": False}

inlined = njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


def compiled(function: Callable) -> Any:
    """Runs without the GIL, and is cached on disk wherever numba may write."""
    try:
        return njit(function, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:
        return njit(function, nogil=True, **_OPTIONS)
