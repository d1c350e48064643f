"""The page as a reader meets it, with a mouse and with a finger."""

import re
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode, urlsplit

import pandas as pd
import pytest

import topicmood


@pytest.fixture(scope="module")
def pages(open_page, folder):
    opened = {}

    def cleared(width):
        if width not in opened:
            opened[width] = open_page(folder / "report.html", width)
        opened[width].evaluate("document.getElementById('clear').click(); scrollTo(0, 0)")
        return opened[width]

    return cleared


@pytest.fixture
def laptop(pages):
    return pages(1280)


@pytest.fixture
def phone(pages, browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("touch is sent through Chromium's protocol")
    return pages(390)


def chosen(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).fragment))


def choose(page, **fields):
    page.evaluate("address => { location.hash = address }", urlencode(fields))


def counted(page):
    return int(re.sub(r"\D", "", page.inner_text("#facts > :first-child")))


def reviews_with(opinions, **fields):
    return opinions["row"][(opinions[list(fields)] == list(fields.values())).all(axis=1)].nunique()


def is_in_sight(page, selector):
    box = page.locator(selector).first.bounding_box()
    return 0 <= box["y"] <= page.viewport_size["height"] - box["height"]


def centre(mark):
    mark.evaluate("mark => mark.scrollIntoView({block: 'center', inline: 'center'})")
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(page, x, y, across=0, down=0):
    touch = page.context.new_cdp_session(page)
    for step in range(7):
        point = {"x": x + across * step / 6, "y": y + down * step / 6}
        touch.send(
            "Input.dispatchTouchEvent",
            {"type": "touchMove" if step else "touchStart", "touchPoints": [point]},
        )
    # A finger that rests before it lifts leaves the page at rest too.
    page.wait_for_timeout(120)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("width", [390, 1280])
def test_the_first_screen_gives_the_five_complaints_to_fix(pages, folder, reviews, width):
    page = pages(width)
    first = pd.read_csv(folder / "points.csv").nsmallest(5, "rank")
    for item, point in zip(page.locator("#complaints li").all(), first.itertuples(), strict=True):
        shown = item.inner_text()
        assert shown.startswith(point.name)
        for figure in (
            f"{point.reviews} reviews",
            f"{100 * point.low:.1f}–",
            f"{point.stars_lost:.1f}★ ({point.stars_low:.1f}",
        ):
            assert figure in shown
        assert reviews["text"].str.contains(item.locator("mark").inner_text(), regex=False).any()
    assert is_in_sight(page, "#complaints li:last-child")
    assert page.eval_on_selector_all(
        ".cost",
        "all => all.every(cost => cost.offsetLeft + cost.offsetWidth <= cost.offsetParent.offsetWidth)",
    )
    assert "of the complaints found were real" in page.inner_text("#complaints .note")


def test_the_complaint_of_each_summer_and_the_new_one_are_on_the_first_screen(laptop):
    assert re.search("every Ju.–(Aug|Sep)", laptop.inner_text("#complaints li:has(h3:has-text('air cond'))"))
    laptop.click("#changed li:has-text('new from 2024-10') a")
    assert (chosen(laptop)["period"], chosen(laptop)["until"]) == ("2024-10", "2024-12")
    assert all(
        re.search("shower|hot water", text) for text in laptop.locator("#review-list .text").all_inner_texts()
    )


def test_a_swipe_over_any_chart_scrolls_and_chooses_nothing(phone):
    charts = phone.locator("[data-view]:visible").all()
    assert len(charts) == 8
    for chart in charts:
        x, y = centre(chart.locator("a").nth(5))
        before = phone.evaluate("scrollY")
        swipe(phone, x, y, down=-120)
        assert 60 < phone.evaluate("scrollY") - before < 400
        assert chosen(phone) == {}


def test_a_tap_opens_the_period_under_the_finger_and_back_returns_to_it(phone, opinions):
    for period, mark in (("2023-03", ".dot"), ("2024-02", ".bar"), ("2024-09", ".dot")):
        x, y = centre(phone.locator(f"[data-view=trend] a[href='#period={period}'] {mark}"))
        place = phone.evaluate("scrollY")
        phone.touchscreen.tap(x, y)
        phone.wait_for_selector("body.narrowed")
        assert chosen(phone) == {"period": period}
        assert counted(phone) == reviews_with(opinions, period=period)
        assert is_in_sight(phone, "#facts") and is_in_sight(phone, "#review-list li")
        phone.go_back()
        phone.wait_for_function("place => Math.abs(scrollY - place) < 2", arg=place)
        assert chosen(phone) == {}


def test_a_word_adds_to_a_period_and_back_reload_and_clear_keep_track(laptop, opinions):
    laptop.click("[data-view=trend] a[href='#period=2024-07']")
    laptop.click("[data-view=words] .negative a:has(span:text-is('air conditioning'))")
    both = {"sentiment": "negative", "period": "2024-07", "aspect": "air conditioning"}
    laptop.click("nav a[href='#about']")
    laptop.reload()
    laptop.wait_for_selector("body.drawn")
    assert chosen(laptop) == both
    assert counted(laptop) == reviews_with(opinions, **both) > 0
    assert laptop.locator("#review-list mark.positive").count() == 0

    laptop.click("#chips a:has-text('2024-07')")
    assert chosen(laptop).keys() == {"sentiment", "aspect"}
    laptop.click("#clear")
    assert counted(laptop) == opinions["row"].nunique()
    laptop.evaluate("history.go(-3)")
    laptop.wait_for_selector("body.narrowed")
    assert counted(laptop) == reviews_with(opinions, period="2024-07")
    assert laptop.locator("[name=period] option:checked").text_content() == "2024-07"


def test_an_address_from_another_report_keeps_what_this_one_has(laptop, opinions):
    choose(laptop, topic=99, period="2024-01", until="2023-01", group="none such", constructor="x")
    assert laptop.locator("#chips a").all_text_contents() == ["2024-01✕"]
    assert counted(laptop) == reviews_with(opinions, period="2024-01")


def test_a_word_is_no_part_of_another_and_the_commonest_come_first(laptop, opinions):
    said = opinions[(opinions["sentiment"] == "negative") & (opinions["aspect"] != "")]
    expected = said.groupby(said["aspect"].str.lower())["row"].nunique().nlargest(10)
    words = laptop.locator("[data-view=words] .negative .network > :first-child a")
    assert [int(count) for count in words.locator(".count").all_inner_texts()] == expected.tolist()
    words.first.hover()
    assert f"{expected.index[0]}\n{expected.iloc[0]} reviews" in laptop.inner_text("#tip")

    choose(laptop, aspect="ad")
    assert [text[:7] for text in laptop.locator("#review-list .text").all_inner_texts()] == ["The ad "] * 3


def test_a_pasted_review_makes_no_common_word(laptop, opinions):
    pasted = opinions[opinions["aspect"] == "xylophone"]
    assert len(pasted) == 4
    choose(laptop, period=pasted["period"].iloc[0], topic=pasted["topic"].iloc[0])
    assert "xylophone" in laptop.inner_text("#review-list")
    assert "xylophone" not in laptop.text_content("#words") + laptop.text_content("#answer")


def test_the_small_worst_shop_comes_first_and_its_tiles_give_its_own_figures(phone, opinions, odd):
    rows = phone.locator("[data-view=groups] tbody tr")
    assert rows.count() == phone.locator("[name=group] option").count() - 1 == 30
    name = rows.first.locator("th a")
    assert name.inner_text() == odd.worst
    assert name.evaluate("name => name.scrollHeight <= name.clientHeight + 1")

    x, y = centre(rows.nth(3).locator("td").nth(1))
    swipe(phone, x + 60, y, across=-200)
    assert phone.locator("[data-view=groups] .grid").evaluate("grid => grid.scrollLeft") > 100
    assert name.bounding_box()["x"] > 0

    tile = rows.first.locator("td a").nth(1)
    figure = tile.inner_text()
    phone.touchscreen.tap(*centre(tile))
    phone.wait_for_selector("body.narrowed")
    assert chosen(phone)["group"] == odd.worst
    assert f"{figure} positive" in phone.inner_text("#facts")
    assert counted(phone) == reviews_with(opinions, **chosen(phone))
    assert is_in_sight(phone, "#facts") and is_in_sight(phone, "#review-list li")


def test_all_topics_together_gives_all_of_a_shop(laptop, opinions, odd):
    laptop.click("[data-view=topics] .name")
    laptop.select_option("[name=topic]", "")
    laptop.click("[data-view=groups] tbody td a")
    assert chosen(laptop) == {"group": odd.worst}
    assert counted(laptop) == reviews_with(opinions, group=odd.worst)
    assert is_in_sight(laptop, "#facts") and is_in_sight(laptop, "[data-view=groups] .chosen")


def test_a_long_review_is_one_entry_that_opens(laptop, odd):
    laptop.fill("[name=search]", "zebra")
    (entry,) = laptop.locator("#review-list li").all()
    folded = entry.locator(".text").inner_text()
    assert len(folded) < 200 and f" {folded.removeprefix('…')}" in odd.long
    entry.locator("button").click()
    assert entry.locator(".text").inner_text() == odd.long


def test_search_finds_what_is_shown_and_entities_are_decoded(laptop):
    for search in ("quentin", "wasn't  what", "well… b&b", "(", "pillows were awful…"):
        laptop.fill("[name=search]", search)
        assert counted(laptop) == (search != "(")
    laptop.fill("[name=search]", "quentin")
    text = "Well… B&B\nThe pillows were awful… It wasn’t what Quentin said &notreal;"
    assert laptop.inner_text("#review-list .text") == text
    assert laptop.inner_text("#review-list mark.negative").endswith("pillows were awful")
    assert laptop.inner_text("#review-list mark.sought") == "Quentin"


def test_markup_in_reviews_groups_and_names_stays_text(laptop, odd):
    assert odd.shop in laptop.locator("[data-view=groups] th a").all_text_contents()
    assert odd.topic in laptop.text_content("[data-view=topics]")
    laptop.fill("[name=search]", "onerror")
    assert laptop.inner_text("#review-list .text") == odd.markup
    assert laptop.locator("#review-list mark.negative").last.inner_text().endswith("room was dirty")
    assert laptop.locator("main img, main script, main [onclick]").count() == 0


@pytest.mark.parametrize("width", [390, 1280])
def test_long_names_keep_the_layout_and_no_change_is_hidden(pages, analysis, odd, width):
    page = pages(width)
    assert page.locator("#change-list li:visible").count() >= len(analysis.topic_changes) > 0
    assert (
        page.evaluate(
            "(list => list.scrollHeight - list.clientHeight)(document.querySelector('#change-list ol'))"
        )
        == 0
    )
    for fields in ({}, {"topic": 0, "group": odd.shop}):
        choose(page, **fields)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        boxes = page.eval_on_selector_all(
            "tr, li, h2", "all => all.map(each => each.getBoundingClientRect().toJSON())"
        )
        assert max(box["width"] for box in boxes) < 1300
        assert max(box["height"] for box in boxes) < 400


def test_a_change_of_mix_is_shown_as_that_and_opens_its_reviews(open_page, tmp_path):
    """A well-liked shop opens in July, and neither shop changes."""
    rows = [
        (f"2024-{month:02}-{day + 1}", shop, f"The {noun} was {'great' if day % 10 < liked else 'awful'}.")
        for shop, liked, months in (("old", 4, range(1, 13)), ("new", 9, [*range(7, 13)] * 3))
        for month in months
        for day in range(20)
        for noun in ("service", "waiter")
    ]
    frame = pd.DataFrame(rows, columns=["date", "shop", "text"])
    analysis = topicmood.analyze(
        frame, tmp_path, topics=1, sweeps=20, chains=2, period="month", progress=False
    )
    said = "40% → 78% positive, but like for like 40% → 40%"
    assert f"another mix from 2024-07: {said}" in analysis.summary()
    page = open_page(tmp_path / "report.html")
    assert said in page.inner_text("#changed") and "better" not in page.inner_text("#changed")
    assert page.locator(".signs b").all_inner_texts() == []
    page.click("#mix-list a")
    assert page.locator(".signs b").all_inner_texts() == ["◆"]
    assert counted(page) == (frame["date"] >= "2024-07").sum()


def test_the_notes_of_the_terminal_are_on_the_page(laptop, analysis):
    assert laptop.locator("#notes li").all_text_contents() == list(analysis.reviews.notes)


@pytest.mark.parametrize("model", ["lda", "jst"])
def test_the_terms_of_a_model_of_words_are_readable_and_clickable(open_page, reviews, tmp_path, model):
    reviews = reviews[reviews["date"].dt.month.isin([7, 8])].reset_index(drop=True)
    analysis = topicmood.analyze(reviews, model=model, topics=3, sweeps=20, chains=1, progress=False)
    (tmp_path / "report.html").write_text(replace(analysis, report_language="zh").report(), "utf-8")
    page = open_page(tmp_path / "report.html", 390)
    assert "not_work" in analysis.corpus.labels("term")
    assert "_" not in page.inner_text("#answer") + page.inner_text("#charts") + analysis.summary()
    choose(page, word="not work")
    assert counted(page) == reviews["text"].str.contains("not work").sum()
    word = page.locator("[data-view=words] a:not(.chosen)").first
    count = int(word.locator(".count").inner_text())
    word.click()
    assert counted(page) == count


def test_the_diagnostics_are_drawn_and_fit_a_phone(open_page, analysis, odd, tmp_path):
    topicmood.diagnose(analysis.model, tmp_path)
    page = open_page(tmp_path / "diagnostics.html", 360)
    assert odd.topic[:20] in page.inner_text("table")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator(".chart.js-plotly-plot").count() == 3
