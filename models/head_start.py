"""TSEM+'s prior over terms: which words each topic leans to before it has seen an opinion."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from topicmood.models.subjects import least_size, subjects_of
from topicmood.models.views import Opinions
from topicmood.support.errors import InputError

Seeds = Mapping[str, Sequence[str]]

# A seeded topic stands in for a theme once its words are in this share of the theme's opinions.
_CLAIM = 1 / 3
# What is left of a seed word's prior in the other topics.
_ELSEWHERE = 1e-3
# The head start of the open topics, against that of a subject's.
_OPEN_LEAD = 0.2


def term_prior(corpus: Opinions, topics: int, rent: float, lead: float, seeds: Seeds) -> Tensor:
    """Topic × term concentrations.

    The seeds take the first topics and the largest subjects the next. The opinions that those leave get one
    topic, and any further ones stay open.

    Args:
        rent: The total of the flat part of each row, as a share of the opinions. A topic wastes that much
            on words it never uses, so a subject splits in two only where its opinions really differ.
        lead: A topic's head start on a term, for each opinion of its seeds or subject that has the term.
    """
    if len(seeds) > topics:
        raise InputError(
            f"There are seed words for {len(seeds)} topics; ask for at least that many --topics."
        )
    terms, themes = (corpus.corpus.bags[name].matrix(np.float32) for name in ("term", "theme"))
    seed_words = _seed_words(corpus, seeds)
    seeded = _seeded_opinions(terms, themes, seed_words)
    unseeded = ~seeded.any(1)
    by_subject = _unseeded_counts(terms[unseeded], themes[unseeded], topics - len(seeds))

    # A narrow seeded topic weighs as much as an average one, or a larger subject would move into it.
    by_seed = seeded.T @ terms
    by_seed *= np.maximum(1, terms.sum() / topics / by_seed.sum(1, keepdims=True))

    prior = rent * len(corpus) / terms.shape[1] + lead * np.vstack([by_seed, by_subject])
    own = np.pad(seed_words, ((0, len(by_subject)), (0, 0))) > 0
    prior[~own & own.any(0)] *= _ELSEWHERE
    return torch.tensor(prior, dtype=torch.get_default_dtype())


def _seed_words(corpus: Opinions, seeds: Seeds) -> np.ndarray:
    """Seeded topic × term, 1 for the topic's own words."""
    vocabulary = corpus.corpus.labels("term")
    words = np.zeros((len(seeds), len(vocabulary)), np.float32)
    for row, (name, listed) in zip(words, seeds.items(), strict=True):
        row[:] = vocabulary.isin([word.lower() for word in ([listed] if isinstance(listed, str) else listed)])
        if not row.any():
            raise InputError(f"No opinion holds a seed word of the topic {name!r}; give it other words.")
    return words


def _seeded_opinions(terms: csr_array, themes: csr_array, seed_words: np.ndarray) -> np.ndarray:
    """Opinion × seeded topic: whether it holds one of the topic's words, or is of a theme that they claim."""
    holds = terms @ seed_words.T > 0
    shares = themes.T @ holds / np.maximum(themes.sum(0), 1)[:, None]
    claims = (shares >= _CLAIM) & (shares == shares.max(1, initial=0, keepdims=True))
    return np.where(holds.any(1, keepdims=True), holds, themes @ claims > 0)


def _unseeded_counts(terms: csr_array, themes: csr_array, topics: int) -> np.ndarray:
    """Topic × term: a row for each subject, one for the other opinions, and then the open topics."""
    subjects = subjects_of(terms, themes, topics)
    has_others = np.sum(subjects.sum(1) == 0) >= least_size(terms.shape[0])
    subjects = subjects[:, : max(topics - has_others, 0)]
    touched, rest = subjects.sum(1), topics - subjects.shape[1]
    by_subject = ((subjects / np.maximum(touched, 1)[:, None]).T @ terms).toarray()
    leads = np.where(np.arange(rest) < has_others, _OPEN_LEAD, _OPEN_LEAD / max(rest, 1))
    return np.vstack([by_subject, np.outer(leads, (touched == 0) @ terms)])
