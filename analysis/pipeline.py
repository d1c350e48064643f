"""`analyze`: reviews in, findings out."""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from topicmood.analysis.findings.naming import topic_names
from topicmood.analysis.fitted import FittedModel
from topicmood.analysis.presentation.wording import Wording
from topicmood.analysis.result import RESULT_FILES, Analysis
from topicmood.inference import Gibbs, fit, label_passages
from topicmood.inference.choosing import choose_topics
from topicmood.inference.diagnostics import predictive_checks
from topicmood.inference.fitting import Engine, check_corpus, check_engine, check_numbers
from topicmood.inference.structure.probing import read_wiring
from topicmood.models import Model, Program, get_model
from topicmood.preprocessing.corpus.building import build_corpus
from topicmood.preprocessing.corpus.periods import suitable_period
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.loading import WordList, language_for, usable_reviews, word_list
from topicmood.preprocessing.reading import Source
from topicmood.support.errors import InputError
from topicmood.support.output import check_destination
from topicmood.support.tasks import text_runner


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
    positive: WordList = (),
    negative: WordList = (),
    replace_lexicon: bool = False,
    dictionary: WordList = (),
    by: str | None = None,
    report_language: str | None = None,
    progress: bool = True,
    **reading: Any,
) -> Analysis:
    """Find what reviews talk about, how people feel about each topic, and what changed.

    Args:
        source: A file, several files, or a DataFrame.
        out: A folder for the tables, the report and the fitted model.
        settings: Keyword arguments of the model's program, such as `alpha` or `seeds`.
        positive, negative: Words to add to the lexicon or, with `replace_lexicon`, to use in its place.
        dictionary: Words that the segmenter must keep whole.
        by: A column whose values, such as products or shops, are compared topic by topic.
        reading: `text`, `time`, `rating`, `encoding` and `date_format`, as in `read_reviews`.
    """
    model = get_model(model, **(settings or {}))
    if sweeps is not None:
        if engine not in (None, "gibbs"):
            raise InputError("--sweeps is a setting of --engine gibbs.")
        engine = Gibbs.lasting(sweeps)
    check_numbers(1 if topics == "auto" else topics, chains, seed)
    check_engine(engine, device, scheduler)
    Wording(report_language or "en")
    if out is not None:
        check_destination(out, RESULT_FILES, source)

    reviews = usable_reviews(source, **reading)
    if by is not None:
        reviews.column(by)
    if not isinstance(language, Language):
        # A seed word works only if the segmenter leaves it whole.
        dictionary = [*word_list(dictionary), *chain(*model.seeds.values())]
    language = language_for(
        reviews,
        language,
        positive=positive,
        negative=negative,
        replace_lexicon=replace_lexicon,
        dictionary=dictionary,
    )
    model = _with_seeds_in_normal_spelling(model, language)
    period = period or suitable_period(reviews.table["time"])
    run = text_runner(scheduler, progress)
    corpus = build_corpus(reviews, language, model.unit, period=period, min_count=min_count, run=run)
    check_corpus(corpus)
    if (
        language.lexicon == Lexicon()
        and "sentiment" in read_wiring(model, corpus, max(len(model.seeds), 1)).latents
    ):
        raise InputError(f"The model {model.name} needs a lexicon; give --positive and --negative.")

    choice = None
    if isinstance(topics, str):
        topics, choice = choose_topics(
            model, corpus, engine=engine, device=device, seed=seed, progress=progress
        )
        if topics == 1 and choice is not None:
            note = f"Held-out reviews favour a single topic for {model.name}; give --topics N to see more."
            reviews = replace(reviews, notes=(*reviews.notes, note))
    elif len(corpus) < topics:
        topics = max(len(corpus), len(model.seeds))
        note = f"--topics was lowered to {topics}, since the reviews hold so few {corpus.unit}."
        reviews = replace(reviews, notes=(*reviews.notes, note))
    posterior = fit(
        model,
        corpus,
        topics,
        engine=engine,
        device=device,
        chains=chains,
        seed=seed,
        progress=progress,
        scheduler=scheduler,
        checkpoints=None if out is None else Path(out, ".checkpoints"),
    )
    passages = label_passages(posterior, corpus)
    names, checks = topic_names(posterior, corpus, passages), predictive_checks(posterior, corpus, seed)
    fitted = FittedModel(posterior, language, period, names, choice, checks, min_count)
    analysis = Analysis(reviews, corpus, fitted, passages, by, report_language)
    if out is not None:
        analysis.save(out)
    return analysis


def _with_seeds_in_normal_spelling(model: Model, language: Language) -> Model:
    """Terms are in normal spelling, so 價格 must become 价格 to be found."""
    seeds = {
        name: [language.separator.join(token.word for token in language.tokens(word)) for word in words]
        for name, words in model.seeds.items()
    }
    return get_model(model, seeds=seeds) if seeds else model
