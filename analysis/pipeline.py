"""`analyze`: reviews in, findings out."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from topicmood.analysis.emotions import emotion_reader
from topicmood.analysis.files import analysis_files
from topicmood.analysis.findings.naming import name_topics
from topicmood.analysis.findings.strata import Strata
from topicmood.analysis.fitted import FittedModel
from topicmood.analysis.points.finding import find_points
from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.presentation.wording import Wording
from topicmood.analysis.result import Analysis
from topicmood.analysis.rows import columns_to_keep
from topicmood.analysis.seeding import with_seed_words
from topicmood.inference import Gibbs, Posterior, fit, label_passages
from topicmood.inference.choosing import choose_topics
from topicmood.inference.diagnostics import predictive_checks
from topicmood.inference.engines.protocol import Engine
from topicmood.inference.fitting import check_corpus, check_engine, check_numbers
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import Model, Program, get_model
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.corpus.building import build_corpus
from topicmood.preprocessing.corpus.periods import suitable_period
from topicmood.preprocessing.encoder.source import EncoderName
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.languages import Languages
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.loading import WordList, usable_reviews, with_extractor, word_list
from topicmood.preprocessing.reading import Source
from topicmood.support.errors import InputError
from topicmood.support.output import check_destination
from topicmood.support.paths import paths_among


def analyze(
    source: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    model: str | Program | Model = "tsem-plus",
    topics: int | str = "auto",
    settings: Mapping[str, Any] | None = None,
    engine: str | Engine | None = None,
    device: str = "cpu",
    sweeps: int | None = None,
    chains: int = 4,
    seed: int = 0,
    scheduler: str | None = None,
    period: str | None = None,
    min_count: int | None = None,
    language: str | Language | None = None,
    encoder: EncoderName = "default",
    positive: WordList = (),
    negative: WordList = (),
    replace_lexicon: bool = False,
    dictionary: WordList = (),
    by: str | None = None,
    keep: str | Iterable[str] = (),
    emotions: bool = False,
    report_language: str | None = None,
    progress: bool = True,
    **reading: Any,
) -> Analysis:
    """Find what reviews talk about, how people feel about each topic, and what changed.

    Args:
        source: A file, several files, or a DataFrame.
        out: A folder for the tables, the report and the fitted model.
        settings: Keyword arguments of the model's program, such as `alpha` or `seeds`.
        encoder: The sentence encoder that reads beside the rules: its name on the hub, a folder, or "none".
        positive, negative: Words to add to the lexicon or, with `replace_lexicon`, to use in its place.
        dictionary: Words that the segmenter must keep whole.
        by: A column whose values, such as products or shops, are compared topic by topic.
        keep: Columns of the input, such as an order's number, to carry beside each opinion.
        emotions: Whether to add each review's emotion, by the ready-made classifier.
        reading: `text`, `time`, `rating`, `encoding` and `date_format`, as in `read_reviews`.
    """
    model = get_model(model, **(settings or {}))
    inference = _Inference(_engine_lasting(sweeps, engine), device, chains, seed, scheduler, progress)
    inference.check(topics)
    Wording(report_language or "en")
    if out is not None:
        check_destination(out, analysis_files(by, emotions), source)

    reviews = usable_reviews(source, **reading)
    if by is not None:
        reviews.column(by)
    keep = columns_to_keep(reviews, keep)
    read_emotions = emotion_reader(encoder) if emotions else None
    words = {"positive": positive, "negative": negative, "replace_lexicon": replace_lexicon}
    if not isinstance(language, Language):
        # A seed word works only if the segmenter leaves it whole.
        dictionary = [*word_list(dictionary), *chain(*model.seeds.values())]
    reviews, extractor = with_extractor(
        reviews, model.unit, language, encoder, device, progress, dictionary=dictionary, **words
    )
    period = period or suitable_period(reviews.table["time"])
    run = extractor.runner(scheduler, progress)
    corpus = build_corpus(reviews, extractor, model.unit, period=period, min_count=min_count, run=run)
    check_corpus(corpus)
    model = with_seed_words(model, corpus, extractor)
    _check_lexicon(model, corpus, extractor.languages)

    topics, choice, notes = inference.settle_topics(model, corpus, topics)
    posterior = inference.fit(model, corpus, topics, out)
    passages = label_passages(posterior, corpus)
    themes = Wording.of(extractor.languages.main.name, report_language).phrases["themes"]
    names = name_topics(model, posterior, corpus, passages, extractor, themes)
    sayings = Sayings.of(reviews, corpus, extractor.languages)
    # Only a model that finds its own subjects lets a point move opinions, and never out of a user's topic.
    closed = range(len(model.seeds) if hasattr(model.program, "outline") else topics)
    points = find_points(sayings, passages, tuple(closed))
    passages = points.label(sayings, passages)
    fitted = FittedModel(
        posterior,
        choice=choice,
        checks=predictive_checks(posterior, corpus, seed),
        extractor=extractor,
        period=period,
        points=points,
        min_count=min_count,
        **names._asdict(),
    )
    reviews = replace(reviews, notes=(*reviews.notes, *Strata.of(reviews, period, by).notes, *notes))
    analysis = Analysis(
        reviews, corpus, fitted, passages, by, report_language, paths_among(source), keep=keep
    )
    if read_emotions:
        analysis = replace(analysis, emotions=read_emotions(reviews))
    if out is not None:
        analysis.save(out)
    return analysis


@dataclass(frozen=True)
class _Inference:
    """How the model is fitted."""

    engine: str | Engine | None
    device: str
    chains: int
    seed: int
    scheduler: str | None
    progress: bool

    def check(self, topics: int | str) -> None:
        """Refuses bad options before the slow work starts."""
        check_numbers(1 if topics == "auto" else topics, self.chains, self.seed)
        check_engine(self.engine, self.device, self.scheduler)

    def settle_topics(
        self, model: Model, corpus: Corpus, topics: int | str
    ) -> tuple[int, pd.DataFrame | None, list[str]]:
        """The number of topics, the curve by which it was chosen, and what the user should hear of it."""
        if isinstance(topics, str):
            topics, choice = choose_topics(
                model, corpus, engine=self.engine, device=self.device, seed=self.seed, progress=self.progress
            )
            note = f"Held-out reviews favour a single topic for {model.name}; give --topics N to see more."
            return topics, choice, [note] if topics == 1 and choice is not None else []
        if len(corpus) < topics:
            topics = max(len(corpus), len(model.seeds))
            return (
                topics,
                None,
                [f"--topics was lowered to {topics}, since the reviews hold so few {corpus.unit}."],
            )
        return topics, None, []

    def fit(self, model: Model, corpus: Corpus, topics: int, out: str | os.PathLike[str] | None) -> Posterior:
        checkpoints = None if out is None else Path(out, ".checkpoints")
        return fit(model, corpus, topics, checkpoints=checkpoints, **vars(self))


def _engine_lasting(sweeps: int | None, engine: str | Engine | None) -> str | Engine | None:
    if sweeps is None:
        return engine
    if engine not in (None, "gibbs"):
        raise InputError("--sweeps is a setting of --engine gibbs.")
    return Gibbs.lasting(sweeps)


def _check_lexicon(model: Model, corpus: Corpus, languages: Languages) -> None:
    no_lexicon = languages.main.lexicon == Lexicon() and not corpus.vectors
    if no_lexicon and "sentiment" in read_wiring(model, corpus, max(len(model.seeds), 1)).latents:
        raise InputError(f"The model {model.name} needs a lexicon; give --positive and --negative.")
