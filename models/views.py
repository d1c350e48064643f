"""A corpus as a program sees it. The annotation of a program's first parameter picks its unit."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pyro
import torch
from torch import Tensor

from topicmood.models.distributions import PADDING
from topicmood.preprocessing.corpus import Corpus

PLATE = "units"
Result = TypeVar("Result")


class View:
    """The whole corpus and, inside its plate, all of its units or those of `subsample`.

    Attributes:
        given: The tensors that the program was given in its plate, by name.
        asked: The covariates and bags whose values or sizes the program has read.
    """

    unit: ClassVar[str]

    def __init__(self, corpus: Corpus, subsample: np.ndarray | None = None) -> None:
        self.corpus, self.subsample = corpus, subsample
        self.given: dict[str, Tensor] = {}
        self.asked: set[str] = set()
        self._in_plate = False
        # A program may run thousands of times in a fit.
        self._of_corpus: dict[Hashable, Any] = {}
        self._of_subsample: dict[str, np.ndarray] = {}

    def of(self, subsample: np.ndarray | None) -> Self:
        """The same view of other units."""
        view = copy(self)
        view.subsample, view._of_subsample = subsample, {}
        return view

    def __len__(self) -> int:
        return len(self.corpus)

    def size(self, name: str) -> int:
        """How many values a covariate has, how many symbols a bag's vocabulary, or a vector's width."""
        self.asked.add(name)
        return len(self._kept(self.corpus.labels, name))

    def labels(self, name: str) -> list[str]:
        self.asked.add(name)
        return list(self._kept(self.corpus.labels, name))

    def frequencies(self, name: str) -> Tensor:
        """How often each symbol occurs."""
        self.asked.add(name)
        return _tensor(self._kept(self._frequencies, name).astype(float))

    def counts(self, name: str) -> Tensor:
        """review × symbol. It is dense, so keep the vocabulary small by `min_count`."""
        self.asked.add(name)
        return _tensor(self._kept(self.corpus.counts, name).toarray())

    def lexicon(self, name: str, *, agrees: float, disagrees: float, absent: float) -> Tensor:
        """A sentiment × symbol prior, by how each symbol's polarity stands to the sentiment."""
        self.asked.add(name)
        polarity = torch.tensor(self.corpus.bags[name].polarity, dtype=torch.long)
        return torch.tensor([absent, agrees, disagrees])[torch.stack([polarity, -polarity])]

    def numbers(self, name: str, missing: float | None = None) -> Tensor:
        """A numeric column, one float for each review. An empty cell is refused, or reads as `missing`."""
        return _tensor(self._kept(self.corpus.numbers, name, missing))

    def categories(self, name: str) -> Tensor:
        """A column, as each review's position in `labels(name)`."""
        self.asked.add(name)
        return _tensor(self._kept(self._categories, name))

    def once(self, function: Callable[..., Result], *settings: Any) -> Result:
        """`function(self, *settings)`, for a costly prior: only a fit's first run works it out."""
        key = (function, repr(settings))
        if key not in self._of_corpus:
            self._of_corpus[key] = function(self, *settings)
        return self._of_corpus[key]

    @contextmanager
    def plate(self) -> Iterator[Self]:
        """The plate of units. Inside it, `unit[name]` is a covariate, a bag or a vector."""
        self.given, self._in_plate = {}, True
        subsample = None if self.subsample is None else torch.as_tensor(self.subsample)
        try:
            with pyro.plate(PLATE, len(self), subsample=subsample, dim=-1):
                yield self
        finally:
            self._in_plate = False

    def __getitem__(self, name: str) -> Tensor:
        self.asked.add(name)
        if not self._in_plate:
            return _tensor(self._kept(self._values, name, None))
        if name not in self.given:
            self.given[name] = _tensor(self.values(name))
        return self.given[name]

    def values(self, name: str) -> np.ndarray:
        """What `unit[name]` holds before the program can touch it."""
        if name not in self._of_subsample:
            self._of_subsample[name] = self._values(name, self.subsample)
        return self._of_subsample[name]

    def _values(self, name: str, subsample: np.ndarray | None) -> np.ndarray:
        units = np.arange(len(self)) if subsample is None else subsample
        if name in self.corpus.vectors:
            return self.corpus.vectors[name][units]
        if name not in self.corpus.bags:
            return self._kept(self.corpus.covariate, name).codes[units]
        bags = self.corpus.bags[name].take(units)
        values = np.full((len(units), bags.lengths.max(initial=1)), PADDING)
        values[np.arange(values.shape[1]) < bags.lengths[:, None]] = bags.symbols
        return values

    def _frequencies(self, name: str) -> np.ndarray:
        return self.corpus.observed(name).frequencies

    def _categories(self, name: str) -> np.ndarray:
        return self.corpus.covariate(name).codes[self.corpus.first_units]

    def _kept(self, method: Callable[..., Result], *arguments: Hashable) -> Result:
        key = (method.__name__, *arguments)
        if key not in self._of_corpus:
            self._of_corpus[key] = method(*arguments)
        return self._of_corpus[key]


def _tensor(values: np.ndarray) -> Tensor:
    """A copy, on the default device."""
    return torch.tensor(values, dtype=torch.get_default_dtype() if values.dtype.kind == "f" else torch.long)


class Words(View):
    """Single words, with their negation. Bag: "term"."""

    unit = "words"


class Pairs(View):
    """Aspect–opinion pairs by the TSEM paper's Algorithm 1. Bag: "term"."""

    unit = "pairs"


class Sentences(View):
    """Sentences, cut where their lexicon words change sides. Bag: "term"."""

    unit = "sentences"


class Opinions(View):
    """Bags: "term" and "theme" hint at the topic, "mood" at the sentiment. Covariate: "polarity"."""

    unit = "opinions"
