"""Blanks what a platform adds to a review, and leaves the reviewer's words in their places."""

import html
import re

_ENTITY = (
    r"&(?:amp;)*(?:#\d{1,7};?|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,10};"
    r"|(?:hellip|nbsp|[lr]dquo|quot|mdash)(?![a-z]))"
)
# Only real tags: reviewers also put <a brand> or <3 in angle brackets.
_BREAKING_TAGS = "br|p|div|li|ul|ol|tr|td|table|h[1-6]|hr|blockquote"
_TAG_REST = rf"/?(?i:{_BREAKING_TAGS}|a|b|i|u|s|em|strong|span|font|img|video|input|sub|sup|html|body)"
_ATTRIBUTES = r"(?:\s[^<>=]{1,40}=[^<>]{0,1000}?)?\s*/?"
_BREAK = re.compile(rf"(?:<|&lt;)/?(?:{_BREAKING_TAGS})\b|\\[rn]", re.IGNORECASE)
_ADDRESS = r"[A-Za-z0-9\-._~:/?#@$&*+=%;]*[A-Za-z0-9/=]"
_DATE = r"\d{4}年\d\d?月\d\d?日"
_END = r"[!！。.~～]*"

# Every alternative starts with a fixed character, which lets the engine skip through ordinary text.
_MARKUP = [
    rf"<{_TAG_REST}{_ATTRIBUTES}>",
    rf"&lt;{_TAG_REST}{_ATTRIBUTES}&gt;",
    r"<!--[^<>]{0,1000}-->",
    r"\\[rn](?![a-z])",
    rf"https?://{_ADDRESS}",
    rf"www\.[A-Za-z0-9-]+\.{_ADDRESS}",
    r"\[\[(?:VIDEOID|ASIN):[^\]]{0,200}\]\]",
]
_NO_REVIEW = r"(?:没有?|未)(?:及时)?(?:填写|发表|做出|作出|进行)?(?:任何|文字)?(?:评价|评论|点评)(?:内容)?"
_FILLER = [
    *(rf"{this}(?:用户|买家){_NO_REVIEW}{_END}" for this in "此该"),
    *(
        rf"{this}用户觉得商品[^，,\s]{{1,6}}[，,]给出了(?:[\d一二三四五]星)?(?:好评|评价)?{_END}"
        for this in "此该"
    ),
    rf"此用戶(?:沒有|未)填寫(?:評價|評論)(?:內容)?{_END}",
    rf"用户(?:\d+天内|超时)?{_NO_REVIEW}[，,]?{_END}",
    rf"评价方{_NO_REVIEW}[，,]?",
    rf"您没有填写内容[，,]?(?:默认好评)?{_END}",
    rf"系统(?:自动|默认){{1,2}}(?:给出|给予)?(?:五星)?(?:好评|评价|评论){_END}",
    rf"默认(?<![^\s，,]默认)(?:好评|评价){_END}\s*$",
    rf"用户已好评[，,]?{_END}",
    # Meituan writes these around the boxes that a diner ticks.
    r"这次就餐整体感觉很赞，比较满意的方面有：",
    r"很满意的一次就餐体验，整体评价的话我觉得：",
    r"The media could not be loaded\.",
    r"This review was collected as part of a promotion\.",
    r"\((?:Translated by Google|Original)\)",
    rf"ผู้(?:ใช้|ซื้อ)(?:รายนี้)?ไม่ได้(?:เขียน|แสดง|ให้)(?:รีวิว|ความคิดเห็น){_END}",
]
_MARKERS = [
    r"\[(?:追评|追加评论|追加|图片|视频)\]",
    r"【(?:追评|追加评论|追加)】",
    r"用户\s?(?:当天|\d+\s?(?:天|个月)后)追评[:：]?",
    r"追(?:评|加评论|加评价)[:：]",
    rf"补充点评\s?{_DATE}\s?[:：]?",
    # The seller's answer is not the reviewer's opinion.
    rf"宾馆反馈\s?{_DATE}(?s:.*?)(?=补充点评|\Z)",
    *(
        rf"{seller}(?<![^\s。！!\[【]{seller})回复[\]】]?[:：].*"
        for seller in ("商家", "卖家", "掌柜", "酒店")
    ),
    r"「#套餐[^「」]{0,80}」",
]
_NOISE = re.compile("|".join([*_MARKUP, *_FILLER, *_MARKERS]))
_ENTITIES = re.compile(rf"{_ENTITY}(?:(?<=;)[A-Za-z]{{1,30}})?")
_DISH_TAGS = re.compile(r"「#[^「」]{1,60}」|#[一-鿿][^#\s，。！]{0,24}#")
_PREDICATE = re.compile(r" ?(?:很|非常|特别|超|真|太|挺|蛮|不|好吃|也|都|有点|比较|一般)")
# Control characters, and product titles with a zero-width space after each character. Thai parts words so.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\xa0\ufeff\ufffc]|\u200b(?:(?:.\u200b){5,}|(?<![ก-๛]\u200b))"
)
_REPEATS = re.compile(r"(.{2,200}?)\1{2,}", re.DOTALL)
_PROBE = 8


def blank_noise(text: str) -> str:
    """`text` at the same length, with spaces for markup, links, platform filler and pasted repeats.

    An entity becomes its character, and a tag that breaks the line becomes a line break.
    """
    if not text.isprintable():
        text = _INVISIBLE.sub(_blank, text)
    text = _NOISE.sub(_blank, text)
    if "&" in text:
        text = _ENTITIES.sub(_unescaped, text)
    if "#" in text:
        text = _DISH_TAGS.sub(_without_tag, text)
    middle = len(text) // 2
    # The search for repeats is slow, so it runs only where the middle of the text recurs.
    if middle > _PROBE and text.count(probe := text[middle : middle + _PROBE]) > 2 and probe.strip():
        text = _REPEATS.sub(_first_copy, text)
    return text


def _blank(match: re.Match[str]) -> str:
    return ("\n" if _BREAK.match(match[0]) else "").ljust(len(match[0]))


def _unescaped(match: re.Match[str]) -> str:
    """The entity's character and then the padding, which waits for the end of the word in don&#39;t."""
    entity, _, letters = re.sub("^&(?:amp;)+(?=#|\\w+;)", "&", match[0]).partition(";")
    character = html.unescape(f"{entity};")
    if len(character) > 2:  # Not an entity after all, as in "fish&chips;".
        return match[0]
    if not character.isprintable() and character != "\n":
        character = " "
    before = match.string[match.start() - 1 : match.start()]
    if character.isalpha() or (character in "'’" and before.isalpha()):
        return (character + letters).ljust(len(match[0]))
    return character.ljust(len(match[0]) - len(letters)) + letters


def _without_tag(match: re.Match[str]) -> str:
    """A tagged dish is part of the review only as the subject of a sentence, as in #虾滑#很新鲜."""
    if not _PREDICATE.match(match.string, match.end()):
        return _blank(match)
    return re.sub("[「#」]", " ", match[0])


def _first_copy(match: re.Match[str]) -> str:
    # Short repeats, and drawn-out laughter, letters, punctuation and emoji, carry feeling, so they stay.
    if len(match[0]) < 3 * _PROBE or len({letter for letter in match[1] if letter.isalpha()}) < 2:
        return match[0]
    return match[1].ljust(len(match[0]))
