"""How the encoder's reading of a clause, of its context and the rules' reading make one verdict.

All figures are log odds: a side is that of praise against complaint, and `judging` that of any opinion.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

#: The side of what the user has settled, by a word of their own lists or by a column of pros or cons.
SETTLED = 6.0

# What each step of the rules' polarity adds to the side, and each step of their sureness to judging.
_RULES_ON_SIDE, _RULES_ON_JUDGING = 1.0, 1.5
_SHARE_OF_CONTEXT = 0.6
# A clause this clear is read without its context, which saves encoding it.
_CLEAR = 3.0
# Most clauses of a long review only set the scene, so it takes good odds to make one of them an opinion.
_LEAST_JUDGING, _LEAST_SIDE = 1.5, 1.0


class Signs(NamedTuple):
    """What is known of each candidate.

    Attributes:
        review: Its review's number.
        by_rules, polarity: Whether the rules found it, and their polarity.
        settled: Whether that polarity comes from the user's own words.
        side, judging: The encoder's reading of the clause alone.
    """

    review: np.ndarray
    by_rules: np.ndarray
    polarity: np.ndarray
    settled: np.ndarray
    side: np.ndarray
    judging: np.ndarray


def needs_context(signs: Signs) -> np.ndarray:
    return np.abs(signs.side + _RULES_ON_SIDE * signs.polarity) < _CLEAR


def weigh(
    signs: Signs, context_side: np.ndarray, context_judging: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's side, and whether it is an opinion."""
    side = signs.side + _SHARE_OF_CONTEXT * (context_side - signs.side) + _RULES_ON_SIDE * signs.polarity
    side = np.where(signs.settled, SETTLED * np.sign(signs.polarity), side)
    judging = signs.judging + _RULES_ON_JUDGING * (signs.by_rules + np.abs(signs.polarity))
    has_side = (np.abs(side) > _LEAST_SIDE) | (signs.polarity != 0)
    kept = signs.settled | (has_side & (judging > _LEAST_JUDGING))

    # A review was written to say something. Where none of it has passed, its best clause needs even odds.
    judging = np.maximum(judging, context_judging)
    left = np.flatnonzero(~np.isin(signs.review, signs.review[kept]) & (judging > 0))
    merit = pd.Series(judging[left] + np.abs(side[left]) / 2, left)
    kept[merit.groupby(signs.review[left]).idxmax().to_numpy(int)] = True
    return side, kept


def polarity_of(side: float) -> int:
    """On the rules' scale: ±2 sure, ±1 leaning."""
    return (1 if side > 0 else -1) * (2 if abs(side) >= _CLEAR else 1)
