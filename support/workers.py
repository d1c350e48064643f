"""What runs in a worker process. It lives here so that a worker that only cuts text never imports torch."""

import pickle
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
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


def start_locally(name: str, job: bytes) -> None:
    # Ctrl-C reaches the whole process group, and the parent ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    hold(name, job)


def run_task(name: str, position: int, argument: bytes, share: int = 1) -> tuple[int, Any]:
    """The job is unpacked once, so that what it caches, such as a dictionary, serves all of its tasks."""
    with _unpacking:
        if isinstance(_jobs[name], bytes):
            _jobs[name] = pickle.loads(_jobs[name])
    with allotted(share):
        return position, _jobs[name](pickle.loads(argument))
