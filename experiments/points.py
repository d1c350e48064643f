"""Does a new complaint become one point?

Each run plants two complaints of data/planted.txt, in 30 generated reviews each, among 5,000 real ones, and
analyses them with the defaults. A trial passes if one point holds two thirds of the 30, and is two thirds
theirs. All these complaints were used in choosing the settings.

    python experiments/points.py DATA
"""

import re
from collections.abc import Iterator
from pathlib import Path

import click
import pandas as pd

import topicmood
from topicmood.preprocessing.reading import read_reviews

REAL = 5_000
#: For each language's three runs, the files of the real reviews.
FILES = {
    "chinese": (["dated/restaurants.csv"], ["dated/hotels.gbk.csv"], ["dated/water_heaters.csv"]),
    "english": (
        ["dated/speakers.en.tsv", "dated/rides.en.csv"],
        ["sentences/laptop.en.reviews.csv", "dated/speakers.en.tsv"],
        ["sentences/restaurant.en.reviews.csv", "sentences/laptop.en.reviews.csv", "dated/rides.en.csv"],
    ),
    "thai": (
        [
            "sentences/restaurant.th.reviews.csv",
            "sentences/laptop.th.reviews.csv",
            "thai/wisesight.valid.csv",
        ],
        ["thai/wisesight.train.csv"],
        ["sentences/laptop.th.reviews.csv", "thai/wisesight.test.csv", "thai/wisesight.valid.csv"],
    ),
}


def complaints(language: str) -> list[tuple[str, list[str]]]:
    text = (Path(__file__).parent / "data" / "planted.txt").read_text(encoding="utf-8")
    found = re.findall(rf"^\[{language}: (.+)\]\n([^\[]+)", text, re.MULTILINE)
    return [(name, lines.strip().splitlines()) for name, lines in found]


def trials(real: pd.Series, planted: list[tuple[str, list[str]]], encoder: str) -> Iterator[dict]:
    parts = [pd.DataFrame({"text": texts, "planted": name}) for name, texts in [("", list(real)), *planted]]
    reviews = pd.concat(parts).sample(frac=1, random_state=0).reset_index(drop=True)
    analysis = topicmood.analyze(reviews[["text"]], encoder=encoder, progress=False)
    made = analysis.opinions.dropna(subset="point").drop_duplicates(["row", "point"])
    made = made.join(reviews["planted"], on="row")
    for name, texts in planted:
        counts = made.loc[made["planted"] == name, "point_name"].value_counts()
        point, held = next(counts.items(), ("", 0))
        size = (made["point_name"] == point).sum()
        passed = 3 * held >= 2 * max(len(texts), size)
        yield {"complaint": name, "held": held, "of the point's": size, "passed": passed, "point": point}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--encoder", default="default")
def main(data: Path, encoder: str) -> None:
    rows = []
    for language, runs in FILES.items():
        for run, files in enumerate(runs):
            real = pd.concat(read_reviews(data / file).table["text"] for file in files)
            planted = complaints(language)[2 * run : 2 * run + 2]
            rows += trials(real.sample(REAL, random_state=0), planted, encoder)
    click.echo(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
