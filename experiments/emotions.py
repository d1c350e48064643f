"""The ready-made classifier of emotions, on sets that it was not trained on."""

from pathlib import Path

import click
import pandas as pd
from labelled import generated_thai
from results import experiment, write_results

import topicmood

EMOTION_SETS = ("polarity/emotions.en.test", "thai/emotions")
POLARITY_SETS = ("polarity/hotel.test", "polarity/electronics.test", "polarity/takeaway.test")


def on_emotions(classifier: topicmood.HierarchicalClassifier, reviews: pd.DataFrame) -> dict[str, float]:
    """`f1` is the mean over the labels that the set has. To give any other is a miss.

    `six_f1` judges the two lower levels alone, on the reviews that truly have an emotion.
    """
    evaluation = topicmood.evaluate_classifier(classifier, reviews)
    by_label = evaluation.classes.query("reviews > 0")["f1"]
    felt = reviews.query("label != 'objective'")
    child = {fork: each.idxmax(axis=1) for fork, each in classifier.predict_forks(felt["text"]).items()}
    emotions = child["positive"].where(child["subjective"] == "positive", child["negative"])
    return {
        "accuracy": evaluation.accuracy,
        "f1": by_label.mean(),
        "six_f1": topicmood.Evaluation.of(felt["label"], emotions).macro_f1,
        "called_objective": evaluation.confusion.sum().get("objective", 0) / len(reviews),
        **by_label.add_prefix("f1_"),
    }


def on_polarity(classifier: topicmood.HierarchicalClassifier, reviews: pd.DataFrame) -> dict[str, float]:
    """How often the path leads through the review's polarity. To stop at objective is a miss."""
    paths = zip(reviews["label"], classifier.predict_path(reviews["text"]), strict=True)
    return {"accuracy": sum(label in path for label, path in paths) / len(reviews)}


@experiment(fits_topics=False)
@click.option("--encoder", default="default", metavar="NAME|FOLDER")
def main(data: Path | None, out: Path, seed: int, quick: bool, scheduler: str | None, encoder: str) -> None:
    """DATA is a folder with polarity/ and thai/ in it."""
    classifier = topicmood.emotion_classifier(encoder)
    if data is None:
        rows = {"generated": on_emotions(classifier, generated_thai())}
    else:
        rows = {name: on_emotions(classifier, pd.read_csv(data / f"{name}.csv")) for name in EMOTION_SETS}
        rows |= {name: on_polarity(classifier, pd.read_csv(data / f"{name}.csv")) for name in POLARITY_SETS}
    table = pd.DataFrame.from_dict(rows, orient="index").reset_index(names="data")
    bars = {"type": "bar", "x": table["data"], "y": table["accuracy"]}
    write_results(out, "emotions", table, {"data": [bars]}, {"encoder": str(classifier.vectors_.encoder_)})


if __name__ == "__main__":
    main()
