"""Which engine fits a program."""

from dataclasses import fields, replace

from topicmood.inference.engines.devices import check_device
from topicmood.inference.engines.gibbs import Gibbs
from topicmood.inference.engines.protocol import Engine
from topicmood.inference.engines.pyro_svi import PyroSVI
from topicmood.inference.engines.svi import SVI
from topicmood.inference.structure.sites import FamilyError
from topicmood.inference.structure.wiring import Wiring
from topicmood.support.errors import InputError

#: In order of preference.
ENGINES: tuple[Engine, ...] = (Gibbs(), SVI(), PyroSVI())


def candidates(wanted: str | Engine | None, device: str, scheduler: str | None = None) -> list[Engine]:
    """The engines to try in turn. What cannot work, whatever the program and the corpus, is refused."""
    check_device(device, here=False)
    if isinstance(wanted, Engine) and not isinstance(wanted, type):
        namesakes = [each for each in ENGINES if each.name == wanted.name and type(each) is not type(wanted)]
        engines = [wanted, *(_with_settings_of(wanted, each) for each in namesakes)]
    elif not (engines := [each for each in ENGINES if wanted in (None, each.name)]):
        names = " or ".join(dict.fromkeys(each.name for each in ENGINES))
        raise InputError(f"`engine` must be {names}, not {wanted!r}.")
    placed = [each for engine in engines if (each := engine if device == "cpu" else engine.on(device))]
    if not placed:
        raise InputError(
            f'{type(engines[0]).__name__} runs on the CPU only; use `engine="svi"` with `device="{device}"`.'
        )
    check_device(placed[0].device, here=scheduler is None)
    return placed


def _with_settings_of(wanted: Engine, engine: Engine) -> Engine:
    """The other settings mean different things to different engines."""
    common = {field.name for field in fields(wanted)} & {"draws", "device"}
    return replace(engine, **{name: getattr(wanted, name) for name in common})


def first_able(engines: list[Engine], wiring: Wiring) -> Engine:
    for engine in engines:
        if not engine.obstacle(wiring):
            return engine
    first = engines[0]
    raise FamilyError(
        f'{type(first).__name__} cannot fit this model. {first.obstacle(wiring)} Use `engine="svi"`.'
    )
