"""Saving a chain's state now and then, so that a killed fit can go on."""

from functools import cached_property
from pathlib import Path
from time import monotonic

import joblib
import numpy as np

from topicmood.support.output import replacing

SECONDS_BETWEEN = 30.0


class Checkpoint:
    """One chain's file. Its name is a digest of the fit, so no other fit can pick it up."""

    def __init__(self, folder: Path | None, seed: int, fit: object) -> None:
        self.folder, self.seed, self.fit = folder, seed, fit
        self.last_saved, self.in_use = monotonic(), False

    @cached_property
    def path(self) -> Path:
        assert self.folder is not None
        return self.folder / f"chain-{self.seed}-{joblib.hash(self.fit)}.npz"

    def _exists(self) -> bool:
        # The digest reads the whole corpus, so look first whether it could be needed.
        return (
            self.folder is not None
            and any(self.folder.glob(f"chain-{self.seed}-*.npz"))
            and self.path.exists()
        )

    def load(self) -> dict[str, np.ndarray]:
        """The saved state, or nothing."""
        if not self._exists():
            return {}
        self.in_use = True
        with np.load(self.path) as saved:
            return dict(saved)

    def offer(self, state: dict[str, np.ndarray], *, final: bool) -> None:
        if self.folder is not None and (
            monotonic() - self.last_saved >= SECONDS_BETWEEN or (final and self.in_use)
        ):
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(self.path) as staged, staged.open("wb") as file:
                np.savez(file, allow_pickle=False, **state)
            self.last_saved, self.in_use = monotonic(), True

    def discard(self) -> None:
        if self._exists():
            self.path.unlink()
            if not any(self.path.parent.iterdir()):
                self.path.parent.rmdir()
