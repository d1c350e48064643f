"""What a fitted program gives the reviews that it scores: their emissions, and their own priors."""

from dataclasses import replace
from zlib import crc32

import joblib
import numpy as np
import torch

from topicmood.inference.results.posterior import Posterior
from topicmood.inference.structure.emissions import BoundProgram
from topicmood.inference.structure.factors import Factor
from topicmood.inference.structure.sites import refuse
from topicmood.inference.structure.symmetry import relabelled_site
from topicmood.inference.structure.wiring import Wiring
from topicmood.models.roles import REVIEW
from topicmood.preprocessing.corpus import Corpus

#: By site: unit × cell for an emission, and a prior in its table's shape for a review's own table.
Given = dict[str, np.ndarray]


def fingerprint(corpus: Corpus, wiring: Wiring) -> str:
    symbols = [corpus.bags[name].symbols for name in wiring.columns if name in corpus.bags]
    checksums = [
        crc32(np.ascontiguousarray(each, np.int32).data) for each in (corpus.units[REVIEW], *symbols)
    ]
    return joblib.hash((checksums, corpus.reviews if wiring.scores_by_program else None))


def was_fitted_to(posterior: Posterior, corpus: Corpus) -> bool:
    """A fit in the first format has no fingerprint, and goes by the number of units."""
    known = posterior.settings.get("corpus")
    return len(corpus) == posterior.cells.shape[1] and known in (None, fingerprint(corpus, posterior.wiring))


def replay(posterior: Posterior, corpus: Corpus, chain: int) -> tuple[np.ndarray | None, Given]:
    """The evidence of all emissions, if there are any, and the prior of each of a review's own tables."""
    wiring = posterior.wiring
    local = [factor for factor in wiring.factors if factor.local]
    priors = {factor.site: posterior.prior(factor.table, chain) for factor in local}
    if not wiring.scores_by_program:
        return None, priors
    if is_fitted := "corpus" in posterior.settings and was_fitted_to(posterior, corpus):
        computed = [each for each in local if each.prior is None]
        priors |= {each.site: each.as_prior(posterior.means[each.source][chain]) for each in computed}
    wanted = [] if is_fitted else [each for each in local if _differs_by_review(each, priors[each.site])]
    if not (sites := [*wiring.emissions, *(each.site for each in wanted)]):
        return None, priors
    if posterior.model is None:
        refuse(sites[0], "needs the program to score reviews; give it again as `model`")

    program = _Replay(posterior, chain, wanted)
    given = program.on(corpus, whole=True) if is_fitted else program.on_new(corpus, sites[0])
    evidence = np.sum([given.pop(site) for site in wiring.emissions], 0) if wiring.emissions else None
    return evidence, priors | given


def _differs_by_review(factor: Factor, prior: np.ndarray) -> bool:
    return prior.shape[factor.axes.index(REVIEW)] > 1


class _Replay:
    """The program at one chain's posterior means."""

    def __init__(self, posterior: Posterior, chain: int, factors: list[Factor]) -> None:
        self.posterior, self.wiring, self.factors = posterior, posterior.wiring, factors
        self.order = posterior.order(chain)
        back = np.argsort(self.order)
        self.values = {
            site: torch.tensor(relabelled_site(posterior.means[site.name][chain], site, self.wiring, back))
            for site in self.wiring.sites
        }

    def on(self, corpus: Corpus, *, whole: bool = False) -> Given:
        """`whole` gives the program the values of the fitted reviews too."""
        model = self.posterior.model
        assert model is not None
        program = BoundProgram(model, model.view(corpus), self.wiring)
        values = {site.name: each for site, each in self.values.items() if whole or REVIEW not in site.axes}
        given = {site: program.evidence(values, [site])[:, self.order] for site in self.wiring.emissions}
        with torch.no_grad():
            run = program.run(values)
        for factor in self.factors:
            lines = factor.to_lines(factor.as_prior(run.table(factor).numpy()))
            given[factor.site] = factor.from_lines(lines[..., self.order])
        return given

    def on_new(self, corpus: Corpus, site: str) -> Given:
        """It must not matter what stands in for a value that the fit lacks, nor which reviews come along."""
        if self.wiring.has_review_sites:
            refuse(site, "may depend on each review's own sites, which new reviews have no values for")
        known = self._in_fitted_labels(corpus, unseen=0)
        given = self.on(known)
        for site, other in self.on(self._in_fitted_labels(corpus, unseen=-1)).items():
            if not _agree(given[site], other):
                refuse(site, "depends on a column in which these reviews have values that the fit lacks")
        half = known.keep(known.units[REVIEW].to_numpy() <= len(known.reviews) // 2)
        for site, part in self.on(half).items():
            if not _agree(given[site][tuple(map(slice, part.shape))], part):
                refuse(
                    site,
                    "depends on which reviews are scored together; pass what it takes from the whole corpus, "
                    "such as a mean, through pyro.deterministic, so that the fit keeps it",
                )
        return given

    def _in_fitted_labels(self, corpus: Corpus, unseen: int) -> Corpus:
        for name in set(self.wiring.columns) - {REVIEW, *corpus.vectors}:
            labels = self.posterior.labels[name]
            if name in corpus.bags:
                corpus = replace(corpus, bags=corpus.bags | {name: corpus.bags[name].over(labels)})
            else:
                codes, own = corpus.covariate(name)
                places = labels.get_indexer(own)
                places[places < 0] = unseen % len(labels)
                corpus = corpus.with_covariate(name, places[codes], labels)
        return corpus


def _agree(first: np.ndarray, second: np.ndarray) -> bool:
    return first.shape == second.shape and np.allclose(first, second, rtol=1e-4, atol=1e-4)
