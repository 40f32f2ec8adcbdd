"""The manual agrees with the product, and its links lead somewhere."""

import re
import runpy
from importlib import import_module

import pytest
from kit import ROOT

from autograder._tables import TomlTable

DOCS = ROOT / "docs"
_NOT_FIELDS = {"grade", "mistake", "equivalent"}  # a command, and two lists of tables
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
SOURCES = {p: p.read_text("utf-8") for p in (ROOT / "autograder").rglob("*.py")}


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def test_the_page_of_commands_is_their_help():
    tool = runpy.run_path(ROOT / "tools/commands_page.py")
    assert tool["PAGE"].read_text("utf-8") == tool["page"](), "run that tool"


def keys_of(table):
    inherited = (key for kind in table.__subclasses__() for key in keys_of(kind))
    return {*table.__struct_fields__, *inherited}


def test_the_page_of_settings_has_every_key_and_no_other():
    for path, source in SOURCES.items():
        if "(TomlTable)" in source:
            import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    text = prose(DOCS / "reference/settings.md").partition("## grades.csv")[0]
    assert set(re.findall(r"`\[*([a-z_]+)\]*`", text)) - _NOT_FIELDS == keys_of(
        TomlTable
    )


def test_each_message_in_troubleshooting_is_one_that_cardlab_has():
    quoted = re.findall(r"(?m)^\| `(.+?)`", prose(DOCS / "teach/troubleshooting.md"))
    source = "".join(SOURCES.values())
    assert quoted and [text for text in quoted if text not in source] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)', prose(page))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(target).lower())
            assert anchor in [
                re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings
            ]


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\]\((docs/[^)#]+)", prose(PAGES[0]))
    assert {ROOT / name for name in linked} == set(PAGES[1:])
