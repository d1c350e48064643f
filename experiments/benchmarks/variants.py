"""Two example variants beside tomotopy's own samplers of them. One estimator scores both sides."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
import tomotopy
from benchmarks.gibbs import ALPHA, BETA, REVIEWS, SWEEPS, documents_of

from topicmood import Gibbs, Posterior, fit, load_corpus
from topicmood.models import get_model
from topicmood.preprocessing.corpus import Corpus

TOPICS = 20
#: A topic × term table, and the prior of each held-out review's topics.
Estimates = tuple[np.ndarray, np.ndarray]


def dmr_speed(data: Path) -> pd.DataFrame:
    """DMR on whether a review has five stars: seconds for 500 sweeps on one thread; held-out perplexity."""
    seen, unseen = _split(data)
    peer, top = tomotopy.DMRModel(k=TOPICS, eta=BETA, seed=0), unseen.numbers("top")
    for document, value in zip(documents_of(seen), seen.numbers("top"), strict=True):
        peer.add_doc(document, metadata=str(value))

    def priors(posterior: Posterior) -> np.ndarray:
        usual, effect, centre, spread = (
            posterior.table(name).to_numpy() for name in ("usual", "effect", "centre", "spread")
        )
        return np.exp(usual + effect * ((top - centre) / spread)[:, None])

    theirs = _peer(
        peer, seen, lambda: np.array([peer.get_topic_prior(str(value), raw=False) for value in top])
    )
    return _compared(theirs, _ours("dmr", {"column": "top"}, seen, priors), unseen)


def labelled_speed(data: Path) -> pd.DataFrame:
    """Labelled LDA with the stars as labels and 15 open topics, measured in the same way."""
    seen, unseen = _split(data)
    peer, stars = (
        tomotopy.LLDAModel(k=TOPICS, alpha=ALPHA, eta=BETA, seed=0),
        unseen.reviews["rating"].to_numpy(),
    )
    peer.optim_interval = 0
    for document, label in zip(documents_of(seen), seen.reviews["rating"], strict=True):
        peer.add_doc(document, labels=[label])

    def priors(labels: list[str]) -> np.ndarray:
        return ALPHA * np.pad(
            stars[:, None] == labels, [(0, 0), (0, TOPICS - len(labels))], constant_values=True
        )

    theirs = _peer(peer, seen, lambda: priors(list(peer.topic_label_dict)))
    ours = _ours("labelled_lda", {"column": "rating"}, seen, lambda _: priors(sorted(set(stars))))
    return _compared(theirs, ours, unseen)


def _split(data: Path) -> tuple[Corpus, Corpus]:
    corpus = load_corpus(data / REVIEWS, "words")
    stars, review = corpus.numbers("rating", missing=0), corpus.units["review"].to_numpy()
    corpus = replace(corpus, reviews=corpus.reviews.assign(top=1 * (stars == 5)))
    return corpus.keep((stars[review] > 0) & (review % 10 > 0)), corpus.keep(
        (stars[review] > 0) & (review % 10 == 0)
    )


def _peer(model: Any, seen: Corpus, priors: Callable[[], np.ndarray]) -> tuple[float, Estimates]:
    model.train(0, workers=1)
    start = perf_counter()
    model.train(SWEEPS, workers=1)
    seconds = perf_counter() - start
    phi = pd.DataFrame([model.get_topic_word_dist(k) for k in range(TOPICS)], columns=list(model.used_vocabs))
    return seconds, (phi.reindex(columns=seen.labels("term")).to_numpy(), priors())


def _ours(
    name: str, settings: dict, seen: Corpus, priors: Callable[[Posterior], np.ndarray]
) -> tuple[float, Estimates]:
    model = get_model(f"{Path(__file__).parents[1] / 'variants' / name}.py:model", **settings)
    fit(model, seen, TOPICS, engine=Gibbs(8, 1), chains=1)  # compiles
    start = perf_counter()
    posterior = fit(model, seen, TOPICS, engine=replace(Gibbs.lasting(SWEEPS), threads=1), chains=1)
    return perf_counter() - start, (posterior.table("phi").to_numpy(), priors(posterior))


def _compared(theirs: tuple[float, Estimates], ours: tuple[float, Estimates], unseen: Corpus) -> pd.DataFrame:
    known = ~np.isnan(theirs[1][0][0])
    unseen_terms, rows = unseen.bags["term"].symbols, []
    review, terms = unseen.units["review"].to_numpy()[known[unseen_terms]], unseen_terms[known[unseen_terms]]
    for sampler, (seconds, estimates) in {"tomotopy": theirs, "topicmood": ours}.items():
        perplexity = _completed(review, terms, *estimates)
        rows.append(
            {"sampler": sampler, "seconds": seconds, "ratio": theirs[0] / seconds, "perplexity": perplexity}
        )
    return pd.DataFrame(rows)


def _completed(review: np.ndarray, terms: np.ndarray, phi: np.ndarray, priors: np.ndarray) -> float:
    """The perplexity of every second word, with each review's mix estimated from the others."""
    mass = priors.copy()
    for _ in range(30):
        beliefs = mass[review[::2]] * phi.T[terms[::2]]
        mass = priors.copy()
        np.add.at(mass, review[::2], beliefs / beliefs.sum(1, keepdims=True))
    theta = mass / mass.sum(1, keepdims=True)
    return np.exp(-np.log((theta[review[1::2]] * phi.T[terms[1::2]]).sum(1)).mean())
