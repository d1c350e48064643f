"""The reviews that the page carries: all of them if they fit, or else an even sample."""

import re
from typing import Any

import numpy as np
import pandas as pd

from topicmood.analysis.findings.voices import Voices
from topicmood.analysis.presentation.style import numbers

# A review is shown whole up to this many characters; a longer one in stretches around its opinions.
_WHOLE, _STRETCH, _CONTEXT = 1_000, 300, 80
_BYTES_AN_OPINION, _BYTES_A_TEXT = 27, 36
# These take up to six bytes in a page's JSON.
_ESCAPED = re.compile(r"""[<>&'"\\\x00-\x1f]""")


def excerpts(voices: Voices, groups: pd.Categorical | None, budget: int) -> dict[str, Any]:
    """Texts, newest first, and the opinions in them, as columns that take about `budget` bytes at most."""
    chosen = _evenly(voices, budget // _BYTES_AN_OPINION)
    said = voices.passages.filter(["row", "start", "end", "head", "topic", "sentiment"]).iloc[chosen]
    said = said.assign(review=voices.review_positions[chosen], period=voices.period_codes[chosen])
    table = voices.reviews.table
    length = table["text"].str.len().loc[said["row"]].to_numpy()
    stretch = said["start"] // _STRETCH * _STRETCH
    said["first"] = np.where(length <= _WHOLE, 0, np.maximum(stretch - _CONTEXT, 0))
    said["last"] = np.where(length <= _WHOLE, length, np.minimum(stretch + _STRETCH + 2 * _CONTEXT, length))
    said["text"] = said.groupby(["row", "first"], sort=False).ngroup()

    new = ~said["text"].duplicated()
    texts = said[new].set_index("text")
    # Each review is fetched once, however many stretches it has.
    whole = table["text"].loc[texts["row"].unique()].to_dict()
    texts["words"] = [
        ("…" if first else "") + whole[row][first:last] + ("…" if last < len(whole[row]) else "")
        for row, first, last in texts[["row", "first", "last"]].to_numpy().tolist()
    ]
    costs = np.full(len(said), _BYTES_AN_OPINION)
    costs[new] += _BYTES_A_TEXT + _sizes(texts["words"])
    said["group"] = "" if groups is None else np.asarray(groups[said["review"].to_numpy()])
    for column in ("head", "group"):  # Each of their values is written once.
        unseen = ~said[column].duplicated()
        costs[unseen] += _sizes(said[column][unseen])
    said = said[costs.cumsum() <= budget]
    texts = texts.head(said["text"].nunique()).join(table[["time", "rating"]], on="row")
    texts = texts.sort_values(["time", "row", "first"], ascending=[False, True, True])
    said = said.assign(text=texts.index.get_indexer(said["text"])).sort_values(["text", "start"])

    shift = (said["first"] > 0) - said["first"]
    group, group_names = pd.factorize(said.drop_duplicates("text")["group"])
    head, heads = pd.factorize(said["head"])
    return {
        "groups": group_names.tolist(),
        "heads": heads.tolist(),
        "texts": {
            "words": texts["words"].tolist(),
            "row": texts["row"].tolist(),
            "date": texts["time"].dt.strftime("%Y-%m-%d").fillna("").tolist(),
            "stars": numbers(texts["rating"].round(1).fillna(0)),
            "period": texts["period"].tolist(),
            "group": group.tolist(),
        },
        "opinions": {
            "text": said["text"].tolist(),
            "start": (said["start"] + shift).tolist(),
            "end": (np.minimum(said["end"], said["last"]) + shift).tolist(),
            "head": head.tolist(),
            "topic": said["topic"].tolist(),
            "sentiment": said["sentiment"].cat.codes.tolist() if "sentiment" in said else [0] * len(said),
        },
    }


def _sizes(texts: pd.Series) -> np.ndarray:
    return np.array(
        [3 + len(text.encode()) + 5 * len(_ESCAPED.findall(text)) for text in texts.tolist()], int
    )


def _evenly(voices: Voices, most: int) -> np.ndarray:
    """Passages in the order to keep them: one of every topic, period and sentiment, then a second..."""
    luck = np.random.default_rng(0).permutation(len(voices.corpus.reviews))
    order = np.argsort(luck[voices.review_positions], kind="stable")
    strata = voices.passages.filter(["topic", "sentiment"]).assign(period=voices.period_codes).iloc[order]
    turn = strata.groupby(list(strata), observed=True).cumcount().to_numpy()
    return order[np.argsort(turn, kind="stable")[:most]]
