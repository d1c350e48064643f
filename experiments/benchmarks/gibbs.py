"""The Gibbs sampler beside tomotopy. Our times are of the whole `fit` call, set-up and summaries included."""

from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import tomotopy

from topicmood import Gibbs, fit, load_corpus
from topicmood.models import Model, get_model
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.plain import corpus_of_words

SWEEPS, REPEATS = 500, 3
ALPHA, BETA = 0.1, 0.01
REVIEWS = "dated/restaurants.csv"


class Timing(NamedTuple):
    """Million symbols a second, and the last log joint for each symbol."""

    rate: float
    log_joint: float


def lda_sweeps(data: Path) -> pd.DataFrame:
    """Million tokens a second on one thread, and the log joint a token after 500 sweeps."""
    corpus, rows = load_corpus(data / REVIEWS, "words"), []
    for topics in (20, 40, 100):
        models = (get_model(name, alpha=ALPHA, beta=BETA) for name in ("lda", "wlda"))
        peer, lda, wlda = _in_turns(
            documents_of(corpus), topics, [(model, corpus, topics) for model in models]
        )
        rows.append(
            {"topics": topics, "tomotopy": peer.rate, "lda": lda.rate, "wlda": wlda.rate}
            | {"lda_ratio": lda.rate / peer.rate, "wlda_ratio": wlda.rate / peer.rate}
            | {"tomotopy_log_joint": peer.log_joint, "lda_log_joint": lda.log_joint}
        )
    return pd.DataFrame(rows)


def many_topics(data: Path) -> pd.DataFrame:
    """As `lda_sweeps`, in one run each, where sweeps go symbol by symbol."""
    corpus, model, rows = load_corpus(data / REVIEWS, "words"), get_model("lda", alpha=ALPHA, beta=BETA), []
    for topics in (300, 500):
        peer, ours = _tomotopy(documents_of(corpus), topics, SWEEPS), _ours(model, corpus, topics, SWEEPS)
        rows.append((topics, peer.rate, ours.rate, ours.rate / peer.rate, peer.log_joint, ours.log_joint))
    return pd.DataFrame(
        rows, columns=["topics", "tomotopy", "lda", "ratio", "tomotopy_log_joint", "lda_log_joint"]
    )


def model_sweeps(data: Path) -> pd.DataFrame:
    """Million observed symbols a second at 2 × 20 cells, beside tomotopy's LDA at 40 topics."""
    models = [get_model(name) for name in ("jst", "asum", "tsem", "tsem-n", "tsem-plus")]
    corpora = {
        unit: load_corpus(data / REVIEWS, unit, encoder="none") for unit in {model.unit for model in models}
    }
    peer, *ours = _in_turns(
        documents_of(corpora["words"]), 40, [(each, corpora[each.unit], 20) for each in models]
    )
    table = pd.DataFrame({"model": [model.name for model in models], "ours": [each.rate for each in ours]})
    return table.assign(tomotopy=peer.rate, ratio=table["ours"] / peer.rate)


def variant_sweeps(data: Path) -> pd.DataFrame:
    """Million tokens a second of Reverse-JST, from a user's file, beside the built-in JST."""
    corpus = load_corpus(data / REVIEWS, "words")
    variant = get_model(f"{Path(__file__).parents[1] / 'variants' / 'reverse_jst.py'}:model")
    _, jst, ours = _in_turns([], 0, [(get_model("jst"), corpus, 20), (variant, corpus, 20)])
    return pd.DataFrame([{"jst": jst.rate, "variant": ours.rate, "ratio": ours.rate / jst.rate}])


def two_threads(data: Path) -> pd.DataFrame:
    """One chain of LDA on two threads: 40 topics, 200 sweeps, 5 million tokens of resampled real reviews."""
    files = (REVIEWS, "dated/hotels.gbk.csv", "dated/water_heaters.csv", "milk.txt")
    real = [document for file in files for document in documents_of(load_corpus(data / file, "words"))]
    count = round(5e6 / np.mean([len(document) for document in real]))
    documents = [real[number] for number in np.random.default_rng(0).integers(len(real), size=count)]
    peer = _tomotopy(documents, 40, 200, threads=2)
    ours = _ours(get_model("lda", alpha=ALPHA, beta=BETA), corpus_of_words(documents), 40, 200, threads=2)
    table = pd.DataFrame([peer, ours]).assign(ratio=lambda table: table["rate"] / peer.rate)
    return table.set_axis(["tomotopy", "topicmood"]).reset_index(names="sampler")


def _in_turns(documents: list[list[str]], topics: int, ours: list[tuple[Model, Corpus, int]]) -> list[Timing]:
    """The median timing of tomotopy and of each fit. Taking turns spreads the machine's moods evenly."""
    rounds = [
        [
            _tomotopy(documents, topics, SWEEPS) if documents else Timing(0, 0),
            *(_ours(*fit, SWEEPS) for fit in ours),
        ]
        for _ in range(REPEATS)
    ]
    return [Timing(*map(median, zip(*timings, strict=True))) for timings in zip(*rounds, strict=True)]


def _ours(model: Model, corpus: Corpus, topics: int, sweeps: int, threads: int = 1) -> Timing:
    # This compiles the sweep, and the move of blocks.
    fit(model, corpus.keep(np.arange(len(corpus)) < 100), topics, engine=Gibbs(128, 1), chains=1)
    start = perf_counter()
    posterior = fit(model, corpus, topics, engine=Gibbs(sweeps - 1, 1, 1, threads=threads), chains=1)
    seconds = perf_counter() - start
    observed = [factor.outcome for factor in posterior.wiring.factors if factor.observed]
    symbols = sum(len(corpus.observed(name).symbols) for name in observed)
    return Timing(symbols * sweeps / seconds / 1e6, posterior.draws["objective"].item() / symbols)


def _tomotopy(documents: list[list[str]], topics: int, sweeps: int, threads: int = 1) -> Timing:
    model = tomotopy.LDAModel(k=topics, alpha=ALPHA, eta=BETA, seed=0)
    model.optim_interval = 0
    for document in documents:
        model.add_doc(document)
    model.train(0, workers=threads)
    start = perf_counter()
    model.train(sweeps, workers=threads)
    return Timing(model.num_words * sweeps / (perf_counter() - start) / 1e6, model.ll_per_word)


def documents_of(corpus: Corpus) -> list[list[str]]:
    terms = corpus.bags["term"]
    starts = np.flatnonzero(np.diff(corpus.units["review"])) + 1
    return [list(words) for words in np.split(terms.vocabulary.to_numpy()[terms.symbols], starts)]
