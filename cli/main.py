"""The topicmood command."""

import io
import sys
from typing import Any

import click

from topicmood.cli.analyze import analyze, demo
from topicmood.cli.classify import classify
from topicmood.cli.diagnose import diagnose
from topicmood.cli.edit import edit
from topicmood.cli.predict import predict
from topicmood.support.errors import InputError, with_flags


class _Commands(click.Group):
    """Ends with one line, and no traceback, where the fault is in the input or the disk."""

    def main(self, *args: Any, **options: Any) -> Any:
        # Windows gives redirected output its local code page, which may hold no Chinese, Thai or emoji.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
        return super().main(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(with_flags(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="topicmood")
def main() -> None:
    """Find what reviews talk about, how people feel about each topic, and how that changes."""


main.add_command(analyze)
main.add_command(classify)
main.add_command(demo)
main.add_command(diagnose)
main.add_command(edit)
main.add_command(predict)
