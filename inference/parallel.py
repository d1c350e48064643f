"""Independent tasks, on local cores or on a Dask cluster."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from math import log2
from typing import Any

import joblib
import torch
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from topicmood.inference.cluster import connected, run_on_cluster
from topicmood.inference.packing import pack
from topicmood.inference.progress import progress_bar
from topicmood.preprocessing.building import Runner
from topicmood.preprocessing.workers import allotted, cores, run_cell, start_locally, unpack

__all__ = ["cores", "run_tasks", "text_runner", "use_cluster"]

#: A job gets its first worker process once it has lasted this long; their number doubles each time again.
SECONDS_ALONE = 1.0
# A worker whose parent was killed ends by itself after this long.
_SECONDS_IDLE = 30
# Each holds a dictionary of its own, a few hundred megabytes.
_MOST_TEXT_PROCESSES = 6
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")}
_JOB = "job"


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
        device: With "cuda", each worker's "cuda" is a GPU of its own.
        workers: At most this many local processes, this one included.
        progress: The title of a progress bar.
        finished: Called in this process with each cell's position and result, as soon as it is there.
    """
    results: dict[int, Any] = {}
    job, uses_gpu, recording = partial(function, shared), device.startswith("cuda"), threading.Lock()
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
            # A numbered device, such as cuda:1, is one GPU.
            limit = (torch.cuda.device_count() if device == "cuda" else 1) if uses_gpu else len(cells)
            processes = max(1, min(cores(), len(cells), limit, workers or limit))
            _Crew(job, cells, record, processes, uses_gpu=device == "cuda").run()
    return [results[position] for position in range(len(cells))]


def text_runner(scheduler: str | None, progress: bool) -> Runner:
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


class _Crew:
    """This process and its helpers, which all take cells from one queue.

    A helper takes its first cell only once it has done its imports, so no cell waits for a process to start.
    """

    def __init__(
        self, job: Callable, cells: Sequence, record: Callable, processes: int, *, uses_gpu: bool
    ) -> None:
        self.job, self.cells, self.record, self.processes = job, cells, record, processes
        self.uses_gpu, self.share = uses_gpu, cores() // processes
        self.waiting = deque(range(len(cells)))
        self.pools: list[ProcessPoolExecutor] = []
        self.away, self.over, self.changed = 0, False, threading.Condition()

    def run(self) -> None:
        try:
            # What cannot be pickled can still run here.
            with suppress(Exception):
                packed = pack(self.job) if self.processes > 1 else b""
                for number in range(1, self.processes):
                    threading.Thread(target=self._help, args=(number, packed), daemon=True).start()
            # One thread here as in the workers, or sums would round differently.
            with threadpool_limits(1), allotted(self.share, 0 if self.uses_gpu else None):
                while (position := self._next_here()) is not None:
                    self.record(position, self.job(self.cells[position]))
        finally:
            with self.changed:
                self.over = True
                self.changed.notify_all()
            for pool in self.pools:
                pool.shutdown(kill_workers=True)

    def _next_here(self) -> int | None:
        with self.changed:
            self.changed.wait_for(lambda: self.waiting or not self.away)
            return self.waiting.popleft() if self.waiting else None

    def _help(self, number: int, packed: bytes) -> None:
        # Whatever fails in a worker, its death included, is left to this process, which gives the true error.
        with suppress(Exception):
            with self.changed:
                if self.changed.wait_for(
                    lambda: self.over or not self.waiting, SECONDS_ALONE * log2(2 * number)
                ):
                    return
                pool = ProcessPoolExecutor(
                    1,
                    timeout=_SECONDS_IDLE,
                    initializer=start_locally,
                    initargs=(_JOB, packed),
                    env=_ONE_THREAD,
                )
                self.pools.append(pool)
            pool.submit(unpack, _JOB).result()
            while self._run_one_in(pool, number if self.uses_gpu else None):
                pass

    def _run_one_in(self, pool: ProcessPoolExecutor, gpu: int | None) -> bool:
        with self.changed:
            if self.over or not self.waiting:
                return False
            position = self.waiting.popleft()
            self.away += 1
        try:
            cell = pack(self.cells[position])
            self.record(position, pool.submit(run_cell, _JOB, cell, self.share, gpu).result())
        except BaseException:
            self.waiting.appendleft(position)
            raise
        finally:
            with self.changed:
                self.away -= 1
                self.changed.notify_all()
        return True
