"""What can be known of the GPU path without a GPU, and what is checked where there is one.

A tensor on torch's meta device has a shape and no values, so whatever would make the host wait for a GPU
fails on it.
"""

from dataclasses import replace
from math import prod
from pathlib import Path

import numpy as np
import pyro
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import topicmood
from topicmood import SVI, PyroSVI, fit
from topicmood.inference import held_out_perplexity
from topicmood.inference.engines.draws import Kept
from topicmood.inference.engines.protocol import Request
from topicmood.inference.engines.svi import engine, step
from topicmood.inference.structure.guard import bind
from topicmood.models import PROGRAMS, get_model
from topicmood.preprocessing.plain import blank_corpus

WALK = f"{Path(__file__).parents[3] / 'experiments/variants/random_walk.py'}:model"


class Watch(TorchDispatchMode):
    """Notes the operations that mix devices or cross between them, and the largest tensor made."""

    def __init__(self):
        super().__init__()
        self.mixed, self.on_host, self.largest = [], [], 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        inputs, outputs = (
            [x for x in tree_leaves(each) if torch.is_tensor(x)] for each in ((args, kwargs), result)
        )
        # CUDA, too, takes a single number from the host as an argument.
        if len({each.device for each in inputs if each.ndim}) > 1:
            self.mixed.append(operation)
        if any(each.is_cpu and each.ndim for each in inputs + outputs):
            self.on_host.append(operation)
        self.largest = max([self.largest, *(each.numel() for each in outputs)])
        return result


@pytest.fixture(scope="module")
def corpora(sample):
    units = {get_model(name).unit for name in PROGRAMS}
    return {unit: topicmood.load_corpus(sample[::10], unit) for unit in units}


def request_for(name, corpus, topics=3):
    model = get_model(name)
    program = bind(model, corpus, topics)
    return Request(program, Kept.of(program.wiring, corpus), chains=2, seed=0)


def test_the_watch_sees_each_kind_of_fault():
    there = torch.zeros(3, device="meta")
    with Watch() as watch:
        torch.ones(3).to("meta")
    assert watch.on_host
    assert not watch.mixed
    with Watch() as watch:
        there.index_select(0, torch.zeros(2, dtype=torch.long))
    assert watch.mixed
    for wait in (lambda: bool(there.sum()), there.cpu, there.nonzero, lambda: there[there > 0]):
        with pytest.raises((RuntimeError, NotImplementedError)), Watch():
            wait()


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_pass_stays_on_the_device_and_never_waits_for_it(corpora, name):
    fitting = engine.Fit(SVI(rounds=2, device="meta"), request_for(name, corpora[get_model(name).unit]))
    fitting.minibatches = fitting.minibatches[:2]
    with Watch() as watch:
        scores = fitting.go_through(0)
    assert scores.is_meta
    assert not watch.on_host


@pytest.mark.parametrize("name", ["wlda", "jst", "tsem-plus"])
def test_a_whole_fit_mixes_no_devices(corpora, name, monkeypatch):
    corpus, generator = corpora[get_model(name).unit], torch.Generator
    two_reviews = corpus.keep(corpus.units["review"].to_numpy() < 2)
    request = request_for(name, two_reviews)
    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: torch.zeros(tensor.shape, dtype=tensor.dtype))
    monkeypatch.setattr(torch, "Generator", lambda device: generator())
    with Watch() as watch:
        runs = engine._run(request, SVI(passes=1, rounds=1, device="meta"))
    assert len(runs) == 2
    assert not watch.mixed


@pytest.mark.skipif(torch.__version__ < "2.13", reason="older ones may not sample a gamma on the meta device")
@pytest.mark.parametrize("name", [*PROGRAMS, WALK], ids=[*PROGRAMS, "walk"])
def test_a_program_follows_the_default_device(corpora, name):
    model = get_model(name)
    view = model.view(corpora[model.unit], subsample=np.arange(5))
    with torch.device("meta"), pyro.validation_enabled(False), Watch() as watch:
        trace = pyro.poutine.trace(model).get_trace(view, 3)
    assert all(site["value"].is_meta for site in trace.nodes.values() if site["type"] == "sample")
    assert not watch.mixed


def test_no_tensor_grows_with_tokens_times_cells():
    corpus = blank_corpus("words", reviews=20_000, length=10, terms=500)
    fitting = engine.Fit(SVI(rounds=1), request_for("jst", corpus, 20))
    fitting.minibatches = fitting.minibatches[:1]
    with Watch() as watch:
        fitting.go_through(0)
    assert watch.largest <= prod(fitting.tables.folds["phi"].shape) < len(corpus) * 2


@pytest.mark.parametrize("name", ["tsem-plus", "tsem"])
def test_a_step_compiles_to_one_graph_with_the_same_result(corpora, name):
    eager, fused = (
        engine.Fit(SVI(rounds=2), request_for(name, corpora[get_model(name).unit])) for _ in range(2)
    )
    fused.visit = torch.compile(step.visit, fullgraph=True, backend="eager")
    eager.minibatches, fused.minibatches = eager.minibatches[:1], fused.minibatches[:1]
    torch.testing.assert_close(fused.go_through(0), eager.go_through(0))
    torch.testing.assert_close(fused.state(), eager.state())


@pytest.mark.cuda
@pytest.mark.parametrize(
    ("name", "compiled"), [*((name, False) for name in PROGRAMS), ("jst", True), ("asum", True)]
)
def test_cuda_agrees_with_the_cpu(corpora, name, compiled):
    corpus, settings = corpora[get_model(name).unit], SVI(passes=3)
    cpu = fit(name, corpus, 3, engine=settings, chains=2)
    cuda = fit(name, corpus, 3, engine=replace(settings, compile=compiled), chains=2, device="cuda")
    np.testing.assert_allclose(cuda.trace, cpu.trace, rtol=1e-3)
    assert held_out_perplexity(cuda, corpus) == pytest.approx(held_out_perplexity(cpu, corpus), rel=1e-2)
    assert (cuda.draws["units"].sum(set(cuda.draws["units"].dims[2:])) == len(corpus)).all()


@pytest.mark.cuda
@pytest.mark.parametrize("name", PROGRAMS)
def test_cuda_itself_sees_no_wait_in_a_pass(corpora, name):
    fitting = engine.Fit(SVI(device="cuda"), request_for(name, corpora[get_model(name).unit]))
    torch.cuda.set_sync_debug_mode("error")
    try:
        scores = fitting.go_through(0)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert scores.isfinite().all()


@pytest.mark.cuda
def test_pyro_on_cuda_agrees_with_the_cpu(corpora):
    corpus, settings = corpora["opinions"], PyroSVI(steps=100, start_passes=20)
    cpu, cuda = (fit(WALK, corpus, 3, engine=settings, chains=1, device=each) for each in ("cpu", "cuda"))
    assert held_out_perplexity(cuda, corpus) == pytest.approx(held_out_perplexity(cpu, corpus), rel=0.05)
