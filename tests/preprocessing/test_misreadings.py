"""The kinds of text that word lists misread. The sentences are model-written."""

import pytest

from topicmood.preprocessing.languages import load_language
from topicmood.preprocessing.recognition import language_of

NONE, PRAISE, COMPLAINT = set(), {1}, {-1}
KINDS = {
    "no judgement": (NONE, [
        "It shows the weather.", "We stayed there in March with my uncle.", "Still unpacking the boxes",
        "上周三到的货", "给同事带了两盒", "ซื้อให้น้องสาวเมื่อวาน", "สั่งกาแฟสองแก้ว",
    ]),
    "another sense of a word": (NONE, [
        "I wear them constantly", "I bought it for work", "She tells jokes", "The goods came on Monday",
        "We added a second lamp", "贵店的地址在哪里", "点了一份开胃菜", "ซื้อขนมปังมาสองแถว", "เขาจัดโต๊ะให้เรา",
    ]),
    "cheap as praise": (PRAISE, ["The fares are cheap", "Tickets were very cheap"]),
    "cheap as blame": (COMPLAINT, ["The handle feels cheap", "cheap plastic"]),
    "a polite request": (COMPLAINT, [
        "Kindly fix the search.", "Please reduce the fees", "希望改进一下包装", "รบกวนแก้ไขระบบด้วย",
    ]),
    "praise of a rival": (COMPLAINT, [
        "The other brand was much nicer", "其他牌子的更好用", "ยี่ห้ออื่นดีกว่า",
    ]),
    "negation before a compound": (PRAISE, [
        "没有豆腥味", "没有发热问题", "no battery problems", "no freezing or sound issues", "ไม่มีอาการกระตุก",
    ]),
    "negation after the fault": (PRAISE, ["It has been trouble-free", "挑不出毛病"]),
    "a negation inside a word": (PRAISE, ["用了无数次都很满意", "无花果很甜", "ซุปมิโซะอร่อย"]),
    "harmless negation": (NONE, [
        "I have not opened it", "We did not bring the dog", "我不是本地人", "ผมไม่ได้ขับรถมา", "มาถึงในไม่กี่วัน",
    ]),
    "what reviewers could not do or get": (COMPLAINT, [
        "I cannot log in", "I never received the parcel", "I couldn't cancel", "我无法登录", "ผมไม่ได้รับของ",
    ]),
    "praise by what is missed": (PRAISE, [
        "不买就亏了", "别的店喝不到的口味", "I wish I had bought it sooner", "Couldn't be more pleased",
    ]),
    "a wish for the seller to be sooner": (COMPLAINT, [
        "I wish it had come sooner", "I wish I had received it earlier",
    ]),
    "a negation that does not reach the verdict": (COMPLAINT, [
        "还没出门就坏了", "I could not be more disappointed", "never seen such a dirty kitchen",
    ]),
    "a number": (NONE, ["全店饮料8.5折", "满200减30", "It is 2.5 inches", "ลด 20%"]),
    "something found": (COMPLAINT, [
        "There was a hair in my salad", "We found a dead fly", "米饭里吃出一块石头", "พบแมลงในแก้ว",
    ]),
    "nothing found": (NONE, ["I wash my hair with it", "用它吹头发", "ใช้กับเส้นผม"]),
    "a long wait": (COMPLAINT, [
        "We waited an hour", "It took three weeks to arrive", "上菜花了一个小时", "รอรถเป็นชั่วโมง",
    ]),
    "a short wait": (NONE, ["It took 5 minutes", "รอ 5 นาที"]),
    "a lament": (COMPLAINT, ["Unfortunately it is made of paper", "可惜是纸做的"]),
    "harm": (COMPLAINT, ["The cut got infected", "打完针就发烧了", "แผลติดเชื้อ"]),
    "what it is not": (PRAISE, ["They use fresh herbs instead of stale ones", "是新鲜的而不是过期的"]),
    "a misspelling": (COMPLAINT, ["very dissappointting", "so inconvinient", "พนง หยาบคายมั่ก"]),
    "Taiwanese spelling": (COMPLAINT, ["整晚都睡不著", "客服不回覆"]),
}  # fmt: skip


def opinions(text):
    return load_language(language_of(text, "english"), None).opinions(text)


@pytest.mark.parametrize("kind", KINDS)
def test_reads(kind):
    expected, texts = KINDS[kind]
    found = {text: {max(-1, min(1, each.polarity)) for each in opinions(text)} for text in texts}
    assert found == dict.fromkeys(texts, expected)


@pytest.mark.parametrize(
    ("text", "aspects"),
    [
        ("The garden hose reel is sturdy", ["garden hose reel"]),
        ("Lovely drinks", ["drinks"]),
        ("My husband loves the saddle", ["saddle"]),
        ("The zips and buckles are flimsy", ["zips", "buckles"]),
        ("帐篷支架很结实", ["帐篷支架"]),
        ("เป็ดย่างก็อร่อย", ["เป็ดย่าง"]),
        ("เป็ดย่าง อร่อย", ["เป็ดย่าง"]),
        ("การติดตั้งง่ายมาก", ["การติดตั้ง"]),
        ("กาแฟแพงกว่าเบียร์", ["กาแฟ"]),
    ],
)
def test_an_aspect_is_the_whole_noun_phrase(text, aspects):
    assert [each.aspect for each in opinions(text)] == aspects


@pytest.mark.parametrize(
    ("text", "aspect"),
    [
        ("The tent pole came out of its sleeve", "tent pole"),
        ("帐篷支架装在侧面", "帐篷支架"),
        ("กระเป๋าเดินทางวางอยู่", "กระเป๋าเดินทาง"),
    ],
)
def test_a_remark_names_what_its_clause_is_about(text, aspect):
    [reading] = load_language(language_of(text, "english"), None).readings(text)
    assert reading.remark.aspect == aspect
