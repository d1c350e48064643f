"""Which topics really got better or worse, and when."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, get_type_hints

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from topicmood.analysis.findings.history import Contrast, History, Sums

#: The opinions that a change in each direction brings more of.
SENTIMENT_OF = {"better": "positive", "worse": "negative"}

# The prior expects this many changes in a whole analysis, so the more tallies there are, the more each needs.
_EXPECTED_CHANGES, _LARGEST_PRIOR = 12, 0.03
_MOSTLY_NEGATIVE = 1 / 3


class Change(NamedTuple):
    """A row of changes.csv, less the topic's name."""

    period: str
    topic: int
    direction: str
    probability: float
    measure: str
    before: float
    after: float
    since: str
    until: str
    out_of: int
    size: float

    @property
    def is_lasting(self) -> bool:
        return self.until != self.period


def find_changes(tallies: pd.DataFrame, reviews: pd.Series, reliable: pd.Series) -> pd.DataFrame:
    """The incidents and lasting shifts that chance does not explain.

    Args:
        tallies: As `Shares.history` gives them.
        reviews: The number of reviews in each calendar period, in order.
        reliable: By topic, whether several runs agree on it.
    """
    reviews = reviews[reviews > 0]
    tallies = tallies[tallies["period"].isin(reviews.index)]
    prior = min(_EXPECTED_CHANGES / max((tallies["opinions"] > 0).sum(), 1), _LARGEST_PRIOR)
    found = []
    for topic, own in tallies.groupby("topic"):
        history = _history(own.set_index("period").loc[reviews.index], reviews, prior, reliable[topic])
        found += [_change(topic, history, contrast, reviews.index) for contrast in history.contrasts()]
    return changes_table(found)


def changes_table(changes: Iterable[Change] = ()) -> pd.DataFrame:
    types = {name: kind.__name__ for name, kind in get_type_hints(Change).items()}
    table = pd.DataFrame(list(changes), columns=list(types)).astype(types)
    return table.sort_values(["period", "size"], ascending=[True, False], ignore_index=True)


def each_change(table: pd.DataFrame) -> Iterator[Change]:
    for line in table.itertuples() if len(table) else ():  # Most topics have none, and pandas starts slowly.
        yield Change(**{name: getattr(line, name) for name in Change._fields})


def _history(tallies: pd.DataFrame, reviews: pd.Series, prior: float, is_reliable: bool) -> History:
    opinions = tallies["opinions"].astype(float)
    share = Sums.of(
        counted=tallies["positive"],
        expected=tallies["expected"] * opinions,
        trials=opinions,
        variance=(opinions**2 / tallies["evidence"]).fillna(0),
    )
    smoothed = (tallies["complaining"] + 0.5) / (reviews + 1)
    rate = Sums.of(
        counted=tallies["complaining"],
        expected=tallies["expected_complaining"],
        trials=reviews,
        variance=reviews + tallies["complaining_variance"] / (smoothed * (1 - smoothed)),
    )
    # A topic of complaints has little room to fall, and gets worse by coming up more often. One run alone
    # can invent that, by lending a topic to a period.
    whole = share.pooled(np.sum)
    by_rate = is_reliable and max(whole.counted_share, whole.expected_share) < _MOSTLY_NEGATIVE
    return History(share, rate, logit(prior), bool(by_rate))


def _change(topic: int, history: History, contrast: Contrast, periods: pd.Index) -> Change:
    usual, changed = (history.deciding.total(run) for run in (contrast.usual, contrast.changed))
    before, after = float(usual.counted_share), float(changed.counted_share)
    return Change(
        period=periods[contrast.changed[0]],
        topic=topic,
        direction="worse" if (after > before) == history.by_rate else "better",
        probability=expit(contrast.log_odds),
        measure="complaint_rate" if history.by_rate else "positive_share",
        before=before,
        after=after,
        since=periods[contrast.usual[0]],
        until=periods[contrast.changed[-1]],
        out_of=int(changed.trials),
        # A shift's size is that of one of its periods, so that it compares with an incident.
        size=abs(after - before) * float(changed.trials) / len(contrast.changed),
    )
