import os
import subprocess
import sys

import pytest

from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.thai import Thai, fine_tags, normalise, segment

THAI = Thai()


def judged(text, language=THAI):
    return [(found.aspect, found.opinion, found.polarity) for found in language.opinions(text)]


@pytest.mark.parametrize(
    ("typed", "normal"),
    [
        ("ดีมากกกกก!!! 555", "ดีมาก!!! 555"),
        ("มากก", "มาก"),
        ("แพงมากกกกว่า", "แพงมากกว่า"),
        ("ดีีี", "ดี"),
        ("เเพง", "แพง"),
        ("น\u0e4d\u0e49\u0e32", "น้ำ"),
        ("อา\u200bหาร", "อาหาร"),
        ("อาหร่อยจุง", "อร่อยจัง"),
        ("แบบบบบ", "แบบ"),
        ("งงงง", "งง"),
    ],
)
def test_normalise_mends(typed, normal):
    assert normalise(typed) == normal


@pytest.mark.parametrize("text", ["น้ำดื่ม", "แบบบาง", "ระบบบริการ", "ออกกำลัง", "ธรรมดา", "ถนน", "1000 AAA"])
def test_normalise_keeps_right_spelling(text):
    assert normalise(text) == text


def test_segment_and_tag():
    words = segment("ฉันไม่กินข้าววววว !!!")
    assert "".join(words) == "ฉันไม่กินข้าว!"
    assert dict(zip(words, fine_tags(words), strict=True))["ไม่"] == "NEG"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("อาหารอร่อยมากกกกแต่บริการช้า", [("อาหาร", "อร่อยมากกกก", 1), ("บริการ", "ช้า", -2)]),
        ("บรรยากาศดีราคาไม่แพง", [("บรรยากาศ", "ดี", 2), ("ราคา", "ไม่แพง", 2)]),
        ("ห้องพักไม่ค่อยสะอาด", [("ห้องพัก", "ไม่ค่อยสะอาด", -2)]),
        ("ชอบกลิ่น", [("กลิ่น", "ชอบ", 2)]),
        ("กาแฟหวานเกินไป", [("กาแฟ", "หวานเกินไป", -2)]),
        ("ราคาสูง คุณภาพสูง", [("ราคา", "สูง", -2), ("คุณภาพ", "สูง", 2)]),
        ("กล้องสวยมาก ๆ", [("กล้อง", "สวยมาก ๆ", 2)]),
        ("ไม่มีปัญหา", [("", "ไม่มีปัญหา", 2)]),
        ("เอ็มเคอร่อย", [("เอ็มเค", "อร่อย", 2)]),
        ("ถูกหลอก", [("", "หลอก", -2)]),
        ("อร่อยไหม", []),
        ("555", []),
    ],
)
def test_opinions(text, expected):
    assert judged(text) == expected


def test_a_space_ends_a_clause_unless_spelling_asks_for_it():
    text = "ซื้อ iPhone 15 มาใช้ ดีมาก ๆ ครับ ส่งไว"
    assert [text[a:b] for a, b in THAI.clauses(text)] == ["ซื้อ iPhone 15 มาใช้", "ดีมาก ๆ", "ครับ", "ส่งไว"]
    assert [text[a:b] for a, b in THAI.sentences(text)] == ["ซื้อ iPhone 15 มาใช้ ดีมาก ๆ ครับ", "ส่งไว"]


def test_a_users_words_are_kept_whole():
    language = Thai(Lexicon(positive=frozenset({"เริ่ด"})), dictionary=["ชาบูหมาล่า"])
    assert judged("ชาบูหมาล่าเริ่ด", language) == [("ชาบูหมาล่า", "เริ่ด", 2)]


def test_nothing_is_written_to_the_home_folder(tmp_path):
    script = (
        "import os; from topicmood.preprocessing.thai import Thai, fine_tags;"
        "assert Thai().opinions('ดี') and fine_tags(['ดี']) and 'PYTHAINLP_READ_ONLY' not in os.environ"
    )
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHAINLP")}
    subprocess.run([sys.executable, "-c", script], env={**inherited, "HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())
