"""Passing a check on the reference's answers must never change a result."""

import kit
import pytest

from autograder._course.mistakes import read_mistakes
from autograder._course.mutants import mutants
from autograder._course.schema import load_assignment
from autograder._limits import Options
from autograder._records import Kind, Submission
from autograder._scoring.collection import with_scorer
from autograder._scoring.quick_pass import QuickPass

SETTINGS = '[parts.all]\npoints = 4\nfiles = ["box.py"]\n'
BOX = '"""A box."""\n\n\ndef full():\n    """Is it?"""\n    return True\n'
SYS = "__import__('sys')"
CHECKS = """
from autograder import check

@check("all", 1)
def test_value(student):
    "It is full."
    assert student.use("box.full")() is True

@check("all", 1)
def test_silence(student):
    "It prints nothing."
    student.use("box.full")()
    assert student.printed == ""

@check("all", 1)
def test_style(student):
    "It runs, and has docstrings."
    student.use("box.full")()
    student.style.docstrings()
"""
HIDDEN = """
from autograder import check

@check("all", 1)
def test_unseen(student):
    "It is still full."
    assert student.use("box.full")()
"""


def mark(assignment, works, marks_only=False):
    def use(scorer):
        scorer.record(public=False)
        return [
            scorer.mark(Submission("s", assignment.name, files, marks_only=marks_only))
            for files in works
        ]

    return with_scorer(assignment, Options(), use)


@pytest.fixture
def followed(monkeypatch):
    """The names of the checks that were passed without being run."""
    names, follow = [], QuickPass.attempt

    def spy(self, checks):
        passed = follow(self, checks)
        names.extend(passed or ())
        return passed

    monkeypatch.setattr(QuickPass, "attempt", spy)
    return names


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("box")
    folder = kit.write(tmp_path / "assignments/box", {"assignment.toml": SETTINGS})
    kit.write(folder, {"README.md": "A box."})
    kit.write(folder / "checks", {"test_box.py": CHECKS})
    kit.write(folder / "checks/hidden", {"test_unseen.py": HIDDEN})
    marked = "    ### BEGIN SOLUTION\n    return True\n    ### END SOLUTION"
    kit.write(
        tmp_path / "solutions/box", {"box.py": BOX.replace("    return True", marked)}
    )
    assert kit.grade("build", cwd=tmp_path).returncode == 0
    return load_assignment(folder)


def test_hidden_and_style_checks_are_always_run(box, followed):
    (result,) = mark(box, [{"box.py": BOX}])
    assert result.score == 4
    assert followed == ["test_value", "test_silence"]


@pytest.mark.parametrize(
    "old, new, failed",
    [
        ("return True", "return 1", "test_value"),
        ("return True", "return 1.0", "test_value"),
        ("return True", "return print() or True", "test_silence"),
        ("return True", f"return {SYS}.stdout.buffer.write(b'x') == 1", "test_silence"),
        ('    """Is it?"""\n', "", "test_style"),
    ],
)
def test_a_near_likeness_is_not_taken_for_the_reference(box, old, new, failed):
    (result,) = mark(box, [{"box.py": BOX.replace(old, new)}])
    assert [outcome.check for outcome in result.outcomes if outcome.finding] == [failed]


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "line",
    [
        "while True: print('x' * 999)",
        f"{SYS}.stderr.write('x' * 20_000_000)",
        f"{SYS}.stdout.close(); print(end='x')",
        "t = __import__('threading'); t.Thread(target=t.Event().wait).start()",
        "open('note', 'w').close()",
    ],
)
def test_unruly_work_is_never_passed_unseen(box, followed, line):
    mark(box, [{"box.py": BOX.replace("return True", f"{line}\n    return True")}])
    assert followed == []


TICKET = """
class Ticket:
    def __init__(self, number):
        self._number = number

    def punch(self):
        pass
"""
TICKET_CHECKS = """
from autograder import check

@check("all", 1)
def test_distinct(student):
    "Two tickets differ."
    Ticket = student.use("box.Ticket")
    assert Ticket(1) != Ticket(1)

@check("all", 1)
def test_method(student):
    "It can be punched."
    assert hasattr(student.use("box.Ticket")(1), "punch")

@check("all", 2)
def test_kind(student):
    "It is no list."
    assert not isinstance(student.use("box.Ticket")(1), list)
"""


def test_what_a_check_learns_without_a_step_is_compared_too(tmp_path, followed):
    folder = kit.write(tmp_path / "assignments/box", {"assignment.toml": SETTINGS})
    kit.write(folder / "checks", {"test_box.py": TICKET_CHECKS})
    kit.write(tmp_path / "solutions/box", {"box.py": TICKET})
    works = {
        "test_distinct": TICKET + "    __eq__ = lambda self, other: True",
        "test_method": TICKET.replace("punch", "clip"),
        "test_kind": TICKET.replace("Ticket:", "Ticket(list):")
        + "    __eq__ = object.__eq__",
    }
    results = mark(load_assignment(folder), [{"box.py": w} for w in works.values()])
    failed = [o.check for result in results for o in result.outcomes if o.finding]
    assert failed == list(works)
    assert len(followed) == 6


def assert_same_without_it(assignment, works, monkeypatch, marks_only=False):
    quick = mark(assignment, works, marks_only)
    monkeypatch.setattr(QuickPass, "attempt", lambda *_: {})
    slow = mark(assignment, works, marks_only)
    assert list(map(repeatable, quick)) == list(map(repeatable, slow))


def repeatable(result):
    """Where a program that hangs is stopped varies from run to run."""
    if any(o.finding and o.finding.kind is Kind.LIMIT for o in result.outcomes):
        return [(outcome.check, outcome.score) for outcome in result.outcomes]
    return result


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", kit.ASSIGNMENTS)
def test_mistakes_get_the_results_of_running_every_check(name, followed, monkeypatch):
    assignment = kit.ASSIGNMENTS[name]
    mistakes = [m for m in read_mistakes(assignment)[0] if "never ends" not in m.says]
    works = [kit.reference(name) | {m.file: m.source} for m in mistakes[::8]]
    assert_same_without_it(assignment, works, monkeypatch)
    assert len(followed) > len(works)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", kit.ASSIGNMENTS)
def test_every_mutant_gets_the_results_of_running_every_check(name, monkeypatch):
    assignment = kit.ASSIGNMENTS[name]
    works = [kit.reference(name) | {m.change[0]: m.source} for m in mutants(assignment)]
    assert_same_without_it(assignment, works, monkeypatch, marks_only=True)
