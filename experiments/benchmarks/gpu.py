"""SVI on a GPU beside one-thread Gibbs, on a generated corpus with 2 × 20 cells. `make gpu` runs this."""

from pathlib import Path
from time import perf_counter

import click
import numpy as np
import pandas as pd
import torch

from topicmood import SVI, Gibbs, InputError, Posterior, fit
from topicmood.inference import held_out_perplexity
from topicmood.models import get_model, simulate
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.plain import blank_corpus

TOPICS, TOKENS, LENGTH = 20, 50_000_000, 20
MODEL = get_model("jst", alpha=0.1, gamma=0.5)
MOST_HELD_OUT_REVIEWS = 20_000
SWEEPS = (10, 20, 40, 80, 160, 320, 640)


def gpu(data: Path, tokens: int = TOKENS, device: str = "cuda", compiled: bool = True) -> pd.DataFrame:
    """Million token updates a second, and seconds of the whole fit for Gibbs to match SVI's perplexity."""
    # First, so that a missing GPU is reported at once, and its start-up is not timed.
    for engine in (SVI(passes=1, device=device), Gibbs(1, 1)):
        _timed(_generated(1_000), engine)
    seen, unseen = split(_generated(tokens))
    seconds, posterior = _timed(seen, SVI(device=device))
    goal = held_out_perplexity(posterior, unseen)
    rows = [("svi", len(posterior.trace), seconds, goal, _rate(seen, device, compiled=False))]
    if compiled:
        rows.append(("svi, compiled", np.nan, np.nan, np.nan, _rate(seen, device, compiled=True)))
    for sweeps in SWEEPS:
        seconds, posterior = _timed(seen, Gibbs(sweeps - 5, draws=5, thin=1, threads=1))
        if (reached := held_out_perplexity(posterior, unseen)) <= goal:
            break
    rows.append(("gibbs", sweeps, seconds, reached, len(seen) * sweeps / seconds / 1e6))
    table = pd.DataFrame(rows, columns=["engine", "passes", "seconds", "perplexity", "million_a_second"])
    return table.assign(times_svi=table["seconds"] / table["seconds"][0])


def split(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """Reviews to fit, and about 15% to hold out."""
    share = min(0.15, MOST_HELD_OUT_REVIEWS / len(corpus.reviews))
    held_out = (np.random.default_rng(0).random(len(corpus.reviews)) < share)[corpus.units["review"]]
    return corpus.keep(~held_out), corpus.keep(held_out)


def _generated(tokens: int) -> Corpus:
    terms = min(tokens // 20, 30_000)
    pattern = blank_corpus("words", reviews=tokens // LENGTH, length=LENGTH, terms=terms, lexicon=terms // 20)
    return simulate(MODEL, pattern, TOPICS).corpus


def _rate(corpus: Corpus, device: str, *, compiled: bool) -> float:
    """A token counts once a pass. Two lengths of fit are timed, so that set-up and the last pass cancel."""
    few, many = 1, 21 if device == "cpu" else 201
    engines = [SVI(passes, tolerance=0, compile=compiled, device=device) for passes in (few, few, many)]
    _, short, long = (_timed(corpus, engine)[0] for engine in engines)
    return len(corpus) * (many - few) / (long - short) / 1e6


def _timed(corpus: Corpus, engine: SVI | Gibbs) -> tuple[float, Posterior]:
    start = perf_counter()
    posterior = fit(MODEL, corpus, TOPICS, engine=engine, chains=1)
    return perf_counter() - start, posterior


@click.command(help=__doc__)
@click.option("--tokens", default=TOKENS, type=click.IntRange(1_000))
@click.option("--device", default="cuda")
@click.option("--compile/--no-compile", "compiled", default=True, help="Also time the compiled step.")
def main(tokens: int, device: str, compiled: bool) -> None:
    try:
        table = gpu(Path(), tokens, device, compiled)
    except InputError as error:
        raise click.ClickException(str(error)) from error
    print(f"{'CPU' if device == 'cpu' else torch.cuda.get_device_name(device)}, {tokens:,} generated tokens")
    print(table.round(2).to_string(index=False))


if __name__ == "__main__":
    main()
