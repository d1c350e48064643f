"""The default analysis against sentences that people labelled, by language and domain.

DATA/sentences holds DOMAIN.LANGUAGE.reviews.csv, with a column text, and DOMAIN.LANGUAGE.gold.csv, with row,
aspect, topic and sentiment. Each set is fitted whole and scored on its odd rows.
"""

from collections import defaultdict
from pathlib import Path

import click
import pandas as pd
from measures import agreed, calibration, read_labels, sentence_scores, stated_and_right

import topicmood


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, default=["*"], metavar="PATTERN", help="Such as 'laptop.*'.")
@click.option("--encoder", default="default", help="As for topicmood analyze.")
@click.option("--rows", type=click.Choice(["odd", "even", "all"]), default="odd", show_default=True)
def main(data: Path, only: tuple[str, ...], encoder: str, rows: str) -> None:
    results, checks = {}, defaultdict(list)
    remainders = {"odd": [1], "even": [0], "all": [0, 1]}[rows]
    files = sorted({path for pattern in only for path in data.glob(f"sentences/{pattern}.reviews.csv")})
    if not files:
        raise click.ClickException(f"{data} holds no such sentences/NAME.reviews.csv.")
    for path in files:
        domain, language = path.name.split(".")[:2]
        gold = read_labels(path.with_name(f"{domain}.{language}.gold.csv"))
        found = topicmood.analyze(path, encoder=encoder, progress=False).opinions
        gold, found = (table[(table["row"] % 2).isin(remainders)] for table in (gold, found))
        results[language, domain] = sentence_scores(gold, found)
        checks[language].append(stated_and_right(found["row"].map(agreed(gold, "sentiment")), found))
        click.echo(path.name, err=True)

    table = pd.DataFrame.from_dict(results, orient="index").sort_index()
    click.echo(f"{table.round(3).to_string()}\n\nMeans\n{table.groupby(level=0).mean().round(3).to_string()}")
    probabilities = pd.concat({language: calibration(each) for language, each in checks.items()})
    click.echo(f"\nProbabilities\n{probabilities.to_string()}")


if __name__ == "__main__":
    main()
