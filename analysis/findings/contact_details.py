"""Finds phone numbers and e-mail addresses by their shape, since a review seldom names its country."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

MASK = "*"

# Each character becomes one character, so a span in the folded text is a span in the text.
_FOLDED = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # Full-width forms.
    | str.maketrans("๐๑๒๓๔๕๖๗๘๙", "0123456789")
    | dict.fromkeys(map(ord, "‐‑‒–—−"), "-")
    | dict.fromkeys(map(ord, "\xa0\u2009\u200b\u202f\u3000"), " ")
)

_YEAR = r"(?:19|20|25)\d\d"
_DATE = rf"(?:{_YEAR}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]{_YEAR}|20\d\d[01]\d[0-3]\d(?:[0-2]\d)?)(?!\d)"
_HOURS = r"\d\d?[.:][0-5]\d ?- ?\d\d?[.:][0-5]\d(?![.-]?\d)"
_RANGE = rf"(?:[1-9]\d*00 ?- ?[1-9]\d*00|{_YEAR}(?: ?- ?| ){_YEAR})(?![ -]?\d)"
_ORDER = r"[单單编編][号號][码碼]?|(?:order|tracking|booking|invoice) ?(?:number|no|id|#)|isbn"
_REFERENCE = rf"(?:{_ORDER})[ :.#是为]{{0,3}}\d[\d-]*"
_PRICE = r"[$¥￥฿€£] ?\d+(?:[.,]\d\d?(?!\d))?"
# These are matched first, and so passed over.
_NOT_A_PHONE = "|".join([_DATE, _HOURS, _RANGE, _REFERENCE, _PRICE])

_GAP = r"(?: ?[-.] ?| ?\(|\)[ -]?|  ?|&nbsp;)"
_NEXT = rf"(?:\d|{_GAP}(?!{_DATE})\d)"
_END = r"(?!\d)"
_NO_UNIT = r"(?! ?(?:[元块塊%]|บาท|baht|yuan|dollar|rmb|usd|thb))"
_CALLING = (
    r"(?:[电電][话話]|手[机機]|座[机機]|[热熱][线線]|(?<![单單编編])[号號][码碼]|[联聯][系繫絡]|致[电電]|[拨撥]打|微信"
    r"|โทร|เบอร์|ติดต่อ"
    r"|\b(?:tel|(?:tele|cell)?phone|mobile|call(?:ed)?|contact|whatsapp|hotline|fax)(?![a-z]))"
)
_SHAPES = [
    rf"(?:\+ ?|00)\(?[1-9]{_NEXT}{{7,14}}{_END}{_NO_UNIT}",  # With a country's code.
    rf"(?:86{_GAP}?)?1(?:[3-9]\d(?:{_GAP}?\d){{8}}|[ -][3-9](?:[ -]\d){{9}}){_END}",  # A Chinese mobile.
    rf"(?<!\b0\.)\(?0[ -]?[1-9]{_NEXT}{{7,10}}?{_END}{_NO_UNIT}",  # With a trunk code, as in most countries.
    # Ten digits, as in North America and India, and on China's service lines.
    rf"(?<!\d\.)(?:1{_GAP}?)?\(?[2-9]\d\d{_GAP}?\d{{3}}{_GAP}?\d{{4}}{_END}{_NO_UNIT}",
    rf"(?:[6-9]\d{{4}} \d{{5}}|400(?:{_GAP}?\d){{7}}){_END}{_NO_UNIT}",
]
_SPELLED = "[一幺][三四五六七八九][零〇一幺二三四五六七八九]{9}"
_PHONE = re.compile(
    rf"(?<!\d)(?:{_NOT_A_PHONE}|(?P<contact>{'|'.join(_SHAPES)}|{_SPELLED}))", re.ASCII | re.IGNORECASE
)
# A local number has no shape of its own, and is known only by the words before it.
_LOCAL_PHONE = re.compile(
    rf"{_CALLING}[^\d\n,.;。$¥￥฿€£]{{0,12}}?(?:\. ?)?(?!{_NOT_A_PHONE})"
    rf"(?P<contact>\d(?:\d{{6,14}}|\d{{1,3}}(?:{_GAP}\d{{3,4}}){{1,3}}(?<=\d{{4}}))){_END}{_NO_UNIT}",
    re.ASCII | re.IGNORECASE,
)

_ATOM = r"[\w%+'À-ɏ-]"
_MAILBOX = rf"(?<!{_ATOM}){_ATOM}{{1,64}}(?:\.{_ATOM}{{1,64}}){{0,5}}"
_AT = r"(?:@|&#0*64;|&commat;|%40|[\[(]at[\])])"
_LABEL = r"[a-z0-9-]{1,63}"
_DOMAIN = rf"(?:{_LABEL}\.){{1,5}}[a-z]{{2,24}}"
# Spaces and other stops are allowed only before a usual ending, or "lunch @ noon. Great" would be an address.
_LOOSE_DOMAIN = rf"(?:{_LABEL} ?(?:[.。点]|[\[(]dot[\])]) ?){{1,3}}(?:com|net|org|cn)(?:\.[a-z]{{2}})?\b"
_EMAIL = re.compile(
    rf"(?P<contact>{_MAILBOX}{_AT}{_DOMAIN}|(?:{_MAILBOX}|[一-鿿]{{1,4}}) ?{_AT} ?{_LOOSE_DOMAIN})",
    re.ASCII | re.IGNORECASE,
)

_DIGITS = "0-9０-９๐-๙"
# In RE2, which is far quicker than the patterns above.
_HINT = rf"(?i)[（［][aａ][tｔ]|[＠％＆]|{_AT}|{_SPELLED}|(?:[{_DIGITS}][^{_DIGITS}]{{0,6}}){{6}}[{_DIGITS}]"


def may_hold_contacts(texts: pd.Series) -> np.ndarray:
    """True for every text that has a contact detail, and for few others."""
    return np.asarray(pc.match_substring_regex(pa.array(texts), _HINT))


def contact_spans(text: str) -> list[tuple[int, int]]:
    """Where the phone numbers and e-mail addresses are. Spans may overlap."""
    text = folded(text)
    found = (match for pattern in (_PHONE, _LOCAL_PHONE, _EMAIL) for match in pattern.finditer(text))
    return [match.span("contact") for match in found if match["contact"]]


def mask_contacts(text: str) -> str:
    """`text` at the same length, with asterisks for phone numbers and e-mail addresses."""
    for start, end in contact_spans(text):
        text = text[:start].ljust(end, MASK) + text[end:]
    return text


def folded(text: str) -> str:
    """`text` at the same length, with plain digits, letters, dashes and spaces."""
    return text.translate(_FOLDED)
