"""What runs in a worker process. It lives here so that a worker that only cuts text never imports torch."""

import os
import pickle
import signal
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

import joblib

_cores: ContextVar[int | None] = ContextVar("cores", default=None)
_jobs: dict[str, Any] = {}
_unpacking = threading.Lock()


def cores() -> int:
    """The cores that the caller may keep busy: all of them or, inside a task, that task's share."""
    return _cores.get() or joblib.cpu_count()


@contextmanager
def allotted(share: int, gpu: int | None) -> Iterator[None]:
    """Inside, `cores()` is `share`, and the device "cuda" is the GPU of that number."""
    token = _cores.set(share)
    try:
        with nullcontext() if gpu is None else _gpu(gpu):
            yield
    finally:
        _cores.reset(token)


def _gpu(number: int) -> Any:
    import torch

    count = torch.cuda.device_count()
    return torch.cuda.device(number % count) if count > 1 else nullcontext()


def hold(name: str, job: bytes) -> None:
    _jobs[name] = job


def release(name: str) -> None:
    _jobs.pop(name, None)


def unpack(name: str) -> None:
    """Done once, so that what the job caches, such as a dictionary, serves all of its cells."""
    with _unpacking:
        if isinstance(_jobs[name], bytes):
            _jobs[name] = pickle.loads(_jobs[name])


def run_cell(name: str, cell: bytes, share: int, gpu: int | None) -> Any:
    unpack(name)
    job: Callable[[Any], Any] = _jobs[name]
    with allotted(share, gpu):
        return job(pickle.loads(cell))


def start_locally(name: str, job: bytes) -> None:
    # Ctrl-C reaches the whole process group, and the parent ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    hold(name, job)


def run_cell_on_cluster(name: str, cell: bytes, uses_gpu: bool) -> Any:
    return run_cell(name, cell, 1, _place_among_neighbours() if uses_gpu else None)


def _place_among_neighbours() -> int:
    """This Dask worker's number among those that see the same GPUs."""
    from distributed import get_client, get_worker

    worker = get_worker()
    seen = get_client().run(os.getenv, "CUDA_VISIBLE_DEVICES", on_error="ignore")
    return places(seen).get(worker.address, 0)


def places(gpus_seen: dict[str, str | None]) -> dict[str, int]:
    """Numbers the workers, by address, apart for each host and each value of CUDA_VISIBLE_DEVICES."""
    taken: Counter[tuple[str, str | None]] = Counter()
    numbers = {}
    for address, gpus in sorted(gpus_seen.items()):
        group = (address.rpartition(":")[0], gpus)
        numbers[address] = taken[group]
        taken[group] += 1
    return numbers
