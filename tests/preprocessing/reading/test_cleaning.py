import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicmood.preprocessing.reading.cleaning import blank_noise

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
