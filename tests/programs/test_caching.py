"""What earlier runs found out is reused, but never at a student's cost."""

import sys

import kit
import pytest

from autograder._cache import Cache
from autograder._course.schema import load_assignment
from autograder._limits import Options
from autograder._pipeline.caching import CachingSandbox, CachingScorer
from autograder._records import Submission
from autograder._runner.sandbox import Sandbox
from autograder._runner.selftest import can_run
from autograder._scoring.collection import with_scorer
from autograder._scoring.scorer import Scorer

CHECKS = """
from autograder import check

@check("all", 1)
def test_year(student):
    "It knows the year."
    year = student.use("year.now")()
    assert year == student.golden(year)
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDLAB_CACHE", str(tmp_path / "cache"))


def program(year):
    return {"year.py": f"def now():\n    return '{year}'\n"}


def test_the_solution_is_run_once_unless_its_answers_go_stale(tmp_path, monkeypatch):
    settings = '[parts.all]\npoints = 1\nfiles = ["year.py"]\n'
    folder = kit.write(tmp_path / "assignments/year", {"assignment.toml": settings})
    kit.write(folder / "checks/hidden", {"test_year.py": CHECKS})
    runs, record = [], Scorer.record
    monkeypatch.setattr(Scorer, "record", lambda *a, **k: runs.append(record(*a, **k)))

    def scores(solutions_year, *years):
        """The key stays the same, as it would for a solution that reads the date."""

        def use(scorer):
            caching = CachingScorer(scorer, "key")
            works = (Submission("s", "year", program(year)) for year in years)
            return [caching.mark(work).score for work in works]

        kit.write(tmp_path / "solutions/year", program(solutions_year))
        return with_scorer(load_assignment(folder), Options(), use), len(runs)

    assert scores(2026, 2026) == ([1], 1)
    assert scores(2026, 2026, 1999) == ([1, 0], 1)
    assert scores(2027, 2027, 2026) == ([1, 0], 2)
    for entry in Cache().folder.iterdir():
        entry.write_bytes(entry.read_bytes()[:-9])
    assert scores(2027, 2027) == ([1], 3)


def test_a_text_is_read_once(monkeypatch):
    read = []
    monkeypatch.setattr(Sandbox, "parse", lambda *_, source: read.append(source) or 7)
    for programs, source in (("a", "x"), ("a", "x"), ("a", "y"), ("b", "x")):
        with CachingSandbox(Options(), programs) as sandbox:
            assert sandbox.parse("black", 1, source=source) == 7
    assert read == ["x", "y", "x"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines student code")
def test_student_code_cannot_see_into_the_cache():
    cache = Cache()
    cache.set("key", b"an answer")
    (entry,) = cache.folder.iterdir()
    assert cache.folder.stat().st_mode & 0o077 == 0
    assert not can_run(Options(), f"open({str(entry)!a}).read()")
