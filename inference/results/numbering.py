"""Which number each topic gets, in the best run and then in the others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from topicmood.inference.engines.protocol import Run
from topicmood.inference.structure.symmetry import Symmetry
from topicmood.inference.structure.wiring import Wiring
from topicmood.models.roles import SENTIMENT, TOPIC, leaning
from topicmood.preprocessing.corpus import Corpus


def numbered(run: Run, wiring: Wiring, corpus: Corpus) -> Run:
    """Choose among the labellings that the model cannot tell apart, so that they read well."""
    symmetry, topic, sentiment = Symmetry(wiring), wiring.values(TOPIC), wiring.values(SENTIMENT)

    def towards(gain: np.ndarray) -> Run:
        return run.relabelled(symmetry.best(gain), wiring)

    if SENTIMENT in wiring.latents:
        sizes = np.bincount(run.cells, minlength=wiring.cells)
        mean = np.bincount(run.cells, leaning(corpus), wiring.cells) / (sizes + 1)
        run = towards(np.array([1, -1, 0])[sentiment, None] * mean + 1e-6 * (topic[:, None] == topic))

    same_sentiment = sentiment[:, None] == sentiment
    if not symmetry.tied and wiring.term_factor:
        # Give one number to the topics whose words are most alike under each sentiment.
        words = np.sqrt(run.counts[wiring.term_factor.table].reshape(-1, wiring.cells))
        words /= np.linalg.norm(words, axis=0) + 1e-12
        likeness = words[:, symmetry.grid[topic, 0, 0]].T @ words + 1e-6 * np.eye(wiring.cells)
        run = towards(np.where(same_sentiment, likeness, -1.0))

    sizes = np.bincount(topic, run.tally.sum((0, 1), dtype=float))
    rank = np.argsort(np.argsort(-sizes, kind="stable"))[topic]
    return towards(np.where(same_sentiment, topic[:, None] * rank, -(len(sizes) ** 3)))


def matched(runs: Sequence[Run], wiring: Wiring) -> tuple[list[Run], list[np.ndarray]]:
    """The runs relabelled to match the first, and the order of cells that did so.

    A topic that formed under another's prior takes that prior along.
    """
    symmetry = Symmetry(wiring, any_topics=True)
    orders = [symmetry.towards(runs[0].cells, run.cells) for run in runs]
    priors = {each.table: each.to_lines(each.prior) for each in wiring.factors if each.prior is not None}
    moved = {
        name: lines
        for name, lines in priors.items()
        if any((lines[..., order] != lines).any() for order in orders)
    }
    return [
        replace(run, refitted=moved | run.refitted).relabelled(order, wiring)
        for run, order in zip(runs, orders, strict=True)
    ], orders
