"""Independent tasks, on local cores or on a Dask cluster."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from math import log2
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from topicmood.support.cluster import connected, run_on_cluster
from topicmood.support.progress import progress_bar
from topicmood.support.user_code import pack
from topicmood.support.workers import allotted, cores, run_cell, start_locally, unpack

__all__ = ["cores", "run_tasks", "text_runner", "use_cluster"]

#: A job gets its first worker process once it has lasted this long; their number doubles each time again.
SECONDS_ALONE = 1.0
# A worker whose parent was killed ends by itself after this long.
_SECONDS_IDLE = 30
# Each holds a dictionary of its own, a few hundred megabytes.
_MOST_TEXT_PROCESSES = 6
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")}
_JOB, _HELPER = "job", "topicmood-helper"


def run_tasks(
    function: Callable[[Any, Any], Any],
    cells: Sequence[Any],
    shared: Any,
    *,
    scheduler: str | None = None,
    device: str = "cpu",
    workers: int | None = None,
    progress: str | None = None,
    finished: Callable[[int, Any], None] | None = None,
) -> list[Any]:
    """`function(shared, cell)` for every cell, in order. `shared` goes to each worker once.

    Args:
        scheduler: The address of a Dask cluster. Without one, this process starts on the cells at once, and
            workers on the other cores join in if the job lasts.
        device: With "cuda", each Dask worker takes a GPU of its own; local cells run one at a time.
        workers: At most this many local processes, this one included.
        progress: The title of a progress bar.
        finished: Called in this process with each cell's position and result, as soon as it is there.
    """
    results: dict[int, Any] = {}
    job, recording = partial(function, shared), threading.Lock()
    with progress_bar(bool(progress), progress or "", len(cells), "task") as bar:

        def record(position: int, result: Any) -> None:
            with recording:
                if finished:
                    finished(position, result)
                results[position] = result
                bar.update()

        if scheduler and cells:
            run_on_cluster(scheduler, job, cells, record, uses_gpu=device == "cuda")
        else:
            processes = min(cores(), len(cells), workers or len(cells)) if device == "cpu" else 1
            _run_locally(job, cells, record, max(processes, 1))
            # A cell that failed in a worker, or died with it, gives its result or its true error here.
            for position in sorted(set(range(len(cells))) - set(results)):
                with _as_in_a_worker(cores()):
                    record(position, job(cells[position]))
    return [results[position] for position in range(len(cells))]


def text_runner(scheduler: str | None, progress: bool) -> Callable[..., list[Any]]:
    """What `build_corpus` takes as `run`."""
    title = "Cutting text" if progress else None
    return partial(run_tasks, scheduler=scheduler, workers=_MOST_TEXT_PROCESSES, progress=title)


@contextmanager
def use_cluster(scheduler: str | None) -> Iterator[None]:
    """Inside, joblib, and so scikit-learn, runs on this Dask cluster or, with None, on local cores."""
    if not scheduler:
        with joblib.parallel_config(n_jobs=cores()):
            yield
        return
    with connected(scheduler) as client, joblib.parallel_config("dask", n_jobs=-1, client=client):
        yield


def _run_locally(job: Callable, cells: Sequence, record: Callable[[int, Any], None], processes: int) -> None:
    """This process and its workers take cells from one queue, a worker only once it has done its imports.

    joblib.Parallel would leave this process idle for the seconds that those take, on every call.
    """
    waiting, share = deque(range(len(cells))), cores() // processes
    over, pools, earlier_threads = threading.Event(), [], set(threading.enumerate())
    busy = {number: threading.Lock() for number in range(1, processes)}

    def drain(run: Callable[[Any], Any]) -> None:
        while True:
            try:
                position = waiting.popleft()
            except IndexError:
                return
            record(position, run(cells[position]))

    def help_out(number: int, packed: bytes) -> None:
        over.wait(SECONDS_ALONE * log2(2 * number))
        with suppress(Exception):
            with busy[number]:
                if not waiting:
                    return
                pool = ProcessPoolExecutor(
                    1,
                    timeout=_SECONDS_IDLE,
                    initializer=start_locally,
                    initargs=(_JOB, packed),
                    env=_ONE_THREAD,
                )
                pools.append(pool)
            pool.submit(unpack, _JOB).result()
            with busy[number]:
                drain(lambda cell: pool.submit(run_cell, _JOB, pack(cell), share).result())

    try:
        with suppress(Exception):  # What cannot be pickled can still run here.
            packed = pack(job) if busy else b""
            for number in busy:
                threading.Thread(target=help_out, args=(number, packed), name=_HELPER, daemon=True).start()
        with _as_in_a_worker(share):
            drain(job)
        for lock in busy.values():
            with lock:
                pass
    finally:
        waiting.clear()
        over.set()
        for pool in pools:
            pool.shutdown(kill_workers=True)
        # These free a pool's semaphores as they end. Cut off by Python's exit, they make loky warn of a leak.
        for thread in set(threading.enumerate()) - earlier_threads:
            if thread.name in (_HELPER, "QueueFeederThread"):
                thread.join(timeout=1)


@contextmanager
def _as_in_a_worker(share: int) -> Iterator[None]:
    """With more threads here than there, sums would round differently."""
    with threadpool_limits(1), allotted(share):
        yield
