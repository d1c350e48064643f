import errno
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock

from topicmood.support.errors import InputError
from topicmood.support.output import replacing, replacing_files, table_starting, write_csv

EARLIER = {"a.csv": "old a", "b.csv": "old b", "stale.csv": "old", "mine.txt": "mine"}


def is_ours(path):
    return path.read_text().startswith(("old", "new"))


FILES = dict.fromkeys(["a.csv", "b.csv", "c.csv"], is_ours)
OUTDATED = dict.fromkeys(["stale.csv", "mine.txt"], is_ours)
NEW = {"a.csv": "new", "b.csv": "new", "c.csv": "new", "mine.txt": "mine"}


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
    with replacing_files(folder, FILES, outdated=OUTDATED) as staging:
        write_results(staging)
        assert (folder / "a.csv").read_text() == "old a"
    assert contents(folder) == NEW
    assert (folder / "a.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("error", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), InputError)]
)
@pytest.mark.parametrize("target", [".", "new/deeper"])
def test_failed_run_leaves_no_trace(folder, target, error, seen):
    with pytest.raises(seen), replacing_files(folder / target, FILES, outdated=OUTDATED) as staging:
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
    with pytest.raises(KeyboardInterrupt), replacing_files(folder, FILES, outdated=OUTDATED) as staging:
        write_results(staging)
    assert contents(folder) == EARLIER


@pytest.mark.parametrize("target", ["mine.txt", "mine.txt/below"])
def test_unwritable_folder_is_refused_before_the_work(folder, target):
    with pytest.raises(InputError, match="--out"), replacing_files(folder / target, FILES):
        pytest.fail("the block ran")
    assert contents(folder) == EARLIER


def test_single_file(folder):
    with pytest.raises(KeyboardInterrupt), replacing(folder / "a.csv", is_ours) as path:
        path.write_text("half")
        raise KeyboardInterrupt
    assert contents(folder) == EARLIER
    with replacing(folder / "a.csv", is_ours) as path:
        path.write_text("new")
    assert contents(folder) == {**EARLIER, "a.csv": "new"}
    with pytest.raises(InputError, match="is a folder"), replacing(folder):
        pytest.fail("the block ran")


def test_a_file_of_the_user_is_refused_before_the_work_or_if_it_comes_meanwhile(folder):
    with pytest.raises(InputError, match="would be lost"), replacing_files(folder, FILES) as staging:
        write_results(staging)
        (folder / "c.csv").write_text("mine")
    with pytest.raises(InputError, match="would be lost"), replacing_files(folder, FILES):
        pytest.fail("the block ran")
    assert contents(folder) == EARLIER | {"c.csv": "mine"}


def test_an_empty_file_may_be_replaced(tmp_path):
    (tmp_path / "made.csv").touch()
    with replacing(tmp_path / "made.csv", is_ours) as path:
        path.write_text("new")
    assert contents(tmp_path) == {"made.csv": "new"}


def test_a_table_is_ours_until_another_program_saves_it(tmp_path):
    path, signature = tmp_path / "t.csv", table_starting("row", "label")
    write_csv(pd.DataFrame({"row": [0], "label": "a", "added": 1}), path)
    assert signature(path)
    pd.read_csv(path).to_csv(path, index=False, encoding="utf-8-sig")
    assert not signature(path)


@pytest.mark.parametrize("name", ["a.csv", "~/a.csv", "below/../a.csv", "soft", "hard", "linked/a.csv"])
def test_an_input_is_known_by_any_of_its_names(folder, monkeypatch, name):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(folder))
    Path("below").mkdir()
    Path("soft").symlink_to("a.csv")
    Path("hard").hardlink_to("a.csv")
    Path("linked").symlink_to(folder)
    for out, source in ((name, folder / "a.csv"), (folder / "a.csv", ["b.csv", name])):
        with pytest.raises(InputError, match="replace the input"), replacing(out, is_ours, source):
            pytest.fail("the block ran")


def test_an_input_is_never_removed_as_outdated(folder):
    with replacing_files(folder, FILES, folder / "stale.csv", outdated=OUTDATED) as staging:
        write_results(staging)
    assert contents(folder) == NEW | {"stale.csv": "old"}


def later_run(folder):
    with replacing(folder / "later.txt") as path:
        path.write_text("later")
    (folder / "later.txt").unlink()


def test_staging_is_cleared_once_its_run_is_killed_and_not_before(folder):
    script = (
        "import sys; from topicmood.support.output import replacing\n"
        "with replacing(sys.argv[1]) as path: path.write_text('half'); print(path, flush=True); input()"
    )
    command = [sys.executable, "-c", script, folder / "other.txt"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        staged = Path(run.stdout.readline().strip())
        later_run(folder)
        assert staged.read_text() == "half"
        run.kill()
    assert staged.exists()
    later_run(folder)
    assert contents(folder) == EARLIER


def test_a_live_run_of_this_process_and_a_users_folder_are_not_cleared(folder):
    (folder / ".topicmood-my_notes").mkdir()
    (folder / ".topicmood-my_notes" / "notes").write_text("mine")
    with replacing_files(folder, FILES, outdated=OUTDATED) as staging:
        write_results(staging)
        later_run(folder)
    assert contents(folder) == NEW | {".topicmood-my_notes": True, ".topicmood-my_notes/notes": "mine"}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("step", range(6))
def test_a_kill_between_moves_is_settled_by_a_later_run(folder, step):
    if not (child := os.fork()):
        replace, calls = Path.replace, iter(range(99))
        Path.replace = lambda source, target: replace(source, target) and next(calls) == step and os._exit(0)
        try:
            with replacing_files(folder, FILES, outdated=OUTDATED) as staging:
                write_results(staging)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    later_run(folder)
    assert contents(folder) == (EARLIER if step < 2 else NEW)


def test_where_there_are_no_locks_results_are_written_and_nothing_is_cleared(folder, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(FileLock, "acquire", refuse)
    with replacing_files(folder, FILES, outdated=OUTDATED) as staging:
        write_results(staging)
        later_run(folder)
    assert contents(folder) == NEW
