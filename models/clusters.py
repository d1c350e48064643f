"""What opinions are about, as far as their vectors can tell before any fit."""

import joblib
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array, hstack

from topicmood.models.roles import leaning
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.opinions.themes import GENERAL

# What sharing a theme adds to two opinions' likeness, where sharing a vector adds 1. In lists of terse
# opinions the vectors are short and the word lists at their best, so it rises steeply there.
_THEME, _STEEPNESS = 0.05, 3.7
# Clusters whose cosine is over this are one subject; the second is for a user who wants more topics.
_ALIKE, _ALIKE_IF_FINER = 0.33, 0.5
# A subject has words of its own: its best few terms and themes account for this share of it.
# A theme stands for many words, so more is asked where opinions have themes.
_TELLING, _TELLING_IF_THEMED, _BEST_WORDS, _FEWEST_USES = 0.09, 0.14, 3, 3
# Less will do for the best groups, since a small file or a language with many endings repeats few words.
_BEST_GROUPS, _TOO_FEW_TO_TELL = 5, 30
# A cluster with this share of general opinions is general.
_GENERAL = 0.4
_MOST_TIMES = 3
_MOST_OPINIONS, _MOST_CLUSTERS, _RUNS, _ROUNDS = 20_000, 50, 6, 8
_OPINIONS_A_PIECE = 50_000
_REMEMBERED = 8
_latest: dict[str, csr_array] = {}


def subjects_by_meaning(
    corpus: Corpus, opinions: np.ndarray, most: int, least: float, finer: bool
) -> csr_array:
    """For some opinions, opinion × subject: 1 where it is of it. The largest of at most `most` is first.

    Many small clusters, each of at least `least` opinions, are joined where they are alike. An opinion that
    is nearer to the corpus's mean than to any subject's is of none.
    """
    vectors = corpus.vectors["vector"]
    terms, themes = (corpus.bags[name].matrix(np.float32) for name in ("term", "theme"))
    sample = _sample(opinions, leaning(corpus)[opinions] < 0)
    mean = vectors[sample].mean(0, np.float32)
    length = np.square(vectors[sample], dtype=np.float32).sum(1).mean().clip(0.5)
    theme_length = np.sqrt(_THEME / length**_STEEPNESS)

    def placed(these: np.ndarray) -> np.ndarray:
        return _unit(np.hstack([vectors[these] - mean, theme_length * themes[these].toarray()]))

    points = placed(sample)
    least *= len(sample) / len(opinions)
    clusters = _of_several_runs(points, themes[sample], least)
    # Praise and blame that name no subject differ only in their manner, so their clusters are one.
    general = themes[sample] @ corpus.labels("theme").isin(GENERAL) @ clusters > _GENERAL * clusters.sum(0)
    clusters = clusters @ _members(np.unique(np.cumsum(~general) * ~general, return_inverse=True)[1])
    alike = _ALIKE_IF_FINER if finer else _ALIKE
    groups = _joined(clusters.T @ points, alike, clusters.shape[1])
    sizes = clusters.sum(0) @ groups
    groups = groups[:, sizes >= min(least, sizes.max())]
    # A group is judged by all that it would attract, since a vague one attracts whatever is left.
    attracted = _members(_nearest(points, _means(clusters @ groups, points)), groups.shape[1] + 1)[:, 1:]
    needed = (_TELLING + _TELLING_IF_THEMED * themes[sample].sum() / len(sample)) / (1 + finer)
    is_subject = _has_own_words(attracted, csr_array(hstack([terms[sample], themes[sample]])), needed)
    clusters = clusters[:, groups @ is_subject > 0]
    centres = _means(clusters @ _joined(clusters.T @ points, alike, most), points)

    pieces = np.array_split(opinions, len(opinions) // _OPINIONS_A_PIECE + 1)
    nearest = np.concatenate([_nearest(placed(piece), centres) for piece in pieces])
    subjects = _members(nearest)[:, 1:]
    sizes = subjects.sum(0)
    return subjects[:, np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]


def _sample(opinions: np.ndarray, complains: np.ndarray) -> np.ndarray:
    """Complaints count several times where they are few, or praise alone would draw the lines."""
    times = np.clip(round(np.sum(~complains) / max(np.sum(complains), 1)), 1, _MOST_TIMES)
    return np.random.default_rng(0).permutation(opinions.repeat(np.where(complains, times, 1)))[
        :_MOST_OPINIONS
    ]


def _of_several_runs(points: np.ndarray, themes: csr_array, least: float) -> csr_array:
    """One run of k-means draws its lines by chance. An analysis asks for the same runs several times."""
    key = joblib.hash((points, themes, least))
    if (clusters := _latest.get(key)) is None:
        runs = [_small_clusters(points, themes, least, run) for run in range(_RUNS)]
        clusters = csr_array(hstack(runs)) / _RUNS
        if len(_latest) >= _REMEMBERED:
            _latest.clear()
        _latest[key] = clusters
    return clusters


def _small_clusters(points: np.ndarray, themes: csr_array, least: float, seed: int) -> csr_array:
    """Point × cluster, by k-means from random points, and from the themes so that none is missed."""
    count = min(int(len(points) / least / 2) + 1, _MOST_CLUSTERS)
    firsts = points[np.random.default_rng(seed).permutation(len(points))[:count]]
    centres = np.vstack([firsts, (themes.T @ points)[themes.sum(0) >= least]])
    for done in range(1, _ROUNDS + 1):
        members = _members((points @ _unit(centres).T).argmax(1))
        sizes = members.sum(0)
        # Small ones get some rounds to grow.
        members = members[:, sizes >= min(least * 2 * done / _ROUNDS, least, sizes.max())]
        centres = members.T @ points
    return members


def _joined(centres: np.ndarray, alike: float, most: int) -> csr_array:
    """Cluster × group, in at most `most` groups."""
    if len(centres) == 1:
        return _members(np.zeros(1, int))
    cosines = (_unit(centres) @ _unit(centres).T)[np.triu_indices(len(centres), 1)]
    tree = linkage(1 - cosines.clip(max=1), "average")
    return _members(min(fcluster(tree, 1 - alike, "distance"), fcluster(tree, most, "maxclust"), key=max) - 1)


def _has_own_words(members: csr_array, words: csr_array, needed: float) -> np.ndarray:
    """For each group. A word counts by its share of the group, times the group's share of the word."""
    uses, sizes = (members.T @ words).toarray(), members.sum(0).clip(1)
    merits = uses**2 / words.sum(0).clip(1) * (uses >= _FEWEST_USES)
    telling = np.sort(merits, 1)[:, -_BEST_WORDS:].sum(1) / sizes
    is_among_best = telling >= np.sort(telling)[-_BEST_GROUPS:][0]
    is_excused = is_among_best & ((sizes < _TOO_FEW_TO_TELL) | (telling >= min(needed / 4, telling.max())))
    return is_excused | (telling >= needed)


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Counting from 1; 0 where the origin is nearer."""
    nearer = points @ centres.T - (centres**2).sum(1) / 2
    return np.where(nearer.max(1) > -1e-6, nearer.argmax(1) + 1, 0)


def _means(members: csr_array, points: np.ndarray) -> np.ndarray:
    return members.T @ points / members.sum(0)[:, None]


def _members(groups: np.ndarray, count: int = 0) -> csr_array:
    places = np.arange(len(groups)), groups
    return csr_array((np.ones(len(groups), np.float32), places), (len(groups), max(count, groups.max() + 1)))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
