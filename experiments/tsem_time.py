"""The TSEM paper's Figure 6: sampling time against the least frequency that a term must have.

python experiments/tsem_time.py DATA/milk.txt
"""

from itertools import product
from pathlib import Path
from time import process_time

import click
import pandas as pd
import plotly.express as px
from results import experiment, write_results
from tsem_shared import QUICK_SWEEPS, TOPICS, engine_of, reviews_at, sampling_options

from topicmood import fit, load_corpus, run_tasks
from topicmood.models import get_model
from topicmood.preprocessing.corpus import Corpus

UNITS = {model: get_model(model).unit for model in ("tsem", "tsem-n", "asum", "jst")}


@experiment()
@sampling_options(sweeps=1000)
def main(
    data: Path | None,
    out: Path,
    seed: int,
    quick: bool,
    scheduler: str | None,
    engine: str,
    device: str,
    seeds: int,
    sweeps: int,
) -> None:
    """CPU seconds to fit TSEM, TSEM_n, ASUM and JST. On a cluster, give each worker one thread."""
    sweeps, least = (QUICK_SWEEPS, [1, 5]) if quick else (sweeps, [1, 2, 3, 4, 5])
    corpora = {
        (unit, count): load_corpus(reviews_at(data), unit, period="quarter", min_count=count)
        for unit, count in product(set(UNITS.values()), least)
    }
    # Seeds are outermost, so that a drift in the machine's speed falls on all models alike.
    cells = list(product(range(seed, seed + seeds), least, UNITS))
    shared = (corpora, engine, sweeps, device)
    table = pd.DataFrame(
        run_tasks(timed, cells, shared, scheduler=scheduler, device=device, progress="Timing")
    )

    spread = table.groupby(["model", "min_count"], sort=False)["cpu_seconds"].agg(["mean", "std"])
    click.echo(spread["mean"].unstack().round(2).to_string())
    title = f"CPU seconds for {sweeps:,} sweeps" if engine == "gibbs" else "CPU seconds for a fit"
    labels = {"mean": f"{title} (mean ± sd over seeds)", "min_count": "least frequency of a term"}
    figure = px.line(spread.reset_index(), "min_count", "mean", color="model", error_y="std", labels=labels)
    figure.update_traces(mode="lines+markers").update_xaxes(dtick=1).update_yaxes(rangemode="tozero")
    write_results(out, "tsem_time", table, figure, {"topics": TOPICS, "sweeps": sweeps})


def timed(shared: tuple[dict[tuple[str, int], Corpus], str, int, str], cell: tuple[int, int, str]) -> dict:
    (corpora, engine, sweeps, device), (seed, count, model) = shared, cell
    corpus = corpora[UNITS[model], count]
    if engine == "gibbs":  # Compiling is no part of sampling.
        fit(model, corpus, TOPICS, engine=engine_of(engine, 2), chains=1)
    start = process_time()
    fit(model, corpus, TOPICS, engine=engine_of(engine, sweeps), device=device, chains=1, seed=seed)
    seconds = process_time() - start
    sizes = {"units": len(corpus), "symbols": len(corpus.bags["term"].symbols)}
    return {"model": model, "min_count": count, "seed": seed, **sizes, "cpu_seconds": seconds}


if __name__ == "__main__":
    main()
