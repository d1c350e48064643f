"""On generated corpora with known truth: how often the draws' 90% intervals cover it, and which K is chosen.

python experiments/calibration.py coverage --corpora 100 --engine gibbs
python experiments/calibration.py choice --corpora 5
"""

import click
import numpy as np
import pandas as pd

from topicmood import choose_topics, fit
from topicmood.inference.diagnostics import topic_verdicts
from topicmood.inference.structure.symmetry import Symmetry
from topicmood.models import Model, get_model, simulate
from topicmood.preprocessing.plain import blank_corpus

#: Each model with a corpus on which its labels stay in some doubt.
COVERED = {
    "lda": (get_model("lda", alpha=0.3, beta=0.1), {"length": 15}),
    "asum": (get_model("asum"), {"length": 4, "bag_length": 4, "lexicon": 5}),
    "tsem": (get_model("tsem"), {"length": 20, "periods": 20}),
}
CHOSEN = {
    "lda": (get_model("lda", alpha=0.2), {"length": 25}),
    "jst": (get_model("jst"), {"length": 25, "lexicon": 20}),
    "asum": (get_model("asum"), {"length": 4, "lexicon": 20}),
    "tsem": (get_model("tsem"), {"length": 25, "periods": 30}),
}


def covered(model: Model, shape: dict[str, int], engine: str, seed: int, topics: int = 3) -> dict[str, float]:
    """The share of true values inside the best run's 90% intervals, for the cells' sizes and for phi."""
    pattern = blank_corpus(model.unit, reviews=200, terms=60, seed=seed, **shape)
    corpus, truth = simulate(model, pattern, topics, seed=seed)
    posterior = fit(model, corpus, topics, engine=engine, seed=seed)
    wiring, phi = posterior.wiring, posterior.wiring.factor("phi")
    cells = np.ravel_multi_index([truth[name] for name in wiring.latents], list(wiring.latents.values()))
    order = Symmetry(wiring).towards(posterior.cells[0], cells)

    sizes = posterior.draws["units"][0].sum("period").transpose("draw", *wiring.latents).to_numpy()
    true_phi = phi.from_lines(phi.to_lines(truth["phi"])[..., order])
    # Counts tie, and a tie counts for a random part.
    jitter = np.random.default_rng(seed).random((len(sizes) + 1, wiring.cells))
    true_sizes = np.bincount(cells, minlength=wiring.cells)[order] + jitter[0]
    drawn_phi = posterior.draws["phi"][0].to_numpy()
    # The terms are picked by the fit, since picking them by the truth would bias the answer.
    common = drawn_phi.mean(0) > 0.01
    return {
        "sizes": _inside(sizes.reshape(len(sizes), -1) + jitter[1:], true_sizes).mean(),
        "phi": _inside(
            drawn_phi, true_phi[..., posterior.labels["term"].get_indexer(posterior.draws["term"])]
        )[common].mean(),
        "converged": topic_verdicts(posterior)["converged"].astype(float).mean(),
    }


def _inside(draws: np.ndarray, truth: np.ndarray) -> np.ndarray:
    low, high = np.quantile(draws, [0.05, 0.95], 0, method="weibull")
    return (low <= truth) & (truth <= high)


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Calibration on generated corpora."""


@main.command()
@click.option("--corpora", default=100, help="For each model.")
@click.option("--engine", default="gibbs", type=click.Choice(["gibbs", "svi"]))
def coverage(corpora: int, engine: str) -> None:
    """How often 90% intervals of the draws hold the truth."""
    for name, (model, shape) in COVERED.items():
        results = pd.DataFrame([covered(model, shape, engine, seed) for seed in range(corpora)])
        click.echo(f"{name}: {results.mean().round(3).to_dict()}")


@main.command()
@click.option("--corpora", default=5, help="For each model and number of topics.")
def choice(corpora: int) -> None:
    """The numbers of topics that are chosen, by the number planted."""
    for name, (model, shape) in CHOSEN.items():
        for planted in (4, 10, 20):
            chosen = []
            for seed in range(corpora):
                pattern = blank_corpus(model.unit, reviews=3000, terms=500, seed=seed, **shape)
                corpus = simulate(model, pattern, planted, seed=seed).corpus
                chosen.append(choose_topics(model, corpus, seed=seed).topics)
            click.echo(f"{name}, {planted} planted: {chosen}")


if __name__ == "__main__":
    main()
