import errno
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from topicmood.support.errors import InputError
from topicmood.support.output import replacing, replacing_files, write_csv

EARLIER = {"a.csv": "old a", "b.csv": "old b", "stale.csv": "old", "mine.txt": "mine"}
OURS = ["a.csv", "b.csv", "stale.csv"]


def contents(folder):
    return {str(path.relative_to(folder)): path.is_dir() or path.read_text() for path in folder.rglob("*")}


@pytest.fixture
def folder(tmp_path):
    for name, text in EARLIER.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def write_results(staging):
    for name in ("a.csv", "b.csv", "c.csv"):
        (staging / name).write_text("new")


def test_pandas_reads_back_what_was_written(tmp_path):
    frame = pd.DataFrame(
        {"row": [0, -1], "text": ['好,"很"\n好', "ดี"], "share": [-0.1, np.nan], "reliable": [True, False]}
    )
    write_csv(frame.set_axis([7, 8]).assign(period=pd.Period("2019Q2")), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), frame.assign(period="2019Q2"))


@pytest.mark.parametrize("dtype", [str, object, "category"])
def test_formulas_stay_text(tmp_path, dtype):
    formulas = ["=1+1", "+1", "-a", "@a", "\ta", "\ra"]
    write_csv(pd.DataFrame({"=name": pd.Series([*formulas, "a=b", None], dtype=dtype)}), tmp_path / "t.csv")
    written = pd.read_csv(tmp_path / "t.csv", keep_default_na=False)
    assert written["'=name"].tolist() == [*(f"'{formula}" for formula in formulas), "a=b", ""]


def test_numbers_among_text_and_empty_tables(tmp_path):
    write_csv(pd.DataFrame({"a": [-1, "-x"], "b": pd.Categorical([-2, -2])}), tmp_path / "t.csv")
    assert pd.read_csv(tmp_path / "t.csv").to_dict("list") == {"a": ["-1", "'-x"], "b": [-2, -2]}
    write_csv(pd.DataFrame({"a": [], "b": pd.Categorical([])}).astype({"a": object}), tmp_path / "t.csv")
    assert pd.read_csv(tmp_path / "t.csv").to_dict("list") == {"a": [], "b": []}


def test_complete_run_replaces_only_our_files(folder):
    (folder / "a.csv").chmod(0o600)
    with replacing_files(folder, OURS) as staging:
        write_results(staging)
        assert (folder / "a.csv").read_text() == "old a"
    assert contents(folder) == {"a.csv": "new", "b.csv": "new", "c.csv": "new", "mine.txt": "mine"}
    assert (folder / "a.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("error", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), InputError)]
)
@pytest.mark.parametrize("target", [".", "new/deeper"])
def test_failed_run_leaves_no_trace(folder, target, error, seen):
    with pytest.raises(seen), replacing_files(folder / target, OURS) as staging:
        write_results(staging)
        raise error
    assert contents(folder) == EARLIER


@pytest.mark.parametrize("step", range(6))
def test_interrupt_between_moves_is_rolled_back(folder, monkeypatch, step):
    replace, calls = Path.replace, iter(range(99))

    def interrupted(source, target):
        replace(source, target)
        if next(calls) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt), replacing_files(folder, OURS) as staging:
        write_results(staging)
    assert contents(folder) == EARLIER


@pytest.mark.parametrize("target", ["mine.txt", "mine.txt/below"])
def test_unwritable_folder_is_refused_before_the_work(folder, target):
    with pytest.raises(InputError, match="--out"), replacing_files(folder / target):
        pytest.fail("the block ran")
    assert contents(folder) == EARLIER


def test_single_file(folder):
    with pytest.raises(KeyboardInterrupt), replacing(folder / "a.csv") as path:
        path.write_text("half")
        raise KeyboardInterrupt
    assert contents(folder) == EARLIER
    with replacing(folder / "a.csv") as path:
        path.write_text("new")
    assert contents(folder) == {**EARLIER, "a.csv": "new"}
    with pytest.raises(InputError, match="is a folder"), replacing(folder):
        pytest.fail("the block ran")
