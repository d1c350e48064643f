"""How well the rules alone, with no model and no encoder, tell each review's overall sentiment.

Usage: python experiments/languages.py DATA [--development]
"""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import pandas as pd

from topicmood.preprocessing.languages import language_class


def labelled(data: Path, development: bool) -> Iterator[tuple[str, str, pd.Series, pd.Series]]:
    """Each set's name, language, texts and sides. A side is ±1, or missing."""
    for name in ("hotel", "electronics", "takeaway"):
        table = pd.read_csv(data / "polarity" / f"{name}.{'train' if development else 'test'}.csv")
        yield name, "chinese", table["text"], table["label"].map({"positive": 1, "negative": -1})
    table = pd.read_csv(data / "thai" / f"wisesight.{'valid' if development else 'test'}.csv")
    yield "Wisesight", "thai", table["text"], table["label"].map({"pos": 1, "neg": -1})
    table = pd.read_csv(data / "dated" / "speakers.en.tsv", sep="\t")[0 if development else 1 :: 2]
    yield "speakers", "english", table["verified_reviews"], table["rating"].map({1: -1, 2: -1, 5: 1})


def figures(language: str, texts: pd.Series, sides: pd.Series) -> dict[str, float]:
    """A review with no opinion, or whose polarities cancel, counts as wrong."""
    kept = sides.notna() & texts.fillna("").str.strip().ne("")
    read, sides = language_class(language)().opinions, sides[kept]
    polarities = texts[kept].map(lambda text: [opinion.polarity for opinion in read(text)])
    right = np.sign(polarities.map(sum)) == sides
    complains = polarities.map(lambda each: min(each, default=0) < 0)
    return {
        "reviews": len(sides),
        "balanced accuracy": right.groupby(sides).mean().mean(),
        "negative with a complaint": complains[sides < 0].mean(),
        "positive with a complaint": complains[sides > 0].mean(),
    }


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--development", is_flag=True, help="Use the rows that the rules were developed on.")
def main(data: Path, development: bool) -> None:
    rows = {each[0]: figures(*each[1:]) for each in labelled(data, development)}
    click.echo(pd.DataFrame.from_dict(rows, orient="index").round(3).to_string())


if __name__ == "__main__":
    main()
