"""How often the 90% intervals of topics.csv and trends.csv cover the truth, on generated corpora.

One setting is the demo's text, through the whole pipeline. In the others, each period and topic has a true
positive share; the opinions of one review share a mood and lean to the same topics, so they are not
independent; and their words leave some labels in doubt.

    python experiments/intervals.py --corpora 40 --engine gibbs
"""

from functools import cache, partial

import click
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.stats import beta, norm

from topicmood import analyze, fit, sample_reviews
from topicmood.analysis.demo import SUBJECTS
from topicmood.analysis.findings.shares import Shares
from topicmood.inference import label_passages
from topicmood.models import get_model, simulate
from topicmood.preprocessing.plain import blank_corpus

TOPICS, PERIODS, LENGTH, TERMS, LEXICON = 5, 8, 5, 200, 20
#: The part of the variance behind an opinion's sentiment that its whole review shares.
MOOD = 0.6


def generate(model: str, reviews: int, bag_length: int, seed: int):
    """A corpus, each unit's true topic and sentiment, and each period and topic's true positive share."""
    random = np.random.default_rng(seed)
    shape = {"reviews": reviews, "length": LENGTH, "terms": TERMS, "lexicon": LEXICON, "periods": PERIODS}
    pattern = blank_corpus(get_model(model).unit, bag_length=bag_length, seed=seed, **shape)
    if "theme" in pattern.bags:  # Random themes would only mislead the model's prior.
        pattern.bags["theme"] = pattern.bags["theme"].over(pd.Index([]))
    review, period = pattern.covariate("review").codes, pattern.covariate("period").codes

    shares = norm.cdf(random.normal(0.4, 0.5, TOPICS) + random.normal(0, 0.3, (PERIODS, TOPICS)))
    interests = random.dirichlet(np.full(TOPICS, 0.4), reviews).cumsum(1)
    topic = (random.random((len(review), 1)) > interests[review, :-1]).sum(1)
    feeling = MOOD**0.5 * random.normal(size=reviews)[review] + (1 - MOOD) ** 0.5 * random.normal(
        size=len(review)
    )
    sentiment = (norm.cdf(feeling) > shares[period, topic]).astype(int)

    def sparse(*shape: int) -> np.ndarray:
        return random.dirichlet(np.full(shape[-1], 0.08), shape[:-1])

    if model == "asum":
        words = np.zeros((2, TOPICS, TERMS))
        words[..., 2 * LEXICON :] = 0.5 * sparse(TOPICS, TERMS - 2 * LEXICON)
        words[0, :, :LEXICON] = words[1, :, LEXICON : 2 * LEXICON] = 0.5 / LEXICON
        tables = {"phi": words}
    else:
        tables = {"phi": sparse(TOPICS, TERMS), "psi": 0.5 * sparse(2, TERMS) + 0.5 * sparse(TERMS)}
    tables = {name: table.astype(np.float32) for name, table in tables.items()}
    tables |= {"topic": topic, "sentiment": sentiment}
    return simulate(model, pattern, TOPICS, tables=tables, seed=seed).corpus, topic, sentiment, shares


def simulated(model: str, reviews: int, bag_length: int, engine: str, seed: int) -> pd.DataFrame:
    corpus, topic, sentiment, truth = generate(model, reviews, bag_length, seed)
    posterior = fit(model, corpus, TOPICS, engine=engine, seed=seed)
    passages = label_passages(posterior, corpus)
    planted = matched(passages["topic"].to_numpy(), topic)
    right = (planted[passages["topic"]] == topic) & (passages["sentiment"].cat.codes == sentiment)
    return coverage(Shares.of(posterior, corpus, passages), truth[:, planted]).assign(
        labels_right=right.mean()
    )


def written(engine: str, seed: int) -> pd.DataFrame:
    """The demo's generator, through the whole pipeline. Its true shares are counted in a large sample."""
    analysis = analyze(
        sample_reviews(2000, seed),
        topics=len(SUBJECTS),
        engine=engine,
        seed=seed,
        period="quarter",
        progress=False,
    )
    texts = analysis.reviews.table["text"]
    said = [
        texts[row][start:end] for row, start, end in analysis.opinions[["row", "start", "end"]].to_numpy()
    ]
    return coverage(
        analysis.shares,
        true_shares()[
            :, matched(analysis.opinions["topic"].to_numpy(), judged(pd.Series(said))["subject"].to_numpy())
        ],
    )


def judged(clauses: pd.Series) -> pd.DataFrame:
    """Each generated clause's subject, and whether it praises, by the generator's own word lists."""
    found = pd.DataFrame({"subject": -1, "praises": False}, clauses.index)
    for number, subject in enumerate(SUBJECTS.values()):
        aspects, praise = (words.replace(" ", "|") for words in (subject.aspects, subject.praise))
        own = clauses.str.match(aspects)
        found.loc[own, "subject"] = number
        found.loc[own, "praises"] = clauses[own].str.contains(f"[^不](?:{praise})$") & ~clauses[
            own
        ].str.endswith("不新鲜")
    return found


@cache
def true_shares() -> np.ndarray:
    many = sample_reviews(200_000, seed=10**6)
    clauses = (
        many["text"].str.rstrip("。！").str.split("，").set_axis(many["date"].dt.to_period("Q")).explode()
    )
    found = judged(clauses.reset_index(drop=True)).assign(period=clauses.index).query("subject >= 0")
    return found.pivot_table("praises", "period", "subject").to_numpy(float)


def matched(fitted: np.ndarray, planted: np.ndarray) -> np.ndarray:
    """The planted topic of each fitted one."""
    numbers = range(planted.max() + 1)
    together = pd.crosstab(fitted, planted).reindex(index=numbers, columns=numbers, fill_value=0)
    return linear_sum_assignment(together, maximize=True)[1]


def coverage(shares: Shares, truth: np.ndarray) -> pd.DataFrame:
    """For every interval: whether it covers the truth, and whether a plain binomial interval would."""
    trends = shares.periodic.assign(table="trends")
    trends["truth"] = truth[trends["period"].cat.codes, trends["topic"]]
    weighed = (trends["truth"] * trends["opinions"]).groupby(trends["topic"]).sum().to_numpy()
    cells = pd.concat(
        [shares.topics.assign(table="topics", truth=weighed / shares.topics["opinions"]), trends]
    )
    plain = beta.cdf(cells["truth"], cells["positive"] + 0.5, cells["negative"] + 0.5)
    return cells[["table"]].assign(
        covered=cells["truth"].between(cells["low"], cells["high"]),
        binomial=(plain > 0.05) & (plain < 0.95),
        width=cells["high"] - cells["low"],
    )


SETTINGS = {
    "demo text, 2,000 reviews": written,
    "tsem-plus, 400 reviews": partial(simulated, "tsem-plus", 400, 3),
    "tsem-plus, 2,000 reviews": partial(simulated, "tsem-plus", 2000, 2),
    "asum, sentences of 8 words": partial(simulated, "asum", 400, 8),
    "asum, sentences of 5 words": partial(simulated, "asum", 400, 5),
}


@click.command()
@click.option("--corpora", default=40, help="For each setting.")
@click.option("--engine", default="gibbs", type=click.Choice(["gibbs", "svi"]))
@click.option("--seed", default=0, help="The first of the seeds.")
def main(corpora: int, engine: str, seed: int) -> None:
    for name, run in SETTINGS.items():
        cells = pd.concat([run(engine, each) for each in range(seed, seed + corpora)])
        click.echo(f"{name}\n{cells.groupby('table').mean().round(3)}\n")


if __name__ == "__main__":
    main()
