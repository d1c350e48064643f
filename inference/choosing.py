"""Choosing the number of topics.

Held-out reviews settle it where they show a clear peak. Real reviews seldom do, since finer topics always
help a little, and the best number is then noise. Nor can they judge a model that takes a unit's topic without
regard to its review: a lone term is as likely under one topic as under thirty.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from topicmood.inference.diagnostics.overlap import SAME_TOPIC, agreement, has_twin
from topicmood.inference.engines.gibbs import Gibbs
from topicmood.inference.engines.protocol import Engine
from topicmood.inference.fitting import check_corpus, fit
from topicmood.inference.folds import review_folds
from topicmood.inference.results.posterior import Posterior
from topicmood.inference.results.scoring import held_out_scores
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import Model, Program, Words, get_model
from topicmood.models.roles import REVIEW, TOPIC
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.progress import progress_bar

#: Tried in order while the score improves, and then the gaps beside the best.
LADDER = (1, 3, 6, 8, 11, 14, 18, 23, 30)
#: A topic must earn this share of what the best number gains over one topic.
PRICE = 0.005
# In nats a symbol. Where no number gains much, noise must not pay for topics.
_LEAST_PRICE = 1e-3
# What an unstable topic costs on top. Two runs judge that roughly, so it only settles close calls.
_SURCHARGE = 0.25

# The gain of a clear peak, in nats a symbol. A mix for each review gains up to 0.3 on real text from any
# number of topics, so it needs the larger unless its topics are stable.
_CLEAR_GAIN, _CLEAR_GAIN_IF_UNSTABLE, _STABLE = 0.05, 0.4, 0.75
_STANDARD_ERRORS = 3
# Topics that describe the reviews gain less than this share more by a hedge.
_NEEDLESS_HEDGE = 0.1
_HEDGES = np.array([[0.1], [0.3], [0.5], [0.7], [0.9]])
# Topics that tell under this many nats, of at least this many held-out symbols, tell nothing.
_NOTHING, _AUDIBLE = 5, 1_000

FEWEST_REVIEWS = 20
_REVIEWS_A_TOPIC = 5
_SHORT_CHAINS = Gibbs(warmup=150, draws=10, thin=3)
# Chains that start where their prior puts them have little to find.
_SETTLING = Gibbs(warmup=15, draws=5, thin=1, heat=1.0)


class Choice(NamedTuple):
    """A number of topics, and the curve behind it; None where there were too few reviews to hold any out.

    The curve is indexed by `topics`. It has the held-out `perplexity`, the `stability` (the share of topics
    that a second run finds too), the `score` that combines them, and whether the number was `chosen`.
    """

    topics: int
    curve: pd.DataFrame | None


@dataclass(frozen=True)
class _Trial:
    """Two runs at one number of topics, on every fold. `logs` has each held-out review's log probability."""

    logs: np.ndarray
    symbols: int
    stability: float

    def gain(self, base: "_Trial") -> float:
        """In nats a symbol."""
        return (self.logs - base.logs).sum() / self.symbols

    def hedged_gain(self, base: "_Trial") -> float:
        """The gain if each review may follow `base` instead, so that a few sure errors cannot undo it."""
        mixed = np.logaddexp(np.log(_HEDGES), np.log1p(-_HEDGES) + self.logs - base.logs)
        return mixed.sum(1).max() / self.symbols

    def describes_better(self, base: "_Trial") -> bool:
        gain, error = self.gain(base), np.linalg.norm(self.logs - base.logs) / self.symbols
        return gain >= max(
            _CLEAR_GAIN, _STANDARD_ERRORS * error, self.hedged_gain(base) / (1 + _NEEDLESS_HEDGE)
        )

    def tells_nothing(self, base: "_Trial") -> bool:
        return (
            self.symbols >= _AUDIBLE
            and self.gain(base) < 0
            and self.hedged_gain(base) * self.symbols < _NOTHING
        )


def choose_topics(
    model: str | Program | Model,
    corpus: Corpus,
    *,
    engine: str | Engine | None = None,
    device: str = "cpu",
    seed: int = 0,
    progress: bool = False,
) -> Choice:
    """A number of topics, up to 30.

    A model that finds its own subjects, as TSEM+ does, gets a topic for each. Any other gets
    the number at which held-out reviews show a clear peak or, without one, the cube root of their count.
    Each trial is two short runs on a sample of bounded size, so the cost does not grow with the corpus.

    Args:
        engine, device: Used only for a model that Gibbs cannot fit.
    """
    model = get_model(model)
    check_corpus(corpus)
    reviews, fewest = len(corpus.reviews), max(len(model.seeds), 1)
    by_size = max(min(round(reviews ** (1 / 3)), LADDER[-1]), fewest)
    most = max(min(reviews // _REVIEWS_A_TOPIC, LADDER[-1]), by_size)
    outline = model.outline(corpus)
    if reviews < FEWEST_REVIEWS:
        return Choice(outline.topics if outline else by_size, None)
    folds = review_folds(corpus, model.seeds, np.random.default_rng(seed))
    wiring = read_wiring(model, folds[0][0], fewest + 1)
    by_review = any(factor.outcome == TOPIC and REVIEW in factor.axes for factor in wiring.factors)
    if not wiring.obstacles:
        # Words are not annealed by default, and a run that merges two topics would call for a spare one.
        searching = replace(_SHORT_CHAINS, heat=2.0 if corpus.unit == Words.unit else None)
        engine, device = _SETTLING if outline else searching, "cpu"

    trials: dict[int, _Trial] = {}
    with progress_bar(progress, "Choosing the number of topics", 0, " trials") as bar:

        def tried(*numbers: int) -> Mapping[int, _Trial]:
            for topics in sorted(set(numbers) - set(trials)):
                fits = (
                    fit(model, seen, topics, engine=engine, device=device, chains=2, seed=seed)
                    for seen, _ in folds
                )
                trials[topics] = _scored(fits, [unseen for _, unseen in folds])
                bar.update()
            return trials

        if outline:
            topics = outline.topics
        elif peak := _clear_peak(tried, fewest, most, by_review):
            topics = peak
        elif by_review and tried(by_size)[by_size].tells_nothing(trials[fewest]):
            topics = fewest
        else:
            topics = by_size
        curve = _curve(tried(fewest, topics))
    return Choice(topics, curve.assign(chosen=curve.index == topics))


def _clear_peak(
    tried: Callable[..., Mapping[int, _Trial]], fewest: int, most: int, by_review: bool
) -> int | None:
    """The number with the best score, if its topics truly describe the held-out reviews."""
    ladder = [fewest, *(topics for topics in LADDER if fewest < topics <= most)]
    for step, topics in enumerate(ladder):
        trials = tried(topics)
        best = _best(trials)
        if step - ladder.index(best) >= 2:
            break
    if not trials[best].describes_better(trials[fewest]):
        return None
    while gaps := _midpoints(best, sorted(trials)):
        best = _best(tried(*gaps))
    doubtful = by_review and trials[best].stability < _STABLE
    return None if doubtful and trials[best].gain(trials[fewest]) < _CLEAR_GAIN_IF_UNSTABLE else best


def _scored(fits: Iterable[Posterior], held_out: list[Corpus]) -> _Trial:
    logs, symbols, stability = [], 0, []
    for posterior, unseen in zip(fits, held_out, strict=True):
        runs = (held_out_scores(posterior, unseen, chain) for chain in range(2))
        better = max(runs, key=lambda scores: scores["log_probability"].sum())
        logs.append(better["log_probability"])
        symbols += better["symbols"].sum()
        stability.append(np.mean((agreement(posterior)[1] >= SAME_TOPIC) & ~has_twin(posterior)))
    return _Trial(np.concatenate(logs), max(symbols, 1), float(np.mean(stability)))


def _curve(trials: Mapping[int, _Trial]) -> pd.DataFrame:
    topics = np.array(sorted(trials))
    ordered = [trials[number] for number in topics]
    logs, stability = np.array([(each.logs.sum() / each.symbols, each.stability) for each in ordered]).T
    price = max(PRICE * (logs.max() - logs[0]), _LEAST_PRICE)
    score = logs - logs[0] - price * topics * (1 + _SURCHARGE * (1 - stability))
    columns = {"perplexity": np.exp(-logs), "stability": stability, "score": score}
    return pd.DataFrame(columns, pd.Index(topics, name="topics"))


def _best(trials: Mapping[int, _Trial]) -> int:
    return int(_curve(trials)["score"].idxmax())


def _midpoints(best: int, tried: list[int]) -> list[int]:
    at = tried.index(best)
    return [(best + other) // 2 for other in tried[max(at - 1, 0) : at + 2] if abs(best - other) > 1]
