"""Does --like keep what an analysis found, and show what is new?

Of each set, at most 5,000 reviews are drawn. The earliest 70% are analysed, and the rest are added in three
steps, each like the one before. The last step is run again with 30 reviews of another product planted at its
end. One counts as shown if it has an opinion in a new topic or point that is mostly of planted reviews.

    python experiments/following.py DATA --encoder default
"""

from pathlib import Path

import click
import pandas as pd

import topicmood
from topicmood.preprocessing.reading import read_reviews

MOST, PLANTED, STEPS = 5_000, 30, (0.7, 0.8, 0.9, 1.0)
#: For each set: the one that the planted reviews come from, and a word that they have.
DONORS = {
    "restaurants.csv": ("water_heaters.csv", "热水"),
    "hotels.gbk.csv": ("../milk.txt", "漏"),
    "water_heaters.csv": ("hotels.gbk.csv", "早餐"),
    "speakers.en.tsv": ("rides.en.csv", "driver"),
    "rides.en.csv": ("speakers.en.tsv", "speaker"),
}


def kept(first: topicmood.Analysis, last: topicmood.Analysis) -> dict[str, float]:
    both = first.opinions.merge(last.opinions, "left", ["row", "start", "end"], suffixes=("", "_now"))
    pointed = both.dropna(subset="point")
    return {
        "topic kept": (both["topic"] == both["topic_now"]).mean(),
        "point kept": (pointed["point"] == pointed["point_now"]).fillna(False).mean(),
        "topics added": len(last.model.added),
    }


def shown(analysis: topicmood.Analysis, first_planted: int) -> dict[str, int]:
    opinions = analysis.opinions.assign(planted=analysis.opinions["row"] >= first_planted)
    rows = {}
    for kind, new in (("topic", analysis.model.new_topics), ("point", analysis.model.new_points)):
        theirs = opinions.groupby(kind)["planted"].transform("mean") > 0.5
        rows[kind] = set(opinions["row"][opinions[kind].isin(new) & theirs & opinions["planted"]])
    return {"in a new topic": len(rows["topic"]), "or point": len(rows["topic"] | rows["point"])}


def trial(folder: Path, name: str, encoder: str) -> dict[str, float]:
    reviews = read_reviews(folder / name).table[["time", "text"]].dropna()
    reviews = reviews.sample(min(len(reviews), MOST), random_state=0).sort_values("time", kind="stable")
    analyses = [None]
    for step in STEPS:
        part = reviews[: round(step * len(reviews))]
        analyses.append(topicmood.analyze(part, like=analyses[-1], encoder=encoder, progress=False))

    donor, word = DONORS[name]
    texts = read_reviews(folder / donor).table["text"].drop_duplicates()
    texts = texts[texts.str.contains(word) & (texts.map(str.encode).map(len) <= 120)]
    planted = texts.sample(PLANTED, random_state=0).to_frame().assign(time=reviews["time"].max())
    with_planted = topicmood.analyze(pd.concat([reviews, planted]), like=analyses[-2], progress=False)
    return kept(analyses[1], analyses[-1]) | shown(with_planted, len(reviews))


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--encoder", default="default")
def main(data: Path, encoder: str) -> None:
    results = {name: trial(data / "dated", name, encoder) for name in DONORS}
    click.echo(pd.DataFrame.from_dict(results, "index").round(4).to_string())


if __name__ == "__main__":
    main()
