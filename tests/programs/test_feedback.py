"""Misunderstandings and missing statements: where the feedback points, and what it says."""

import pytest
from containment_course import write
from kit import ASSIGNMENTS, grade, mark, reference
from web_kit import chromium

from autograder._authoring.aim import Aim, aim_of
from autograder._course.schema import load_assignment
from autograder._course.starters import starter_files
from autograder._diagnosis.causes import causes
from autograder._feedback.blocks.findings import heading
from autograder._feedback.class_report import by_mistake
from autograder._feedback.plain_text import finding_lines
from autograder._feedback.report_row import report_row
from autograder._feedback.submission_page import submission_page
from autograder._limits import Options
from autograder._pipeline.workers import mark_all
from autograder._records import Mark, Status, Submission

CHAIN = """import random


class Node:
    def __init__(self, data):
        self.data = data
        self.next = None


class Chain:
    def __init__(self):
        self.head = None
        self.tail = None

    def add(self, data):
        node = Node(data)
        if self.tail is None:
            self.head = node
        else:
            self.tail.next = node
        self.tail = node

    def take(self):
        node = self.head
        self.head = node.next
        if self.head is None:
            self.tail = None
        return node.data

    def contains(self, data):
        node = self.head
        while node is not None:
            if node.data == data:
                return True
            node = node.next
        return False


def roll():
    return random.randint(1, 600)


def total(numbers):
    result = 0
    for number in numbers:
        result += number
    return result
"""
TESTS = """import unittest
from unittest.mock import patch
import chain

def made(*items):
    c = chain.Chain()
    for item in items:
        c.add(item)
    return c

class Tests(unittest.TestCase):
    def test_contains(self):
        self.assertTrue(made(5, 6, 7).contains(6))

    def test_take(self):
        c = made(5, 6)
        self.assertEqual(c.take(), 5)
        self.assertEqual(c.take(), 6)

    def test_take_the_last(self):
        c = made(5)
        c.take()
        self.assertIsNone(c.tail)

    def test_roll(self):
        with patch("random.randint", return_value=777):
            self.assertEqual(chain.roll(), 777)

    def test_total(self):
        self.assertEqual(chain.total([2, 3]), 5)
"""
HIDDEN = """import unittest, chain
class Hidden(unittest.TestCase):
    def test_many(self):
        self.assertEqual(chain.total([4444] * 3), 13332)
"""
TAKE = CHAIN[CHAIN.index("    def take") : CHAIN.index("    def contains")]
STALE = "        if self.head is None:\n            self.tail = None\n"
# The edits; how well the first cause must aim; words that it has; words that it lacks.
ADOPTED = {
    "no_method": (
        [(TAKE, "")],
        Aim.FUNCTION,
        "no method or field called `take`",
        "Look through",
    ),
    "parameter": (
        [("take(self)", "take(self, at)")],
        Aim.LINE,
        "def must have",
        "ended",
    ),
    "drops": (
        [("        else:\n            self.tail.next = node\n", "")],
        Aim.FUNCTION,
        "Look through all of `add`",
        "small change",
    ),
    "stale": ([(STALE, "")], Aim.FUNCTION, "`take`", "enough"),
    "node": (
        [("return node.data", "return node")],
        Aim.LINE,
        "`c.take()` gave <Node object>, but the test expects 5.",
        "does not hold",
    ),
    "patch": (
        [("import random", "from random import randint"), ("random.r", "r")],
        Aim.LINE,
        "The tests replace `random.randint`",
        "small change",
    ),
    "unbound": ([("    result = 0\n", "")], Aim.FUNCTION, "`result` is read", "self."),
    # `result = 5` passes the only public test.
    "luck": (
        [("result += number", "so_far = result + number")],
        Aim.FUNCTION,
        "Look through all of `total`",
        "small change",
    ),
    "chatbot": (
        [("import random", "Sure! Here is the code:\n```python\nimport random")],
        Aim.LINE,
        "text from a chat",
        "colon",
    ),
}
SECRET = "        result += number\n        if number > 99:\n            {}[number]\n"


def edited(source, edits):
    for old, new in edits:
        assert old in source
        source = source.replace(old, new, 1)
    return source


def first_text(result):
    lines = finding_lines(causes(result)[0].finding, result.submission.files)
    return " ".join(" ".join(lines).split())


@pytest.fixture(scope="module")
def adopted(tmp_path_factory):
    root = tmp_path_factory.mktemp("adopted")
    files = {"s/chain.py": CHAIN, "t/test_chain.py": TESTS, "t/test_hidden.py": HIDDEN}
    write(root / "given", files)
    (course := root / "course").mkdir()
    given = "--solution", root / "given/s", "--tests", root / "given/t"
    run = grade("adopt", "chain", *given, cwd=course)
    assert run.returncode == 0, run.stdout + run.stderr
    works = {name: edited(CHAIN, row[0]) for name, row in ADOPTED.items()}
    works["secret"] = edited(CHAIN, [("        result += number\n", SECRET)])
    submissions = [Submission(n, "chain", {"chain.py": s}) for n, s in works.items()]
    assignment = load_assignment(course / "assignments/chain")
    results = mark_all(assignment, submissions, Options(), 1)
    return {result.submission.student: result for result in results}


@pytest.mark.parametrize("name", ADOPTED)
def test_an_adopted_test_gets_the_place_and_the_words(adopted, name):
    _, aim, has, lacks = ADOPTED[name]
    result, text = adopted[name], first_text(adopted[name])
    first, *later = (
        aim_of(cause.finding, {"chain.py": CHAIN}, result.submission.files)
        for cause in causes(result)
    )
    assert first is aim and Aim.MISLED not in later, text
    assert has in text and lacks not in text


def test_a_hidden_crash_gives_the_exceptions_name_and_the_line(adopted):
    text = first_text(adopted["secret"])
    assert "Your code raised KeyError." in text and "{}[number]" in text
    assert "4444" not in text


def test_different_faults_are_different_groups(adopted):
    rows = [report_row(adopted[name], name) for name in ADOPTED]
    groups = by_mistake(enumerate(rows))
    assert {group.size for group in groups} == {1}, groups


LIST, QUEUE, DECK = "linked_list.py", "linked_queue.py", "deck_of_cards.py"
WALK = (
    "size = 0\n        while self.head is not None:\n            size += 1\n"
    "            self.head = self.head.next\n        return size"
)
FRONT = "item = self.dequeue()\n        self.enqueue(item)\n        return item"
PILES = "[Queue() for _ in range(PILES)]"
# The file, the old and the new text, and words of the first cause.
BLACKJACK = {
    "link": (LIST, "        before.next = None\n", "", "still has a `next` link"),
    "walks": (LIST, "return self._size", WALK, "len changed the contents"),
    "no_node": (LIST, "= Node(item, self.head)", "= item", "add_to_head"),
    "size": (
        LIST,
        "        self._size -= 1\n        return item",
        "        return item",
        "`remove_from_head` left `_size` at 1.",
    ),
    "front": (QUEUE, "return self._items.head.data", FRONT, "front"),
    "strings": (DECK, 'Card(f"{rank}-{suit}", value)', 'f"{rank}-{suit}"', "__init__"),
    "piles": (DECK, PILES, "[Queue()] * 4", "does not make new objects"),
    "name": (DECK, "range(MOVES)", "range(moves)", "NameError"),
    "backwards": ("card.py", "self._face = face", "face = self._face", "backwards"),
    "setter": (
        "card.py",
        "        ### BEGIN SOLUTION\n        self._value = value\n",
        "        ### BEGIN SOLUTION\n        return value\n",
        "value",
    ),
    "copy": (
        "hand_of_cards.py",
        "enqueue(card)",
        "enqueue(Card(card.face, card.value, face_up))",
        "a copy of",
    ),
}


@pytest.fixture(scope="module")
def blackjack():
    works = {name: reference("blackjack", *row[:3]) for name, row in BLACKJACK.items()}
    stale = reference("blackjack", LIST, STALE, "")
    later = (QUEUE, DECK, "hand_of_cards.py")
    starters = starter_files(ASSIGNMENTS["blackjack"])
    works["early"] = stale | {name: starters[name] for name in later}
    return mark("blackjack", works)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", BLACKJACK)
def test_a_misunderstanding_is_found_in_its_own_function(blackjack, name):
    result, text = blackjack[name], first_text(blackjack[name])
    aims = [
        aim_of(cause.finding, reference("blackjack"), result.submission.files)
        for cause in causes(result)
    ]
    assert aims[0] in (Aim.LINE, Aim.FUNCTION) and Aim.MISLED not in aims, text
    assert BLACKJACK[name][3] in text and "lambda" not in text


@pytest.mark.exhaustive
def test_a_heading_leaves_out_marks_that_need_unwritten_code(blackjack):
    cause = causes(blackjack["early"])[0]
    assert cause.worth <= 3 and heading(cause, True)[1].endswith(" marks")


@pytest.mark.exhaustive
def test_the_stepper_opens_at_the_blamed_line_of_a_long_run(blackjack):
    diagnosis = causes(blackjack["piles"])[0].finding.diagnosis
    assert diagnosis.moments[diagnosis.opens_at].place == diagnosis.place
    assert "piles" in diagnosis.moments[diagnosis.opens_at + 1].boxes[0].changed


@pytest.mark.exhaustive
@pytest.mark.parametrize("size", [(375, 600), (1366, 657)])
def test_the_steppers_buttons_and_drawing_fit_together(blackjack, size):
    result = blackjack["link"]
    final = Mark("a", "blackjack", Status.GRADED, 100, score=result.score)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.set_content(submission_page(result, final, "student", "a"))
        changed = 0
        for _ in range(6):
            page.click(".stepper >> text=Next")
            box = page.locator(".stepper").bounding_box()
            assert box["y"] >= -1 and box["y"] + box["height"] <= size[1] + 1
            changed += page.locator(".stepper .changed:visible").count()
        assert changed


@pytest.mark.exhaustive
def test_two_faults_are_each_found_as_when_alone():
    right = reference("twenty_one")
    files = reference("twenty_one", "card.py", "return self._face", "return self._suit")
    files["twenty_one.py"] = edited(right["twenty_one.py"], [("total +=", "total =")])
    found = causes(mark("twenty_one", {"a": files})["a"])
    aims = {c.finding.place.file: aim_of(c.finding, right, files) for c in found[:2]}
    assert aims == {"card.py": Aim.LINE, "twenty_one.py": Aim.LINE}


TILL = """class Till:
    def __init__(self):
        self.stock = {}
        self.credit = 0
        self.sales = []

    def offer(self, name):
        self.stock[name] = 0

    def restock(self, name, count):
        self.stock[name] += count

    def insert(self, coin):
        self.credit += coin

    def buy(self, name):
        self.stock[name] -= 1
        self.credit -= 3
        self.sales.append(name)
        return self.refund()

    def refund(self):
        change = self.credit
        self.credit = 0
        return change

    def sold(self, name):
        count = 0
        for each in self.sales:
            if each == name:
                count += 1
        return count
"""
TILL_TESTS = """from till import Till

def bought():
    till = Till()
    till.offer("tea")
    till.restock("tea", 7)
    till.insert(20)
    assert till.buy("tea") == 17
    return till

def test_credit():
    till = bought()
    assert till.credit == 0

def test_sold():
    till = bought()
    assert (till.sold("tea"), till.sold("jam")) == (1, 0)
"""


@pytest.mark.exhaustive
def test_a_function_is_not_blamed_for_a_wrong_entry_in_its_table(tmp_path):
    solution = (
        'SIGNS = {10: "X", 40: "XL"}\n\ndef sign(number):\n    return SIGNS[number]\n'
    )
    test = 'from signs import sign\ndef test_it():\n    assert sign(40) == "XL"\n'
    write(tmp_path, {"s/signs.py": solution, "t/test_signs.py": test})
    (course := tmp_path / "course").mkdir()
    grade("adopt", "signs", "--solution", "../s", "--tests", "../t", cwd=course)
    work = Submission("a", "signs", {"signs.py": solution.replace("XL", "forty")})
    assignment = load_assignment(course / "assignments/signs")
    (text,) = map(first_text, mark_all(assignment, [work], Options(), 1))
    assert "relies on `SIGNS` on line 1" in text and "Look through" not in text


@pytest.mark.exhaustive
def test_a_field_that_one_method_forgot_is_not_blamed_on_another(tmp_path):
    write(tmp_path, {"s/till.py": TILL, "t/test_till.py": TILL_TESTS})
    (course := tmp_path / "course").mkdir()
    grade("adopt", "till", "--solution", "../s", "--tests", "../t", cwd=course)
    left_out = {
        "credit": "        self.credit = 0\n        return",
        "sales": "        self.sales.append(name)\n        return",
    }
    works = [
        Submission(name, "till", {"till.py": edited(TILL, [(old, "        return")])})
        for name, old in left_out.items()
    ]
    assignment = load_assignment(course / "assignments/till")
    credit, sales = map(first_text, mark_all(assignment, works, Options(), 1))
    assert "Look through all of `restock`" not in credit
    assert "`sold` reads `sales`, which still has its starting value" in sales
    assert "Look through" not in sales
