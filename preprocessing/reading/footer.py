"""The rows of totals that a spreadsheet or a report puts under its table."""

import re

import pandas as pd

from topicmood.preprocessing.reading.names import folded

_FOOT_ROWS = 6
_TOTAL = (
    r"(?:grand |sub-? ?)?totals?|sum|count|number of|[合总總小共] ?[计計]|[汇匯][总總]"
    r"|[总總][和数數]|[总總]?共(?= ?\d)"
    r"|(?:ยอด|ผล|จำนวน)?รวม(?:ทั้งหมด|ทั้งสิ้น)?|ทั้งหมด"
)
_AVERAGE = r"average|avg|mean|平均[值分数]?|(?:ค่า|คะแนน)?เฉลี่ย"
_NOUN = (
    r"(?:of |reviews?|comments?|responses?|rows?|records?|ratings?|stars?|results?"
    r"|[条條个行]|[评評][论論价價分]数?|[记記][录錄]|数据|รายการ|รีวิว)"
)
_FIGURES = rf"(?:{_NOUN}|{_TOTAL}|{_AVERAGE}|[\d\s.,:%$¥฿()=-])*+"


def totals(cells: pd.DataFrame, headers: pd.Index) -> list[int]:
    """Those at the foot of the table, and above each repeated header, where files were joined."""
    found = []
    for end in [*headers, len(cells)]:
        foot = cells.iloc[max(1, end - _FOOT_ROWS) : end]
        words = _TOTAL
        for row, *line in foot.itertuples(name=None):
            if _sums_up(line, words):
                found.append(row)
                # "Average" is also a whole review, so it counts only below a total.
                words = f"{_TOTAL}|{_AVERAGE}"
    return found


def _sums_up(line: list[str], words: str) -> bool:
    """Whether a row opens with such a word, and holds nothing else but figures."""
    text = folded(" ".join(cell[:100] for cell in line)).strip().lower()
    is_dated = re.search(r"\d[-/.]\d+[-/.]\d", text)
    return not is_dated and bool(re.fullmatch(f"(?:{words}){_FIGURES}", text))
