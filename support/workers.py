"""What runs in a worker process. It lives here so that a worker that only cuts text never imports torch."""

import pickle
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import joblib
from joblib.externals.loky import process_executor

_cores: ContextVar[int | None] = ContextVar("cores", default=None)
_jobs: dict[str, Any] = {}
_unpacking = threading.Lock()


def cores() -> int:
    """The cores that the caller may keep busy: all of them or, inside a task, that task's share."""
    return _cores.get() or joblib.cpu_count()


@contextmanager
def allotted(share: int) -> Iterator[None]:
    token = _cores.set(share)
    try:
        yield
    finally:
        _cores.reset(token)


def hold(name: str, job: bytes) -> None:
    _jobs[name] = job


def release(name: str) -> None:
    _jobs.pop(name, None)


def unpack(name: str) -> None:
    """Done once, so that what the job caches, such as a dictionary, serves all of its cells."""
    with _unpacking:
        if isinstance(_jobs[name], bytes):
            _jobs[name] = pickle.loads(_jobs[name])


def run_cell(name: str, cell: bytes, share: int = 1) -> Any:
    unpack(name)
    with allotted(share):
        return _jobs[name](pickle.loads(cell))


def start_locally(name: str, job: bytes) -> None:
    # Ctrl-C reaches the whole process group, and the parent ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # loky takes 300 MB of growth for a leak, and would restart a worker that has just loaded a large job.
    process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")
    hold(name, job)
