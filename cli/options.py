"""Options that several commands share."""

from collections.abc import Callable

import click

text_option = click.option(
    "--text",
    metavar="COL[,COL]",
    multiple=True,
    help="The column of review text, or several that make one review. Found by itself if not given.",
)
keep_option = click.option(
    "--keep", metavar="COL[,COL]", multiple=True, help="Your own columns, to carry beside each opinion."
)
_READING = (
    text_option,
    click.option("--time", metavar="COL", help="The column of dates, or 'none'."),
    click.option("--rating", metavar="COL", help="The column of stars, or 'none'."),
    click.option("--encoding", metavar="NAME", help="Overrules the detected encoding."),
    click.option("--date-format", metavar="FORMAT", help="For ambiguous dates, such as %d/%m/%Y."),
)


def reading_options(command: Callable) -> Callable:
    """The keyword arguments of `read_reviews`."""
    for option in reversed(_READING):
        command = option(command)
    return command
