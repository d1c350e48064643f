"""Samples of bounded size to fit on, each with other reviews to score."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from topicmood.models.roles import REVIEW, TERM
from topicmood.preprocessing.corpus import Bags, Corpus

_MOST_SYMBOLS, _ENOUGH_HELD_OUT_SYMBOLS = 80_000, 4_000
_FOLDS = 4
_TINY_VOCABULARY = 30


def review_folds(
    corpus: Corpus, seeded: Mapping[str, Sequence[str]], random: np.random.Generator
) -> list[tuple[Corpus, Corpus]]:
    """Pairs of training and held-out reviews: one pair, or up to four where the corpus is small."""
    symbols = max(sum(len(bag.symbols) for bag in corpus.bags.values()), len(corpus))
    place = random.permutation(len(corpus.reviews))[corpus.units[REVIEW]] / len(corpus.reviews)
    training = min(_MOST_SYMBOLS / symbols, 1 - 1 / _FOLDS)
    held_out = min(training, 1 - training)
    anchored = _first_mentions(corpus, seeded)

    folds = []
    for fold in range(min(int(np.ceil(_ENOUGH_HELD_OUT_SYMBOLS / (symbols * held_out))), _FOLDS)):
        turned = (place + fold / _FOLDS) % 1
        seen = corpus.keep((turned < training) | anchored)
        bags = {name: _used(bag) for name, bag in seen.bags.items()}
        folds.append((replace(seen, bags=bags), corpus.keep((turned >= 1 - held_out) & ~anchored)))
    return folds


def _used(bag: Bags) -> Bags:
    """Less the symbols that a sample lacks, whose priors would weigh its topics down."""
    return bag.over(bag.vocabulary[bag.frequencies > 0]) if len(bag.vocabulary) > _TINY_VOCABULARY else bag


def _first_mentions(corpus: Corpus, seeded: Mapping[str, Sequence[str]]) -> np.ndarray:
    """A mask of units: the first review with a word of each seeded topic, which no sample may lack."""
    terms, review = corpus.bags[TERM], corpus.units[REVIEW].to_numpy()
    firsts = []
    for words in seeded.values():
        is_seed = terms.vocabulary.isin([word.lower() for word in words])
        firsts += list(np.flatnonzero(is_seed[terms.symbols])[:1])
    return np.isin(review, review[np.searchsorted(terms.offsets, firsts, "right") - 1])
