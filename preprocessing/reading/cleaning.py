"""Blanks what a platform adds to a review, and leaves the reviewer's words in their places."""

import html
import re
from functools import lru_cache

from topicmood.preprocessing.reading.replies import HINT, reply_spans
from topicmood.preprocessing.reading.verdicts import judges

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
_NO_REVIEW = (
    r"(?:[暂暫还還尚并並]?(?:[没沒]有?|未)|[暂暫]?[无無])(?:及[时時])?(?:填[写寫]|撰?[写寫]|留下|[发發]表|[做作]出|[进進]行)?"
    r"(?:任何|文字)?(?:[评評][价價论論语語]|[点點][评評])(?:[内內]容)?"
)
_FILLER = [
    *(rf"{this}(?:用[户戶]|[买買]家){_NO_REVIEW}{_END}" for this in "此该該"),
    *(
        rf"{this}用户觉得商品[^，,\s]{{1,6}}[，,]给出了(?:[\d一二三四五]星)?(?:好评|评价)?{_END}"
        for this in "此该"
    ),
    rf"用户(?:\d+天内|超时)?{_NO_REVIEW}[，,]?{_END}",
    *(rf"{who}{_NO_REVIEW}(?:[，,](?=系统|默认)|{_END}$)" for who in ("评价方", "买家", "您")),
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
# Filler only where it is all that the cell holds, since a review may use the same words.
_PLACEHOLDER = re.compile(
    rf"[\s(（\[【]*(?:(?:[此该該这這]?[位个個]?(?:用[户戶]|[买買]家|[顾顧]客|客[户戶人]|住客)|[您你])?{_NO_REVIEW}"
    r"(?:[，,]\s?(?:系[统統])?(?:默[认認]|自[动動])好[评評])?|[暂暫][无無](?:[内內]容|文字)"
    r"|(?:the |this )?(?:user|guest|customer|buyer|reviewer) (?:did not|didn['’]t|has not|hasn['’]t) "
    r"(?:write|written|leave|left) (?:a|any) (?:review|comment)s?(?:,? and has left just a rating)?"
    r"|(?:there (?:is|are) )?no (?:written )?(?:review|comment|feedback|text|title)s?(?: text)?"
    r"(?: (?:was |were )?(?:available|provided|given|left))?(?: for this review)?|rating only|deleted|removed"
    r"|ไม่มี(?:ความคิดเห็น|ความเห็น|รีวิว|ข้อความ)|ไม่ได้(?:เขียน|แสดง)(?:รีวิว|ความคิดเห็น))"
    rf"{_END}[\s)）\]】]*",
    re.IGNORECASE,
)
_LONGEST_PLACEHOLDER = 80
_MARKERS = [
    r"\[(?:追评|追加评论|追加|图片|视频)\]",
    r"【(?:追评|追加评论|追加)】",
    r"用户\s?(?:当天|\d+\s?(?:天|个月)后)追评[:：]?",
    r"追(?:评|加评论|加评价)[:：]",
    rf"补充点评\s?{_DATE}\s?[:：]?",
    r"「#套餐[^「」]{0,80}」",
    r"展开全[文部]\s*$",
    r"…\s?(?:Read m|M)ore\s*$",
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
_TAG_MARKS = str.maketrans("「#」", "   ")
_judges = lru_cache(maxsize=4096)(judges)  # The same few tags recur.


def blank_noise(text: str) -> str:
    """`text` at the same length, with spaces for markup, links, filler, replies and pasted repeats.

    An entity becomes its character, and a tag that breaks the line becomes a line break.
    """
    if not text.isprintable():
        text = _INVISIBLE.sub(_blank, text)
    if len(text) <= _LONGEST_PLACEHOLDER and _PLACEHOLDER.fullmatch(text):
        return " " * len(text)
    if HINT.search(text):
        text = blank_replies(text)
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


def blank_replies(text: str) -> str:
    """`text` at the same length, with spaces for the seller's replies and nothing else changed."""
    for start, end in reply_spans(text):
        text = text[:start].ljust(end) + text[end:]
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
    """A tag is part of the review if it judges, or is the subject of a sentence, as in #虾滑#很新鲜."""
    words = match[0].translate(_TAG_MARKS)
    if _PREDICATE.match(match.string, match.end()) or (match[0][0] == "#" and _judges(words.strip())):
        return words
    return _blank(match)


def _first_copy(match: re.Match[str]) -> str:
    # Short repeats, and drawn-out laughter, letters, punctuation and emoji, carry feeling, so they stay.
    if len(match[0]) < 3 * _PROBE or len({letter for letter in match[1] if letter.isalpha()}) < 2:
        return match[0]
    return match[1].ljust(len(match[0]))
