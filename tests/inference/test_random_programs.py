"""Every engine against enumeration, on programs that are put together at random."""

from contextlib import nullcontext

import numpy as np
import pyro
import pytest
import torch
from pyro import poutine
from scipy.special import softmax

from topicmood import SVI, Gibbs, PyroSVI, fit
from topicmood.inference import check_sampler, label_passages
from topicmood.inference.diagnostics.enumeration import exact_log_joint
from topicmood.inference.diagnostics.sampler_check import all_states
from topicmood.inference.structure.reading import read_wiring
from topicmood.models import Bag, Row, Sentences, Table, get_model
from topicmood.preprocessing.plain import blank_corpus

SEEDS = range(12)
ENGINES = [
    Gibbs(10, 40, 1),
    SVI(passes=50, draws=25),
    PyroSVI(2, learning_rate=1e-6, start_passes=2, draws=40),
]


def random_program(seed, weight=1.0):
    """Two latents in either order, with random indices, priors, zeros, masks and penalties.

    With a large `weight` the tables are as good as known, and then even SVI is exact.
    """

    def program(corpus: Sentences, topics: int):
        random = np.random.default_rng(seed)
        sizes = {"topic": topics, "other": 2} | {
            name: corpus.size(name) for name in ("review", "shop", "term")
        }

        def some(names):
            return [str(name) for name in random.permutation(names) if random.random() < 0.6]

        def table(name, axes, zeros):
            prior = random.uniform(0.2, 2, [sizes[axis] for axis in axes])
            if zeros and random.random() < 0.4:
                prior.flat[random.integers(prior.size)] = 0
            return pyro.sample(name, Table(torch.tensor(prior * weight).float(), *prior.shape))

        first, second = map(str, random.permutation(["topic", "other"]))
        indices = {first: some(["review", "shop"]), second: some(["review", "shop", first])}
        tables = {
            name: table(f"for_{name}", [*index, name], name == first) for name, index in indices.items()
        }
        emitters = [some(["shop", first, second]) for _ in range(random.integers(1, 3))]
        emitted = [table(f"phi{number}", [*index, "term"], False) for number, index in enumerate(emitters)]
        penalty = torch.tensor(random.normal(size=(sizes["shop"], topics, 2))).float()

        with corpus.plate() as unit:
            known = {name: unit[name] for name in ("review", "shop")}
            for name, index in indices.items():
                known[name] = pyro.sample(name, Row(tables[name], *map(known.get, index)))
            for number, (phi, index) in enumerate(zip(emitted, emitters, strict=True)):
                with poutine.mask(mask=known["other"] == number) if len(emitters) > 1 else nullcontext():
                    pyro.sample(f"term{number}", Bag(phi, *map(known.get, index)), obs=unit["term"])
            if random.random() < 0.5:
                pyro.factor("penalty", penalty[known["shop"], known["topic"], known["other"]])

    return get_model(program)


def tiny_corpus(seed):
    return blank_corpus(
        "sentences", reviews=2, length=2, terms=3, bag_length=2, columns={"shop": 2}, seed=seed
    )


def exact(model, corpus):
    wiring = read_wiring(model, corpus, 2)
    states = all_states(wiring, len(corpus))
    return wiring, states, exact_log_joint(model, corpus, 2, states)


@pytest.mark.parametrize("seed", SEEDS)
def test_gibbs_is_exact(seed):
    model, corpus = random_program(seed), tiny_corpus(seed)
    assert (check := check_sampler(model, corpus, chains=2000)).passed, check

    wiring, _, log_joint = exact(model, corpus)
    posterior = fit(model, corpus, 2, engine=Gibbs(5, 1, 1), chains=1)
    state = np.ravel_multi_index(posterior.cells[0], [wiring.cells] * len(corpus))
    assert posterior.draws["objective"].item() == pytest.approx(log_joint[state], abs=1e-4)


@pytest.mark.parametrize("engine", ENGINES, ids=lambda engine: type(engine).__name__)
@pytest.mark.parametrize("seed", SEEDS)
def test_every_engine_is_exact_where_the_tables_are_known(seed, engine):
    model, corpus = random_program(seed, weight=1e4), tiny_corpus(seed)
    _, states, log_joint = exact(model, corpus)
    second_topic = softmax(log_joint) @ states["topic"]

    posterior = fit(model, corpus, 2, engine=engine, chains=10)
    found = label_passages(posterior, corpus)
    stated = found["topic_probability"].where(found["topic"] == 1, 1 - found["topic_probability"])
    np.testing.assert_allclose(stated, second_topic, atol=2e-3)
    # A later chain may have had its topics swapped, to match the first.
    swapped = posterior.wiring.values("topic")[posterior.orders[:, 0]]
    drawn = np.mean(
        [posterior.draws["units"][n].sel(topic=1 - each).mean() for n, each in enumerate(swapped)]
    )
    assert drawn == pytest.approx(second_topic.sum(), abs=0.2)


def test_the_programs_have_every_feature():
    wirings = [read_wiring(random_program(seed), tiny_corpus(seed), 2) for seed in SEEDS]
    factors = [factor for wiring in wirings for factor in wiring.factors]
    assert {bool(wiring.emissions) for wiring in wirings} == {True, False}
    assert {factor.local for factor in factors if factor.forbids} == {True, False}
    assert any(factor.active is not None for factor in factors)
