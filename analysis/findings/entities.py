"""Exports often have a web page's &hellip; and <br> where the reviewer wrote an ellipsis or a new line."""

import html
import re
from html.entities import html5

import numpy as np
import pandas as pd

_ENTITY = re.compile(r"(?i)&(?:amp;)*(#[0-9]{1,7};|#x[0-9a-f]{1,6};|[a-z0-9]{2,8};)|<br ?/?>")


def decoded(text: str) -> str:
    return _ENTITY.sub(_meaning, text)


def with_decoded(texts: pd.Series, spans: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    """Texts by row, and spans with `row`, `start` and `end`, which stay on their words."""
    holding = texts[texts.str.contains(r"(?i)&[#a-z0-9]+;|<br")]
    if holding.empty:
        return texts, spans
    places, lost = zip(
        (-1, 0),
        *(
            ((row << 32) + found.end(), len(found[0]) - len(_meaning(found)))
            for row, text in holding.items()
            for found in _ENTITY.finditer(text)
        ),
        strict=True,
    )
    lost_so_far, rows = np.cumsum(lost), spans["row"].to_numpy(np.int64) << 32

    def lost_before(position: pd.Series | int) -> np.ndarray:
        return lost_so_far[np.searchsorted(places, rows + position, "right") - 1]

    moved = {edge: spans[edge] - lost_before(spans[edge]) + lost_before(0) for edge in ("start", "end")}
    return texts.mask(texts.index.isin(holding.index), holding.map(decoded)), spans.assign(**moved)


def _meaning(found: re.Match[str]) -> str:
    if found[1] is None:
        return "\n"
    is_known = found[1].startswith("#") or found[1] in html5
    return html.unescape(f"&{found[1]}").replace("\xa0", " ") if is_known else found[0]
