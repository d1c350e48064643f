"""The TSEM paper's Figure 5: perplexity over α × K.

python experiments/tsem_perplexity.py DATA/milk.txt
"""

from pathlib import Path

import click
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
from results import experiment, write_results
from tsem_shared import QUICK_SWEEPS, engine_of, reviews_at, sampling_options

from topicmood import load_corpus, run_grid
from topicmood.inference.measures import training_perplexity

TITLES = {"perplexity": "Formula (6), on the fitted pairs", "held_out_perplexity": "On held-out reviews"}


def numbers(kind: type) -> object:
    return lambda text: [kind(each) for each in text.split(",")] if isinstance(text, str) else text


@experiment()
@sampling_options(sweeps=2000)
@click.option("--alphas", type=numbers(float), metavar="A,A", help="0.1 to 1.0 by 0.1 if not given.")
@click.option("--topics", type=numbers(int), metavar="K,K", help="5 to 50 if not given.")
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
    alphas: list[float] | None,
    topics: list[int] | None,
) -> None:
    """TSEM's perplexity for each α and number of topics. A stopped run resumes."""
    alphas = alphas or ([0.1, 0.6] if quick else [tenths / 10 for tenths in range(1, 11)])
    topics = topics or ([2, 6] if quick else list(range(5, 51)))
    sweeps = QUICK_SWEEPS if quick else sweeps
    corpus = load_corpus(reviews_at(data), "pairs", period="quarter")
    table = run_grid(
        corpus,
        "tsem",
        topics,
        settings={"alpha": alphas},
        seeds=range(seed, seed + seeds),
        measures={"perplexity": training_perplexity},
        engine=engine_of(engine, sweeps),
        device=device,
        scheduler=scheduler,
        folder=out / "tsem_perplexity_cells",
    )
    for measure in TITLES:
        lowest = table.loc[table.groupby("seed")[measure].idxmin(), ["seed", "alpha", "topics", measure]]
        click.echo(lowest.to_string(index=False))
    used = {"alphas": alphas, "topics": topics, "sweeps": sweeps}
    used |= {"pairs": len(corpus), "periods": len(corpus.labels("period"))}
    write_results(out, "tsem_perplexity", table, figure(table), used)


def figure(table: pd.DataFrame) -> go.Figure:
    long = table.rename(columns=TITLES).melt(["alpha", "topics"], list(TITLES.values()), "measure")
    spread = long.groupby(["measure", "alpha", "topics"])["value"].agg(["mean", "std"]).reset_index()
    chart = px.line(
        spread,
        x="topics",
        y="mean",
        error_y="std",
        color="alpha",
        facet_col="measure",
        facet_col_spacing=0.08,
        markers=True,
        labels={"mean": "perplexity (mean ± sd over seeds)", "alpha": "α"},
    )
    chart.for_each_annotation(lambda title: title.update(text=title.text.partition("=")[2]))
    return chart.update_yaxes(matches=None, showticklabels=True)


if __name__ == "__main__":
    main()
