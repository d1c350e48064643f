"""What a column's name says about its content, in English, Chinese and Thai."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache


class Fit(IntEnum):
    """How well a name suits a role."""

    MISLEADING = -1  # 购买时间, reply_text: the right kind of value, about something else
    NONE = 0
    LOOSE = 1  # verified_reviews, 口味评分
    PLAIN = 2  # text, 日期
    EXACT = 3  # review_date, 评论内容


def folded(text: str) -> str:
    """With full-width letters as plain ones. NFKC alone would also split the Thai vowel ำ in two."""
    return unicodedata.normalize("NFKC", text).replace("\u0e4d\u0e32", "\u0e33")


@lru_cache(maxsize=4096)
def spelled(name: str) -> str:
    """A name in lower-case words with one space between them: reviewText and REVIEW_TEXT are alike."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", folded(name))
    return " ".join(re.sub(r"[_\-.:*#\ufeff]", " ", name).casefold().split())


def unwrapped(name: str) -> str:
    """A name without the keys that JSON wraps values in, and without a unit or a hint in brackets."""
    name = re.sub(r"^(?:attributes|node|fields|_source)\.|\.(?:label|value|seconds|\$\w+)$", "", name)
    return re.sub(r" ?[(\[].*[)\]]$|\?$", "", spelled(name))


def any_of(english: str, others: str) -> str:
    """A pattern for whole English words, and for words of scripts that have no spaces."""
    return rf"(?:(?<![a-z])(?:{'|'.join(english.split())})s?(?![a-z])|{'|'.join(others.split())})"


@dataclass(frozen=True)
class _Role:
    noun: str
    misleading: str
    exact: str
    vague: str = "(?!)"

    def fit(self, name: str) -> Fit:
        if not re.search(self.noun, name):
            return Fit.NONE
        if re.search(self.misleading, name) or name.startswith(f"{PARENT} "):
            return Fit.MISLEADING
        if re.search(self.exact, name):
            return Fit.EXACT
        return Fit.PLAIN if re.fullmatch(self.noun, name) and not re.search(self.vague, name) else Fit.LOOSE


_REVIEW = any_of("review comment", "评论 評論 评价 評價 点评 點評 รีวิว ความคิดเห็น")
_CONTENT = any_of("text content body", "内容 內容 正文 文本 详情 詳情 ข้อความ เนื้อหา")
_REMARK = any_of(
    "reviewtext reviewbody feedback message sentence tweet verbatim",
    "评语 評語 留言 反馈 短评 影评 初评 心得分享 心得 คำติชม ความเห็น คอมเมนต์",
)
_CUSTOMER = any_of("user customer guest buyer", "用户 用戶 买家 買家 顾客 顧客 客户 客戶 ลูกค้า")
_ANSWER = any_of(
    "reply replie replied response responded answer", "回复 回覆 回评 回应 回應 答复 答覆 解释 解釋 ตอบ"
)
_AFTERWARDS = _ANSWER + "|" + any_of("append after", "追评 追評 追加")
_SELLER = any_of(
    "owner seller merchant vendor host manager management developer admin business company",
    "商家 商户 卖家 賣家 店家 店主 掌柜 掌櫃 官方 老板 房东 业者 業者 开发者 ร้านค้า ผู้ขาย เจ้าของ แอดมิน",
)
_PREMISES = any_of(
    "shop store hotel restaurant staff support agent", "店铺 店鋪 酒店 宾馆 飯店 客服 ร้าน โรงแรม"
)
_THING = any_of("product item goods listing book movie film album", "商品 产品 產品 宝贝 套餐 图书 电影 สินค้า")
_OPINION = any_of("review", "评论 評論 评价 評價 点评 點評 รีวิว")
# 商家留言 and "owner comment" are the seller's words, while 商家评价 and "owner review" are customers'.
_FROM_THE_SELLER = (
    rf"{_ANSWER}|(?:{_SELLER}|{_PREMISES})(?!.*{_OPINION}).*{any_of('message note', '留言 反馈 反饋 寄语')}"
    rf"|{_SELLER}(?!.*(?:{_OPINION}|{_CUSTOMER}))|(?:จาก|ของ){_PREMISES}"
)
_REPLIES_TITLE = (
    rf"^(?!.*(?:{_OPINION}|form|survey|表[单單]|[问問]卷|ฟอร์ม)).*"
    rf"(?:repl[yi]|回[复覆]|ตอบกลับ|{_SELLER}.*(?:{_ANSWER}|{_REMARK}|comment))"
)
_ABOUT_THE_PRODUCT = rf"^(?!.*(?:{_REVIEW}|{_REMARK})).*{_THING}"
_DESCRIPTION = any_of("description desc about detail feature", "描述 介绍 介紹 简介 簡介 说明 卖点 รายละเอียด")
# JSON's enclosing objects, such as a product or a page, lend their reviews columns under this name.
PARENT = "parent"
_MOMENT = any_of(
    "date time datetime timestamp created posted published reviewdate reviewtime day month ctime "
    "updated modified",
    "日期 时间戳 时间 時間 月份 วันที่ เวลา วันเดือนปี",
)
_WRITTEN = any_of("posted written submitted", "发表 發表 发布 發布 發佈")
_OTHER_EVENT = any_of(
    "purchase purchased order ordered buy bought reference delivery delivered shipped stay stayed visit "
    "travel check checkin experienced? seen end crawl crawled scrape scraped export exported updated update "
    "modified birth dob registered joined since account signup added release released version publication "
    "launch launched opened founded expiry expires first last",
    "购买 購買 下单 下單 订单 訂單 付款 成交 发货 收货 送达 入住 离店 出行 消费 就餐 采集 爬取 "
    "抓取 导出 更新 修改 注册 生产 上架 出生 出版 上映 上市 发行 开业 ซื้อ จัดส่ง เข้าพัก",
)
_STARS = any_of(
    "rating star score overall rate",
    "评分 評分 评级 評級 星级 星級 星等 星数 星數 打分 分数 分數 (?<!心)得分 评星 คะแนน ดาว",
)
_OTHER_SCORE = any_of(
    "helpful helpfulness sentiment average avg mean aggregate count number "
    "shop store seller hotel business credit",
    "情感 平均 店铺 商家 酒店 会员 信用 人数",
)
_LABEL = any_of("label", "标签 標籤 标注 ป้ายกำกับ")
_CLASS = any_of(
    "class sentiment polarity emotion target category y", "类别 類別 分类 分類 情感 情绪 极性 อารมณ์"
)
_WHOSE = any_of("user customer product verified", "用户 用戶 买家 顾客 客户 商品 产品")
# Thai puts the deciding word first, and so does "date of review".
_ABOUT_THE_REVIEW = "^(?:วัน|เวลา|ชื่อ|ผู้|คะแนน|จำนวน|รหัส|(?:date|time|author|source|type|language) of )"
_ANY_TEXT = f"(?:{_REVIEW}|{_CONTENT}|{_REMARK})"

_ROLES = {
    # The last word decides: 评论用户内容 is a text, and 评论用户姓名 is a name.
    "text": _Role(
        f"{_ANY_TEXT}$|{_REVIEW} ?{_DESCRIPTION}$|^(?:รีวิว|ข้อความ|ความคิดเห็น)",
        f"{_AFTERWARDS}|{_FROM_THE_SELLER}|{_ABOUT_THE_PRODUCT}|^(?!.*{_REVIEW}).*{_DESCRIPTION}"
        f"|{_ABOUT_THE_REVIEW}",
        f"{_REVIEW}.*{_CONTENT}$",
    ),
    # A book is published too, so "published" alone gives way to a plain date.
    "time": _Role(
        f"{_MOMENT}(?: at| on)?|^at$",
        f"{_AFTERWARDS}|{_OTHER_EVENT}|{_ABOUT_THE_PRODUCT}|^user created",
        f"{_REVIEW}|^(?:{_MOMENT} )?{_WRITTEN}",
        vague="publish",
    ),
    "rating": _Role(
        _STARS,
        _OTHER_SCORE,
        f"^(?:{_REVIEW}|overall|star|rating|user|用户|总体?|综合|整体) ?{_STARS}$|rating value$",
    ),
    "label": _Role(f"{_LABEL}|{_CLASS}", any_of("predicted score", "预测 得分"), f"^{_LABEL}$"),
}
_NEVER_TEXT = re.compile(
    any_of(
        "name username nickname user author reviewer id url link title product item sku shop store address "
        "email phone variation key respondent",
        "名 昵称 用户 会员 作者 编号 链接 标题 商品 产品 店铺 地址 电话 型号 规格 房型 ชื่อ สินค้า ร้าน",
    )
    + f"|{_AFTERWARDS}|{_FROM_THE_SELLER}|^{PARENT} "
)
LONGEST_NAME = 60


@lru_cache(maxsize=4096)  # JSON asks for every record.
def fit(name: str, role: str) -> Fit:
    """How well a column's name suits "text", "time", "rating" or "label"."""
    if len(name) > LONGEST_NAME:
        return Fit.NONE
    return _ROLES[role].fit(unwrapped(name.replace(".label", " label") if role == "label" else name))


def best_named(names: list[str], role: str) -> list[str]:
    best = max([Fit.LOOSE, *(fit(name, role) for name in names)])
    return [name for name in names if fit(name, role) == best]


def is_known(name: str) -> bool:
    return any(fit(name, role) for role in _ROLES)


def is_bare_text_name(name: str) -> bool:
    """Whether a line is surely a header, and not a short review such as "good content"."""
    word = f"(?:(?:{_WHOSE} ?)?{_ANY_TEXT} ?)"
    return bool(re.fullmatch(f"{word}{{1,2}}", spelled(name[:LONGEST_NAME])))


def is_never_text(name: str) -> bool:
    """Whether the name is that of a product, a person, a reply or another thing that is no review."""
    return bool(_NEVER_TEXT.search(spelled(name))) or is_known(name)


def is_reply(name: str) -> bool:
    return bool(re.search(_FROM_THE_SELLER, spelled(name)))


def titles_replies(title: str) -> bool:
    """Whether a worksheet of this title holds replies. A form's "responses" are its customers' answers."""
    return bool(re.search(_REPLIES_TITLE, spelled(title)))


def is_description(name: str) -> bool:
    return bool(re.search(_DESCRIPTION, spelled(name)))


def is_other_event(name: str) -> bool:
    """Whether a column of dates by this name tells of something else than the review."""
    return bool(re.search(_ROLES["time"].misleading, spelled(name)))


@lru_cache(maxsize=4096)
def names_reviews(name: str) -> bool:
    """Whether the name says "review" or "comment", and not just "text"."""
    return bool(re.search(f"{_REVIEW}|{_REMARK}", spelled(name)))


def names_the_subject(name: str) -> bool:
    """Whether a column of this name holds the name of the product or the place that is reviewed."""
    return bool(
        re.fullmatch(f"(?:{_THING}|{_PREMISES}) ?(?:name|title|名[称稱]?|[标標][题題])?", spelled(name))
    )
