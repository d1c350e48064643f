"""How far the default fits of real reviews converge.

    python experiments/convergence.py DATA [MODEL...]

DATA is the folder of review sets that docs/data.md describes.
"""

from pathlib import Path

import click

from topicmood import analyze

FILES = ("speakers.en.tsv", "water_heaters.csv", "restaurants.csv")
TOPICS: dict[str, int | str] = {"tsem-plus": "auto", "lda": 8, "jst": 8, "asum": 8}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("models", nargs=-1, type=click.Choice(list(TOPICS)))
def main(data: Path, models: tuple[str, ...]) -> None:
    for file in FILES:
        for name in models or TOPICS:
            fitted = analyze(data / "dated" / file, model=name, topics=TOPICS[name], progress=False).model
            posterior, verdicts, found = fitted.posterior, fitted.verdicts, fitted.convergence
            sweeps = posterior.trace.apply(lambda trace: trace.last_valid_index())
            click.echo(
                f"{file}, {name}: {found.state}; {sweeps.min()} to {sweeps.max()} sweeps; "
                f"R-hat at most 1.05 for {found.mixed} of {found.judged}, "
                f"at worst {verdicts['r_hat'].max():.2f}; {verdicts['reliable'].sum()} reliable"
            )


if __name__ == "__main__":
    main()
