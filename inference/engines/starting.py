"""Where a chain starts."""

from functools import reduce
from operator import iadd

import numpy as np
from scipy.sparse import csr_array

from topicmood.inference.structure.factors import Factor
from topicmood.inference.structure.sites import FamilyError
from topicmood.inference.structure.wiring import Wiring
from topicmood.models.roles import REVIEW
from topicmood.preprocessing.corpus import Corpus

_ENTRIES_A_CHUNK = 2_000_000
FORBIDDEN = -1e6


def starting_cells(wiring: Wiring, corpus: Corpus, random: np.random.Generator) -> np.ndarray:
    """A random cell for each unit, among the possible ones whose priors favour its symbols most.

    So a lexicon word, or a sentence with one, starts under its own sentiment, and a seed word in its topic.
    And no unit starts where a prior is 0, since units that shared such a place would keep each other there.
    """
    cells = random.integers(wiring.cells, size=len(corpus), dtype=np.uint16)
    if not (read := [_read(factor, lines, corpus) for factor, lines in preferences(wiring)]):
        return cells

    swayed = np.flatnonzero(sum(np.diff(present.indptr) for present, _ in read))
    for units in np.array_split(swayed, len(swayed) * wiring.cells // _ENTRIES_A_CHUNK + 1):
        lift = reduce(iadd, (present[units] @ lines for present, lines in read))
        best = lift.max(1, keepdims=True, initial=-np.inf)
        if (impossible := units[best[:, 0] < FORBIDDEN / 2]).size:
            row = corpus.reviews.index[corpus.units[REVIEW].iloc[impossible[0]]]
            tables = " and ".join(repr(factor.table) for factor in wiring.factors if factor.forbids)
            raise FamilyError(f"The zeros in the prior of {tables} leave nothing possible for row {row}.")
        cells[units] = np.argmax((lift > best - 1e-6) * (1 + random.random(lift.shape, np.float32)), 1)
    return cells


def preferences(wiring: Wiring) -> list[tuple[Factor, np.ndarray]]:
    """The tables whose priors tell cells apart, with how far each of their lines favours each cell."""
    return [
        (factor, _lift(factor, factor.prior))
        for factor in wiring.factors
        if factor.prior is not None and (factor.forbids or (factor.observed and factor.prior.shape[-1] > 1))
    ]


def _lift(factor: Factor, prior: np.ndarray) -> np.ndarray:
    lift = np.zeros(prior.shape)
    if factor.observed:
        usual = np.nanmedian(np.where(prior > 0, prior, np.nan), -1, keepdims=True)
        # A row that forbids most symbols favours the few that it allows.
        usual = np.where((prior > 0).mean(-1, keepdims=True) < 0.5, prior.mean(-1, keepdims=True), usual)
        np.log(prior / usual, out=lift, where=prior > 0)
    return factor.when_active(factor.to_lines(np.where(prior > 0, lift, FORBIDDEN)), 0.0)


def _read(factor: Factor, lines: np.ndarray, corpus: Corpus) -> tuple[csr_array, np.ndarray]:
    """unit × line, of the lines that matter, and all lines in a row."""
    read, offsets = np.zeros(len(corpus), np.int32), np.arange(len(corpus) + 1)
    if factor.observed:
        bag = corpus.observed(factor.outcome)
        read, offsets = bag.symbols, bag.offsets
    if lines[..., 0, 0].size > 1:
        lines = np.broadcast_to(lines, (*factor.line_shape, lines.shape[-1]))
        read = read + np.repeat(factor.groups(corpus), np.diff(offsets)).astype(np.int64) * factor.symbols
    lines = lines.reshape(-1, lines.shape[-1])
    # The lines that favour some cells over others are the only ones that matter, and they are few.
    telling = (np.ptp(lines, axis=1) > 0) | (lines[:, 0] == FORBIDDEN)
    present = csr_array((telling[read], read, offsets), (len(corpus), len(lines)), copy=True)
    present.eliminate_zeros()
    return present, lines
