import json
import os
import re
import shutil
import string
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import topicmood
from topicmood.analysis.demo import INCIDENT
from topicmood.analysis.findings.periods import period_table
from topicmood.analysis.presentation.report import page as page_module
from topicmood.analysis.presentation.report.excerpts import excerpts
from topicmood.analysis.presentation.style import label
from topicmood.analysis.presentation.wording import LANGUAGES, Wording, percent

MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>{{7*7}}"
ODD_REVIEW = f"😀😀{MARKUP}，包装很破，<!--"
ODD_NAME = "<b onclick=x>a</b>%{x}{0}"


@pytest.fixture(scope="module")
def analysis(sample):
    reviews = sample[sample["date"].dt.strftime("%Y-%m") != "2023-05"].reset_index(drop=True)
    reviews.loc[len(reviews) - 1, "text"] = ODD_REVIEW
    reviews.loc[:400, "item"] = MARKUP
    reviews.loc[3, "text"] = "昨天到的，" + "".join(f"第{day}天喝的，" for day in range(400)) + "客服很冷淡。"
    options = {"topics": 6, "sweeps": 100, "chains": 2, "period": "month", "progress": False}
    found = topicmood.analyze(reviews, by="item", report_language="en", **options)
    names = (ODD_NAME, *found.model.names[1:])
    return replace(found, model=replace(found.model, names=names))


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        if os.environ.get("CI") == "true":
            pytest.fail("CI needs chromium on PATH.")
        pytest.skip("no chromium on PATH")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        # Without chromium_sandbox, Playwright passes --no-sandbox, which only root needs.
        yield playwright.chromium.launch(
            executable_path=chromium, chromium_sandbox=not is_root, args=["--disable-gpu"]
        )


def opened(browser, html, folder, width):
    """The page, once drawn. At the end, it must have logged nothing, run no review and fetched nothing."""
    path = folder / "report.html"
    path.write_text(html, "utf-8")
    page, faults = browser.new_page(viewport={"width": width, "height": 720}), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
    page.set_default_timeout(60_000)
    page.goto(path.as_uri())
    page.wait_for_selector("body.drawn")
    yield page
    assert page.evaluate("window.ran") is None
    assert faults == []
    page.close()


@pytest.fixture(scope="module")
def page(browser, analysis, tmp_path_factory):
    yield from opened(browser, analysis.report(), tmp_path_factory.mktemp("laptop"), 1280)


@pytest.fixture
def phone(browser, analysis, tmp_path):
    yield from opened(browser, replace(analysis, report_language="zh").report(), tmp_path, 360)


@pytest.fixture
def with_emotions(browser, analysis, tmp_path):
    stars = analysis.reviews.table["rating"]
    emotions = stars.gt(3).map({True: "happiness", False: "anger"}).reset_index(name="emotion")
    yield from opened(browser, replace(analysis, emotions=emotions).report(), tmp_path, 390)


def matching(page):
    return int(re.sub(r"\D", "", page.inner_text("#matching")))


def reviews_with(analysis, query):
    facts = analysis.corpus.reviews[["period", "item"]]
    return analysis.opinions.join(facts, on="row").query(query)["row"].nunique()


def open_topic(page, topic):
    page.evaluate("document.getElementById('filters').reset()")
    page.click(f"#picker button[value='{topic}']")


def test_the_first_screen_gives_the_answer(page, analysis):
    complaints = analysis.opinions.query("sentiment == 'negative'").groupby("topic")["row"].nunique()
    first = page.inner_text("#complaints li")
    assert analysis.model.names[complaints.idxmax()] in first
    assert f"{complaints.max():,} reviews" in first
    assert f"worse in {INCIDENT[1]}" in page.inner_text("#changed")
    assert page.evaluate("document.querySelector('#answer').offsetHeight") < 660
    texts = analysis.reviews.table["text"]
    marks = page.locator("#answer mark").all_inner_texts()
    assert len(marks) == 7
    assert all(texts.str.contains(mark, regex=False).any() for mark in marks)


def test_a_change_leads_to_its_reviews_and_the_filters_count_right(page, analysis):
    topic = analysis.changes["topic"][0]
    page.click("#changed li a")
    wanted = f"topic == {topic} and period == '{INCIDENT[1]}'"
    assert matching(page) == reviews_with(analysis, f"{wanted} and sentiment == 'negative'")
    assert page.locator("#review-list mark.positive").count() == 0
    assert all(INCIDENT[1] in text for text in page.locator("#review-list li").all_inner_texts())

    page.select_option("[name=sentiment]", "")
    assert matching(page) == reviews_with(analysis, wanted)
    page.select_option("[name=group]", "酸奶")
    assert matching(page) == reviews_with(analysis, f"{wanted} and item == '酸奶'")
    page.click("#more")
    assert page.locator("#review-list li").count() == 20
    page.fill("[name=search]", "纸箱")
    assert matching(page) == reviews_with(analysis, f"{wanted} and item == '酸奶' and aspect == '纸箱'")


def click_in_chart(page, mark):
    """Plotly's marks take no clicks themselves, so this goes through the mouse."""
    mark.evaluate("mark => mark.scrollIntoView({block: 'center'})")
    box = mark.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)


def test_a_click_on_a_bar_opens_its_topic_and_one_on_a_word_its_reviews(page, analysis):
    click_in_chart(page, page.locator("[data-chart=topics] .barlayer .trace:last-child .point path").nth(3))
    topic = analysis.topics.nlargest(4, "opinions")["topic"].iloc[3]
    page.wait_for_selector(f"[data-about='{topic}']")
    assert matching(page) == reviews_with(analysis, f"topic == {topic}")

    word = analysis.plot_network(topic, "negative").data[-1].customdata[0]
    click_in_chart(page, page.locator("[data-side=negative] .trace:last-child .point").first)
    expect(page.locator("[name=search]")).to_have_value(word, timeout=20_000)
    said = analysis.passages.query(f"topic == {topic} and sentiment == 'negative'")
    assert (
        matching(page)
        == said["row"][said["opinion"].str.contains(word) | (said["head"] == word)].nunique()
        > 0
    )


def test_a_click_on_a_label_does_what_one_on_its_mark_does(page, analysis):
    page.locator("[data-chart=changes] .ytick text").nth(1).click()
    topic = analysis.topics.nlargest(2, "opinions")["topic"].iloc[1]
    page.wait_for_selector(f"[data-about='{topic}']")
    word = page.locator("[data-side=positive] .textpoint text").nth(1)
    word.click()
    assert page.input_value("[name=search]") == word.text_content()
    assert matching(page) == reviews_with(
        analysis,
        f"topic == {topic} and sentiment == 'positive' and aspect.str.contains('{word.text_content()}')",
    )


def test_markup_in_reviews_groups_and_names_stays_text(page, analysis):
    open_topic(page, analysis.opinions["topic"].iloc[-1])
    newest = page.locator("#review-list li").first
    assert ODD_REVIEW in newest.inner_text()
    assert newest.locator("mark").all_inner_texts()[-1] == "包装很破"
    assert MARKUP in page.locator("[name=group] option").evaluate_all("all => all.map(each => each.value)")
    assert ODD_NAME in page.locator("[data-chart=topics] .ytick").all_text_contents()
    assert ODD_NAME in page.inner_text("#picker")
    assert page.locator("main img, main script, main [onclick]").count() == 0


def test_on_a_phone_in_chinese_nothing_overflows(phone):
    assert "抱怨最多" in phone.inner_text("#answer")
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
    assert phone.locator(".chart").count() == phone.locator(".chart.js-plotly-plot").count() == 9


@pytest.fixture
def diagnostics(browser, analysis, tmp_path):
    topicmood.diagnose(analysis.model, tmp_path)
    yield from opened(browser, (tmp_path / "diagnostics.html").read_text("utf-8"), tmp_path, 360)


def test_the_diagnostics_are_drawn_and_fit_a_phone(diagnostics):
    assert ODD_NAME in diagnostics.inner_text("table")
    assert diagnostics.evaluate("document.documentElement.scrollWidth") == 360
    assert diagnostics.locator(".chart.js-plotly-plot").count() == 3


def test_an_empty_period_is_a_gap(analysis):
    line = next(trace for trace in analysis.plot_trend().data if trace.type == "scatter")
    assert [at for at, share in enumerate(line.y) if share is None] == [4]


def test_only_a_period_that_the_dates_cut_short_is_partial():
    times = pd.Series(pd.to_datetime(["2024-01-02", "2024-03-09"]))
    assert period_table(times, "month")["partial"].to_dict() == {
        "2024-01": False,
        "2024-02": False,
        "2024-03": True,
    }


@pytest.mark.parametrize("budget", [60_000, 10**7])
def test_excerpts_keep_their_budget_their_spans_and_every_tally(analysis, budget):
    data = excerpts(analysis.voices, analysis.groups, budget)
    assert len(json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()) <= budget
    held = pd.DataFrame(data["opinions"]).join(pd.DataFrame(data["texts"]), on="text")
    assert (len(held) == len(analysis.opinions)) == (budget > 60_000)
    texts = analysis.reviews.table["text"]
    written = {
        (each.row, each.topic, texts[each.row][each.start : each.end])
        for each in analysis.opinions.itertuples()
    }
    assert {
        (each.row, each.topic, each.words[each.start : each.end]) for each in held.itertuples()
    } <= written
    assert held["words"].str.len().max() < 1_000
    tallies = analysis.shares.periodic[["positive", "negative"]]
    assert held.groupby(["period", "topic", "sentiment"]).ngroups == (tallies > 0).to_numpy().sum()


def test_the_page_says_when_it_samples(analysis, monkeypatch):
    assert 'id="sampled"' not in analysis.report()
    monkeypatch.setattr(page_module, "_PAGE_BYTES", 0)
    monkeypatch.setattr(page_module, "_LEAST_REVIEW_BYTES", 60_000)
    assert re.search(rf'id="sampled">.* of the {len(analysis.opinions):,} opinions', analysis.report())


def test_the_languages_have_the_same_phrases_and_blanks():
    def blanks(language):
        phrases = {key: text for key, text in Wording(language).phrases.items() if isinstance(text, str)}
        return {
            key: {part[1] for part in string.Formatter().parse(text)} - {None}
            for key, text in phrases.items()
        }

    assert blanks(LANGUAGES[0]) == blanks(LANGUAGES[1])


def test_short_forms_do_not_mislead():
    assert [percent(share) for share in (0, 0.0001, 0.5, 0.9999, 1)] == ["0%", "0.1%", "50%", "99.9%", "100%"]
    assert label("味道 / 口味 / 奶味 †", 15) == "味道 / 口味 †"
    assert label("一二三四五六七八九", 9) == "一二三四…"


def test_emotions_fit_a_phone_and_open_their_topic(with_emotions, analysis):
    page, happy = with_emotions, (analysis.reviews.table["rating"] > 3).mean()
    assert f"Happiness {percent(happy)}" in page.inner_text("#emotions")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("[data-chart=emotions] .ytick text").nth(2).click()
    expect(page.locator(f"[data-about='{analysis.ranked_topics.index[2]}']")).to_be_visible()
    expect(page.locator("[data-of-topic=emotion_trend] .bars").first).to_be_attached()
