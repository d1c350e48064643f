"""Opinion mining against people's labels: every model, two peers, and TSEM+ with parts taken out.

DATA/opinions holds NAME.reviews.csv, with a column text, and NAME.gold.csv, with row, start, end, aspect,
opinion, topic and sentiment. The peers need the extra `peers`.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from measures import calibration, covering, read_labels, span_scores, stated_and_right

import topicmood

TOPICS = 20
MEASURES = ["pair_f1", "all_f1", "coverage", "polarity", "topic_nmi"]

#: Takes a file of reviews and a seed, and gives a table like opinions.csv.
Method = Callable[[Path, int], pd.DataFrame]


def analyzed(reviews: Path, seed: int, **options: Any) -> pd.DataFrame:
    return topicmood.analyze(reviews, topics=TOPICS, seed=seed, progress=False, **options).passages


def rules_alone(reviews: Path, seed: int) -> pd.DataFrame:
    """The extractor's own polarity, with a coin where it has none."""
    passages = topicmood.load_corpus(reviews, "opinions", encoder="none").passages
    coin = np.random.default_rng(seed).uniform(-0.5, 0.5, len(passages))
    return passages.assign(
        sentiment=np.where(passages["polarity"].astype(int) + coin > 0, "positive", "negative")
    )


@cache
def clauses(reviews: Path) -> pd.DataFrame:
    texts = pd.read_csv(reviews, dtype=str, keep_default_na=False)["text"]
    found = [(row, *m.span(), "", m[0]) for row, text in texts.items() for m in re.finditer(r"\w+", text)]
    return pd.DataFrame(found, columns=["row", "start", "end", "aspect", "opinion"])


def tomotopy_lda(reviews: Path, seed: int) -> pd.DataFrame:
    import jieba
    import tomotopy

    model = tomotopy.LDAModel(k=TOPICS, seed=seed + 1)
    for clause in clauses(reviews)["opinion"]:
        model.add_doc(jieba.lcut(clause))
    model.train(500, workers=1)
    return clauses(reviews).assign(topic=[document.get_topic_dist().argmax() for document in model.docs])


@cache
def snownlp(reviews: Path) -> pd.DataFrame:
    from snownlp import SnowNLP

    side = cache(lambda clause: "positive" if SnowNLP(clause).sentiments > 0.5 else "negative")
    return clauses(reviews).assign(sentiment=clauses(reviews)["opinion"].map(side))


one_chain = partial(analyzed, chains=1, encoder="none")
METHODS: dict[str, Method] = {
    "tsem-plus": analyzed,
    "no-encoder": partial(analyzed, encoder="none"),
    **{model: partial(one_chain, model=model) for model in ("tsem", "tsem-n", "jst", "asum", "lda", "wlda")},
    "tomotopy": tomotopy_lda,
    "snownlp": lambda reviews, _: snownlp(reviews),
    "no-themes": partial(one_chain, settings={"lead": 0}),
    "no-review-mood": partial(one_chain, settings={"gamma": 1e3}),
    "no-learnt-pairs": partial(one_chain, settings={"eta": 1e4}),
    "two-word-lexicon": partial(one_chain, positive=["好"], negative=["差"], replace_lexicon=True),
    "rules-alone": rules_alone,
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(METHODS)), help="Run these methods alone.")
@click.option("--seeds", default=3, show_default=True, help="Each figure is the median of this many runs.")
def main(data: Path, only: tuple[str, ...], seeds: int) -> None:
    files = {path.name.split(".")[0]: path for path in sorted(data.glob("opinions/*.reviews.csv"))}
    if not files:
        raise click.ClickException(f"{data} holds no opinions/NAME.reviews.csv.")
    results, checks = [], defaultdict(list)
    for name, reviews in files.items():
        gold = read_labels(reviews.with_name(f"{name}.gold.csv"))
        # The rules were developed on the even rows.
        odd = gold[gold["row"] % 2 == 1]
        for method in only or METHODS:
            for seed in range(seeds):
                click.echo(f"{name}: {method}, seed {seed}", err=True)
                found = METHODS[method](reviews, seed).fillna({"aspect": ""})
                cell = {"set": name, "method": method}
                results.append({"rows": "odd", **cell, **span_scores(odd, found[found["row"] % 2 == 1])})
                if method == "tsem-plus":
                    results.append({"rows": "all", **cell, **span_scores(gold, found)})
                if method in ("tsem-plus", "no-encoder") and seed == 0:
                    checks[method].append(stated_and_right(odd["sentiment"], covering(odd, found)))

    table = pd.DataFrame(results).groupby(["method", "rows", "set"], sort=False).median()
    for name in files:
        of_set = table.xs(name, level="set").reindex(columns=MEASURES)
        click.echo(f"\n{name}\n{of_set.to_string(na_rep='', float_format='{:.3f}'.format)}")
    for method, each in checks.items():
        click.echo(f"\nProbabilities of {method}, odd rows\n{calibration(each)}")


if __name__ == "__main__":
    main()
