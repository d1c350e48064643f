"""What every page shares: one offline file with its styles, which may make no request."""

from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps

from topicmood.analysis.presentation.style import PALETTE
from topicmood.analysis.presentation.wording import asset, percent

_TEMPLATES = Environment(
    loader=FunctionLoader(asset),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["percent"] = percent
_TEMPLATES.globals |= {"asset": asset, "palette": PALETTE}


def render(template: str, **values: Any) -> str:
    """A template of data/. One that extends shell.html needs `language`."""
    return _TEMPLATES.get_template(template).render(values)


def embedded(data: Any) -> str:
    """Compact JSON that is safe inside a script element."""
    return htmlsafe_json_dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
