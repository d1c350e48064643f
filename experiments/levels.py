"""The Thai paper's Tables 9 and 10, on English comments that have all three levels of labels."""

from pathlib import Path

import click
import numpy as np
import pandas as pd
from labelled import generated_emotions, scores, train_and_test
from results import experiment, write_results

import topicmood
from topicmood.support.tasks import run_tasks

LEVELS = (1, 2, 3)
RESAMPLES = 200


def predicted(sets: tuple[pd.DataFrame, pd.DataFrame], cell: tuple[int, str, int]) -> np.ndarray:
    (train, test), (levels, encoder, seed) = sets, cell
    hierarchy = topicmood.HierarchicalClassifier(levels=levels, random_state=seed, encoder=encoder)
    return hierarchy.fit(train["text"], train["label"]).predict(test["text"])


def measures(truth: np.ndarray, guesses: list[np.ndarray], rows: np.ndarray) -> pd.DataFrame:
    """By the number of levels, its scores on these rows, and what three levels gain over it."""
    table = pd.DataFrame(
        [scores(topicmood.Evaluation.of(truth[rows], each[rows])) for each in guesses], LEVELS
    )
    return table.join((table.loc[3] - table).add_suffix("_gain_of_three")).rename_axis("levels")


@experiment(fits_topics=False)
@click.option("--encoder", default="none", metavar="NAME|FOLDER|default", help="None is the paper's method.")
def main(data: Path | None, out: Path, seed: int, quick: bool, scheduler: str | None, encoder: str) -> None:
    """DATA is a folder with polarity/ in it. NAME_se is the standard error, by a paired bootstrap."""
    sets = generated_emotions() if quick else train_and_test(data, "polarity/emotions.en")
    cells = [(levels, encoder, seed) for levels in LEVELS]
    guesses = run_tasks(predicted, cells, sets, scheduler=scheduler, progress="Training")
    truth, random = sets[1]["label"].to_numpy(str), np.random.default_rng(seed)
    guesses = [each.astype(str) for each in guesses]
    resampled = random.integers(len(truth), size=(5 if quick else RESAMPLES, len(truth)))
    errors = pd.concat(measures(truth, guesses, rows) for rows in resampled).groupby("levels").std()
    table = measures(truth, guesses, np.arange(len(truth))).join(errors.add_suffix("_se")).reset_index()
    bars = {"type": "bar", "x": LEVELS, "y": table["accuracy"], "error_y": {"array": table["accuracy_se"]}}
    write_results(out, "levels", table, {"data": [bars]}, {"resamples": len(resampled)})


if __name__ == "__main__":
    main()
