"""A fitted model with all that it needs to read new reviews, and its file."""

import os
import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from topicmood.analysis.edits import DROPPED, Edits, Groups, Topics
from topicmood.analysis.extractors import extractor_from_plain, extractor_to_plain
from topicmood.analysis.files import MODEL_FILE, MODEL_FORMAT, PREDICTION_FILES
from topicmood.analysis.labelling import label_newcomers
from topicmood.analysis.named import NamedFit
from topicmood.analysis.new_topics import Baseline, Newcomers, NewTopic
from topicmood.analysis.points.points import Points
from topicmood.analysis.points.sayings import Sayings
from topicmood.analysis.prediction import UNSEEN, Prediction
from topicmood.analysis.rows import columns_to_keep, opinion_rows, skipped_rows, with_kept, with_names
from topicmood.inference.results.storage import (
    frame_from_plain,
    frame_to_plain,
    posterior_from_model_format_1,
    posterior_from_plain,
    posterior_to_plain,
)
from topicmood.models import Model, Program
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.corpus.building import build_corpus
from topicmood.preprocessing.corpus.periods import periods_of
from topicmood.preprocessing.encoder.source import EncoderName
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.opinions.extractor import Extractor, Rules
from topicmood.preprocessing.reading import Source, read_reviews
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.support.archive import Plain, damaged, read_archive, write_archive
from topicmood.support.errors import InputError
from topicmood.support.output import check_destination
from topicmood.support.paths import user_path

FORMAT_VERSION = 2

_LIBRARIES = ("topicmood", "numpy", "numba", "torch", "pyro-ppl", "jieba", "pythainlp", "tokenizers")


def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FittedModel(NamedFit):
    """A posterior, and how its text was prepared. It holds no review.

    Attributes:
        period: "week", "month", "quarter" or "year".
        other: The topic that takes the opinions of no subject, if there is one.
        general: The topics of praise and blame that name no subject.
        baseline: What tells a new word from an old one. A file in format 1 has none.
        added: The topics that later analyses found, which are numbered on from the posterior's.
        new_topics, new_points: Those that the latest analysis added to the one that it was like.
        until: The time of the latest review that it has analysed, in ISO form, if any had one.
        fitted_period: The posterior's period, which a later analysis need not keep; None for `period`.
        min_count: Rarer symbols were dropped; None for the default.
        versions: Of Python and the libraries that made the fit.
    """

    extractor: Extractor
    period: str
    other: int | None = None
    general: tuple[int, ...] = ()
    points: Points = field(default_factory=Points)
    baseline: Baseline | None = None
    added: tuple[NewTopic, ...] = ()
    new_topics: tuple[int, ...] = ()
    new_points: tuple[int, ...] = ()
    until: str | None = None
    fitted_period: str | None = None
    min_count: int | None = None
    versions: Mapping[str, str] = field(default_factory=_versions)

    @property
    def language(self) -> Language:
        """The main language of the reviews."""
        return self.extractor.languages.main

    @property
    def point_table(self) -> pd.DataFrame:
        """`points.table` in the topics that are shown."""
        table = self.points.table
        table = table.assign(topic=self.edits.places(len(self.names))[table["topic"]].astype(int))
        return table[table["topic"] != DROPPED]

    def predict(
        self,
        source: Source,
        out: str | os.PathLike[str] | None = None,
        *,
        encoder: EncoderName = "default",
        keep: str | Iterable[str] = (),
        progress: bool = False,
        **reading: Any,
    ) -> Prediction:
        """Label new reviews. The fit stays as it is, and no review's result depends on another review.

        Args:
            source: A file, several files, or a DataFrame.
            out: A folder for opinions.csv and skipped.csv; not that of an analysis.
            encoder: Where the fit's encoder is now, if its folder has moved. Any other is refused.
            keep: Columns of the input to carry beside each opinion.
            reading: `text`, `time`, `rating`, `encoding` and `date_format`, as in `read_reviews`.
        """
        if out is not None:
            _check_folder(user_path(out), source)
        extractor, unit = self.reader(encoder), self.posterior.wiring.unit
        run = extractor.runner(None, progress)
        reviews = extractor.readable(extractor.languages.mark(read_reviews(source, **reading)), unit)
        keep = columns_to_keep(reviews, keep)
        corpus = build_corpus(reviews, extractor, unit, period=self.period, min_count=1, run=run)
        reviews, corpus, passages = self.label_topics(reviews, corpus)
        passages = self.points.label(Sayings.of(reviews, corpus, extractor.languages), passages)
        shown, passages = self.edits.applied(corpus, passages)
        opinions = with_names(opinion_rows(reviews, passages), self.names, self.points.table["name"])
        skipped = skipped_rows(reviews, shown.reviews.index, corpus.reviews.index)
        prediction = Prediction(with_kept(opinions, reviews, keep), skipped, reviews.notes)
        if out is not None:
            prediction._write(out)
        return prediction

    def reader(self, encoder: EncoderName) -> Extractor:
        """The extractor, with its encoder in the place given. Any other encoder is refused."""
        is_moved = encoder != "default" and self.posterior.wiring.unit == "opinions"
        return self.extractor.with_encoder_at(encoder) if is_moved else self.extractor

    def label_topics(self, reviews: Reviews, corpus: Corpus) -> tuple[Reviews, Corpus, pd.DataFrame]:
        """What it can label of some reviews, and their passages before points and edits move any."""
        newcomers = Newcomers(self.posterior, self.other, self.in_fitted_periods(reviews, corpus))
        usable, passages = label_newcomers(newcomers, self.added, self.language)
        known = corpus if usable.all() else corpus.keep(usable)
        return reviews.without(corpus.reviews.index.difference(known.reviews.index), UNSEEN), known, passages

    def in_fitted_periods(self, reviews: Reviews, corpus: Corpus) -> Corpus:
        periods = periods_of(reviews.table["time"][corpus.reviews.index], self.fitted_period or self.period)
        return replace(corpus, reviews=corpus.reviews.assign(period=periods))

    def edit(
        self,
        *,
        rename: Mapping[int, str] | None = None,
        merge: Groups = (),
        drop: Topics = (),
        restore: Topics = (),
    ) -> "FittedModel":
        """A copy with edited topics; see `topicmood.edit`."""
        edits = self.edits.then(len(self.names), merge, drop, restore)
        if not edits.shown(len(self.names)):
            raise InputError("That would leave no topic.")
        return replace(self, edits=edits, names=edits.renamed(self.names, rename or {}))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, which `load` reads."""
        content = {
            "versions": dict(self.versions),
            "period": self.period,
            "min_count": None if self.min_count is None else int(self.min_count),
            "names": list(self.names),
            "moved": sorted(self.edits.moved.items()),
            "other": self.other,
            "general": self.general,
            "baseline": self.baseline,
            **{
                name: getattr(self, name)
                for name in ("added", "new_topics", "new_points", "until", "fitted_period")
            },
            "points": self.points.to_plain(),
            "extractor": extractor_to_plain(self.extractor),
            "choice": None if self.choice is None else frame_to_plain(self.choice),
            "checks": None if self.checks is None else frame_to_plain(self.checks),
            "posterior": posterior_to_plain(self.posterior),
        }
        write_archive(path, MODEL_FORMAT, FORMAT_VERSION, content)

    def __repr__(self) -> str:
        model, topics = self.posterior.settings["model"], len(self.shown)
        return f"<FittedModel {model}: {topics} topics, {self.language.name}, by {self.period}>"


def latest_time(reviews: Reviews, earlier: str | None = None) -> str | None:
    """As `FittedModel.until`."""
    latest = reviews.table["time"].max()
    return earlier if pd.isna(latest) else max(latest.isoformat(), earlier or "")


def load(
    path: str | os.PathLike[str],
    *,
    language: type[Language] | None = None,
    model: str | Program | Model | None = None,
) -> FittedModel:
    """A saved model, from its file or from the folder of an analysis. Loading runs no code from the file.

    Args:
        language: The class of a language of your own, if the model was fitted with one.
        model: Your program, if it has emissions or gives each review its own prior.
    """
    path = user_path(path)
    file = path / MODEL_FILE if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"There is no saved model at {file}; give the --out folder of topicmood analyze.")
    content = read_archive(file, MODEL_FORMAT, FORMAT_VERSION)
    try:
        if content["version"] == 1:
            content = _from_format_1(content)
        posterior = posterior_from_plain(content["posterior"])
        return FittedModel(
            posterior=posterior if model is None else posterior.with_model(model),
            extractor=extractor_from_plain(content["extractor"], language),
            names=tuple(content["names"]),
            edits=Edits(dict(content.get("moved", ()))),
            other=content.get("other"),
            points=Points.from_plain(content["points"]) if "points" in content else Points(),
            baseline=Baseline(*content["baseline"]) if content.get("baseline") else None,
            added=tuple(NewTopic(*topic) for topic in content.get("added", ())),
            until=content.get("until"),
            fitted_period=content.get("fitted_period"),
            general=tuple(content.get("general", ())),
            new_topics=tuple(content.get("new_topics", ())),
            new_points=tuple(content.get("new_points", ())),
            **{name: content[name] and frame_from_plain(content[name]) for name in ("choice", "checks")},
            **{name: content[name] for name in ("period", "min_count", "versions")},
        )
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(file, MODEL_FORMAT) from error


def predict(
    model: str | os.PathLike[str] | FittedModel,
    source: Source,
    out: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Prediction:
    """Label new reviews with a saved model; see `load` and `FittedModel.predict`."""
    return (model if isinstance(model, FittedModel) else load(model)).predict(source, out, **options)


def _check_folder(out: Path, source: Source) -> None:
    if any((out / name).exists() for name in (MODEL_FILE, "topics.csv")):
        raise InputError(f"{out} holds an analysis, whose opinions.csv would be lost; choose another --out.")
    check_destination(out, PREDICTION_FILES, source)


def _from_format_1(content: Plain) -> Plain:
    """Format 1 has the rules of one language, and does not say whether that was named or recognised."""
    language = content["language"]
    usual = None if language["own_class"] or language["name"] == "tokenised" else language["name"]
    return content | {
        "extractor": {"kind": Rules.kind, "settings": {}, "languages": [language], "usual": usual},
        "posterior": posterior_from_model_format_1(content["posterior"]),
    }
