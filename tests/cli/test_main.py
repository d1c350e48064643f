"""What all commands share."""

import pytest
from click.testing import CliRunner

from topicmood.cli.main import main


@pytest.fixture
def redirected_on_windows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return CliRunner(charset="cp1252")


def test_redirected_results_keep_their_chinese(redirected_on_windows, sample):
    sample.iloc[::20].to_csv("reviews.csv", index=False)
    command = "analyze reviews.csv --out 结果 --topics 6 --sweeps 30 --chains 1"
    printed = redirected_on_windows.invoke(main, command, catch_exceptions=False).stdout_bytes.decode()
    assert "物流" in printed
    assert "结果" in printed


@pytest.mark.parametrize("command", ["รีวิว", "analyze รีวิว.csv --out results"])
def test_a_redirected_error_keeps_its_thai(redirected_on_windows, command):
    result = redirected_on_windows.invoke(main, command, catch_exceptions=False)
    assert result.exit_code
    assert "รีวิว" in result.stderr_bytes.decode()
