"""`analyze --like`: an analysis on the topics, names, points and edits of an earlier one."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd

from topicmood.analysis.counts import Counts, drawn_units
from topicmood.analysis.findings.glosses import glosses
from topicmood.analysis.findings.terms import readable
from topicmood.analysis.first_fit import Inference, Recipe
from topicmood.analysis.fitted import FittedModel, latest_time, load
from topicmood.analysis.new_topics import Baseline, Newcomers, Uses
from topicmood.analysis.points.finding import find_points
from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.presentation.wording import Wording
from topicmood.analysis.result import Analysis
from topicmood.inference.results.storage import settings_to_plain
from topicmood.models import get_model
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.encoder.reader import RulesAndEncoder
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.loading import at_least_one, word_list
from topicmood.preprocessing.opinions.extractor import Extractor
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.preprocessing.reading.sheet import counted
from topicmood.support.errors import InputError

#: The folder of an analysis, its model's file, or either as an object.
Earlier = str | os.PathLike[str] | FittedModel | Analysis

_TERMS_A_NAME, _LEAST_SHARE = 3, 0.15
_SURE = 1e-3


class Following:
    """The same steps as `FirstFit` has. The earlier fit labels the reviews, and none is made."""

    min_count = 1

    def __init__(
        self, like: Earlier, recipe: Recipe, inference: Inference, report_language: str | None
    ) -> None:
        self.earlier, self.inference = _model_of(like, recipe), inference
        self.language = Wording.of(self.earlier.language.name, report_language).language
        self.unit, self.period = self.earlier.posterior.wiring.unit, self.earlier.period
        self.extractor = self.earlier.reader(recipe.encoder)
        if isinstance(self.extractor, RulesAndEncoder):
            self.extractor = replace(self.extractor, device=inference.device)

    def reader_of(self, reviews: Reviews) -> tuple[Reviews, Extractor]:
        reviews = self.extractor.readable(self.extractor.languages.mark(reviews), self.unit)
        return at_least_one(reviews), self.extractor

    def analysis_of(self, reviews: Reviews, corpus: Corpus, extractor: Extractor, period: str) -> Analysis:
        fitted_period = self.earlier.fitted_period or self.earlier.period
        model = replace(self.earlier, extractor=extractor, period=period, fitted_period=fitted_period)
        model = _with_new_topics(model, corpus, self.language)
        reviews, corpus, passages = model.label_topics(reviews, corpus)
        if passages.empty:
            raise InputError(
                f"These reviews hold no {corpus.unit} that the analysis given as `like` can use."
            )
        sayings = Sayings.of(reviews, corpus, extractor.languages)
        model = _with_new_points(model, sayings, passages, reviews)
        # The first release cut reviews into other terms, so what is new is told from these on.
        baseline = model.baseline or Baseline.of(corpus)
        model = replace(model, baseline=baseline, until=latest_time(reviews, model.until))
        passages = model.points.label(sayings, passages)
        scored, periods = model.in_fitted_periods(reviews, corpus), corpus.reviews["period"].array
        topics = passages["topic"].to_numpy()
        units = drawn_units(model.posterior, scored, periods, topics, len(model.names), self.inference.seed)
        counts = Counts.of_labels(units, corpus, passages)
        analysis = Analysis(reviews, corpus, model, passages, rescored=counts).edit()
        if reviews.table["time"].min() > pd.Timestamp(self.earlier.until):
            reviews = reviews.noting(
                "Only the reviews given count; add the earlier files to see what changed."
            )
        return replace(analysis, reviews=reviews.noting(_news(analysis)))


def _model_of(like: Earlier, recipe: Recipe) -> FittedModel:
    if isinstance(like, Analysis):
        like = like.model
    if not isinstance(like, FittedModel):
        like = load(like, language=type(recipe.language) if isinstance(recipe.language, Language) else None)
    if contradiction := _contradiction(recipe, like):
        raise InputError(f"The analysis given as `like` {contradiction}; leave out that option, or `like`.")
    if recipe.model and like.posterior.wiring.scores_by_program:
        return replace(like, posterior=like.posterior.with_model(recipe.model))
    return like


def _contradiction(recipe: Recipe, model: FittedModel) -> str | None:
    """An option may be left out or repeated, so that last month's command serves again."""
    fitted, language = model.posterior.settings, model.language
    if recipe.model and (name := get_model(recipe.model).name) != fitted["model"]:
        return f"has `model={fitted['model']}`, not {name}"
    if recipe.topics not in ("auto", model.posterior.topics, len(model.shown)):
        return f"has {len(model.shown)} topics, which `topics={recipe.topics}` cannot change"
    if recipe.min_count not in (None, model.min_count):
        return f"was not made with `min_count={recipe.min_count}`"
    if getattr(recipe.language, "name", recipe.language) not in (None, language.name):
        return f"has `language={language.name}`"
    for name, value in settings_to_plain(recipe.settings).items():
        used = settings_to_plain(fitted["model_settings"].get(name))
        # The fit has seed words as the corpus spells them, and has found some for a topic with none.
        if (list(value) != list(used or ())) if name == "seeds" else (value != used):
            return "has other topics of your own" if name == "seeds" else f"was not made with {name}={value}"
    return _other_words(recipe, language)


def _other_words(recipe: Recipe, language: Language) -> str | None:
    lists = vars(language.lexicon) | {"dictionary": frozenset(language.dictionary)}
    for name, used in lists.items():
        given = set(word_list(getattr(recipe, name)))
        if given - used:
            return f"was made without {min(given - used)!r} in `{name}`"
        if recipe.replace_lexicon and name != "dictionary" and given != used:
            return "was made with other words than `replace_lexicon` would leave"
    return None


def _with_new_topics(model: FittedModel, corpus: Corpus, language: str) -> FittedModel:
    """Each is named by its commonest terms, after a word in the report's `language` if they are foreign."""
    found = Newcomers(model.posterior, model.other, corpus, model.baseline).further(model.added)
    uses, names = pd.Series(corpus.bags["term"].frequencies, corpus.labels("term")), list(model.names)
    words = {}
    for number, topic in enumerate(found, len(names)):
        commonest = uses[topic.terms].nlargest(_TERMS_A_NAME)
        words[number] = list(map(readable, commonest.index[commonest >= _LEAST_SHARE * commonest.max()]))
    leads = glosses(words, model.extractor, language)
    for number, own in words.items():
        name = " / ".join(([leads[number], *own] if number in leads else own)[:_TERMS_A_NAME])
        names.append(f"{name} ({number})" if name in names else name)
    return replace(model, names=tuple(names), added=(*model.added, *found), new_topics=tuple(words))


def _with_new_points(
    model: FittedModel, sayings: Sayings, passages: pd.DataFrame, reviews: Reviews
) -> FittedModel:
    """More reviews also show points that were too rare before. Those are not new, and move no opinion."""
    known = model.points
    if not known.sides:
        return replace(model, points=find_points(sayings, passages, tuple(range(len(model.names)))))
    points = find_points(sayings, passages, model.new_topics, known)
    added = points.table.drop(known.table.index)["topic"]
    is_later = (reviews.table["time"] > pd.Timestamp(model.until))[passages["row"]].to_numpy()
    is_new = _is_new(added.index, points.label(sayings, passages)["point"], is_later)
    is_new |= added.isin(model.new_topics).to_numpy()
    points = points.confining(added.index[~is_new])
    return replace(model, points=points, new_points=tuple(added.index[is_new].tolist()))


def _is_new(points: pd.Index, labels: pd.Series, is_later: np.ndarray) -> np.ndarray:
    """With no earlier opinion to compare, that the earlier analysis lacks a point is all there is to know."""
    if is_later.all():
        return np.ones(len(points), bool)
    counts = (labels[these].value_counts().reindex(points, fill_value=0) for these in (~is_later, is_later))
    before, since = (each.to_numpy(int) for each in counts)
    uses = Uses(before, since, is_later.sum() / np.sum(~is_later))
    return uses.is_new & (uses.chance <= _SURE)


def _news(analysis: Analysis) -> str:
    model = analysis.model
    kept = counted(len(model.shown) - len(model.new_topics), "topic")
    reviews = analysis.passages.groupby("topic")["row"].nunique()
    new = [
        f"{topic} {model.names[topic]} ({counted(reviews[topic], 'review')})" for topic in model.new_topics
    ]
    return f"Kept the {kept} of the earlier analysis. New: {'; '.join(new) or 'no topic'}."
