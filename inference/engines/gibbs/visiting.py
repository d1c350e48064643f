"""The order in which a sweep visits the units. Any fixed order is valid; this one is fast."""

import numpy as np

#: The kernel works on this many units at a time.
BATCH = 8


def interleaved(first: int, last: int) -> np.ndarray:
    """The units of a range, so that a batch takes one from each of `BATCH` distant stretches of it."""
    rounds = (last - first) // BATCH
    order = np.arange(first, last, dtype=np.int32)
    order[: rounds * BATCH] = order[: rounds * BATCH].reshape(BATCH, rounds).T.ravel()
    return order


def clashing(lines: np.ndarray) -> np.ndarray:
    """Which units, of a unit × term matrix, share a line with an earlier unit of their batch."""
    clashes = np.zeros(len(lines), bool)
    place = np.resize(np.arange(BATCH, dtype=np.uint8), len(lines))
    for column in map(np.ascontiguousarray, lines.T):
        for gap in range(1, BATCH):
            clashes[gap:] |= (column[gap:] == column[:-gap]) & (place[gap:] >= gap)
    return clashes
