"""What a model counts in a corpus: its units in each draw, and each topic's terms."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
import xarray as xr

from topicmood.analysis.edits import pooled
from topicmood.analysis.named import NamedFit
from topicmood.inference import Posterior
from topicmood.inference.diagnostics import agreeing_chains
from topicmood.inference.results.scorer import Scorer
from topicmood.inference.structure.batches import one_thread
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.archive import Plain

_DRAWS = 100


class Counts(NamedTuple):
    """Each has a place for every topic's number, and by sentiment where the model tells.

    Attributes:
        units: chain × draw × period × topic × sentiment.
        agreeing: chain × topic, whether that chain found the same topic as the first.
        terms: topic × sentiment × term.
    """

    units: np.ndarray
    agreeing: np.ndarray
    terms: xr.DataArray

    @classmethod
    def of_fit(cls, posterior: Posterior) -> "Counts":
        return cls(posterior.draws["units"].to_numpy(), agreeing_chains(posterior), posterior.term_counts())

    @classmethod
    def of_labels(cls, units: np.ndarray, corpus: Corpus, passages: pd.DataFrame) -> "Counts":
        """Of a corpus that the model was not fitted to, given its `drawn_units`."""
        bag, sentiments = corpus.bags["term"], passages.get("sentiment")
        passage = np.repeat(corpus.units["passage"].to_numpy(), bag.lengths)
        axes, places = {"topic": np.arange(units.shape[3])}, [passages["topic"].to_numpy()[passage]]
        if sentiments is not None:
            axes["sentiment"] = sentiments.cat.categories.to_numpy()
            places.append(sentiments.cat.codes.to_numpy()[passage])
        terms = np.zeros((*map(len, axes.values()), len(bag.vocabulary)), np.float32)
        np.add.at(terms, (*places, bag.symbols), 1)
        labelled = xr.DataArray(terms, [*axes.items(), ("term", bag.vocabulary.to_numpy())])
        return cls(units, np.ones((1, units.shape[3]), bool), labelled)

    @classmethod
    def from_plain(cls, plain: Plain) -> "Counts":
        return cls(
            plain["units"], plain["agreeing"], xr.DataArray(plain["terms"], list(plain["axes"].items()))
        )

    def to_plain(self) -> Plain:
        axes = {axis: self.terms.indexes[axis].tolist() for axis in self.terms.dims}
        return self._asdict() | {"terms": self.terms.to_numpy(), "axes": axes}

    def edited(self, model: NamedFit) -> "Counts":
        if not model.edits.moved:
            return self
        places = model.edits.places(len(model.names))
        return Counts(
            pooled(self.units, places, 3),
            agreeing_chains(model.merged) if len(self.agreeing) > 1 else self.agreeing,
            self.terms.copy(data=pooled(self.terms.to_numpy(), places, 0)),
        )

    def top_terms(self, count: int) -> pd.Series:
        """By topic, a list of its commonest terms."""
        table = self.terms.sum(set(self.terms.dims) - {"topic", "term"}).to_pandas()
        return pd.Series({at: list(row[row > 0].nlargest(count).index) for at, row in table.iterrows()})


@one_thread()
def drawn_units(
    posterior: Posterior, corpus: Corpus, periods: pd.Categorical, labels: np.ndarray, topics: int, seed: int
) -> np.ndarray:
    """`Counts.units` for any corpus: each unit's topic and sentiment, drawn by what the fit believes of it.

    Args:
        periods: The period that each review is counted in.
        labels: Each passage's topic. One that is not its unit's likeliest holds in every draw.
    """
    scorer, random = Scorer(posterior, corpus), torch.Generator().manual_seed(seed)
    topic_of, sentiment_of = scorer.wiring.values("topic"), scorer.wiring.values("sentiment")
    period, labels = periods.codes[corpus.units["review"]], labels[corpus.units["passage"]]
    units = np.zeros((_DRAWS, len(periods.categories), topics, sentiment_of.max() + 1), np.float32)
    for these, batch in scorer:
        beliefs = scorer.beliefs(batch) + 1e-12
        cells = torch.multinomial(beliefs, _DRAWS, True, generator=random).numpy().T
        likeliest = (beliefs.numpy() @ np.eye(posterior.topics)[topic_of]).argmax(1)
        topic = np.where(labels[these] == likeliest, topic_of[cells], labels[these])
        places = np.arange(_DRAWS)[:, None], period[these], topic, sentiment_of[cells]
        np.add.at(units.reshape(-1), np.ravel_multi_index(places, units.shape).ravel(), np.float32(1))
    return units[None] if posterior.has_sentiment else units[None, ..., 0]
