"""Drawing symbols from the posterior of a table."""

from collections.abc import Iterator

import numpy as np


def drawn_symbols(
    mass: np.ndarray, rows: np.ndarray, random: np.random.Generator, times: int = 1
) -> Iterator[np.ndarray]:
    """A symbol from each of `rows`, so many times, under one draw of the table with these concentrations."""
    symbols = mass.shape[-1]
    table = random.standard_gamma(mass.reshape(-1, symbols))
    edges = np.append(0, np.cumsum(table))
    starts, ends = edges[rows * symbols], edges[(rows + 1) * symbols]
    for _ in range(times):
        yield (np.searchsorted(edges, random.uniform(starts, ends), "right") - 1) % symbols
