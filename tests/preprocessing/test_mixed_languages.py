"""Files that mix languages, from recognition to a saved fit."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import topicmood
from topicmood.preprocessing.chinese import Chinese
from topicmood.preprocessing.english import English
from topicmood.preprocessing.languages import Languages, load_language
from topicmood.preprocessing.opinions.themes import _ROWS
from topicmood.preprocessing.recognition import OTHER_LATIN, language_of
from topicmood.preprocessing.thai import Thai

QUICK = {"topics": 6, "sweeps": 50, "chains": 2, "progress": False}
OTHERS = {
    "The price is too high": "negative",
    "Delivery was very quick": "positive",
    "ราคาแพงมาก": "negative",
    "พนักงานสุภาพมาก": "positive",
}
UNREADABLE = ["とても良い商品です", "Das Gerät ist leider nicht gut"]


@pytest.mark.parametrize(
    ("text", "usual", "expected"),
    [
        *((text, "chinese", "chinese") for text in ("👍", "666", "iPhone 15", "Huawei", "好吃ヽ(・ω・)ノ")),
        *(
            (text, "english", "english")
            for text in ("👎", "Sooo goood", "Gnocchi", "The tiramisu was lovely")
        ),
        ("Nike Air Max 很舒服", "english", "chinese"),
        ("It broke in a week", "chinese", "english"),
        ("配送が早くて助かりました", "chinese", "Japanese"),
        ("最高", "Japanese", "Japanese"),
        ("这家店的东西非常好吃下次还会再来", "Japanese", "chinese"),
        ("Отличный товар", "english", "a language in the Cyrillic script"),
        ("yeh app bahut bekaar hai", "english", OTHER_LATIN),
        ("huduma mbaya sana", "english", OTHER_LATIN),
        ("Essen super", OTHER_LATIN, OTHER_LATIN),
        ("The food was cold and the staff were rude", OTHER_LATIN, "english"),
    ],
)
def test_a_review_is_told_by_itself_and_else_by_those_around_it(text, usual, expected):
    assert language_of(text, usual) == expected


def test_a_loan_word_stays_in_the_main_language_and_a_named_language_takes_its_script():
    assert Languages((Chinese(),), "chinese").name_of("OK！") == "chinese"
    named = Languages((English(),))
    assert [named.name_of(text) for text in ("Muy bueno", "👍", "很好")] == ["english", "english", "chinese"]


@pytest.fixture(scope="module")
def mixed(sample):
    return pd.DataFrame(
        {"text": [*OTHERS, *UNREADABLE, "The lid is zorpy", "价格太贵", *sample["text"][::10]]}
    )


@pytest.fixture(scope="module")
def analysis(mixed):
    return topicmood.analyze(mixed, negative=iter(["zorpy"]), **QUICK)


def test_each_review_is_read_in_its_own_language_with_the_users_words(analysis):
    opinions = analysis.opinions.drop_duplicates("row").set_index("row")
    assert list(opinions["sentiment"][[0, 1, 2, 3, 6]]) == [*OTHERS.values(), "negative"]
    assert opinions["topic"][0] == opinions["topic"][2] == opinions["topic"][7]


def test_other_languages_are_skipped_and_counted(analysis):
    reasons = analysis.skipped.set_index("row")["reason"]
    assert reasons[4] == "in a language that topicmood cannot read: Japanese"
    assert reasons[5].startswith("in a language that topicmood cannot read")
    note = next(note for note in analysis.reviews.notes if "by language" in note)
    assert all(part in note for part in ("3 in English", "2 in Thai", "1 in Japanese (skipped)"))


def test_a_saved_fit_reads_all_its_languages(analysis, mixed, tmp_path):
    analysis.model.save(tmp_path / "model.zip")
    predicted = topicmood.predict(tmp_path, mixed[:8]).opinions
    pd.testing.assert_frame_equal(predicted, analysis.opinions[analysis.opinions["row"] < 8])


@pytest.mark.parametrize("language", [None, "english"])
def test_a_fit_refuses_a_language_that_it_has_not_met(language):
    texts = [f"The {noun} is {word}" for noun in ("room", "food", "price") for word in ("great", "awful")]
    model = topicmood.analyze(pd.DataFrame({"text": texts}), language=language, **QUICK).model
    prediction = model.predict(pd.DataFrame({"text": ["味道很好", "The food is great"]}))
    assert list(prediction.opinions["row"]) == [1]
    assert prediction.skipped.to_numpy().tolist() == [[0, "not in a language of this model: Chinese"]]


def test_a_corpus_of_words_takes_each_languages_words(mixed):
    assert {"price", "ราคา", "价格"} <= set(topicmood.load_corpus(mixed, "words").labels("term"))


def test_a_classifier_reads_each_text_in_its_own_language(tmp_path):
    texts = ["很好吃", "很难吃", "质量不错", "质量很差", "Lovely room", "Awful room"] * 3
    classifier = topicmood.HierarchicalClassifier(features="TL", classifier="bayes").fit(texts, [1, 0] * 9)
    topicmood.save_classifier(classifier, tmp_path / "model")
    new = ["Superb, and spotless", "Filthy, and rude"]
    assert topicmood.load_classifier(tmp_path / "model").predict(new).tolist() == [1, 0]


def test_the_table_of_themes_names_real_themes():

    known = {kind.name: {kind.general, *kind.grammar.themes.values()} for kind in (Chinese, English, Thai)}
    assert all(theme in {"-", *known[name]} for row in _ROWS for name, theme in row.items())


@pytest.mark.parametrize("name", ["chinese", "english", "thai"])
@given(pieces=st.lists(st.sampled_from(["好评", "房间", "good", "the lid", "อร่อย", "ร้าน", "，", ". ", " "])))
def test_readings_hold_every_opinion_and_a_remark_where_there_is_none(name, pieces):
    language, text = load_language(name, None), "".join(pieces)
    readings = language.readings(text)
    assert [opinion for reading in readings for opinion in reading.opinions] == list(language.opinions(text))
    assert all(bool(reading.opinions) != (reading.remark is not None) for reading in readings)
