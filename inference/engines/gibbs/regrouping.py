"""Swapping whole cells in warm-up.

Where each cell has words of its own, a chain finds the right words early and may file them wrongly: TSEM
pairs the praise of one subject with the blame of another. No unit can mend that alone.
"""

from itertools import combinations
from math import lgamma

import numpy as np

from topicmood.inference.engines.gibbs import kernel
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.compiling import compiled
from topicmood.inference.engines.gibbs.layout import shared_counts
from topicmood.inference.structure.wiring import Wiring

# A smaller gain, in nats, may be rounding or chance.
_WORTH_IT = 1.0
# Of the counts of pairs of cells, in one search, for each unit.
_LOOKS_A_UNIT, _FEWEST_PAIRS = 10, 30


def can_regroup(wiring: Wiring) -> bool:
    words = wiring.term_factor
    own_words = words is not None and len(wiring.latents) > 1 and set(wiring.latents) <= set(words.index)
    # Over every review's lines, the search costs more sweeps than it saves, unless NUTS dwarfs both.
    pays = bool(wiring.continuous) or not any(factor.local for factor in wiring.factors)
    return own_words and pays and not (wiring.vectors or wiring.emissions)


def regroup(chain: Chain, number: int) -> None:
    """Make the swap that raises the log joint most, if any does."""
    layout, cells = chain.layout, chain.layout.wiring.cells
    by_cell = np.zeros_like(chain.counts)
    kernel.count(layout.plan._replace(distinct=np.ones_like(layout.plan.distinct)), by_cell, chain.cells)
    for copy in layout.copies(by_cell):
        by_cell[: layout.shared_lines] += copy

    terms = []
    for factor in layout.wiring.factors:
        place = layout.places[factor.table]
        for span, sign in ((place.entries, 1), (place.totals, -1)):
            classes, rows = shared_counts(factor, of_rows=sign < 0), layout.plan.prior_of[span]
            # A line with a count and the same prior for every cell does not mind a swap.
            minds = (np.ptp(chain.priors[:, :cells], axis=1) > 0)[rows] | (len(set(classes)) < cells)
            terms.append((sign, classes, span.start + np.flatnonzero(minds)))
    most = max(_LOOKS_A_UNIT * len(chain.cells) // max(sum(len(each[2]) for each in terms), 1), _FEWEST_PAIRS)
    pairs = np.random.default_rng([chain.seed, number, 4]).permutation([*combinations(range(cells), 2)])[
        :most
    ]

    gains = np.zeros(len(pairs))
    for term in terms:
        _add_gains(
            gains, pairs, *term, by_cell, chain.counts, chain.priors, layout.plan.prior_of, layout.scale
        )
    if gains.max() > _WORTH_IT:
        order, pair = np.arange(cells, dtype=np.uint16), pairs[gains.argmax()]
        order[pair] = pair[::-1]
        chain.cells[:] = order[chain.cells]
        chain.move_to(chain.cells)


@compiled
def _add_gains(
    gains: np.ndarray,
    pairs: np.ndarray,
    sign: int,
    classes: np.ndarray,
    lines: np.ndarray,
    by_cell: np.ndarray,
    counts: np.ndarray,
    priors: np.ndarray,
    prior_of: np.ndarray,
    scale: int,
) -> None:
    for line in lines:
        for pair in range(len(pairs)):
            first, second = pairs[pair, 0], pairs[pair, 1]
            change = (by_cell[line, second] - by_cell[line, first]) / scale
            if change and classes[first] != classes[second]:
                for cell, more in ((first, change), (second, -change)):
                    count, prior = counts[line, cell] / scale, float(priors[prior_of[line], cell]) / scale
                    gains[pair] += sign * (lgamma(count + more + prior) - lgamma(count + prior))
