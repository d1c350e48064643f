"""Time topicmood beside its peers, in one run.

    python experiments/benchmark.py DATA [SECTION...]

DATA is the folder of review sets that docs/data.md describes. The peers come with
`pip install ".[peers]"`.
"""

import importlib
import os
import platform
from pathlib import Path

import click

SECTIONS = {
    "gibbs": ["lda_sweeps", "many_topics", "model_sweeps", "variant_sweeps", "two_threads"],
    "variants": ["dmr_speed", "labelled_speed"],
    "svi": ["svi_quality", "svi_speed", "svi_memory", "scoring"],
    "gpu": ["svi_pass"],
    "traffic": ["svi_traffic"],
    "pipeline": ["extraction", "whole_analysis", "first_run", "scale"],
    "interfaces": ["interfaces", "large"],
    "encoder": ["beside_bertopic", "encoder_scale"],
}
MODULES = {section: module for module, sections in SECTIONS.items() for section in sections}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("sections", nargs=-1, type=click.Choice(list(MODULES)))
def main(data: Path, sections: tuple[str, ...]) -> None:
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in sections or MODULES:
        section = getattr(importlib.import_module(f"benchmarks.{MODULES[name]}"), name)
        print(f"\n{name}: {section.__doc__}", flush=True)
        print(section(data).round(3).to_string(index=False), flush=True)


if __name__ == "__main__":
    main()
