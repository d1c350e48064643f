"""Which opinions each topic of TSEM+ starts from: the user's seeds, the corpus's subjects, and the rest."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from topicmood.models.clusters import subjects_by_meaning
from topicmood.models.keywords import subjects_by_words
from topicmood.models.views import Opinions
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError

Seeds = Mapping[str, Sequence[str]]

# There are at most this many topics, and this many times the cube root of the number of reviews.
_MOST_TOPICS, _MOST_ROOTS = 30, 1.6
# A subject needs this share of the opinions, and this many times the root of their number.
_LEAST_SHARE, _LEAST_ROOTS = 0.008, 0.6
# A seeded topic stands in for a theme once its words are in this share of the theme's opinions.
_CLAIM = 1 / 3


class Outline(NamedTuple):
    """How many topics there are, and which of them takes the opinions that are of no subject."""

    topics: int
    other: int | None


class Subjects(NamedTuple):
    """The first topics: the seeded ones, the subjects from the largest down, and then any for the rest.

    Attributes:
        members: Opinion × topic, how much of the opinion the topic starts with.
        seed_words: Seeded topic × term, 1 for the topic's own words.
        other: The topic of the rest.
    """

    members: csr_array
    seed_words: np.ndarray
    other: int | None


def outline(
    corpus: Opinions, topics: int | None, seeds: Seeds | None = None, lead: float = 1, **_: Any
) -> Outline:
    """With no number of topics, there are as many as the reviews fill."""
    members, _words, other = find_subjects(corpus.corpus, topics, seeds or {})
    return Outline(topics or max(members.shape[1], 1), other if lead else None)


def find_subjects(corpus: Corpus, topics: int | None, seeds: Seeds) -> Subjects:
    if topics is not None and len(seeds) > topics:
        raise InputError(
            f"There are seed words for {len(seeds)} topics; ask for at least that many --topics."
        )
    terms, themes = (corpus.bags[name].matrix(np.float32) for name in ("term", "theme"))
    least = max(_LEAST_SHARE * len(corpus), _LEAST_ROOTS * len(corpus) ** 0.5)
    seed_words = _seed_words(corpus, seeds)
    seeded = _seeded_opinions(terms, themes, seed_words)
    free = np.flatnonzero(~seeded.any(1))

    def subjects(most: int, finer: bool = False) -> csr_array:
        if not (most and len(free)):
            return csr_array((len(free), 0), dtype=np.float32)
        if "vector" in corpus.vectors:
            return subjects_by_meaning(corpus, free, most, least / (1 + finer), finer)
        return subjects_by_words(terms[free], themes[free], most, least / (1 + finer))

    most = min(round(_MOST_ROOTS * len(corpus.reviews) ** (1 / 3)), _MOST_TOPICS)
    room = most if topics is None else topics - len(seeds)
    found = subjects(room)
    # A user who asks for more topics than the reviews fill gets smaller and finer subjects.
    if finer := topics is not None and found.shape[1] + 1 < room:
        found = subjects(room, finer)
    # The rest take the place of the smallest subject only if they are more.
    rest, is_full = np.sum(found.sum(1) == 0), found.shape[1] == room
    has_other = least <= rest < len(corpus) and (not is_full or (room > 1 and rest > found.sum(0).min()))
    if has_other and is_full:
        found = subjects(room - 1, finer)

    touched = found.sum(1)[:, None]
    shares = hstack([found / touched.clip(1), csr_array(touched == 0)[:, : int(has_other)]])
    placing = csr_array((np.ones(len(free)), (free, np.arange(len(free)))), (len(corpus), len(free)))
    members = csr_array(hstack([csr_array(seeded), placing @ shares]), dtype=np.float32)
    return Subjects(members, seed_words, members.shape[1] - 1 if has_other else None)


def _seed_words(corpus: Corpus, seeds: Seeds) -> np.ndarray:
    vocabulary = corpus.labels("term")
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
