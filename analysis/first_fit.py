"""The first analysis of some reviews, which finds their topics and points."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from topicmood.analysis.findings.naming import name_topics
from topicmood.analysis.fitted import FittedModel, latest_time
from topicmood.analysis.new_topics import Baseline
from topicmood.analysis.points.finding import find_points
from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.presentation.wording import Wording
from topicmood.analysis.result import Analysis
from topicmood.analysis.seeding import with_seed_words
from topicmood.inference import Gibbs, fit, label_passages
from topicmood.inference.choosing import choose_topics
from topicmood.inference.diagnostics import predictive_checks
from topicmood.inference.engines.protocol import Engine
from topicmood.inference.fitting import check_corpus, check_engine, check_numbers
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import Model, Program, get_model
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.encoder.source import EncoderName
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.languages import Languages
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.loading import WordList, with_extractor, word_list
from topicmood.preprocessing.opinions.extractor import Extractor
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.support.errors import InputError


@dataclass(frozen=True)
class Recipe:
    """The options of `analyze` that decide what the topics are."""

    model: str | Program | Model | None
    topics: int | str
    settings: Mapping[str, Any]
    min_count: int | None
    language: str | Language | None
    encoder: EncoderName
    positive: WordList
    negative: WordList
    replace_lexicon: bool
    dictionary: WordList


@dataclass(frozen=True)
class Inference:
    """The options of `analyze` that say how the work is done."""

    engine: str | Engine | None
    device: str
    chains: int
    seed: int
    scheduler: str | None
    progress: bool

    def lasting(self, sweeps: int | None) -> "Inference":
        if sweeps is None:
            return self
        if self.engine not in (None, "gibbs"):
            raise InputError("--sweeps is a setting of --engine gibbs.")
        return replace(self, engine=Gibbs.lasting(sweeps))

    def check(self, topics: int | str) -> None:
        """Refuses bad options before the slow work starts."""
        check_numbers(1 if topics == "auto" else topics, self.chains, self.seed)
        check_engine(self.engine, self.device, self.scheduler)


class FirstFit:
    """The steps of `analyze` that depend on how the topics are come by."""

    period = None

    def __init__(
        self, recipe: Recipe, inference: Inference, report_language: str | None, out: Path | None
    ) -> None:
        self.recipe, self.inference, self.report_language = recipe, inference, report_language
        self.model = get_model(recipe.model or "tsem-plus", **recipe.settings)
        self.unit, self.min_count = self.model.unit, recipe.min_count
        self.checkpoints = out and out / ".checkpoints"

    def reader_of(self, reviews: Reviews) -> tuple[Reviews, Extractor]:
        recipe, dictionary = self.recipe, self.recipe.dictionary
        if not isinstance(recipe.language, Language):
            # A seed word works only if the segmenter leaves it whole.
            dictionary = [*word_list(dictionary), *chain(*self.model.seeds.values())]
        return with_extractor(
            reviews,
            self.unit,
            recipe.language,
            recipe.encoder,
            self.inference.device,
            self.inference.progress,
            positive=recipe.positive,
            negative=recipe.negative,
            replace_lexicon=recipe.replace_lexicon,
            dictionary=dictionary,
        )

    def analysis_of(self, reviews: Reviews, corpus: Corpus, extractor: Extractor, period: str) -> Analysis:
        check_corpus(corpus)
        model = with_seed_words(self.model, corpus, extractor)
        _check_lexicon(model, corpus, extractor.languages)
        topics, choice, notes = self._number_of_topics(model, corpus)
        posterior = fit(model, corpus, topics, checkpoints=self.checkpoints, **vars(self.inference))
        passages = label_passages(posterior, corpus)
        words = Wording.of(extractor.languages.main.name, self.report_language)
        names = name_topics(
            model, posterior, corpus, passages, extractor, words.phrases["themes"], words.language
        )
        sayings = Sayings.of(reviews, corpus, extractor.languages)
        # Only a model that finds its own subjects lets a point move opinions, never out of a user's topic.
        closed = range(len(model.seeds) if hasattr(model.program, "outline") else topics)
        points = find_points(sayings, passages, tuple(closed))
        fitted = FittedModel(
            posterior,
            choice=choice,
            checks=predictive_checks(posterior, corpus, self.inference.seed),
            extractor=extractor,
            period=period,
            points=points,
            baseline=Baseline.of(corpus, self.min_count),
            until=latest_time(reviews),
            min_count=self.min_count,
            **names._asdict(),
        )
        reviews = replace(reviews, notes=(*reviews.notes, *notes))
        return Analysis(reviews, corpus, fitted, points.label(sayings, passages))

    def _number_of_topics(self, model: Model, corpus: Corpus) -> tuple[int, pd.DataFrame | None, list[str]]:
        """With the curve by which it was chosen, and what the user should hear of it."""
        topics, how = self.recipe.topics, self.inference
        if isinstance(topics, str):
            topics, choice = choose_topics(
                model, corpus, engine=how.engine, device=how.device, seed=how.seed, progress=how.progress
            )
            note = f"Held-out reviews favour a single topic for {model.name}; give --topics N to see more."
            return topics, choice, [note] if topics == 1 and choice is not None else []
        if len(corpus) >= topics:
            return topics, None, []
        topics = max(len(corpus), len(model.seeds))
        return (
            topics,
            None,
            [f"--topics was lowered to {topics}, since the reviews hold so few {corpus.unit}."],
        )


def _check_lexicon(model: Model, corpus: Corpus, languages: Languages) -> None:
    no_lexicon = languages.main.lexicon == Lexicon() and not corpus.vectors
    if no_lexicon and "sentiment" in read_wiring(model, corpus, max(len(model.seeds), 1)).latents:
        raise InputError(f"The model {model.name} needs a lexicon; give --positive and --negative.")
