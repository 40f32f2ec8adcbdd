"""The Gradescope zip, run on the layout that Gradescope documents."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest
from adopted_course import CLASS, adopted_course
from kit import ASSIGNMENTS, grade, write

from autograder._export.handout import requirements
from autograder._limits import Options
from autograder._runner.selftest import describe_protections

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope is Linux")

REPOSITORY = Path(__file__).parents[2]
SOLUTION = REPOSITORY / "solutions/twenty_one"
SECRET = "purple walrus"
SYSTEM_PYTHON = Path("/usr/bin/python{}.{}".format(*sys.version_info))
TOP_KEYS = """score execution_time output output_format test_output_format
    test_name_format visibility stdout_visibility extra_data tests leaderboard"""
TEST_KEYS = """score max_score status name name_format number output output_format tags
    visibility extra_data"""


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradescope")
    (folder / "grading.toml").write_text(f'secret = "{SECRET}"\nlimits.output_kb = 64')
    subprocess.run(
        [sys.executable, "-m", "autograder", "gradescope", "twenty_one"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(REPOSITORY)},
        check=True,
    )
    with ZipFile(folder / "twenty_one-gradescope.zip") as opened:
        yield opened


@pytest.fixture
def root(bundle):
    """/autograder, with the solution handed in. Any user can reach it, as there."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        bundle.extractall(root / "source")
        shutil.copy(root / "source/run_autograder", root)
        (root / "run_autograder").chmod(0o755)
        shutil.copytree(SOLUTION, root / "submission")
        yield root


@pytest.fixture(scope="module")
def landlock():
    if "Landlock" not in describe_protections(Options()):
        pytest.skip("running as the same user needs Landlock")


def run(root, python=sys.executable, **variables):
    """Return results.json, held to the documented fields, and what staff see."""
    launcher = root / "venv/bin/python"
    launcher.parent.mkdir(parents=True)
    launcher.write_text(f'#!/bin/sh\nexec "{python}" "$@"\n')
    launcher.chmod(0o755)
    done = subprocess.run(
        [root / "run_autograder"],
        cwd=root,
        env={"PATH": os.environ["PATH"], "AUTOGRADER_ROOT": str(root), **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=True,
    )
    text = (root / "results/results.json").read_text("utf-8")
    assert SECRET not in text
    results = json.loads(text)
    assert set(results) <= set(TOP_KEYS.split())
    for key in ("output_format", "test_output_format", "test_name_format"):
        assert results[key] == "text"
    assert results["stdout_visibility"] == "hidden"
    for test in results["tests"]:
        assert set(test) <= set(TEST_KEYS.split())
        assert test["status"] in ("passed", "failed")
        assert test["visibility"] in ("visible", "after_published")
        assert 0 <= test["score"] <= test["max_score"]
    assert sum(t["score"] for t in results["tests"]) == pytest.approx(results["score"])
    return results, done.stdout


def run_as_this_user(root):
    # Not everyone is root, and `nobody` cannot read a Python in a home folder.
    return run(root, CARDLAB_SANDBOX_UID="0")


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def assert_flagged(results, says):
    assert results["extra_data"] == {"needs_review": True}
    assert "NEEDS REVIEW" in results["output"] and says in results["output"]
    flag = results["tests"][0]
    assert (flag["name"], flag["status"]) == ("NEEDS REVIEW by staff", "failed")


def without_kernel_protections(root):
    for name in ("landlockpy", "pyseccomp"):
        (root / f"{name}.py").write_text("raise ImportError")
    return os.pathsep.join([str(root), *(p for p in sys.path if "-packages" in p)])


def test_the_zip_has_its_scripts_one_assignment_and_the_settings(bundle):
    for script in ("setup.sh", "run_autograder"):
        assert bundle.read(script).startswith(b"#!")
        assert bundle.getinfo(script).external_attr >> 16 & 0o111
        subprocess.run(["bash", "-n"], input=bundle.read(script), check=True)
    assert not [name for name in bundle.namelist() if "blackjack" in name]
    options = json.loads(bundle.read("options.json"))
    assert (options["secret"], options["limits"]["output_kb"]) == (SECRET, 64)


def test_it_installs_the_handouts_black_and_what_the_grader_needs(bundle):
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))
    needed = ("chardet", "msgspec", "dateutil", "vermin", "jinja2", "linux")
    needed += ("gradescope-utils",)
    more = [
        d.split(";")[0]
        for d in project["project"]["dependencies"]
        if any(word in d for word in needed)
    ]
    installed = bundle.read("requirements.txt").decode().split()
    handouts = requirements(ASSIGNMENTS["twenty_one"]).split()
    assert sorted(installed) == sorted(handouts + more)


@pytest.mark.exhaustive
def test_correct_work_gets_100_from_among_folders_that_look_like_a_class(
    root, landlock
):
    (root / "submission").rename(root / "ann")
    (root / "submission/bob").mkdir(parents=True)
    (root / "submission/bob/notes.txt").write_text("thanks")
    (root / "ann").rename(root / "submission/ann")
    results, _ = run_as_this_user(root)
    assert results["score"] == sum(t["max_score"] for t in results["tests"]) == 100
    assert {test["status"] for test in results["tests"]} == {"passed"}
    assert not results["extra_data"]["needs_review"]


def test_a_hidden_failure_waits_and_its_detail_is_for_staff(root, landlock):
    edit(
        root / "submission/twenty_one.py",
        "crand.srand(seed)",
        'crand.srand(seed if seed < 10**5 else int(f"leaked {seed}"))',
    )
    results, staff = run_as_this_user(root)
    failed = [test for test in results["tests"] if test["status"] == "failed"]
    assert {test["visibility"] for test in failed} == {"after_published"}
    assert all("A hidden check failed" in test["output"] for test in failed)
    assert results["score"] < 100
    shown = sum(
        t["max_score"] for t in results["tests"] if t["visibility"] == "visible"
    )
    assert f"{shown} of {shown}" in results["output"]
    assert "failed" not in results["output"]
    secret = re.compile(r"leaked \d")  # the student's own line is shown
    assert secret.search(staff) and not secret.search(json.dumps(results))


@pytest.mark.exhaustive
def test_a_public_failure_is_explained_at_once(root, landlock):
    edit(root / "submission/twenty_one.py", "return 11", "return 1")
    results, _ = run_as_this_user(root)
    (ace,) = [test for test in results["tests"] if "An Ace counts" in test["name"]]
    assert (ace["score"], ace["visibility"]) == (0, "visible")
    assert "rose by 1." in ace["output"] and "Fix this first" in results["output"]


@pytest.mark.exhaustive
def test_a_doubtful_mark_is_kept_and_flagged(root, landlock):
    edit(root / "submission/card.py", "import crand", "import crand\nimport numpy")
    results, _ = run_as_this_user(root)
    assert_flagged(results, "provisional")
    assert results["score"] > 90


@pytest.mark.exhaustive
@pytest.mark.parametrize("links", [(), ("card.py", "twenty_one.py")])
def test_no_work_or_links_to_the_solution_are_not_a_silent_zero(root, landlock, links):
    shutil.rmtree(root / "submission")
    (root / "submission").mkdir()
    for name in links:
        (root / "submission" / name).symlink_to(
            root / "source/solutions/twenty_one" / name
        )
    results, _ = run_as_this_user(root)
    assert_flagged(results, "not your mark")
    assert "our fault" not in results["output"]


def test_a_python_that_does_not_start_is_not_a_silent_zero(root):
    results, staff = run(root, "false")
    assert_flagged(results, "our fault")
    assert "status 1" in staff


def test_nothing_is_marked_if_student_code_could_reach_the_source(root):
    path = without_kernel_protections(root)
    results, staff = run(root, CARDLAB_SANDBOX_UID="0", PYTHONPATH=path)
    assert_flagged(results, "not your mark")
    assert "could reach the source" in staff


@pytest.mark.exhaustive
def test_without_landlock_a_separate_user_keeps_student_code_out(root):
    if os.geteuid() or not SYSTEM_PYTHON.exists():
        pytest.skip(f"needs root and {SYSTEM_PYTHON}")
    attempts = {"source/options.json": "r", "results/results.json": "a", "new": "w"}
    attempts["submission_metadata.json"] = "r"
    (root / "submission_metadata.json").write_text("{}")
    with (root / "submission/card.py").open("a") as card:
        card.write(f"""

for name, mode in {json.dumps(attempts)}.items():
    try:
        open("{root}/" + name, mode)
        Card = None
    except PermissionError:
        pass
open("{root}/venv/bin/python").close()  # pytest and pandas import more as they go
""")
    path = without_kernel_protections(root)
    results, staff = run(root, SYSTEM_PYTHON, PYTHONPATH=path)
    assert "Landlock" not in staff and "seccomp" not in staff
    assert "Note:" not in staff  # every attempt was made
    card_tests = [test for test in results["tests"] if test["name"].startswith("Card")]
    assert sum(test["score"] for test in card_tests) == 35, staff


@pytest.mark.exhaustive
def test_adopted_tests_and_cases_give_the_marks(tmp_path, landlock):
    course, _ = adopted_course(tmp_path, "unit")
    grade("gradescope", "tips", cwd=course)
    root = tmp_path / "autograder"
    shutil.unpack_archive(course / "tips-gradescope.zip", root / "source")
    Path(shutil.copy(root / "source/run_autograder", root)).chmod(0o755)
    write(root / "submission", {"tips.py": CLASS["one_subtest"]})
    results, _ = run_as_this_user(root)
    assert (results["score"], results["extra_data"]["needs_review"]) == (6, False)
    assert [t["score"] for t in results["tests"] if t["visibility"] != "visible"] == [3]


@pytest.mark.exhaustive
def test_a_students_own_tests_earn_their_marks(tmp_path, landlock):
    write(tmp_path, {"grading.toml": "[assignment.twenty_one]\nstudent_tests = 10\n"})
    grade("gradescope", "twenty_one", cwd=tmp_path)
    root = tmp_path / "autograder"
    shutil.unpack_archive(tmp_path / "twenty_one-gradescope.zip", root / "source")
    Path(shutil.copy(root / "source/run_autograder", root)).chmod(0o755)
    shutil.copytree(SOLUTION, root / "submission")
    tests = REPOSITORY / "tests/student_tests/twenty_one.txt"
    shutil.copy(tests, root / "submission/test_mine.py")
    results, _ = run_as_this_user(root)
    assert (results["score"], results["extra_data"]["needs_review"]) == (110, False)
