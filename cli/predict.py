"""topicmood predict."""

from pathlib import Path

import click

import topicmood
from topicmood.cli.options import reading_options


@click.command()
@click.argument("model", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, metavar="DIR2", type=click.Path(path_type=Path), help="For the results."
)
@reading_options
def predict(model: Path, files: tuple[Path, ...], out: Path, **reading: str | None) -> None:
    """Label new reviews with the model that analyze saved in DIR."""
    prediction = topicmood.predict(model, list(files), out, progress=True, **reading)
    click.echo("\n".join([*prediction.notes, prediction.summary(), f"Wrote {out / 'opinions.csv'}"]))
