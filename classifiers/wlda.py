"""W-LDA and LDA as a transformer from word counts to topic shares."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from topicmood.classifiers.base import Seed
from topicmood.preprocessing.plain import corpus_of_counts


class WLDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Each review's topic shares, under a topic model fitted to the training rows' word counts.

    Args:
        weighted: W-LDA if true, and plain LDA if not.
        alpha: The prior of a review's topics; 50 / topics if None.
        sweeps: Of the Gibbs sampler.
        engine, device: As for `topicmood.fit`.

    Attributes:
        components_: topic × term, how much each topic used each term.
        weights_: What each term counts for.
    """

    def __init__(
        self,
        topics: int = 25,
        weighted: bool = True,
        alpha: float | None = None,
        beta: float = 0.01,
        sweeps: int = 1000,
        engine: str = "gibbs",
        device: str = "cpu",
        random_state: Seed = 0,
    ) -> None:
        self.topics = topics
        self.weighted = weighted
        self.alpha = alpha
        self.beta = beta
        self.sweeps = sweeps
        self.engine = engine
        self.device = device
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        # Here and below, late imports spare the other classifiers the seconds that torch takes to load.
        from topicmood.inference import Gibbs, fit
        from topicmood.models import get_model

        corpus = corpus_of_counts(self._counts(X, reset=True))
        model = get_model("wlda" if self.weighted else "lda", alpha=self.alpha, beta=self.beta)
        engine = Gibbs.lasting(self.sweeps) if self.engine == "gibbs" else self.engine
        seed = check_random_state(self.random_state).randint(2**31)
        posterior = fit(model, corpus, self.topics, engine=engine, device=self.device, chains=1, seed=seed)
        weights = posterior.wiring.factor("phi").weights
        self.weights_ = np.ones(self.n_features_in_) if weights is None else weights
        self.components_ = posterior.counts["phi"][0]
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Training rows and new rows are scored alike. A row with no known word has even shares."""
        from topicmood.inference import Posterior, review_table
        from topicmood.inference.structure.reading import read_wiring
        from topicmood.models import get_model

        check_is_fitted(self)
        counts = self._counts(X, reset=False)
        corpus = corpus_of_counts(counts)
        topics = len(self.components_)
        shares = np.full((counts.shape[0], topics), 1 / topics)
        if len(corpus):
            # Only arrays are kept from the fit, so that a saved classifier outlives changes to the engines.
            plain = read_wiring(get_model("lda", alpha=self.alpha, beta=self.beta), corpus, topics)
            factors = [
                replace(each, weights=self.weights_) if each.observed else each for each in plain.factors
            ]
            posterior = Posterior(
                wiring=replace(plain, factors=tuple(factors)),
                labels={"topic": pd.RangeIndex(topics), "term": corpus.labels("term")},
                counts={"phi": self.components_[None]},
                refitted={},
                draws=xr.Dataset(),
                trace=pd.DataFrame(),
                cells=np.empty((1, 0)),
                settings={},
            )
            shares[corpus.reviews.index] = review_table(posterior, corpus, "theta")
        return shares

    def _counts(self, X: ArrayLike, reset: bool) -> sparse.csr_matrix:
        counts = validate_data(self, X, accept_sparse="csr", reset=reset)
        check_non_negative(counts, type(self).__name__)
        return sparse.csr_matrix(counts)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags
