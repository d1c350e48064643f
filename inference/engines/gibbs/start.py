"""Where a chain starts."""

from functools import reduce
from operator import iadd

import numpy as np
from scipy.sparse import csr_array

from topicmood.inference.structure.wiring import Wiring
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError

_ENTRIES_A_CHUNK = 2_000_000
_FORBIDDEN = -1e6


def starting_cells(wiring: Wiring, corpus: Corpus, random: np.random.Generator) -> np.ndarray:
    """A random cell for each unit, among those whose priors favour its symbols most.

    So a lexicon word, or a sentence with one, starts under its own sentiment, and a seed word in its topic.
    """
    cells = random.integers(wiring.cells, size=len(corpus), dtype=np.uint16)
    preferences = []
    for factor in wiring.factors:
        if factor.observed and factor.prior is not None and factor.prior.shape[-1] > 1:
            prior = factor.prior.mean(tuple(map(factor.axes.index, factor.covariates)), keepdims=True)
            usual = np.nanmedian(np.where(prior > 0, prior, np.nan), -1, keepdims=True)
            lift = np.log(prior / usual, out=np.full(prior.shape, _FORBIDDEN), where=prior > 0)
            lines = factor.to_lines(lift).reshape(-1, wiring.cells)
            # The symbols that few cells favour are the only ones that matter, and they are few.
            telling = np.ptp(lines, axis=1) > 0
            bag = corpus.observed(factor.outcome)
            shape = (len(corpus), factor.symbols)
            present = csr_array((telling[bag.symbols], bag.symbols, bag.offsets), shape, copy=True)
            present.eliminate_zeros()
            preferences.append((present, lines))
    if not preferences:
        return cells

    swayed = np.flatnonzero(sum(np.diff(present.indptr) for present, _ in preferences))
    for units in np.array_split(swayed, len(swayed) * wiring.cells // _ENTRIES_A_CHUNK + 1):
        lift = reduce(iadd, (present[units] @ lines for present, lines in preferences))
        best = lift.max(1, keepdims=True, initial=-np.inf)
        if (impossible := units[best[:, 0] < _FORBIDDEN / 2]).size:
            row = corpus.reviews.index[corpus.units["review"].iloc[impossible[0]]]
            raise InputError(f"The model's priors of 0 leave no topic and sentiment possible for row {row}.")
        cells[units] = np.argmax((lift > best - 1e-6) * (1 + random.random(lift.shape, np.float32)), 1)
    return cells
