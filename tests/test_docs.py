"""The manual's code runs, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def name(page):
    return str(page.relative_to(ROOT))


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", list(filter(python_blocks, PAGES)), ids=name)
def test_the_code_of_a_page_runs(page, sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample.to_csv("reviews.csv", index=False)
    namespace = {"__name__": "__page__"}
    for block in python_blocks(page):
        exec(compile(block, name(page), "exec"), namespace)
    assert set(namespace) > {"__name__", "__builtins__"}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert not [name(page) for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme]
