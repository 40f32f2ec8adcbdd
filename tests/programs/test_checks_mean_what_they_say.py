"""A check behaves as the same test would under plain pytest, or is refused at build time."""

import re

import pytest
from containment_course import failures, mark, write

from autograder._authoring.build import build
from autograder._course.schema import load_assignment
from autograder._errors import UserError
from autograder._limits import Limits
from autograder._records import Kind

KIT = """import sys
from collections import Counter

class Empty(LookupError):
    def __init__(self, size):
        super().__init__("nothing there")
        self.size = size

class Node:
    def __init__(self, data, next):
        self.data, self.next = data, next

class Stack:
    def __init__(self):
        self.top, self._log = None, []
    def push(self, item):
        self.top = Node(item, self.top)
        self._log.append(item)
    def pop(self):
        if not self.top:
            raise Empty(0)
        item, self.top = self.top.data, self.top.next
        return item
    def log(self):
        return list(self._log)

class Money:
    def __init__(self, n):
        self.n = n
    def __add__(self, other):
        return Money(self.n + other.n)
    def __eq__(self, other):
        return self.n == other.n

def median(xs):
    return sorted(xs)[len(xs) // 2]

def double(xs):
    xs[:] = [2 * x for x in xs]
    return xs

def each(function, xs):
    return [function(x) for x in xs]

def tally(text):
    return dict(Counter(text))

def leave():
    sys.exit(3)

def first_word():
    ### BEGIN SOLUTION
    return open("data/words.txt").read().split()[0]
    ### END SOLUTION
"""
TIP = """import sys
### BEGIN SOLUTION
if sys.argv[1:]:
    open("copy.txt", "w").write(open(sys.argv[1]).read().upper())
    sys.exit(2)
while not (text := input("Amount? ")).isdigit():
    pass
print("Tip:", round(int(text) * 0.7, 2))
### END SOLUTION
"""
BODIES = {
    "arguments": "xs = [3, 1, 2]\nassert kit.median(xs) == 2\nassert xs == [3, 1, 2]",
    "in_place": "xs = [1, 2]\nassert kit.double(xs) is xs\nassert xs == [2, 4]",
    "copies": "s = kit.Stack()\ns.push(1)\ns.log().append(2)\nassert s.log() == [1]",
    "exception": 'with pytest.raises(kit.Empty, match="^nothing") as caught:\n'
    "    kit.Stack().pop()\nassert caught.value.size == 0\n"
    "assert isinstance(caught.value, LookupError)",
    "exit": "with pytest.raises(SystemExit) as caught:\n    kit.leave()\n"
    "assert caught.value.code == 3",
    "lambdas": "n, seen = 10, []\n"
    "assert kit.each(lambda x: x + n, [1]) + kit.each(str, [1]) == [11, '1']\n"
    "def note(x):\n    seen.append(x)\nkit.each(note, [5])\nkit.each(seen.append, [6])\n"
    "assert seen == [5, 6]",
    "isinstance": "assert isinstance(kit.Stack(), kit.Stack)\n"
    "assert not isinstance(kit.Money(1), kit.Stack)",
    "operators": "assert kit.Money(1) + kit.Money(2) == kit.Money(3)",
    "containers": "assert kit.tally('aa') == {'a': 2}\nassert isinstance(kit.tally(''), dict)",
    "skip": "pytest.skip('not this year')",
    "provided": "assert kit.first_word() == 'ace'",
    "same_node": "s = kit.Stack()\ns.push(1)\ns.push(2)\n"
    "assert s.top.data == 2\nassert s.top.next.data == 1",
    "orders": 'student.like_solution("kit.Stack", {"push": [1, 2, 3], "pop": []}, '
    'looks=["{}.log()"], links=["top", "next", "data"])',
    "prompt": "student.script('tip.py', answers=[3]).matches(tolerance=0.001).exits(0)",
    "chain": "student.script('tip.py', answers=['x']).asks_again()\n"
    "student.script('tip.py', answers=[10]).prints('Tip: 7', tolerance=0.01)",
    "files": "run = student.script('tip.py', 'a.txt', files={'a.txt': 'hi'}).exits(2)\n"
    "assert run.file('copy.txt') == 'HI'",
}
# An edit, and the only checks that it should fail.
EDITS = {
    "sorts_in_place": ("return sorted(xs)[", "xs.sort()\n    return xs[", "arguments"),
    "doubles_a_copy": ("xs[:] =", "xs =", "in_place"),
    "shares_its_list": ("list(self._log)", "self._log", "copies"),
    "other_exception": ("raise Empty(0)", "raise LookupError('nothing')", "exception"),
    "other_status": ("exit(3)", "exit(1)", "exit"),
    "skips_calls": (
        "for x in xs]\n\ndef t",
        "for x in xs if x < 5]\n\ndef t",
        "lambdas",
    ),
    "wrong_sum": ("self.n + other.n", "self.n", "operators"),
    "counter": ("dict(Counter(text))", "Counter(text)", ""),
    "loses_nodes": ("self.top.data, self.top.next", "self.top.data, None", "orders"),
    "circle": (
        "self._log.append",
        "self.top.next = self.top\n        self._log.append",
        "same_node orders",
    ),
    "digits": ("round(int(text) * 0.7, 2)", "int(text) * 0.7", ""),
    "own_prompt": ("Amount? ", "How much was it? ", "prompt"),
    "prompt_above": ('input("Amount? ")', 'print("Bill:") or input()', "prompt"),
    "wrong_tip": ("0.7", "0.75", "prompt chain"),
    "no_file": ('"copy.txt"', '"other.txt"', "files"),
}


def make(folder, bodies, settings="", kit=KIT):
    checks = "import pytest\nfrom autograder import check\n"
    for name, body in bodies.items():
        use = "" if "script" in body else "kit = student.use('kit')\n"
        lines = re.sub("(?m)^", "    ", f'"""It holds."""\n{use}{body}')
        checks += f'@check("all", 10)\ndef test_{name}(student):\n{lines}\n'
    files = ["kit.py", "tip.py"] if "tip.py" in checks else ["kit.py"]
    parts = f"[parts.all]\npoints = {10 * len(bodies)}\nfiles = {files}"
    files = {
        "assignments/a/assignment.toml": f'provided = ["data/words.txt"]\n{settings}\n{parts}',
        "assignments/a/checks/test_all.py": checks,
        "solutions/a/kit.py": kit,
        "solutions/a/tip.py": TIP,
        "solutions/a/data/words.txt": "ace two",
    }
    write(folder, files)
    assignment = load_assignment(folder / "assignments/a")
    list(build([assignment], write=True))
    return assignment


def edited(old="", new=""):
    assert not old or (KIT + TIP).count(old) == 1
    return {"kit.py": KIT.replace(old, new), "tip.py": TIP.replace(old, new)}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    assignment = make(tmp_path_factory.mktemp("course"), BODIES)
    works = {name: edited(old, new) for name, (old, new, _) in EDITS.items()}
    return mark(assignment, works | {"right": edited()}, limits=Limits())


def test_the_solution_gets_full_marks_with_no_note(marked):
    result = marked["right"]
    assert (result.score, result.notes, result.review) == (result.max_score, (), ())


@pytest.mark.parametrize("name", EDITS)
def test_a_fault_fails_the_checks_that_plain_pytest_would_fail(marked, name):
    found = failures(marked[name])
    assert set(found) == {f"test_{check}" for check in EDITS[name][2].split()}
    assert not marked[name].review


@pytest.mark.parametrize("name", ["own_prompt", "prompt_above"])
def test_a_prompt_in_other_words_is_only_wording(marked, name):
    assert failures(marked[name])["test_prompt"].kind is Kind.WORDING


def test_a_changed_argument_is_shown_by_name(marked):
    session = failures(marked["sorts_in_place"])["test_arguments"].session
    assert session[1:3] == (">>> list_1 = [3, 1, 2]", ">>> kit.median(list_1)")


def test_two_fields_that_are_one_node_are_each_read_in_the_replay(marked):
    session = failures(marked["circle"])["test_same_node"].session
    assert ">>> node = node.next" in session


def test_the_shortest_failing_order_is_shown_with_its_nodes(marked):
    finding = failures(marked["loses_nodes"])["test_orders"]
    calls = [line for line in finding.session if line.startswith(">>> stack.")]
    assert calls == [">>> stack.push(1)", ">>> stack.push(2)", ">>> stack.pop()"]
    assert "top -> [1] -> None\nYours is:\n  top -> None" in finding.picture


@pytest.mark.parametrize(
    "body, kit, words",
    [
        ("assert kit.Money(1) != 1", KIT, "student.run"),
        ("kit.each(object(), [])", KIT, "probes.py"),
        ("n = 0\ndef f(x):\n    nonlocal n\nkit.each(f, [])", KIT, "append to a list"),
        ("student.replay(kit.first_word)", KIT + "1 / 0\n", "ZeroDivisionError"),
    ],
    ids=["eq", "object", "nonlocal", "crash"],
)
def test_what_cannot_work_stops_the_build(tmp_path, body, kit, words):
    with pytest.raises(UserError, match=words):
        make(tmp_path, {"one": body}, kit=kit)


def test_forbidden_names_fail_the_part_unless_the_student_defined_them(tmp_path):
    bodies = {"one": "assert kit.median([1]) == 1"}
    assignment = make(tmp_path, bodies, 'forbidden = ["sort", "heapq"]')
    works = {
        "method": edited("return sorted(xs)[", "xs.sort()\n    return xs["),
        "module": edited(
            "from collections", "from heapq import merge\nfrom collections"
        ),
        "own": edited(
            "def leave():", "def sort(): 'not xs.sort()'\ndef leave():\n    sort()"
        ),
    }
    results = mark(assignment, works, limits=Limits())
    assert {n: r.score for n, r in results.items()} == {
        "method": 0,
        "module": 0,
        "own": 10,
    }
    assert "does not allow sort" in failures(results["method"])["test_one"].summary


@pytest.mark.exhaustive
def test_an_allowed_package_is_importable_and_its_neighbours_are_not(tmp_path):
    pytest.importorskip("numpy")
    kit = "import numpy\n" + KIT.replace("sorted(xs)[len(xs) // 2]", "numpy.median(xs)")
    bodies = {"one": "assert kit.median([1, 2, 9]) == 2"}
    assignment = make(tmp_path, bodies, 'packages = ["numpy"]', kit)
    beside = "open(numpy.__path__[0] + '/../pytest/__init__.py')"
    works = {
        "right": edited() | {"kit.py": kit},
        "int64": edited()
        | {"kit.py": kit.replace("numpy.median(xs)", "numpy.sort(xs)[1]")},
        "other": edited() | {"kit.py": kit + "import click\n"},
        "reads": edited() | {"kit.py": kit.replace("numpy.median(xs)", beside)},
    }
    results = mark(assignment, works, limits=Limits())
    assert (results["right"].score, results["right"].review) == (10, ())
    assert results["int64"].score == 10
    assert "package that the grader does not have" in results["other"].review[0]
    assert "outside its own folder" in results["reads"].review[0]
