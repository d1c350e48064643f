"""What can be known of the GPU path without a GPU, and what is checked where there is one.

A tensor on torch's meta device has a shape and no values, so whatever would make the host wait for a GPU
fails on it.
"""

import shutil
import warnings
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyro
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import topicmood
from topicmood import SVI, InputError, PyroSVI, fit
from topicmood.inference import grid, held_out_perplexity
from topicmood.inference.engines import devices
from topicmood.inference.engines.draws import Kept
from topicmood.inference.engines.protocol import Request
from topicmood.inference.engines.svi import engine
from topicmood.inference.structure.guard import bind
from topicmood.models import PROGRAMS, Bag, Row, Table, Words, get_model, simulate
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
    request = request_for(name, corpora[get_model(name).unit])
    restarts = engine.Restarts(request, "meta", rounds=2)
    recorder = engine.Recorder(request, restarts.tables, restarts.deal)
    first, second, *_ = restarts.deal.steps
    restarts.deal.steps[:] = first, second
    with Watch() as watch:
        scores = restarts.go_through(8, heat=2.0, refits=True)  # Its first step is the 15th, which refits.
        recorder.keep(1)
    assert scores.is_meta
    assert not watch.on_host


@pytest.mark.parametrize("name", ["wlda", "jst", "tsem-plus"])
def test_a_whole_fit_mixes_no_devices(corpora, name, monkeypatch):
    corpus = corpora[get_model(name).unit]
    two_reviews = corpus.keep(corpus.units["review"].to_numpy() < 2)
    request = request_for(name, two_reviews)
    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: torch.zeros(tensor.shape, dtype=tensor.dtype))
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


LEANING, TILT = torch.tensor([1.0, 2, 3]), torch.nn.Linear(3, 3)


def with_tensors_from_its_file(corpus: Words, topics: int):
    theta = pyro.sample("theta", Table(0.5, corpus.size("review"), topics))
    phi = pyro.sample("phi", Table(0.1, topics, corpus.size("term")))
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta * LEANING / (theta @ LEANING)[:, None], unit["review"]))
        pyro.factor("tilt", LEANING[topic] + TILT(theta).sum())
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])


@pytest.mark.skipif(torch.__version__ < "2.13", reason="older ones may not sample a gamma on the meta device")
def test_tensors_at_the_top_of_a_file_follow_the_program_to_its_device(corpora):
    model = get_model(with_tensors_from_its_file)
    view = model.view(corpora["words"], subsample=np.arange(5))
    with pyro.validation_enabled(False):
        with torch.device("meta"), pytest.raises(RuntimeError, match="device"):
            model(view, 3)
        with devices.programs_on("meta"), Watch() as watch:
            model(view, 3)
    assert not watch.mixed
    assert LEANING.is_cpu


def test_a_token_update_moves_under_two_kilobytes_in_few_launches(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "experiments")
    from benchmarks.traffic import Traffic, counted

    table, places = torch.zeros(1_000, 10), torch.zeros(5, dtype=torch.long)
    with Traffic() as traffic:
        table.index_add_(0, places, table.index_select(0, places).mul_(table[0]))
    assert traffic.bytes == {"index_select": 40 + 2 * 200, "mul_": 40 + 2 * 200, "index_add_": 40 + 3 * 200}
    found = counted(blank_corpus("words", reviews=1_000, length=20, terms=500, lexicon=20))
    assert found["bytes_an_update"] < 2_000
    assert found["launches_a_pass"] < 350


def test_no_tensor_grows_with_tokens_times_cells():
    corpus = blank_corpus("words", reviews=20_000, length=10, terms=500)
    fitting = engine.Fit(SVI(), request_for("jst", corpus, 20))
    with Watch() as watch:
        fitting.go_through(2)
    assert watch.largest < len(corpus) * 3


@pytest.mark.parametrize("name", ["lda", "wlda"])
def test_a_count_of_forty_million_loses_no_unit(name):
    corpus = blank_corpus("words", reviews=50, length=10, terms=5)
    small, large = (engine.Restarts(request_for(name, corpus), "cpu", 4) for _ in range(2))
    large.tables.counts["phi"] += 40e6
    small.start(), large.start()
    assert (large.tables.counts["phi"] - 40e6).equal(small.tables.counts["phi"])
    large.go_through(1)
    assert large.tables.counts["phi"].sum() == small.tables.counts["phi"].sum() + 40e6 * 5 * 2 * 3


def first_steps(name, corpus, count=1, *, fused):
    restarts = engine.Restarts(request_for(name, corpus), "cpu", 4, fused=fused)
    restarts.start()
    del restarts.deal.steps[count:]
    return restarts.go_through(1), restarts.deal.cells


def test_every_fit_of_a_process_is_compiled_to_one_graph(corpora, monkeypatch):
    graphs, compile_with = [], torch.compile

    def backend(graph, inputs):
        graphs.append(graph)
        return graph

    monkeypatch.setattr(
        torch, "compile", lambda f, **options: compile_with(f, fullgraph=True, backend=backend, **options)
    )
    # A fit has a graph for its first round, its last, and those between.
    with torch._dynamo.config.patch(recompile_limit=3):
        for name in ("tsem", "jst"):
            corpus = corpora[get_model(name).unit]
            torch.testing.assert_close(*(first_steps(name, corpus, 8, fused=each) for each in (True, False)))
    assert len(graphs) > 3


@pytest.mark.skipif(not shutil.which("g++"), reason="Inductor needs a C++ compiler")
@pytest.mark.filterwarnings("ignore:`torch.jit:DeprecationWarning")
def test_inductor_draws_the_same_cells(corpora):
    (score, cells), (fused_score, fused) = (
        first_steps("jst", corpora["words"], fused=each) for each in (False, True)
    )
    torch.testing.assert_close(fused_score, score, rtol=1e-3, atol=0)
    # It rounds to bfloat16 less often, which moves the few draws that lie on an edge.
    assert (fused == cells).float().mean() > 0.99


@pytest.fixture
def card(monkeypatch):
    """A stand-in for one GPU, as far as the host asks about it."""
    card = SimpleNamespace(total_memory=80 * 2**30)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda device: card)
    return card


def test_the_limit_on_memory_is_the_cards(card):
    devices.check_room("cuda", 40 * 2**30)
    card.total_memory = 2**30
    with pytest.raises(InputError, match="over the 1 of cuda"):
        fit("lda", blank_corpus("words", reviews=2, length=2, terms=50_000), 400, device="cuda")


@pytest.mark.parametrize(
    ("error", "raised"),
    [
        (torch.cuda.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB."), InputError),
        (getattr(torch, "AcceleratorError", RuntimeError)("CUDA error: out of memory"), InputError),
        (
            RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
            InputError,
        ),
        (RuntimeError("CUDA error: device-side assert triggered"), RuntimeError),
    ],
)
def test_a_full_card_is_reported_as_such(card, corpora, monkeypatch, error, raised):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(engine, "Fit", fail)
    with pytest.raises(raised, match="GPU is out of memory" if raised is InputError else "assert"):
        fit("lda", corpora["words"], 2, device="cuda")


def test_a_driver_that_is_too_old_is_named(monkeypatch):
    def is_available():
        warnings.warn("CUDA initialization: The NVIDIA driver on your system is too old", stacklevel=1)
        return False

    monkeypatch.setattr(torch.cuda, "is_available", is_available)
    with pytest.raises(InputError, match="driver on your system is too old"):
        devices.check_device("cuda")


@pytest.mark.parametrize(("gigabytes", "workers"), [(80, 8), (12, 3), (4, 1)])
@pytest.mark.parametrize("options", [{"engine": SVI(device="cuda")}, {"device": "cuda"}])
def test_a_grid_shares_a_card_among_as_many_trials_as_it_holds(
    card, corpora, monkeypatch, options, gigabytes, workers
):
    asked, card.total_memory = {}, gigabytes * 2**30

    def run_tasks(function, trials, plan, **options):
        asked.update(options)
        for position in range(len(trials)):
            options["finished"](position, {})

    monkeypatch.setattr(grid, "run_tasks", run_tasks)
    grid.run_grid(corpora["words"], "lda", range(2, 20), **options)
    assert (asked["device"], asked["workers"]) == ("cuda", workers)


def test_the_state_is_copied_to_the_host_only_to_be_saved(corpora, tmp_path, monkeypatch):
    monkeypatch.setattr(engine.Fit, "saved", lambda self: pytest.fail("No checkpoint is due yet."))
    assert len(fit("lda", corpora["words"], 2, engine=SVI(6), chains=1, checkpoints=tmp_path).trace) == 6


@pytest.mark.parametrize("started", [False, True])
def test_simulating_leaves_the_seed_of_the_gpu_as_it_was(card, monkeypatch, started):
    card.seed = 5
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: started)
    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda device: card.seed)
    for name in ("set_rng_state", "manual_seed", "manual_seed_all"):
        monkeypatch.setattr(torch.cuda, name, lambda seed, device=None: setattr(card, "seed", seed))
    simulate("lda", blank_corpus("words", reviews=2, length=2, terms=3), 2, seed=1)
    assert card.seed == 5


@pytest.mark.cuda
@pytest.mark.parametrize(
    ("name", "compiled"), [*((name, False) for name in PROGRAMS), ("jst", True), ("asum", True)]
)
def test_cuda_agrees_with_the_cpu(corpora, name, compiled):
    corpus, settings = corpora[get_model(name).unit], SVI(passes=4, batch=1_000)
    cpu = fit(name, corpus, 3, engine=settings, chains=2)
    cuda = fit(name, corpus, 3, engine=replace(settings, compile=compiled), chains=2, device="cuda")
    np.testing.assert_allclose(cuda.trace, cpu.trace, rtol=2e-2)
    assert held_out_perplexity(cuda, corpus) == pytest.approx(held_out_perplexity(cpu, corpus), rel=3e-2)
    assert (cuda.draws["units"].sum(set(cuda.draws["units"].dims[2:])) == len(corpus)).all()


@pytest.mark.cuda
@pytest.mark.parametrize("name", PROGRAMS)
def test_cuda_itself_sees_no_wait_in_a_pass(corpora, name):
    fitting = engine.Fit(SVI(device="cuda"), request_for(name, corpora[get_model(name).unit]))
    torch.cuda.set_sync_debug_mode("error")
    try:
        scores = fitting.go_through(2)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert scores.isfinite().all()


@pytest.mark.cuda
def test_pyro_on_cuda_agrees_with_the_cpu(corpora):
    corpus, settings = corpora["opinions"], PyroSVI(steps=100, start_passes=20)
    cpu, cuda = (fit(WALK, corpus, 3, engine=settings, chains=1, device=each) for each in ("cpu", "cuda"))
    assert held_out_perplexity(cuda, corpus) == pytest.approx(held_out_perplexity(cpu, corpus), rel=0.05)
