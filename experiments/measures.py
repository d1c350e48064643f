"""The measures of docs/quality.md: how far mined opinions agree with people's labels.

`gold` and `found` have a line for each opinion, with `row`, `aspect`, `topic` and `sentiment`. For sentences,
`found` also has `probability`; for spans, both also have `start`, `end` and `opinion`.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

SIDES = ["positive", "negative"]
_CONFIDENCE_EDGES = [0.5, 0.7, 0.9, 0.99, 1]
_NO_TOPIC = "(no opinion)"
# Even a toss-up casts a vote.
_LEAST_VOTE = 0.01


def read_labels(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    return table.astype(dict.fromkeys(table.columns.intersection(["row", "start", "end"]), int))


def sentence_scores(gold: pd.DataFrame, found: pd.DataFrame) -> dict[str, float]:
    """For labels that belong to a whole row. A row with no label holds no opinion."""
    sides, categories = agreed(gold, "sentiment"), agreed(gold, "topic")
    signs = np.select([found["sentiment"] == side for side in SIDES], [1, -1])
    votes = (signs * np.maximum(2 * found["probability"].astype(float) - 1, _LEAST_VOTE)).groupby(
        found["row"]
    )
    verdicts = np.sign(votes.sum()).map({1: "positive", -1: "negative"})

    real, flagged = (table.loc[table["sentiment"] == "negative", "row"].unique() for table in (gold, found))
    caught = len(np.intersect1d(real, flagged))

    topics = (
        found["topic"].astype(str).groupby(found["row"]).agg(lambda row: Counter(row).most_common(1)[0][0])
    )
    named, guessed = _aspects(gold), _aspects(found)
    return {
        "polarity": _balanced_accuracy(sides, verdicts.reindex(sides.index)),
        "complaint_precision": caught / max(len(flagged), 1),
        "complaint_recall": caught / max(len(real), 1),
        "complaint_f1": _f1(caught, real, flagged),
        "topic_ami": adjusted_mutual_info_score(
            categories, topics.reindex(categories.index).fillna(_NO_TOPIC)
        ),
        "aspect_f1": _f1(_matched(named, guessed, _name_one_thing).sum(), named, guessed),
    }


def span_scores(gold: pd.DataFrame, found: pd.DataFrame) -> dict[str, float]:
    """For labels with spans. There is no score for topics or sentiments that either table lacks."""
    matched, covers = _matched(gold, found, _say_one_thing), covering(gold, found)
    named = (gold["aspect"] != "").to_numpy()
    scores = {
        "pair_f1": _f1(matched[named].sum(), gold[named], found[found["aspect"] != ""]),
        "all_f1": _f1(matched.sum(), gold, found),
        "coverage": covers["row"].notna().mean(),
    }
    if "sentiment" in found:
        scores["polarity"] = _balanced_accuracy(gold["sentiment"], covers["sentiment"])
    if "topic" in found and gold["topic"].nunique() > 1:
        topics = covers["topic"].astype(str).where(covers["row"].notna(), _NO_TOPIC)
        scores["topic_nmi"] = normalized_mutual_info_score(gold["topic"], topics)
    return scores


def agreed(gold: pd.DataFrame, column: str) -> pd.Series:
    """By row, the value that all of its labels share. Other rows are left out."""
    values = gold.drop_duplicates(["row", column]).drop_duplicates("row", keep=False)
    return values.set_index("row")[column]


def covering(gold: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """For each label, the opinion whose span overlaps it most, as a share of both; empty if none does."""
    pairs = (
        gold[["row", "start", "end"]].reset_index(names="label").merge(found, on="row", suffixes=("_", ""))
    )
    starts, ends = pairs[["start_", "start"]], pairs[["end_", "end"]]
    shared = (ends.min(axis=1) - starts.max(axis=1)) / (ends.max(axis=1) - starts.min(axis=1))
    best = shared[shared > 0].groupby(pairs["label"]).idxmax()
    return pairs.loc[best].set_index("label")[found.columns].reindex(gold.index)


def stated_and_right(truth: pd.Series, found: pd.DataFrame) -> pd.DataFrame:
    """For the opinions whose `truth` takes a side."""
    checked = pd.DataFrame(
        {"stated": found["probability"], "right": found["sentiment"].astype(object) == truth}
    )
    return checked[truth.isin(SIDES)].dropna()


def calibration(checks: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Tables of `stated_and_right`, pooled and in bins of the stated probability, and then all together."""
    pooled = pd.concat(checks, ignore_index=True).astype(float)
    binned = pooled.assign(bin=pd.cut(pooled["stated"], _CONFIDENCE_EDGES).astype(str))
    bins = pd.concat([binned, pooled.assign(bin="all")]).groupby("bin")
    return bins.mean().assign(opinions=bins.size()).round(3)


def _balanced_accuracy(truth: pd.Series, said: pd.Series) -> float:
    return float(np.mean([(said[truth == side] == side).mean() for side in SIDES]))


def _f1(hits: int, wanted: Any, given: Any) -> float:
    return 2 * hits / max(len(wanted) + len(given), 1)


def _matched(gold: pd.DataFrame, found: pd.DataFrame, agree: Callable[[Any, Any], bool]) -> np.ndarray:
    """Whether each label, in turn, finds an opinion of its row that no earlier label has taken."""
    free: dict[int, list] = {}
    for opinion in found.itertuples():
        free.setdefault(opinion.row, []).append(opinion)
    matched = np.zeros(len(gold), bool)
    for at, label in enumerate(gold.itertuples()):
        if partner := next((each for each in free.get(label.row, ()) if agree(label, each)), None):
            free[label.row].remove(partner)
            matched[at] = True
    return matched


def _aspects(table: pd.DataFrame) -> pd.DataFrame:
    """Each row's distinct aspects, with no case or spaces."""
    plain = ["".join(aspect.casefold().split()) for aspect in table["aspect"]]
    distinct = pd.DataFrame({"row": table["row"], "aspect": plain}).drop_duplicates()
    return distinct[distinct["aspect"] != ""].sort_values("aspect")


def _name_one_thing(label: Any, opinion: Any) -> bool:
    a, b = label.aspect, opinion.aspect
    return (a in b and len(b) <= 3 * len(a)) or (b in a and len(a) <= 3 * len(b))


def _say_one_thing(label: Any, opinion: Any) -> bool:
    return min(_dice(label.aspect, opinion.aspect), _dice(label.opinion, opinion.opinion)) >= 0.5


def _dice(a: str, b: str) -> float:
    return 2 * (Counter(a) & Counter(b)).total() / len(a + b) if a or b else 1
