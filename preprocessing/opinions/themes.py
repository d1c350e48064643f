"""Which themes of the three languages mean the same."""

from collections.abc import Sequence
from functools import cache

from topicmood.preprocessing.language import Opinion

_COLUMNS = ("english", "chinese", "thai")
# One language may split what another joins; the first row that has a theme holds. A dash is no counterpart.
_ROWS = [
    dict(zip(_COLUMNS, row.split(), strict=True))
    for row in (
        "general 总体 โดยรวม",
        "price 价格 ราคา",
        "price 赠品 โปรโมชัน",
        "delivery 物流 การจัดส่ง",
        "delivery 包装 การจัดส่ง",
        "service 服务 บริการ",
        "service 等待 บริการ",
        "returns 服务 บริการ",
        "durability 质量 คุณภาพ",
        "usability 操作 -",
        "usability 安装 -",
        "looks 外观 ดีไซน์",
        "size 分量 ขนาด",
        "sound 声音 อุปกรณ์",
        "noise 声音 -",
        "screen 屏幕 อุปกรณ์",
        "battery 电池 อุปกรณ์",
        "speed 性能 อุปกรณ์",
        "camera 性能 อุปกรณ์",
        "connection 性能 การเชื่อมต่อ",
        "software 性能 การเชื่อมต่อ",
        "food 菜品 อาหาร",
        "food 味道 อาหาร",
        "food 新鲜 อาหาร",
        "drinks 菜品 เครื่องดื่ม",
        "room 房间 ห้องพัก",
        "room 设施 ห้องพัก",
        "cleanliness 卫生 ความสะอาด",
        "comfort 体验 -",
        "location 位置 สถานที่",
        "atmosphere 环境 สถานที่",
        "skin 效果 ความงาม",
        "smell 气味 กลิ่น",
        "story 内容 เนื้อเรื่อง",
        "driving - รถ",
        "gifts 人群 -",
    )
]
#: What each language calls the theme of praise and blame that name no subject.
GENERAL = frozenset(_ROWS[0].values())
# Thai has one theme for the parts of a device, and no single part stands for it.
_BROAD = {"อุปกรณ์"}


@cache
def theme_in(target: str, source: str, theme: str) -> str:
    """What the language `target` calls a theme of `source`; the theme itself if it has no such theme."""
    if target == source or theme in _BROAD:
        return theme
    names = (row.get(target, "-") for row in _ROWS if row.get(source) == theme)
    return next((name for name in names if name != "-"), theme)


def in_themes_of(target: str, source: str, opinions: Sequence[Opinion]) -> Sequence[Opinion]:
    """Opinions under another language's themes. The theme joins their terms, to draw them to its topic."""
    if target == source:
        return opinions
    themes = [theme_in(target, source, opinion.theme) for opinion in opinions]
    return [
        opinion
        if theme == opinion.theme
        else opinion._replace(theme=theme, subject=(*opinion.subject, theme))
        for opinion, theme in zip(opinions, themes, strict=True)
    ]
