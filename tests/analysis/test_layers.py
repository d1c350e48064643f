"""Imports run one way: from the entry points, through presentation, to findings."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def imports_of(path):
    """Every dotted name, also those imported inside a function or for type checking alone."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def module_of(path):
    return ".".join(("topicmood", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__")


IMPORTS = {module_of(path): set(imports_of(path)) for path in (ROOT / "analysis").rglob("*.py")}


def reached_from(part):
    """All that the modules of one part import, themselves or through other modules of analysis/."""
    waiting = [module for module in IMPORTS if module.startswith(f"topicmood.analysis.{part}")]
    assert waiting
    reached = set()
    while waiting:
        new = IMPORTS.get(waiting.pop(), set()) - reached
        reached |= new
        waiting += new
    return reached


def test_no_modules_import_each_other_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) > set(IMPORTS)


@pytest.mark.parametrize(
    ("part", "barred"),
    [
        ("findings", ["presentation", "result", "diagnosis", "pipeline"]),
        ("presentation", ["result", "diagnosis", "pipeline"]),
        ("presentation.summary", ["presentation.report", "presentation.diagnosis"]),
        ("presentation.diagnosis", ["presentation.report"]),
        ("presentation.report", ["presentation.diagnosis"]),
    ],
)
def test_a_part_reaches_nothing_above_or_beside_it(part, barred):
    barred = tuple(f"topicmood.analysis.{name}" for name in barred)
    assert not [name for name in reached_from(part) if name.startswith(barred)]


def test_findings_know_no_chart_and_no_page():
    assert not {name.split(".")[0] for name in reached_from("findings")} & {"plotly", "jinja2", "matplotlib"}
