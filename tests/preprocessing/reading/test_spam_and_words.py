"""Pasted reviews, and users' word lists."""

import pandas as pd
import pytest

from topicmood.preprocessing.reading import read_reviews, read_words, without_spam
from topicmood.support.errors import InputError

LONG = "这家店的东西实在是太好了，从包装到物流再到客服都挑不出一点毛病，大家快来买"


def test_long_copies_go_and_short_repeats_stay():
    short = ["好评", "Works great, and it was easy to set up", "อาหารอร่อยมาก พนักงานบริการดีมากค่ะ"] * 3
    short += [LONG[::-1]] * 2  # A pair is no spam, however long.
    texts = [
        LONG,
        f"{LONG}！！17",
        "加微信abc12领红包",
        "加微信abc34领红包",
        "此用户未填写评价内容",
        *short,
        LONG,
    ]
    read = read_reviews(pd.DataFrame({"text": texts, "key": range(len(texts))}))
    assert read.skipped.index.tolist() == [4]
    reviews = without_spam(read)
    assert reviews.table["text"].tolist() == [LONG, *short]
    assert reviews.skipped.str.startswith("spam").to_dict() == {1: True, 2: True, 3: True, 4: False, 16: True}
    assert reviews.columns.index.equals(reviews.table.index)
    assert reviews.rows.equals(read.rows)
    assert "4 pasted reviews" in reviews.notes[-1]


@pytest.mark.parametrize(
    "text", ["加我微信领优惠券", "批发找QQ：12345678", "สนใจแอดไลน์ @shop1", "Cheap! WhatsApp +1 555 0100"]
)
def test_repeated_advertisements(text):
    assert not len(without_spam(read_reviews(pd.DataFrame({"text": [text] * 2}))))


@pytest.mark.parametrize(
    "texts",
    [
        [],
        [""],
        [LONG],
        ["珍珠更加QQ的，好喝"] * 2,
        ["非要我加微信shop88才给退，讨厌"] * 2,
        ["好评加微信才返现，讨厌"] * 2,
        ["ร้านให้แอดไลน์ แต่ไม่ตอบ"] * 2,
        ["漏水。商家回复：亲，请加微信shop88处理"] * 2,
        [" ".join(f"t{row * column}" for column in range(90)) for row in range(9)],
    ],
)
def test_nothing_to_remove(texts):
    reviews = read_reviews(pd.DataFrame({"text": texts}))
    assert without_spam(reviews) is reviews


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("正面评价词语\t3\r\n\r\n新鲜 \r\n实惠 \r\n干净\r\n".encode("gbk"), ["新鲜", "实惠", "干净"]),
        ("乾淨\r\n親切\r\n實惠\r\n舒適\r\n".encode("big5"), ["乾淨", "親切", "實惠", "舒適"]),
        (
            "# ours\n零冷水 20 n\n给力\t1.5\n给力\nwell made\n".encode("utf-8-sig"),
            ["零冷水", "给力", "well made"],
        ),
    ],
)
def test_word_lists(tmp_path, content, words):
    (tmp_path / "words.txt").write_bytes(content)
    assert read_words(tmp_path / "words.txt") == words


def test_empty_word_list(tmp_path):
    (tmp_path / "words.txt").touch()
    with pytest.raises(InputError, match="no words"):
        read_words(tmp_path / "words.txt")
