"""The TSEM paper's Figures 7 to 9: precision@n by topic and sentiment, judged by gold opinions.

python experiments/tsem_precision.py DATA/opinions/makeup.gold.csv

The reviews are read from NAME.reviews.csv, beside NAME.gold.csv.
"""

import re
from itertools import product
from math import ceil
from pathlib import Path

import click
import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
from scipy.optimize import linear_sum_assignment
from tsem_shared import QUICK_REVIEWS, SIDES, Trial, passage_pairs, term_table, tsem_experiment

from topicmood import InputError, load_corpus, sample_reviews
from topicmood.analysis.demo import SUBJECTS
from topicmood.models import get_model
from topicmood.preprocessing.corpus import Corpus

MODELS = ("tsem", "tsem-n", "asum", "jst", "tsem-plus")
#: N of formula (5).
LONGEST = {"positive": 30, "negative": 20}
NAMING_TERMS = 50
#: A category is judged under a sentiment only if it has this many gold opinions there.
LEAST_GOLD = 20


@tsem_experiment(sweeps=2000)
def main(trial: Trial) -> None:
    """Precision@n of TSEM, TSEM_n, ASUM, JST and TSEM+. DATA is NAME.gold.csv."""
    reviews, gold = read_gold(trial.data) if trial.data else generated_gold()
    units = trial.units(*MODELS)
    corpora = {unit: load_corpus(reviews, unit, period="quarter") for unit in set(units.values())}
    verdicts = {unit: judge(occurrences(corpora[unit]), gold) for unit in ("words", "pairs", "opinions")}
    verdicts["sentences"] = verdicts["words"]
    sizes = gold[gold["sentiment"].isin(SIDES)].value_counts(["sentiment", "topic"])
    categories = sizes[sizes >= LEAST_GOLD].index.to_frame(index=False)

    table = pd.concat(trial.each(scored, list(product(units, trial.seeds)), corpora, verdicts, categories))
    by_seed = table.groupby(["sentiment", "model", "seed"])[["precision", "chance", "at_full_length"]].mean()
    click.echo(by_seed.groupby(["sentiment", "model"]).agg(["mean", "std"]).round(3).to_string())
    trial.write("tsem_precision", table, figure(table))


def read_gold(path: Path) -> tuple[Path, pd.DataFrame]:
    if not path.name.endswith(".gold.csv"):
        raise InputError(f"{path} is not named NAME.gold.csv; give the file of gold opinions.")
    reviews = path.with_name(path.name.removesuffix(".gold.csv") + ".reviews.csv")
    return reviews, pd.read_csv(path, usecols=["row", "start", "end", "topic", "sentiment"])


def generated_gold() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each clause of the generated sample is an aspect, a degree word and a word of praise or blame."""
    reviews, gold = sample_reviews(QUICK_REVIEWS), []
    for (name, subject), side in product(SUBJECTS.items(), SIDES):
        words = (subject.praise if side == "positive" else subject.blame).replace(" ", "|")
        clause = re.compile(rf"(?:{subject.aspects.replace(' ', '|')})[^，不]{{1,2}}?({words})")
        for row, text in reviews["text"].items():
            gold += [(row, *match.span(1), name, side) for match in clause.finditer(text)]
    return reviews, pd.DataFrame(gold, columns=["row", "start", "end", "topic", "sentiment"])


def occurrences(corpus: Corpus) -> pd.DataFrame:
    """Where each term stands in the reviews."""
    if corpus.unit == "opinions":
        return corpus.passages[["row", "start", "end"]].assign(term=passage_pairs(corpus.passages))
    terms = corpus.bags["term"]
    rows = corpus.reviews.index[corpus.units["review"]]
    return corpus.units[["start", "end"]].assign(row=rows, term=terms.vocabulary[terms.symbols])


def judge(found: pd.DataFrame, gold: pd.DataFrame) -> pd.DataFrame:
    """By term, the `topic` and `sentiment` that most of the gold opinions it overlaps have, or else "".

    A term that overlaps a gold opinion in under half its occurrences is no opinion term, and is left out.
    """
    met = found.reset_index(drop=True).reset_index().merge(gold, on="row", suffixes=("", "_gold"))
    met["overlap"] = met[["end", "end_gold"]].min(axis=1) - met[["start", "start_gold"]].max(axis=1)
    met = met[met["overlap"] > 0].sort_values("overlap", kind="stable").drop_duplicates("index", keep="last")
    times = met["term"].value_counts()
    terms = times.index[2 * times >= found["term"].value_counts()[times.index]]
    verdicts = {}
    for label in ("topic", "sentiment"):
        shares = met.groupby("term")[label].value_counts(normalize=True)
        verdicts[label] = shares[shares > 0.5].reset_index(label)[label].reindex(terms, fill_value="")
    return pd.DataFrame(verdicts)


def precision_at_n(counts: pd.DataFrame, verdicts: pd.DataFrame, categories: pd.DataFrame) -> pd.DataFrame:
    """For each category and sentiment, the share of its topic's first n terms that have both right.

    Under each sentiment, topics go to categories one to one, by how many of their first 50 terms are of each.
    """
    sizes = counts.sum().groupby("topic").sum()
    judged = counts[counts.index.isin(verdicts.index)]
    rows = []
    for side, names in categories.groupby("sentiment")["topic"]:
        top = [verdicts.loc[each[each > 0].nlargest(NAMING_TERMS).index] for _, each in judged[side].items()]
        related = [[(terms["topic"] == name).sum() for terms in top] for name in names]
        for category, topic in zip(*linear_sum_assignment(related, maximize=True), strict=True):
            n = max(1, ceil(sizes[topic] / sizes.max() * LONGEST[side]))
            right = (top[topic] == [names.iloc[category], side]).all(axis=1)
            # Formula (5) asks little of a small topic, so the full length stands beside it.
            precisions = [right.head(length).sum() / length for length in (n, LONGEST[side])]
            rows.append((names.iloc[category], side, topic, n, *precisions))
    return pd.DataFrame(rows, columns=["category", "sentiment", "topic", "n", "precision", "at_full_length"])


def scored(shared: tuple, cell: tuple[str, int]) -> pd.DataFrame:
    (trial, corpora, verdicts, categories), (model, seed) = shared, cell
    unit = get_model(model).unit
    corpus, verdicts = corpora[unit], verdicts[unit]
    counts = term_table(trial.fit(model, corpus, seed), corpus)
    # Picking the best of 19 topics earns something by luck: score each term's counts dealt out at random too.
    dealt = pd.DataFrame(np.random.default_rng(seed).permuted(counts, axis=1), counts.index, counts.columns)
    chance = precision_at_n(dealt, verdicts, categories)["precision"]
    return precision_at_n(counts, verdicts, categories).assign(chance=chance, model=model, seed=seed)


def figure(table: pd.DataFrame) -> go.Figure:
    means = table.groupby(["sentiment", "model", "seed"], sort=False)["precision"].mean().reset_index()
    both = pd.concat([table, means.assign(category="mean")])
    spread = both.groupby(["sentiment", "category", "model"], sort=False)["precision"].agg(["mean", "std"])
    chart = px.bar(
        spread.reset_index(),
        x="category",
        y="mean",
        error_y="std",
        color="model",
        facet_row="sentiment",
        barmode="group",
        category_orders={"sentiment": SIDES, "category": [*table["category"].unique(), "mean"]},
        labels={"mean": "precision@n (± sd over seeds)"},
    )
    return chart.update_traces(error_y={"thickness": 1, "width": 2}).update_yaxes(range=[0, 1.05])


if __name__ == "__main__":
    main()
