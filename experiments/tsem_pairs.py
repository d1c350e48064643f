"""The TSEM paper's Table 4 and Figures 10 and 11: the top pairs of two topics, and their networks.

python experiments/tsem_pairs.py DATA/milk.txt
"""

from itertools import product

import click
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots
from tsem_shared import Trial, term_table, tsem_experiment

from topicmood.analysis.presentation.plots.word_charts import network
from topicmood.analysis.presentation.style import FONT
from topicmood.analysis.presentation.wording import Wording
from topicmood.models import get_model
from topicmood.preprocessing.corpus.units import PAIR_MARK

#: The paper's two topics: a sentiment, and what the aspects in its Table 4 look like in Chinese.
SUBJECTS = {
    "crowd": ("positive", "孩|宝宝|宝贝|娃|儿子|女儿|闺女|小朋友|家人|家里|全家|老人|妈|爸|弟|妹|哥|姐"),
    "package": ("negative", "包装|箱|盒"),
}
PAIRS = 15


@tsem_experiment(sweeps=2000)
def main(trial: Trial) -> None:
    """The likeliest pairs about who drinks it and about the package, under TSEM and TSEM+."""
    units = trial.units("tsem", "tsem-plus")
    if not set(units.values()) <= {"pairs", "opinions"}:
        raise click.UsageError("This experiment needs a model of Pairs or Opinions.")
    corpora = {unit: trial.corpus(unit) for unit in set(units.values())}
    table = pd.concat(trial.each(top_pairs, list(product(units, trial.seeds)), corpora))
    click.echo(table.groupby(["model", "subject", "seed"])["on_subject"].sum().unstack().to_string())
    trial.write("tsem_pairs", table, figure(table[table["seed"] == trial.seeds[0]]), subjects=SUBJECTS)


def top_pairs(shared: tuple, cell: tuple[str, int]) -> pd.DataFrame:
    """A subject's topic is the one with the most pairs on that subject, under its sentiment."""
    (trial, corpora), (model, seed) = shared, cell
    corpus = corpora[get_model(model).unit]
    counts = term_table(trial.fit(model, corpus, seed), corpus)
    pairs = (
        counts.index.to_series().str.split(PAIR_MARK, n=1, expand=True).set_axis(["aspect", "head"], axis=1)
    )
    tables = []
    for subject, (side, aspects) in SUBJECTS.items():
        on_subject = pairs["aspect"].str.contains(aspects)
        topic = counts.loc[on_subject, side].sum().idxmax()
        count = counts[side, topic]
        table = pairs.assign(count=count.round(), share=count / count.sum(), on_subject=on_subject)
        about = {"model": model, "seed": seed, "subject": subject, "sentiment": side, "topic": topic}
        tables.append(
            table[(count > 0) & (count[on_subject].sum() > 0)]
            .nlargest(PAIRS, "share")
            .assign(**about)[[*about, *table]]
        )
    return pd.concat(tables)


def figure(table: pd.DataFrame) -> go.Figure:
    panels = list(product(table["model"].unique(), SUBJECTS))
    titles = [f"{model}: {subject}, {SUBJECTS[subject][0]}" for model, subject in panels]
    chart = make_subplots(len(panels) // 2, 2, subplot_titles=titles, vertical_spacing=0.08)
    for place, (model, subject) in enumerate(panels):
        rows = table[(table["model"] == model) & (table["subject"] == subject)]
        counts = rows.set_index(["aspect", "head"])["count"].astype(int).clip(lower=1)
        traces = network(counts, SUBJECTS[subject][0], Wording("en"))["data"]
        chart.add_traces(traces, rows=place // 2 + 1, cols=place % 2 + 1)
    chart.update_xaxes(visible=False, range=[-0.5, 1.5]).update_yaxes(visible=False, range=[1, 0])
    return chart.update_layout(showlegend=False, height=205 * len(panels), font_family=FONT)


if __name__ == "__main__":
    main()
