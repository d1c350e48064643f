"""The ready-made classifier of emotions: the hierarchy, trained on the examples that come with the package.

It is built on first use, and kept in the user's cache.
"""

import hashlib
import tomllib
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from topicmood.classifiers.branch import EncoderBranch
from topicmood.classifiers.hierarchy import HierarchicalClassifier
from topicmood.classifiers.saving import load_classifier, save_classifier
from topicmood.preprocessing.encoder.source import Encoder, EncoderName, find_encoder
from topicmood.support.errors import InputError

#: What stands for it in place of a classifier's file.
NAME = "emotions"

_FILES = sorted(Path(__file__).with_name("data").glob("*.toml"))
# Reviewers are far more often pleased, angry or let down than any of these.
_PRIORS = {"surprise": 0.35, "disgust": 0.35, "fear": 0.35}


def examples() -> pd.DataFrame:
    """The columns are `language`, `label` and `text`."""
    rows = [
        (path.stem, label, text)
        for path in _FILES
        for label, texts in tomllib.loads(path.read_text(encoding="utf-8")).items()
        for text in texts.splitlines()
    ]
    return pd.DataFrame(rows, columns=["language", "label", "text"])


def emotion_classifier(encoder: EncoderName = "default") -> HierarchicalClassifier:
    """Labels a review objective, happiness, surprise, anger, disgust, fear or sadness, with no training."""
    found = find_encoder(encoder)
    if found is None:
        raise InputError("Emotions are read with a sentence encoder: give --encoder a name or a folder.")
    path = _cache_file(found)
    with suppress(OSError, InputError):
        return load_classifier(path)
    table = examples()
    classifier = HierarchicalClassifier(encoder=found.name).fit(table["text"], table["label"])
    for branch in classifier.branches_.values():
        assert isinstance(branch, EncoderBranch)
        branch.priors = np.array([_PRIORS.get(child, 1) for child in branch.children])
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        save_classifier(classifier, path)
    return classifier


def _cache_file(encoder: Encoder) -> Path:
    sources = [*_FILES, *sorted(Path(__file__).parent.glob("*.py"))]
    made_by = [f"{version('topicmood')} {encoder!r}".encode(), *map(Path.read_bytes, sources)]
    return user_cache_path("topicmood") / f"{NAME}-{hashlib.sha256(b''.join(made_by)).hexdigest()[:16]}.model"
