"""topicmood classify train, evaluate and predict."""

from pathlib import Path
from typing import Any

import click

import topicmood
from topicmood.cli.options import text_option

_FILE = click.Path(path_type=Path)
_label = click.option("--label", metavar="COL", help="The column of labels. Found by itself if not given.")
_encoding = click.option("--encoding", metavar="NAME", help="Overrules the detected encoding.")
_encoder = click.option(
    "--encoder",
    default="default",
    show_default=False,
    metavar="NAME|FOLDER",
    help="Where the model's encoder is now, if it has moved; for emotions, the one to build it on.",
)
_scheduler = click.option("--scheduler", metavar="ADDRESS", help="Cross-validate on this Dask cluster.")


@click.group()
def classify() -> None:
    """Learn your own labels from labelled reviews, and give them to new ones. Or label emotions."""


@classify.command()
@click.argument("file", type=_FILE)
@click.option("--out", required=True, metavar="MODEL", type=_FILE, help="The file to save the classifier in.")
@click.option("--method", default="default", type=click.Choice(["default", "wlda-svm", "hierarchy"]))
@text_option
@_label
@_encoding
@click.option(
    "--language", metavar="NAME", help="chinese, thai, english or tokenised. Recognised if not given."
)
@click.option(
    "--encoder", metavar="NAME|FOLDER|none", help="default and hierarchy. A multilingual one if not given."
)
@click.option("--positive", metavar="FILE", help="Words of praise to add to the lexicon.")
@click.option("--negative", metavar="FILE", help="Words of blame to add to the lexicon.")
@click.option("--topics", type=int, help="wlda-svm: how many topics; 25 if not given.")
@click.option("--tree", metavar="FILE", help="hierarchy: each parent's children, in JSON.")
@click.option(
    "--levels", type=int, help="hierarchy: 1 for flat, 2 for two levels; the whole tree if not given."
)
@click.option(
    "--seed", default=0, type=click.IntRange(0, 2**32 - 1), help="The same seed gives the same result."
)
@_scheduler
def train(file: Path, out: Path, **options: Any) -> None:
    """Train a classifier on a file with columns of text and labels."""
    given = {name: value for name, value in options.items() if value is not None}
    classifier = topicmood.train_classifier(file, out, notes=click.echo, **given)
    click.echo(f"Saved a classifier of {', '.join(map(str, classifier.classes_))} as {out}")


@classify.command()
@click.argument("model")
@click.argument("file", type=_FILE)
@text_option
@_label
@_encoding
@_encoder
@click.option("--folds", type=int, help="Cross-validate the model's method on the file instead.")
@_scheduler
def evaluate(model: str, file: Path, **options: Any) -> None:
    """Print accuracy, each label's figures and the confusion matrix."""
    click.echo(topicmood.evaluate_classifier(model, file, notes=click.echo, **options))


@classify.command()
@click.argument("model")
@click.argument("file", type=_FILE)
@click.option("--out", required=True, metavar="FILE.csv", type=_FILE, help="For the labels.")
@text_option
@_encoding
@_encoder
def predict(model: str, file: Path, out: Path, **options: Any) -> None:
    """Write a label and its probability for each row of a file.

    MODEL is a saved classifier, or the word emotions for the ready-made one.
    """
    labels = topicmood.predict_labels(model, file, out, notes=click.echo, **options)["label"]
    click.echo(f"Labelled {labels.count():,} of {len(labels):,} rows in {out}")
