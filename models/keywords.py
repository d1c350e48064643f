"""What opinions are about, as far as their words can tell before any fit."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array, hstack

# A keyword is in at least this many opinions.
_FEWEST_OPINIONS = 3
_MOST_KEYWORDS = 300
# Keywords whose companions are this alike, by the cosine, name one subject.
_ALIKE = 0.5
# Keywords belong to a theme that is this much commoner among their opinions than among all.
_BELONGS = 1 / 3


def subjects_by_words(terms: csr_array, themes: csr_array, most: int, least: float) -> csr_array:
    """Opinion × subject, 1 where the opinion touches it. The largest of at most `most` subjects is first.

    A subject is a theme of the word lists, or keywords of the corpus's own, such as "driver" for a taxi firm.
    It holds at least `least` opinions that no larger one does.
    """
    themeless = themes.sum(1) == 0
    own = _keyword_groups(terms, themeless)
    lift = (own.T @ themes).toarray() / own.sum(0)[:, None] - themes.sum(0) / max(len(themeless), 1)
    belongs = (lift >= _BELONGS) & (lift == lift.max(1, initial=0, keepdims=True))
    widened = themes + (own * themeless[:, None]) @ csr_array(belongs)
    candidates = hstack([widened, own[:, ~belongs.any(1)]], "csc").sign()
    return csr_array(candidates[:, _widest_cover(candidates, most, least)])


def _keyword_groups(terms: csr_array, themeless: np.ndarray) -> csr_array:
    """Opinion × group of keywords, which are the commonest terms of the opinions with no theme."""
    uses = themeless @ terms
    keywords = np.argsort(-uses, kind="stable")[: min(np.sum(uses >= _FEWEST_OPINIONS), _MOST_KEYWORDS)]
    holds = terms[:, keywords]
    if len(keywords) < 2:
        return holds
    companions = (holds.T @ terms).toarray()
    companions[np.arange(len(keywords)), keywords] = 0
    # One meeting is chance, and so is what a companion's own frequency explains.
    excess = (companions - 1 - np.outer(companions.sum(1), terms.sum(0) / terms.sum())).clip(0)
    directions = excess / np.linalg.norm(excess, axis=1, keepdims=True).clip(1e-9)
    distances = 1 - (directions @ directions.T)[np.triu_indices(len(keywords), 1)]
    groups = fcluster(linkage(distances.clip(0), "average"), 1 - _ALIKE, "distance") - 1
    return (holds @ csr_array(np.eye(groups.max() + 1, dtype=np.float32)[groups])).sign()


def _widest_cover(candidates: csr_array, most: int, least: float) -> list[int]:
    """Columns in turn, each the one with the most opinions that those before it lack."""
    uncovered = np.ones(candidates.shape[0], np.float32)
    chosen: list[int] = []
    while len(chosen) < most and (gains := uncovered @ candidates).max(initial=0) >= least:
        chosen.append(int(gains.argmax()))
        uncovered[candidates[:, chosen[-1:]].nonzero()[0]] = 0
    return chosen
