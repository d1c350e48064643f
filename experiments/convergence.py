"""How far the default fits of real reviews converge.

    python experiments/convergence.py DATA [MODEL...]

DATA is the folder of review sets that docs/data.md describes.
"""

from pathlib import Path
from time import process_time

import click

from topicmood import choose_topics, fit, load_corpus
from topicmood.inference.diagnostics import convergence, topic_verdicts
from topicmood.models import get_model

FILES = ("speakers.en.tsv", "water_heaters.csv", "restaurants.csv")
#: None is the number that `analyze` would choose.
TOPICS = {"tsem-plus": None, "lda": 8, "jst": 8, "asum": 8}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("models", nargs=-1, type=click.Choice(list(TOPICS)))
def main(data: Path, models: tuple[str, ...]) -> None:
    for file in FILES:
        for name in models or TOPICS:
            corpus = load_corpus(data / "dated" / file, get_model(name).unit)
            topics, start = TOPICS[name] or choose_topics(name, corpus).topics, process_time()
            posterior = fit(name, corpus, topics)
            seconds, verdicts, found = (
                process_time() - start,
                topic_verdicts(posterior),
                convergence(posterior),
            )
            sweeps = posterior.trace.apply(lambda trace: trace.last_valid_index())
            click.echo(
                f"{file}, {name}: {found.state}; {sweeps.min()} to {sweeps.max()} sweeps; "
                f"{seconds:.0f} CPU seconds; R-hat at most 1.05 for {found.mixed} of {found.judged}, "
                f"at worst {verdicts['r_hat'].max():.2f}; {verdicts['reliable'].sum()} reliable"
            )


if __name__ == "__main__":
    main()
