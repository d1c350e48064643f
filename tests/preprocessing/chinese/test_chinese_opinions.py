"""Each kind of opinion, on sentences written for these tests."""

import pytest

from topicmood.preprocessing.chinese import Chinese
from topicmood.preprocessing.lexicon import Lexicon

CHINESE = Chinese()


def read(text, language=CHINESE):
    """As "aspect/opinion+", with - for blame and ? for unknown."""
    return " ".join(
        f"{found.aspect}/{found.opinion}{'-?+'[(found.polarity >= 0) + (found.polarity > 0)]}"
        for found in language.opinions(text)
    )


CASES = {
    # No aspect word; noun phrases; aspects that follow
    "很好用，太贵了": "/很好用+ /太贵-",
    "发货速度挺快的": "发货速度/挺快+",
    "快递给力": "快递/给力+",
    "汤圆吃起来很香": "汤圆/很香+",
    "很贴心的服务": "服务/很贴心+",
    "跟图片相比颜色很难看": "颜色/很难看-",
    # Several in a clause, and no punctuation
    "价格便宜实惠": "价格/便宜+ 价格/实惠+",
    "服务和环境都很好": "服务/很好+ 环境/很好+",
    "实物和图片不符": "实物/不符-",
    "物流快包装严实价格有点贵客服态度差": "物流/快+ 包装/严实+ 价格/有点贵- 客服态度/差-",
    "好评好评，好评": "/好评+",
    # Contrast
    "好是好，就是贵": "/好+ /贵-",
    "虽然便宜但质量不行": "/便宜+ 质量/不行-",
    "就是大": "/大-",
    # Negation
    "不是很干净": "/不是很干净-",
    "没有想象中好": "/没有想象中好-",
    "没有图片上的那么好看": "/没有图片上的那么好看-",
    "不大方便": "/不大方便-",
    "不觉得贵": "/不觉得贵+",
    "没洗干净": "/没洗干净-",
    "没有异味": "/没有异味+",
    "挑不出毛病": "/挑不出毛病+",
    "不得不赞": "/赞+",
    "不是不好吃": "/不是不好吃+",
    "没见过这么差的": "/这么差-",
    "没有发票差评": "发票/差评-",
    "不给退货": "/不给退货-",
    "这不是坑人吗": "/不是坑人-",
    # Wishes, conditions and doubts
    "要是再便宜点就好了": "/要是再便宜点-",
    "如果不好用就退货": "",
    "希望耐用": "",
    "不知道效果好不好": "",
    "是不是过期了": "/过期-",
    "还没用包装很精美": "包装/很精美+",
    # Amounts
    "性价比高": "性价比/高+",
    "价格高": "价格/高-",
    "噪音不大": "噪音/不大+",
    "色差很大": "色差/很大-",
    "便宜很多": "/便宜很多+",
    "袖子太长": "袖子/太长-",
    "声音很大": "声音/很大?",
    "袖子过长": "袖子/过长-",
    "好贵": "/好贵-",
    "保湿效果很好": "保湿效果/很好+",
    "很保湿": "/很保湿+",
    # No judging word
    "盖子拧不开": "盖子/拧不开-",
    "没有赠品": "赠品/没有-",
    "没有运费": "运费/没有+",
    "卖家不发货": "卖家/不发货-",
    "八天才到": "/八天才到-",
    "很出片": "/很出片?",
    # Shop templates
    "外形外观：漂亮\n噪音大小：很小\n运行速度：屏幕清晰": "外形外观/漂亮+ 噪音大小/很小+ 屏幕/清晰+",
    "缺点：没有赠品": "赠品/没有-",
    "质量，很好": "质量/很好+",
    # Traditional characters, full width, emoji and slang
    "質量很差，發貨超級慢": "質量/很差- 發貨/超級慢-",
    "ＹＹＤＳ": "/ＹＹＤＳ+",
    "味道👍 服务👎": "味道/👍+ 服务/👎-",
    "绝绝子，踩雷了": "/绝绝子+ /踩雷-",
    # No opinion
    "昨天收到的，给妈妈买的，还没用，已经装好了，好几个": "",
    "周末人很多": "",
    "煤气还没通，暂时还没有安装，谢谢前台小陈和前台小巫": "",
    "nokia的apple": "",
}


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_reads(text, expected):
    assert read(text) == expected


def test_head_keeps_negation_and_drops_degree():
    assert [found.head for found in CHINESE.opinions("房間不是很乾淨，非常舒服")] == ["不干净", "舒服"]


def test_generic_praise_tells_no_topic():
    price, general, unlisted = CHINESE.opinions("价格不错，东西不错，汤圆不错")
    assert (price.subject, price.theme) == (("价格",), "价格")
    assert general.theme == "总体"
    assert (unlisted.subject, unlisted.theme) == (("汤圆",), "")


def test_only_unsure_opinions_leave_their_sentiment_to_the_corpus():
    sure, large, too_sweet = CHINESE.opinions("很满意，房间大，汤太甜")
    assert sure.mood == ()
    assert large.mood == ("房间·大",)
    assert too_sweet.mood == ("汤·甜·excess",)


def test_a_swapped_lexicon_turns_every_polarity_round():
    swapped = Chinese(Chinese.bundled_lexicon().swapped())
    for text in CASES:
        assert [f.polarity for f in swapped.opinions(text)] == [-f.polarity for f in CHINESE.opinions(text)]


def test_a_replaced_lexicon_gives_the_polarity_and_its_words_stay_whole():
    own = Chinese(Lexicon(frozenset({"哇噻噻", "貴"}), frozenset({"蓝瘦香菇"})), ["云感鞋垫"])
    assert (
        read("云感鞋垫很哇噻噻，不蓝瘦香菇，很贵，很满意", own)
        == "云感鞋垫/很哇噻噻+ /不蓝瘦香菇+ /很贵+ /很满意?"
    )
