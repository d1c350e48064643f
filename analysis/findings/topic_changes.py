"""The histories of the topics, and the changes of each compared group on its own."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from topicmood.analysis.findings.changes import Search, prior_among
from topicmood.analysis.findings.history import History
from topicmood.analysis.findings.shares import Shares
from topicmood.analysis.findings.strata import Grid
from topicmood.analysis.findings.sums import Sums

_MOSTLY_NEGATIVE = 1 / 3
_MOST_SEARCHED_GROUPS, _FEWEST_REVIEWS = 50, 50


def topic_search(shares: Shares, grid: Grid, reliable: pd.Series) -> Search:
    """`reliable` has the topics to search, and tells whether several runs agree on each."""
    topics = list(reliable.index) if shares.has_sentiment and len(grid.periods) else []
    tallies = shares.periodic
    prior = prior_among((tallies["period"].isin(grid.periods) & tallies["topic"].isin(topics)).sum())

    def history(topic: int) -> History:
        periodic = shares.history[shares.history["topic"] == topic].set_index("period").loc[grid.periods]
        whole = topic_history(periodic, grid.reviews.sum(1), prior, reliable[topic])
        own = shares.mentions[shares.mentions["topic"] == topic]
        count = partial(grid.count, shares.corpus.reviews.index[own["review"]])
        share = whole.share.split(count(own["positive"]), count(own["opinions"]))
        return replace(whole, share=share, rate=whole.rate.split(count(own["negative"] > 0), grid.reviews))

    return Search(grid, topics, history)


def topic_history(tallies: pd.DataFrame, reviews: np.ndarray, prior: float, is_reliable: bool) -> History:
    """With all groups as one, from a topic's part of `Shares.history` and the reviews in each period."""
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
    return History(share, rate, prior, bool(by_rate))


def group_changes(search: Search, values: pd.Series) -> pd.DataFrame:
    """The `change` in every `period` and `topic` that moved within one of the largest values, its `group`.

    Args:
        search: On a grid that the compared column leads.
        values: That column, by row.
    """
    places = search.grid.places.assign(value=values)
    sizes = places["value"].value_counts().head(_MOST_SEARCHED_GROUPS)
    places = places[places["value"].isin(sizes.index[sizes >= _FEWEST_REVIEWS])]
    prior = prior_among(len(places[["value", "period"]].drop_duplicates()) * len(search.topics))
    columns = places.groupby("value", observed=True)["group"].unique()
    found = []
    for topic, history in search.histories():
        for value, own in columns.items():
            alone = replace(history.regrouped(partial(np.take, indices=own, axis=1)), prior=prior)
            for contrast in alone.contrasts():
                change = alone.direction(contrast)
                found += [(value, period, topic, change) for period in search.grid.periods[contrast.changed]]
    types = {"group": "str", "period": "str", "topic": "int64", "change": "str"}
    return pd.DataFrame(found, columns=list(types)).astype(types)
