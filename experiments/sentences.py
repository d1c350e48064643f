"""The default analysis against sentences that people labelled, by language and domain.

DATA/sentences holds DOMAIN.LANGUAGE.reviews.csv and DOMAIN.LANGUAGE.gold.csv. SCORER is a Python file with
`read(path)` and `score(gold, predicted)`. Each set is fitted whole and scored on its odd rows.
"""

import runpy
from pathlib import Path

import click
import pandas as pd

import topicmood

CONFIDENCE_EDGES = [0.5, 0.7, 0.9, 0.99, 1]


def stated_and_right(gold: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """For the opinions of each sentence whose labels all take one side."""
    labels = gold.groupby("row")["sentiment"]
    truth = predicted["row"].map(labels.first()[labels.nunique() == 1])
    checked = pd.DataFrame({"stated": predicted["probability"], "right": predicted["sentiment"] == truth})
    return checked[truth.isin(["positive", "negative"])]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("scorer_path", metavar="SCORER", type=click.Path(exists=True, dir_okay=False))
@click.option("--only", multiple=True, default=["*"], metavar="PATTERN", help="Such as 'laptop.*'.")
@click.option("--encoder", default="default", help="As for topicmood analyze.")
@click.option("--rows", type=click.Choice(["odd", "even", "all"]), default="odd", show_default=True)
def main(data: Path, scorer_path: str, only: tuple[str, ...], encoder: str, rows: str) -> None:
    scorer, results, checks = runpy.run_path(scorer_path), {}, []
    remainders = {"odd": [1], "even": [0], "all": [0, 1]}[rows]
    files = sorted({path for pattern in only for path in data.glob(f"sentences/{pattern}.reviews.csv")})
    if not files:
        raise click.ClickException(f"{data} holds no such sentences/NAME.reviews.csv.")
    for path in files:
        domain, language = path.name.split(".")[:2]
        gold = scorer["read"](path.with_name(f"{domain}.{language}.gold.csv"))
        found = topicmood.analyze(path, encoder=encoder, progress=False).opinions.astype({"sentiment": str})
        gold, found = (table[(table["row"] % 2).isin(remainders)] for table in (gold, found))
        results[language, domain] = scorer["score"](gold, found)
        checks.append(stated_and_right(gold, found))
        click.echo(f"{path.name}: {results[language, domain]}", err=True)

    table = pd.DataFrame.from_dict(results, orient="index").sort_index()
    click.echo(f"{table.round(3).to_string()}\n\nMeans\n{table.groupby(level=0).mean().round(3).to_string()}")
    pooled = pd.concat(checks)
    bins = pooled.groupby(pd.cut(pooled["stated"], CONFIDENCE_EDGES), observed=True)
    click.echo(f"\nProbabilities\n{bins.mean().assign(opinions=bins.size()).round(3)}")


if __name__ == "__main__":
    main()
