"""A tiny course, and generated submissions that misbehave in one function of it."""

import contextlib
import csv
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil

from autograder._course.schema import load_assignment
from autograder._limits import Limits, Options
from autograder._pipeline.workers import mark_all
from autograder._records import Submission

ROOT = Path(__file__).parents[1]
LIMITS = Limits(cpu_seconds=0.4, memory_mb=128, output_kb=16, disk_mb=1)
SETTINGS = """
[parts.base]
points = 1
files = ["base.py"]
[parts.work]
points = 8
files = ["work.py"]
needs = ["base"]
[parts.style]
points = 1
"""
BASE = '''def double(n):
    """Twice n."""
    ### BEGIN SOLUTION
    return n + n  # only the reference says this
    ### END SOLUTION
'''
WORK = '''def echo(value):
    """Show it, and give it back."""
    print(value)
    return value


def answer():
    """Give 42."""
    ### BEGIN SOLUTION
{body}
    return 42
    ### END SOLUTION
{top}'''
CHECKS = '''
from autograder import check

@check("base", 1)
def test_double(student):
    """It doubles."""
    assert student.use("base.double")(2) == 4

@check("work", 2)
def test_answer(student):
    """It answers."""
    assert student.use("work.answer")() == 42

@check("work", 4)
def test_echo(student):
    """It echoes."""
    assert student.use("work.echo")("hello") == "hello"
    assert student.printed == "hello\\n"

@check("style", 1)
def test_docstrings(student):
    """It has docstrings."""
    student.style.docstrings()
'''
HIDDEN = '''
from autograder import check

@check("work", 2)
def test_unseen(student):
    """It echoes anything."""
    assert student.use("work.echo")("swordfish") == "swordfish"
'''
WITHOUT_ANSWER = 8  # the mark when only test_answer fails


def files(body="pass", top=""):
    """A right submission, with `body` run inside answer() and `top` on import."""
    body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    base = BASE.replace("  # only the reference says this", "")
    return {"base.py": base, "work.py": WORK.format(body=body, top=top)}


def write(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def make_course(folder, checks=CHECKS):
    contents = {
        "assignments/tiny/assignment.toml": SETTINGS,
        "assignments/tiny/checks/test_all.py": checks,
        "assignments/tiny/checks/hidden/test_unseen.py": HIDDEN,
        "assignments/tiny/checks/goldens/given_functions.txt": "",
        "solutions/tiny/base.py": BASE,
        "solutions/tiny/work.py": files()["work.py"],
    }
    write(folder, contents)
    return load_assignment(folder / "assignments/tiny")


def mark(assignment, students, *, jobs=1, portable=False, limits=LIMITS):
    work = [Submission(name, assignment.name, each) for name, each in students.items()]
    results = mark_all(assignment, work, Options(limits, portable=portable), jobs)
    return {result.submission.student: result for result in results}


def failures(result):
    return {o.check: o.finding for o in result.outcomes if o.finding}


def start_grade(
    course, *options, python=sys.executable, env=(), first_on_path=(), **popen
):
    """Run `grade class` in the course, with its temporary files in course/temp."""
    (course / "temp").mkdir(exist_ok=True)
    path = os.pathsep.join(map(str, [*first_on_path, ROOT, *sys.path]))
    ours = {"PYTHONPATH": path, "TMPDIR": str(course / "temp")}
    return subprocess.Popen(
        [python, "-m", "autograder", "class", "--jobs", "1", *options],
        cwd=course,
        env=os.environ | ours | dict(env),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        start_new_session=True,
        **popen,
    )


def grade(course, *options, **how):
    process = start_grade(course, *options, **how)
    output = process.communicate()[0]
    assert process.returncode == 0, output
    return output


def scores(course):
    with (course / "results/grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: float(row["score"]) for row in csv.DictReader(file)}


def processes_in(folder):
    """The live processes whose working folder is inside this one."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.cwd().startswith(str(folder)):
                found.append(process)
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
