"""Does changes.csv stay silent when nothing changed, and speak when something did?

Both trials run the whole pipeline on DATA/dated/restaurants.csv, by quarter, with 20 topics.

- Shuffled: the dates are dealt out again at random, so any change reported is false.
- Planted: 80 reviews of one or two stars that mention a subject get a date in one ordinary quarter. The trial
  passes if the topic that holds most of their complaints on that subject is reported as worse then.

    python experiments/changes.py DATA --runs 20
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd

import topicmood

MOVED = 80
SUBJECTS = {
    "service": "服务|态度",
    "price": "价格|贵|性价比",
    "portions": "分量|份量|量少|量很少",
    "taste": "难吃|味道|口味",
    "waiting": "上菜|排队|等了",
}


def shuffled(reviews: pd.DataFrame, seed: int, **options: object) -> dict[str, object]:
    dates = np.random.default_rng(seed).permutation(reviews["date"])
    changes = topicmood.analyze(reviews.assign(date=dates), seed=seed, **options).changes
    return {"passed": changes.empty, "changes": len(changes)}


def planted(reviews: pd.DataFrame, seed: int, **options: object) -> dict[str, object]:
    random = np.random.default_rng(seed)
    subject, words = list(SUBJECTS.items())[seed % len(SUBJECTS)]
    quarters = reviews["date"].dt.to_period("Q")
    # An ordinary quarter is of middling size: between the quartiles.
    sizes = quarters.value_counts().sort_index()
    quarter = random.choice(sizes.index[sizes.between(*sizes.quantile([0.25, 0.75]))])
    fitting = (reviews["rating"] <= 2) & reviews["text"].str.contains(words) & (quarters != quarter)
    moved = random.choice(reviews.index[fitting], MOVED, replace=False)
    dates = reviews["date"].mask(reviews.index.isin(moved), quarter.start_time + pd.Timedelta(days=45))
    analysis = topicmood.analyze(reviews.assign(date=dates), seed=seed, **options)

    said = analysis.opinions[analysis.opinions["row"].isin(moved)].query("sentiment == 'negative'")
    topic = said["topic"][(said["aspect"] + said["opinion"]).str.contains(words)].mode()[0]
    worse = analysis.changes.query(f"period == '{quarter}' and direction == 'worse'")
    name = analysis.model.names[topic]
    return {"passed": topic in set(worse["topic"]), "subject": subject, "quarter": quarter, "topic": name}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--runs", default=10, help="Of each trial.")
@click.option("--seed", default=0, help="The first of the seeds.")
@click.option("--model", default="tsem-plus")
@click.option("--engine", default="gibbs", type=click.Choice(["gibbs", "svi"]))
def main(data: Path, runs: int, seed: int, **options: str) -> None:
    reviews = pd.read_csv(data / "dated" / "restaurants.csv", parse_dates=["date"])
    for trial in (shuffled, planted):
        passed = 0
        for each in range(seed, seed + runs):
            result = trial(reviews, each, topics=20, period="quarter", progress=False, **options)
            passed += result["passed"]
            click.echo(f"{trial.__name__}, seed {each}: {result}")
        click.echo(f"{trial.__name__}: {passed} of {runs} passed")


if __name__ == "__main__":
    main()
