"""A construction has one polarity in English, Chinese and Thai. The sentences are model-written."""

import pytest

from topicmood.preprocessing.languages import load_language

NAMES = ("english", "chinese", "thai")
CONSTRUCTIONS = {
    "praise": ([2], "The room is comfortable", "房间舒服", "ห้องสะอาด"),
    "blame": ([-2], "The room is dirty", "房间脏", "ห้องสกปรก"),
    "degree": ([2], "very delicious", "非常好吃", "อร่อยมาก"),
    "a word that only leans": ([1], "The skin is crispy", "皮很脆", "หนังกรอบ"),
    "an unknown word with degree": ([0], "The lid is very thin", "盖子很薄", "ฝาบางมาก"),
    "denied praise": ([-2], "not delicious", "不好吃", "ไม่อร่อย"),
    "denied faint praise": ([-2], "not crispy", "不脆", "ไม่กรอบ"),
    "denied degree": ([-2], "not very comfortable", "不是很舒服", "ไม่ค่อยสบาย"),
    "denied blame": ([2], "not expensive", "不贵", "ไม่แพง"),
    "denied twice": ([2], "never not delicious", "不是不好吃", "ไม่ใช่ไม่อร่อย"),
    "denied over a light verb": ([2], "does not seem expensive", "不觉得贵", "ไม่รู้สึกแพง"),
    "a fault that is absent": ([2], "no problems", "没有毛病", "ไม่มีปัญหา"),
    "a fault that is removed": ([2], "prevents leaks", "防止漏水", "ป้องกันคราบ"),
    "a denial that ends at a new statement": ([-2], "no it is broken", "没用就坏了", "ไม่ทันไรก็พัง"),
    "negation alone": ([-1], "never answered", "不回消息", "ไม่ตอบ"),
    "a harmless negation": ([], "I do not know", "不认识", "ไม่รู้"),
    "excess": ([-2], "The sleeves are too short", "袖子太短", "แขนสั้นเกินไป"),
    "slight excess": ([-2], "a bit thick", "有点厚", "หนาไปหน่อย"),
    "much of a good thing": ([2], "The quality is high", "质量高", "คุณภาพสูง"),
    "much of a bad thing": ([-2], "The price is high", "价格高", "ราคาสูง"),
    "little of a bad thing": ([2], "The price is low", "价格低", "ราคาต่ำ"),
    "not much of a bad thing": ([2], "The price is not high", "价格不高", "ราคาไม่สูง"),
    "contrast": ([1, -2], "delicious but expensive", "好吃但是贵", "อร่อยแต่แพง"),
    "contrast across clauses": ([1, -2], "delicious, but expensive", "好吃，但是贵", "อร่อย แต่แพง"),
    "a wish": ([-1], "I wish it were comfortable", "真希望舒服", "อยากให้สะอาด"),
    "a hope for better": ([-1], "I hope it gets better", "希望更好", "หวังว่าจะดีขึ้น"),
    "a plain hope": ([], "I hope it is durable", "希望耐用", "หวังว่าจะทนทาน"),
    "a polite request": ([-1], "Please improve the packaging", "请改进包装", "กรุณาปรับปรุงกล่อง"),
    "a condition": ([], "if it is delicious", "如果好吃", "ถ้าอร่อย"),
    "a doubt": ([], "not sure it is durable", "不确定耐用", "ไม่แน่ใจว่าทนทาน"),
    "a question about a merit": ([], "Is it delicious?", "好吃吗", "อร่อยไหม"),
    "a question about a fault": ([-1], "Is it broken?", "坏了吗", "พังไหม"),
    "a protest": ([-1], "Is it really fresh?", "这真的新鲜吗", "อร่อยจริงเหรอ"),
    "praise of a rival": ([-1], "Other brands are excellent", "别家的很好吃", "ร้านอื่นอร่อย"),
    "better than a rival": ([2], "more delicious than other places", "比别家的好吃", "อร่อยกว่าร้านอื่น"),
    "regret at missing it": ([1], "I regret not getting it", "后悔没买", "เสียดายไม่ได้ซื้อ"),
    "thumbs up": ([2], "👍", "👍", "👍"),
    "thumbs down": ([-2], "👎🏽👎🏽", "👎🏽👎🏽", "👎🏽👎🏽"),
    "an emoji after a negation": ([-2], "no 👎", "不 👎", "ไม่ 👎"),
    "a face that is used both ways": ([], "😭", "😭", "😭"),
    "a plain fact": ([], "I bought it on Tuesday", "我周二买的", "ซื้อมาเมื่อวาน"),
}


@pytest.mark.parametrize("construction", CONSTRUCTIONS)
def test_a_construction_has_one_polarity(construction):
    expected, *texts = CONSTRUCTIONS[construction]
    found = {
        name: [opinion.polarity for opinion in load_language(name, None).opinions(text)]
        for name, text in zip(NAMES, texts, strict=True)
    }
    assert found == dict.fromkeys(NAMES, expected)
