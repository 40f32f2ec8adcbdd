"""A brief is read in a folder, and on a page that leaves out its terminal section."""

import re

import pytest
from kit import ROOT

BRIEFS = [
    *ROOT.glob("assignments/*/README.md"),
    ROOT / "autograder/_authoring/template/assignments/README.md",
]


@pytest.mark.parametrize("path", BRIEFS, ids=lambda path: path.parent.name)
def test_it_opens_with_what_is_learnt_and_keeps_its_tools_in_one_section(path):
    title, *sections = path.read_text("utf-8").split("\n## ")
    assert len(title.splitlines()) == 1
    assert sections[0].startswith("What you will learn\n")
    tools = re.compile(r"\b(pip|pytest|black|pack\.py|terminal)\b")
    headings = [s.splitlines()[0] for s in sections if tools.search(s)]
    assert headings == ["In a terminal"]


@pytest.mark.parametrize("name", ["twenty_one", "blackjack"])
def test_its_formulas_name_rand_as_the_starter_imports_it(name):
    brief = (ROOT / "assignments" / name / "README.md").read_text("utf-8")
    assert "crand.rand() %" in brief and not re.search(r"(?<!crand\.)rand\(\) %", brief)
