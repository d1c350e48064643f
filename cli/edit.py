"""topicmood edit."""

from itertools import chain
from pathlib import Path

import click

import topicmood
from topicmood.cli.starting import importing


def _names(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[int, str]:
    names = {}
    for each in values:
        number, equals, name = each.partition("=")
        if not (equals and number.strip().isdecimal()):
            raise click.BadParameter("write the topic's number, =, and its name, such as 3=Delivery.")
        if int(number) in names:
            raise click.BadParameter(f"topic {int(number)} is named twice.")
        names[int(number)] = name
    return names


def _numbers(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[list[int]]:
    try:
        return [[int(number) for number in each.replace("，", ",").split(",")] for each in values]
    except ValueError:
        raise click.BadParameter("write topics' numbers, with commas between them, such as 4,7.") from None


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--rename", metavar="N=NAME", multiple=True, callback=_names, help="Name a topic.")
@click.option("--merge", metavar="N,M", multiple=True, callback=_numbers, help="Join topics under the first.")
@click.option("--drop", metavar="N", multiple=True, callback=_numbers, help="Leave a topic's opinions out.")
@click.option("--restore", metavar="N", multiple=True, callback=_numbers, help="Undo a merge or a drop.")
def edit(
    folder: Path,
    rename: dict[int, str],
    merge: list[list[int]],
    drop: list[list[int]],
    restore: list[list[int]],
) -> None:
    """Change the topics of the analysis in DIR: in its model, tables and report. Options may be repeated."""
    if not (rename or merge or drop or restore):
        raise click.UsageError("Give --rename, --merge, --drop or --restore.")
    with importing():
        run = topicmood.edit
    analysis = run(folder, rename=rename, merge=merge, drop=chain(*drop), restore=chain(*restore))
    click.echo(f"{analysis.summary()}\n\nOpen {folder / 'report.html'}")
