"""A command starts by importing torch, SciPy and pandas."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing() -> Iterator[None]:
    """Modules are never garbage, and walking them, during the imports and at exit, costs over a second."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
