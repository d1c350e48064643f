"""The TSEM paper's Figure 5: perplexity over α × K.

python experiments/tsem_perplexity.py DATA/milk.txt
"""

import click
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
from tsem_shared import Trial, tsem_experiment

from topicmood import run_grid
from topicmood.inference.measures import training_perplexity
from topicmood.models import get_model

TITLES = {"perplexity": "Formula (6), on the fitted pairs", "held_out_perplexity": "On held-out reviews"}


def numbers(kind: type) -> object:
    return lambda text: [kind(each) for each in text.split(",")] if isinstance(text, str) else text


@tsem_experiment(sweeps=2000)
@click.option("--alphas", type=numbers(float), metavar="A,A", help="0.1 to 1.0 by 0.1 if not given.")
@click.option("--topics", type=numbers(int), metavar="K,K", help="5 to 50 if not given.")
def main(trial: Trial, alphas: list[float] | None, topics: list[int] | None) -> None:
    """TSEM's perplexity for each α and number of topics. A stopped run resumes.

    A --model takes TSEM's place, and must have the setting alpha.
    """
    alphas = alphas or ([tenths / 10 for tenths in range(1, 11)] if trial.data else [0.1, 0.6])
    topics = topics or (list(range(5, 51)) if trial.data else [2, 6])
    model = get_model(trial.model or "tsem")
    corpus = trial.corpus(model.unit)
    table = run_grid(
        corpus,
        model,
        topics,
        settings={"alpha": alphas},
        seeds=trial.seeds,
        measures={"perplexity": training_perplexity},
        engine=trial.engine,
        device=trial.device,
        scheduler=trial.scheduler,
        folder=trial.out / "tsem_perplexity_cells",
    )
    for measure in TITLES:
        lowest = table.loc[table.groupby("seed")[measure].idxmin(), ["seed", "alpha", "topics", measure]]
        click.echo(lowest.to_string(index=False))
    sizes = {corpus.unit: len(corpus), "periods": len(corpus.labels("period"))}
    trial.write("tsem_perplexity", table, figure(table), alphas=alphas, topics=topics, **sizes)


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
