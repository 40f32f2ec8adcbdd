"""Work is marked again for any change that can alter its result, and for no other."""

import shutil

import pytest
from kit import ROOT, write

from autograder._cache import Cache
from autograder._course.discovery import load_assignments
from autograder._limits import Options
from autograder._pipeline import fingerprints


@pytest.mark.parametrize(
    "file, marks_again, writes_again",
    [
        ("_new/b.py", True, True),
        ("_limits.py", True, True),
        ("_review/review.css", False, True),
        ("_feedback/base.html", False, True),
        ("_bundled/c.py", False, False),
    ],
)
def test_a_change_to_cardlab(file, marks_again, writes_again, tmp_path, monkeypatch):
    write(tmp_path / "_pipeline", {"a.py": ""})
    monkeypatch.setattr(fingerprints, "__file__", tmp_path / "_pipeline/a.py")
    uncached = fingerprints._engine_parts.__wrapped__
    monkeypatch.setattr(fingerprints, "_engine_parts", uncached)
    marks, pages = fingerprints.marking_digest(""), fingerprints.engine_digest()
    write((tmp_path / file).parent, {(tmp_path / file).name: "x = 1"})
    assert (fingerprints.marking_digest("") != marks) == marks_again
    assert (fingerprints.engine_digest() != pages) == writes_again


RUBRIC = '[rubric.a]\npoints = 1\nitems = { b = { points = -1, comment = "No." } }\n'


@pytest.mark.parametrize(
    "file, added, marks_again",
    [
        ("assignments/words/assignment.toml", "# A note.\n", False),
        ("assignments/words/assignment.toml", RUBRIC, False),
        ("assignments/words/README.md", "More.", False),
        ("assignments/words/assignment.toml", "[parts.more]\npoints = 1\n", True),
        ("assignments/words/checks/test_words.py", "x = 1\n", True),
        ("solutions/words/words.py", "x = 1\n", True),
    ],
)
def test_a_change_to_the_assignment(file, added, marks_again, tmp_path):
    def marked_with():
        return fingerprints.marked_with(load_assignments(tmp_path)[0], Options())

    for folder in ("assignments", "solutions"):
        shutil.copytree(ROOT / "tests/release/course" / folder, tmp_path / folder)
    before = marked_with()
    with (tmp_path / file).open("a", encoding="utf-8") as opened:
        opened.write(added)
    assert (marked_with() != before) == marks_again


def test_a_new_month_clears_the_cache_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDLAB_CACHE", str(tmp_path))
    write(tmp_path / "cardlab-of-2020-01", {"old": ""})
    write(tmp_path / "2020-01", {"notes": ""})
    cache = Cache()
    cache.set("key", b"value")
    assert (cache.get("key"), cache.get("other")) == (b"value", b"")
    assert {*tmp_path.iterdir()} == {cache.folder, tmp_path / "2020-01"}


def test_a_cache_that_cannot_be_written_is_empty(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDLAB_CACHE", str(write(tmp_path, {"file": ""}) / "file"))
    Cache().set("key", b"value")
    assert Cache().get("key") == b""
