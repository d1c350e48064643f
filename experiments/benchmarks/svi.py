"""SVI beside Gibbs and beside online LDA, and scoring beside tomotopy. All on one CPU thread."""

import multiprocessing
import resource
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import pandas as pd
import tomotopy
from benchmarks.gibbs import documents_of
from benchmarks.gpu import split
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaModel
from scipy.sparse import csr_matrix
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.metrics import normalized_mutual_info_score
from threadpoolctl import threadpool_limits

from topicmood import SVI, Gibbs, Posterior, fit, load_corpus
from topicmood.inference import held_out_perplexity, label_passages, review_table
from topicmood.models import PROGRAMS, get_model
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.plain import blank_corpus

TOPICS, PEER_PASSES = 20, (1, 2, 3, 5, 10)
REVIEWS = "dated/restaurants.csv"
#: SVI's schedule was chosen on the restaurants, the speakers, the water heaters and the makeup; not on these.
UNSEEN = ("dated/rides.en.csv", "dated/hotels.gbk.csv", "opinions/produce.reviews.csv")
OPINION_SETS, MOST_REVIEWS = ("produce", "shopping"), 6_000
#: Both online peers default to 1 / topics for both priors. The larger alpha suits short reviews better.
BETA, ALPHAS = 1 / TOPICS, (1 / TOPICS, 1.0)


def svi_quality(data: Path) -> pd.DataFrame:
    """Each engine's defaults at 20 topics: held-out perplexity, and JST and TSEM+ against people's labels."""
    rows = [row for file in UNSEEN for row in perplexities(data / file)]
    rows += [
        row
        for name in OPINION_SETS
        for model in ("jst", "tsem-plus")
        for row in agreements(data / "opinions", name, model)
    ]
    runs = pd.DataFrame(rows, columns=["reviews", "model", "measure", "engine", "value"])
    table = runs.pivot_table("value", ["reviews", "model", "measure"], "engine", sort=False).reset_index()
    return table.assign(ratio=table["svi"] / table["gibbs"], difference=table["svi"] - table["gibbs"])


def perplexities(file: Path) -> Iterator[tuple]:
    corpora = {}
    for unit in {get_model(name).unit for name in PROGRAMS}:
        corpus = load_corpus(file, unit, encoder="none")
        corpora[unit] = split(corpus.keep(corpus.units["review"].to_numpy() < MOST_REVIEWS))
    for model in PROGRAMS:
        seen, unseen = corpora[get_model(model).unit]
        for engine, posterior in _fits(model, seen):
            yield file.name, model, "perplexity", engine, held_out_perplexity(posterior, unseen)


def agreements(folder: Path, name: str, model: str) -> Iterator[tuple]:
    """Each gold opinion takes the labels of the passage that overlaps it most; one with none is wrong."""
    corpus = load_corpus(folder / f"{name}.reviews.csv", get_model(model).unit, encoder="none")
    gold = pd.read_csv(folder / f"{name}.gold.csv", keep_default_na=False)
    pairs = gold.reset_index().merge(corpus.passages.reset_index(names="passage"), on="row")
    ends, starts = pairs[["end_x", "end_y"]], pairs[["start_x", "start_y"]]
    overlap = (ends.min(axis=1) - starts.max(axis=1)) / (ends.max(axis=1) - starts.min(axis=1))
    nearest = pairs.loc[overlap[overlap > 0].groupby(pairs["index"]).idxmax()].set_index("index")["passage"]
    for engine, posterior in _fits(model, corpus):
        found = label_passages(posterior, corpus).loc[nearest].set_axis(nearest.index).reindex(gold.index)
        recalls = (found["sentiment"].astype(str) == gold["sentiment"]).groupby(gold["sentiment"]).mean()
        yield name, model, "polarity", engine, recalls[["positive", "negative"]].mean()
        if gold["topic"].nunique() > 1:
            nmi = normalized_mutual_info_score(gold["topic"], found["topic"].fillna(-1).astype(int))
            yield name, model, "topic_nmi", engine, nmi


def _fits(model: str, corpus: Corpus) -> Iterator[tuple[str, Posterior]]:
    for engine in ("gibbs", "svi"):
        yield engine, fit(model, corpus, TOPICS, engine=engine, chains=1)


@threadpool_limits.wrap(1)
def svi_speed(data: Path) -> pd.DataFrame:
    """Seconds for online LDA to come within 1% of its own 10-pass perplexity, and ours to beat both."""
    seen, unseen = split(load_corpus(data / REVIEWS, "words"))
    return pd.concat([_race(seen, unseen, alpha) for alpha in ALPHAS], ignore_index=True)


def _race(seen: Corpus, unseen: Corpus, alpha: float) -> pd.DataFrame:
    model = get_model("lda", alpha=alpha, beta=BETA)
    template = fit(model, seen, TOPICS, engine=SVI(passes=1), chains=1)
    rows, counts = [], _counts(seen)
    for name, train in (("scikit-learn", _scikit_learn), ("gensim", _gensim)):
        curve = []
        for count in PEER_PASSES:
            start = perf_counter()
            topics = train(counts, alpha, count)
            seconds = perf_counter() - start
            # One estimator scores all: ours, given the peer's topic × word counts.
            scored = replace(template, counts={"phi": np.maximum(topics - BETA, 0)[None]})
            curve.append((count, seconds, held_out_perplexity(scored, unseen)))
        final = curve[-1][2]
        rows.append((name, *next(point for point in curve if point[2] <= 1.01 * final)[:2], final))
    goal = min(row[3] for row in rows)
    for count in (1, 2, 3, 4, 6, 8, 12, 16, 32, 64):
        start = perf_counter()
        posterior = fit(model, seen, TOPICS, engine=SVI(passes=count), chains=1)
        seconds, reached = perf_counter() - start, held_out_perplexity(posterior, unseen)
        if reached <= goal:
            break
    rows.append(("topicmood", count, seconds, reached))
    for name, topics in (("topicmood, converged", TOPICS), ("word frequencies alone", 1)):
        start = perf_counter()
        posterior = fit(model, seen, topics, engine="svi", chains=1)
        rows.append(
            (name, len(posterior.trace), perf_counter() - start, held_out_perplexity(posterior, unseen))
        )
    table = pd.DataFrame(rows, columns=["engine", "passes", "seconds", "perplexity"])
    return table.assign(alpha=alpha, share_of_faster_peer=table["seconds"] / table["seconds"][:2].min())


def _counts(corpus: Corpus) -> csr_matrix:
    terms = corpus.bags["term"]
    shape = len(corpus.reviews), len(terms.vocabulary)
    return csr_matrix((np.ones(len(corpus)), (corpus.units["review"], terms.symbols)), shape)


def _scikit_learn(counts: csr_matrix, alpha: float, passes: int) -> np.ndarray:
    # Unlike `fit`, this spends no time on a final perplexity.
    peer = LatentDirichletAllocation(
        TOPICS, doc_topic_prior=alpha, total_samples=counts.shape[0], random_state=0
    )
    for _ in range(passes):
        peer.partial_fit(counts)
    return peer.components_


def _gensim(counts: csr_matrix, alpha: float, passes: int) -> np.ndarray:
    documents = list(Sparse2Corpus(counts, documents_columns=False))
    words = dict(enumerate(map(str, range(counts.shape[1]))))
    peer = LdaModel(documents, TOPICS, words, alpha=alpha, passes=passes, eval_every=None, random_state=0)
    return peer.state.get_lambda()


def svi_memory(data: Path) -> pd.DataFrame:
    """Peak memory of a process that fits JST, 2 × 20 cells and 4 restarts, to 10 million generated tokens."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pd.DataFrame([pool.apply(peak_memory, (10_000_000,))])


def peak_memory(tokens: int, restarts: int = 4) -> dict[str, float]:
    """Every pass takes the same memory, so one will do."""
    corpus = blank_corpus("words", reviews=tokens // 10, length=10, terms=30_000, lexicon=1_000)
    fit("jst", corpus, TOPICS, engine=SVI(passes=1), chains=restarts)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"tokens": tokens, "gigabytes": peak / (2**30 if sys.platform == "darwin" else 2**20)}


def scoring(data: Path) -> pd.DataFrame:
    """Thousand unseen reviews a second given their topic mix, beside tomotopy's `infer` with its defaults."""
    seen, unseen = split(load_corpus(data / REVIEWS, "words"))
    rows = []
    for topics in (20, 40, 100):
        peer = tomotopy.LDAModel(k=topics, alpha=0.1, eta=0.01, seed=0)
        for document in documents_of(seen):
            peer.add_doc(document)
        peer.train(200, workers=1)
        posterior = fit(get_model("lda", alpha=0.1), seen, topics, engine=Gibbs.lasting(200), chains=1)
        documents = [peer.make_doc(document) for document in documents_of(unseen)]
        seconds = (
            _seconds(peer.infer, documents, workers=1),
            _seconds(review_table, posterior, unseen, "theta"),
        )
        rows.append((topics, *(len(documents) / each / 1e3 for each in seconds)))
    table = pd.DataFrame(rows, columns=["topics", "tomotopy", "ours"])
    return table.assign(ratio=table["ours"] / table["tomotopy"])


def _seconds(work: Callable, *arguments: object, **options: object) -> float:
    times = []
    for _ in range(3):
        start = perf_counter()
        work(*arguments, **options)
        times.append(perf_counter() - start)
    return median(times)
