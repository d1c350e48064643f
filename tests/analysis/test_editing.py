"""Renaming, merging, dropping and restoring the topics of a saved analysis."""

import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import topicmood
from topicmood import InputError
from topicmood.analysis import result
from topicmood.analysis.edits import DROPPED, Edits
from topicmood.cli.main import main

QUICK = {"topics": 6, "sweeps": 30, "chains": 2, "progress": False}


@pytest.fixture(scope="module")
def reviews(sample):
    return sample[::10].reset_index(drop=True).assign(order=lambda table: "00" + table.index.astype(str))


@pytest.fixture(scope="module")
def original(reviews, tmp_path_factory):
    """The input is gone by the time of any edit."""
    folder = tmp_path_factory.mktemp("original")
    reviews.assign(user="Zhang_Secret", shop=["Secret Lane", "Quay"] * 200).to_csv(
        folder / "in.csv", index=False
    )
    topicmood.analyze(folder / "in.csv", folder, by="item", keep="order", **QUICK)
    (folder / "in.csv").unlink()
    topicmood.diagnose(folder, folder)
    return folder


@pytest.fixture(scope="module")
def edited(original, tmp_path_factory):
    folder = shutil.copytree(original, tmp_path_factory.mktemp("edited") / "out")
    for edits in (["--merge", "4,1", "--rename", "0=Flavour"], ["--drop", "2", "--rename", "4==Boxes, etc"]):
        assert CliRunner().invoke(main, ["edit", str(folder), *edits], catch_exceptions=False).exit_code == 0
    return folder


@pytest.fixture
def folder(edited, tmp_path):
    return shutil.copytree(edited, tmp_path / "out")


def table(folder, name):
    return pd.read_csv(folder / f"{name}.csv", dtype={"order": str})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_edits_add_up_and_no_number_changes(original, edited):
    before, after = table(original, "opinions"), table(edited, "opinions")
    before = before[before["topic"] != 2].replace({"topic": {1: 4}})
    same = ["row", "start", "topic", "sentiment", "order"]
    assert after[same].to_numpy().tolist() == before[same].to_numpy().tolist()
    before, after = (table(each, "topics").set_index("topic") for each in (original, edited))
    assert after["name"].to_dict() == {
        0: "Flavour",
        3: before["name"][3],
        4: "'=Boxes, etc",
        5: before["name"][5],
    }
    assert after["opinions"][4] == before["opinions"][[1, 4]].sum()
    assert all(before["terms"][topic].split()[0] in after["terms"][4] for topic in (1, 4))
    figures = ["opinions", "positive_share", "low", "high", "terms"]
    pd.testing.assert_frame_equal(after.loc[[0, 3, 5], figures], before.loc[[0, 3, 5], figures], atol=1e-3)
    assert after["low"][4] < after["positive_share"][4] < after["high"][4]


def test_every_output_follows(original, edited):
    assert set(contents(edited)) == set(contents(original))
    old_names = table(original, "topics").set_index("topic")["name"]
    sheets = pd.read_excel(edited / "results.xlsx", None, engine="openpyxl")
    for each in [*sheets.values(), *map(pd.read_csv, edited.glob("*.csv"))]:
        assert set(each.get("topic", ())) <= {0, 3, 4, 5}
        assert not each.isin(list(old_names[[0, 1, 2, 4]])).any(axis=None)
    for page in ("report.html", "diagnostics.html"):
        text = (edited / page).read_text("utf-8")
        assert "Flavour" in text
        assert not any(name in text for name in old_names[[0, 1, 2, 4]])


def test_every_row_stays_accounted_for(original, edited, reviews):
    opinions, skipped = table(edited, "opinions"), table(edited, "skipped")
    assert sorted([*opinions["row"].unique(), *skipped["row"]]) == list(reviews.index)
    only_dropped = table(original, "opinions").groupby("row")["topic"].agg(set) == {2}
    reasons = skipped.set_index("row")["reason"]
    assert list(reasons.index[reasons == "only opinions of dropped topics"]) == list(
        only_dropped.index[only_dropped]
    )
    assert only_dropped.any()


def test_the_saved_model_obeys_them(edited, reviews):
    prediction = topicmood.predict(edited, reviews)
    assert list(prediction.opinions["topic"]) == list(table(edited, "opinions")["topic"])
    assert set(prediction.opinions.query("topic == 4")["topic_name"]) == {"=Boxes, etc"}
    assert prediction.skipped.to_numpy().tolist() == table(edited, "skipped").to_numpy().tolist()
    assert list(topicmood.diagnose(edited).verdicts.index) == [0, 3, 4, 5]


def test_restoring_gives_back_the_same_files(original, folder):
    names = topicmood.load(original).names
    analysis = topicmood.edit(folder, restore=[1, 2], rename={0: names[0], 4: names[4]})
    before, after = contents(original), contents(folder)
    assert [name for name in before if before[name] != after[name]] in ([], ["results.xlsx"])
    assert "Mine" in analysis.edit(rename={1: "Mine"}).plot_trend(1).layout.title.text


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"drop": 6}, "no topic 6; topics are numbered from 0 to 5"),
        ({"drop": "3"}, "no topic '3'"),
        ({"drop": [0, 3, 4, 5]}, "leave no topic"),
        ({"rename": {0: "A", 1: "B"}}, "1 has been merged into 4"),
        ({"merge": [0, 2]}, "2 has been dropped"),
        ({"merge": [[0, 3], [5, 5]]}, "two or more"),
        ({"rename": {3: " Flavour "}}, "Topics 0 and 3 would both"),
        ({"rename": {3: "\n"}}, "must be some text"),
        ({"restore": 3}, "neither merged nor dropped"),
    ],
)
def test_a_bad_edit_changes_nothing(edited, edits, message):
    before = contents(edited)
    with pytest.raises(InputError, match=message):
        topicmood.edit(edited, **edits)
    assert contents(edited) == before


@pytest.mark.parametrize(
    "edits", [[], ["--rename", "3"], ["--merge", "a,b"], ["--rename=3=a", "--rename=3=b"]]
)
def test_the_command_refuses_what_it_cannot_read(edited, edits):
    assert CliRunner().invoke(main, ["edit", str(edited), *edits]).exit_code == 2


def test_an_interrupted_edit_changes_nothing(edited, folder, monkeypatch):
    monkeypatch.setattr(result, "save_record", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        topicmood.edit(folder, drop=0)
    assert contents(folder) == contents(edited)


def test_a_folder_without_its_own_reviews_is_told_how_to_get_them(folder):
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "model-format-1.zip", folder / "model.zip")
    with pytest.raises(InputError, match=r"of another analysis.*--like"):
        topicmood.edit(folder, drop=0)
    (folder / "analysed-reviews.zip").unlink()
    with pytest.raises(InputError, match=r"has no analysed-reviews.zip.*--like"):
        topicmood.edit(folder, drop=0)


def test_the_record_holds_no_column_that_was_not_named(edited):
    with zipfile.ZipFile(edited / "analysed-reviews.zip") as record:
        tables = [pd.read_feather(record.open(name)) for name in record.namelist() if name.endswith(".arrow")]
    cells = {cell for each in tables for cell in each.astype(str).to_numpy().ravel()}
    assert "007" in cells
    assert not {"Zhang_Secret", "Secret Lane"} & cells


@given(steps=st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=3, unique=True), max_size=6))
def test_a_topic_is_where_relabelling_step_by_step_would_put_it(steps):
    edits, labels = Edits(), list(range(6))
    for step in steps:
        if set(step) <= set(labels):
            edits = edits.then(6, *((step, ()) if len(step) > 1 else ((), step)), ())
            labels = [(step[0] if len(step) > 1 else DROPPED) if label in step else label for label in labels]
    assert list(edits.places(6)) == labels
    assert list(edits.then(6, (), (), list(edits.moved)).places(6)) == list(range(6))
