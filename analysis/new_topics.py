"""Subjects that come up after a fit, and fit none of its topics.

A saved model holds no review, so its counts of terms are what tells a new subject from an old, small one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csc_array
from scipy.special import bdtrc

from topicmood.inference import Posterior
from topicmood.preprocessing.corpus import Corpus

NONE = -1

# A topic needs this many reviews, and this many times the root of the number of all.
_FEWEST_REVIEWS, _FEWEST_ROOTS = 10, 0.15
# A term is new if the later opinions use it this many times as often as the fit's did.
_RISE = 5
# How likely chance may make that: for a term to start a search, and for all the terms of a topic.
_WORTH_TRYING, _SURE, _SURE_BY_TERMS_ALONE = 0.1, 3e-4, 1e-6
_MOST_TRIED, _ROUNDS = 100, 3
# An opinion's cosine with a new topic must reach the first or, if it has one of its terms, the second.
_NEAR, _NEAR_WITH_TERM = 0.55, 0.35
# From this cosine up, two centres are one subject.
_ALIKE = 0.6
# A topic has at least this many new terms for each opinion, and nearly as many as its cosine with another.
_TELLING, _LEEWAY = 0.25, 0.05
# Reviews that use this share of the fit's terms as often as it did, or more, include the fit's own.
_INCLUDED = 0.95


class NewTopic(NamedTuple):
    """Its own terms and, if an encoder read them, the direction of its opinions from the fit's mean."""

    terms: list[str]
    centre: np.ndarray | None


class Baseline(NamedTuple):
    """How often the fit's `units` used each term. One that was too rare to keep had up to `unlisted` uses."""

    terms: list[str]
    uses: np.ndarray
    unlisted: int
    units: int

    @classmethod
    def of(cls, corpus: Corpus, min_count: int | None = None) -> "Baseline":
        uses = corpus.bags["term"].frequencies
        unlisted = int(uses[uses > 0].min(initial=min_count or 2)) - 1
        return cls(list(corpus.labels("term")[uses > 0]), uses[uses > 0], unlisted, len(corpus))


class Uses(NamedTuple):
    """Of each term or point, in the fit and in the later units, which are `growth` times as many."""

    before: Any
    since: Any
    growth: float

    @classmethod
    def of(cls, baseline: Baseline, corpus: Corpus) -> "Uses":
        fitted = pd.Series(baseline.uses, baseline.terms)
        now = pd.Series(corpus.bags["term"].frequencies, corpus.labels("term"))
        before = fitted.reindex(now.index, fill_value=baseline.unlisted).to_numpy()
        growth = len(corpus) / baseline.units
        if (now.reindex(fitted.index) >= fitted).mean() < _INCLUDED:
            return cls(before, now.to_numpy(), growth)
        return cls(before, (now.to_numpy() - before).clip(0), max(growth - 1, 1e-3))

    def together(self, terms: np.ndarray) -> "Uses":
        return Uses(self.before[terms].sum(), self.since[terms].sum(), self.growth)

    @property
    def is_new(self) -> Any:
        """Most of its uses are later ones, too, or a topic would take old opinions along."""
        return self.since > self.before * max(_RISE * self.growth, 2)

    @property
    def chance(self) -> Any:
        """Of so many later uses, had the rate stayed the same."""
        return bdtrc(self.since - 1, self.since + self.before, self.growth / (1 + self.growth))


class _Space(NamedTuple):
    """Directions from the fit's mean: of each opinion, and of each of the fit's subjects."""

    points: np.ndarray
    centres: np.ndarray
    #: Each opinion's cosine with the nearest subject.
    fit: np.ndarray

    @classmethod
    def of(cls, posterior: Posterior, other: int | None, corpus: Corpus) -> "_Space | None":
        by_topic = [each for each in posterior.wiring.vectors if each.axes[:-1] == ("topic",)]
        if not (table := next((each.table for each in by_topic if each.outcome == "vector"), None)):
            return None
        centres, sizes = posterior.table(table).to_numpy(), posterior.counts[table][0, :, -2]
        mean = (sizes @ centres / sizes.sum()).astype(np.float32)
        subjects = _unit(centres - mean)[(np.arange(len(centres)) != other) & (sizes >= 1)].astype(np.float32)
        points = _unit(corpus.vectors["vector"] - mean)
        return cls(points, subjects, (points @ subjects.T).max(1, initial=0))


@dataclass(frozen=True, eq=False)
class Newcomers:
    """The passages of a corpus, set against a fit. `other` and `baseline` are as in `FittedModel`."""

    posterior: Posterior
    other: int | None
    corpus: Corpus
    baseline: Baseline | None = None

    def topics_among(self, topics: Sequence[NewTopic]) -> np.ndarray:
        """For each passage, the position of the first of those topics that it is of, or `NONE`."""
        found = np.full(len(self.corpus.passages), NONE)
        for at, topic in enumerate(topics):
            found[self._members(topic) & (found == NONE)] = at
        return found

    def further(self, topics: Sequence[NewTopic]) -> list[NewTopic]:
        """The topics to add to those that were added before."""
        if self.baseline is None:
            return []
        free, found = self.topics_among(topics) == NONE, list(topics)
        least = max(_FEWEST_REVIEWS, _FEWEST_ROOTS * len(self.corpus.reviews) ** 0.5)
        for terms in self._starts():
            start = self._holding(terms)
            if (start & free).sum() <= start.sum() / 2:
                continue
            topic = self._by_meaning(terms, free, found) if self._space else self._by_terms(terms, start)
            if topic and self._rows[members := self._members(topic) & free].nunique() >= least:
                found.append(topic)
                free &= ~members
        return found[len(topics) :]

    def _members(self, topic: NewTopic) -> np.ndarray:
        terms = self.corpus.labels("term").get_indexer(topic.terms)
        holding = self._holding(terms[terms >= 0])
        if self._space is None:
            return holding
        cosines = self._space.points @ topic.centre
        return np.where(holding, cosines >= _NEAR_WITH_TERM, cosines >= np.maximum(_NEAR, self._space.fit))

    def _starts(self) -> Iterator[np.ndarray]:
        """New terms, the surest first. With no vectors, a theme's terms are new together or not at all."""
        uses, families = self._uses, self._families
        before, since = (np.bincount(families, each).astype(int) for each in (uses.before, uses.since))
        pooled = Uses(before, since, uses.growth)
        chances = pd.Series(pooled.chance)[pooled.is_new & (pooled.since > 1)]
        for family in chances[chances <= _WORTH_TRYING].nsmallest(_MOST_TRIED).index:
            yield np.flatnonzero(families == family)

    def _by_terms(self, terms: np.ndarray, start: np.ndarray) -> NewTopic | None:
        """With the other new terms that mostly come in the same reviews."""
        uses = self._uses
        if uses.together(terms).chance > _SURE_BY_TERMS_ALONE:
            return None
        beside = self._rows.isin(self._rows[start]).to_numpy() @ self._terms
        company = np.flatnonzero(uses.is_new & (beside > 2) & (beside > (uses.before + uses.since) / 2))
        return self._topic(np.union1d(terms, company), None)

    def _by_meaning(self, terms: np.ndarray, free: np.ndarray, added: Sequence[NewTopic]) -> NewTopic | None:
        """The cluster that some opinions lead to, if it is like no topic and its own terms are new."""
        assert self._space
        members, uses = self._holding(terms) & free, self._uses
        for _ in range(_ROUNDS):
            # Opinions with old terms alone would pull it towards an old topic.
            centre = _unit(self._space.points[members & self._has_new_term].sum(0))
            members = free & self._members(self._topic(terms, centre))
        inside = members @ self._terms
        own = np.flatnonzero((inside >= 2) & (inside >= self.corpus.bags["term"].frequencies / 2))
        new = own[uses.is_new[own]]
        centres = np.vstack(
            [self._space.centres, *(each.centre for each in added if each.centre is not None)]
        )
        likeness = (centres @ centre).max(initial=0)
        is_topic = (
            likeness < _ALIKE
            and inside[new].sum() >= max(_TELLING, likeness - _LEEWAY) * members.sum()
            and inside[new].sum() >= inside[own].sum() / 2
            and uses.together(own).chance <= _SURE
        )
        return self._topic(new, centre) if is_topic else None

    def _topic(self, terms: np.ndarray, centre: np.ndarray | None) -> NewTopic:
        return NewTopic(list(self.corpus.labels("term")[terms]), centre)

    def _holding(self, terms: np.ndarray) -> np.ndarray:
        return self._terms[:, terms].sum(1) > 0

    @property
    def _rows(self) -> pd.Series:
        return self.corpus.passages["row"]

    @cached_property
    def _terms(self) -> csc_array:
        """Passage × term counts."""
        bag = self.corpus.bags["term"]
        places = np.repeat(self.corpus.units["passage"].to_numpy(), bag.lengths), bag.symbols
        return csc_array(
            (np.ones(len(bag.symbols), np.int32), places), (len(self._rows), len(bag.vocabulary))
        )

    @cached_property
    def _families(self) -> np.ndarray:
        """For each term, a number that it shares only with others of the theme of most of its opinions."""
        own = np.arange(self._terms.shape[1])
        if self._space or (bag := self.corpus.bags.get("theme")) is None or bag.vocabulary.empty:
            return own
        themes = (self._terms.T @ bag.matrix(np.int32)).toarray()
        return np.where(themes.sum(1) > self._terms.sum(0) / 2, len(own) + themes.argmax(1), own)

    @cached_property
    def _has_new_term(self) -> np.ndarray:
        return self._holding(np.flatnonzero(self._uses.is_new))

    @cached_property
    def _uses(self) -> Uses:
        assert self.baseline
        return Uses.of(self.baseline, self.corpus)

    @cached_property
    def _space(self) -> _Space | None:
        return _Space.of(self.posterior, self.other, self.corpus)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
