"""What ArviZ needs to compare and check models: each review's likelihood, and replicates of its terms.

A posterior keeps too little of its draws for those, so each chain goes on from where it ended, for as many
draws again. Continuous sites and estimated priors stay at their means.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import xarray as xr

from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.leaving_out import review_log_likelihoods
from topicmood.inference.engines.gibbs.planning import lay_out
from topicmood.inference.engines.gibbs.walk import moves_blocks
from topicmood.inference.results.posterior import Posterior
from topicmood.inference.results.replaying import replay, was_fitted_to
from topicmood.inference.results.replicating import drawn_symbols
from topicmood.inference.structure.sites import refuse
from topicmood.models.roles import REVIEW, TERM
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError
from topicmood.support.tasks import cores

_SETTLING_SWEEPS, _THIN = 16, 2
_COUNTED_TERMS = 100


def pointwise_groups(posterior: Posterior, corpus: Corpus, chains: int) -> dict[str, xr.Dataset]:
    """ArviZ's groups `log_likelihood`, `posterior_predictive` and `observed_data`, of the first chains."""
    _check(posterior, corpus)
    summary, draws = _Summary(corpus), posterior.draws.sizes["draw"]
    offsets = np.append(corpus.first_units, len(corpus))

    def measured(number: int, chain: Chain) -> list[tuple[np.ndarray, ...]]:
        random, factor = np.random.default_rng(chain.seed), posterior.wiring.term_factor
        prior = posterior.prior(factor.table, number) if factor else 0.0
        return [
            (
                review_log_likelihoods(chain, offsets, draw),
                *summary(_replicated(chain, corpus, prior, random)),
            )
            for draw in _going_on(chain, draws)
        ]

    with ThreadPoolExecutor(cores()) as pool:
        found = list(
            pool.map(measured, range(chains), [_resumed(posterior, corpus, chain) for chain in range(chains)])
        )
    logs, *replicates = (np.array([[draw[part] for draw in chain] for chain in found]) for part in range(3))
    first = {"chain": np.arange(chains), "draw": np.arange(draws)}
    groups = {
        "log_likelihood": xr.Dataset({"reviews": ((*first, REVIEW), logs)}, first | {REVIEW: summary.rows})
    }
    if posterior.wiring.term_factor:
        groups["posterior_predictive"] = summary.labelled(first, *replicates)
        groups["observed_data"] = summary.labelled({}, *summary(corpus.bags[TERM].symbols))
    return groups


def _check(posterior: Posterior, corpus: Corpus) -> None:
    if not was_fitted_to(posterior, corpus):
        raise InputError("This is not the corpus that was fitted; for new reviews, use held_out_perplexity.")
    for site in posterior.wiring.continuous:
        if REVIEW in site.axes or site.conjugate:
            refuse(site.name, "is not summed out, so no review can be left out of it; use held-out reviews")
    for factor in posterior.wiring.factors:
        if factor.weights is not None:
            refuse(factor.site, "has weights, so it gives no likelihood; use held-out reviews")


def _resumed(posterior: Posterior, corpus: Corpus, number: int) -> Chain:
    order, wiring = posterior.order(number), posterior.wiring
    priors = {factor.table: posterior.prior(factor.table, number) for factor in wiring.factors}
    factors = (
        each if each.from_program else replace(each, prior=priors[each.table], refit_every=0)
        for each in wiring.with_masks_in(order).factors
    )
    wiring = replace(
        wiring, factors=tuple(factors), vectors=tuple(each.relabelled(order) for each in wiring.vectors)
    )
    layout = lay_out(wiring, corpus)
    seed = int(np.random.SeedSequence([posterior.settings["seed"], number]).generate_state(1)[0])
    chain = Chain(layout, posterior.cells[number, layout.order].astype(np.uint16), seed)
    for factor in wiring.factors:
        if factor.from_program:
            chain.set_prior(factor, priors[factor.table])
    if wiring.emissions:
        chain.set_evidence(np.asarray(replay(posterior, corpus, number)[0]))
    return chain


def _going_on(chain: Chain, draws: int) -> Iterator[int]:
    for sweep in range(1, _SETTLING_SWEEPS + draws * _THIN + 1):
        if moves_blocks(chain, sweep):
            chain.move_blocks(sweep)
        chain.sweep(sweep)
        if sweep > _SETTLING_SWEEPS and sweep % _THIN == 0:
            yield sweep


def _replicated(
    chain: Chain, corpus: Corpus, prior: np.ndarray | float, random: np.random.Generator
) -> np.ndarray:
    """New terms for the units in their cells, from one draw of the table. What another table gave stays."""
    bag, factor = corpus.bags[TERM], chain.layout.wiring.term_factor
    if factor is None:
        return bag.symbols
    cells = chain.cells_by_unit
    rows = np.repeat(factor.rows(corpus, np.arange(len(corpus)), cells), bag.lengths)
    mass = chain.table_counts(factor) + prior
    (symbols,) = drawn_symbols(mass, rows, random)
    return (
        symbols
        if factor.active is None
        else np.where(np.repeat(factor.active[cells], bag.lengths), symbols, bag.symbols)
    )


class _Summary:
    """The number of distinct terms in each review, and the counts of the commonest terms."""

    def __init__(self, corpus: Corpus) -> None:
        self.bag, self.rows = corpus.bags[TERM], corpus.reviews.index.to_numpy()
        self.review = np.repeat(corpus.units[REVIEW].to_numpy(np.int64), self.bag.lengths)
        self.common = np.argsort(-self.bag.frequencies, kind="stable")[:_COUNTED_TERMS]

    def __call__(self, symbols: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size = max(len(self.bag.vocabulary), 1)
        distinct = np.bincount(np.unique(self.review * size + symbols) // size, minlength=len(self.rows))
        return distinct.astype(np.int32), np.bincount(symbols, minlength=size)[self.common]

    def labelled(self, first: dict[str, np.ndarray], distinct: np.ndarray, counts: np.ndarray) -> xr.Dataset:
        variables = {"distinct_terms": ((*first, REVIEW), distinct), "term_counts": ((*first, TERM), counts)}
        return xr.Dataset(
            variables, first | {REVIEW: self.rows, TERM: self.bag.vocabulary[self.common].to_numpy()}
        )
