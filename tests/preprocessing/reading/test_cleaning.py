import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicmood.preprocessing.reading.cleaning import blank_noise, blank_replies

NOISE = [
    "此用户未填写评价内容",
    "此用户没有填写评论!",
    "系统默认好评",
    "评价方未及时做出评价,系统默认好评!",
    "「#套餐：超值双人餐」",
    "#招牌虾滑#",
    "[追评]",
    "用户 3 天后追评：",
    "<br/>",
    '<span class="x">',
    "&lt;br /&gt;",
    "&nbsp;",
    "&amp;nbsp;",
    "https://example.com/a?b=1&c=2",
    "\ufeff",
]


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("I don&#39;t mind", "I don't     mind"),
        ("caf&eacute;s ok", "cafés        ok"),
        ("&#34;smart&#34;", '"    smart"    '),
        ("好&hellip;&hellip慢", "好…       …      慢"),
        ("好&#10;慢<br>贵", "好\n    慢\n   贵"),
        ("#虾滑#很新鲜", " 虾滑 很新鲜"),
        ("#等位太久# #招牌虾滑# #價格貴#", " 等位太久 " + " " * 8 + " 價格貴 "),
        ("#经典88火锅#", " " * 8),
        ("太吵展开全文", "太吵    "),
        ("#分量少#", " 分量少 "),
        ("快递#真慢#", "快递 真慢 "),
        ("太吵。商家回复：感谢好评", "太吵。         "),
        ("非常满意，" * 8, "非常满意，" + " " * 35),
    ],
)
def test_cleaned(text, clean):
    assert blank_noise(text) == clean


@pytest.mark.parametrize(
    "text",
    [
        "外形外观：很漂亮 👨‍👩‍👧[强]",
        "用户体验很好，用一阵再来追评",
        "问了半天，商家回复：不能退，太差了",
        "I <3 my <Brand> speaker, R&D did well; fish&chips; #1 and #2",
        "问能不能换。卖家回复：不换。包装也是破的",
        "问了。客服回复：“亲，没有办法”。只好扔了",
        "酒店：位置很好，谢谢前台。客服：很热情",
        "Hotel: clean. Manager: rude, and he ignored us. The owner's response: a shrug",
        "There was no response from the owner: we waited a week",
        "I asked, and the manager replied: sorry, no refunds",
        "没有评价说的那么好",
        "No comment from the staff about the leak",
        "price < 5 and a > b",
        "อร่อย\u200bมากกกกกกกกกกกกกกกกกกกกกกกกกกกกกกกกกกก #ดี #ถูก",
        "哈" * 40 + "！" * 40,
    ],
)
def test_reviewers_words_are_untouched(text):
    assert blank_noise(text) == text


@settings(derandomize=True, database=None)
@given(st.lists(st.sampled_from(NOISE), min_size=1, max_size=6), st.sampled_from(["汤", "ดี", "soup"]))
def test_words_between_noise_keep_their_spans(noises, word):
    text, expected = "", ""
    for number, noise in enumerate(noises):
        text += f"{noise} {word}{number} "
        expected += f"{' ' * len(noise)} {word}{number} "
    assert blank_noise(text).replace("\n", " ") == expected


@settings(derandomize=True, database=None, max_examples=300)
@given(
    st.lists(
        st.sampled_from([*NOISE, *"&#;<>x3", "amp;", "&#0;", "&#xD800;", "&fjlig;"]) | st.text(max_size=3)
    )
)
def test_length_never_changes(pieces):
    text = "".join(pieces)
    assert len(blank_noise(text)) == len(text)


@pytest.mark.parametrize(
    ("before", "reply", "after"),
    [
        ("盖子是松的 ", "商家 ：尊敬的顾客，我们的做工一向很好", ""),
        ("盖子是松的。", "卖家回复：陈先生请联系售后", ""),
        ("盖子是松的。", "卖家回复：做工一向很好", ""),
        ("蓋子是鬆的", "【賣家回覆】做工一向很好", ""),
        ("盖子是松的\n", "掌柜回复(2021-03-05)：亲，做工很好的。\n祝您愉快", ""),
        ("隔音差。", "宾馆反馈2019年3月5日：已整改。", "补充点评2019年4月1日：还是吵"),
        ("盖子是松的。", "店家回复：感谢您的支持", "\n用了一周就漏水"),
        ("问能不能换。", "卖家回复：亲，换不了。", "包装也破了，再也不来"),
        ("问了三次，", "客服回复：抱歉没有货。", "等了十天"),
        ("The lid leaks. ", "Response from the owner 2 weeks ago\nOur lids are great.", ""),
        ("The lid leaks.\n\n", "Seller's reply: We are sorry.\nOur lids are great.\nBest regards", ""),
        ("The lid leaks. ", "Management response: Our lids are the best.", "\nUpdate: it broke"),
        ("It crashes. ", "Reply from Acme Ltd: Hi Sam, thanks for your lovely review", ""),
        ("The lid leaks. ", "Reply: Thank you, our lids are great.", ""),
        ("The lid leaks. ", "Reply from Acme\n3 May 2022\nHi Sam, we are sorry. Our lids are great", ""),
        ("盖子是松的。", "解释：亲，我们的做工很好", ""),
        ("The lid leaks ", "[Seller reply] Great lids", ""),
        ("盖子是松的 ", "回复：感谢您的支持，做工很好", ""),
        ("ฝาหลวม ", "การตอบกลับจากร้านค้า: สินค้าคุณภาพดี", ""),
        ("ฝาหลวม ", "ร้านค้าตอบกลับ: ขอบคุณลูกค้าค่ะ สินค้าดีมาก", ""),
    ],
)
def test_a_reply_is_blanked_and_the_reviewer_keeps_every_word(before, reply, after):
    assert blank_replies(before + reply + after) == before + " " * len(reply) + after
    assert blank_noise(before + reply + after).startswith(before + " " * len(reply))


def test_blank_replies_leaves_other_noise():
    assert blank_replies("<b>好</b> #虾滑# 系统默认好评") == "<b>好</b> #虾滑# 系统默认好评"


@pytest.mark.parametrize(
    "text",
    [
        "您没有填写评论内容。",
        "該買家沒有填寫評價",
        "（暂无评价）",
        "该顾客未留下任何评论",
        "买家未及时作出评价，系统默认好评。",
        "This guest didn't leave a comment.",
        "No review text provided",
        "[deleted]",
        "ไม่มีความคิดเห็น",
    ],
)
def test_filler_leaves_nothing(text):
    assert blank_noise(text) == " " * len(text)
