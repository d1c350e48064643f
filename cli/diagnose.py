"""topicmood diagnose."""

from pathlib import Path

import click

import topicmood
from topicmood.cli.starting import importing
from topicmood.support.paths import user_path


@click.command()
@click.argument("model", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--out", metavar="DIR2", type=click.Path(path_type=Path), help="For the plots; DIR if not given."
)
def diagnose(model: Path, out: Path | None) -> None:
    """Say which topics of the analysis in DIR are reliable, and plot why."""
    with importing():
        from topicmood.analysis.files import DIAGNOSTICS_FILE

        judge = topicmood.diagnose
    diagnosis = judge(model)
    # The verdicts come first, so that a read-only folder costs only the plots.
    click.echo(diagnosis.summary())
    page = (out or (model if user_path(model).is_dir() else model.parent)) / DIAGNOSTICS_FILE
    diagnosis.save(page)
    click.echo(f"\nOpen {page}")
