"""Finding a program by name, and binding its settings."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from torch import Tensor

from topicmood.models.asum import asum
from topicmood.models.jst import jst
from topicmood.models.lda import lda, wlda
from topicmood.models.subjects import Outline
from topicmood.models.tsem import tsem, tsem_n
from topicmood.models.tsem_plus import tsem_plus
from topicmood.models.views import View
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError
from topicmood.support.paths import user_path

Program = Callable[..., None]

PROGRAMS: dict[str, Program] = {
    "tsem-plus": tsem_plus,
    "tsem": tsem,
    "tsem-n": tsem_n,
    "jst": jst,
    "asum": asum,
    "lda": lda,
    "wlda": wlda,
}


@dataclass(frozen=True)
class Model:
    """A program with its settings: everything but the corpus and the number of topics."""

    name: str
    program: Program
    view: type[View]
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def unit(self) -> str:
        return self.view.unit

    @property
    def seeds(self) -> dict[str, list[str]]:
        """The setting `seeds`, which by convention names the first topics and gives each its words."""
        seeds = self.settings.get("seeds")
        named = seeds.items() if isinstance(seeds, Mapping) else ()
        return {name: [words] if isinstance(words, str) else list(words) for name, words in named}

    def outline(self, corpus: Corpus, topics: int | None = None) -> Outline | None:
        """What a program that finds its own subjects makes of a corpus; None for any other.

        By convention, such a program has an attribute `outline` that takes the same arguments as itself.
        """
        outline = getattr(self.program, "outline", None)
        return outline and outline(self.view(corpus), topics, **self.settings)

    def engine_settings(self, corpus: Corpus, engine: str) -> Mapping[str, Any]:
        """What suits the program better than an engine's defaults.

        By convention, its attribute `engine_settings` takes the corpus and gives them by the engine's name.
        """
        settings = getattr(self.program, "engine_settings", None)
        return settings(self.view(corpus)).get(engine, {}) if settings else {}

    def __call__(self, view: View, topics: int) -> None:
        self.program(view, topics, **self.settings)


def get_model(model: "str | Program | Model", **settings: Any) -> Model:
    """A built-in model by name, the program NAME of a file as "FILE.py:NAME", or a program itself.

    Keyword arguments go to the program: `get_model("tsem", alpha=0.3)`.
    """
    if isinstance(model, Model):
        name, program, settings = model.name, model.program, {**model.settings, **settings}
    elif isinstance(model, str):
        name, program = (model, PROGRAMS[model]) if model in PROGRAMS else _from_file(model)
    else:
        name = next((name for name, known in PROGRAMS.items() if known is model), model.__name__)
        program = model
    signature = inspect.signature(program, eval_str=True)
    parameters = list(signature.parameters.values())
    view = parameters[0].annotation if len(parameters) > 1 else None
    if not (isinstance(view, type) and issubclass(view, View) and view is not View):
        raise InputError(
            f"The model {name} must start (corpus: Words, topics: int), "
            "with Words, Pairs, Sentences or Opinions from topicmood.models as the annotation."
        )
    try:
        signature.bind(None, None, **settings)
    except TypeError as error:
        known = ", ".join(parameter.name for parameter in parameters[2:]) or "none"
        raise InputError(f"The model {name} does not fit its settings ({error}); it has: {known}.") from error
    for setting, value in settings.items():
        wanted = getattr(signature.parameters.get(setting), "annotation", None)
        if wanted in (float, float | None) and not isinstance(value, Real | Tensor | wanted):
            raise InputError(f"The setting {setting} of {name} must be a number, not {value!r}.")
    return Model(name, program, view, settings)


def _from_file(reference: str) -> tuple[str, Program]:
    file, colon, name = reference.rpartition(":")
    if not colon or not file.endswith(".py"):
        raise InputError(f"There is no model {reference!r}; choose {', '.join(PROGRAMS)} or FILE.py:NAME.")
    path = user_path(file)
    if not path.is_file():
        raise InputError(f"There is no model file {path}.")
    # Functions that belong to no importable module are pickled by value, so the file travels to workers.
    namespace: dict[str, Any] = {"__name__": "__variant__", "__file__": str(path)}
    exec(compile(path.read_bytes(), path, "exec"), namespace)
    if not callable(namespace.get(name)):
        raise InputError(f"{path} defines no function {name!r}.")
    return f"{path.name}:{name}", namespace[name]
