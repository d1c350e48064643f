"""Choosing an encoder, doing without one, and keeping a saved model to its own."""

import json
import os
import shutil
import socket
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import topicmood
from topicmood.preprocessing.corpus import building
from topicmood.preprocessing.encoder.network import Network
from topicmood.preprocessing.encoder.source import DEFAULT, find_encoder

REVIEWS = pd.DataFrame(
    {"text": [f"The {thing} was {word}." for thing in ("soup", "room") for word in ("great", "awful")]}
)
QUICK = {"topics": 2, "chains": 1, "sweeps": 20, "progress": False}


def saved_extractor(folder):
    with zipfile.ZipFile(folder / "model.zip") as archive:
        return json.loads(archive.read("manifest.json"))["extractor"]


def without_a_hub(tmp_path, *arguments):
    """The command, with an empty cache and a hub whose port is closed."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
        }
        return subprocess.run(
            [sys.executable, "-c", "from topicmood.cli.main import main; main()", *arguments],
            env=os.environ | hub | {"TOPICMOOD_ENCODER": "", "no_proxy": "127.0.0.1"},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )


def test_with_no_hub_the_rules_read_alone_and_everything_says_so(tmp_path):
    REVIEWS.to_csv(tmp_path / "reviews.csv", index=False)
    run = without_a_hub(tmp_path, "analyze", "reviews.csv", "--out", "out", "--topics", "2", "--sweeps", "20")
    assert f"{DEFAULT.name} is not on this machine" in run.stderr
    assert "Read with the rules alone." in run.stdout
    assert "the rules alone" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert saved_extractor(tmp_path / "out")["kind"] == "rules"


def test_a_saved_model_names_its_encoder_and_does_not_predict_without_it(tmp_path):
    REVIEWS.to_csv(tmp_path / "reviews.csv", index=False)
    analysis = topicmood.analyze(REVIEWS, tmp_path / "out", encoder=DEFAULT.name, **QUICK)
    assert saved_extractor(tmp_path / "out")["settings"]["encoder"] == vars(DEFAULT)
    assert str(DEFAULT) in analysis.report()
    assert str(DEFAULT) in analysis.reviews.notes[-1]
    again = topicmood.predict(tmp_path / "out", REVIEWS).opinions
    pd.testing.assert_frame_equal(again, analysis.opinions[again.columns])

    run = without_a_hub(tmp_path, "predict", "out", "reviews.csv", "--out", "new")
    assert run.returncode
    assert f"{DEFAULT.name} is not on this machine" in run.stderr
    assert not (tmp_path / "new").exists()


def test_a_folder_may_move_but_not_change(tiny, generate, tmp_path):
    first, other = shutil.copytree(tiny, tmp_path / "ann-lee/first"), generate(seed=1)
    analysis = topicmood.analyze(REVIEWS, tmp_path / "out", encoder=first, **QUICK)
    assert "ann-lee" not in analysis.report()
    model = topicmood.load(tmp_path / "out")
    expected = model.predict(REVIEWS).opinions
    assert len(expected)

    shutil.copy(other / "model.safetensors", first)
    with pytest.raises(topicmood.InputError, match="has changed since the fit"):
        model.predict(REVIEWS)
    shutil.rmtree(first)
    with pytest.raises(topicmood.InputError, match="is gone"):
        model.predict(REVIEWS)
    for wrong in (other, "none"):
        with pytest.raises(topicmood.InputError, match="reads only with"):
            model.predict(REVIEWS, encoder=wrong)
    pd.testing.assert_frame_equal(model.predict(REVIEWS, encoder=tiny).opinions, expected)


def test_a_cluster_reads_as_this_process_does(tiny, monkeypatch):
    monkeypatch.setattr(building, "_REVIEWS_A_SHARD", 2)
    here = topicmood.analyze(REVIEWS, encoder=tiny, **QUICK).corpus
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        monkeypatch.setattr(Network, "encode", None)  # Only the worker's process can encode now.
        there = topicmood.analyze(REVIEWS, encoder=tiny, scheduler=cluster.scheduler_address, **QUICK).corpus
    pd.testing.assert_frame_equal(there.passages, here.passages)
    for name, rows in here.vectors.items():
        np.testing.assert_array_equal(there.vectors[name], rows)


def test_a_model_of_the_rules_takes_no_encoder(tiny):
    with pytest.raises(topicmood.InputError, match="rules alone"):
        topicmood.analyze(REVIEWS, encoder=None, **QUICK).model.predict(REVIEWS, encoder=tiny)


def test_an_encoder_that_knows_no_other_language_reads_none(tiny):
    german = pd.DataFrame({"text": ["Das Essen war leider kalt und der Kellner unfreundlich."]})
    with pytest.raises(topicmood.InputError, match="multilingual encoder"):
        topicmood.load_corpus(german, "opinions", encoder=tiny)


def test_pickled_weights_are_never_read(generate):
    folder = generate()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(topicmood.InputError, match=r"lacks model\.safetensors"):
        find_encoder(folder)


@pytest.mark.parametrize("name", ["", "./nowhere", "/no/such/folder", "a b"])
def test_what_is_neither_a_name_nor_a_folder_is_refused(name):
    with pytest.raises(topicmood.InputError, match="is no folder"):
        find_encoder(name)


def test_the_environment_sets_only_the_default(tiny, monkeypatch):
    monkeypatch.setenv("TOPICMOOD_ENCODER", str(tiny))
    assert find_encoder("default").name == str(tiny)
    assert find_encoder("None") is None
