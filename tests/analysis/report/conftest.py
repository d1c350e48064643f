"""One generated analysis with awkward names and texts, and a browser to read its report."""

import os
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import topicmood

MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>{{7*7}}"
SHOP = "The Grand Imperial Hotel and Conference Centre, branch {}"
ODD = SimpleNamespace(
    markup=f"😀😀{MARKUP} The room was dirty. <!--",
    long="We came by train.\nThen we walked.\n"
    + "We went along the river again. " * 60
    + "The lift was filthy. Zebra.",
    entities="Well&hellip; B&amp;B<br>The pillows were awful&hellip; It wasn’t what Quentin said &notreal;",
    pasted="The xylophone was horrible.",
    topic="<b onclick=x>a</b>%{x}{0} " + "W" * 600,
    shop=MARKUP + " & #" + "m" * 600,
    worst=SHOP.format("worst"),
)


@pytest.fixture(scope="session")
def odd():
    return ODD


@pytest.fixture(scope="session")
def reviews():
    """Thirty shops, of which the worst is the smallest. May 2023 has no review."""
    random = np.random.default_rng(0)
    table = topicmood.sample_reviews(1200, language="english")
    table = table[table["date"].dt.strftime("%Y-%m") != "2023-05"].reset_index(drop=True)
    table["item"] = random.choice([ODD.shop, *map(SHOP.format, range(28))], len(table))
    table.loc[table.index[table["rating"] == 1][-8:], "item"] = ODD.worst
    texts = [ODD.markup, ODD.long, ODD.entities, *[ODD.pasted] * 4]
    texts += [f"The ad was {word}." for word in ("annoying", "terrible", "awful")]
    texts += [f"The download that I had made was {word}." for word in ("slow", "broken")]
    table.loc[table.index[100 : 100 + len(texts)], "text"] = texts
    table.loc[:2, "date"] = pd.NaT
    return table


@pytest.fixture(scope="session")
def analysis(reviews):
    options = {"topics": 10, "sweeps": 60, "chains": 2, "period": "month", "progress": False}
    found = topicmood.analyze(reviews, by="item", **options)
    emotions = found.reviews.table["rating"].gt(3).map({True: "happiness", False: "anger"})
    model = replace(found.model, names=(ODD.topic, *found.model.names[1:]))
    return replace(found, model=model, emotions=emotions.reset_index(name="emotion"))


@pytest.fixture(scope="session")
def folder(analysis, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    analysis.save(folder)
    return folder


@pytest.fixture(scope="session")
def opinions(folder, reviews):
    """opinions.csv, with the month and the shop of each as the input has them."""
    table = pd.read_csv(folder / "opinions.csv", keep_default_na=False, dtype=str).astype({"row": int})
    facts = reviews.assign(
        period=reviews["date"].dt.strftime("%Y-%m").fillna("unknown"), group=reviews["item"]
    )
    return table.join(facts[["period", "group"]], on="row")


@pytest.fixture(scope="module")
def browser():
    """Chromium, or with TOPICMOOD_BROWSER=firefox the Firefox on PATH (153 works with Playwright 1.58)."""
    name = os.environ.get("TOPICMOOD_BROWSER", "chromium")
    path = shutil.which(name) or shutil.which(f"{name}-browser")
    if path is None:
        if os.environ.get("CI") == "true":
            pytest.fail(f"CI needs {name} on PATH.")
        pytest.skip(f"no {name} on PATH")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        if name == "firefox":
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            # Without chromium_sandbox, Playwright passes --no-sandbox, which only root needs.
            yield playwright.chromium.launch(
                executable_path=path, chromium_sandbox=not is_root, args=["--disable-gpu"]
            )


@pytest.fixture(scope="module")
def open_page(browser):
    """Opens a file, by touch if narrow. In the end no page may have logged, run a review or fetched."""
    pages, faults = [], []

    def opened(path, width=1280):
        by_touch = dict.fromkeys(
            ["has_touch", "is_mobile"], width < 600 and browser.browser_type.name == "chromium"
        )
        page = browser.new_page(viewport={"width": width, "height": 740}, **by_touch)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request", lambda sent: sent.url.startswith((path.as_uri(), "data:")) or faults.append(sent.url)
        )
        page.set_default_timeout(60_000)
        page.goto(path.as_uri())
        page.wait_for_selector("body.drawn")
        pages.append(page)
        return page

    yield opened
    assert [page.evaluate("window.ran") for page in pages] == [None] * len(pages)
    assert faults == []
