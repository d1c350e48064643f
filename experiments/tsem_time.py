"""The TSEM paper's Figure 6: sampling time against the least frequency that a term must have.

python experiments/tsem_time.py DATA/milk.txt
"""

from dataclasses import replace
from itertools import product
from time import process_time

import click
import pandas as pd
import plotly.express as px
from tsem_shared import Trial, tsem_experiment

from topicmood.models import get_model
from topicmood.preprocessing.corpus import Corpus

MODELS = ("tsem", "tsem-n", "asum", "jst")


@tsem_experiment(sweeps=1000)
def main(trial: Trial) -> None:
    """CPU seconds to fit TSEM, TSEM_n, ASUM and JST. On a cluster, give each worker one thread."""
    least = [1, 2, 3, 4, 5] if trial.data else [1, 5]
    units = trial.units(*MODELS)
    corpora = {key: trial.corpus(*key) for key in product(set(units.values()), least)}
    # Seeds are outermost, so that a drift in the machine's speed falls on all models alike.
    table = pd.DataFrame(trial.each(timed, list(product(trial.seeds, least, units)), corpora))

    spread = table.groupby(["model", "min_count"], sort=False)["cpu_seconds"].agg(["mean", "std"])
    click.echo(spread["mean"].unstack().round(2).to_string())
    title = (
        f"CPU seconds for {trial.sweeps:,} sweeps"
        if trial.engine_name == "gibbs"
        else "CPU seconds for a fit"
    )
    labels = {"mean": f"{title} (mean ± sd over seeds)", "min_count": "least frequency of a term"}
    figure = px.line(spread.reset_index(), "min_count", "mean", color="model", error_y="std", labels=labels)
    figure.update_traces(mode="lines+markers").update_xaxes(dtick=1).update_yaxes(rangemode="tozero")
    trial.write("tsem_time", table, figure)


def timed(shared: tuple[Trial, dict[tuple[str, int], Corpus]], cell: tuple[int, int, str]) -> dict:
    (trial, corpora), (seed, count, model) = shared, cell
    corpus = corpora[get_model(model).unit, count]
    if trial.engine_name == "gibbs":  # Compiling is no part of sampling.
        replace(trial, sweeps=2).fit(model, corpus, seed)
    start = process_time()
    trial.fit(model, corpus, seed)
    seconds = process_time() - start
    sizes = {"units": len(corpus), "symbols": len(corpus.bags["term"].symbols)}
    return {"model": model, "min_count": count, "seed": seed, **sizes, "cpu_seconds": seconds}


if __name__ == "__main__":
    main()
