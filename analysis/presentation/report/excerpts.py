"""The reviews whose texts the page carries: all of them if they fit, or else an even sample."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topicmood.analysis.presentation.report.ledger import Ledger, packed
from topicmood.analysis.presentation.style import numbers

_BYTES_AN_OPINION, _BYTES_A_REVIEW = 5, 34
# These take up to six bytes in a page's JSON.
_ESCAPED = r"""[<>&'"\\\x00-\x1f]"""
_STRATA = (["topic", "sentiment", "period"], ["topic", "sentiment", "group"], ["point", "period"])


class Excerpts(NamedTuple):
    """`columns` adds to the ledger's: each review's place among the `texts`, and the opinions' spans."""

    texts: dict[str, list[Any]]
    columns: dict[str, tuple[int, str]]


def excerpts(ledger: Ledger, budget: int) -> Excerpts:
    """Whole reviews, which take about `budget` bytes at most."""
    table = ledger.findings.reviews.table[["text", "time", "rating"]].loc[ledger.reviews.index]
    texts = pa.array(table["text"])
    costs = np.asarray(pc.binary_length(texts)) + 5 * np.asarray(pc.count_substring_regex(texts, _ESCAPED))
    costs = costs + _BYTES_A_REVIEW + _BYTES_AN_OPINION * ledger.reviews["opinions"].to_numpy()
    is_held = np.full(len(table), True)
    if costs.sum() > budget:
        order = _evenly(ledger)
        order = order[costs[order] < budget / 10]
        is_held = np.isin(np.arange(len(table)), order[costs[order].cumsum() <= budget])
    held, opinions = table[is_held], ledger.opinions
    return Excerpts(
        {
            "words": held["text"].tolist(),
            "row": held.index.tolist(),
            "date": held["time"].dt.strftime("%Y-%m-%d").fillna("").tolist(),
            "stars": numbers(held["rating"].round(1).fillna(0)),
        },
        {"text": packed(np.where(is_held, is_held.cumsum() - 1, -1))}
        | {name: packed(opinions[name] * is_held[opinions["review"]]) for name in ("start", "length")},
    )


def _evenly(ledger: Ledger) -> np.ndarray:
    """Reviews in the order to keep them: one of every stratum, then a second, and so on."""
    luck = np.random.default_rng(0).permutation(len(ledger.reviews))
    said = ledger.opinions[["review", "topic", "point", "sentiment"]]
    said = said.join(ledger.reviews[["period", "group"]].reset_index(drop=True), on="review")
    said = said.iloc[np.argsort(luck[said["review"]], kind="stable")]
    turns = pd.concat([said.groupby(fields).cumcount() for fields in _STRATA], axis=1).min(axis=1)
    return np.lexsort([luck, turns.groupby(said["review"]).min()])
