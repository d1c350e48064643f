"""Groups of like sayings, at a cost that is linear in their number."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from topicmood.analysis.points.vectors import Vectors, shares_of

#: A saying belongs to the nearest centre if their product reaches this.
NEAR = 0.43
#: A group needs this many differently written reviews.
LEAST_REVIEWS = 3

# Average linkage is quadratic, so each round takes so many of the sayings that no group has claimed.
_AT_ONCE, _ROUNDS = 2_500, 5
_ALIKE = 0.35
# Among fewer sayings than this, a pair may start a group.
_FEW = 400
# Two groups are one if their centres' cosine reaches this. The centre of a few sayings is rough and their
# words say little, so small groups get an allowance, and their meanings count up to twice.
_SAME = 0.75
_ROUGH, _ALLOWANCE, _MOST_ALLOWED = 20, 0.5, 0.3
# Of a group's mean; and the least that a word weighs in a centre, if it is said nowhere else.
_USUAL_LENGTH, _OWN_WORD = 0.7, 0.4
# How much further the meaning of the smallest groups reaches: they hold few of their wordings yet.
_FURTHER = 0.4
_REFINEMENTS = 2
_PRODUCTS_AT_ONCE = 4_000_000


def clusters(vectors: Vectors, reviews: np.ndarray) -> np.ndarray:
    """Each saying's group, or -1. Earlier sayings are looked at first."""
    labels = _first_groups(vectors, reviews)
    for _ in range(_REFINEMENTS):
        if labels.max(initial=-1) < 0:
            break
        labels = np.append(_linked(_sameness(vectors, labels), _SAME), -1)[labels]
        labels = _large(nearest(vectors, centres_of(vectors, labels), NEAR)[0], reviews, LEAST_REVIEWS)
    return labels


def centres_of(vectors: Vectors, labels: np.ndarray) -> Vectors:
    """Halfway from the groups' means to their directions, so that a loose group draws less than a tight one.

    A word that few of a group's sayings have still draws, if few others have it.
    """
    means, signs = vectors.means(labels), vectors.words.sign()
    centres = means.over(np.sqrt(_USUAL_LENGTH * means.lengths))
    uses = shares_of(labels).sign() @ signs
    own = (uses * (abs(uses) > 1) * (_OWN_WORD / (abs(signs).sum(0) + 1))).tocsr()
    reach = 1 + _FURTHER * _ROUGH / (_ROUGH + np.bincount(labels[labels >= 0]))[:, None].astype(np.float32)
    words = centres.words + (own - centres.words) * (abs(own) > abs(centres.words))
    return Vectors(centres.meaning * reach, words)


def nearest(vectors: Vectors, centres: Vectors, least: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre, or -1 if their product is under `least`; and that product."""
    labels, products = np.full(len(vectors), -1), np.zeros(len(vectors), np.float32)
    step = _PRODUCTS_AT_ONCE // max(len(centres), 1)
    for start in range(0, len(vectors), step) if len(centres) else ():
        rows = slice(start, start + step)
        each = vectors[rows] @ centres
        labels[rows], products[rows] = each.argmax(1), each.max(1)
    return np.where(products >= least, labels, -1), products


def _first_groups(vectors: Vectors, reviews: np.ndarray) -> np.ndarray:
    """The product with a group's mean is the mean likeness to its members, which average linkage goes by."""
    labels, waiting = np.full(len(vectors), -1), np.arange(len(vectors))
    least = 2 if len(vectors) < _FEW else LEAST_REVIEWS
    for _ in range(_ROUNDS):
        taken, rest = waiting[:_AT_ONCE], waiting[_AT_ONCE:]
        sample = vectors[taken]
        found = _large(_linked(sample @ sample, _ALIKE), reviews[taken], least)
        joined = nearest(vectors[rest], sample.means(found), _ALIKE)[0]
        new = np.concatenate([found, joined])
        labels[waiting] = np.where(new >= 0, new + labels.max(initial=-1) + 1, -1)
        if not (joined < 0).any():
            break
        waiting = np.concatenate([rest[joined < 0], taken[found < 0]])
    return labels


def _sameness(vectors: Vectors, labels: np.ndarray) -> np.ndarray:
    directions, sizes = vectors.means(labels).directions, np.bincount(labels[labels >= 0])
    roughness = _ROUGH / (_ROUGH + np.sqrt(sizes * sizes[:, None]))
    allowance = np.minimum(_ALLOWANCE * roughness, _MOST_ALLOWED)
    return directions @ directions + roughness * (directions.meaning @ directions.meaning.T) + allowance


def _linked(likeness: np.ndarray, least: float) -> np.ndarray:
    if len(likeness) < 2:
        return np.zeros(len(likeness), int)
    distances = np.maximum(1 - squareform(likeness, checks=False), 0)
    return fcluster(linkage(distances, "average"), 1 - least, "distance") - 1


def _large(labels: np.ndarray, reviews: np.ndarray, least: int) -> np.ndarray:
    """Without the groups that are too small, and numbered anew."""
    kept = np.bincount(labels[labels >= 0], reviews[labels >= 0]) >= least
    return np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[labels]
