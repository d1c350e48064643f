"""What the four TSEM experiments share."""

from collections.abc import Callable
from pathlib import Path

import click
import pandas as pd

from topicmood import Gibbs, Posterior, sample_reviews
from topicmood.inference import label_passages
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.units import PAIR_MARK

#: The number of topics that the paper arrives at.
TOPICS = 19
SIDES = ["positive", "negative"]
QUICK_SWEEPS = 20


def sampling_options(sweeps: int) -> Callable[[Callable], Callable]:
    seeds = click.option("--seeds", default=3, type=click.IntRange(1), help="How many seeds.")
    length = click.option("--sweeps", default=sweeps, type=click.IntRange(2), help="Of each Gibbs chain.")
    return lambda main: seeds(length(main))


def reviews_at(data: Path | None) -> Path | pd.DataFrame:
    return data or sample_reviews(300)


def engine_of(name: str, sweeps: int) -> Gibbs | str:
    """The paper estimates from a chain's last sweep alone."""
    return Gibbs(warmup=sweeps - 1, draws=1, thin=1) if name == "gibbs" else name


def passage_pairs(passages: pd.DataFrame) -> pd.Series:
    return passages["aspect"] + PAIR_MARK + passages["head"]


def term_table(posterior: Posterior, corpus: Corpus) -> pd.DataFrame:
    """term × (sentiment, topic), the counts behind φ; for TSEM+, which has no φ of pairs, of opinions."""
    if corpus.unit == "opinions":
        labelled = label_passages(posterior, corpus)
        counts = labelled.groupby(
            [passage_pairs(labelled).rename("term"), "sentiment", "topic"], observed=True
        )
        table = counts.size().unstack(["sentiment", "topic"], fill_value=0)
    else:
        table = posterior.term_counts().stack(cell=["sentiment", "topic"]).to_pandas()
    cells = pd.MultiIndex.from_product([SIDES, range(posterior.topics)], names=["sentiment", "topic"])
    return table.reindex(columns=cells, fill_value=0)
