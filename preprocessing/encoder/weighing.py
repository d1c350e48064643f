"""How the encoder's reading of a clause, of its context and the rules' reading make one verdict.

All figures are log odds: a side is that of praise against complaint, and `judging` that of any opinion.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

#: The side of what the user has settled, by a word of their own lists or by a column of pros or cons.
SETTLED = 6.0

_RULES_ON_JUDGING, _SHARE_OF_JUDGING, _MOST_JUDGING = 1.0, 0.5, 6.0
# The rules are made for terse clauses. Their say falls as the root of a clause's size, within these sizes.
_TERSE, _USUAL, _LONG = 10, 20, 80
_WORDY = 24
# A clause this clear owes nothing to its context.
_CLEAR, _SHARE_OF_CONTEXT = 3.0, 0.75
# A complaint needs this much more merit for each step by which its sentence is praise.
_AMID_PRAISE = 0.5
# One that is a whole sentence, and that the encoder plainly finds one, needs this much less.
_WHOLE, _PLAINLY = 1.5, 2.0
# The prior on a review's mix of sentiments.
_MIXING = 0.4
_SHRINKING, _SUREST = 0.65, 4.5


class Habits(NamedTuple):
    """What differs between languages.

    Attributes:
        trust: What each step of the rules' polarity adds to the side, in a clause of the usual size.
        leaning: Added to every side, since real complaints are put more gently than the examples.
        sureness: What a side is multiplied by in the end, so that stated probabilities hold.
        bars: The merit that a complaint and praise need. A false complaint misleads most.
        bars_without_rules: The same for a clause that the rules pass over. Where there are rules, most such
            clauses only set the scene, and their praise is mostly said elsewhere too.
        bars_alone: The same for the only opinion of a review, on judging and half the side.
        loose_clauses: Whether every clause needs its context. Thai's spaces also part lists and names.
        own_subjects: Whether the rules can be trusted that two opinions of a sentence differ in subject.
    """

    trust: float = 1.25
    leaning: float = 0.0
    sureness: float = 1.0
    bars: tuple[float, float] = 3.0, 1.5
    bars_without_rules: tuple[float, float] = 4.0, 9.0
    bars_alone: tuple[float, float] = 1.0, 0.5
    loose_clauses: bool = False
    own_subjects: bool = False


_HABITS = {
    "chinese": Habits(
        trust=2.0, sureness=0.9, leaning=-0.4, bars_without_rules=(3.5, 9.0), own_subjects=True
    ),
    "english": Habits(
        leaning=-0.5,
        sureness=1.15,
        bars=(5.5, 3.5),
        bars_without_rules=(5.0, 9.0),
        bars_alone=(1.5, 0.5),
        own_subjects=True,
    ),
    "thai": Habits(trust=1.0, leaning=-0.6, bars=(3.5, 1.5), bars_alone=(1.5, 0.5), loose_clauses=True),
    "other": Habits(leaning=-0.5, sureness=1.35, bars_without_rules=(2.5, 5.0)),
}


class Signs(NamedTuple):
    """What is known of each candidate.

    Attributes:
        review, sentence, language: The numbers of its review and its context, and the name of its language.
        by_rules, polarity: Whether the rules found it, and their polarity.
        settled: Whether that polarity comes from the user's own words.
        size: Of its clause, as `candidates` counts it.
        side, judging: The encoder's reading of the clause alone.
    """

    review: np.ndarray
    sentence: np.ndarray
    language: np.ndarray
    by_rules: np.ndarray
    polarity: np.ndarray
    settled: np.ndarray
    size: np.ndarray
    side: np.ndarray
    judging: np.ndarray

    def habit(self, name: str) -> np.ndarray:
        codes, languages = pd.factorize(self.language)
        habits = [*(_HABITS.get(each, Habits()) for each in languages), Habits()]
        return np.array([getattr(each, name) for each in habits])[codes].T


def needs_context(signs: Signs) -> np.ndarray:
    """In a review with at most one clear opinion, the other clauses are likely to belong to it.

    Terse clauses that disagree mean what they say. Long ones may be a trouble that the next one overcomes.
    """
    judges, side = _judging(signs) > 1, _with_rules(signs, signs.side)
    is_mixed = _in_sentence(signs, judges & (side > 0)) * _in_sentence(signs, judges & (side < 0)) > 0
    is_wordy = _in_sentence(signs, signs.size - _WORDY) > 0
    return (_in_review(signs, _stands_alone(signs) & judges) <= 1) | (is_mixed & is_wordy)


def weigh(
    signs: Signs, context_side: np.ndarray, context_judging: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's side, and whether it is an opinion."""
    share = np.where(_stands_alone(signs), 0, _SHARE_OF_CONTEXT)
    side = _with_rules(signs, signs.side + share * (context_side - signs.side))
    judging = _judging(signs)
    # A story of a fault should be found amid praise too, so the rest of the review counts for less with it.
    in_review = side + np.where(signs.polarity, 1.2, 0.6) * _mood_of_the_rest(signs, side, judging > 1)
    merit = np.abs(in_review) + _SHARE_OF_JUDGING * np.minimum(judging, _MOST_JUDGING)
    merit += (in_review < 0) * _support_for_a_complaint(signs, context_side)
    with_rules = merit > np.where(in_review < 0, *signs.habit("bars"))
    without = merit > np.where(side < 0, *signs.habit("bars_without_rules"))
    kept = signs.settled | np.where(signs.by_rules, with_rules, without & (side * in_review > 0))
    kept |= _best_left(signs, kept, side, np.maximum(judging, context_judging))
    return np.where(signs.settled, side, side * signs.habit("sureness")), kept


def _support_for_a_complaint(signs: Signs, context_side: np.ndarray) -> np.ndarray:
    """What its sentence adds to a complaint's merit, or takes away."""
    is_whole = np.bincount(signs.sentence)[signs.sentence] == 1
    is_plain = np.minimum(signs.judging, -signs.side) > _PLAINLY
    return np.where(is_whole, _WHOLE * is_plain, -_AMID_PRAISE * np.maximum(context_side, 0))


def _best_left(signs: Signs, kept: np.ndarray, side: np.ndarray, judging: np.ndarray) -> np.ndarray:
    """A review was written to say something. Where none of it has passed, its best clause needs little."""
    likely = judging + np.abs(side) / 2 > np.where(side < 0, *signs.habit("bars_alone"))
    left = np.flatnonzero(likely & (_in_review(signs, kept) == 0))
    merit = pd.Series(np.abs(side[left]) + _SHARE_OF_JUDGING * judging[left], left)
    return np.isin(np.arange(len(kept)), merit.groupby(signs.review[left]).idxmax())


def evidence_of(sides: np.ndarray) -> np.ndarray:
    """Side × 2: the log probabilities of praise and of complaint.

    Rules and encoder read the same words, so their sum is too sure; and irony defeats the surest reading.
    """
    honest = np.where(np.abs(sides) == SETTLED, sides, _SUREST * np.tanh(_SHRINKING * sides / _SUREST))
    return log_expit(np.outer(honest, [1, -1])).astype(np.float32)


def polarity_of(side: float) -> int:
    """On the rules' scale: ±2 sure, ±1 leaning."""
    return (1 if side > 0 else -1) * (2 if abs(side) >= _CLEAR else 1)


def _with_rules(signs: Signs, side: np.ndarray) -> np.ndarray:
    trust = signs.habit("trust") * np.sqrt(_USUAL / signs.size.clip(_TERSE, _LONG))
    weighed = side + trust * signs.polarity + signs.habit("leaning")
    return np.where(signs.settled, SETTLED * np.sign(signs.polarity), weighed)


def _stands_alone(signs: Signs) -> np.ndarray:
    return (np.abs(_with_rules(signs, signs.side)) >= _CLEAR) & ~signs.habit("loose_clauses")


def _judging(signs: Signs) -> np.ndarray:
    return signs.judging + _RULES_ON_JUDGING * np.abs(signs.polarity)


def _mood_of_the_rest(signs: Signs, side: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """What the other opinions of its review say of each side."""
    shares = counted * expit([side, -side])
    praise, complaints = (_in_review(signs, each) - each + _MIXING for each in shares)
    return np.log(praise / complaints)


def _in_sentence(signs: Signs, values: np.ndarray) -> np.ndarray:
    return np.bincount(signs.sentence, values)[signs.sentence]


def _in_review(signs: Signs, values: np.ndarray) -> np.ndarray:
    return np.bincount(signs.review, values)[signs.review]
