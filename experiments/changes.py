"""Does changes.csv stay silent when nothing changed, and speak when something did?

DATA/dated/restaurants.csv is read and fitted once. Each trial gives its reviews other dates, and searches the
topics and the points again, by quarter and within each shop.

- shuffled: the dates are dealt out again, so any change reported is false.
- shuffled in shops: each shop's are, so the shops come and go as they really did, and none changes.
- topic: after that, 80 reviews that complain of one topic move to a middling quarter of their shops.
- point: or 20 that make one complaint do.
- new point: or all that make a complaint of 20 to 40 reviews move into the last quarter.

    python experiments/changes.py DATA --runs 20
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import topicmood
from topicmood.analysis.counts import drawn_units
from topicmood.preprocessing.corpus.periods import periods_of

MOVED = {"topic": 80, "point": 20}


class Redating:
    """An analysis under other dates. Each review keeps its labels, and the model's doubt about them."""

    def __init__(self, analysis: topicmood.Analysis) -> None:
        self.analysis, corpus = analysis, analysis.corpus
        each_alone, topics = pd.Categorical(range(len(corpus.reviews))), analysis.passages["topic"].to_numpy()
        units = drawn_units(
            analysis.model.posterior, corpus, each_alone, topics, len(analysis.model.names), 0
        )
        self.units = np.ascontiguousarray(np.moveaxis(units, 2, 0))

    def __call__(self, times: pd.Series) -> topicmood.Analysis:
        analysis, corpus = self.analysis, self.analysis.corpus
        periods = pd.Series(periods_of(times, analysis.model.period), times.index)[corpus.reviews.index]
        members = csr_array(pd.get_dummies(periods, dtype=np.float32).T)
        units = (members @ self.units.reshape(len(periods), -1)).reshape(-1, *self.units.shape[1:])
        return replace(
            analysis,
            reviews=replace(analysis.reviews, table=analysis.reviews.table.assign(time=times)),
            corpus=replace(corpus, reviews=corpus.reviews.assign(period=periods)),
            rescored=analysis.counts._replace(
                units=np.moveaxis(units, 0, 2), agreeing=np.ones((1, units.shape[3]), bool)
            ),
        )


def trials(redated: Redating, random: np.random.Generator) -> Iterator[tuple[str, bool]]:
    analysis = redated.analysis
    times = analysis.reviews.table["time"]
    shuffled = redated(pd.Series(random.permutation(times), times.index))
    yield "shuffled", shuffled.changes.empty and shuffled.mix_changes.empty
    times = times.groupby(analysis.reviews.column(analysis.within)).transform(random.permutation)
    still = redated(times)
    yield "shuffled in shops", still.changes.empty
    blind = replace(still, reviews=replace(still.reviews, columns=still.reviews.columns[[]]))
    yield "shuffled in shops, with no shop column", blind.changes.empty

    quarters, shops = times.dt.to_period("Q"), analysis.reviews.column(analysis.within)
    sizes = quarters.value_counts().sort_index()
    complaints = analysis.passages.query("sentiment == 'negative' and topic != @analysis.model.other")

    def planted(rows: np.ndarray, quarter: pd.Period) -> pd.DataFrame:
        moved = times.mask(times.index.isin(rows), quarter.start_time + pd.Timedelta(days=45))
        return redated(moved).changes.query(f"period == '{quarter}'")

    for kind, moved in MOVED.items():
        quarter = random.choice(sizes.index[sizes.between(*sizes.quantile([0.25, 0.75]))])
        is_open = shops.isin(shops[quarters == quarter]) & (quarters != quarter)
        rows = complaints[is_open[complaints["row"]].to_numpy()].groupby(kind)["row"].unique()
        chosen = random.choice(rows.index[rows.map(len) >= moved])
        found = planted(random.choice(rows[chosen], moved, replace=False), quarter)
        found = found[found["point"].notna() == (kind == "point")]
        yield kind, chosen in set(found.query("direction != 'better'")[kind])

    rows = complaints.groupby("point")["row"].unique()
    chosen = random.choice(rows.index[rows.map(len).between(20, 40)])
    yield (
        "new point",
        chosen in set(planted(rows[chosen], sizes.index[-1]).query("direction == 'new'")["point"]),
    )


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--runs", default=20, help="Of each trial.")
@click.option("--seed", default=0)
def main(data: Path, runs: int, seed: int) -> None:
    redated = Redating(topicmood.analyze(data / "dated" / "restaurants.csv", period="quarter", seed=seed))
    random = np.random.default_rng(seed)
    passed = pd.DataFrame(dict(trials(redated, random)) for _ in range(runs)).sum()
    for trial, count in passed.items():
        click.echo(f"{trial}: {count} of {runs} passed")


if __name__ == "__main__":
    main()
