"""The demo, and generated Chinese reviews of an imaginary milk shop, with known topics and one incident."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from topicmood.analysis.files import analysis_files
from topicmood.analysis.hotel_sample import hotel_reviews
from topicmood.analysis.pipeline import analyze
from topicmood.analysis.result import Analysis
from topicmood.support.errors import InputError
from topicmood.support.output import check_destination, replacing, table_starting, write_csv


class Subject(NamedTuple):
    """How often it comes up and is praised, and its words, separated by spaces."""

    popularity: float
    praised: float
    aspects: str
    praise: str
    blame: str


SUBJECTS = {
    "taste": Subject(5, 0.90, "味道 口感 口味 奶味", "香浓 醇厚 纯正 香甜 顺滑 不错", "淡 奇怪 腥 一般"),
    "delivery": Subject(4, 0.85, "物流 快递 发货 配送 送货速度", "快 迅速 及时 给力", "慢 磨蹭 拖拉 不给力"),
    "packaging": Subject(
        3, 0.85, "包装 箱子 纸箱 外包装 盒子", "严实 结实 完好 精美", "破 简陋 脏 单薄 不结实"
    ),
    "price": Subject(3, 0.60, "价格 价钱 活动价 售价", "实惠 便宜 划算 公道", "贵 高 不划算 离谱"),
    "freshness": Subject(2, 0.80, "日期 生产日期 保质期", "新鲜 新 好", "旧 不新鲜 差"),
    "service": Subject(2, 0.40, "客服 客服态度 售后 服务态度", "热情 耐心 周到 贴心", "冷淡 敷衍 恶劣 差劲"),
}
ITEMS = ("纯牛奶", "高钙奶", "酸奶")
#: In this month, boxes arrive broken.
INCIDENT = ("packaging", "2024-07")

_COLUMNS = ["date", "rating", "item", "text"]
_DEGREES = ("很", "很", "非常", "特别", "挺", "有点", "比较")
_ASIDES = ("昨天收到的", "第二次买了", "给家里人买的", "早上配面包", "买了两箱", "看直播下的单")


def sample_reviews(count: int = 4000, seed: int = 0, language: str = "chinese") -> pd.DataFrame:
    """Generated reviews from 2023 and 2024, with the columns date, rating, item and text.

    Args:
        language: "chinese" for those of a milk shop, or "english" for those of a hotel chain.
    """
    if language not in ("chinese", "english"):
        raise InputError(f"There is no sample in {language!r}; choose chinese or english.")
    random = np.random.default_rng(seed)
    minutes = np.sort(random.integers(731 * 24 * 60, size=count))
    dates = pd.Timestamp("2023-01-01") + pd.to_timedelta(minutes, unit="min")
    if language == "english":
        return pd.DataFrame(hotel_reviews(dates, random), columns=_COLUMNS)
    return pd.DataFrame([_review(date, random) for date in dates], columns=_COLUMNS)


def run_demo(out: str | os.PathLike[str]) -> Analysis:
    """Write the English sample as generated-reviews.csv into a folder, and analyse it there."""
    path = Path(out) / "generated-reviews.csv"
    check_destination(out, analysis_files(by="item"))
    with replacing(path, table_starting(*_COLUMNS)) as staged:
        write_csv(sample_reviews(language="english"), staged)
    return analyze(path, out, by="item")


def _review(date: pd.Timestamp, random: np.random.Generator) -> tuple[pd.Timestamp, int, str, str]:
    def any_of(words: tuple[str, ...] | list[str]) -> str:
        return words[random.integers(len(words))]

    item, temper = any_of(ITEMS), random.normal(0, 1)
    troubled = INCIDENT[0] if date.strftime("%Y-%m") == INCIDENT[1] else None
    popularity = np.array(
        [subject.popularity * (1 + (name == troubled)) for name, subject in SUBJECTS.items()]
    )
    names = random.choice(
        list(SUBJECTS), random.integers(1, 5), replace=False, p=popularity / popularity.sum()
    )
    clauses, praised = [any_of(_ASIDES)] if random.random() < 0.3 else [], 0
    for name in names:
        subject = SUBJECTS[name]
        chance = 0.2 if name == troubled else subject.praised - 0.3 * (name == "price" and item == ITEMS[1])
        pleased = random.logistic() < np.log(chance / (1 - chance)) + temper
        word = any_of((subject.praise if pleased else subject.blame).split())
        degree = any_of([each for each in _DEGREES if not (pleased and each == "有点")])
        clauses.append(f"{any_of(subject.aspects.split())}{degree}{word}")
        praised += pleased
    rating = int(np.clip(round(1.5 + 3.5 * praised / len(names) + random.normal(0, 0.5)), 1, 5))
    return date, rating, item, "，".join(clauses) + any_of(("。", "！", ""))
