"""How well `analyze` tells each review's overall sentiment in Thai and English, from the text alone.

Usage: python experiments/languages.py DATA [--development]
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd

import topicmood


def balanced_accuracy(truth: pd.Series, scores: pd.Series) -> float:
    """`truth` is ±1 by row. A review whose score is 0 or missing counts as wrong."""
    right = np.sign(scores.reindex(truth.index)) == truth
    return float(right.groupby(truth).mean().mean())


def review_scores(texts: pd.Series) -> pd.DataFrame:
    """Two ways to sum up each review's opinions, above 0 for a positive review."""
    opinions = topicmood.analyze(pd.DataFrame({"text": texts.to_numpy()}), progress=False).opinions
    side = opinions["sentiment"].eq("positive") * 2 - 1
    scores = pd.DataFrame({"mean probability": side * (opinions["probability"] - 0.5), "majority vote": side})
    return scores.groupby(texts.index[opinions["row"]]).mean()


def figures(truth: pd.Series, scores: pd.DataFrame) -> dict[str, float]:
    return {"reviews": len(truth)} | {name: balanced_accuracy(truth, scores[name]) for name in scores}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--development", is_flag=True, help="Use the rows that the rules were developed on.")
def main(data: Path, development: bool) -> None:
    split, half = ("valid", "even") if development else ("test", "odd")
    messages = pd.read_csv(data / "thai" / f"wisesight.{split}.csv")
    labels = messages["label"].map({"pos": 1, "neg": -1}).dropna()
    rows = {f"Wisesight {split}": figures(labels, review_scores(messages["text"][labels.index]))}

    speakers = pd.read_csv(data / "dated" / "speakers.en.tsv", sep="\t")
    stars = speakers["rating"].map({1: -1, 2: -1, 5: 1}).dropna()
    scores = review_scores(speakers["verified_reviews"])
    rows[f"speakers, {half} rows"] = figures(stars[stars.index % 2 == (half == "odd")], scores)
    if not development:
        rows["speakers, all rows"] = figures(stars, scores)
    click.echo(pd.DataFrame.from_dict(rows, orient="index").round(3).to_string())


if __name__ == "__main__":
    main()
