"""Where SVI runs."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import torch

from topicmood.inference.engines.protocol import Request, Run
from topicmood.inference.structure.batches import one_thread
from topicmood.support.errors import InputError
from topicmood.support.tasks import run_tasks


def check_device(device: str, *, here: bool = True) -> None:
    """Refuse a device that is unknown or, if the work is to be done `here`, absent."""
    if not (named := re.fullmatch(r"cpu|cuda(?::(0|[1-9]\d*))?", device)):
        raise InputError(f"`device` must be cpu, cuda or cuda:N, not {device!r}.")
    if device == "cpu" or not here:
        return
    if not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise InputError(
            f'`device="{device}"` needs an NVIDIA GPU, and the installed torch {cause}; use `device="cpu"`.'
        )
    if int(named[1] or 0) >= torch.cuda.device_count():
        raise InputError(f"There is no {device}; the last GPU is cuda:{torch.cuda.device_count() - 1}.")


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
    except torch.cuda.OutOfMemoryError as error:
        raise InputError("The GPU is out of memory; choose fewer `chains` or `topics`.") from error
