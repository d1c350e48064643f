import subprocess
import sys

import pytest

from topicmood.preprocessing.languages import LANGUAGES, language_class, recognise
from topicmood.support.errors import InputError


@pytest.mark.parametrize("name", LANGUAGES)
def test_each_name_gives_its_class(name):
    assert language_class(name).name == name


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="chinese, thai, english, tokenised"):
        language_class("french")


def test_english_needs_no_segmenter():
    script = (
        "import sys; from topicmood.preprocessing.languages import *; language_class(recognise(['Nice']))();"
        "assert not {'jieba', 'pythainlp'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("好", "chinese"),
        ("iPhone 15 Pro Max 很好", "chinese"),
        ("品質很好，會再買", "chinese"),
        ("奈雪の茶很好喝", "chinese"),
        ("ดี", "thai"),
        ("Samsung Galaxy ใช้ดี", "thai"),
        ("Great!", "english"),
        ("Zipper snapped", "english"),
        ("The café was nice", "english"),
        ("We ordered the 小笼包 and it was very good", "english"),
    ],
)
def test_one_short_review_is_enough(text, name):
    assert recognise([text]) == name


@pytest.mark.parametrize(
    "text",
    [
        "とても良い商品です",
        "品質良好で満足",
        "배송이 빨라요",
        "Отличный товар",
        "Excellent produit, livraison rapide",
        "Muy bueno",
        "Das Gerät funktioniert einwandfrei",
        "Sản phẩm rất tốt",
        "Bidhaa nzuri sana nimeipenda kabisa",
        "👍 100",
    ],
)
def test_other_text_is_refused_with_the_fix(text):
    with pytest.raises(InputError, match="--language"):
        recognise([text])


def test_the_sample_spans_the_whole_file():
    assert recognise(["Great"] * 3_000 + ["很好"] * 7_000 + ["👍"] * 9_000) == "chinese"
