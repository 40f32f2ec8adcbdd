"""The files of a student's site, and what its page will take in."""

import io
import re
from dataclasses import replace
from zipfile import ZipFile

import pytest
from kit import ASSIGNMENTS, write
from web_kit import serving

from autograder._errors import UserError
from autograder._export.handout import handout_files
from autograder._export.web.brief import brief_html
from autograder._export.web.site import write_site
from autograder._export.web.suitability import require_suitable
from autograder._files import read_folder, zipped
from autograder._student.web.bringing_in import brought_in, new_file_name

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
