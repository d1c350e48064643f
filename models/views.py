"""A corpus as a program sees it. The annotation of a program's first parameter picks its unit."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import ClassVar

import numpy as np
import pyro
import torch
from torch import Tensor

from topicmood.models.distributions import PADDING
from topicmood.preprocessing.corpus import Corpus

PLATE = "units"


class View:
    """Sizes of the whole corpus, and the data of all its units or, with `subsample`, of some."""

    unit: ClassVar[str]

    def __init__(self, corpus: Corpus, subsample: np.ndarray | None = None) -> None:
        self.corpus = corpus
        self.subsample = subsample
        #: The tensors that the program was given, by name.
        self.given: dict[str, Tensor] = {}
        # Under Pyro's SVI a program runs at every step, and these read the whole corpus.
        self._covariate = cache(corpus.covariate)
        self._labels = cache(corpus.labels)
        self._frequencies = cache(lambda name: corpus.observed(name).frequencies)

    def __len__(self) -> int:
        return len(self.corpus)

    def size(self, name: str) -> int:
        """How many values a covariate has, or how many symbols a bag's vocabulary."""
        return len(self._labels(name))

    def labels(self, name: str) -> list[str]:
        return list(self._labels(name))

    def frequencies(self, name: str) -> Tensor:
        """How often each symbol occurs."""
        return torch.tensor(self._frequencies(name), dtype=torch.get_default_dtype())

    def lexicon(self, name: str, *, agrees: float, disagrees: float, absent: float) -> Tensor:
        """A sentiment × symbol prior, by how each symbol's polarity stands to the sentiment."""
        polarity = torch.tensor(self.corpus.bags[name].polarity, dtype=torch.long)
        return torch.tensor([absent, agrees, disagrees])[torch.stack([polarity, -polarity])]

    @contextmanager
    def plate(self) -> Iterator["View"]:
        """The plate of units. Inside it, `unit[name]` is a covariate or a bag."""
        self.given = {}
        subsample = None if self.subsample is None else torch.as_tensor(self.subsample)
        with pyro.plate(PLATE, len(self), subsample=subsample, dim=-1):
            yield self

    def __getitem__(self, name: str) -> Tensor:
        if name not in self.given:
            units = np.arange(len(self)) if self.subsample is None else self.subsample
            if name in self.corpus.bags:
                bags = self.corpus.bags[name].take(units)
                values = np.full((len(units), bags.lengths.max(initial=1)), PADDING)
                values[np.arange(values.shape[1]) < bags.lengths[:, None]] = bags.symbols
            else:
                values = self._covariate(name).codes[units]
            self.given[name] = torch.tensor(values, dtype=torch.long)
        return self.given[name]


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
