"""Everything that a GPU serves, beside the CPU, on generated reviews. `make gpu` runs this."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import click
import numpy as np
import pandas as pd
import torch

from topicmood import SVI, Gibbs, InputError, PyroSVI, fit, load_corpus, run_grid
from topicmood.inference import held_out_perplexity
from topicmood.inference.engines.devices import check_device
from topicmood.inference.engines.draws import Kept
from topicmood.inference.engines.gibbs.chain import Chain
from topicmood.inference.engines.gibbs.planning import lay_out
from topicmood.inference.engines.protocol import Request
from topicmood.inference.engines.svi.restarts import Restarts
from topicmood.inference.structure.batches import one_thread
from topicmood.inference.structure.guard import bind
from topicmood.models import get_model, simulate
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.encoder.examples import examples
from topicmood.preprocessing.encoder.network import Network
from topicmood.preprocessing.encoder.source import find_encoder
from topicmood.preprocessing.plain import blank_corpus
from topicmood.support.workers import allotted

TOPICS, TOKENS, SMALL, LENGTH = 20, 50_000_000, 200_000, 20
MODEL = get_model("jst", alpha=0.1, gamma=0.5)
MOST_HELD_OUT_REVIEWS = 20_000
SWEEPS = (40, 80, 160, 320, 640)
#: Passes that are timed. They hold refits of the prior at their usual pace.
PASSES = 15


def passes(corpora: list[Corpus], device: str, *, compiled: bool) -> pd.DataFrame:
    """Million token updates a second, of JST with 2 × 20 cells, beside a sweep of Gibbs on one thread."""
    rows = []
    for corpus in corpora:
        gibbs = _gibbs_rate(corpus, perf_counter)
        for restarts, fused in [(1, False), (4, False), *[(1, True)] * compiled]:
            set_up, rate = _svi_rate(corpus, device, restarts, perf_counter, fused=fused)
            rows.append((len(corpus), restarts, fused, set_up, rate, rate / gibbs))
    columns = ["tokens", "restarts", "compiled", "set_up_ns_a_token", "million_a_second", "times_gibbs"]
    return pd.DataFrame(rows, columns=columns)


def svi_pass(data: Path) -> pd.DataFrame:
    """By CPU time on one thread: million token updates a second of JST, and the host's set-up."""
    rows = []
    restaurants = load_corpus(data / "dated/restaurants.csv", "words")
    for name, corpus in (("restaurants", restaurants), ("generated", generated(2_000_000))):
        set_up, rate = _svi_rate(corpus, "cpu", 1, process_time)
        gibbs = _gibbs_rate(corpus, process_time)
        rows.append((name, len(corpus), set_up, rate, gibbs, rate / gibbs))
    return pd.DataFrame(rows, columns=["reviews", "tokens", "set_up_ns_a_token", "svi", "gibbs", "ratio"])


def whole_fits(corpus: Corpus, device: str) -> pd.DataFrame:
    """Seconds of a whole fit under the defaults, and for one thread of Gibbs to match its perplexity."""
    seen, unseen = split(corpus)

    def timed(engine: SVI | Gibbs) -> tuple[str, int, float, float]:
        seconds, posterior = _timed(partial(fit, MODEL, seen, TOPICS, engine=engine, chains=1))
        return engine.name, posterior.trace.index[-1], seconds, held_out_perplexity(posterior, unseen)

    rows = [timed(SVI(device=device))]
    for sweeps in SWEEPS:
        rows.append(timed(Gibbs(sweeps * 3 // 4, draws=sweeps // 4, thin=1, threads=1)))
        if rows[-1][-1] <= rows[0][-1]:
            break
    return pd.DataFrame(rows, columns=["engine", "passes", "seconds", "perplexity"])


def grid(corpus: Corpus, device: str) -> pd.DataFrame:
    """Seconds for 16 small trials, sharing the device and one at a time."""
    engine = SVI(200 if device != "cpu" else 4, tolerance=0, device=device)
    work = partial(run_grid, corpus, MODEL, [10, TOPICS], seeds=range(8), engine=engine, progress=False)
    shared = _timed(work)[0]
    with allotted(1):
        return pd.DataFrame([{"shared": shared, "one_at_a_time": _timed(work)[0]}])


def gradients(corpus: Corpus, device: str) -> pd.DataFrame:
    """Seconds for 50 steps of Pyro's SVI, with its start and its summaries."""
    work = partial(fit, MODEL, corpus, TOPICS, engine=PyroSVI(50, start_passes=2, draws=2), chains=1)
    return pd.DataFrame(
        [{each: _timed(partial(work, device=each))[0] for each in dict.fromkeys([device, "cpu"])}]
    )


def encoder(clauses: int, device: str) -> pd.DataFrame:
    """Clauses a second through the sentence encoder, and the least cosine of a vector with the CPU's."""
    texts, found, vectors = (
        np.resize(examples()["text"].sample(frac=1, random_state=0), clauses).tolist(),
        {},
        [],
    )
    for each in dict.fromkeys([device, "cpu"]):
        network = Network(find_encoder(), each)
        network.encode(texts[:50])
        seconds, encoded = _timed(partial(network.encode, texts))
        found[each] = len(texts) / seconds
        vectors.append(torch.from_numpy(encoded.meaning))
    return pd.DataFrame([found | {"cosine": torch.cosine_similarity(vectors[0], vectors[-1]).min().item()}])


def split(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """Reviews to fit, and about 15% to hold out."""
    share = min(0.15, MOST_HELD_OUT_REVIEWS / len(corpus.reviews))
    held_out = (np.random.default_rng(0).random(len(corpus.reviews)) < share)[corpus.units["review"]]
    return corpus.keep(~held_out), corpus.keep(held_out)


def generated(tokens: int) -> Corpus:
    terms = min(tokens // 40, 30_000)
    pattern = blank_corpus("words", reviews=tokens // LENGTH, length=LENGTH, terms=terms, lexicon=terms // 20)
    return simulate(MODEL, pattern, TOPICS).corpus


@one_thread()
def _svi_rate(
    corpus: Corpus, device: str, chains: int, clock: Callable[[], float], *, fused: bool = False
) -> tuple[float, float]:
    """Nanoseconds a token until the corpus is on the device, and million updates a second."""
    request = Request(bind(get_model("jst"), corpus, TOPICS), Kept((), (), {}), chains, seed=0)
    set_up, restarts = _timed(partial(Restarts, request, device, SVI.rounds, fused=fused), clock)
    restarts.start()
    restarts.go_through(1, refits=True).cpu()
    seconds, _ = _timed(lambda: [restarts.go_through(2 + n, refits=True).cpu() for n in range(PASSES)], clock)
    return set_up / len(corpus) * 1e9, len(corpus) * chains * PASSES / seconds / 1e6


def _gibbs_rate(corpus: Corpus, clock: Callable[[], float]) -> float:
    """Of bare sweeps, once the chain has settled a little."""
    request = Request(bind(get_model("jst"), corpus, TOPICS), Kept((), (), {}), chains=1, seed=0)
    layout = lay_out(request.wiring, corpus)
    chain = Chain(layout, request.starting_cells(0, np.random.default_rng(0))[layout.order], seed=0)
    chain.sweep(0, times=PASSES)
    return len(corpus) * PASSES / _timed(partial(chain.sweep, 1, times=PASSES), clock)[0] / 1e6


def _timed(work: Callable[[], Any], clock: Callable[[], float] = perf_counter) -> tuple[float, Any]:
    start, result = clock(), work()
    return clock() - start, result


@click.command(help=__doc__)
@click.option("--tokens", default=TOKENS, type=click.IntRange(1_000))
@click.option("--device", default="cuda")
@click.option("--compile/--no-compile", "compiled", default=True, help="Also time the compiled step.")
def main(tokens: int, device: str, compiled: bool) -> None:
    try:
        check_device(device)
    except InputError as error:
        raise click.ClickException(str(error)) from error
    print("CPU" if device == "cpu" else torch.cuda.get_device_name(device))
    # So that no start-up is timed.
    for engine in (SVI(passes=2, device=device), Gibbs(8, 1)):
        fit(MODEL, generated(1_000), TOPICS, engine=engine, chains=1)
    corpora = [generated(each) for each in sorted({min(SMALL, tokens), tokens})]
    for section in (
        partial(passes, corpora, compiled=compiled),
        partial(grid, corpora[0]),
        partial(gradients, corpora[0]),
        partial(encoder, min(tokens // 100, 50_000)),
        partial(whole_fits, corpora[-1]),
    ):
        print(f"\n{section.func.__name__}: {section.func.__doc__}", flush=True)
        print(section(device).round(3).to_string(index=False), flush=True)


if __name__ == "__main__":
    main()
