"""The ready-made classifier of emotions."""

import pandas as pd
import pytest
from click.testing import CliRunner

import topicmood
from topicmood import HierarchicalClassifier, InputError
from topicmood.classifiers import emotions
from topicmood.cli.main import main
from topicmood.preprocessing.encoder.source import DEFAULT

#: In English, Chinese and Thai. None is among the examples.
REVIEWS = {
    "objective": ["What time do you close on Fridays?", "请问周末几点开门", "วันเสาร์ร้านปิดกี่โมงคะ"],
    "happiness": ["Lovely kettle, I'm delighted with it.", "水壶很好用，特别满意", "กาน้ำใช้ดีมาก ชอบสุดๆ"],
    "surprise": [
        "Wow, I never expected it to be so quiet!",
        "哇，没想到竟然这么安静！",
        "โอ้โห ไม่คิดเลยว่าจะเงียบขนาดนี้",
    ],
    "anger": [
        "Crooks! I'm furious, refund me now.",
        "骗人的黑心商家，气死了，退钱！",
        "ร้านขี้โกง โมโหมาก คืนเงินมา",
    ],
    "disgust": ["Mouldy, stinking bread. Disgusting.", "面包发霉发臭，真恶心", "ขนมปังขึ้นรา เหม็นจนจะอ้วก"],
    "fear": ["I'm scared the heater will explode.", "好害怕，担心它会爆炸", "กลัวมาก กลัวว่ามันจะระเบิด"],
    "sadness": [
        "Sadly it broke, I'm so disappointed.",
        "可惜坏了，好失望好难过",
        "เสียดายที่พังแล้ว ผิดหวังและเสียใจ",
    ],
}
TABLE = pd.Series(REVIEWS, name="text").explode().rename_axis("label").reset_index()


def test_every_language_has_examples_of_every_label_and_none_twice():
    examples = emotions.examples()
    counts = pd.crosstab(examples["language"], examples["label"])
    assert (set(counts.index), set(counts.columns)) == ({"chinese", "english", "thai"}, set(REVIEWS))
    assert counts.min(axis=None) >= 30
    assert pd.concat([examples["text"], TABLE["text"]]).is_unique


def test_the_command_labels_three_languages_with_no_training(emotion_cache, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(HierarchicalClassifier, "fit", None)
    TABLE[["text"]].to_csv("in.csv", index=False)
    command = ["classify", "predict", "emotions", "in.csv", "--out", "out.csv", "--encoder", DEFAULT.name]
    assert "Labelled 21 of 21" in CliRunner().invoke(main, command).output
    written = pd.read_csv("out.csv")
    assert written["label"].tolist() == TABLE["label"].tolist()
    assert written["path"].iloc[-1] == "subjective > negative > sadness"


def test_a_users_own_file_of_that_name_comes_first(english, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    topicmood.train_classifier(english, "emotions")
    assert set(topicmood.predict_labels("emotions", english)["label"]) == {"good", "bad"}


def test_it_is_refused_without_an_encoder(sample):
    with pytest.raises(InputError, match="read with a sentence encoder"):
        topicmood.predict_labels("emotions", TABLE, encoder="none")
    with pytest.raises(InputError, match="read with a sentence encoder"):
        topicmood.analyze(sample, emotions=True, encoder="none")
