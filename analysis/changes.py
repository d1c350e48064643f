"""Which topics really got better or worse, and when."""

from collections.abc import Iterator, Sequence
from math import lgamma, log
from typing import Any, NamedTuple

import pandas as pd
from scipy.special import expit

#: A change is reported from this posterior probability.
SURE = 0.9
COLUMNS = {
    "period": "str",
    "topic": "int64",
    "direction": "str",
    "probability": "float64",
    "measure": "str",
    "before": "float64",
    "after": "float64",
    "since": "str",
    "reviews": "int64",
    "opinions": "int64",
    "size": "float64",
}

# The prior expects this many changes in a whole analysis, so the more cells there are, the more each needs.
_EXPECTED_CHANGES, _LARGEST_PRIOR = 4, 0.01
# What is usual comes from this many ordinary periods, or more if they hold too little evidence.
_USUAL_PERIODS, _USUAL_EVIDENCE = 4, 200
# No share holds perfectly still: however much data there is, a drift of a point or two is no change.
_MOST_EVIDENCE = 1_000
# A changed share keeps as much memory of the usual one as this many opinions would give.
_MEMORY = 3
_MOSTLY_NEGATIVE = 1 / 3


class Level(NamedTuple):
    """A share out of `count`, known as well as if from `evidence` independent trials."""

    share: float
    count: float
    evidence: float


def find_changes(trends: pd.DataFrame, reviews: pd.Series) -> pd.DataFrame:
    """The periods in which a topic differs from its ordinary periods just before.

    Args:
        trends: The dated rows of `Shares.periodic`.
        reviews: The number of reviews in each period, in order.
    """
    trends = trends.dropna(subset="positive_share").astype({"period": str})
    reviews = reviews[reviews > 0]
    prior = min(_EXPECTED_CHANGES / max(len(trends), 1), _LARGEST_PRIOR)
    found = []
    for topic, cells in trends.groupby("topic"):
        cells = cells.set_index("period")
        measures = {"positive_share": cells[["positive_share", "opinions", "evidence"]]}
        if cells["positive"].sum() < _MOSTLY_NEGATIVE * cells["opinions"].sum():
            # Its share has little room to fall. Such a topic gets worse by coming up more often.
            rate = cells["complaining"].reindex(reviews.index, fill_value=0) / reviews
            measures["complaint_rate"] = pd.concat([rate, reviews, reviews], axis=1)
        counts = cells[["reviews", "opinions"]].reindex(reviews.index, fill_value=0)
        for measure, series in measures.items():
            for change in _scan(list(series.index), [Level(*row) for row in series.to_numpy(float)], prior):
                better = (change["after"] > change["before"]) == (measure == "positive_share")
                change |= {"topic": topic, "measure": measure, "direction": "better" if better else "worse"}
                found.append(change | counts.loc[change["period"]].to_dict())
    changes = pd.DataFrame(found, columns=list(COLUMNS)).astype(COLUMNS)
    changes = changes.sort_values("size", ascending=False).drop_duplicates(["period", "topic"])
    return changes.sort_values(["period", "size"], ascending=[True, False], ignore_index=True)


def _scan(periods: Sequence[str], levels: Sequence[Level], prior: float) -> Iterator[dict[str, Any]]:
    """A changed period stays out of what is usual, so the return from an incident is no change.

    Two periods in a row that changed the same way are the new usual, so a lasting shift is not reported forever.
    """
    ordinary, rose_last = [0], None
    for position in range(1, len(levels)):
        since, usual = _usual(levels, ordinary)
        now = levels[position]
        probability = expit(_log_bayes_factor(usual, now) + log(prior / (1 - prior)))
        if probability < SURE:
            ordinary.append(position)
            rose_last = None
            continue
        yield {
            "period": periods[position],
            "probability": probability,
            "before": usual.share,
            "after": now.share,
            "since": periods[since],
            "size": abs(now.share - usual.share) * now.count,
        }
        rose = now.share > usual.share
        if rose == rose_last:
            ordinary, rose_last = [position - 1, position], None
        else:
            rose_last = rose


def _usual(levels: Sequence[Level], ordinary: Sequence[int]) -> tuple[int, Level]:
    """The last ordinary periods pooled, and the first of them."""
    hits = count = variance = 0.0
    for taken, position in enumerate(reversed(ordinary), 1):
        level = levels[position]
        hits += level.share * level.count
        count += level.count
        variance += level.count**2 / level.evidence
        if taken >= _USUAL_PERIODS and count**2 / variance >= _USUAL_EVIDENCE:
            break
    return position, Level(hits / count, count, 1 / (variance / count**2 + 1 / _MOST_EVIDENCE))


def _log_bayes_factor(usual: Level, now: Level) -> float:
    """A share of its own against the usual one, each as a beta-binomial."""

    def log_chance(trust: float) -> float:
        hits, misses = usual.share * trust + 0.5, (1 - usual.share) * trust + 0.5
        more_hits, more_misses = now.share * now.evidence, (1 - now.share) * now.evidence
        return _log_beta(hits + more_hits, misses + more_misses) - _log_beta(hits, misses)

    return log_chance(min(_MEMORY, usual.evidence)) - log_chance(usual.evidence)


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)
