"""The line that a student is sent to, on plain checks that give it no help."""

import dataclasses
import json

import pytest
from containment_course import write

from autograder._course.schema import load_assignment
from autograder._diagnosis.causes import causes
from autograder._diagnosis.locating.locate import STRICT
from autograder._diagnosis.locating.reruns import Reruns
from autograder._feedback.plain_text import feedback_file
from autograder._feedback.submission_page import submission_page
from autograder._limits import Limits, Options
from autograder._pipeline.stored_result import StoredResult, to_json, upgraded
from autograder._records import Evidence, Mark, Status, Submission
from autograder._scoring.collection import with_scorer

pytestmark = pytest.mark.exhaustive

NODE = """class Node:
    def __init__(self, value):
        self.value = value
        self.next = None
"""
CHAIN = """import tools
from node import Node

SHOWN = 3


class Chain:
    def __init__(self):
        self.head = None
        self.tail = None
        self.size = 0

    def add(self, value):
        node = Node(value)
        if self.is_empty():
            self.head = node
        else:
            self.tail.next = node
        self.tail = node
        self.size += 1

    def remove_head(self):
        self.head = self.head.next
        if self.head is None:
            self.tail = None
        self.size -= 1

    def is_empty(self):
        return self.head is None

    def contains(self, value):
        node = self.head
        while node is not None:
            if node.value == value:
                return True
            node = node.next
        return False

    def label(self):
        return f"{self.size} of {tools.most()}"


def is_red(suit):
    return suit == "Hearts" or suit == "Diamonds"


def count_up():
    i = 0
    while i < SHOWN:
        print("Number", str(i))
        i += 1
"""
CHECKS = '''
from autograder import check

def chain_of(student, *values):
    x = student.use("chain.Chain")()
    for value in values:
        x.add(value)
    return x

@check("node", 1)
def test_node(student):
    """A node holds a value."""
    assert student.use("node.Node")(1).value == 1

@check("chain", 2)
def test_add(student):
    """add links a node."""
    x = chain_of(student, 1, 2)
    assert x.head.next is x.tail
    assert x.size == 2

@check("chain", 2)
def test_remove(student):
    """remove_head can empty it."""
    x = chain_of(student, 1)
    x.remove_head()
    assert x.tail is None
    assert x.head is None

@check("chain", 2)
def test_contains(student):
    """contains finds a value."""
    x = chain_of(student, 2, 3)
    assert x.contains(3)
    assert not x.contains(4)

@check("chain", 1)
def test_label(student):
    """label counts."""
    assert chain_of(student, 1, 2).label() == "2 of 9"

@check("chain", 1)
def test_red(student):
    """Two suits are red."""
    is_red = student.use("chain.is_red")
    assert [is_red(s) for s in ("Hearts", "Diamonds", "Clubs")] == [True, True, False]

@check("chain", 1)
def test_count(student):
    """It counts."""
    student.use("chain.count_up")()
    student.compare(student.printed, "Number 0\\nNumber 1\\nNumber 2\\n")
'''
HIDDEN = '''
from autograder import check

@check("chain", 1)
def test_unseen(student):
    """It holds anything."""
    x = student.use("chain.Chain")()
    x.add("swordfish")
    assert x.contains("swordfish")
'''
SETTINGS = """provided = ["tools.py"]
[parts.node]
points = 1
files = ["node.py"]
[parts.chain]
points = 10
files = ["chain.py"]
needs = ["node"]
"""
EMPTY = "    def is_empty(self):\n        return self.head is None\n"
STALE = "        if self.head is None:\n            self.tail = None\n"
# The old text, the new with the line to fix marked by @, and words of the first cause.
FAULTS = {
    "constant": ("SHOWN = 3", "SHOWN = 4@", "A small change on this line is enough"),
    "operator": ("i < SHOWN:", "i <= SHOWN:@", "A small change"),
    "bare_assert": ("return True", "return False@", "chain.contains(3) gave False."),
    "brackets": ("self.is_empty():", "self.is_empty:@", "never called"),
    "dedented": (
        EMPTY + "\n    def contains",
        "    def contains",
        "outside its class",
    ),
    "nested": (
        EMPTY,
        "        def is_empty(self):@\n            return self.head is None\n",
        "sits inside `remove_head`",
    ),
    "local": ("self.size = 0", "size = 0@", "Without `self.`"),
    "plus": ("self.size += 1", "self.size =+ 1@", "`=+` is not `+=`"),
    "plus_by_black": ("self.size += 1", "self.size = +1@", "`=+` is not `+=`"),
    "compared": (
        "    self.tail = None\n        self.size -",
        "    self.tail == None@\n        self.size -",
        "compares",
    ),
    "outside_loop": ("        i += 1", "    i += 1@", "outside the loop"),
    "no_f": (
        'f"{self.size} of {tools.most()}"',
        '"{self.size} of {tools.most()}"@',
        "no `f`",
    ),
    "half": ('or suit == "Diamonds"', 'or "Diamonds"@', "a test of its own"),
    "shadow": ("    i = 0\n", "    i = 0\n    str = []@\n", "hides Python's own `str`"),
    "field_called": ("tail.next = node", "tail.next(node)@", "a field, not a method"),
    "return_print": (
        'return f"{self.size} of {tools.most()}"',
        'return print(f"{self.size} of {tools.most()}")@',
        "prints and returns None",
    ),
    "stub": (
        "size += 1\n",
        "size += 1\n        raise NotImplementedError@\n",
        "Delete it",
    ),
    "parameter": ("contains(self, value):", "contains(self):@", "parameter missing"),
    "no_self": ("contains(self, value):", "contains(value):@", "must be self"),
    "module": ('tools.most()}"', 'most()}"@', "Did you mean tools.most?"),
    "offers": (
        "self.tail.next = node",
        "self.tail.append(node)@",
        "It has next and value",
    ),
    "private": ("self.value = value", "self._value = value@", "must be exactly value"),
    "import_class": ("from node import Node", "import Node@", "from node import Node"),
    "two_nodes": (
        "self.tail = node",
        "self.tail = Node(value)@",
        "makes a second `Node`",
    ),
    "stale": (
        "(self):\n        self.head = self.head.next\n" + STALE,
        "(self):@\n        self.head = self.head.next\n",
        "After chain.remove_head(), chain.tail",
    ),
    "not_theirs": (
        "from node import Node",
        "from xml.dom import Node@",
        "Python's own `Node`",
    ),
    "after_return": (
        "            node = node.next",
        "                node = node.next@",
        "never runs",
    ),
    "merge": ("SHOWN = 3", "=======@\nSHOWN = 3", "merge"),
    "orphan": ("        else:\n", "        size = 1\n        else:@\n", "has no `if`"),
    "empty_else": (
        "else:\n            self.tail.next = node\n",
        "else:@\n",
        "nothing indented",
    ),
    "quotes": ("    i = 0\n", '    """Count.@\n    i = 0\n', "no partner"),
    "colon": (
        "i < SHOWN:",
        "i < SHOWN@",
        "|     while i < SHOWN\n       |                    ^",
    ),
}
AT_THE_END = "\n\ndef is_empty(self):@\n    return self.head is None\n"


def planted(old, new, extra=""):
    files = {"node.py": NODE, "chain.py": CHAIN + extra}
    file = "node.py" if old in NODE else "chain.py"
    assert old in files[file]
    marked = files[file].replace(old, new, 1)
    line = marked[: marked.find("@")].count("\n") + 1
    return files | {file: marked.replace("@", "")}, (file, line)


CASES = {
    name: planted(old, new, AT_THE_END * (name == "dedented"))
    for name, (old, new, _) in FAULTS.items()
}
WORKS = {name: files for name, (files, _) in CASES.items()} | {
    "right": planted("SHOWN", "SHOWN")[0],
    "dropped": planted("        else:\n            self.tail.next = node\n", "")[0],
    "circle": planted("class Node:", "from chain import Chain\nclass Node:")[0],
    "floods": planted(
        '    print("Number", str(i))\n', "    while True:\n            print(i)\n"
    )[0],
    "markup": planted("return True", "return print('</script><b>')")[0],
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Each work's result; then, for a few, without diagnosis, and with a broken one."""
    folder = tmp_path_factory.mktemp("course")
    own = {"assignment.toml": SETTINGS, "checks/test_all.py": CHECKS}
    write(folder / "assignments/chain", own | {"checks/hidden/test_more.py": HIDDEN})
    tools = {"tools.py": "def most():\n    return 9\n"}
    write(folder / "solutions/chain", WORKS["right"] | tools)

    def mark(scorer):
        def some(names, **how):
            return {
                n: scorer.mark(Submission(n, "chain", WORKS[n], **how)) for n in names
            }

        scorer.record(public=False)
        few = ["constant", "brackets", "stale", "outside_loop"]
        results = {
            "all": some(WORKS),
            "again": some(few),
            "bare": some(few, marks_only=True),
        }
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Reruns, "trace", lambda *_, **__: 1 / 0)
            patch.delenv(STRICT)
            return results | {"broken": some(few)}

    assignment = load_assignment(folder / "assignments/chain")
    return with_scorer(assignment, Options(Limits(output_kb=16)), mark)


def mark_of(result):
    return Mark("a", "chain", Status.GRADED, 11, score=result.score)


def text_of(result, reader="student"):
    return feedback_file(result, mark_of(result), reader)


def test_a_flood_is_put_down_to_the_loop_that_never_ended(runs):
    assert "|         while True:" in text_of(runs["all"]["floods"])


@pytest.mark.parametrize("name", FAULTS)
def test_the_first_line_named_is_the_line_to_fix(runs, name):
    result = runs["all"][name]
    place, text = causes(result)[0].finding.place, text_of(result)
    assert (place.file, place.line) == CASES[name][1], text
    words = FAULTS[name][2]
    assert words in text.split("== Then")[0].replace(
        "\n", "\n" if "\n" in words else " "
    )
    assert "--" not in text  # no option of grade's


def test_one_fault_is_one_cause_and_its_heading_has_the_marks(runs):
    [cause] = causes(runs["all"]["plus"])
    assert cause.finding.diagnosis.mends == ("test_add", "test_label")
    assert "Fix this first (2 checks, 3 marks)" in text_of(runs["all"]["plus"])
    assert runs["all"]["plus"].score == 11 - 3


def test_a_method_is_not_blamed_for_what_another_dropped(runs):
    cause, *others = causes(runs["all"]["dropped"])
    assert not others, text_of(runs["all"]["dropped"])
    assert [o.check for o in cause.outcomes] == ["test_add", "test_contains"]
    assert cause.finding.place.function == "add"


def undiagnosed(result):
    outcomes = tuple(
        dataclasses.replace(
            o, finding=o.finding and dataclasses.replace(o.finding, diagnosis=None)
        )
        for o in result.outcomes
    )
    return dataclasses.replace(
        result, outcomes=outcomes, submission=None, diagnosis_error=""
    )


@pytest.mark.parametrize("how", ["bare", "broken"])
def test_marks_and_holds_do_not_depend_on_diagnosis(runs, how):
    for name, other in runs[how].items():
        result = runs["all"][name]
        assert causes(result)[0].finding.diagnosis
        assert undiagnosed(other) == undiagnosed(result)
        assert ("ZeroDivisionError" in other.diagnosis_error) == (how == "broken")


def test_diagnosis_is_repeatable_and_is_stored_whole(runs):
    for name, again in runs["again"].items():
        assert again == runs["all"][name]
        stored = StoredResult(2, "", again)
        assert upgraded(json.loads(to_json(stored))) == stored


def test_only_staff_see_the_edit_and_nothing_hidden_is_traced(runs):
    result = runs["all"]["constant"]
    assert causes(result)[0].finding.diagnosis.evidence is Evidence.EDIT
    for reader in ("student", "revealed", "staff"):
        page = submission_page(result, mark_of(result), reader, "a")
        assert ("SHOWN = 3" in page + text_of(result, reader)) == (reader == "staff")
    for result in runs["all"].values():
        assert not any(
            o.hidden and o.finding and o.finding.diagnosis for o in result.outcomes
        )
        assert "swordfish" not in repr([cause.finding for cause in causes(result)])


def test_the_stepper_opens_at_the_line_and_draws_the_links(runs):
    result = runs["all"]["two_nodes"]
    diagnosis = causes(result)[0].finding.diagnosis
    moment = diagnosis.moments[diagnosis.opens_at]
    assert moment.place == diagnosis.place
    chain = moment.boxes[dict(moment.boxes[0].rows)["self"]]
    head, tail = (dict(chain.rows)[name] for name in ("head", "tail"))
    assert head != tail
    assert moment.boxes[head].title == moment.boxes[tail].title == "Node"
    page = submission_page(result, mark_of(result), "student", "a")
    assert page.count("<details open><summary>Step") == 1
    assert "`" not in page


def test_what_a_program_prints_stays_text_in_the_stepper(runs):
    result = runs["all"]["markup"]
    page = submission_page(result, mark_of(result), "student", "a")
    assert "Printed so far<pre>&lt;/script&gt;&lt;b&gt;" in page
    assert page.count("</script>") == 1


def test_a_circular_import_names_both_files(runs):
    [note] = runs["all"]["circle"].notes
    assert "node.py and chain.py import each other" in note
