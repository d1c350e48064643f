"""The figures of points: how many reviews make each, what it costs in stars, and what to fix first."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import betaincinv, ndtri

from topicmood.analysis.findings.shares import LEVEL

# Points' costs lie about this many stars from their common one, so that three angry reviews prove little.
_SPREAD_OF_COSTS = 0.4
_LEAST_NOISE, _LEAST_COST = 0.5, 0.1
# "The taste is so-so" tells a manager where to look and no more, so it counts for this much of its reviews.
_WORTH_IF_VAGUE = 0.2


def point_figures(table: pd.DataFrame, passages: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """For each point that has an opinion; complaints by their rank, then praise by its reviews.

    Args:
        table: As in `Points`.
        reviews: Those that have an opinion, with their `clean` text and `rating`.
    """
    said = passages.loc[passages["point"].notna(), ["row", "point"]].astype(np.int64)
    mentions = said.drop_duplicates()
    points = table.join(mentions["point"].value_counts().rename("reviews"), how="inner").sort_index()
    points["opinions"] = said["point"].value_counts()
    counts, tail = points["reviews"].to_numpy(), (1 - LEVEL) / 2
    points["share"] = counts / max(len(reviews), 1)
    for end, quantile in (("low", tail), ("high", 1 - tail)):
        points[end] = betaincinv(counts + 0.5, len(reviews) - counts + 0.5, quantile)

    # A review that was pasted ten times is one witness.
    originals = reviews[~reviews[["clean", "rating"]].duplicated()]
    mentions = mentions[mentions["row"].isin(originals.index)]
    entries = originals.index.get_indexer(mentions["row"]), points.index.get_indexer(mentions["point"])
    makes = csr_array((np.ones(len(mentions)), entries), (len(originals), len(points)))
    is_complaint = (points["sentiment"] == "negative").to_numpy()
    lost, doubt = np.full((2, len(points)), np.nan)
    for own in (is_complaint, ~is_complaint):
        lost[own], doubt[own] = _stars_lost(makes[:, own], originals["rating"].to_numpy(float))
    margin = ndtri(1 - tail) * doubt
    points = points.assign(stars_lost=lost, stars_low=lost - margin, stars_high=lost + margin)

    gravity = np.fmax(lost, _LEAST_COST) ** 2
    urgency = makes.sum(0) * gravity * np.where(points["vague"], _WORTH_IF_VAGUE, 1)
    ranks = pd.Series(urgency, points.index)[is_complaint].rank(method="first", ascending=False)
    points["rank"] = ranks.astype("Int64")
    return points.sort_values(["rank", "reviews"], ascending=[True, False], kind="stable").reset_index()


def quotable(passages: pd.DataFrame, reviews: pd.DataFrame) -> dict[int, np.ndarray]:
    """By point, positions in `passages`: first the typical ones, in short reviews whose stars agree."""
    said = passages.reset_index(drop=True).dropna(subset="point")
    if said.empty:
        return {}
    texts = reviews["clean"]
    facts = pd.DataFrame(
        {"text": pd.factorize(texts)[0], "size": texts.str.len(), "stars": reviews["rating"]}
    )
    facts = facts.loc[said["row"]].set_axis(said.index)
    agreement = (facts["stars"].fillna(3) - 3) * np.where(said["sentiment"] == "negative", -1, 1)
    # A quote that is only the point's name adds nothing to it.
    usual = (said["end"] - said["start"]).groupby(said["point"]).transform("median")
    awkwardness = np.abs(np.log(facts["size"] / (4 * usual)))
    merit = said["typical"] + said["probability"] / 2 + agreement.clip(upper=1) / 10 - awkwardness / 10
    ordered = facts.assign(point=said["point"]).iloc[np.argsort(-merit.to_numpy(), kind="stable")]
    ordered = ordered.drop_duplicates(["point", "text"])
    return {point: rows.to_numpy() for point, rows in ordered.groupby("point").groups.items()}


def _stars_lost(makes: csr_array, stars: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation of each point's cost, given the others that a review makes.

    It is a Bayesian regression of the stars on review × point, with costs drawn around a common one.
    """
    rated, count = np.flatnonzero(~np.isnan(stars)), makes.shape[1]
    makes, stars = makes[rated], stars[rated]
    speaking = makes.sum(1) > 0
    if not speaking.any() or np.ptp(stars) == 0:
        return np.full(count, np.nan), np.full(count, np.nan)
    means = makes.sum(0) / len(stars)
    products = (makes.T @ makes).toarray() - len(stars) * np.outer(means, means)
    shortfall = stars.mean() - stars
    prior = (np.eye(count) - 1 / (count + 1)) / _SPREAD_OF_COSTS**2
    noise = max(stars[speaking].std(), _LEAST_NOISE) ** 2
    covariance = np.linalg.inv(products / noise + prior)
    return covariance @ (makes.T @ shortfall) / noise, np.sqrt(covariance.diagonal())
