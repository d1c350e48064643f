"""Which columns tell the shop or the product that a review is about. Names propose, and the cells confirm."""

import re

import pandas as pd

from topicmood.preprocessing.reading.dates import looks_dated
from topicmood.preprocessing.reading.names import PARENT, any_of, fit, spelled, unwrapped
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.preprocessing.reading.sheet import SAMPLE_ROWS
from topicmood.preprocessing.reading.stacking import is_file_column
from topicmood.preprocessing.reading.verdicts import judges

#: A shop or a product with fewer reviews is no group of its own.
FEWEST_REVIEWS = 10

_CODE = r"(?:id|code|no|number|key|asin|sku|[编編][号號码碼]|代[码碼]|[号號])"
_TITLE = r"(?:name|title|名[称稱字]?|[标標][题題])"
_KINDS = {
    "shop": (
        "shop|store|branch|outlet|hotel|restaurant|cafe|clinic|business|company|merchant|seller|vendor|venue"
        "|place|poi|property|listing|attraction|location(?=.)"
        "|店[铺鋪家]?|[门門分网網酒饭飯商]店|商[家户戶铺鋪]|[卖賣]家|餐[厅廳馆館]|[宾賓][馆館]|民宿|景[区區点點]"
        "|ร้าน(?:ค้า|อาหาร)?|สาขา|โรงแรม|ที่พัก"
    ),
    "product": (
        "product|item|goods|sku|spu|asin|app|course|book|movie|game|dish"
        "|[商产產菜]品|[宝寶][贝貝]|套餐|[课課]程|[电電]影|[应應]用|[车車]型|สินค้า|ผลิตภัณฑ์"
    ),
    "variant": "brand|model|variant|variation|品牌|(?:[商产產]品)?型[号號]|ยี่ห้อ|แบรนด์|รุ่น(?:สินค้า)?",
}
_LEAD = rf"(?:{PARENT} |reviewed |[评評][论論价價]|所[属屬]|[购購][买買]|ชื่อ|รหัส)?"
_VERDICT = any_of(
    "nps sentiment polarity emotion satisfaction satisfied recommend recommended",
    "情感 情绪 满意 滿意 推荐 推薦 好评 差评 ความพึงพอใจ",
)
_STARS = r"[\d.]+ ?(?:(?i:stars?)|星|分|ดาว|(?:/|out of) ?(?:5|10))|[★☆⭐]+"
_FILLED = 0.8
_MOST_GRADES = 11


def subjects(reviews: Reviews) -> list[str]:
    """The column of the shop and that of the product, where there plainly is one."""
    named = [name for name in reviews.columns if kind_of_subject(name)]
    # A shop may be renamed, and keeps its code.
    named.sort(key=lambda name: not re.search(f"{_CODE}$|^รหัส", spelled(name)))
    found: dict[str | None, str] = {}
    for name in named:
        if kind_of_subject(name) not in found and _holds_groups(reviews, name):
            found[kind_of_subject(name)] = name
    return list(filter(None, [found.get("shop"), found.get("product", found.get("variant"))]))


def kind_of_subject(name: str) -> str | None:
    """By its name alone, whether a column holds a "shop", a "product", or a "variant" or brand of one."""
    for kind, nouns in _KINDS.items():
        if re.fullmatch(f"{_LEAD}(?:{nouns})s? ?(?:{_CODE}|{_TITLE})?", unwrapped(name)):
            return kind
    return None


def is_verdict(reviews: Reviews, name: str) -> bool:
    """Whether a column grades what is reviewed, as a survey's "Product" does with 1 to 5 or with "good"."""
    if fit(name, "rating") > 0 or re.search(_VERDICT, spelled(name)):
        return True
    filled = _filled(reviews, name)
    distinct, stars = filled.drop_duplicates(), reviews.table["rating"][filled.index]
    if len(distinct) > _MOST_GRADES or re.search(f"(?:{_CODE}|{_TITLE})$|^(?:รหัส|ชื่อ)", spelled(name)):
        return False
    if sum(map(_is_a_grade, distinct)) > len(distinct) / 2:
        return True
    if not kind_of_subject(name):
        return not is_file_column(name) and stars.groupby(filled).transform("mean").var() > stars.var() / 2
    if not distinct.str.fullmatch(r"[0-5](?:\.\d)?").all():
        return False
    # Shops may be numbered from 1 to 5 too, but their numbers are not their stars.
    if stars.notna().any():
        return _agree(filled.astype(float), stars)
    return kind_of_subject(name) != "shop" and len(distinct) > 3


def _is_a_grade(value: str) -> bool:
    """A name such as "Great Wall Hotel" judges too, but goes on to name something."""
    words = re.sub(r"(?i)\b(?:very|not)\b", "", value).split()
    return bool(re.fullmatch(_STARS, value)) or (len(words) == 1 and len(value) <= 20 and judges(value))


def _agree(grades: pd.Series, stars: pd.Series) -> bool:
    """Whether they are the same far more often than by chance: Cohen's kappa is over 0.3."""
    grades, stars = (each[stars.notna()].round() for each in (grades, stars))
    chance = (grades.value_counts(normalize=True) * stars.value_counts(normalize=True)).sum()
    return bool((grades == stars).mean() - chance > 0.3 * (1 - chance))


def _filled(reviews: Reviews, name: str) -> pd.Series:
    return reviews.columns[name][reviews.columns[name] != ""]


def _holds_groups(reviews: Reviews, name: str) -> bool:
    filled = _filled(reviews, name)
    return (
        len(filled) >= _FILLED * len(reviews)
        and (filled.value_counts() >= FEWEST_REVIEWS).sum() > 1
        and not looks_dated(filled.head(SAMPLE_ROWS), named=False)
        and not is_verdict(reviews, name)
    )
