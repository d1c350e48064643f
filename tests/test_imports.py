"""Imports run one way, and the command starts without the heavy libraries."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "support": [],
    "preprocessing": ["support"],
    "models": ["support", "preprocessing"],
    "inference": ["support", "preprocessing", "models"],
    "classifiers": ["support", "preprocessing", "models", "inference"],
    "analysis": ["support", "preprocessing", "models", "inference", "classifiers"],
}


def imported(folder):
    """Every dotted name that the folder's files import."""
    names = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                names.update(f"{node.module}.{alias.name}" for alias in node.names)
    assert names
    return names


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_those_below_it(folder):
    ours = {name.partition(".")[2].split(".")[0] for name in imported(folder) if name.startswith("topicmood")}
    assert ours <= {folder, *MAY_IMPORT[folder]}


def test_cutting_text_loads_no_torch():
    script = "import sys, topicmood.preprocessing.loading; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "pandas" in loaded
    assert not {"torch", "pyro", "huggingface_hub"} & set(loaded)


def test_support_loads_no_torch():
    modules = [f"topicmood.support.{path.stem}" for path in (ROOT / "support").glob("[a-z]*.py")]
    script = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "joblib" in loaded
    assert "torch" not in loaded


def test_inference_imports_no_model():
    programs = ("tsem", "jst", "asum", "lda", "wlda", "PROGRAMS")
    assert not [
        name for name in imported("inference") if any(p.startswith(programs) for p in name.split("."))
    ]


def test_experiments_use_public_names():
    assert not [name for name in imported("experiments") if name.startswith("topicmood") and "._" in name]


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from topicmood.cli.main import main;"
        "main(['-h'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "click" in loaded
    assert not {"numpy", "pandas", "torch", "numba", "sklearn", "jieba"} & set(loaded)


def test_inference_knows_roles_only_by_the_models_and_no_command_flag():
    roles = {"topic", "sentiment", "review", "term", "period", "polarity", "rating", "words", "opinions"}
    found = []
    for path in (ROOT / "inference").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant) and (
                node.value in roles or re.search("--[a-z]", str(node.value))
            ):
                found.append(f"{path.name}:{node.lineno}")
    assert not found
