"""Independent tasks, on local cores or on a Dask cluster."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from time import monotonic
from typing import Any
from uuid import uuid4

import joblib
from threadpoolctl import threadpool_limits

from topicmood.support.cluster import connected, run_on_cluster
from topicmood.support.progress import progress_bar
from topicmood.support.user_code import pack
from topicmood.support.workers import allotted, cores, run_task, start_locally

__all__ = ["cores", "run_tasks", "text_runner", "use_cluster"]

#: How often a job is looked at, and how long its waiting tasks must be expected to take to get workers.
SECONDS_ALONE, SECONDS_WORTH_SHARING = 1.5, 5.0
# A worker ends by itself this long after its last task, and so frees its copy of the job.
_SECONDS_IDLE = 5
# Each holds a dictionary of its own, a few hundred megabytes.
_MOST_TEXT_PROCESSES = 6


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
    """`function(shared, cell)` for each of the `cells`, in order. `shared` goes to each worker once.

    Args:
        scheduler: The address of a Dask cluster. Without one, this process starts on the tasks at once, and
            hands the rest to local workers if the job lasts.
        device: With "cuda", each Dask worker takes a GPU of its own.
        workers: At most this many local workers; by default one for each core, and on a GPU one in all.
        progress: The title of a progress bar.
        finished: Called in this process with each task's position and result, as soon as it is there.
    """
    results: dict[int, Any] = {}
    job = partial(function, shared)
    with progress_bar(bool(progress), progress or "", len(cells), "task") as bar:

        def record(position: int, result: Any) -> None:
            if finished:
                finished(position, result)
            results[position] = result
            bar.update()

        if scheduler and cells:
            run_on_cluster(scheduler, job, cells, record, uses_gpu=device == "cuda")
        elif (processes := min(cores(), len(cells), workers or (len(cells) if device == "cpu" else 1))) > 1:
            _run_locally(job, cells, record, processes)
        # A task that failed in a worker, or died with it, gives its result or its true error here too.
        with _as_in_a_worker(cores()):
            for position in sorted(set(range(len(cells))) - set(results)):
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


def _run_locally(
    job: Callable, arguments: Sequence, record: Callable[[int, Any], None], processes: int
) -> None:
    """Works through the tasks here, and hands the rest to joblib once that is worth its workers' imports.

    Whatever a worker fails at or dies with is left unrecorded.
    """
    try:
        packed = pack(job)
    except Exception:  # What cannot be pickled can still run here.
        return
    waiting, share = deque(range(len(arguments))), cores() // processes
    began, over = monotonic(), threading.Event()

    def watch() -> Generator[tuple[int, Any], None, None] | None:
        # From a thread, since the first task alone may take minutes.
        while not over.wait(SECONDS_ALONE):
            pace = (monotonic() - began) / max(len(arguments) - len(waiting), 1)
            if pace * len(waiting) > SECONDS_WORTH_SHARING:
                with suppress(Exception):
                    return _in_workers(
                        packed, {at: arguments[at] for at in _taken(waiting)}, processes, share
                    )
        return None

    with ThreadPoolExecutor(1) as watcher:
        handed_over = watcher.submit(watch)
        try:
            # joblib has one pool of processes, which a task's own use of joblib would take from the job.
            with _as_in_a_worker(share), joblib.parallel_config("threading", n_jobs=1):
                for position in _taken(waiting):
                    record(position, job(arguments[position]))
            over.set()
            while (arriving := handed_over.result()) and (done := _next_or_none(arriving)):
                record(*done)
        except BaseException as error:
            over.set()
            if arriving := handed_over.result():
                arriving.throw(error)  # This makes joblib end its workers.
            raise


def _in_workers(
    job: bytes, arguments: dict[int, Any], processes: int, share: int
) -> Generator[tuple[int, Any], None, None]:
    """Starts the tasks at once. Each position comes with its result, as soon as that is there."""
    name = uuid4().hex  # Or joblib would reuse workers that hold an equal job, as earlier tasks left it.
    with joblib.parallel_config(
        "loky",
        inner_max_num_threads=1,
        idle_worker_timeout=_SECONDS_IDLE,
        initializer=start_locally,
        initargs=(name, job),
    ):
        parallel = joblib.Parallel(processes, return_as="generator_unordered", batch_size=1)
        return parallel(
            joblib.delayed(run_task)(name, at, pack(each), share) for at, each in arguments.items()
        )


def _taken(waiting: deque[int]) -> Iterator[int]:
    """Empties a queue that another thread may be emptying too."""
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


def _next_or_none(arriving: Iterator[tuple[int, Any]]) -> tuple[int, Any] | None:
    with suppress(Exception):
        return next(arriving)
    return None


@contextmanager
def _as_in_a_worker(share: int) -> Iterator[None]:
    """With more threads here than there, sums would round differently."""
    with threadpool_limits(1), allotted(share):
        yield
