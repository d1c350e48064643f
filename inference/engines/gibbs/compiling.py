"""How the sampler's functions are compiled."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from zlib import crc32

from numba import njit

# Reference counting is off: nothing here allocates, and counting arrays in and out of helpers costs more
# than the sampling.
_OPTIONS = {"error_model": "numpy", "_nrt": False}

_SOURCE_DIGEST = crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))

inlined = njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)


def compiled(function: Callable) -> Any:
    """Runs without the GIL, and is cached on disk wherever numba may write."""
    # Numba drops a cached function only when its own file changes, so the name covers the inlined files too.
    function.__qualname__ += f"_{_SOURCE_DIGEST:08x}"
    try:
        return njit(function, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:
        return njit(function, nogil=True, **_OPTIONS)
