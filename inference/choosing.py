"""Choosing the number of topics, by held-out reviews and by stability."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from topicmood.inference.diagnostics.overlap import SAME_TOPIC, agreement, has_twin
from topicmood.inference.engines.gibbs import Gibbs
from topicmood.inference.engines.protocol import Engine
from topicmood.inference.fitting import check_corpus, fit
from topicmood.inference.results.scoring import held_out_scores
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import Model, Program, Words, get_model
from topicmood.models.roles import REVIEW, TERM
from topicmood.preprocessing.corpus import Bags, Corpus
from topicmood.support.progress import progress_bar

#: Tried in order while the score improves, and then the gaps beside the best.
LADDER = (1, 3, 6, 8, 11, 14, 18, 23, 30)
#: A topic must earn this share of what the best number gains over one topic.
PRICE = 0.005
# In nats a symbol. Where no number gains much, noise must not pay for topics.
_LEAST_PRICE = 1e-3
# What an unstable topic costs on top. Two runs judge that roughly, so it only settles close calls.
_SURCHARGE = 0.25

FEWEST_REVIEWS = 20
_MOST_SYMBOLS, _ENOUGH_HELD_OUT_SYMBOLS = 80_000, 4_000
_FOLDS = 4
_TINY_VOCABULARY = 30
_SHORT_CHAINS = Gibbs(warmup=150, draws=10, thin=3)


class Choice(NamedTuple):
    """A number of topics, and the curve behind it; None where there were too few reviews to hold any out.

    The curve is indexed by `topics`. It has the held-out `perplexity`, the `stability` (the share of topics
    that a second run finds too), the `score` that combines them, and whether the number was `chosen`.
    """

    topics: int
    curve: pd.DataFrame | None


def choose_topics(
    model: str | Program | Model,
    corpus: Corpus,
    *,
    engine: str | Engine | None = None,
    device: str = "cpu",
    seed: int = 0,
    progress: bool = False,
) -> Choice:
    """The number of topics, up to 30, past which one more no longer pays for itself on held-out reviews.

    Each number gets two short runs on a sample of bounded size, so the cost does not grow with the corpus.

    Args:
        engine, device: Used only for a model that Gibbs cannot fit.
    """
    model = get_model(model)
    check_corpus(corpus)
    fewest = max(len(model.seeds), 1)
    if len(corpus.reviews) < FEWEST_REVIEWS:
        return Choice(max(fewest, min(round(len(corpus) ** 0.5), 8)), None)
    folds = _folds(corpus, model.seeds, np.random.default_rng(seed))
    if not read_wiring(model, folds[0][0], fewest).obstacles:
        # Words are not annealed by default, and a run that merges two topics would call for a spare one.
        engine, device = replace(_SHORT_CHAINS, heat=2.0 if corpus.unit == Words.unit else None), "cpu"

    measured: dict[int, np.ndarray] = {}
    with progress_bar(progress, "Choosing the number of topics", 0, " trials") as bar:

        def best_after(*numbers: int) -> int:
            for topics in sorted(set(numbers) - set(measured)):
                trials = [_trial(model, *fold, topics, engine, device, seed) for fold in folds]
                measured[topics] = np.mean(trials, 0)
                bar.update()
            return int(_curve(measured)["score"].idxmax())

        # Among a few dozen reviews, chance alone could speak for dozens of topics.
        most = 2 * len(corpus.reviews) ** 0.5
        ladder = [fewest, *(topics for topics in LADDER if fewest < topics <= most)]
        for step, topics in enumerate(ladder):
            best = best_after(topics)
            if step - ladder.index(best) >= 2:
                break
        while gaps := _midpoints(best, sorted(measured)):
            best = best_after(*gaps)
    curve = _curve(measured)
    return Choice(best, curve.assign(chosen=curve.index == best))


def _folds(
    corpus: Corpus, seeded: Mapping[str, Sequence[str]], random: np.random.Generator
) -> list[tuple[Corpus, Corpus]]:
    """Pairs of training and held-out reviews: one pair, or up to four where the corpus is small."""
    symbols = max(sum(len(bag.symbols) for bag in corpus.bags.values()), len(corpus))
    place = random.permutation(len(corpus.reviews))[corpus.units[REVIEW]] / len(corpus.reviews)
    training = min(_MOST_SYMBOLS / symbols, 1 - 1 / _FOLDS)
    held_out = min(training, 1 - training)
    anchored = _first_mentions(corpus, seeded)

    folds = []
    for fold in range(min(int(np.ceil(_ENOUGH_HELD_OUT_SYMBOLS / (symbols * held_out))), _FOLDS)):
        turned = (place + fold / _FOLDS) % 1
        seen = corpus.keep((turned < training) | anchored)
        bags = {name: _used(bag) for name, bag in seen.bags.items()}
        folds.append((replace(seen, bags=bags), corpus.keep((turned >= 1 - held_out) & ~anchored)))
    return folds


def _used(bag: Bags) -> Bags:
    """Less the symbols that a sample lacks, whose priors would weigh its topics down."""
    return bag.over(bag.vocabulary[bag.frequencies > 0]) if len(bag.vocabulary) > _TINY_VOCABULARY else bag


def _first_mentions(corpus: Corpus, seeded: Mapping[str, Sequence[str]]) -> np.ndarray:
    """A mask of units: the first review with a word of each seeded topic, which no sample may lack."""
    terms, review = corpus.bags[TERM], corpus.units[REVIEW].to_numpy()
    firsts = []
    for words in seeded.values():
        is_seed = terms.vocabulary.isin([word.lower() for word in words])
        firsts += list(np.flatnonzero(is_seed[terms.symbols])[:1])
    return np.isin(review, review[np.searchsorted(terms.offsets, firsts, "right") - 1])


def _trial(
    model: Model,
    seen: Corpus,
    unseen: Corpus,
    topics: int,
    engine: str | Engine | None,
    device: str,
    seed: int,
) -> tuple[float, float]:
    """The better run's log probability for each held-out symbol, and the share of topics that both find."""
    posterior = fit(model, seen, topics, engine=engine, device=device, chains=2, seed=seed)
    scores = [held_out_scores(posterior, unseen, chain).sum() for chain in range(2)]
    stable = (agreement(posterior)[1] >= SAME_TOPIC) & ~has_twin(posterior)
    return max(each["log_probability"] / max(each["symbols"], 1) for each in scores), stable.mean()


def _curve(measured: Mapping[int, np.ndarray]) -> pd.DataFrame:
    topics = np.array(sorted(measured))
    logs, stability = np.array([measured[number] for number in topics]).T
    price = max(PRICE * (logs.max() - logs[0]), _LEAST_PRICE)
    score = logs - logs[0] - price * topics * (1 + _SURCHARGE * (1 - stability))
    columns = {"perplexity": np.exp(-logs), "stability": stability, "score": score}
    return pd.DataFrame(columns, pd.Index(topics, name="topics"))


def _midpoints(best: int, tried: list[int]) -> list[int]:
    at = tried.index(best)
    return [(best + other) // 2 for other in tried[max(at - 1, 0) : at + 2] if abs(best - other) > 1]
