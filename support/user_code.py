"""The user's own code, which no worker has installed and no version number describes."""

import hashlib
import pickle
import sys
import sysconfig
import threading
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import joblib
import numpy as np

_registry = threading.Lock()


def pack(value: object) -> bytes:
    """Pickles a value for a worker, together with the user's own functions and modules that it needs."""
    with _registry:
        registered = cloudpickle.list_registry_pickle_by_value()
        names = [name for name in list(sys.modules) if name not in registered and _is_own(name)]
        own = [sys.modules[name] for name in names if not _is_installed(name.partition(".")[0])]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(value)
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


def digest(value: object) -> str:
    """Changes with the value and with the user's code in it, but not with that code's file or line."""
    return _Digester(set()).digest(value)


def _is_own(name: str) -> bool:
    module = sys.modules.get(name)
    # Read past __getattr__, which makes lazy modules load.
    attributes = object.__getattribute__(module, "__dict__") if isinstance(module, ModuleType) else {}
    file = attributes.get("__file__")
    return attributes.get("__name__") == name and isinstance(file, str) and _is_own_file(name, file)


@cache
def _is_own_file(name: str, file: str) -> bool:
    package = name.partition(".")[0]
    return not (
        package in sys.stdlib_module_names
        or not file.endswith(".py")
        or "site-packages" in file
        or "dist-packages" in file
        or file.startswith(sysconfig.get_path("stdlib"))
        or package in ("topicmood", "torch")
    )


@cache
def _is_installed(package: str) -> bool:
    """An editable install is expected on the workers too, since it may be a whole library."""
    return any(distributions(name=package))


def _is_own_code(value: FunctionType | type) -> bool:
    return value.__module__ == "__main__" or value.__module__ not in sys.modules or _is_own(value.__module__)


def _is_machinery(name: str) -> bool:
    return name.startswith(("__", "_abc_"))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


class _Digester(pickle.Pickler):
    """joblib.hash alone would take a function for its name, and a dict for the same in any order."""

    def __init__(self, seen: set[object]) -> None:
        self.seen, self.hash = seen, hashlib.sha1()
        super().__init__(SimpleNamespace(write=self.hash.update), protocol=4)

    def digest(self, value: object) -> str:
        self.dump(value)
        return self.hash.hexdigest()

    def persistent_id(self, value: Any) -> Any:
        """What is pickled in place of a value, or None for the value itself."""
        if type(value) is str:  # Pickle tells equal strings apart by their identity.
            return b"text " + value.encode(errors="surrogatepass")
        if type(value) in (int, float, bytes, tuple, list, dict):
            return None
        if type(value) in (set, frozenset):
            return ["set", sorted(_Digester(set(self.seen)).digest(each) for each in value)]
        if isinstance(value, np.ndarray):
            return ["array", joblib.hash(value)]
        if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
            return ["tensor", value.numpy(force=True)]
        return self._code_in(value)

    def _code_in(self, value: Any) -> list[Any] | None:
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        if isinstance(value, ModuleType):
            own = _is_own(value.__name__)
            return [value.__name__, Path(str(value.__file__)).read_bytes() if own else b""]
        if isinstance(value, property):
            return [value.fget]
        if not isinstance(value, FunctionType | type):
            # A static method, or a function behind a cache or a compiler.
            return [value.__wrapped__] if "__wrapped__" in dir(value) else None
        if not _is_own_code(value) and "<" not in value.__qualname__:
            return None
        if value in self.seen:
            return [value.__qualname__]
        self.seen.add(value)
        if isinstance(value, type):
            members = vars(value).items()
            return [
                value.__bases__,
                {k: v for k, v in members if isinstance(v, FunctionType) or not _is_machinery(k)},
            ]
        used = {name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__}
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, closure, used]
