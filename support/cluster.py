"""Tasks on a Dask cluster. Dask is optional, so it is imported only when a scheduler is named."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from itertools import islice
from typing import TYPE_CHECKING, Any

from topicmood.support import workers
from topicmood.support.errors import InputError
from topicmood.support.user_code import pack

if TYPE_CHECKING:
    from distributed import Client

SECONDS_TO_CONNECT = 5
SECONDS_FOR_A_WORKER = 30
_LEAST_IN_FLIGHT = 64
_PREFIX = "topicmood-"


@contextmanager
def connected(scheduler: str) -> Iterator["Client"]:
    """A client of a cluster that has a worker, and whose workers run what this process runs."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask; install topicmood with its extra, topicmood[cluster]."
        ) from None

    class Impatient(Client):
        """Dask's own timeout leaves out the handshake, so a port that stays silent would hang it."""

        def start(self, **options: Any) -> None:
            super().start(callback_timeout=2 * SECONDS_TO_CONNECT, **options)

    try:
        client = Impatient(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}; give the address that `dask scheduler` prints, "
            "such as tcp://HOST:8786."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError(
                f"The scheduler has no workers; start some with `dask worker {scheduler}`."
            ) from None
        _check_versions(client)
        yield client


def run_on_cluster(
    scheduler: str, job: Callable, arguments: Sequence, record: Callable[[int, Any], None], *, uses_gpu: bool
) -> None:
    """Calls `record(position, job(argument))` for every argument. Dask reruns what a lost worker had."""
    if uses_gpu:
        job = partial(_on_own_gpu, job)
    with connected(scheduler) as client, _held_by_workers(client, pack(job)) as name:
        from distributed import KilledWorker, as_completed

        submitted = (
            client.submit(
                workers.run_task, name, position, pack(argument), key=(name, position), priority=-position
            )
            for position, argument in enumerate(arguments)
        )
        # A window of tasks at a time, so that the scheduler never holds a large input whole.
        window = max(_LEAST_IN_FLIGHT, 2 * sum(client.nthreads().values()))
        arriving = as_completed(islice(submitted, window), loop=client.loop)
        for future in arriving:
            try:
                record(*future.result())
            except KilledWorker as error:
                raise InputError(
                    "One task ended every worker that tried it; see their logs, and give them more memory."
                ) from error
            future.release()
            arriving.update(islice(submitted, 1))


def _on_own_gpu(job: Callable, argument: Any) -> Any:
    import torch
    from distributed import get_client, get_worker

    if (count := torch.cuda.device_count()) < 2:
        return job(argument)
    seen = get_client().run(os.getenv, "CUDA_VISIBLE_DEVICES", on_error="ignore")
    with torch.cuda.device(places(seen).get(get_worker().address, 0) % count):
        return job(argument)


def places(gpus_seen: dict[str, str | None]) -> dict[str, int]:
    """Numbers the workers, by address, apart for each host and each value of CUDA_VISIBLE_DEVICES."""
    taken: Counter[tuple[str, str | None]] = Counter()
    numbers = {}
    for address, gpus in sorted(gpus_seen.items()):
        group = (address.rpartition(":")[0], gpus)
        numbers[address] = taken[group]
        taken[group] += 1
    return numbers


def _check_versions(client: "Client") -> None:
    # Nested functions are pickled by value, so this runs where topicmood is missing too.
    def installed() -> str:
        python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
        try:
            return f"topicmood {version('topicmood')} on {python}"
        except ImportError:
            return f"no topicmood on {python}"

    for address, found in client.run(installed, on_error="ignore").items():
        if found != installed():
            raise InputError(f"The worker {address} has {found}; it needs {installed()}.")


@contextmanager
def _held_by_workers(client: "Client", job: bytes) -> Iterator[str]:
    """A plugin reaches every worker once, even one that joins later; scattered data dies with its workers."""
    from distributed import WorkerPlugin

    name = _PREFIX + client.id

    class Holder(WorkerPlugin):
        def __init__(self, job: bytes) -> None:
            self.job = job

        def setup(self, worker: object) -> None:
            workers.hold(name, self.job)
            self.job = b""

        def teardown(self, worker: object) -> None:
            workers.release(name)

    def left_by_killed_clients(dask_scheduler: Any) -> list[str]:
        ours = [each for each in dask_scheduler.worker_plugins if each.startswith(_PREFIX)]
        return [each for each in ours if each.removeprefix(_PREFIX) not in dask_scheduler.clients]

    def unregister(plugin: str) -> None:
        with suppress(OSError, ValueError, KeyError):
            client.unregister_worker_plugin(plugin)

    for plugin in client.run_on_scheduler(left_by_killed_clients):
        unregister(plugin)
    try:
        try:
            client.register_plugin(Holder(job), name=name)
        except OSError:  # A worker died just then.
            client.register_plugin(Holder(job), name=name)
        yield name
    finally:
        unregister(name)
