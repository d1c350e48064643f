"""Relabelling: topic 3 of one draw may be topic 7 of the next, and mean the same."""

from itertools import permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

from topicmood.inference.structure.wiring import Site, Wiring
from topicmood.models.roles import SENTIMENT, TOPIC


class Symmetry:
    """The permutations of cells that leave a model as it is.

    Topics may swap where their priors are equal, so a seeded topic keeps its number. So may sentiments, which
    a lexicon therefore pins down, and so may the values of any other latent. Where the wiring does not
    say all that a program does, nothing is known to be symmetric, and nothing moves.

    Args:
        any_topics: Let topics swap whatever their priors, as they do between chains where the priors differ
            only a little. The caller must then permute the priors too.

    Attributes:
        tied: Whether some table gives a topic one meaning under all sentiments. In JST none does, and each
            sentiment's topics are numbered on their own.
    """

    def __init__(self, wiring: Wiring, *, any_topics: bool = False) -> None:
        topic, sentiment = wiring.values(TOPIC), wiring.values(SENTIMENT)
        topics, sentiments = topic.max() + 1, sentiment.max() + 1
        self.grid = np.lexsort((sentiment, topic)).reshape(topics, sentiments, -1)
        axes = [*(each.axes for each in (*wiring.factors, *wiring.vectors)), *(s.axes for s in wiring.sites)]
        self.tied = any(TOPIC in names and SENTIMENT not in names for names in axes)
        self.flips_by_topic = self.tied and all(TOPIC in names for names in axes if SENTIMENT in names)
        self.forbidden = 0 if any_topics else _forbidden(wiring, TOPIC, topics)
        kinds = _kinds(wiring, SENTIMENT, sentiments)
        self.flips = np.array(
            [flip for flip in permutations(range(sentiments)) if (kinds[[*flip]] == kinds).all()]
        )
        self.wiring = wiring
        self.others = {
            name: _forbidden(wiring, name, size)
            for name, size in wiring.latents.items()
            if name not in (TOPIC, SENTIMENT)
        }

    def best(self, gain: np.ndarray) -> np.ndarray:
        """The permutation with the largest sum of `gain[new, old]`: new cell c is old cell `order[c]`.

        Topics and sentiments are matched first, whatever the other latents are, and then each of those.
        """
        order = self._best_reported(gain)
        for name, forbidden in self.others.items():
            axis = list(self.wiring.latents).index(name)
            cells = np.arange(self.grid.size).reshape(tuple(self.wiring.latents.values()))
            by_value = np.moveaxis(cells, axis, 0).reshape(len(forbidden), -1)
            old = _assign(gain[by_value[:, None], order[by_value]].sum(-1) + forbidden)
            order = order[cells.take(old, axis).ravel()]
        return order

    def _best_reported(self, gain: np.ndarray) -> np.ndarray:
        topics, sentiments, _ = self.grid.shape
        gain = gain[self.grid].sum(2)[..., self.grid].sum(-1)
        # flip × sentiment × new topic × old topic
        gains = gain[:, np.arange(sentiments), :, self.flips] + self.forbidden
        new = np.arange(topics)
        if self.flips_by_topic:
            by_flip = gains.sum(1)
            old = _assign(by_flip.max(0))
            return self._order(old[:, None], self.flips[by_flip[:, new, old].argmax(0)])
        options = []
        for flip, by_sentiment in zip(self.flips, gains, strict=True):
            old = np.array([_assign(by_sentiment.sum(0) if self.tied else each) for each in by_sentiment])
            gained = by_sentiment[np.arange(sentiments)[:, None], new, old].sum()
            options.append((gained, self._order(old.T, flip)))
        return max(options, key=lambda option: option[0])[1]

    def towards(self, reference: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """The permutation under which most units lie in the same cell as in `reference`."""
        size = self.grid.size
        step = max(1, len(cells) // 200_000)
        together = np.bincount(
            reference[::step].astype(np.int64) * size + cells[::step], minlength=size * size
        )
        # Less than a unit on the diagonal settles ties in favour of leaving things be.
        return self.best(together.reshape(size, size) + np.eye(size) / (2 * size))

    def _order(self, topics: np.ndarray, sentiments: np.ndarray) -> np.ndarray:
        order = np.empty(self.grid.size, np.int64)
        order[self.grid] = self.grid[topics, sentiments]
        return order


def _assign(gain: np.ndarray) -> np.ndarray:
    return linear_sum_assignment(gain, maximize=True)[1]


def _forbidden(wiring: Wiring, latent: str, size: int) -> np.ndarray:
    kinds = _kinds(wiring, latent, size)
    return np.where(kinds[:, None] == kinds, 0, -np.inf)


def _kinds(wiring: Wiring, latent: str, size: int) -> np.ndarray:
    """A number for each value of a latent, equal where all priors and masks are."""
    if not wiring.is_whole or wiring.scores_by_program:
        return np.arange(size)
    arrays = [(factor.prior, factor.axes) for factor in wiring.factors if factor.prior is not None]
    arrays += [(each, vector.axes) for vector in wiring.vectors for each in (vector.mean, vector.scale)]
    masks = [factor.active for factor in wiring.factors if factor.active is not None]
    arrays += [(mask.reshape(tuple(wiring.latents.values())), tuple(wiring.latents)) for mask in masks]
    signatures = [b""] * size
    for array, axes in arrays:
        if latent in axes and array.shape[axes.index(latent)] > 1:
            slices = np.moveaxis(array, axes.index(latent), 0)
            signatures = [known + each.tobytes() for known, each in zip(signatures, slices, strict=True)]
    return np.array([signatures.index(signature) for signature in signatures])


def relabelled_site(values: np.ndarray, site: Site, wiring: Wiring, order: np.ndarray) -> np.ndarray:
    """A site's values, with any axes before its own, under an order of the cells that moves only topics."""
    if TOPIC not in site.axes:
        return values
    topic, sentiment = wiring.values(TOPIC), wiring.values(SENTIMENT)
    old = np.zeros((sentiment.max() + 1, topic.max() + 1), np.int64)
    old[sentiment, topic] = topic[order]
    places = np.indices(values.shape[-len(site.shape) :], sparse=True)
    own_sentiment = places[site.axes.index(SENTIMENT)] if SENTIMENT in site.axes else 0
    picks = old[own_sentiment, places[site.axes.index(TOPIC)]]
    return np.take_along_axis(
        values, picks[(None,) * (values.ndim - picks.ndim)], site.axes.index(TOPIC) - picks.ndim
    )
