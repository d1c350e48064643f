import os
import signal
import subprocess
import sys
import threading
import time

import joblib
import pandas as pd
import pytest
import threadpoolctl
from hypothesis import given, settings
from hypothesis import strategies as st

from topicmood import InputError, use_cluster
from topicmood.preprocessing.corpus import building
from topicmood.preprocessing.loading import language_for, usable_reviews
from topicmood.support import tasks
from topicmood.support.tasks import cores, run_tasks, text_runner
from topicmood.support.user_code import pack


@pytest.fixture
def two_cores(monkeypatch):
    """Whatever the machine has; and the workers start almost at once."""
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    monkeypatch.setattr(tasks, "SECONDS_ALONE", 0.2)
    monkeypatch.setattr(tasks, "SECONDS_WORTH_SHARING", 0)


def with_a_worker(task, signal_file):
    """The task, made to wait in this process until a worker has begun one too."""
    here = os.getpid()

    def waiting(shared, argument):
        if os.getpid() != here:
            signal_file.touch()
        for _ in range(6000):
            if signal_file.exists():
                return task(shared, argument)
            time.sleep(0.01)
        raise TimeoutError("No worker came.")

    return waiting


@settings(max_examples=15)
@given(st.lists(st.integers()), st.integers())
def test_results_come_in_order(arguments, shared):
    assert run_tasks(lambda shared, argument: shared - argument, arguments, shared) == [
        shared - argument for argument in arguments
    ]


@pytest.mark.parametrize("patience", ["SECONDS_ALONE", "SECONDS_WORTH_SHARING"])
def test_a_small_job_starts_no_process(two_cores, monkeypatch, patience):
    started = []
    monkeypatch.setattr(tasks, patience, 600)
    monkeypatch.setattr(joblib, "Parallel", lambda *_, **__: started.append(1))
    assert run_tasks(lambda *_: time.sleep(0.01) or os.getpid(), range(50), None) == [os.getpid()] * 50
    assert not started


def test_each_process_keeps_to_its_share_of_the_cores(two_cores, tmp_path):
    def task(shared, argument):
        shared.append(argument)
        threads = {library["num_threads"] for library in threadpoolctl.threadpool_info()}
        return argument, os.getpid(), len(shared), cores(), threads | {1}

    arrived = {}
    results = run_tasks(with_a_worker(task, tmp_path / "came"), range(40), [], finished=arrived.__setitem__)
    table = pd.DataFrame(results, columns=["argument", "process", "seen", "cores", "threads"])
    assert list(table["argument"]) == list(range(40))
    assert arrived == dict(enumerate(results))
    assert set(table["cores"]) == {1} and all(threads == {1} for threads in table["threads"])
    # One copy of the shared value a process, not one a task.
    assert list(table["seen"]) == list(table.groupby("process").cumcount() + 1)
    assert set(table["process"]) > {os.getpid()}
    assert cores() == run_tasks(lambda *_: cores(), [0], None)[0] == 2


def test_the_task_of_a_killed_worker_is_done_again(two_cores, tmp_path):
    def task(here, argument):
        if os.getpid() != here:
            os.kill(os.getpid(), signal.SIGKILL)
        return argument * 2

    assert run_tasks(with_a_worker(task, tmp_path / "came"), range(4), os.getpid()) == [0, 2, 4, 6]


def test_an_error_in_a_worker_s_task_is_raised_as_it_is(two_cores, tmp_path):
    def task(shared, argument):
        if argument == 1:
            raise InputError("No such column.")

    with pytest.raises(InputError, match="No such column"):
        run_tasks(with_a_worker(task, tmp_path / "came"), range(2), None)


@pytest.mark.filterwarnings("error")
def test_an_interrupted_job_ends_its_workers(two_cores, tmp_path):
    def task(here, argument):
        if os.getpid() != here:
            (tmp_path / f"{os.getpid()}.worker").touch()
            time.sleep(600)
        while not any(tmp_path.glob("*.worker")):
            time.sleep(0.01)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_tasks(task, range(4), os.getpid())
    with pytest.raises(ProcessLookupError):
        os.kill(int(next(tmp_path.glob("*.worker")).stem), 0)


def test_a_task_may_use_joblib_itself(two_cores, tmp_path):
    def task(shared, argument):
        return sum(joblib.Parallel(2)(joblib.delayed(abs)(-n) for n in range(argument))), os.getpid()

    sums, processes = zip(*run_tasks(with_a_worker(task, tmp_path / "came"), range(1, 6), None), strict=True)
    assert sums == (0, 1, 3, 6, 10)
    assert os.getpid() not in processes[1:]


def test_what_cannot_be_pickled_runs_in_this_process(two_cores):
    assert run_tasks(lambda lock, argument: lock.locked() or argument, [1, 2], threading.Lock()) == [1, 2]


def test_a_worker_cuts_text_as_this_process_does_without_torch(two_cores, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(building, "_REVIEWS_A_SHARD", 100)
    reviews = usable_reviews(sample.head(400))
    language = language_for(reviews, dictionary=["配面包"])
    imported = []

    def run(function, arguments, shared):
        task = with_a_worker(lambda *both: (function(*both), "torch" in sys.modules), tmp_path / "came")
        shards, imported[:] = zip(*text_runner(None, False)(task, arguments, shared), strict=True)
        return shards

    alone = building.build_corpus(reviews, language, "opinions")
    helped = building.build_corpus(reviews, language, "opinions", run=run)
    assert not all(imported)
    pd.testing.assert_frame_equal(alone.passages, helped.passages)
    for name, bag in alone.bags.items():
        assert list(bag.vocabulary[bag.symbols]) == list(
            helped.bags[name].vocabulary[helped.bags[name].symbols]
        )


def test_a_shard_travels_without_the_rest_of_the_text(sample):
    texts = usable_reviews(sample).table["clean"]
    assert len(pack(texts.iloc[100:200])) < len(pack(texts)) / 20


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        """
import os, pathlib, time, joblib
from topicmood.support import tasks
joblib.cpu_count, tasks.SECONDS_ALONE, tasks.SECONDS_WORTH_SHARING = lambda: 2, 0.2, 0
print("started")

def task(here, argument):
    came = pathlib.Path("came")
    if os.getpid() != here:
        came.touch()
    while not came.exists():
        time.sleep(0.01)
    return os.getpid()

print(len(set(tasks.run_tasks(task, range(2), os.getpid()))))
"""
    )
    ran = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert (ran.stdout, ran.stderr) == ("started\n2\n", "")


def test_a_local_gpu_serves_one_task_at_a_time(two_cores):
    assert run_tasks(lambda *_: cores(), range(2), None, device="cuda") == [2, 2]


def test_without_a_cluster_joblib_gets_the_local_cores(two_cores):
    with use_cluster(None):
        assert joblib.effective_n_jobs(None) == 2
    assert joblib.effective_n_jobs(None) == 1
