"""How the sampler's functions are compiled."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any
from zlib import crc32

from llvmlite.binding import get_host_cpu_name
from numba import config, njit

# Reference counting is off: nothing here allocates, and counting arrays in and out of helpers costs more
# than the sampling.
_OPTIONS = {"error_model": "numpy", "_nrt": False}

_SOURCE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
# Machines of different kinds may share a home folder.
_DIGEST = crc32(_SOURCE + (config.CPU_NAME or get_host_cpu_name()).encode())

inlined = njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


def compiled(function: Callable, variant: object = None) -> Any:
    """Runs without the GIL, and is cached on disk wherever numba may write."""
    own = FunctionType(function.__code__, function.__globals__)
    # Numba drops a cached function only when its own file changes, so the name covers the inlined files too.
    own.__qualname__ += f"_{crc32(repr(variant).encode(), _DIGEST):08x}"
    try:
        return njit(own, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:
        return njit(own, nogil=True, **_OPTIONS)


def compiled_for_each_plan(function: Callable) -> Callable:
    """Gives each shape of plan, the first argument, a cache of its own.

    Numba numbers the entries of one cache without a lock, so two processes that add different ones at once
    can leave each pointing at the other's code.
    """
    of_shape = cache(partial(compiled, function))
    return lambda plan, *rest: of_shape(plan.shape)(plan, *rest)
