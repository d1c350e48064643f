"""The W-LDA paper's Figure 6 (topics against LDA's), Figure 5 (kernels) and Table 6 (classification).

Its FESCSC baseline is left out: the paper does not describe it.
"""

from itertools import product
from pathlib import Path

import click
import pandas as pd
from labelled import chart, over_seeds, scores, train_and_test
from results import experiment, write_results
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline

import topicmood
from topicmood.inference.measures import mean_similarity
from topicmood.support.tasks import run_tasks

TOPICS = (10, 20, 40, 80)
KERNELS = ("rbf", "linear", "poly", "sigmoid")
#: The number of topics for each number of training reviews.
SIZES = {200: 10, 400: 20, 800: 30, 1600: 40}
METHODS = {
    "W-LDA + SVM": {"alpha": None},
    "LDA + SVM": {"alpha": None, "weighted": False},
    "SVM": {"plain": True},
    "W-LDA + SVM, our alpha": {},
    "LDA + SVM, our alpha": {"weighted": False},
}


def compare_topics(
    reviews: pd.DataFrame, model: str | None, sweeps: int, engine: str, **grid
) -> pd.DataFrame:
    """On half the reviews, with the other half held out."""
    corpora = {
        "sentiment words": topicmood.corpus_of_counts(
            topicmood.SentimentWords().fit_transform(reviews["text"])
        ),
        "all words": topicmood.load_corpus(reviews[["text"]], "words"),
    }
    grid |= {
        "engine": topicmood.Gibbs.lasting(sweeps) if engine == "gibbs" else engine,
        "measures": {"similarity": lambda posterior, _: mean_similarity(posterior)},
    }
    runs = [
        topicmood.run_grid(corpus, filter(None, ["lda", "wlda", model]), held_out=0.5, **grid).assign(
            terms=terms
        )
        for terms, corpus in corpora.items()
    ]
    return over_seeds(pd.concat(runs), ["terms", "model", "topics"])


def classify(shared: tuple, cell: tuple[dict, dict]) -> dict:
    (train, test, sampling), (row, settings) = shared, cell
    seed = row["seed"]
    few = train_test_split(train, train_size=row["reviews"], stratify=train["label"], random_state=seed)[0]
    if settings.get("plain"):
        search = GridSearchCV(topicmood.KernelSVM(), {"C": [0.25, 1, 4, 16], "gamma": [0.25, 1, 4]})
        classifier = make_pipeline(topicmood.SentimentWords(), TfidfTransformer(), search)
    else:
        classifier = topicmood.WLDASVM(row["topics"], random_state=seed, **sampling, **settings)
    return row | scores(topicmood.evaluate_classifier(classifier.fit(few["text"], few["label"]), test))


@experiment()
@click.option("--seeds", default=5, help="How many.")
def main(
    data: Path | None,
    out: Path,
    seed: int,
    quick: bool,
    scheduler: str | None,
    model: str | None,
    engine: str,
    device: str,
    seeds: int,
) -> None:
    """DATA is a folder with polarity/ in it. A --model of Words joins the comparison of topics."""
    each_seed = range(seed, seed + (1 if quick else seeds))
    sampling = {"sweeps": 50 if quick else 1000, "engine": engine, "device": device}

    electronics = pd.concat(train_and_test(data, "polarity/electronics"))
    topics = (4, 8) if quick else TOPICS
    table = compare_topics(
        electronics, model, topics=topics, seeds=each_seed, scheduler=scheduler, **sampling
    )
    for name, measure in (("perplexity", "held_out_perplexity"), ("similarity", "similarity")):
        figure = chart(table, "scatter", "topics", measure, ["terms", "model"])
        write_results(out, f"wlda-{name}", table.filter(regex=f"terms|model|topics|{name}"), figure, sampling)

    hotel = (*train_and_test(data, "polarity/hotel"), sampling)

    def measured(cells: list, key: str) -> pd.DataFrame:
        runs = run_tasks(classify, cells, hotel, scheduler=scheduler, device=device, progress="Classifying")
        return over_seeds(pd.DataFrame(runs), ["reviews", "topics", key])

    size = {"reviews": 60, "topics": 4} if quick else {"reviews": 387, "topics": 25}
    cells = [
        ({**size, "kernel": kernel, "seed": each}, {"kernel": kernel, "alpha": 2.0})
        for kernel, each in product(KERNELS, each_seed)
    ]
    table = measured(cells, "kernel")
    figure = chart(table, "bar", "kernel", "accuracy", ["reviews"])
    write_results(out, "wlda-kernels", table, figure, {**sampling, "alpha": 2.0})

    sizes = {100: 4} if quick else SIZES
    cells = [
        ({"reviews": reviews, "topics": sizes[reviews], "method": method, "seed": each}, METHODS[method])
        for reviews, method, each in product(sizes, METHODS, each_seed)
    ]
    table = measured(cells, "method")
    figure = chart(table, "scatter", "reviews", "f1", ["method"])
    write_results(out, "wlda-classification", table, figure, {**sampling, "methods": METHODS})


if __name__ == "__main__":
    main()
