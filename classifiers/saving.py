"""Classifiers to files and back, through skops. Loading runs no code from the file."""

import os
import zipfile

import numpy as np
import skops.io
from scipy import sparse
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils.validation import check_is_fitted
from skops.io.exceptions import UntrustedTypesFoundException

from topicmood.classifiers import branch, feature_sets, linear, stack
from topicmood.classifiers.hierarchy import HierarchicalClassifier
from topicmood.classifiers.ngrams import NGrams
from topicmood.classifiers.sentiment_words import SentimentWords
from topicmood.classifiers.svm import KernelSVM
from topicmood.classifiers.vectors import SentenceVectors
from topicmood.classifiers.wlda import WLDA
from topicmood.classifiers.wlda_svm import WLDASVM
from topicmood.preprocessing.encoder.head import Head
from topicmood.preprocessing.encoder.source import Encoder, EncoderName
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.support.archive import damaged, read_archive, write_archive
from topicmood.support.errors import InputError

KIND = "topicmood classifier"
#: A file names the classes below and their attributes. To rename one, raise this and convert older files.
VERSION = 2

#: With skops's own list (plain values, arrays and scikit-learn's estimators), all that a file may hold.
_TRUSTED = [
    frozenset,
    sparse.csr_matrix,
    Lexicon,
    Encoder,
    Head,
    SentenceVectors,
    NGrams,
    linear.ClauseSVM,
    linear.JointSVM,
    linear.NaiveBayes,
    linear.NaiveBayesSVM,
    linear.TfidfSVM,
    stack.Members,
    stack.StackedClassifier,
    feature_sets.FeatureSets,
    feature_sets.MaxTfidf,
    branch.Bayes,
    branch.Branch,
    branch.EncoderBranch,
    branch.EntropyTree,
    branch.PolynomialSVM,
    HierarchicalClassifier,
    KernelSVM,
    SentimentWords,
    WLDA,
    WLDASVM,
]
_TRUSTED_NAMES = [f"{each.__module__}.{each.__name__}" for each in _TRUSTED]


def save_classifier(classifier: BaseEstimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted classifier of ours, or a Pipeline of our estimators and scikit-learn's, as one file."""
    check_is_fitted(classifier)
    content = skops.io.dumps(classifier, compression=zipfile.ZIP_STORED)
    if foreign := set(skops.io.get_untrusted_types(data=content)) - set(_TRUSTED_NAMES):
        raise InputError(
            f"Cannot save a classifier that holds {min(foreign)}: it could not be loaded safely."
        )
    write_archive(path, KIND, VERSION, {"skops": np.frombuffer(content, np.uint8)})


def load_classifier(path: str | os.PathLike[str], encoder: EncoderName = "default") -> BaseEstimator:
    """What `save_classifier` wrote, in this release or an earlier one.

    Args:
        encoder: Where the classifier's own encoder is now, if it has moved. Any other is refused.
    """
    archive = read_archive(path, KIND, VERSION)
    try:
        classifier = skops.io.loads(archive["skops"].tobytes(), trusted=_TRUSTED_NAMES)
    except UntrustedTypesFoundException as error:
        raise InputError(
            f"{path} holds types that no {KIND} has, and was not loaded; train again."
        ) from error
    except (AttributeError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise damaged(path, KIND) from error
    if not (isinstance(classifier, BaseEstimator) and is_classifier(classifier)):
        raise damaged(path, KIND)
    return with_encoder_at(classifier, encoder)


def with_encoder_at(classifier: BaseEstimator, place: EncoderName) -> BaseEstimator:
    """The same classifier. One that was trained without an encoder needs none, wherever that is."""
    if place != "default":
        for part in (classifier, *classifier.get_params().values()):
            if isinstance(vectors := getattr(part, "vectors_", part), SentenceVectors):
                vectors.find_at(place)
    return classifier
