"""Saving a chain's state now and then, so that a killed fit can go on."""

from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from topicmood.support.output import replacing
from topicmood.support.user_code import digest

SECONDS_BETWEEN = 30.0

_BETWEEN = "//"

#: Arrays by name, and further dicts of them.
State = dict[str, Any]


class Checkpoint:
    """One chain's file. Its name is a digest of the fit, so no other fit can pick it up."""

    def __init__(self, folder: Path | None, seed: int, fit: object) -> None:
        self.folder, self.seed, self.fit = folder, seed, fit
        self.last_saved, self.in_use = monotonic(), False

    @cached_property
    def path(self) -> Path:
        assert self.folder is not None
        return self.folder / f"chain-{self.seed}-{digest(self.fit)}.npz"

    def _exists(self) -> bool:
        # The digest reads the whole corpus, so look first whether it could be needed.
        return (
            self.folder is not None
            and any(self.folder.glob(f"chain-{self.seed}-*.npz"))
            and self.path.exists()
        )

    def load(self) -> State:
        """The saved state, or nothing."""
        if not self._exists():
            return {}
        self.in_use = True
        state: State = {}
        with np.load(self.path) as saved:
            for path, array in saved.items():
                *folders, name = path.split(_BETWEEN)
                reduce(lambda outer, folder: outer.setdefault(folder, {}), folders, state)[name] = array
        return state

    def offer(self, state: Callable[[], State], *, final: bool) -> None:
        """`state` is called only when it is time to save."""
        if self.folder is not None and (
            monotonic() - self.last_saved >= SECONDS_BETWEEN or (final and self.in_use)
        ):
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(self.path) as staged, staged.open("wb") as file:
                np.savez(file, allow_pickle=False, **dict(_flattened(state())))
            self.last_saved, self.in_use = monotonic(), True

    def discard(self) -> None:
        if self._exists():
            self.path.unlink()
            if not any(self.path.parent.iterdir()):
                self.path.parent.rmdir()


def _flattened(state: State, folder: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in state.items():
        if isinstance(value, dict):
            yield from _flattened(value, folder + name + _BETWEEN)
        else:
            yield folder + name, value
