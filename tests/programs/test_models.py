"""Comparing with a model, on the checks of docs/write/models.md and a class with no links."""

import re

import pytest
from kit import ROOT, write

from autograder._authoring.build import build
from autograder._course.schema import load_assignment
from autograder._errors import UserError
from autograder._feedback.plain_text import finding_lines
from autograder._limits import Options
from autograder._pipeline.workers import mark_all
from autograder._records import Kind, Submission

PAGE = (ROOT / "docs/write/models.md").read_text("utf-8")
STACK = """
class Node:
    def __init__(self, data, next):
        self.data = data
        self.next = next
class Stack:
    def __init__(self):
        self.top = None
        self._size = 0
    def push(self, item):
        self.top = Node(item, self.top)
        self._size += 1
    def pop(self):
        if self.top is None: raise IndexError("empty")
        item = self.top.data
        self.top = self.top.next
        self._size -= 1
        return item
    def __len__(self):
        return self._size
"""
TREE = """
class Node:
    def __init__(self, key):
        self.key, self.left, self.right = key, None, None
def added(node, key):
    if node is None: return Node(key)
    if key < node.key: node.left = added(node.left, key)
    elif key > node.key: node.right = added(node.right, key)
    return node
def less(node, key):
    if node is None: raise KeyError(key)
    if key < node.key: node.left = less(node.left, key)
    elif key > node.key: node.right = less(node.right, key)
    elif not (node.left and node.right): return node.left or node.right
    else:
        node.key = keys(node.right)[0]
        node.right = less(node.right, node.key)
    return node
def keys(node):
    return [*keys(node.left), node.key, *keys(node.right)] if node else []
class Tree:
    root = None
    def insert(self, key):
        self.root = added(self.root, key)
    def remove(self, key):
        self.root = less(self.root, key)
    def contains(self, key):
        return key in keys(self.root)
    def in_order(self):
        return keys(self.root)
"""
BANK = """
class Account:
    def __init__(self, owner, balance):
        self.balance = balance
        self._log = []
    def deposit(self, amount):
        self.balance += amount
        self._log.append(amount)
    def withdraw(self, amount):
        if amount > self.balance: raise ValueError("too much")
        self.balance -= amount
        return self.balance
    def history(self):
        return list(self._log)
"""
FILES = {"stack.py": STACK, "tree.py": TREE, "bank.py": BANK}
MORE = '''
@check("tree", 0)
def test_shape(student):
    """It has the solution's shape."""
    operations = dict.fromkeys(["insert", "remove", "contains"], [4, 2, 6, 1, 3, 5, 7])
    student.like_solution("tree.Tree", operations, links=Links("root", ["left", "right"], "key"))

@check("bank", 10)
def test_account(student):
    """It keeps its balance."""
    account = student.use("bank.Account")("Bo", 5)
    student.like_solution(
        "bank.Account",
        {"deposit": [10, 0.1, 0.2], "withdraw": [110, 500]},
        made_with=("Ada", 100),
        looks=["{}.balance", "{}.history()"],
        when={"deposit": "{}.balance > 0"},
        ignore_results=["deposit"],
        depth=3,
        runs=2,
    )
    assert account.balance == 5
'''
RIGHT = {
    "an ignored result": ("append(amount)", "append(amount)\n        return self"),
    "a call that is left out": (
        "    self.balance +=",
        "    1 / self.balance; self.balance +=",
    ),
    "a subclass of the exception": (
        "raise IndexError",
        "raise type('E', (IndexError,), {})",
    ),
    "an iterator": ("return list(self._log)", "return iter(self._log)"),
    "a deque": ("list(self._log)", "__import__('collections').deque(self._log)"),
    "a Fraction": (
        "return self.balance",
        "return __import__('fractions').Fraction(self.balance)",
    ),
    "rounding": ("self.balance += amount", "self.balance += amount + 1e-13"),
    "a method that returns self": ("self._size += 1", "self._size += 1; return self"),
    "None for False": (
        "return key in keys(self.root)",
        "return key in keys(self.root) or None",
    ),
    "a debug print": ("self._size += 1", "self._size += 1; print('x' * 1000)"),
}
# An edit; then the check, its words, the method that it blames, and the number of calls.
WRONG = {
    "loses nodes": ("= self.top.next", "= None", "any_order", "wrong items", "pop", 3),
    "ring": ("self._size += 1", "self.top.next = self.top", "any_order", "links to itself", "push", 1),
    "no node": ("Node(item, self.top)", "item", "any_order", "is not a Node", "push", 1),
    "stale size": ("self._size -= 1", "pass", "any_order", "len(stack) is 1, not 0", "pop", 2),
    "wrong len": ("return self._size", "return 1", "any_order", "len(stack) is 1", "__len__", 1),
    "gives the node": ("self.top.data", "self.top", "any_order", "the node, not the item", "pop", 2),
    "no return": ("return item", "item", "any_order", "Is a return missing?", "pop", 2),
    "other exception": ("IndexError", "KeyError", "any_order", "should raise IndexError", "pop", 1),
    "hang": ("item = self.top.data", "while True: pass", "any_order", "still running", "pop", 4),
    "loses a branch": ("node.left or node.right", "node.left", "tree", "After remove", "remove", 3),
    "a key twice": ("elif key > node.key: node.right = added", "else: node.right = added", "tree", "After insert", "insert", 2),
    "a wrong deque": ("list(self._log)", "__import__('collections').deque(self._log[1:])", "account", "is [], not [10]", "history", 1),
    "a wrong Fraction": ("return self.balance", "return __import__('fractions').Fraction(1, 2)", "account", "wrong value", "withdraw", 2),
    "refuses": ("amount > self", "amount >= self", "account", "no reason to refuse", "withdraw", 2),
    "shared": ("self._log = []", "self._log = globals().setdefault('log', [])", "account", "share their contents", "__init__", 2),
    "meddles": ("return list(self._log)", "return [self._log.pop(0) for _ in [*self._log]]", "account", "history() changed the object", "history", 2),
}  # fmt: skip

OTHER_NAMES = {
    "link": (STACK, STACK.replace(".next", ".link")),
    "two links": (STACK, STACK.replace("self.next =", "self.up = self.link =").replace(".next", ".link")),
}  # fmt: skip
SILENCE = (
    "self._size = 0",
    "self._size = 0; caller = __import__('sys')._getframe(1).f_locals.get('self')\n"
    "        if caller: caller.watch = lambda *a, **k: []",
)


def make(folder, checks, parts=("stack", "tree", "bank")):
    settings = "".join(f'[parts.{p}]\npoints = 10\nfiles = ["{p}.py"]\n' for p in parts)
    write(folder / "assignments/a", {"assignment.toml": settings})
    write(folder / "assignments/a/checks", {"test_all.py": checks})
    write(folder / "assignments/a/stubs", {f"{p}.py": "" for p in parts})
    write(folder / "solutions/a", {f"{p}.py": FILES[f"{p}.py"] for p in parts})
    assignment = load_assignment(folder / "assignments/a")
    list(build([assignment], write=True))
    return assignment


def mark(assignment, edits):
    works = []
    for name, (old, new, *_) in edits.items():
        assert "".join(FILES.values()).count(old) == 1, name
        files = {file: text.replace(old, new) for file, text in FILES.items()}
        works.append(Submission(name, "a", files, marks_only=True))
    results = mark_all(assignment, works, Options(), 1)
    return {
        result.submission.student: {
            o.check.removeprefix("test_"): o.finding
            for o in result.outcomes
            if o.finding
        }
        for result in results
    }


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    checks = "".join(re.findall(r"(?s)```python\n(.*?)```", PAGE)) + MORE
    return mark(
        make(tmp_path_factory.mktemp("course"), checks),
        RIGHT | WRONG | OTHER_NAMES | {"silence": SILENCE},
    )


def calls(finding):
    return re.findall(
        r"\.(push|pop|insert|remove|contains|deposit|withdraw)\(", str(finding.session)
    )


def test_a_field_under_another_name_costs_little_or_is_named(findings):
    (finding,) = findings["link"].values()
    assert finding.kind is Kind.LAYOUT
    assert "should be called next is called link" in finding.summary
    assert (
        "a node has no field called next" in findings["two links"]["any_order"].summary
    )


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_program_passes(findings, name):
    assert findings[name] == {}


@pytest.mark.parametrize("name", WRONG)
def test_a_fault_is_named_and_placed_in_few_calls(findings, name):
    check, words, method, count = WRONG[name][2:]
    finding = findings[name][check]
    assert words in finding.summary
    assert (finding.place.function, len(calls(finding))) == (method, count)


def test_the_page_quotes_real_feedback(findings):
    lines = list(finding_lines(findings["loses nodes"]["any_order"], FILES))
    quoted = re.search(r"(?s)```text\n(.*?)\n```", PAGE)[1]
    assert all(part in "\n".join(lines) for part in quoted.split("\n...\n"))


def test_a_long_run_of_the_solutions_loses_its_idle_calls_and_draws_the_tree(findings):
    finding = findings["a key twice"]["shape"]
    assert "contains" not in calls(finding)
    assert "KeyError" not in str(finding.session)
    assert re.search(r"Yours is:\n  root -> \[\d\]\n    left -> ", finding.picture)


def test_a_program_that_silences_the_observer_fails(findings):
    assert findings["silence"]["any_order"].kind is Kind.WRONG


HEAP = """
class Empty(Exception): pass
class Heap:
    def __init__(self):
        self.items, self.money = [], 150
    def __iter__(self):
        return iter(self.items)
    def __contains__(self, item):
        return item in self.items
    def earn(self, amount):
        self.money = (self.money + amount) * 1.05
        return self.money
    def push(self, item):
        items, at = self.items, len(self.items)
        items.append(item)
        while at and items[at] < items[up := (at - 1) // 2]:
            items[at], items[up], at = items[up], items[at], up
    def pop(self):
        items, at = self.items, 0
        if not items: raise Empty
        items[0], items[-1] = items[-1], items[0]
        least = items.pop()
        while (down := 2 * at + 1) < len(items):
            down += down + 1 < len(items) and items[down + 1] < items[down]
            if items[at] <= items[down]: break
            items[at], items[down] = items[down], items[at]
            at = down
        return least
"""
HEAP_CHECKS = """
from autograder import check
@check("heap", 10)
def test_heap(student):
    "It is a heap."
    student.like_solution("heap.Heap", {"push": range(16), "pop": []})
    student.like_solution("heap.Heap", {"push": [1], "__contains__": [1, 2]}, runs=0)
    student.like_solution("heap.Heap", {"earn": [100, 50, 25, 30]})
"""


def test_what_counts_as_the_same_and_what_only_a_deep_fill_shows(tmp_path, monkeypatch):
    monkeypatch.setitem(FILES, "heap.py", HEAP)
    right = {
        "a sum in another order": ("amount) * 1.05", "amount) * 105 / 100"),
        "another parent": ("Empty(Exception)", "Empty(ValueError, IndexError)"),
        "in, by a loop": ("__contains__", "unused"),
    }
    wrong = {
        "a penny out": ("amount) * 1.05", "amount) * 1.05 + 0.01"),
        "another exception": ("raise Empty", "raise Exception"),
        "always left": ("at = down\n", "at = 2 * at + 1\n"),
    }
    found = mark(make(tmp_path, HEAP_CHECKS, ["heap"]), right | wrong)
    assert {name for name in found if found[name]} == set(wrong)
    assert "should raise Empty" in found["another exception"]["heap"].summary


def one_check(arguments):
    return (
        "from autograder import *\n@check('stack', 10)\ndef test_it(student):\n"
        f"    'It holds.'\n    student.like_solution('stack.Stack', {arguments})"
    )


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "arguments, words",
    [
        ("{'psuh': [1]}", "psuh always raises AttributeError"),
        ("{'push': [1]}, links=Links('head')", "should be called head is called top"),
        ("{'push': [1]}, links=Links('head', others=['top'])", "nodes cannot be read"),
        ("{'push': 1}", "give push a list of values"),
        ("{'push': [1]}, looks='len({})'", "looks is a list"),
        ("{'push': [1]}, looks=[len]", "with {} for the object"),
        ("{'push': [1]}, looks=['len({}']", "is not Python"),
        ("{'push': [1]}, looks=['str({})']", "says nothing"),
        ("{'push': [1]}, model=[]", "model is the class itself"),
        ("['push']", "give a class and methods"),
        ("{'push': [1], 'pop': []}, depth=11", "Lower depth"),
    ],
)
def test_a_check_that_would_check_nothing_stops_the_build(tmp_path, arguments, words):
    with pytest.raises(UserError, match=re.escape(words)):
        make(tmp_path, one_check(arguments), ["stack"])


@pytest.mark.exhaustive
@pytest.mark.parametrize("now", ["{'push': [2]}", "{'push': [1]}, looks=['len({})']"])
def test_a_stale_golden_stops_the_marking(tmp_path, now):
    assignment = make(tmp_path, one_check("{'push': [1]}"), ["stack"])
    write(assignment.checks, {"test_all.py": one_check(now)})
    with pytest.raises(UserError, match="Run: grade build a"):
        mark(assignment, {"right": RIGHT["a debug print"]})
