"""A user's changes to the topics. They lie over the fit, which stays as it was, so each can be undone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError

DROPPED = -1

#: One topic, or several.
Topics = int | Iterable[int]
#: One group of topics, or several.
Groups = Iterable[int] | Iterable[Iterable[int]]


@dataclass(frozen=True)
class Edits:
    """`moved` has, for each topic that is no longer shown, the one that it was merged into, or `DROPPED`."""

    moved: Mapping[int, int] = field(default_factory=dict)

    def place(self, topic: int) -> int:
        """The topic that now holds this one's opinions, or `DROPPED`."""
        while topic in self.moved:
            topic = self.moved[topic]
        return topic

    def places(self, topics: int) -> np.ndarray:
        return np.array([self.place(topic) for topic in range(topics)], np.int16)

    def shown(self, topics: int) -> list[int]:
        return [topic for topic in range(topics) if topic not in self.moved]

    def applied(self, corpus: Corpus, passages: pd.DataFrame) -> tuple[Corpus, pd.DataFrame]:
        """A corpus and its labelled passages, in the topics that are shown."""
        if not self.moved or passages.empty:
            return corpus, passages
        topic = self.places(passages["topic"].max() + 1)[passages["topic"]]
        kept = topic != DROPPED
        passages = passages.assign(topic=topic)[kept].reset_index(drop=True)
        return corpus.keep(kept[corpus.units["passage"]]), passages

    def then(self, topics: int, merge: Groups, drop: Topics, restore: Topics) -> "Edits":
        """These edits and more, of which restoring comes first and dropping last."""
        moved = dict(self.moved)
        edits = Edits(moved)
        for topic in _distinct(restore, topics):
            if moved.pop(topic, None) is None:
                raise InputError(f"Topic {topic} is neither merged nor dropped, so it cannot be restored.")
        for group in _groups(merge):
            if len(group := _distinct(group, topics)) < 2:
                raise InputError("A merge needs two or more different topics, such as 4,7.")
            for topic in group:
                edits.check_shown(topic)
            moved.update(dict.fromkeys(group[1:], group[0]))
        for topic in _distinct(drop, topics):
            edits.check_shown(topic)
            moved[topic] = DROPPED
        return edits

    def renamed(self, names: Sequence[str], rename: Mapping[int, str]) -> tuple[str, ...]:
        """Topics that are shown keep distinct names."""
        new = list(names)
        for topic, name in zip(_distinct(rename, len(names)), rename.values(), strict=True):
            self.check_shown(topic)
            new[topic] = " ".join(name.split()) if isinstance(name, str) else ""
            if not new[topic]:
                raise InputError(f"The name of topic {topic} must be some text, not {name!r}.")
        owners: dict[str, int] = {}
        for topic in self.shown(len(names)):
            if (owner := owners.setdefault(new[topic], topic)) != topic:
                raise InputError(
                    f"Topics {owner} and {topic} would both be called {new[topic]!r}; "
                    f"give one another name, or join them with `merge={owner},{topic}`."
                )
        return tuple(new)

    def check_shown(self, topic: int) -> None:
        if topic in self.moved:
            place = self.moved[topic]
            fate = "dropped" if place == DROPPED else f"merged into {place}"
            raise InputError(f"Topic {topic} has been {fate}; `restore={topic}` brings it back.")


def pooled(counts: np.ndarray, places: np.ndarray, axis: int) -> np.ndarray:
    """Counts with each topic's added to those at its place. A topic that has moved is left with none."""
    result = np.zeros_like(counts)
    for topic, place in enumerate(places):
        if place != DROPPED:
            np.moveaxis(result, axis, 0)[place] += np.moveaxis(counts, axis, 0)[topic]
    return result


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _groups(merge: Groups) -> list[Any]:
    groups = _listed(merge)
    return [groups] if groups and isinstance(groups[0], Integral) else groups


def _distinct(given: Topics, topics: int) -> list[int]:
    numbers = _listed(given)
    for number in numbers:
        if not isinstance(number, Integral) or not 0 <= int(number) < topics:
            raise InputError(f"There is no topic {number!r}; topics are numbered from 0 to {topics - 1}.")
    return list(dict.fromkeys(map(int, numbers)))
