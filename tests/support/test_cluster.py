"""Against a real cluster of separate processes, which these tests start on loopback."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import joblib
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from topicmood import Gibbs, InputError, analyze, fit, load_corpus, run_grid, use_cluster
from topicmood.inference.measures import training_perplexity
from topicmood.models import get_model
from topicmood.preprocessing.corpus import building
from topicmood.support import cluster as clusters
from topicmood.support import workers
from topicmood.support.tasks import cores, run_tasks

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.xdist_group("cluster")

SHORT = Gibbs(warmup=20, draws=5, thin=1)
VARIANT = """
import pyro
from own_priors import flat
from topicmood.models import Bag, Row, Table, Words

def by_item(corpus: Words, topics: int, alpha: float = 0.5):
    theta = pyro.sample("theta", Table(alpha, corpus.size("item"), topics))
    phi = pyro.sample("phi", Table(flat(), topics, corpus.size("term")))
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["item"]))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], {}
        self.address = self._start()

    def _start(self, *scheduler):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [sys.executable, Path(__file__).with_name("dask_node.py"), *scheduler],
                cwd=self.folder,
                env=os.environ | {"OMP_NUM_THREADS": "1"},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.processes.append(process)
        with process.stdout:
            address = process.stdout.readline().strip()
        assert address.startswith("tcp://127.0.0.1:"), (self.folder / "log").read_text()
        return address

    def add_worker(self):
        address = self._start(self.address)
        self.workers[address] = self.processes[-1]

    def client(self):
        return distributed.Client(self.address, set_as_default=False)

    @contextmanager
    def losing_a_worker(self):
        """The newest worker is killed as it finishes its first task, before it can report."""

        class Fatal(distributed.WorkerPlugin):
            def transition(self, key, start, finish, **details):
                if (start, finish) == ("executing", "memory"):
                    os.kill(os.getpid(), signal.SIGKILL)

        address, victim = self.workers.popitem()
        with self.client() as client:
            client.run(lambda dask_worker: dask_worker.plugins.update(fatal=Fatal()), workers=[address])
        yield
        assert victim.wait(30) == -signal.SIGKILL

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.stop()


@pytest.fixture
def cluster(running):
    while len(running.workers) < 2:
        running.add_worker()
    return running


@pytest.fixture(scope="module")
def reviews(sample):
    return sample.iloc[::10]


@pytest.fixture
def variant(tmp_path, monkeypatch):
    """A variant and a module beside it, both deleted once loaded, so that no worker can read them."""
    files = {tmp_path / "mine.py": VARIANT, tmp_path / "own_priors.py": "def flat():\n    return 0.05\n"}
    for path, text in files.items():
        path.write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    model = get_model(f"{tmp_path / 'mine.py'}:by_item")
    for path in files:
        path.unlink()
    yield model
    del sys.modules["own_priors"]


def assert_same_fit(one, other):
    np.testing.assert_array_equal(one.cells, other.cells)
    xr.testing.assert_identical(one.draws, other.draws)


def test_tasks_spread_over_the_workers_and_each_unpacks_the_shared_value_once(cluster, tmp_path):
    def arrive(folder):
        with (folder / str(os.getpid())).open("a") as file:
            file.write("x")
        return 100

    class Shared:
        def __reduce__(self):
            return arrive, (tmp_path,)

    def task(shared, argument):
        return shared + argument, os.getpid(), cores()

    # More tasks than are ever in flight.
    values, processes, shares = zip(
        *run_tasks(task, range(150), Shared(), scheduler=cluster.address), strict=True
    )
    assert values == tuple(range(100, 250))
    assert set(processes) == {worker.pid for worker in cluster.workers.values()}
    assert set(shares) == {1}
    assert [file.read_text() for file in tmp_path.iterdir()] == ["x", "x"]


def test_a_failed_job_gives_its_own_error_and_leaves_nothing_on_the_workers(cluster):
    def task(shared, argument):
        raise InputError("Too few reviews.")

    class Orphan(distributed.WorkerPlugin):
        pass

    with cluster.client() as client:
        client.register_plugin(Orphan(), name="topicmood-a-killed-client")
        with pytest.raises(InputError, match="Too few reviews"):
            run_tasks(task, range(4), "corpus", scheduler=cluster.address)
        assert list(client.run(lambda: len(workers._jobs)).values()) == [0, 0]
        plugins = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.worker_plugins))
    assert not [name for name in plugins if name.startswith("topicmood")]


def test_workers_of_one_host_take_different_gpus(cluster):
    """The GPUs are mocks: this shows which number each worker asks torch for."""

    def pretend(dask_worker):
        import torch

        dask_worker.pretence = mock.patch.multiple(
            torch.cuda, device_count=lambda: 2, device=mock.MagicMock()
        )
        dask_worker.pretence.start()

    def task(shared, argument):
        import torch

        return os.getpid(), torch.cuda.device.call_args.args[0]

    with cluster.client() as client:
        client.run(pretend)
        taken = set(run_tasks(task, range(8), None, scheduler=cluster.address, device="cuda"))
        client.run(lambda dask_worker: dask_worker.pretence.stop())
    assert sorted(gpu for _, gpu in taken) == [0, 1]


def test_workers_are_numbered_among_those_that_see_the_same_gpus():
    seen = {"tcp://a:2": None, "tcp://a:1": None, "tcp://b:1": None, "tcp://c:1": "0,1", "tcp://c:2": "1,0"}
    assert clusters.places(seen) == dict.fromkeys(seen, 0) | {"tcp://a:2": 1}


def test_joblib_runs_on_the_cluster(cluster):
    with use_cluster(cluster.address):
        processes = joblib.Parallel()(joblib.delayed(os.getpid)() for _ in range(6))
    assert set(processes) <= {worker.pid for worker in cluster.workers.values()}


def test_a_fit_equals_the_local_one_though_a_worker_is_killed(cluster, reviews, variant):
    corpus = load_corpus(reviews, "words")
    local = fit(variant, corpus, 4, engine=SHORT, seed=3)
    assert_same_fit(local, fit(variant, corpus, 4, engine=SHORT, seed=3, scheduler=cluster.address))
    with cluster.losing_a_worker():
        assert_same_fit(local, fit(variant, corpus, 4, engine=SHORT, seed=3, scheduler=cluster.address))


def test_a_variational_fit_equals_the_local_one(cluster, reviews, variant):
    corpus, options = load_corpus(reviews, "words"), {"engine": "svi", "chains": 2, "seed": 3}
    assert_same_fit(
        fit(variant, corpus, 4, **options), fit(variant, corpus, 4, scheduler=cluster.address, **options)
    )


def test_an_analysis_equals_the_local_one_though_a_worker_is_killed(cluster, reviews, monkeypatch):
    monkeypatch.setattr(building, "_REVIEWS_A_SHARD", 50)
    options = {"topics": 6, "engine": SHORT, "chains": 2, "dictionary": ["配面包"], "progress": False}
    local = analyze(reviews, **options)
    with cluster.losing_a_worker():
        remote = analyze(reviews, scheduler=cluster.address, **options)
    assert_same_fit(local.model.posterior, remote.model.posterior)
    pd.testing.assert_frame_equal(local.opinions, remote.opinions, check_exact=True)


def test_a_grid_equals_the_local_one_though_a_worker_is_killed(cluster, reviews, variant, tmp_path):
    def grid(**options):
        measures = {"perplexity": training_perplexity, "units": lambda posterior, corpus: len(corpus)}
        settings = {"alpha": [0.1, 1.0]}
        return run_grid(
            reviews, ["tsem", variant], [2, 3], settings=settings, measures=measures, engine=SHORT, **options
        )

    local = grid()
    with cluster.losing_a_worker():
        remote = grid(scheduler=cluster.address, folder=tmp_path / "cells")
    pd.testing.assert_frame_equal(local, remote, check_exact=True)
    assert len(list((tmp_path / "cells").iterdir())) == len(local) == 8


def test_an_experiment_s_own_modules_travel(cluster, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "experiments")
    from tsem_pairs import main

    for name, options in {"here": [], "there": ["--scheduler", cluster.address]}.items():
        main(["--quick", "--seeds", "1", "--out", str(tmp_path / name), *options], standalone_mode=False)
    assert (tmp_path / "here/tsem_pairs.csv").read_bytes() == (tmp_path / "there/tsem_pairs.csv").read_bytes()


def test_a_worker_with_another_version_is_named(running, monkeypatch):
    if not running.workers:
        running.add_worker()
    real, here = clusters.version, os.getpid()
    monkeypatch.setattr(clusters, "version", lambda name: "99.0" if os.getpid() == here else real(name))
    with pytest.raises(InputError, match=r"The worker tcp://.* has topicmood .* needs topicmood 99\.0"):
        run_tasks(pow, [1], 2, scheduler=running.address)


def test_a_cluster_without_workers_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "SECONDS_FOR_A_WORKER", 0.2)
    empty = Cluster(tmp_path)
    try:
        with pytest.raises(InputError, match="no workers"):
            run_tasks(pow, [1], 2, scheduler=empty.address)
    finally:
        empty.stop()


@pytest.mark.parametrize("listens", [False, True])
def test_a_port_that_is_no_scheduler_says_so(listens, monkeypatch):
    monkeypatch.setattr(clusters, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        with pytest.raises(InputError, match="No Dask scheduler answers at"):
            run_tasks(pow, [1], 2, scheduler=f"127.0.0.1:{ours.getsockname()[1]}")


@pytest.mark.parametrize("address", ["http://127.0.0.1:port", "127.0.0.1"])
def test_a_malformed_address_says_so(address):
    with pytest.raises(InputError, match="No Dask scheduler answers at"):
        run_tasks(pow, [1], 2, scheduler=address)


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"topicmood\[cluster\]"):
        run_tasks(pow, [1], 2, scheduler="tcp://127.0.0.1:port")
