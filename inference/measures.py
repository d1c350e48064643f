"""Measures of a fit's quality."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import xlogy

from topicmood.inference.results.posterior import Posterior
from topicmood.inference.structure.factors import Factor
from topicmood.models.roles import REVIEW, TERM
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError


def training_perplexity(posterior: Posterior, corpus: Corpus, chain: int = 0) -> float:
    """The TSEM paper's formula (6), for any model: exp(−Σ log(φ π θ) / N) over the N fitted units.

    Each unit is scored in the cell that it ended in, under the tables that those same cells give.
    """
    total = 0.0
    for factor in posterior.wiring.factors:
        counts = final_counts(posterior, corpus, factor, chain)
        mass = counts + posterior.prior(factor.table, chain)
        total += xlogy(counts, mass / mass.sum(-1, keepdims=True).clip(1e-300)).sum()
    return float(np.exp(-total / len(corpus)))


def coherence(posterior: Posterior, corpus: Corpus, count: int = 10, chain: int = 0) -> pd.Series:
    """Each topic's mean NPMI over the pairs of its top terms, by the reviews of `corpus` that hold them.

    It is 1 for terms that only occur together, 0 for independent ones, and −1 for those that never meet.
    """
    top = posterior.top_terms(count, chain=chain)
    vocabulary = pd.Index(top.explode().dropna().unique())
    bag = corpus.bags[TERM].over(vocabulary)
    review = np.repeat(corpus.units[REVIEW].to_numpy(), bag.lengths)
    shape = (len(corpus.reviews), len(vocabulary))
    present = (csr_array((np.ones(len(review)), (review, bag.symbols)), shape) > 0).astype(float)
    together = (present.T @ present).toarray() / len(corpus.reviews)
    alone = together.diagonal()
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.log(together / np.outer(alone, alone)) / -np.log(together)
    npmi = np.select([together == 0, together == 1], [-1, 1], npmi)

    def mean_over_pairs(terms: list[str]) -> float:
        first, second = vocabulary.get_indexer(terms)[np.array(np.triu_indices(len(terms), 1))]
        return npmi[first, second].mean() if len(terms) > 1 else np.nan

    return top.map(mean_over_pairs).rename("npmi")


def diversity(posterior: Posterior, count: int = 25, chain: int = 0) -> float:
    """The share of all topics' top terms that are distinct: 1 where no two topics share one."""
    terms = posterior.top_terms(count, chain=chain).explode().dropna()
    return terms.nunique() / max(len(terms), 1)


def mean_similarity(posterior: Posterior, chain: int = 0) -> float:
    """The W-LDA paper's measure, read as the mean cosine between the term counts of two topics."""
    counts = topic_terms(posterior, chain).astype(float)
    directions = counts / np.linalg.norm(counts, axis=1, keepdims=True).clip(1e-300)
    cosines = (directions @ directions.T)[np.triu_indices(len(counts), 1)]
    return float(cosines.mean()) if len(cosines) else np.nan


def topic_terms(posterior: Posterior, chain: int = 0) -> np.ndarray:
    """topic × term, the counts under all sentiments together."""
    counts = posterior.term_counts(chain).to_numpy()
    return counts.reshape(len(counts), -1, counts.shape[-1]).sum(1)


def final_counts(posterior: Posterior, corpus: Corpus, factor: Factor, chain: int = 0) -> np.ndarray:
    """A table's counts, unweighted, with every fitted unit in the cell that it ended in."""
    if posterior.cells.shape[1] != len(corpus):
        raise InputError("This measure needs the corpus that was fitted; for others use held_out_perplexity.")
    return factor.count(corpus, posterior.cells[chain])
