"""A generated course of four small assignments, and `grade` run in this process."""

import csv
import io
import re
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from lms_downloads import write

from autograder._cli import commands
from autograder._files import read_folder
from autograder._pipeline import marking
from autograder._records import Finding, Kind, Outcome, PartMark, Result
from autograder._runner import selftest

NAMES = ("hw1", "hw2", "hw3", "hw4")
POINTS = {"a": 40, "b": 30, "c": 20, "d": 10}  # each function must give 1; d is hidden
NAMED = {"ada": "Ada Quill", "bo": "Bo Marsh", "cy": "Cy Fern", "dee": "Dee Reed"}
OUT = Path("results")
SETTINGS = """secret = "generated"
timezone = "UTC"

[late]
percent_per_day = 10
free_days = 3
""" + "".join(
    f"\n[assignment.{name}]\ndeadline = 2026-0{month}-10\n"
    for month, name in enumerate(NAMES, 1)
)


def check_file(name, functions, accepted=(1,)):
    return "from autograder import check\n" + "".join(
        f'\n\n@check("main", {POINTS[f]})\ndef test_{f}(student):\n'
        f'    """{f} gives 1."""\n'
        f'    assert student.use("{name}.{f}")() in {accepted}\n'
        for f in functions
    )


def make_course(folder, settings=SETTINGS):
    files = {"grading.toml": settings}
    for name in NAMES:
        solution = re.sub(
            "    return 1\n",
            "    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION\n",
            work(),
        )
        home = f"assignments/{name}"
        files |= {
            f"{home}/README.md": f"# {name}\n",
            f"{home}/assignment.toml": f'[parts.main]\npoints = 100\nfiles = ["{name}.py"]',
            f"{home}/checks/test_all.py": check_file(name, "abc"),
            f"{home}/checks/hidden/test_unseen.py": check_file(name, "d"),
            f"{home}/checks/goldens/given_functions.txt": "",
            f"solutions/{name}/{name}.py": solution,
        }
    return write(folder, files)


def mend_the_hidden_check(name):
    text = check_file(name, "d", (1, 777))
    write(Path("assignments", name), {"checks/hidden/test_unseen.py": text})


def work(wrong=""):
    """A submission in which these functions give 777."""
    return "\n\n".join(
        f"def {f}():\n    return {777 if f in wrong else 1}\n" for f in POINTS
    )


def stand_in(assignment, submissions, *_):
    """Mark as the checks would, without starting a process."""
    checks = b"".join(read_folder(assignment.checks).values()).decode()
    accepted = dict(re.findall(r'\.(\w)"\)\(\) in (.*)', checks))
    for each in submissions:
        source, outcomes = each.files[f"{assignment.name}.py"], []
        for f, value in re.findall(r"def (\w)\(\):\n    return (\d+)", source):
            is_right = value in re.findall(r"\d+", accepted[f])
            finding = None if is_right else Finding(Kind.WRONG, f"{f}() gave {value}.")
            scores = POINTS[f], POINTS[f] if is_right else 0
            title = f"{f} gives 1."
            outcomes.append(
                Outcome(f, title, "main", *scores, hidden=f == "d", finding=finding)
            )
        part = PartMark("main", "main", sum(o.score for o in outcomes), 100)
        review = ("It looks odd.",) if "# odd" in source else ()
        yield Result(
            each, assignment.name, 100, (part,), tuple(outcomes), review=review
        )


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr(marking, "mark_all", stand_in)
    monkeypatch.setattr(selftest, "describe_protections", lambda options: "")
    monkeypatch.chdir(make_course(tmp_path / "course"))
    return tmp_path / "course"


def grade(*arguments):
    """Return what the command printed, with single spaces."""
    with redirect_stdout(io.StringIO()) as printed:
        commands.main(list(map(str, arguments)), "grade", standalone_mode=False)
    return re.sub(" +", " ", printed.getvalue())


def hand_in(name, folder=None, **students):
    """Write a Blackboard download. Each student has a source, or that and days late."""
    files = {}
    for student, given in students.items():
        source, late = given if isinstance(given, tuple) else (given, 0)
        start = f"Lab_{student}_attempt_2026-0{name[-1]}-{10 + late}-12-00-00"
        files[f"{start}_{name}.py"] = source
    return write(Path(folder or f"week{name[-1]}"), files)


def everyone(name, **changes):
    return hand_in(name, **dict.fromkeys(NAMED, work()) | changes)


def export(people=NAMED, path="export.csv", points=(100, 100, 100, 100)):
    """Write a Blackboard gradebook, whose columns do not have the assignments' names."""
    heads = (f"Week {n} [Total Pts: {p} Score] |70{n}" for n, p in enumerate(points, 1))
    rows = [f"Username,Name,{','.join(heads)}"]
    rows += (f"{who},{name},,,," for who, name in people.items())
    write(Path(), {path: "\n".join(rows) + "\n"})
    return path


def table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def uploaded(file="export.csv"):
    """Return each student's cells, in the order of the weeks."""
    return {
        row["Username"]: [text for head, text in row.items() if head.startswith("Week")]
        for row in table(OUT / "upload" / file)
    }


def scores(name):
    rows = table(OUT / "grades.csv")
    return {row["student"]: row["score"] for row in rows if row["assignment"] == name}


def feedback(name, student):
    text = (OUT / "feedback" / name / f"{student}.txt").read_text("utf-8")
    return " ".join(text.split())


def staff(*rows):
    """Write adjustments.csv."""
    heading = "student,assignment,extension,adjustment,mark,comment,roster_id"
    write(OUT, {"adjustments.csv": "\n".join([heading, *rows])})


def set_in_toml(old, new):
    text = Path("grading.toml").read_text("utf-8")
    assert old in text
    write(Path(), {"grading.toml": text.replace(old, new, 1)})
