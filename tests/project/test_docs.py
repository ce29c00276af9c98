"""The docs lead where they say, and say the same in both languages."""

import re
from urllib.parse import unquote

import pytest
from support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "agentlib" / "README.md"])


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def headings(page):
    return re.findall(r"(?m)^(#+) (.+)", prose_of(page))


def leads_somewhere(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    if not (anchor and target.exists()):
        return target.exists()
    return anchor in {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for _, title in headings(target)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("korean", [page for page in PAGES if ".ko." in page.name], ids=lambda page: page.name)
def test_both_languages_have_the_same_sections(korean):
    english = korean.with_name(korean.name.replace(".ko.", "."))
    assert [depth for depth, _ in headings(korean)] == [depth for depth, _ in headings(english)]
