"""Each method's accuracy and macro-F1 on the test files, and the CPU time that its training takes."""

import time
from itertools import product
from pathlib import Path

import click
import pandas as pd
from labelled import chart, over_seeds, scores, train_and_test
from results import experiment, write_results
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import topicmood
from topicmood.support.tasks import run_tasks

SETS = ("polarity/hotel", "polarity/electronics", "polarity/takeaway", "thai/wisesight")
METHODS = ("default", "wlda-svm", "hierarchy", "tf-idf")


def measure(sets: dict, cell: tuple[str, str, int, int | None, str]) -> dict:
    name, method, seed, labels, encoder = cell
    train, test = sets[name]
    if labels:
        train = train.sample(labels, random_state=seed)
    start = time.process_time()
    if method == "tf-idf":  # The usual baseline, which needs nothing of ours.
        characters = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True)
        classifier = make_pipeline(characters, LinearSVC(C=0.5, class_weight="balanced", random_state=seed))
        classifier.fit(train["text"], train["label"])
    else:
        settings = {} if method == "wlda-svm" else {"encoder": encoder}
        classifier = topicmood.train_classifier(train, method=method, seed=seed, **settings)
    seconds = time.process_time() - start
    measured = scores(topicmood.evaluate_classifier(classifier, test))
    return {"data": name, "method": method, "seed": seed, **measured, "cpu_seconds": seconds}


@experiment(fits_topics=False)
@click.option("--seeds", default=1, help="How many.")
@click.option("--method", "methods", multiple=True, default=METHODS, type=click.Choice(METHODS))
@click.option("--set", "names", multiple=True, default=SETS, type=click.Choice(SETS))
@click.option("--labels", type=int, help="Train on this many reviews, drawn afresh for each seed.")
@click.option("--encoder", default="default", metavar="NAME|FOLDER|none")
def main(
    data: Path | None,
    out: Path,
    seed: int,
    quick: bool,
    scheduler: str | None,
    seeds: int,
    methods: tuple,
    names: tuple,
    labels: int | None,
    encoder: str,
) -> None:
    """DATA is a folder with polarity/ and thai/ in it."""
    sets = {Path(name).name: train_and_test(data, name) for name in (["generated"] if quick else names)}
    cells = list(product(sets, methods, range(seed, seed + seeds), [labels], [encoder]))
    runs = run_tasks(measure, cells, sets, scheduler=scheduler, progress="Training")
    table = over_seeds(pd.DataFrame(runs), ["data", "method"])
    write_results(out, "classifiers", table, chart(table, "bar", "data", "f1", ["method"]), {})


if __name__ == "__main__":
    main()
