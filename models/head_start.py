"""TSEM+'s priors: what each topic leans to before it has seen an opinion."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array, diags_array
from torch import Tensor

from topicmood.models.roles import leaning
from topicmood.models.subjects import Seeds, find_subjects
from topicmood.models.views import Opinions
from topicmood.preprocessing.corpus import Corpus

# What is left of a seed word's prior in the other topics.
_ELSEWHERE = 1e-3
# The head start on the terms of the opinions that are of no subject, against that of a subject's.
_OTHER_LEAD = 0.2
# With vectors, a small topic that is held less firmly drifts until it has all the stray complaints.
_FIRMER = 4
# What a period's praise and complaints are taken to have in common, for each of their opinions and at least.
_COMMON, _LEAST_COMMON = 1.0, 20
_FLAT_THEME = 0.5


class HeadStart(NamedTuple):
    """Pseudo-counts, and the topics' places among the vectors.

    Attributes:
        topics: Period × sentiment × topic.
        terms, themes: Topic × symbol.
        centres: Topic × the vectors' width, which is 0 where the corpus has none.
        doubt: Topic × 1, the deviation of each centre, against that of one opinion's vector.
    """

    topics: Tensor
    terms: Tensor
    themes: Tensor
    centres: Tensor
    doubt: Tensor


def head_start(view: Opinions, topics: int, rent: float, lead: float, seeds: Seeds) -> HeadStart:
    """Topics that start from no opinion are left open.

    Args:
        rent: The total of the flat part of each row of terms, as a share of the opinions. A topic wastes that
            much on words it never uses, so a subject splits in two only where its opinions really differ.
        lead: What each opinion of a topic's seeds or subject counts for.
    """
    corpus = view.corpus
    members, seed_words, other = find_subjects(corpus, topics, seeds)
    members.resize(len(corpus), topics)
    sizes = members.sum(0)
    # A narrow seeded topic weighs as much as an average one, or a larger subject would move into it.
    leads = np.full(topics, lead * (_FIRMER if "vector" in corpus.vectors else 1), np.float32)
    leads[: len(seeds)] *= np.maximum(1, len(corpus) / topics / sizes[: len(seeds)])
    if other is not None:
        leads[other] *= _OTHER_LEAD
    led = csr_array(diags_array(leads) @ members.T)

    terms, themes = ((led @ corpus.bags[name].matrix(np.float32)).toarray() for name in ("term", "theme"))
    terms += rent * len(corpus) / max(terms.shape[1], 1)
    own = np.pad(seed_words, ((0, topics - len(seeds)), (0, 0))) > 0
    terms[~own & own.any(0)] *= _ELSEWHERE

    vectors = corpus.vectors.get("vector", np.zeros((len(corpus), 0))).astype(np.float32)
    weights = led.sum(1)[:, None] + 1
    centres = (led @ vectors + vectors.mean(0)) / weights
    if other is not None and lead:
        # Held at the mean of all, it takes what is near no subject, and cannot become one itself.
        centres[other], weights[other] = vectors.mean(0), 100 * len(corpus)

    arrays = _common_mix(corpus, members), terms, themes + _FLAT_THEME, centres, weights**-0.5
    return HeadStart(*(torch.tensor(each, dtype=torch.get_default_dtype()) for each in arrays))


def _common_mix(corpus: Corpus, members: csr_array) -> np.ndarray:
    """The period's own mix of topics, under both sentiments.

    It bounds how far a topic's mood can sway an opinion. Otherwise a topic that is nearly all praise would
    talk a plain complaint round, and a small period could talk itself into a change.
    """
    periods, side = corpus.observed("period").matrix(np.float32).T, np.sign(leaning(corpus))
    mix = (periods @ members).toarray() + 1
    weights = _LEAST_COMMON + _COMMON * periods @ np.column_stack([1 + side, 1 - side]) / 2
    return weights[:, :, None] * (mix / mix.sum(1, keepdims=True))[:, None]
