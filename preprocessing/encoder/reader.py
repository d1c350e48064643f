"""The extractor that reads with the rules and a sentence encoder together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np

from topicmood.preprocessing.encoder import weighing
from topicmood.preprocessing.encoder.candidates import Candidate, candidates, size_of, worth_encoding
from topicmood.preprocessing.encoder.examples import plain_form
from topicmood.preprocessing.encoder.head import Head
from topicmood.preprocessing.encoder.readings import Readings
from topicmood.preprocessing.encoder.source import Encoder, EncoderName, find_encoder
from topicmood.preprocessing.encoder.space import Space, in_bytes, in_context
from topicmood.preprocessing.language import Language, Opinion
from topicmood.preprocessing.languages import Languages
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.opinions.extractor import Cells, Extractor, Found
from topicmood.preprocessing.opinions.themes import GENERAL
from topicmood.support.errors import InputError
from topicmood.support.workers import cores

_CORES_A_PROCESS, _MOST_PROCESSES = 4, 3


class _Verdict(NamedTuple):
    """`around` is the context if that has been encoded, and otherwise the clauses that make it up.

    `company` counts the opinions in that context. One is `apart` if it and another there each name a subject.
    """

    side: float
    clause: str
    around: tuple[str, ...]
    company: int = 1
    aspect: str = ""
    apart: bool = False


@dataclass(frozen=True, eq=False)
class RulesAndEncoder(Extractor):
    """With the opinions come the vectors "evidence", "vector" and "meaning". `device` is not saved."""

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

    def with_encoder_at(self, place: EncoderName) -> "RulesAndEncoder":
        found = find_encoder(place)
        if found is None or found.revision != self.encoder.revision:
            raise InputError(f"This model reads only with {self}; fit again to use {found or 'none'}.")
        return replace(self, encoder=found)

    def runner(self, scheduler: str | None, progress: bool) -> Callable[..., list[Any]]:
        """Each process holds an encoder and keeps several cores busy with it, so a few are enough."""
        self.encoder.folder()  # Downloaded, or refused, once and before any work.
        workers = min(1 + cores() // _CORES_A_PROCESS, _MOST_PROCESSES)
        return partial(super().runner(scheduler, progress), workers=workers, device=self.device)

    def read(self, texts: Sequence[str], languages: Sequence[str], cells: Sequence[Cells]) -> Found:
        readings = Readings(self.encoder, self.head, self.space, self.device)
        found = [candidates(self.languages[name], text) for text, name in zip(texts, languages, strict=True)]
        found = worth_encoding(found, self.head.look_harmless)
        verdicts = iter(self._verdicts(found, [self.languages[name] for name in languages], readings))
        opinions, taken = [], []
        for each, text, name, stretches in zip(found, texts, languages, cells, strict=True):
            judged = {
                candidate.opinion._replace(polarity=weighing.polarity_of(verdict.side)): verdict
                for candidate, verdict in zip(each, verdicts, strict=False)
                if verdict
            }
            opinions.append(self.finished(list(judged), text, name, stretches))
            by_span = {(one.start, one.end, one.polarity): verdict for one, verdict in judged.items()}
            taken += [
                by_span.get((one.start, one.end, one.polarity)) or _settled(one, text, self.languages[name])
                for one in opinions[-1]
            ]
        evidence = weighing.evidence_of(np.array([verdict.side for verdict in taken]))
        return Found(opinions, {"evidence": evidence, **_vectors(taken, readings)})

    def likeness(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """The cosines of two lists of words, beyond what all of them have in common."""
        meaning = self.encoder.network(self.device).encode([*first, *second]).meaning
        meaning -= (meaning.sum(0) + self.space.centre) / (len(meaning) + 1)
        meaning /= np.linalg.norm(meaning, axis=1, keepdims=True) + 1e-9
        return meaning[: len(first)] @ meaning[len(first) :].T

    def _verdicts(
        self, found: list[list[Candidate]], languages: list[Language], readings: Readings
    ) -> list[_Verdict | None]:
        """For all the candidates of some reviews. One that is no opinion has none."""
        every = list(chain.from_iterable(found))
        review = np.repeat(np.arange(len(found)), list(map(len, found)))
        names = np.array([language.name for language in languages], object)[review]
        settled = [
            self._is_settled(one.opinion, languages[at]) for one, at in zip(every, review, strict=True)
        ]
        places: dict[tuple[int, str], int] = {}
        keys = zip(review.tolist(), (one.context for one in every), strict=True)
        sentence = np.array([places.setdefault(key, len(places)) for key in keys], int)
        signs = weighing.Signs(
            review,
            sentence,
            names,
            np.array([candidate.by_rules for candidate in every], bool),
            np.array([candidate.opinion.polarity for candidate in every], int),
            np.array(settled, bool),
            np.array([size_of(candidate.clause) for candidate in every], int),
            *readings.log_odds([candidate.clause for candidate in every], names),
        )
        needy = weighing.needs_context(signs)
        contexts = [one.context if need else one.clause for one, need in zip(every, needy, strict=True)]
        sides, kept = weighing.weigh(signs, *readings.log_odds(contexts, names))
        company = np.bincount(sentence[kept], minlength=len(places))
        naming = (
            kept
            & signs.habit("own_subjects")
            & np.array([_names_a_subject(one.opinion) for one in every], bool)
        )
        subjects = np.bincount(sentence[naming], minlength=len(places))
        verdicts: list[_Verdict | None] = [None] * len(every)
        for at in np.flatnonzero(kept).tolist():
            one, place = every[at], sentence[at]
            around, aspect = (
                (one.context,) if needy[at] else one.neighbours,
                plain_form(one.opinion.aspect, names[at]),
            )
            apart = naming[at] and subjects[place] > 1
            verdicts[at] = _Verdict(sides[at].item(), one.clause, around, company[place], aspect, apart)
        return verdicts

    @cached_property
    def _own_words(self) -> Lexicon:
        """What the user has added to the lexicon. Every language of a fit has the same additions."""
        lexicon, bundled = self.languages.main.lexicon, self.languages.main.bundled_lexicon()
        return Lexicon(lexicon.positive - bundled.positive, lexicon.negative - bundled.negative)

    def _is_settled(self, opinion: Opinion, language: Language) -> bool:
        own = self._own_words
        if abs(opinion.polarity) < 2 or not (own.positive or own.negative):
            return False
        return any(own.polarity(token.word) for token in language.tokens(opinion.opinion))


def _names_a_subject(opinion: Opinion) -> bool:
    return bool(opinion.aspect or (opinion.theme and opinion.theme not in GENERAL))


def _settled(opinion: Opinion, text: str, language: Language) -> _Verdict:
    """Of an opinion that a column of pros or cons has added or changed."""
    clause = plain_form(text[opinion.start : opinion.end], language.name)
    return _Verdict(weighing.SETTLED * np.sign(opinion.polarity), clause, (clause,))


def _vectors(verdicts: list[_Verdict], readings: Readings) -> dict[str, np.ndarray]:
    own = readings.vectors([verdict.clause for verdict in verdicts])
    around = np.zeros(own.shape, np.float32)
    owners = np.repeat(np.arange(len(verdicts)), [len(verdict.around) for verdict in verdicts])
    np.add.at(around, owners, readings.vectors([text for verdict in verdicts for text in verdict.around]))
    company = np.array([verdict.company for verdict in verdicts])
    apart = np.array([verdict.apart for verdict in verdicts], bool)
    aspects, named = np.zeros(own.shape, np.float32), [bool(verdict.aspect) for verdict in verdicts]
    aspects[named] = readings.vectors([verdict.aspect for verdict in compress(verdicts, named)])
    return {"vector": in_context(own, aspects, around, company, apart), "meaning": in_bytes(own)}
