"""The manual's links, and the pages that the code names, lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("benchmarks/*.md"), *ROOT.glob("docs/**/*.md")])
CODE = ["benchmarks", "examples", "kernels", "platforms", "plugin", "python", "tests"]
CODE_SUFFIXES = {".c", ".cl", ".cpp", ".h", ".py", ".sh"}


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def links(page):
    return re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def is_broken(link, source):
    path, _, anchor = link.partition("#")
    target = source.parent / path if path else source
    return not target.exists() or bool(anchor and anchor not in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    assert [link for link in links(page) if is_broken(link, page)] == []


def test_every_page_is_in_a_table_of_contents():
    tables = ROOT / "README.md", ROOT / "docs/internals/architecture.md"
    listed = {(table.parent / link).resolve() for table in tables for link in links(table)}
    assert {page.resolve() for page in ROOT.glob("docs/**/*.md")} - listed == set()


def test_pages_that_the_code_names():
    files = [path for folder in CODE for path in (ROOT / folder).rglob("*") if path.suffix in CODE_SUFFIXES]
    named = {
        link
        for path in files
        for link in re.findall(r"docs/[\w/-]+\.md(?:#[\w-]+)?", path.read_text(encoding="utf-8"))
    }
    assert "docs/theory.md" in named
    assert [link for link in named if is_broken(link, ROOT / "README.md")] == []
