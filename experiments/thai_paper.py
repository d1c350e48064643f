"""The Thai paper's Tables 5 to 10: approaches × classifiers × feature sets, fork by fork and end to end."""

from itertools import product
from pathlib import Path

import click
import pandas as pd
from labelled import chart, generated_thai, over_seeds, scores
from results import experiment, write_results
from sklearn.model_selection import train_test_split

import topicmood
from topicmood.support.tasks import run_tasks

CLASSIFIERS = ("tree", "bayes", "svm")
FEATURES = ("TUW", "TUW+TL", "TUW+TL+TUP", "TBW", "TBW+TL", "TBW+TL+TBP")
# Wisesight has no emotions, so its three levels are its two. The emotion set has no objective text, so its
# two levels are its one.
FILES = {"wisesight": "thai/wisesight.train.csv", "emotions": "thai/emotions.csv"}
APPROACHES = {"wisesight": (1, 2), "emotions": (1, 3), "generated": (1, 2, 3)}


def measure(sets: dict, cell: tuple) -> list[dict]:
    """Trains on 80%. A fork is judged on the reviews that truly belong under it, as in the paper."""
    name, approach, (classifier, features), seed = cell
    train, test = train_test_split(sets[name], test_size=0.2, stratify=sets[name]["label"], random_state=seed)
    model = topicmood.HierarchicalClassifier(
        None, approach, features, classifier, "thai", random_state=seed, encoder="none"
    )
    model.fit(train["text"], train["label"])
    judged = {"end to end": topicmood.Evaluation.of(test["label"], model.predict(test["text"]))}
    routes = test["label"].map(dict(zip(model.classes_, model.routes_, strict=True))).tolist()
    for fork, children in model.predict_forks(test["text"]).items():
        truth = {row: route[route.index(fork) + 1] for row, route in enumerate(routes) if fork in route[:-1]}
        judged[fork] = topicmood.Evaluation.of(list(truth.values()), children.idxmax(axis=1)[list(truth)])
    row = {"data": name, "approach": approach, "classifier": classifier or "chosen", "seed": seed}
    row["features"] = features or "chosen"
    return [{**row, "level": level, **scores(evaluation)} for level, evaluation in judged.items()]


@experiment(fits_topics=False)
@click.option("--seeds", default=3, help="How many.")
def main(data: Path | None, out: Path, seed: int, quick: bool, scheduler: str | None, seeds: int) -> None:
    """DATA is a folder with thai/ in it."""
    if data is None:
        sets = {"generated": generated_thai()}
        settings = [*product(CLASSIFIERS, ["TUW+TL+TUP"])]
    else:
        sets = {name: pd.read_csv(data / file) for name, file in FILES.items()}
        settings = [*product(CLASSIFIERS, FEATURES), (None, None)]  # The last chooses for each fork.
    each_seed = range(seed, seed + (1 if quick else seeds))
    cells = [cell for name in sets for cell in product([name], APPROACHES[name], settings, each_seed)]
    runs = run_tasks(measure, cells, sets, scheduler=scheduler, progress="Training")
    keys = ["data", "approach", "level", "classifier", "features"]
    table = over_seeds(pd.DataFrame([row for run in runs for row in run]), keys)
    ends = table.query("level == 'end to end'").assign(setting=table["classifier"] + " " + table["features"])
    figure = chart(ends, "bar", "setting", "weighted_f1", ["data", "approach"])
    write_results(out, "thai-hierarchy", table, figure, {"held_out": 0.2})


if __name__ == "__main__":
    main()
