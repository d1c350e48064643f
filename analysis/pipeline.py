"""`analyze`: reviews in, findings out."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from topicmood.analysis.emotions import emotion_reader
from topicmood.analysis.files import analysis_files
from topicmood.analysis.first_fit import FirstFit, Inference, Recipe
from topicmood.analysis.following import Earlier, Following
from topicmood.analysis.presentation.wording import Wording
from topicmood.analysis.result import Analysis
from topicmood.analysis.rows import columns_to_keep
from topicmood.inference.engines.protocol import Engine
from topicmood.models import Model, Program
from topicmood.preprocessing.corpus.building import build_corpus
from topicmood.preprocessing.corpus.periods import suitable_period
from topicmood.preprocessing.encoder.source import EncoderName
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.loading import WordList, usable_reviews
from topicmood.preprocessing.reading import Source
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.support.output import check_destination
from topicmood.support.paths import paths_among, user_path


def analyze(
    source: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    like: Earlier | None = None,
    model: str | Program | Model | None = None,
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
        like: An earlier analysis or its folder, whose topics, names, points and edits are kept.
        model: By default "tsem-plus".
        settings: Keyword arguments of the model's program, such as `alpha` or `seeds`.
        encoder: The sentence encoder that reads beside the rules: its name on the hub, a folder, or "none".
        positive, negative: Words to add to the lexicon or, with `replace_lexicon`, to use in its place.
        dictionary: Words that the segmenter must keep whole.
        by: A column whose values, such as products or shops, are compared topic by topic.
        keep: Columns of the input, such as an order's number, to carry beside each opinion.
        emotions: Whether to add each review's emotion, by the ready-made classifier.
        reading: `text`, `time`, `rating`, `encoding` and `date_format`, as in `read_reviews`.
    """
    words = positive, negative, replace_lexicon, dictionary
    recipe = Recipe(model, topics, settings or {}, min_count, language, encoder, *words)
    inference = Inference(engine, device, chains, seed, scheduler, progress).lasting(sweeps)
    inference.check(topics)
    Wording(report_language or "en")
    folder = None if out is None else user_path(out)
    if folder:
        check_destination(folder, analysis_files(by, emotions), source)
    plan: FirstFit | Following
    if like is None:
        plan = FirstFit(recipe, inference, report_language, folder)
    else:
        plan = Following(like, recipe, inference, report_language)

    reviews = usable_reviews(source, **reading)
    if by is not None:
        reviews.column(by)
    keep = columns_to_keep(reviews, keep)
    read_emotions = emotion_reader(encoder) if emotions else None
    analysis = _with_notes_on_strata(replace(_labelled(reviews, plan, period), by=by, keep=keep))
    analysis = replace(analysis, report_language=report_language, inputs=paths_among(source))
    if read_emotions:
        analysis = replace(analysis, emotions=read_emotions(analysis.reviews))
    if folder:
        analysis.save(folder)
    return analysis


def _labelled(reviews: Reviews, plan: FirstFit | Following, period: str | None) -> Analysis:
    reviews, extractor = plan.reader_of(reviews)
    period = period or plan.period or suitable_period(reviews.table["time"])
    run = extractor.runner(plan.inference.scheduler, plan.inference.progress)
    corpus = build_corpus(reviews, extractor, plan.unit, period=period, min_count=plan.min_count, run=run)
    return plan.analysis_of(reviews, corpus, extractor, period)


def _with_notes_on_strata(analysis: Analysis) -> Analysis:
    notes = (*analysis.reviews.notes, *analysis.strata.notes)
    return replace(analysis, reviews=replace(analysis.reviews, notes=notes))
