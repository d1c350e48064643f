"""Finds a seller's reply in a review's text, and tells it from a reviewer who quotes the seller."""

import re

from topicmood.preprocessing.reading.verdicts import blames

_SELLERS = (
    "商家|商[户戶]|卖家|賣家|店[家主长長铺鋪]|掌[柜櫃]|酒店|宾馆|賓館|饭店|飯店|房[东東]|业[主者]|業[主者]"
    "|官方|客服|开发者|開發者|老[板闆]"
)
_OWNERS = (
    "owner|seller|vendor|merchant|host|manager|management|manufacturer|developer|company|business|shop|store"
    "|hotel|property|restaurant"
)
_SELLER = f"(?:{_SELLERS})"
_OWNER = f"(?:(?:{_OWNERS}) )?(?:{_OWNERS})"
_ANSWER = "(?:回[复覆復应應]|答[复覆]|反[馈饋]|解[释釋]|留言)"
_THAI_SELLER = "(?:ร้านค้า|ทางร้าน|ร้าน|ผู้ขาย|เจ้าของ(?:ร้าน)?|โรงแรม|ที่พัก|ผู้พัฒนา|นักพัฒนา|แอดมิน)"
_DAY = r"\d{4}[年/-]\d\d?[月/-]\d\d?日?"
_ASIDE = rf"(?:\s?(?:[(（][^()（）]{{1,30}}[)）]|{_DAY}|\w+ \w+ ago))?"
_MARKER = re.compile(
    # Only a platform writes these.
    rf"(?P<platform>[\[【]{_SELLER}{_ANSWER}[\]】][:：]?|{_SELLER}{_ANSWER}\s?{_DAY}\s?[:：]?"
    rf"|(?:Response|Reply) from (?:the )?[Oo]wner\b{_ASIDE}:?"
    rf"|(?<![A-Za-z,] )\b(?i:{_OWNER} (?:response|reply)|(?:response|reply) from (?:the )?{_OWNER})"
    rf"{_ASIDE}\s?:"
    rf"|\[(?i:{_OWNER} (?:response|reply))\]:?|(?:(?:การ)?ตอบกลับ|คำตอบ)(?:จาก|ของ){_THAI_SELLER}\s?:?)"
    # A reviewer may write these too.
    rf"|{_SELLER}(?:的?{_ANSWER}{_ASIDE})?\s?[:：]"
    rf"|(?i:\b{_OWNER}(?:['’]s)?(?: (?:response|reply|comment|answer|replied|responded))?{_ASIDE}\s?:"
    rf"|\b(?:response|reply) from [^:\n]{{1,60}}:)"
    rf"|{_THAI_SELLER}(?:ตอบกลับ|ตอบ)?\s?:"
    # These are too weak, unless a seller's greeting follows.
    rf"|(?P<weak>[\[【]{_SELLER}[\]】]|{_SELLER}{_ANSWER}\s|(?:回[复覆]|解[释釋])[:：]|\b(?:Reply|Response)\s?:"
    rf"|\b(?:Response|Reply) from |\b(?i:{_OWNER}) Response\b)"
)
_NAMES_AN_ANSWER = re.compile(rf"(?i){_ANSWER}|respon|repl|comment|answer|ตอบ")
# Every marker holds one of these. Each starts with a fixed character, so the search for them is quick.
HINT = re.compile(
    r":(?<!\d:)|:(?!\d)|：|回[复覆復应應]|答[复覆]|反[馈饋]|解[释釋]|留言|】|Re(?:sponse|ply)|reply\]|ตอบ"
)
_PARTY = re.compile(f"{_SELLERS}|{_OWNERS}|response|reply|回[复覆]|解[释釋]|ตอบ|ร้าน|ผู้ขาย")
_LONGEST_MARKER = 80
_GREETS = (
    r"您|亲[爱愛亲，,~～！! 的们]|親[愛親，,~～！! 的們]"
    r"|尊敬|你好|感[谢謝]|[谢謝]{2}|抱歉|[对對]不起|不好意思|[欢歡]迎"
    r"|(?i:\b(?:thanks?|sorry|dear|apolog\w+|hi|hello|glad|appreciate)\b)|ขอบ(?:พระ)?คุณ|ขออภัย|ขอโทษ|สวัสดี|เรียน"
)
_OPENS_A_REPLY = re.compile(rf"\s*[^。.!！\n]{{0,20}}?(?:{_GREETS})")
_SELLERS_VOICE = re.compile(
    rf"{_GREETS}|光[临臨]|[本小]店|祝|放心|女士|先生|[请請][联聯]"
    r"|ลูกค้า|ทางร้าน|ทางเรา|(?i:\b(?:you|your|please|regards|sincerely)\b)"
)
_WE = re.compile(r"我[们們店]|(?i:\b(?:we|our)\b)")
_REVIEWERS_VOICE = re.compile(
    r"我(?![们們店司方])|再也不|不会再|差[评評]|[无無][语語]|什[么麼][态態]度"
    r"|(?i:\b(?:never again|avoid)\b)|\bI\b|ไม่ซื้อ"
)
_ASKED = re.compile(
    r"[问問找]|[联聯][系繫]|申[请請]|反映|投[诉訴]|要求|ถาม|(?i:\b(?:asked|told|contacted|wrote)\b)"
)
_FOLLOW_UP = re.compile(
    r"补充点评|[\[【]?追(?:[评評]|加[评評][论論价價])[\]】:：]|用户\s?(?:当天|\d+\s?(?:天|个月)后)追评|\b(?i:update|edit):"
)
_CLAUSE = re.compile(r"[^，,。.!！?？;；\n]+[，,。.!！?？;；\n]*")
_LINE_END = re.compile(rf"\n(?!\s*.{{0,20}}(?:{_WE.pattern}))|\Z")
_SENTENCE_END = re.compile(r"[。.!！?？\n]|$")


def reply_spans(text: str) -> list[tuple[int, int]]:
    """Where the seller speaks, from the words that announce it."""
    spans, position = [], 0
    while hint := HINT.search(text, position):
        start = max(position, hint.start() - _LONGEST_MARKER)
        if not _PARTY.search(text[start : hint.end()].lower()):
            position = hint.end()
        elif not (marker := _MARKER.search(text, start)):
            break
        elif marker["platform"] or _announces_a_reply(marker):
            position = _end_of_reply(marker)
            spans.append((marker.start(), position))
        else:
            position = marker.end()
    return spans


def speaks_as_seller(text: str) -> bool:
    """Whether a text opens with thanks, an apology or a greeting, and goes on to address a customer."""
    opening = _OPENS_A_REPLY.match(text)
    return bool(opening and re.search(r"(?i)您|亲|親|ลูกค้า|ทางร้าน|我[们們]|\b(?:your|our|we)\b", text))


def _announces_a_reply(marker: re.Match[str]) -> bool:
    rest = marker.string[marker.end() : marker.end() + 300].lstrip()
    if marker[0][0].isascii() and not _is_set_off(marker):
        return False
    # "Hotel: clean" and 客服：很热情 are a reviewer's headings.
    if marker["weak"] or not _NAMES_AN_ANSWER.search(marker[0]):
        # A platform may put the seller's name and the date on lines of their own.
        openings = [rest.split("\n", skipped)[-1] for skipped in range(3 if marker["weak"] else 1)]
        return _is_set_off(marker) and any(map(speaks_as_seller, openings))
    if rest.startswith(tuple('"“”「')):
        return False
    if _OPENS_A_REPLY.match(rest) or not _is_set_off(marker):
        return bool(_OPENS_A_REPLY.match(rest))
    retold = _ASKED.search(marker.string, max(0, marker.start() - 40), marker.start())
    return bool(_SELLERS_VOICE.search(rest)) or not (retold or _REVIEWERS_VOICE.search(rest) or blames(rest))


def _is_set_off(marker: re.Match[str]) -> bool:
    before = marker.string[max(0, marker.start() - 2) : marker.start()]
    return marker[0][0].isupper() or not re.search(r"[，,一-鿿]$|[A-Za-z,] $", before)


def _end_of_reply(marker: re.Match[str]) -> int:
    """A reply runs to the end of its last line in the seller's voice, unless the reviewer speaks again."""
    text, start = marker.string, marker.end()
    follow_up = _FOLLOW_UP.search(text, start)
    limit = follow_up.start() if follow_up else len(text)
    voiced = limit - len(text[start:limit].lstrip())
    for voice in _SELLERS_VOICE.finditer(text, start, limit):
        voiced = voice.end() - 1
    end = next(_LINE_END.finditer(text, voiced, limit)).start()
    if marker["platform"]:
        return end
    sentence_end = next(_SENTENCE_END.finditer(text, voiced, end)).end()
    for clause in list(_CLAUSE.finditer(text, voiced, end))[1:]:
        if _REVIEWERS_VOICE.search(clause[0]) or (not _WE.search(clause[0]) and blames(clause[0])):
            return min(clause.start(), sentence_end)
    # A reply that is told within the reviewer's sentence ends with it.
    return end if _is_set_off(marker) or _WE.search(text, voiced, end) else sentence_end
