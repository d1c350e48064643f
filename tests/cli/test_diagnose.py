"""topicmood diagnose, from a saved model alone."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import topicmood
from topicmood.cli.main import main

FIXTURE = Path(__file__).parents[1] / "fixtures" / "model-format-1.zip"


def diagnose(model, folder):
    """What the command prints, the page, and its charts."""
    model.save(folder / "model.zip")
    result = CliRunner().invoke(main, ["diagnose", str(folder)], catch_exceptions=False)
    assert result.exit_code == 0
    page = (folder / "diagnostics.html").read_text(encoding="utf-8")
    return result.output, page, json.loads(re.search(r'id="charts">(.*?)</script>', page)[1])


def test_verdicts_are_printed_and_plotted(tmp_path):
    model = topicmood.load(FIXTURE)
    output, _, charts = diagnose(model, tmp_path)
    assert "6 of 6 topics are reliable" in output
    for topic, name in enumerate(model.names):
        assert re.search(rf"^ *{topic} +reliable .* {name}$", output, re.M)
        assert charts["agreement"]["layout"]["yaxis"]["ticktext"][topic] == f"{topic} {name}"
    assert charts["trace"]["data"][1]["y"] == pytest.approx(list(model.posterior.trace[1]))
    assert charts["choice"]["data"][0]["y"] == pytest.approx(list(model.choice["perplexity"]), abs=1e-3)
    assert {line["x0"] for line in charts["choice"]["layout"]["shapes"]} == {6}
    observed = zip(*(points["x"] for points in charts["checks"]["data"][1:3]), strict=True)
    assert [inside or outside for inside, outside in observed] == pytest.approx(
        list(model.checks.loc["variety", "observed"]), abs=1e-3
    )


def test_names_stay_text(tmp_path):
    model = topicmood.load(FIXTURE)
    _, page, charts = diagnose(replace(model, names=("</script><b>ส่งช้า{{x}}", *model.names[1:])), tmp_path)
    assert "</script><b>" not in page
    assert "&lt;/script&gt;&lt;b&gt;ส่งช้า{{x}}" in page
    assert "<" not in charts["agreement"]["layout"]["yaxis"]["ticktext"][0]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"chains": 1, "sweeps": 60}, "cannot be judged"),
        ({"sweeps": 5}, "more --sweeps"),
        ({"topics": 8, "sweeps": 60}, "next to nothing: 6, 7."),
    ],
    ids=["one chain", "too short", "empty topics"],
)
def test_what_is_wrong_is_said(sample, tmp_path, options, said):
    model = topicmood.analyze(sample.head(300), **{"topics": 6} | options).model
    output, page, _ = diagnose(model, tmp_path)
    assert said in output
    assert said in page


def test_svi_is_never_called_a_chain_and_the_draws_of_a_guide_give_no_intervals(sample, tmp_path):
    engine = topicmood.PyroSVI(3, start_passes=9)
    model = topicmood.analyze(sample.head(300), topics=6, engine=engine, chains=2).model
    output, page, charts = diagnose(model, tmp_path)
    assert "2 SVI restarts" in output
    own_words = (output + page[: page.index("<script>")]).replace(str(tmp_path), "").lower()
    assert not re.search("chain|r_hat|sweep", own_words)
    assert not any("error_x" in trace for trace in charts["agreement"]["data"])


def test_a_home_that_cannot_be_written_is_no_obstacle(tmp_path):
    shutil.copy(FIXTURE, tmp_path / "model.zip")
    # No folder can be made under a file, even by root.
    home = {name: str(tmp_path / "model.zip" / "home") for name in ("HOME", "XDG_CACHE_HOME")}
    script = (
        "import os, sys, topicmood; from topicmood.cli.main import main;"
        "main(['diagnose', '.'], standalone_mode=False);"
        "assert not {'arviz', 'matplotlib'} & set(sys.modules);"
        "data = topicmood.load('.').posterior.to_arviz();"
        "print(data.posterior.sizes['topic'], os.environ['XDG_CACHE_HOME'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | home)
    assert printed.decode().splitlines()[-1] == f"6 {home['HOME']}"
    assert (tmp_path / "diagnostics.html").exists()


def test_topics_must_be_a_number_or_auto_and_never_outnumber_the_opinions(sample):
    with pytest.raises(topicmood.InputError, match="`topics` must be"):
        topicmood.analyze("no such file.csv", topics="many")
    analysis = topicmood.analyze(sample.head(2), topics=40, sweeps=10)
    assert analysis.model.posterior.topics == len(analysis.opinions)
    assert "lowered" in analysis.reviews.notes[-1]
