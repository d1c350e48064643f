"""What the papers' experiments share: their options, and how they write a table, a figure and settings."""

import json
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import click
import pandas as pd
import plotly.graph_objects as go

from topicmood import InputError
from topicmood.inference.engines.choice import candidates
from topicmood.support.output import write_csv

_OPTIONS = (
    click.argument("data", required=False, type=click.Path(exists=True, path_type=Path)),
    click.option("--out", default="results", metavar="DIR", type=click.Path(path_type=Path)),
    click.option("--seed", default=0, help="The first of the seeds."),
    click.option("--quick", is_flag=True, help="A few seconds' run on generated data."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
_ENGINE_OPTIONS = (
    click.option("--model", metavar="FILE.py:NAME", help="A model of your own, to run beside the paper's."),
    click.option("--engine", type=click.Choice(["gibbs", "svi"]), help="Gibbs, or SVI on a GPU."),
    click.option("--device", default="cpu", metavar="cpu|cuda", help="Where the fits run."),
)


class _Experiment(click.Command):
    def invoke(self, context: click.Context) -> Any:
        if (context.params["data"] is None) != context.params["quick"]:
            raise click.UsageError("Give either DATA or --quick.", context)
        try:
            if "engine" in (options := context.params):
                options["engine"] = candidates(options["engine"], options["device"], options["scheduler"])[
                    0
                ].name
            return super().invoke(context)
        except InputError as error:
            raise click.ClickException(str(error)) from error


def experiment(*, fits_topics: bool = True) -> Callable[[Callable], click.Command]:
    """Makes a command of `main(data, out, seed, quick, scheduler)`; `fits_topics` adds a fit's options."""

    def command(main: Callable) -> click.Command:
        for option in reversed(_OPTIONS + (_ENGINE_OPTIONS if fits_topics else ())):
            main = option(main)
        return click.command(cls=_Experiment, context_settings={"show_default": True})(main)

    return command


def write_results(
    out: Path, name: str, table: pd.DataFrame, figure: go.Figure | dict, settings: Mapping[str, Any]
) -> None:
    """NAME.csv, NAME.html, which opens offline, and NAME.json: the command's options and `settings`."""
    out.mkdir(parents=True, exist_ok=True)
    write_csv(table, out / f"{name}.csv")
    go.Figure(figure).update_layout(template="plotly_white").write_html(out / f"{name}.html")
    record = {"topicmood": version("topicmood"), **click.get_current_context().params, **settings}
    (out / f"{name}.json").write_text(json.dumps(record, indent=2, ensure_ascii=False, default=str), "utf-8")
    click.echo(f"Wrote {out / name}.csv, .html and .json")
