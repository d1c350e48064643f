"""Saving, loading and predicting."""

import io
import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import topicmood
from topicmood import InputError
from topicmood.cli.main import main
from topicmood.models import PROGRAMS
from topicmood.preprocessing.chinese import Chinese
from topicmood.preprocessing.languages import Languages
from topicmood.preprocessing.opinions.extractor import Rules

FIXTURES = Path(__file__).parents[1] / "fixtures"
QUICK = {"topics": 6, "sweeps": 50, "chains": 2, "progress": False}
VARIANT = """
import pyro
from topicmood.models import Bag, Row, Table, Words

def by_item(corpus: Words, topics: int, unsaveable=None):
    theta = pyro.sample("theta", Table(0.5, corpus.size("item"), topics))
    phi = pyro.sample("phi", Table(0.1, topics, corpus.size("term")))
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["item"]))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
"""


@pytest.fixture(scope="module")
def seen(sample):
    return sample.iloc[:2000:8].reset_index(drop=True).assign(user="Zhang_Secret")


@pytest.fixture(scope="module")
def unseen(sample):
    return sample.iloc[1::100].reset_index(drop=True)


@pytest.fixture(scope="module")
def folder(seen, tmp_path_factory):
    out = tmp_path_factory.mktemp("analysis")
    topicmood.analyze(seen, out, negative=["萌萌哒"], dictionary=["小蓝盒"], **QUICK)
    return out


@pytest.fixture(scope="module")
def model(folder):
    return topicmood.load(folder)


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(source, target, changes):
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in (members(source) | changes).items():
            archive.writestr(name, content)
    return target


def manifest(path):
    return json.loads(members(path)["manifest.json"])


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_loaded_fit_is_the_fit_and_labels_its_own_reviews_as_the_analysis_did(name, seen, unseen, tmp_path):
    analysis = topicmood.analyze(seen, model=name, min_count=2, **QUICK)
    analysis.model.save(tmp_path / "first.zip")
    loaded = topicmood.load(tmp_path / "first.zip")
    pd.testing.assert_frame_equal(loaded.predict(unseen).opinions, analysis.model.predict(unseen).opinions)
    pd.testing.assert_frame_equal(loaded.predict(seen).opinions, analysis.opinions)
    pd.testing.assert_frame_equal(loaded.verdicts, analysis.model.verdicts)
    assert loaded.posterior.draws.identical(analysis.model.posterior.draws)
    # After predicting, it still saves to the same bytes.
    loaded.save(tmp_path / "second.zip")
    assert (tmp_path / "first.zip").read_bytes() == (tmp_path / "second.zip").read_bytes()


def test_the_users_words_and_the_settings_are_saved(model):
    assert list(model.predict(pd.DataFrame({"text": ["包装萌萌哒"]})).opinions["sentiment"]) == ["negative"]
    assert model.language.dictionary == ("小蓝盒",)
    assert model.posterior.settings["seed"] == 0
    assert model.versions["numpy"] == np.__version__


def test_the_file_holds_no_review_and_no_unused_column(folder, seen):
    text = json.dumps(manifest(folder / "model.zip"), ensure_ascii=False)
    assert "物流" in text
    assert not [
        each for each in [*seen["text"][seen["text"].str.len() > 8], "Zhang_Secret", "高钙奶"] if each in text
    ]
    arrays = [content for name, content in members(folder / "model.zip").items() if name != "manifest.json"]
    assert {np.load(io.BytesIO(content)).dtype.kind for content in arrays} <= set("biuf")


def test_a_variant_predicts_without_its_file(seen, unseen, tmp_path):
    (tmp_path / "mine.py").write_text(VARIANT)
    options = {"model": f"{tmp_path / 'mine.py'}:by_item", "settings": {"unsaveable": object()}}
    analysis = topicmood.analyze(seen, **options, **QUICK)
    analysis.model.save(tmp_path / "model.zip")
    (tmp_path / "mine.py").write_text("raise SystemExit")
    unseen = unseen.assign(item=["奶酪", "酸奶"] * 20)
    assert topicmood.predict(tmp_path, unseen).opinions.equals(analysis.model.predict(unseen).opinions)
    with pytest.raises(InputError, match="column 'item'"):
        topicmood.predict(tmp_path, unseen.drop(columns="item"))


def test_a_language_of_ones_own_must_be_named_again(model, tmp_path):
    class Dialect(Chinese):
        pass

    replace(model, extractor=Rules(Languages((Dialect(),)))).save(tmp_path / "model.zip")
    with pytest.raises(InputError, match="language=Dialect"):
        topicmood.load(tmp_path)
    assert type(topicmood.load(tmp_path, language=Dialect).language) is Dialect


@pytest.fixture(scope="module", params=["tsem-plus", "jst"])
def batch(request, seen, unseen):
    model = topicmood.analyze(seen, model=request.param, **QUICK).model
    return model, model.predict(unseen).opinions


@settings(max_examples=8)
@given(rows=st.lists(st.integers(0, 39), min_size=1, max_size=6))
def test_a_review_gets_the_same_result_in_any_batch(batch, unseen, rows):
    model, whole = batch
    expected = pd.concat([whole[whole["row"] == row].assign(row=at) for at, row in enumerate(rows)])
    found = model.predict(unseen.iloc[rows]).opinions
    pd.testing.assert_frame_equal(found, expected.reset_index(drop=True), atol=1e-5, rtol=0)


def test_unseen_words_unseen_periods_and_empty_reviews_keep_their_rows(batch):
    model, _ = batch
    spam = "物流很快，包装很严实，价格很实惠，客服很热情，味道很香浓，日期很新鲜"
    texts = ["物流很慢", "物流很慢", "", "鹦鹉羽毛很漂亮", "。。。", "此用户未填写评价内容", *[spam] * 4]
    prediction = model.predict(pd.DataFrame({"text": texts, "date": ["2011-05-01", "", *["2023-02-01"] * 8]}))
    opinions, skipped = prediction.opinions, prediction.skipped.set_index("row")["reason"]
    assert sorted([*opinions["row"].unique(), *skipped.index]) == list(range(10))
    assert {0, 1, 6, 7, 8, 9} <= set(opinions["row"])
    assert list(opinions["sentiment"][:2]) == ["negative"] * 2
    assert opinions["probability"].between(0.5, 1).all()
    if model.posterior.wiring.unit == "opinions":
        assert list(opinions["sentiment"][opinions["row"] == 3]) == ["positive"]
    else:
        assert skipped[3] == "no word that the model knows"


def test_the_command_writes_both_tables_even_with_nothing_to_label(folder, model, unseen, tmp_path):
    def predict(reviews):
        reviews.to_csv(tmp_path / "new.csv", index=False)
        arguments = ["predict", str(folder), str(tmp_path / "new.csv"), "--out", str(tmp_path / "out")]
        assert CliRunner().invoke(main, [*arguments, "--text", "text"], catch_exceptions=False).exit_code == 0
        return [pd.read_csv(tmp_path / "out" / name) for name in ("opinions.csv", "skipped.csv")]

    opinions, _ = predict(unseen)
    assert list(opinions) == list(pd.read_csv(folder / "opinions.csv"))
    assert list(opinions["topic"]) == list(model.predict(unseen).opinions["topic"])
    opinions, skipped = predict(unseen.assign(text=""))
    assert opinions.empty
    assert list(skipped["row"]) == list(range(40))


def test_predicting_replaces_neither_an_analysis_nor_its_input(folder, unseen, tmp_path):
    before = (folder / "opinions.csv").read_bytes()
    with pytest.raises(InputError, match="holds an analysis"):
        topicmood.predict(folder, unseen, folder)
    assert (folder / "opinions.csv").read_bytes() == before
    unseen.to_csv(tmp_path / "opinions.csv")
    with pytest.raises(InputError, match="replace the input"):
        topicmood.predict(folder, tmp_path / "opinions.csv", tmp_path)


def test_a_failed_save_leaves_the_earlier_file(model, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    earlier = (FIXTURES / "model-format-1.zip").read_bytes()
    (tmp_path / "model.zip").write_bytes(earlier)
    monkeypatch.setattr(np.lib.format, "write_array", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.save(tmp_path / "model.zip")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"model.zip": earlier}


@settings(max_examples=60)
@given(place=st.floats(0, 1, exclude_max=True), cut=st.booleans())
def test_a_cut_or_damaged_file_is_refused_or_unharmed(tmp_path_factory, place, cut):
    whole = (FIXTURES / "model-format-1.zip").read_bytes()
    at, path = int(place * len(whole)), tmp_path_factory.mktemp("damaged") / "model.zip"
    path.write_bytes(whole[:at] if cut else whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
    try:
        loaded = topicmood.load(path)
    except InputError as error:
        assert "cut short, damaged" in str(error)
    else:
        # Only a byte that says nothing, such as a member's date, may change unnoticed.
        assert not cut
        loaded.save(path)
        topicmood.load(FIXTURES / "model-format-1.zip").save(path.with_name("sound.zip"))
        assert members(path) == members(path.with_name("sound.zip"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "newer topicmood"),
        ({"format": "other"}, "not a topicmood model"),
        ({"posterior": {}}, "damaged"),
    ],
)
def test_another_format_is_refused(folder, tmp_path, change, message):
    changed = {"manifest.json": json.dumps(manifest(folder / "model.zip") | change)}
    with pytest.raises(InputError, match=message):
        topicmood.load(rewritten(folder / "model.zip", tmp_path / "model.zip", changed))


def test_a_pickle_in_the_file_is_never_run(folder, tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    buffer = io.BytesIO()
    np.save(buffer, np.array([Marker()]))
    for content in (buffer.getvalue(), pickle.dumps(Marker())):
        with pytest.raises(InputError, match="damaged"):
            topicmood.load(rewritten(folder / "model.zip", tmp_path / "model.zip", {"arrays/0.npy": content}))
    assert not (tmp_path / "ran").exists()


def test_a_folder_with_no_model_says_so(tmp_path):
    with pytest.raises(InputError, match="no saved model"):
        topicmood.load(tmp_path)


def test_a_fit_saved_in_format_1_still_opens_and_predicts():
    """The file is never rewritten. It is `analyze(sample_reviews(300), chains=2, sweeps=50).model`."""
    model = topicmood.load(FIXTURES / "model-format-1.zip")
    opinions = model.predict(pd.DataFrame({"text": ["物流很慢，价格很实惠", "客服很热情"]})).opinions
    assert list(opinions["sentiment"]) == ["negative", "positive", "positive"]
    terms = model.posterior.top_terms(12)
    assert all(opinion.aspect in terms[opinion.topic] for opinion in opinions.itertuples())
    assert opinions["topic"].is_unique
    assert list(topicmood.diagnose(model).figures) == ["agreement", "trace", "choice", "checks"]
    assert model.reliable.all()


def test_format_1_migrates_to_the_rules_of_its_language(tmp_path):
    saved = manifest(FIXTURES / "model-format-1.zip")["language"]
    topicmood.load(FIXTURES / "model-format-1.zip").save(tmp_path / "model.zip")
    again = manifest(tmp_path / "model.zip")
    assert again["version"] == 2
    assert again["extractor"] == {"kind": "rules", "settings": {}, "languages": [saved], "usual": "chinese"}
