"""A student's day: the hand-out, `pytest`, and packing the work."""

import json
import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
import zipfile

import pytest
from kit import ASSIGNMENTS, ROOT, grade, python, reference, rows, write

from autograder._course.starters import regions
from autograder._export.handout import handout_files
from autograder._files import write_new_folder

ACE_AS_1 = ("twenty_one.py", "return 11", "return 1")


@pytest.fixture
def handout(tmp_path):
    def make(name, files=None):
        write_new_folder(tmp_path / "my wörk", handout_files(ASSIGNMENTS[name]))
        return write(tmp_path / "my wörk", files or {})

    return make


def run_pytest(folder, *arguments, **environment):
    in_checkout = folder.is_relative_to(ROOT)
    return python(
        "-m",
        "pytest",
        *["-pno:cacheprovider"] * in_checkout,
        *arguments,
        cwd=folder,
        PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
        BROWSER="echo",
        **environment,
    )


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_handout_holds_no_secret(name):
    files = handout_files(ASSIGNMENTS[name])
    everything = "".join(
        t if isinstance(t, str) else t.decode() for t in files.values()
    )
    assert not [path for path in files if re.search("hidden|mistakes|solution", path)]
    assert "def test_unseen" not in everything
    for file, source in reference(name).items():
        lines = source.split("\n")
        for begin, end in regions(source, file):
            body = [line.strip() for line in lines[begin : end - 1]]
            code = [line for line in body if len(line) > 45 and line[0] not in '"#']
            assert not [
                line for line in code if line in everything and "raise" not in line
            ]


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_an_untouched_starter_says_where_to_begin(name, handout):
    for folder in (handout(name), ASSIGNMENTS[name].starter):
        run = run_pytest(folder, COLUMNS="80")
        assert (run.returncode, run.stderr) == (1, "")
        lines = run.stdout.splitlines()
        assert len(lines) < 24 and max(map(len, lines)) < 80
        assert not re.search(r"FF|%\]|failed|Traceback", run.stdout)
        assert re.search(r": 0 of \d+ so far", run.stdout)
        assert re.search(r"Look at card\.py, line \d+, in __init__", run.stdout)
        assert "waits for Card" in run.stdout


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_finished_work_passes_and_hears_of_more_checks(name, handout):
    run = run_pytest(handout(name, reference(name)))
    assert run.returncode == 0, run.stdout
    assert "Grading runs more checks" in run.stdout


@pytest.mark.exhaustive
def test_the_handout_needs_only_its_own_requirements(handout):
    folder = handout("twenty_one", reference("twenty_one"))
    # Not click, which black itself imports.
    absent = ["chardet", "msgspec", "dateutil", "rich", "jinja2", "filelock"]
    start = f"import sys; sys.modules.update(dict.fromkeys({absent})); import runpy; "
    for code in (
        "runpy.run_module('pytest', run_name='__main__')",
        "runpy.run_path('pack.py', run_name='__main__')",
    ):
        run = python("-c", start + code, cwd=folder, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
        assert run.returncode == 0, run.stdout + run.stderr
    imports = rf"(?m)^\s*(import|from) ({'|'.join([*absent, 'click'])})\b"
    for file in (folder / "_engine").rglob("*.py"):
        assert not re.search(imports, file.read_text("utf-8")), file


@pytest.mark.exhaustive
def test_pytest_in_the_folder_above_says_where_to_go(handout):
    run = run_pytest(handout("twenty_one").parent)
    assert run.returncode != 0
    assert "my wörk, and run pytest there" in run.stderr
    assert "Error" not in run.stdout + run.stderr


def test_one_wrong_rule_is_one_cause_with_a_replay(handout):
    folder = handout("twenty_one", reference("twenty_one", *ACE_AS_1))
    printed = run_pytest(folder, "-x", "--replay", "--step").stdout
    assert "An Ace counts 11" in printed and "rose by 1" in printed
    assert re.search(r"in face_value:\n +\d+ \|         return 1\nA small", printed)
    assert "return 11" not in printed
    assert re.search(r"face_value +<-- look here\n.*return 1\n +face = 1", printed)
    assert "Step through it" in (folder / "cardlab_replay.html").read_text("utf-8")
    assert "cardlab_replay" not in python("pack.py", cwd=folder).stdout
    assert "After that" not in printed
    yours = re.search(r"    yours     (.*)", printed)[1]
    assert (
        yours
        in python("-c", re.search(r'python -c "(.*)"', printed)[1], cwd=folder).stdout
    )


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "arguments, status, shown",
    [
        (["-x", "-v"], 1, r"PASSED.*\n.*FAILED.*\n(?s:.*)= 1 failed, \d+ passed"),
        (["-k", "good_faces"], 0, r"(\d) of \1 on the checks that ran(?s:.*)Run plain"),
        (["-k", "nothing"], 5, "No check matches"),
        (["checks/test_card.py"], 0, "35 of 35 on the checks"),
        (["checks/test_game.py::test_ace"], 1, r"Fix this first \(1 check,"),
        (["card.py"], 0, "These checks pass"),
        (["."], 1, "so far"),
        (["--collect-only", "-q"], 0, "checks/test_game.py::test_ace\n"),
        (["no_such_file.py"], 4, "not found"),
        (["--watch", "--step"], 4, "without --watch"),
    ],
)
def test_plain_pytest_habits_work(handout, arguments, status, shown):
    run = run_pytest(
        handout("twenty_one", reference("twenty_one", *ACE_AS_1)), *arguments
    )
    assert run.returncode == status, run.stdout + run.stderr
    assert re.search(shown, run.stdout + run.stderr)


# Like VS Code's plugin, it keeps the first word that either hook has on a test.
EDITOR = """
import json, pytest
told = {}
def pytest_exception_interact(report):
    told.setdefault(report.nodeid, report.longreprtext)
@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_report_teststatus(report):
    if report.when == "call":
        told.setdefault(report.nodeid, report.longreprtext)
    yield
def pytest_sessionfinish():
    with open("told.json", "w") as file:
        json.dump(told, file)
"""


@pytest.mark.exhaustive
def test_an_editor_gets_each_failure_with_its_line(handout):
    files = reference("twenty_one", *ACE_AS_1) | {"editor.py": EDITOR}
    folder = handout("twenty_one", files)
    run_pytest(folder, "-p", "editor", "-k", "ace", "--junitxml=out.xml")
    told = json.loads((folder / "told.json").read_bytes())
    assert told["checks/test_card.py::test_good_faces"] == ""
    for text in (
        told["checks/test_game.py::test_ace"],
        told["checks/test_game.py::test_two_aces"],
        (folder / "out.xml").read_text("utf-8"),
    ):
        assert re.search(r"in face_value:\n +\d+ \|         return 1\n", text)
    assert "An Ace counts 11" in told["checks/test_game.py::test_ace"]


@pytest.mark.exhaustive
def test_rerunning_the_failures_is_not_taken_for_a_whole_run(handout):
    folder = handout("twenty_one", reference("twenty_one", *ACE_AS_1))
    run_pytest(folder, "-k", "test_ace")
    printed = run_pytest(write(folder, reference("twenty_one")), "--lf").stdout
    assert "Now passing: An Ace" in printed and "on the checks that ran" in printed


@pytest.mark.exhaustive
def test_a_damaged_or_unwritable_record_of_the_last_run_is_harmless(handout):
    folder = handout("twenty_one")
    first = run_pytest(folder, "-x").stdout
    assert "pytest --watch" in first
    record = folder / ".pytest_cache/cardlab_last_run.json"
    record.write_bytes(record.read_bytes()[:30] + b"\xff")
    assert run_pytest(folder, "-x").stdout == first
    record.unlink()
    record.mkdir()  # which even root cannot write to
    run = run_pytest(folder, "-x")
    assert "Write this next" in run.stdout and not run.stderr
    assert first.startswith(run.stdout)


@pytest.mark.exhaustive
@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process")
def test_watching_follows_each_save_and_ends_on_ctrl_c(handout):
    folder = handout("twenty_one", reference("twenty_one", *ACE_AS_1))
    game, lines = folder / "twenty_one.py", queue.Queue()
    own = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    # The run writes out.xml, which must not set off another.
    options = ["--watch", "-k", "test_ace", "--junitxml=out.xml"]
    watcher = subprocess.Popen(
        [sys.executable, "-m", "pytest", *options],
        cwd=folder,
        env=own | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "LINES": "24"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    threading.Thread(target=lambda: [*map(lines.put, watcher.stdout)]).start()

    def up_to(words):
        shown = ""
        while words not in shown:
            shown += lines.get(timeout=60)
        return shown

    try:
        assert "Fix this first" in up_to("Save to check again")
        game.write_text("def play(", "utf-8")  # a save that stalls half-way
        up_to("Checking your work")
        write(folder, {"draft.tmp": reference("twenty_one")["twenty_one.py"]})
        (folder / "draft.tmp").replace(game)
        shown = up_to("Save to check again")
        assert "Now passing: An Ace" in shown and "These checks pass" in shown
        watcher.send_signal(signal.SIGINT)
        assert up_to("\n") == "Stopped watching.\n"
        assert watcher.wait(60) == 0
    finally:
        watcher.kill()


def test_students_can_run_tests_of_their_own(handout):
    mine = "from card import Card\ndef test_mine():\n    assert Card().get_face()\n"
    folder = handout("twenty_one", reference("twenty_one") | {"test_mine.py": mine})
    assert "1 passed" in run_pytest(folder, "test_mine.py").stdout


@pytest.mark.exhaustive
def test_an_edited_provided_file_is_not_used(handout):
    folder = handout("twenty_one", reference("twenty_one") | {"crand.py": "oops"})
    run = run_pytest(folder)
    assert run.returncode == 0
    assert "crand.py has been changed" in run.stdout


@pytest.mark.exhaustive
def test_packed_work_with_helper_files_gets_full_marks(handout, tmp_path):
    folder = handout("twenty_one", {"scratch.py": "not python"})
    work = ROOT / "tests/correct/twenty_one/helper_files"
    shutil.copytree(work, folder, dirs_exist_ok=True)
    run_pytest(folder, "-k", "good_faces")  # which leaves its record
    assert "Hand in twenty_one.zip" in python("pack.py", cwd=folder).stdout
    with zipfile.ZipFile(folder / "twenty_one.zip") as packed:
        assert sorted(packed.namelist()) == sorted(
            ["scratch.py", *(p.name for p in work.glob("*.py"))]
        )
    (tmp_path / "class").mkdir()
    (folder / "twenty_one.zip").replace(tmp_path / "class/packed.zip")
    shutil.make_archive(tmp_path / "class/whole_folder", "zip", folder)
    grade(tmp_path / "class", "--jobs", "1", "--out", tmp_path / "results")
    marks = [(r["status"], r["score"]) for r in rows(tmp_path / "results").values()]
    assert marks == [("graded", "100")] * 2
    assert not [*(tmp_path / "results").rglob("cardlab_last_run*")]


def test_without_hidden_checks_none_are_promised(tmp_path):
    course = shutil.copytree(ROOT / "tests/release/course", tmp_path / "course")
    checks = course / "assignments/words/checks"
    (checks / "hidden/test_unseen.py").replace(checks / "test_unseen.py")
    folder = shutil.copytree(
        course / "class/right", course / "starter/words", dirs_exist_ok=True
    )
    printed = run_pytest(folder).stdout
    assert "100 of 100" in printed and "All your checks pass" in printed
    assert "more checks" not in printed
