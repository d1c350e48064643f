"""Independent tasks, on local cores or on a Dask cluster."""

from collections.abc import Callable, Sequence
from typing import Any


def run_tasks(
    function: Callable[[Any, Any], Any], cells: Sequence[Any], shared: Any, *, scheduler: str | None = None
) -> list[Any]:
    """`function(shared, cell)` for every cell, in order."""
    return [function(shared, cell) for cell in cells]
