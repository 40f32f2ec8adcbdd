"""However a run ends, finished results are kept and nothing else is."""

import errno
import json
import os
import signal
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import kit
import pytest
from containment_course import (
    CHECKS,
    LIMITS,
    eventually,
    files,
    grade,
    make_course,
    mark,
    processes_in,
    scores,
    start_grade,
    write,
)

from autograder._errors import UserError
from autograder._gradebook import load_settings
from autograder._pipeline import marking, run, workers
from autograder._pipeline.store import Store
from autograder._pipeline.worker_process import machine_fault
from autograder._records import Diff, Finding, Kind, Place

posix = pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
# It says that it has begun, and then runs until it is killed.
ENDLESS = files("open('begun', 'w').close()\nwhile True: pass")
ANSWER = 'assert student.use("work.answer")() == 42'


@pytest.fixture
def course(tmp_path):
    make_course(tmp_path)
    write(tmp_path / "class/a", files())
    write(tmp_path / "class/b", files("return 0"))
    return tmp_path


@pytest.fixture
def stuck(course):
    """Start a run, and wait until it has stored a and b and is in the middle of c."""
    started = []
    # A shell's background job ignores Ctrl-C, and the run would inherit that.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)

    def start(*options):
        write(course / "class/c", ENDLESS)
        started.append(start_grade(course, "--cpu-seconds=100", *options))
        eventually(lambda: (course / "results/data/tiny/b.json").exists())
        eventually(lambda: any("begun" in f for *_, f in os.walk(course / "temp")))
        return started[-1]

    yield start
    signal.signal(signal.SIGINT, handler)
    for process in started:
        with process:
            process.kill()


def regrade(course, **changes):
    """Return how many submissions had to be marked."""
    settings = replace(load_settings(None), **changes)
    request = run.RunRequest(
        course / "class", course / "results", course, settings, jobs=1
    )
    return run.grade(request).marked


def stored(course):
    paths = (course / "results/data/tiny").iterdir()
    return {path.name: path.stat().st_mtime_ns for path in paths}


@pytest.mark.exhaustive
@posix
@pytest.mark.parametrize(
    ("name", "options"),
    [("SIGINT", []), ("SIGTERM", []), ("SIGKILL", []), ("SIGKILL", ["--portable"])],
)
def test_a_stopped_run_leaves_only_results_and_continues(course, stuck, name, options):
    process = stuck(*options)
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if name == "SIGINT" else os.kill)(process.pid, getattr(signal, name))
    output = process.communicate()[0]
    assert "Traceback" not in output
    assert name == "SIGKILL" or "run it again" in output
    eventually(lambda: not processes_in(course))
    assert list((course / "temp").iterdir()) == []
    before = stored(course)
    assert before.keys() == {"a.json", "b.json"}
    write(course / "class/c", files())
    grade(course, "--cpu-seconds=100", *options)
    assert before.items() < stored(course).items()
    assert scores(course) == {"a": 10, "b": 8, "c": 10}


@posix
def test_a_folder_is_locked_until_its_run_is_killed_with_its_workers(course, stuck):
    process, before = stuck(), stored(course)
    with pytest.raises(UserError, match="Another run is using"):
        regrade(course)
    assert stored(course) == before
    os.killpg(process.pid, signal.SIGKILL)
    eventually(lambda: not processes_in(course))
    with Store(course / "results").locked():
        assert stored(course) == before


def test_a_full_disk_loses_nothing(course, monkeypatch):
    def write_until_full(path, data):
        is_full = b'"student": "b"' in data
        real(path, data[:50] if is_full else data)
        if is_full:
            raise OSError(errno.ENOSPC, "No space left on device")

    real = Path.write_bytes
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_until_full)
        with pytest.raises(UserError, match="b.json: No space left"):
            regrade(course)
    assert stored(course).keys() == {"a.json"}
    assert list((course / "results").rglob("*draft*")) == []
    assert regrade(course) == 1


@pytest.mark.exhaustive
def test_only_what_changed_is_marked_again(course):
    assert [regrade(course), regrade(course)] == [2, 0]
    write(course / "class/b", files())
    assert regrade(course) == 1
    make_course(course, CHECKS.replace("== 42", "> 41"))
    assert regrade(course) == 2
    assert regrade(course, limits=LIMITS) == 2


def test_a_stored_result_round_trips_and_a_damaged_one_is_absent(course):
    result = mark(make_course(course), {"é": files("1 / 0", top="print(1)")})["é"]
    place = Place("work.py", 3, "f")
    finding = Finding(
        Kind.WRONG, "\ud800", "", place, (">>> f()",), diff=Diff(("a",), (), 0, 0)
    )
    last = replace(result.outcomes[0], second_try=finding, beside=("base",), cap=0.5)
    result = replace(result, outcomes=(*result.outcomes, last))
    store = Store(course / "results")
    path = store.path(result.submission)
    with store.locked():
        store.save(result, "checks")
    assert store.load(path) == (result, "checks")
    whole = json.loads(path.read_bytes())
    for part in (None, [], {}, whole["result"] | {"submission": "x"}):
        path.write_text(json.dumps(whole | {"result": part}), "utf-8")
        assert store.load(path) is None


@pytest.mark.exhaustive
@pytest.mark.parametrize("fault", ["import os; os._exit(1)", "while True: pass"])
def test_a_worker_that_dies_or_hangs_gives_no_mark_and_not_zero(
    tmp_path, monkeypatch, fault
):
    check = f'if student.use("work.answer")() == 0:\n        {fault}'
    tiny = make_course(tmp_path, CHECKS.replace(ANSWER, check))
    monkeypatch.setattr(workers, "_PATIENCE", 1.5 if "while" in fault else 60)
    results = mark(tiny, {"unlucky": files("return 0"), "next": files()})
    assert results["unlucky"].score is None
    assert "our fault" in results["unlucky"].review[0]
    assert results["next"].score == 10


@pytest.mark.exhaustive
@pytest.mark.parametrize("victims", ["[worker]", "worker.children(recursive=True)"])
def test_a_process_that_is_killed_once_costs_nothing(tmp_path, victims):
    check = f"""answer = student.use("work.answer")
    import pathlib, psutil
    worker, once = psutil.Process(), pathlib.Path({str(tmp_path / "once")!r})
    if answer() == 0 and not once.exists():
        once.touch()
        for process in {victims}:
            process.kill()
    answer()"""
    tiny = make_course(tmp_path, CHECKS.replace(ANSWER, check))
    result = mark(tiny, {"a": files("return 0")})["a"]
    assert (tmp_path / "once").exists()
    assert (result.score, result.review) == (10, ())


def test_a_fault_of_the_machine_stops_the_run_and_is_not_stored(course, monkeypatch):
    def stop_at_b(*arguments):
        with closing(workers.mark_all(*arguments)) as results:
            yield next(results)
        raise machine_fault(OSError(errno.ENOSPC, "No space left on device"))

    with monkeypatch.context() as patch:
        patch.setattr(marking, "mark_all", stop_at_b)
        with pytest.raises(UserError, match="No space left.*results are kept"):
            regrade(course)
    assert stored(course).keys() == {"a.json"}
    assert regrade(course) == 1


@pytest.mark.exhaustive
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, names are UTF-8")
def test_the_locale_does_not_rename_a_student(course):
    (course / "class/a").rename(course / "class/José")
    regrade(course)
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = kit.grade("class", cwd=course, **ascii_only)
    assert "marked 0" in done.stdout, done.stderr
    assert stored(course).keys() == {"José.json", "b.json"}
