"""The wheel, installed outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("support", "preprocessing", "models", "inference", "classifiers", "analysis", "cli")


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.skipif(os.name != "posix", reason="uses the layout of a POSIX environment")
def test_the_wheel_is_whole_and_runs_the_demo_beside_a_users_models_py(tmp_path):
    source, environment, work = tmp_path / "source", tmp_path / "environment", tmp_path / "work"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build"))
    pip = (sys.executable, "-m", "pip", "--quiet")
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--no-index", "-w", tmp_path, source)
    venv.create(environment, symlinks=True)
    run(*pip, "--python", environment, "install", "--no-deps", "--no-index", next(tmp_path.glob("*.whl")))
    # The dependencies are borrowed, as a plain folder, which leaves out the editable install.
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    files = [path.relative_to(source) for folder in FOLDERS for path in (source / folder).rglob("*.*")]
    assert not [file for file in files if not (packages / "topicmood" / file).exists()]

    work.mkdir()
    for folder in FOLDERS:
        (work / f"{folder}.py").write_text("raise SystemExit('shadowed')")
    # Nothing can be made under a file, not even by root.
    homeless = {
        "HOME": os.devnull,
        "PYTHONPATH": str(work),
        "PATH": os.environ["PATH"],
        "HF_HUB_OFFLINE": "1",
    }
    printed = run(environment / "bin" / "topicmood", "demo", cwd=work, env=homeless)
    assert "report.html" in printed
    assert "Read with the rules alone." in printed
    assert len(pd.read_csv(work / "topicmood-demo" / "opinions.csv")) > 8000
