"""Where SVI runs."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map_only

from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.structure.batches import one_thread
from topicmood.support.errors import InputError
from topicmood.support.tasks import run_tasks

#: The most that one fit may take of the host's memory.
HOST_BYTES = 16 * 2**30
_IN_PLACE = "[a-z].*_|__setitem__|__i(add|sub|mul|truediv)__"


def check_device(device: str, *, here: bool = True) -> None:
    """Refuse a device that is unknown or, if the work is to be done `here`, absent."""
    if not (named := re.fullmatch(r"cpu|cuda(?::(0|[1-9]\d*))?", device)):
        raise InputError(f"`device` must be cpu, cuda or cuda:N, not {device!r}.")
    if device == "cpu" or not here:
        return
    # Torch tells of a driver that is too old only by a warning.
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        available = torch.cuda.is_available()
    if not available:
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        if complaints:
            cause = f"cannot start CUDA ({' '.join(str(complaints[0].message).split())})"
        raise InputError(
            f'`device="{device}"` needs an NVIDIA GPU, and the installed torch {cause}; use `device="cpu"`.'
        )
    if int(named[1] or 0) >= torch.cuda.device_count():
        raise InputError(f"There is no {device}; the last GPU is cuda:{torch.cuda.device_count() - 1}.")


def room_on(device: str) -> int:
    """In bytes."""
    return torch.cuda.get_device_properties(device).total_memory if device.startswith("cuda") else HOST_BYTES


def check_room(device: str, needed: int) -> None:
    if needed > (room := room_on(device)):
        raise InputError(
            f"SVI's tables would take {needed / 2**30:.0f} GB, over the {room / 2**30:.0f} of {device}. "
            "Choose fewer `chains` or `topics`, or a higher `min_count`."
        )


@contextmanager
def programs_on(device: str) -> Iterator[None]:
    """What a program makes inside lands on the device, and what it made on import follows when used."""
    if device == "cpu":
        yield
        return
    with torch.device(device), _Following():
        yield


class _Following(TorchFunctionMode):
    """Copies the host's tensors to the device where an operation would mix the two."""

    def __torch_function__(self, function: Any, types: Any, args: tuple = (), kwargs: Any = None) -> Any:
        tensors = [each for each in tree_leaves((args, kwargs)) if torch.is_tensor(each)]
        there = next((each.device for each in tensors if not each.is_cpu), None)
        if there is not None and any(each.is_cpu for each in tensors):
            # A copy of a tensor that is being changed would lose the change.
            kept = args[0] if re.fullmatch(_IN_PLACE, function.__name__) else None
            args, kwargs = tree_map_only(
                torch.Tensor, lambda each: each if each is kept else each.to(there), (args, kwargs)
            )
        return function(*args, **(kwargs or {}))


def run_on(
    device: str, job: Callable[[Request, Any], list[Run]], settings: Any, request: Request
) -> list[Run]:
    """`job(request, settings)`, here or, with all its restarts, on one worker of the request's cluster."""
    if request.scheduler:
        remote = replace(request, scheduler=None, checkpoints=None, progress=False)
        task = partial(run_on, device, job, settings)
        return run_tasks(
            lambda shared, _: task(shared), [0], remote, scheduler=request.scheduler, device=device
        )[0]
    check_device(device)
    try:
        with one_thread():
            return job(request, settings)
    except RuntimeError as error:
        # Torch's allocator has an error of its own for this; the driver and cuBLAS say it only in words.
        if not re.search("CUDA.* out of memory|CUBLAS_STATUS_ALLOC_FAILED", str(error)):
            raise
        raise InputError("The GPU is out of memory; choose fewer `chains` or `topics`.") from error
