"""The files of a student's site, and what its page will take in."""

import io
import json
import re
import sys
import zlib
from dataclasses import replace
from zipfile import ZipFile

import pytest
from kit import ASSIGNMENTS, reference, write
from web_kit import serving

from autograder._course.starters import provided_files, starter_files
from autograder._errors import UserError
from autograder._export.handout import handout_files
from autograder._export.web import outside
from autograder._export.web.brief import brief_html
from autograder._export.web.commands import run_commands
from autograder._export.web.site import write_site
from autograder._export.web.suitability import require_suitable
from autograder._files import read_folder, zipped
from autograder._student.newer_python import newer_python_notes
from autograder._student.web.bringing_in import brought_in, new_file_name
from autograder._student.web.fitting import fitted

TWENTY_ONE = ASSIGNMENTS["twenty_one"]


def test_a_site_holds_the_handout_and_no_more_of_the_course(tmp_path):
    write_site(TWENTY_ONE, tmp_path, None, is_self_contained=False)
    site = {
        name.rpartition("/")[2]: data for name, data in read_folder(tmp_path).items()
    }
    assert site.pop("twenty_one-handout.zip") == zipped(handout_files(TWENTY_ONE))
    tools = ZipFile(io.BytesIO(site.pop("tools.zip"))).namelist()
    assert "black/__init__.py" in tools and not [n for n in tools if "autograder" in n]
    assert {name.partition(".")[2] for name in site} == {"html", "js", "css"}
    page = site["index.html"].decode()
    assert "return 11" not in page and "unseen" not in page
    addresses = re.findall(r'https://[^"]+', page)
    assert addresses and all(re.search(r"\w@\d+\.\d+\.\d+/", a) for a in addresses)


def test_a_briefs_links_and_pictures_stay_on_the_page():
    brief = (
        "## The rules\n[a](#the-rules) ![b](b.png) [c](https://c.test) [d](gone.txt)"
    )
    html = brief_html(f"{brief} <script>\n## In a terminal\npip", {"b.png": b"b"})
    assert 'id="brief-the-rules"' in html and 'href="#brief-the-rules"' in html
    assert 'src="data:image/png;base64,Yg=="' in html
    assert 'href="https://c.test" target="_blank"' in html and "<a>d</a>" in html
    assert "<script" not in html and "pip" not in html


def test_a_folder_of_somebody_elses_is_left_alone(tmp_path):
    write(tmp_path, {"index.html": "my home page"})
    with pytest.raises(UserError, match="in use"):
        write_site(TWENTY_ONE, tmp_path, None, is_self_contained=False)


def test_a_handout_names_the_package_that_is_not_installed():
    with pytest.raises(UserError, match="pip install not_installed"):
        handout_files(replace(TWENTY_ONE, packages=("not_installed",)))


def test_a_failed_download_writes_nothing(tmp_path):
    with serving(tmp_path) as empty, pytest.raises(UserError, match="Cannot download"):
        write_site(TWENTY_ONE, tmp_path / "site", empty, is_self_contained=True)
    assert not (tmp_path / "site").exists()


def test_an_assignment_that_needs_more_than_a_browser_has_is_refused(tmp_path):
    with pytest.raises(UserError, match="allows numpy"):
        require_suitable(replace(TWENTY_ONE, packages=("pytest", "numpy")))
    drawn = replace(TWENTY_ONE, folder=tmp_path / "assignments/twenty_one", provided=())
    write(drawn.solution, {"card.py": "from turtle import Turtle", "twenty_one.py": ""})
    with pytest.raises(UserError, match="card.py imports turtle.* no windows"):
        require_suitable(drawn)


@pytest.mark.parametrize(
    "files",
    [
        {"card.py": "é = 1\n"},
        {"a/b/Card.py": "\ufeffé = 1\r\n", "__MACOSX/a/b/._Card.py": "\0"},
        {"work\\card.py": "é = 1\n", "work\\old\\card.py": "older"},
        {"card.py": b"# coding: latin-1\n" + "é = 1\n".encode("latin-1")},
        {
            f"lab/{n}": t
            for n, t in handout_files(TWENTY_ONE).items()
            if n != "twenty_one.py"
        }
        | {"lab/card.py": "é = 1\n"},
    ],
)
def test_work_is_found_however_it_was_zipped(files):
    found, notes = brought_in("work.zip", zipped(files), TWENTY_ONE)
    assert (list(found), notes) == (["card.py"], [])
    assert found["card.py"].endswith("é = 1\n")


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "cannot be opened"),
        (zipped({"card.py": "x = 1"})[:-9], "cannot be opened"),
        (zipped({"essay.txt": ""}), "has none of card.py, twenty_one.py"),
        (zipped({"a/card.py": "", "b/card.py": ""}), "each of a, b"),
    ],
)
def test_a_zip_that_cannot_be_used_says_why(content, says):
    with pytest.raises(UserError, match=says):
        brought_in("work.zip", content, TWENTY_ONE)


def test_what_the_page_cannot_hold_is_named():
    files = {"card.py": "", "big.py": "#" * 2**21, "me.png": b"\0", "../up.py": ""}
    found, notes = brought_in("work.zip", zipped(files), TWENTY_ONE)
    assert list(found) == ["card.py"]
    assert all(name in " ".join(notes) for name in ("big.py", "me.png", "up.py"))
    assert brought_in("card (1).py", b"x", TWENTY_ONE) == ({"card.py": "x"}, [])


@pytest.mark.parametrize(
    "name", ["Card", "crand.py", "random", "conftest", "a b", "../a"]
)
def test_a_new_file_cannot_get_in_the_way(name):
    with pytest.raises(UserError):
        new_file_name(name, ["card.py"], TWENTY_ONE)


def test_a_download_that_is_not_the_pinned_file_is_refused(monkeypatch):
    monkeypatch.setattr(outside, "_fetch", lambda address: b"changed")
    with pytest.raises(UserError, match="pyodide.mjs is not the file"):
        outside.download("mirror/")


def test_run_offers_the_arguments_that_the_public_checks_use(tmp_path):
    blackjack = ASSIGNMENTS["blackjack"]
    offered = run_commands(blackjack, provided_files(blackjack))
    assert next(iter(offered)) == "python blackjack.py"
    mine = replace(TWENTY_ONE, folder=tmp_path / "assignments/twenty_one")
    write(mine.solution, reference("twenty_one"))
    call = "student.script('twenty_one.py', 'a b.txt', 3, files={'a b.txt': 'hi'})"
    write(mine.checks, {"test_it.py": f"{call}\nstudent.script('card.py', name)"})
    write(mine.checks / "hidden", {"test_it.py": "student.script('card.py', 'secret')"})
    assert run_commands(mine, {}) == {
        "python twenty_one.py 'a b.txt' 3": {"a b.txt": "hi"},
        "python": {},
    }


def labelled(files, assignment, starters):
    sums = {name: zlib.crc32(text.encode()) for name, text in starters.items()}
    label = {"cardlab": 1, "assignment": assignment, "starters": sums}
    return zipped(files, json.dumps(label).encode())


def test_work_that_does_not_fit_the_page_is_warned_of():
    starter, solved = starter_files(TWENTY_ONE), reference("twenty_one")

    def fit(files, content):
        return fitted(files, content, "twenty_one", starter)

    for content in labelled(solved, "twenty_one", starter), zipped(solved), b"x = 1":
        assert fit(solved, content) == (solved, [])
    other = {"card.py": reference("blackjack")["card.py"]}
    assert "made for blackjack" in fit(other, labelled(other, "blackjack", {}))[1][0]
    assert "lacks display_card, get_face" in fit(other, zipped(other))[1][0]

    older = {name: f"# First edition\n{text}" for name, text in starter.items()}
    half_done = older | {"card.py": solved["card.py"]}
    files, warnings = fit(half_done, labelled(half_done, "twenty_one", older))
    assert files == starter | {"card.py": solved["card.py"]}
    assert warnings == ["The starter of card.py has changed since this was begun."]


@pytest.mark.parametrize(
    "source",
    [
        "class Card:\n def beats(self, other: Card): pass",
        "class Card:\n def beats(self, other: 'Card'): pass",
        "from __future__ import annotations\nclass Card:\n def f(self) -> Card: pass",
        "class Node:\n next: Node | None = None",
        "class Node:\n def f(self, next: 'Node' | None): pass",
        "class Node:\n def f(self):\n  self.next: Node = None",
        "class Node:\n T = int\n def f(self, *items: list[T]): pass",
        "def deal() -> Hand: pass\nclass Hand: pass",
        "class Hand: pass\ndef deal() -> Hand: pass",
        "def deal(cards: List[int]): pass",
        "from typing import *\ndef deal(cards: List[int]): pass",
        "try: import os.path\nexcept OSError: pass\ndef f(p: os.PathLike): pass",
        "TYPE_CHECKING = False\nif TYPE_CHECKING: from os import PathLike\nx: PathLike",
        "from itertools import batched",
    ],
)
def test_the_page_warns_of_just_what_an_older_python_cannot_import(source):
    if sys.version_info >= (3, 12):
        pytest.skip("this Python is the judge, so it must be the older one")
    try:
        exec(source, {})
        fails = False
    except (NameError, TypeError, ImportError):
        fails = True
    assert bool(newer_python_notes({"card.py": source}, (3, 11))) == fails
    assert not newer_python_notes({"card.py": source}, (3, 14))
