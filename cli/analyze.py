"""topicmood analyze, and topicmood demo."""

import json
from pathlib import Path
from typing import Any

import click

import topicmood
from topicmood.cli.options import keep_option, reading_options
from topicmood.cli.starting import importing


def _topics(_context: click.Context, _option: click.Parameter, value: str) -> int | str:
    return int(value) if value.lstrip("-").isdecimal() else value


def _settings(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, Any]:
    try:
        return {name: json.loads(value) for name, value in (each.split("=", 1) for each in values)}
    except ValueError:
        raise click.BadParameter("write NAME=VALUE, with a number, true, false or other JSON.") from None


def _seeds(
    _context: click.Context, _option: click.Parameter, values: tuple[str, ...]
) -> dict[str, list[str]]:
    seeds = {}
    for each in values:
        name, _, words = each.partition("=")
        seeds[name] = words.replace("，", ",").replace(",", " ").split()
        if not name.strip():
            raise click.BadParameter("write NAME, or NAME=WORD,WORD.")
    return seeds


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--out", required=True, metavar="DIR", type=click.Path(path_type=Path), help="For the results.")
@click.option("--like", metavar="DIR", help="Keep the topics, names, points and edits of this analysis.")
@click.option("--model", help="tsem-plus if not given; tsem, tsem-n, jst, asum, lda, wlda or FILE.py:NAME.")
@click.option("--topics", default="auto", metavar="N|auto", callback=_topics, help="How many topics.")
@click.option("--by", metavar="COL", help="Compare the values of this column, topic by topic.")
@click.option("--emotions", is_flag=True, help="Add each review's emotion, such as anger or surprise.")
@click.option(
    "--period", type=click.Choice(["week", "month", "quarter", "year"]), help="Suits the dates if not given."
)
@keep_option
@reading_options
@click.option(
    "--language", metavar="NAME", help="chinese, thai, english, tokenised or other. Recognised if not given."
)
@click.option(
    "--encoder", metavar="NAME|FOLDER|none", help="Reads beside the rules. A multilingual one if not given."
)
@click.option("--report-language", type=click.Choice(["en", "zh"]), help="The report's own wording.")
@click.option("--positive", metavar="FILE", help="Words of praise to add to the lexicon.")
@click.option("--negative", metavar="FILE", help="Words of blame to add to the lexicon.")
@click.option("--replace-lexicon", is_flag=True, help="Use only --positive and --negative.")
@click.option("--dictionary", metavar="FILE", help="Words to keep whole.")
@click.option(
    "--topic",
    "seeds",
    metavar="NAME[=WORD,WORD]",
    multiple=True,
    callback=_seeds,
    help="A topic of your own.",
)
@click.option("--use-ratings", is_flag=True, help="Take the stars as weak evidence of sentiment.")
@click.option(
    "--set", "settings", metavar="NAME=VALUE", multiple=True, callback=_settings, help="A model setting."
)
@click.option("--min-count", type=int, help="Drop rarer symbols.")
@click.option(
    "--engine", type=click.Choice(["gibbs", "svi"]), help="Gibbs, unless the model or device needs SVI."
)
@click.option("--device", default="cpu", metavar="cpu|cuda", help="Where SVI and the encoder run.")
@click.option("--chains", default=4, help="Gibbs chains, or SVI restarts.")
@click.option("--sweeps", type=int, help="Gibbs sweeps a chain; until the chain is level if not given.")
@click.option("--seed", default=0, help="On a CPU, the same seed gives the same result.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def analyze(
    files: tuple[Path, ...],
    out: Path,
    seeds: dict[str, list[str]],
    use_ratings: bool,
    settings: dict[str, Any],
    **options: Any,
) -> None:
    """Analyse a review export, and write tables, a report and the fitted model."""
    settings |= {name: value for name, value in (("seeds", seeds), ("use_ratings", use_ratings)) if value}
    given = {name: value for name, value in options.items() if value is not None}
    with importing():
        run = topicmood.analyze
    _show(run(list(files), out, settings=settings, **given), out)


@click.command()
def demo() -> None:
    """Analyse a generated sample, into topicmood-demo under the current folder."""
    out = Path("topicmood-demo")
    with importing():
        run = topicmood.run_demo
    _show(run(out), out)


def _show(analysis: "topicmood.Analysis", out: Path) -> None:
    click.echo(
        "\n".join([*analysis.reviews.notes, "", analysis.summary(), "", f"Open {out / 'report.html'}"])
    )
