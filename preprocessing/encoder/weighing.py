"""How the encoder's reading of a clause, of its context and the rules' reading make one verdict.

All figures are log odds: a side is that of praise against complaint, and `judging` that of any opinion.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

#: The side of what the user has settled, by a word of their own lists or by a column of pros or cons.
SETTLED = 6.0
#: What each step of the rules' polarity adds to the side. The Chinese lists are by far the fullest.
TRUST_IN_RULES, TRUST_IN_CHINESE = 0.75, 1.5

_RULES_ON_JUDGING = 1.5
# Real complaints are put more gently than the examples.
_LEANING = -0.1
# A clause this clear owes nothing to its context.
_CLEAR, _SHARE_OF_CONTEXT = 2.5, 0.5
# As TSEM+'s prior on a review's mix of sentiments.
_MIXING = 0.4
# What a side and judging must add up to, for a complaint and for praise. A false complaint misleads most.
# Most clauses that the rules pass over only set the scene, and their praise is mostly said elsewhere too.
_BAR_BY_RULES, _BAR_WITHOUT = (3.5, 1.5), (5.5, 7.0)
_SHARE_OF_JUDGING = 0.5
# The least judging of a review's only opinion.
_LEAST_JUDGING = -1.5


class Signs(NamedTuple):
    """What is known of each candidate.

    Attributes:
        review: Its review's number.
        by_rules, polarity, trust: Whether the rules found it, their polarity, and what a step of that weighs.
        settled: Whether that polarity comes from the user's own words.
        side, judging: The encoder's reading of the clause alone.
    """

    review: np.ndarray
    by_rules: np.ndarray
    polarity: np.ndarray
    trust: np.ndarray
    settled: np.ndarray
    side: np.ndarray
    judging: np.ndarray


def needs_context(signs: Signs) -> np.ndarray:
    """In a review with at most one clear opinion, the other clauses are likely to belong to it."""
    return _in_review(signs, _is_clear(signs) & (_judging(signs) > 1)) <= 1


def weigh(
    signs: Signs, context_side: np.ndarray, context_judging: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's side, and whether it is an opinion."""
    share = np.where(_is_clear(signs), 0, _SHARE_OF_CONTEXT)
    side = _with_rules(signs, signs.side + share * (context_side - signs.side))
    judging = _judging(signs)
    in_the_end = side + _mood_of_the_rest(signs, side, judging > 1)
    bars = np.where(signs.by_rules[:, None], _BAR_BY_RULES, _BAR_WITHOUT)
    bar = np.where(in_the_end < 0, *bars.T)
    has_own_side = signs.by_rules | (side * np.sign(in_the_end) > 1)
    kept = signs.settled | (has_own_side & (np.abs(in_the_end) + _SHARE_OF_JUDGING * judging > bar))

    # A review was written to say something. Where none of it has passed, its best clause needs little.
    judging = np.maximum(judging, context_judging)
    left = np.flatnonzero((_in_review(signs, kept) == 0) & (judging > _LEAST_JUDGING))
    merit = pd.Series(np.abs(side[left]) + _SHARE_OF_JUDGING * judging[left], left)
    kept[merit.groupby(signs.review[left]).idxmax().to_numpy(int)] = True
    return side, kept


def polarity_of(side: float) -> int:
    """On the rules' scale: ±2 sure, ±1 leaning."""
    return (1 if side > 0 else -1) * (2 if abs(side) >= _CLEAR else 1)


def _with_rules(signs: Signs, side: np.ndarray) -> np.ndarray:
    weighed = side + signs.trust * signs.polarity + _LEANING
    return np.where(signs.settled, SETTLED * np.sign(signs.polarity), weighed)


def _is_clear(signs: Signs) -> np.ndarray:
    return np.abs(_with_rules(signs, signs.side)) >= _CLEAR


def _judging(signs: Signs) -> np.ndarray:
    return signs.judging + _RULES_ON_JUDGING * np.abs(signs.polarity)


def _mood_of_the_rest(signs: Signs, side: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """What the model will add to each side for the other opinions of its review."""
    shares = counted * expit([side, -side])
    praise, complaints = (_in_review(signs, each) - each + _MIXING for each in shares)
    return np.log(praise / complaints)


def _in_review(signs: Signs, values: np.ndarray) -> np.ndarray:
    return np.bincount(signs.review, values)[signs.review]
