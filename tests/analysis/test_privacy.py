"""The report is sent on, so it holds no phone number, no e-mail address and no seller's reply."""

import json
import re
import zlib
from base64 import b64decode
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import topicmood
from topicmood.analysis.findings.contact_details import mask_contacts, may_hold_contacts

CONTACTS = [
    "13912340007",
    "139 1234 0007",
    "139-1234-0007",
    "139.1234.0007",
    "1 3 9 1 2 3 4 0 0 0 7",
    "１３９－１２３４－０００７",
    "139&nbsp;1234&nbsp;0007",
    "一三九一二三四零零零七",
    "+86 139 1234 0007",
    "8613912340007",
    "0086-139-1234-0007",
    "010-55501234",
    "（0755）5550 1234",
    "400-555-0123",
    "400-5550-123",
    "0912-345-007",
    "081-555-0123",
    "0815550123",
    "08 1555 0123",
    "02-555-0123",
    "0-2555-0123",
    "0 2555 0123",
    "๐๘๑๕๕๕๐๑๒๓",
    "+66 81 555 0123",
    "＋６６８１５５５０１２３",
    "(415) 555-0123",
    "1-800-555-0123",
    "415.555.0123",
    "4155550123",
    "+1 (415) 555-0123",
    "+44 (0)20 7946 0123",
    "020 7946 0123",
    "01.99.00.12.34",
    "98765 40123",
    "ann.o'neil+shop@mail.example.co.uk",
    "55501234@example.com",
    "ａｎｎ＠ｅｘａｍｐｌｅ．ｃｏｍ",
    "josé_7@example.org",
    "ann&#64;example.com",
    "ann @ example.com",
    "ann[at]example[dot]com",
    "ann7@example。com",
]


@pytest.mark.parametrize("contact", CONTACTS)
def test_a_contact_is_masked_whole_and_nothing_beside_it(contact):
    for around in (
        "{}",
        "找{}一直没人",
        "โทร{}ค่ะ",
        "Try {}. It took 2 days",
        "😀:{} 2024-03-05",
        "{0}, {0}/{0}",
    ):
        text = around.format(contact)
        assert mask_contacts(text) == around.format("*" * len(contact))
        assert may_hold_contacts(pd.Series([text]))[0]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("前台电话：55501234，没人接", "前台电话：********，没人接"),
        ("Call me on 555-0123.", "Call me on ********."),
        ("Tel. 5550 1234", "Tel. *********"),
        ("1.081-555-0123", "1.************"),
        ("加vx13912340007", "加vx***********"),
        ("02 555 0123 02 555 0124", "*********** ***********"),
        ("13912340007 13912340008", "*********** ***********"),
        ("+66 81 555 0123 500 บาท", "*************** 500 บาท"),
        ("Awful...ann@example.com", "Awful...***************"),
        ("，李四@example.com", "，**************"),
    ],
)
def test_the_words_around_a_contact_settle_its_extent(text, masked):
    assert mask_contacts(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-05 10:30:15, 05/03/2024, 05-03-2024 10:30, 05.03.2567, 20240305, 2024030510",
        "2024年3月5日打电话，电话2024-03-05才通",
        "08.00-12.00 13.00-17.00 น., 09:00-21:00",
        "¥1,299.00, $1299999, 12,000,000 บาท, 2500000000元, 1 299 000, 199.00 259.00 399.00",
        "手机1500-2000的都不错，手机2019-2023年都在用，这手机1299.9999元",
        "订单号2345678901，订单 123456789012345678, order #112-1234567-1234567",
        "ISBN 978-3-16-148410-0, 1920x1080, 192.168.100.200, v10.0.19045, 0.0123456789",
        "666666666 2333333 5555555, +1, +10086, 100 200 300 400",
        "Lunch @ noon. Great, 2 @ 5.99, @shop thanks, 好吃@小王",
    ],
)
def test_prices_dates_and_the_like_stay(text):
    assert mask_contacts(text) == text


@given(st.text("0189 -.+()@acom电话１๑", max_size=40))
def test_masking_keeps_every_place_and_the_quick_test_misses_nothing(text):
    masked = mask_contacts(text)
    assert all(new in (old, "*") for old, new in zip(text, masked, strict=True))
    assert masked == text or may_hold_contacts(pd.Series([text]))[0]


QUICK = {"topics": 2, "sweeps": 20, "chains": 2, "min_count": 1, "progress": False}
ENGLISH = [
    "😀 Ring +1 (415) 555-0123 or zelda.quill@mailhost.com, the room was dirty.",
    "The manager zelda.quill@mailhost.com was rude.",
    "zelda.quill@mailhost.com is useless and the breakfast was great.",
    "The bed was awful. Response from the owner: Dear Xavier, sorry, our staff are wonderful.",
    "The staff were friendly, and it cost $1,299.00 on 2024-03-05.",
]
CHINESE = [
    "电话４１５５５５０１２３，房间很脏，邮箱zelda.quill@mailhost.com",
    "客服zelda.quill@mailhost.com很差",
    "4155550123很敷衍，早餐很好",
    "床很差。商家回复：亲爱的Xavier，非常抱歉",
    "服务很好，2024-03-05花了1,299.00元",
]


def embedded(page):
    return json.loads(re.search('id="data">(.*?)</script>', page)[1])


@pytest.mark.parametrize("model", ["tsem-plus", "tsem", "jst", "lda"])
@pytest.mark.parametrize("texts", [ENGLISH, CHINESE], ids=["English", "Chinese"])
def test_no_part_of_the_report_gives_a_contact_or_a_reply_away(texts, model):
    couriers = ["Li 13912340007", "Li 13912340008", "zelda.quill@mailhost.com", "depot", "depot"]
    frame = pd.DataFrame({"text": texts, "courier": couriers})
    analysis = topicmood.analyze(frame, model=model, by="courier", **QUICK)
    page = analysis.report()
    leaks = r"zelda|quill|mailhost|xavier|555-?0123|５５５|1391234"
    assert not re.findall(leaks, page.lower())
    assert "1,299.00" in page
    assert len(embedded(page)["labels"]["group"]) == analysis.comparison["group"].nunique()
    assert "Li 13912340007" in set(analysis.comparison["group"])


@pytest.mark.parametrize(
    ("column", "shown"),
    [
        ("Product ID", ["13912340007", "4155550123", "4155550124"]),
        ("shop", ["***********", "4155550123", "4155550124"]),
        ("customer_id", ["***********", "**********", "********** #2"]),
    ],
)
def test_the_numbers_of_products_stay_where_those_of_people_go(column, shown):
    frame = pd.DataFrame({"text": ENGLISH[2:], column: ["13912340007", "4155550123", "4155550124"]})
    assert embedded(topicmood.analyze(frame, by=column, **QUICK).report())["labels"]["group"] == shown


def test_a_reply_in_one_column_does_not_take_the_next_column_with_it():
    reply = "The bed was awful. Response from the owner: Dear Xavier, we are sorry."
    frame = pd.DataFrame({"review": [reply], "follow-up": ["Our shower was dirty too, thank you."]})
    analysis = topicmood.analyze(frame, **QUICK)
    assert set(analysis.opinions["column"]) == set(frame)
    (shown,) = embedded(analysis.report())["texts"]["words"]
    assert " ".join(shown.split()) == "The bed was awful. Our shower was dirty too, thank you."


def test_highlights_stay_on_their_words():
    analysis = topicmood.analyze(pd.DataFrame({"text": ENGLISH}), **QUICK)
    data = embedded(analysis.report())
    shown = dict(zip(data["texts"]["row"], data["texts"]["words"], strict=True))
    starts, lengths = (zlib.decompress(b64decode(data["columns"][name][1])) for name in ("start", "length"))
    for each, start, length in zip(analysis.opinions.itertuples(), starts, lengths, strict=True):
        written = ENGLISH[each.row][each.start : each.end]
        assert re.fullmatch(re.escape(shown[each.row][start : start + length]).replace(r"\*", "."), written)
    assert shown[0] == f"😀 Ring {'*' * 17} or {'*' * 24}, the room was dirty."
    assert shown[3] == "The bed was awful."


def test_points_names_and_quotes_are_masked_in_the_report_and_the_summaries():
    texts = [
        f"Ring 139-1234-0007, the hotline was {word}." for word in ("useless", "very useless", "so useless")
    ]
    analysis = topicmood.analyze(pd.DataFrame({"text": [*texts, *ENGLISH]}), **QUICK)
    points = analysis.model.points
    renamed = replace(points, table=points.table.assign(name="ann@example.com is <useless>"))
    analysis = replace(analysis, model=replace(analysis.model, points=renamed))
    for shown in (analysis.report(), analysis.summary(), analysis._repr_html_()):
        assert f"{'*' * 15} is" in shown and f"Ring {'*' * 13}," in shown
        assert not re.search("ann@|1234|zelda|Xavier", shown)
    assert "<useless>" not in analysis.report() + analysis._repr_html_()


def test_names_and_seeds_that_the_user_gave_are_masked_too():
    seeds = {"calls to 13912340007": ["manager", "13912340007"]}
    analysis = topicmood.analyze(
        pd.DataFrame({"text": ENGLISH[3:] * 2 + ["The manager was rude."]}),
        settings={"seeds": seeds},
        **QUICK,
    )
    named = replace(
        analysis, model=replace(analysis.model, names=(analysis.model.names[0], "ann@example.com"))
    )
    page = named.report()
    assert "calls to ***********" in page
    assert not re.search("13912340007|ann@", page)
