"""Scoring reviews under a fit, which stays as it is. A review's result depends on no other review."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import torch
import xarray as xr

from topicmood.inference.results.posterior import Posterior, labelled
from topicmood.inference.results.scorer import Scorer
from topicmood.inference.structure.batches import one_thread, summed
from topicmood.models.roles import REVIEW, SENTIMENT, SENTIMENTS, TERM, TOPIC
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError


@one_thread()
def label_passages(posterior: Posterior, corpus: Corpus, chain: int = 0) -> pd.DataFrame:
    """The corpus's passages, each with its likeliest topic and sentiment.

    The new columns are `topic` and `topic_probability` and, for a model with sentiment, `sentiment`, its
    `probability`, and `positive`, the probability of that label. A clause gets the mean over its words.
    """
    scorer = Scorer(posterior, corpus, chain)
    passage = torch.tensor(corpus.units["passage"].to_numpy(), dtype=torch.long)
    reported = [name for name in (TOPIC, SENTIMENT) if name in posterior.wiring.latents]
    values = {name: torch.tensor(scorer.wiring.values(name)) for name in reported}
    best = {name: np.zeros(len(corpus.passages), np.int16) for name in reported}
    chance = {name: np.zeros(len(corpus.passages), np.float32) for name in (*reported, "positive")}
    for units, batch in scorer:
        first, last = int(passage[units][0]), int(passage[units][-1]) + 1
        beliefs = scorer.beliefs(batch) * batch.weights.clamp(min=1e-6)[:, None]
        beliefs = beliefs.new_zeros(last - first, beliefs.shape[1]).index_add_(
            0, passage[units] - first, beliefs
        )
        beliefs /= beliefs.sum(1, keepdim=True)
        for name in reported:
            zeros = beliefs.new_zeros(len(beliefs), posterior.wiring.latents[name])
            marginal = zeros.index_add_(1, values[name], beliefs).clamp_(max=1).numpy()
            best[name][first:last], chance[name][first:last] = marginal.argmax(1), marginal.max(1)
        chance["positive"][first:last] = marginal[:, 0]

    passages = corpus.passages.assign(**{TOPIC: best[TOPIC]}, topic_probability=chance[TOPIC])
    if not posterior.has_sentiment:
        return passages
    sentiment = pd.Categorical.from_codes(best[SENTIMENT], SENTIMENTS[: posterior.wiring.latents[SENTIMENT]])
    return passages.assign(
        **{SENTIMENT: sentiment}, probability=chance[SENTIMENT], positive=chance["positive"]
    )


@one_thread()
def likeliest_cells(posterior: Posterior, corpus: Corpus, chain: int = 0) -> np.ndarray:
    scorer = Scorer(posterior, corpus, chain)
    cells = torch.cat([scorer.beliefs(batch).argmax(1) for _, batch in scorer])
    return scorer.wiring.cells_in(posterior.wiring)[cells.numpy()]


@one_thread()
def review_table(posterior: Posterior, corpus: Corpus, name: str, chain: int = 0) -> xr.DataArray:
    """A table that has rows for each review, such as LDA's theta, for this corpus's reviews."""
    scorer = Scorer(posterior, corpus, chain)
    factor = scorer.wiring.factor(name)
    if list(factor.covariates) != [REVIEW]:
        raise KeyError(f"The table {name!r} is not indexed by review and latents alone.")
    counts = _review_counts(scorer).reshape(len(corpus.reviews), 1, *factor.latents.values())
    mass = summed(counts, factor.latents, factor.axes) + scorer.priors[name].flatten(0, 1)
    table = factor.from_lines(mass.expand_as(counts).flatten(2).numpy())
    labels = posterior.labels | {REVIEW: corpus.reviews.index}
    return labelled(name, table / table.sum(-1, keepdims=True), factor.axes, labels)


@one_thread()
def document_topics(posterior: Posterior, corpus: Corpus, chain: int = 0) -> pd.DataFrame:
    """review × topic, the expected share of each review's units. It serves any model, and adds no prior."""
    scorer = Scorer(posterior, corpus, chain)
    counts = (
        _review_counts(scorer, least_weight=1e-6).double().numpy()
        @ np.eye(posterior.topics)[scorer.wiring.values(TOPIC)]
    )
    topics = pd.RangeIndex(posterior.topics, name=TOPIC)
    return pd.DataFrame(counts / counts.sum(1, keepdims=True), corpus.reviews.index, topics)


def pyldavis_inputs(posterior: Posterior, corpus: Corpus, chain: int = 0) -> dict[str, Any]:
    """For `pyLDAvis.prepare(**inputs)`, which then numbers the topics as the posterior does."""
    terms = posterior.term_counts(chain)
    terms = terms.sum(set(terms.dims) - {TOPIC, TERM}).to_pandas().astype(float)
    counts = replace(corpus, bags={TERM: corpus.bags[TERM].over(terms.columns)}).counts(TERM)
    used = counts.sum(0) > 0
    # pyLDAvis takes logarithms of them.
    terms = terms.loc[:, used] + 1e-6
    return {
        "topic_term_dists": terms.div(terms.sum(axis=1), axis=0).to_numpy(),
        "doc_topic_dists": document_topics(posterior, corpus, chain).to_numpy(),
        "doc_lengths": counts.sum(1),
        "vocab": list(terms.columns),
        "term_frequency": counts.sum(0)[used],
        "sort_topics": False,
        "start_index": 0,
    }


def _review_counts(scorer: Scorer, least_weight: float = 0.0) -> torch.Tensor:
    """review × cell."""
    review = torch.tensor(scorer.corpus.units[REVIEW].to_numpy(), dtype=torch.long)
    counts = torch.zeros(len(scorer.corpus.reviews), scorer.wiring.cells)
    for units, batch in scorer:
        counts.index_add_(
            0, review[units], scorer.beliefs(batch) * batch.weights.clamp(min=least_weight)[:, None]
        )
    return counts


@one_thread()
def held_out_scores(
    posterior: Posterior, corpus: Corpus, chain: int = 0, *, of: Collection[str] | None = None
) -> pd.DataFrame:
    """By review, the `log_probability` of every second unit given the rest, and their `symbols`.

    Args:
        of: The bags, covariates and vectors to predict; by default all that a `Bag` or a `Row` observes.
            A vector counts as one symbol.
    """
    wiring = posterior.wiring
    of = wiring.observed if of is None else of
    if unknown := set(of) - {*wiring.observed, *(vector.outcome for vector in wiring.vectors)}:
        raise InputError(f"The model has no table that observes {min(unknown)!r}.")
    if not of:
        raise InputError("The model observes no symbols, so it has no perplexity.")
    scorer = Scorer(posterior, corpus, chain)
    hidden = np.arange(len(corpus)) % 2 == 1
    logs = np.zeros(len(corpus))
    for units, batch in scorer:
        heard = replace(batch, weights=batch.weights * torch.tensor(~hidden[units]))
        logs[units] = scorer.log_probabilities(heard, of).numpy()
    lengths = {wiring.factor(table).outcome: bag.lengths for table, bag in scorer.batches.bags.items()}
    scores = pd.DataFrame(
        {"log_probability": logs * hidden, "symbols": sum(lengths.get(n, 1) for n in of) * hidden}
    )
    return scores.groupby(corpus.reviews.index[corpus.units[REVIEW]]).sum()


def held_out_perplexity(
    posterior: Posterior, corpus: Corpus, chain: int = 0, *, of: Collection[str] | None = None
) -> float:
    """Perplexity for each symbol, on reviews that the fit has not seen, by document completion.

    Args:
        of: The bags and covariates to predict; by default all that the model observes.
    """
    scores = held_out_scores(posterior, corpus, chain, of=of).sum()
    return float(np.exp(-scores["log_probability"] / max(scores["symbols"], 1)))
