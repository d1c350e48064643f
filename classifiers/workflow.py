"""Training, evaluating and predicting, from files or frames. The `classify` commands are these functions."""

import json
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import cross_val_predict

from topicmood.classifiers import emotions
from topicmood.classifiers.base import stratified_order
from topicmood.classifiers.evaluation import Evaluation
from topicmood.classifiers.hierarchy import HierarchicalClassifier
from topicmood.classifiers.rules import rules_of
from topicmood.classifiers.saving import KIND, load_classifier, save_classifier, with_encoder_at
from topicmood.classifiers.stack import StackedClassifier
from topicmood.classifiers.wlda_svm import WLDASVM
from topicmood.preprocessing.encoder.source import EncoderName
from topicmood.preprocessing.languages import recognise
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.loading import WordList, word_list
from topicmood.preprocessing.reading import Source, read_labelled, read_reviews
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.support.archive import archive_of
from topicmood.support.errors import InputError
from topicmood.support.output import Signature, replacing, table_starting, write_csv
from topicmood.support.paths import user_path

METHODS = {"default": StackedClassifier, "wlda-svm": WLDASVM, "hierarchy": HierarchicalClassifier}
MOST_LABELS = 100
# Fewer reviews than this may all happen to be brand names or "ok".
_ENOUGH_TO_TELL_LANGUAGE = 10
_ROWS_A_BATCH = 20_000

File = str | os.PathLike[str]
#: Hears, a line at a time, which columns were taken and which rows were set aside.
Listener = Callable[[str], object] | None


def train_classifier(
    source: Source,
    out: File | None = None,
    *,
    method: str = "default",
    language: str | None = None,
    positive: WordList = (),
    negative: WordList = (),
    seed: int = 0,
    scheduler: str | None = None,
    text: str | None = None,
    label: str | None = None,
    encoding: str | None = None,
    notes: Listener = None,
    **settings: Any,
) -> BaseEstimator:
    """Fit a classifier to labelled reviews, and save it if `out` is given.

    Args:
        method: "default", "wlda-svm" or "hierarchy".
        positive, negative: Words, or files of words, to add to the lexicon.
        scheduler: The address of a Dask cluster, for wlda-svm's grid search.
        settings: Parameters of the method's estimator, such as `encoder`. A `tree` may be a JSON file's path.
    """
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}: choose {', '.join(METHODS)}.")
    classifier = METHODS[method](language=language, random_state=seed)
    if unknown := settings.keys() - classifier.get_params().keys():
        raise InputError(f"The method {method} has no setting {min(unknown)!r}: check --method.")
    with _writing(out, archive_of(KIND), source) as staged:
        if isinstance(settings.get("tree"), str | os.PathLike):
            settings["tree"] = _read_tree(settings["tree"])
        reviews, labels = _labelled(source, notes, text=text, label=label, encoding=encoding)
        if (count := labels.nunique()) > MOST_LABELS:
            raise InputError(f"There are {count:,} labels; the limit is {MOST_LABELS}. Check --label.")
        if positive or negative:
            own = Lexicon(frozenset(word_list(positive)), frozenset(word_list(negative)))
            settings["lexicon"] = rules_of(language or recognise(reviews.table["clean"].array)).lexicon | own
        with _cluster(scheduler) if scheduler else nullcontext():
            classifier.set_params(**settings).fit(reviews.table["clean"], labels.to_numpy())
        if notes and (vectors := getattr(classifier, "vectors_", None)):
            notes(f"Trained with the encoder {vectors.encoder_}.")
        if staged is not None:
            save_classifier(classifier, staged)
    return classifier


def evaluate_classifier(
    model: File | BaseEstimator,
    source: Source,
    *,
    folds: int | None = None,
    encoder: EncoderName = "default",
    scheduler: str | None = None,
    notes: Listener = None,
    **reading: str | None,
) -> Evaluation:
    """Score a classifier on labelled reviews.

    Args:
        folds: Cross-validate instead: fit the classifier's settings afresh to all folds but one, in turn.
        encoder: As in `predict_labels`.
        scheduler: The address of a Dask cluster to run the folds on, in place of the local cores.
        reading: `text`, `label` and `encoding`.
    """
    reviews, labels = _labelled(source, notes, **reading)
    classifier = _loaded(model, encoder)
    if folds is not None:
        truth = labels.to_numpy()
        return Evaluation.of(truth, _cross_predict(classifier, reviews, truth, folds, scheduler))
    _check_language(classifier, reviews)
    known = {str(each).lower(): str(each) for each in classifier.classes_}
    truth = labels.astype(str).map(lambda each: known.get(each.lower(), each))
    if not truth.isin(known.values()).any():
        raise InputError(
            f"The classifier's labels are {', '.join(known.values())}, and no review has one of them "
            f"(the first has {truth.iloc[0][:40]!r}): check --label."
        )
    return Evaluation.of(truth.to_numpy(str), classifier.predict(reviews.table["clean"]).astype(str))


def predict_labels(
    model: File | BaseEstimator,
    source: Source,
    out: File | None = None,
    *,
    encoder: EncoderName = "default",
    notes: Listener = None,
    **reading: str | None,
) -> pd.DataFrame:
    """A row for each input row: `label`, its `probability`, every label's `p_<label>`, and the `text`.

    A hierarchy adds the `path` taken. A row that cannot be read has no label, and says why under `skipped`.
    The index is a pandas source's own, and otherwise the number of the row.

    Args:
        model: A classifier, its file, or "emotions" for the ready-made one.
        out: A CSV file to write as well, in which `row` always counts from 0.
        encoder: The one to build "emotions" on or, for any other classifier, where its own is now.
        reading: `text` and `encoding`.
    """
    with _writing(out, table_starting("row", "label", "probability"), source, model) as staged:
        reviews = read_reviews(source, time="none", rating="none", **reading)
        _tell(reviews, notes)
        classifier = _loaded(model, encoder)
        if not hasattr(classifier, "predict_proba"):
            raise InputError("This classifier gives no probabilities: call its own predict in Python.")
        _check_language(classifier, reviews)
        table = label_table(classifier, reviews)
        if staged is not None:
            write_csv(table.round(4).reset_index(), staged)
    return table.set_axis(source.index) if isinstance(source, pd.DataFrame | pd.Series) else table


def _writing(out: File | None, signature: Signature, *inputs: object) -> AbstractContextManager[Path | None]:
    """Entered before the work, so that a place which may not be written is refused at once."""
    return nullcontext() if out is None else replacing(out, signature, *inputs)


def label_table(classifier: BaseEstimator, reviews: Reviews) -> pd.DataFrame:
    """What `predict_labels` gives, by the number of the row."""
    texts, classes = reviews.table["clean"], pd.Index(classifier.classes_)
    chosen, probabilities = np.zeros(len(texts), int), np.zeros((len(texts), len(classes)))
    for start in range(0, len(texts), _ROWS_A_BATCH):
        rows = slice(start, start + _ROWS_A_BATCH)
        chosen[rows], probabilities[rows] = _decide(classifier, texts.iloc[rows])
    table = pd.DataFrame(probabilities, texts.index, [f"p_{each}" for each in classes])
    table.insert(0, "label", pd.array(classes[chosen]))
    table.insert(1, "probability", probabilities[np.arange(len(texts)), chosen])
    if isinstance(classifier, HierarchicalClassifier):
        table["path"] = np.array([" > ".join(classifier.path_to(each)) for each in classes])[chosen]
    return table.reindex(reviews.rows).assign(skipped=reviews.skipped, text=reviews.table["text"])


def _decide(classifier: BaseEstimator, texts: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(classifier, HierarchicalClassifier):  # Its path need not end at the likeliest label.
        return classifier.walk(texts)
    probabilities = classifier.predict_proba(texts)
    return probabilities.argmax(axis=1), probabilities


def _loaded(model: File | BaseEstimator, encoder: EncoderName) -> BaseEstimator:
    if isinstance(model, BaseEstimator):
        return with_encoder_at(model, encoder)
    # A user's own classifier may have been saved under that name.
    if model == emotions.NAME and not Path(emotions.NAME).is_file():
        return emotions.emotion_classifier(encoder)
    return load_classifier(model, encoder)


def _labelled(source: Source, notes: Listener, **reading: str | None) -> tuple[Reviews, pd.Series]:
    reviews, labels = read_labelled(source, **reading)
    _tell(reviews, notes)
    if not len(reviews):
        raise InputError("No row has both a text and a label: check --text and --label.")
    # Whole numbers stay numbers: they sort as such, and -1 needs no guard in a spreadsheet.
    return reviews, labels.astype(int) if labels.str.fullmatch(r"0|-?[1-9][0-9]{0,8}").all() else labels


def _tell(reviews: Reviews, notes: Listener) -> None:
    if notes:
        for note in reviews.notes:
            notes(note)


def _cluster(scheduler: str | None) -> AbstractContextManager:
    from topicmood.support.tasks import use_cluster  # It loads torch.

    return use_cluster(scheduler)


def _cross_predict(
    classifier: BaseEstimator, reviews: Reviews, labels: np.ndarray, folds: int, scheduler: str | None
) -> np.ndarray:
    if not 2 <= folds <= len(labels):
        raise InputError(f"--folds must be from 2 to the number of reviews, {len(labels):,}.")
    order = stratified_order(pd.factorize(labels)[0], np.random.RandomState(0))
    splits = [(np.setdiff1d(order, order[fold::folds]), order[fold::folds]) for fold in range(folds)]
    if "vectors_" in vars(classifier):  # The encoder that it was trained with, whatever the default is now.
        classifier = clone(classifier).set_params(encoder=classifier.vectors_ and classifier.vectors_.encoder)
    with _cluster(scheduler):
        return cross_val_predict(classifier, reviews.table["clean"].tolist(), labels, cv=splits)


def _check_language(classifier: BaseEstimator, reviews: Reviews) -> None:
    """Where the training reviews' language was recognised, new reviews must be recognised as the same."""
    if getattr(classifier, "language", "given") is not None or len(reviews) < _ENOUGH_TO_TELL_LANGUAGE:
        return
    try:
        if recognise(reviews.table["clean"].array) in (
            classifier.language_,
            *getattr(classifier, "other_languages_", ()),
        ):
            return
    except InputError:
        pass
    raise InputError(
        f"The classifier reads {classifier.language_.capitalize()}, and most of these reviews are not in it: "
        "check --text, or train on reviews like them."
    )


def _read_tree(path: File) -> Any:
    try:
        return json.loads(user_path(path).read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not a tree in JSON: {error}.") from None
