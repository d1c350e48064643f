"""For anything clickable, the number shown equals the reviews listed, and equals opinions.csv."""

import json
import random
import re
from urllib.parse import parse_qsl

import numpy as np
import pytest

from topicmood.analysis.presentation.report import script
from topicmood.analysis.presentation.wording import percent

# As text, since Playwright is slow to hand over many objects.
LINKS = """() => JSON.stringify([...document.querySelectorAll("main a[href*='=']")].map((link, place) => ({
  place,
  card: link.closest("[data-view]")?.dataset.view ?? link.closest("[id]").id,
  address: link.getAttribute("href"),
  count: link.querySelector(".count")?.textContent,
  figure: link.closest("td") && link.textContent.endsWith("%") ? link.textContent : null,
  tip: link.closest("#charts") && link.getAttribute("aria-label")?.split("\\n")[1],
  isHidden: !!link.closest("[hidden]"),
})).filter((link) => !link.isHidden))"""

FOLLOW = """(place) => {
  document.querySelectorAll("main a[href*='=']")[place].click();
  const more = document.querySelector("#review-list .more");
  while (!more.hidden) more.click();
  return JSON.stringify({
    address: location.hash,
    facts: [...document.querySelectorAll("#facts > *")].map((fact) => fact.textContent),
    listing: document.getElementById("listing").textContent,
    rows: [...document.querySelectorAll("#review-list li .row")].map((row) => row.textContent),
  });
}"""


def numbers(text):
    return [int(digits.replace(",", "")) for digits in re.findall(r"\d[\d,]*", text)]


class Table:
    """Picks from opinions.csv what an address says."""

    def __init__(self, opinions):
        named = opinions.assign(word=opinions["head"], aspect=opinions["aspect"].str.lower())
        self.columns = {name: column.to_numpy(str) for name, column in named.items()}
        self.rows = opinions["row"].to_numpy()

    def at(self, address):
        """The rows, the number of opinions, and their positive share."""
        fields, columns = dict(parse_qsl(address[1:])), self.columns
        chosen = np.full(len(self.rows), True)
        if "until" in fields:
            chosen = (fields.pop("period") <= columns["period"]) & (columns["period"] <= fields.pop("until"))
        for name, value in fields.items():
            chosen &= columns[name] == value
        return set(self.rows[chosen].tolist()), chosen.sum(), columns["sentiment"][chosen] == "positive"


def check_shown(link, table):
    rows, opinions, positive = table.at(link["address"])
    if link.get("count"):
        assert numbers(link["count"]) == [len(rows)], link
    if link.get("tip"):
        assert numbers(link["tip"])[:2] == [len(rows), opinions], link
    if link["figure"] and "positive" in link["tip"] and "emotion" not in link["card"]:
        assert link["figure"] == percent(positive.mean()), link


def check_followed(page, link, table):
    """Returns whether the page holds every review of the link's."""
    rows, opinions, _ = table.at(link["address"])
    shown = json.loads(page.evaluate(FOLLOW, link["place"]))
    assert dict(parse_qsl(shown["address"][1:])) == dict(parse_qsl(link["address"][1:]))
    assert numbers(" ".join(shown["facts"][:2])) == [len(rows), opinions], link
    listed = [numbers(row)[0] for row in shown["rows"]]
    assert len(set(listed) & rows) == len(listed), link
    assert numbers(shown["listing"]) == ([len(listed), len(rows)] if len(listed) < len(rows) else [])
    return len(listed) == len(rows)


def walk(page, opinions, seed=0):
    """Clicks on until every card has had a click. By card, whether all the reviews were there to list."""
    table, luck, is_whole = Table(opinions), random.Random(seed), {}
    while True:
        links = json.loads(page.evaluate(LINKS))
        assert not page.evaluate("/NaN|undefined|Infinity/.test(document.querySelector('main').innerHTML)")
        for link in luck.sample(links, min(len(links), 100)):
            check_shown(link, table)
        if cards := sorted({link["card"] for link in links} - is_whole.keys()):
            card = luck.choice(cards)
            link = luck.choice([link for link in links if link["card"] == card])
            check_shown(link, table)
            is_whole[card] = check_followed(page, link, table)
        elif page.evaluate("location.hash"):
            page.evaluate("document.getElementById('clear').click()")
        else:
            return is_whole


def test_every_link_gives_the_reviews_that_it_counted(open_page, folder, opinions):
    page = open_page(folder / "report.html")
    views = page.eval_on_selector_all("[data-view]", "all => all.map(each => each.dataset.view)")
    is_whole = walk(page, opinions)
    assert is_whole.keys() >= {"complaints", "praise", "changed", "change-list", *views}
    assert all(is_whole.values())


@pytest.fixture
def sampled(analysis, tmp_path, monkeypatch):
    monkeypatch.setattr(script, "_PAGE_BYTES", 0)
    monkeypatch.setattr(script, "_LEAST_TEXT_BYTES", 40_000)
    (tmp_path / "report.html").write_text(analysis.report(), "utf-8")
    return tmp_path / "report.html"


def test_a_page_that_samples_still_counts_all_and_says_how_many_it_shows(open_page, sampled, opinions):
    page = open_page(sampled)
    assert not all(walk(page, opinions, seed=1).values())
    page.fill("[name=search]", "room")
    assert "a search finds and counts only those" in page.inner_text("#listing")
