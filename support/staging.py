"""A hidden folder in which results are made, so that they replace earlier ones all at once or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_PREFIX = ".topicmood-"


class Staging:
    """Files are made in `new`. Those that they replace wait in `old` until every one is in place."""

    def __init__(self, path: Path) -> None:
        self.path, self.folder, self.new, self.old = path, path.parent, path / "new", path / "old"

    @classmethod
    @contextmanager
    def inside(cls, folder: Path) -> Iterator["Staging"]:
        """Inside the results' folder, so that a move is a rename on one file system."""
        for path in folder.glob(_PREFIX + "[a-z0-9_]" * 8):
            with suppress(OSError):
                cls(path)._clear_if_abandoned()
        staging = cls(folder / f"{_PREFIX}{secrets.token_hex(4)}")
        # The lock comes before the folder and outlives it, so a folder whose lock is free is a dead run's.
        with staging._lock():
            staging.new.mkdir(parents=True)
            try:
                yield staging
            finally:
                shutil.rmtree(staging.path, ignore_errors=True)

    def move_in(self, outdated: Iterable[str]) -> None:
        """Moves every new file in and the `outdated` ones out or, if anything interrupts that, none."""
        written = _names_in(self.new)
        for name in written:
            with (self.new / name).open("rb+") as file:
                os.fsync(file.fileno())  # Some file systems report a full disk only now.
            if (self.folder / name).exists():
                shutil.copymode(self.folder / name, self.new / name)
        # The outdated go first, so that `_settle` never leaves one beside the new results.
        going = [*sorted({*outdated} - {*written}), *written]
        replaced = [name for name in going if (self.folder / name).is_file()]
        if len(written) == 1 and replaced == written:
            # One rename replaces one file, with no moment at which it is missing.
            (self.new / written[0]).replace(self.folder / written[0])
            return
        self.old.mkdir()
        moves = [(self.folder / name, self.old / name) for name in replaced]
        _move_all(moves + [(self.new / name, self.folder / name) for name in written])

    @contextmanager
    def _lock(self) -> Iterator[bool]:
        """Yields whether it is held. The system frees it when its process ends, however that ends.

        Raises:
            Timeout: A live run holds it.
        """
        file = self.path.with_name(f"{self.path.name}.lock")
        lock = FileLock(file, timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise
        except (OSError, NotImplementedError):
            pass  # Some clusters' file systems have no locks. Results are written there, and none is cleared.
        try:
            yield lock.is_locked
        finally:
            lock.release()
            with suppress(OSError):
                file.unlink()

    def _clear_if_abandoned(self) -> None:
        if {*_names_in(self.path)} - {self.new.name, self.old.name}:
            return
        with self._lock() as is_held:
            if not is_held:
                return
            if self.old.exists() and self.new.exists():
                self._settle()
            shutil.rmtree(self.path)

    def _settle(self) -> None:
        """After a kill among the moves: back to the earlier results if any is still in place, or else on."""
        whole = self.old if any((self.folder / name).exists() for name in _names_in(self.new)) else self.new
        for name in _names_in(whole):
            if not (self.folder / name).exists():
                (whole / name).replace(self.folder / name)


def _names_in(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir())


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise
