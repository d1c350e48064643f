"""The extractor that reads with the rules and a sentence encoder together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from topicmood.preprocessing.encoder import weighing
from topicmood.preprocessing.encoder.candidates import Candidate, candidates
from topicmood.preprocessing.encoder.examples import plain_form
from topicmood.preprocessing.encoder.head import Head
from topicmood.preprocessing.encoder.source import Encoder
from topicmood.preprocessing.encoder.space import Space
from topicmood.preprocessing.language import Opinion
from topicmood.preprocessing.languages import Languages
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.opinions.extractor import Cells, Extractor, Found
from topicmood.support.workers import cores

_CORES_A_PROCESS, _MOST_PROCESSES = 4, 3


@dataclass(frozen=True, eq=False)
class RulesAndEncoder(Extractor):
    """Besides the opinions, it gives the vectors "evidence" and "vector". `device` is not saved."""

    kind = "encoder"
    encoder: Encoder
    head: Head = field(repr=False)
    space: Space = field(repr=False)
    device: str = "cpu"

    @classmethod
    def from_settings(cls, languages: Languages, settings: dict[str, Any]) -> "RulesAndEncoder":
        parts = Encoder(**settings["encoder"]), Head(**settings["head"]), Space(**settings["space"])
        return cls(languages, *parts)

    def settings(self) -> dict[str, Any]:
        return {"encoder": vars(self.encoder), "head": vars(self.head), "space": vars(self.space)}

    def __str__(self) -> str:
        return f"the rules and the encoder {self.encoder}"

    def runner(self, scheduler: str | None, progress: bool) -> Callable[..., list[Any]]:
        """Each process holds an encoder and keeps several cores busy with it, so a few are enough."""
        workers = min(1 + cores() // _CORES_A_PROCESS, _MOST_PROCESSES)
        return partial(super().runner(scheduler, progress), workers=workers, device=self.device)

    def read(self, texts: Sequence[str], languages: Sequence[str], cells: Sequence[Cells]) -> Found:
        readings = _Readings(self)
        found = [candidates(self.languages[name], text) for text, name in zip(texts, languages, strict=True)]
        verdicts = zip(*self._weigh(found, languages, readings), strict=True)
        opinions, sides, clauses = [], [], []
        for each, text, name, stretches in zip(found, texts, languages, cells, strict=True):
            judged = {
                candidate.opinion._replace(polarity=weighing.polarity_of(side)): (side, candidate.clause)
                for candidate, (side, kept) in zip(each, verdicts, strict=False)
                if kept
            }
            final = self.finished(list(judged), text, name, stretches)
            by_span = {(one.start, one.end, one.polarity): verdict for one, verdict in judged.items()}
            for one in final:
                side, clause = by_span.get((one.start, one.end, one.polarity)) or _settled(one, text)
                sides.append(side)
                clauses.append(clause)
            opinions.append(final)
        evidence = -np.logaddexp(0, np.outer(sides, [-1, 1])).astype(np.float32)
        return Found(opinions, {"evidence": evidence, "vector": readings.vectors(clauses)})

    def _weigh(
        self, found: list[list[Candidate]], languages: Sequence[str], readings: "_Readings"
    ) -> tuple[np.ndarray, np.ndarray]:
        every = [candidate for each in found for candidate in each]
        review = np.repeat(np.arange(len(found)), list(map(len, found)))
        names = np.array(languages, object)[review]
        signs = weighing.Signs(
            review,
            np.array([candidate.by_rules for candidate in every], bool),
            np.array([candidate.opinion.polarity for candidate in every], int),
            np.array(
                [self._is_settled(one.opinion, name) for one, name in zip(every, names, strict=True)], bool
            ),
            *readings.log_odds([candidate.clause for candidate in every], names),
        )
        needy = weighing.needs_context(signs)
        contexts = [one.context if need else one.clause for one, need in zip(every, needy, strict=True)]
        return weighing.weigh(signs, *readings.log_odds(contexts, names))

    @cached_property
    def _own_words(self) -> Lexicon:
        """What the user has added to the lexicon. Every language of a fit has the same additions."""
        lexicon, bundled = self.languages.main.lexicon, self.languages.main.bundled_lexicon()
        return Lexicon(lexicon.positive - bundled.positive, lexicon.negative - bundled.negative)

    def _is_settled(self, opinion: Opinion, name: str) -> bool:
        own = self._own_words
        if abs(opinion.polarity) < 2 or not (own.positive or own.negative):
            return False
        return any(own.polarity(token.word) for token in self.languages[name].tokens(opinion.opinion))


def _settled(opinion: Opinion, text: str) -> tuple[float, str]:
    """The side and clause of an opinion that a column of pros or cons has added or changed."""
    return weighing.SETTLED * np.sign(opinion.polarity), plain_form(text[opinion.start : opinion.end])


class _Readings:
    """What the encoder makes of texts. Each is encoded once, and only what is short is kept of it."""

    def __init__(self, reader: RulesAndEncoder) -> None:
        self.reader = reader
        self.rows: dict[str, int] = {}
        self.scores = np.zeros((0, 2), np.float32)
        self.short = np.zeros((0, reader.space.axes.shape[1]), np.float16)

    def log_odds(self, texts: Sequence[str], languages: np.ndarray) -> np.ndarray:
        """2 × text: the side, and judging."""
        rows = self._rows(texts)
        scores = self.scores[rows]
        for name in set(languages):
            scores[languages == name] = self.reader.head.log_odds(scores[languages == name], name)
        return scores.T

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        rows = self._rows(texts)
        return self.short[rows]

    def _rows(self, texts: Sequence[str]) -> np.ndarray:
        reader = self.reader
        if new := [text for text in dict.fromkeys(texts) if text not in self.rows]:
            meaning, tone = reader.encoder.network(reader.device).encode(new)
            self.rows |= {text: row for row, text in enumerate(new, len(self.rows))}
            self.scores = np.concatenate([self.scores, reader.head.scores(tone)])
            self.short = np.concatenate([self.short, reader.space.shorten(meaning)])
        return np.array([self.rows[text] for text in texts], int)
