"""topicmood predict."""

from pathlib import Path
from typing import Any

import click

import topicmood
from topicmood.cli.options import keep_option, reading_options
from topicmood.cli.starting import importing


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, metavar="DIR2", type=click.Path(path_type=Path), help="For the results."
)
@click.option("--model", metavar="FILE.py:NAME", help="Your program again, if the fit asks for it.")
@click.option("--encoder", default="default", metavar="FOLDER", help="Where the fit's encoder has moved to.")
@keep_option
@reading_options
def predict(folder: Path, files: tuple[Path, ...], out: Path, model: str | None, **options: Any) -> None:
    """Label new reviews with the model that analyze saved in DIR."""
    with importing():
        load = topicmood.load
    prediction = load(folder, model=model).predict(list(files), out, progress=True, **options)
    click.echo("\n".join([*prediction.notes, prediction.summary(), f"Wrote {out / 'opinions.csv'}"]))
