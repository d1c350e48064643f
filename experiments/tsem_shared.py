"""What the four TSEM experiments share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click
import pandas as pd
import plotly.graph_objects as go
from results import experiment, write_results

from topicmood import Gibbs, InputError, Posterior, fit, load_corpus, run_tasks, sample_reviews
from topicmood.inference import label_passages
from topicmood.models import get_model
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.corpus.units import PAIR_MARK

#: The number of topics that the paper arrives at.
TOPICS = 19
SIDES = ["positive", "negative"]
QUICK_SWEEPS, QUICK_REVIEWS = 20, 300


@dataclass(frozen=True)
class Trial:
    """The options of one run of a script. `data` is None for a quick run."""

    data: Path | None
    out: Path
    seeds: range
    scheduler: str | None
    engine_name: str
    device: str
    sweeps: int
    model: str | None

    def units(self, *models: str) -> dict[str, str]:
        """Of the paper's models, and of the user's."""
        return {model: get_model(model).unit for model in (*models, self.model) if model}

    @property
    def engine(self) -> Gibbs | str:
        """The paper estimates from a chain's last sweep alone."""
        return Gibbs(self.sweeps - 1, draws=1, thin=1) if self.engine_name == "gibbs" else self.engine_name

    def corpus(self, unit: str, min_count: int | None = None) -> Corpus:
        reviews = self.data or sample_reviews(QUICK_REVIEWS)
        return load_corpus(reviews, unit, period="quarter", min_count=min_count)

    def fit(self, model: str, corpus: Corpus, seed: int) -> Posterior:
        return fit(model, corpus, TOPICS, engine=self.engine, device=self.device, chains=1, seed=seed)

    def each(self, function: Callable, cells: Sequence, *shared: Any) -> list:
        """`function((self, *shared), cell)` for every cell."""
        where = {"scheduler": self.scheduler, "device": self.device}
        return run_tasks(function, cells, (self, *shared), progress="Fitting", **where)

    def write(self, name: str, table: pd.DataFrame, figure: go.Figure, **settings: Any) -> None:
        write_results(self.out, name, table, figure, {"topics": TOPICS, "sweeps": self.sweeps, **settings})


def tsem_experiment(sweeps: int) -> Callable[[Callable], click.Command]:
    """Makes a command of `main(trial)`, with the paper's number of sweeps as the default."""

    def command(main: Callable) -> click.Command:
        @experiment()
        @click.option("--seeds", default=3, type=click.IntRange(1), help="How many seeds.")
        @click.option("--sweeps", default=sweeps, type=click.IntRange(2), help="Of each Gibbs chain.")
        @wraps(main)
        def with_trial(seed: int, seeds: int, quick: bool, sweeps: int, engine: str, **options: Any) -> None:
            common = {name: options.pop(name) for name in ("data", "out", "scheduler", "device", "model")}
            sweeps = QUICK_SWEEPS if quick else sweeps
            main(
                Trial(seeds=range(seed, seed + seeds), engine_name=engine, sweeps=sweeps, **common), **options
            )

        return with_trial

    return command


def passage_pairs(passages: pd.DataFrame) -> pd.Series:
    return passages["aspect"] + PAIR_MARK + passages["head"]


def term_table(posterior: Posterior, corpus: Corpus) -> pd.DataFrame:
    """term × (sentiment, topic), the counts behind φ; for TSEM+, which has no φ of pairs, of opinions."""
    if not posterior.has_sentiment:
        raise InputError(
            f"This experiment needs a model with a sentiment, and {posterior.settings['model']} has none."
        )
    if corpus.unit == "opinions":
        labelled = label_passages(posterior, corpus)
        counts = labelled.groupby(
            [passage_pairs(labelled).rename("term"), "sentiment", "topic"], observed=True
        )
        table = counts.size().unstack(["sentiment", "topic"], fill_value=0)
    else:
        counts = posterior.term_counts()
        counts = counts if "sentiment" in counts.dims else counts.expand_dims(sentiment=SIDES)
        table = counts.stack(cell=["sentiment", "topic"]).to_pandas()
    cells = pd.MultiIndex.from_product([SIDES, range(posterior.topics)], names=["sentiment", "topic"])
    return table.reindex(columns=cells, fill_value=0)
