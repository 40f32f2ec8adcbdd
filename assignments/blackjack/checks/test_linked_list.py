"""Part 3: LinkedList."""

import containers
from model import agree
from structure import require_kept_in

from autograder import check

LIST = "linked_list.LinkedList"
ADDS = ["add_to_head", "add_to_tail"]
ALL = [*ADDS, "remove_from_head", "remove_from_tail"]
REMOVES = (
    "returns the {} item and unlinks its node. On an empty list it raises IndexError."
)


@check(
    "list",
    1,
    at="LinkedList.__init__",
    cap=0.5,
    hint="Keep the items in a chain of Nodes only, not in a Python list or deque.",
)
def test_list_is_made_of_nodes(student):
    """The list is a chain of Nodes."""
    items = student.use(LIST)()
    items.add_to_head("first item")
    with student.aside():
        items.add_to_tail("second item")
    require_kept_in(student, items, "node.Node", only=True)


@check(
    "list",
    1,
    at="LinkedList.__init__",
    hint="A new list's head and tail are both None.",
)
def test_new_list(student):
    """A new list is empty."""
    items = student.use(LIST)()
    assert items.head is None
    assert items.tail is None


@check(
    "list",
    2,
    at="add_to_head",
    hint="add_to_head links a new node before the head. In an empty list it is the tail too.",
)
def test_add_to_head(student):
    """add_to_head puts an item first."""
    agree(student, LIST, ["add_to_head"], "chain")


@check(
    "list",
    2,
    at="add_to_tail",
    hint="add_to_tail links a new node after the tail. In an empty list it is the head too.",
)
def test_add_to_tail(student):
    """add_to_tail puts an item last."""
    agree(student, LIST, ["add_to_tail"], "chain")


@check(
    "list", 3, at="remove_from_head", hint="remove_from_head " + REMOVES.format("first")
)
def test_remove_from_head(student):
    """remove_from_head takes out the first item."""
    agree(student, LIST, ["add_to_tail", "remove_from_head"], "chain")


@check(
    "list",
    3,
    at="remove_from_tail",
    hint="remove_from_tail "
    + REMOVES.format("last")
    + " A list of one item has no node before the last.",
)
def test_remove_from_tail(student):
    """remove_from_tail takes out the last item."""
    agree(student, LIST, ["add_to_head", "remove_from_tail"], "chain")


@check(
    "list",
    1,
    at="is_empty",
    hint="is_empty returns True exactly when the list has no items.",
)
def test_list_is_empty(student):
    """is_empty tells whether the list has items."""
    assert student.use(LIST)().is_empty() is True
    agree(student, LIST, ALL, "is_empty")


@check(
    "list",
    2,
    at="__len__",
    hint="len gives the number of items: one more after each add, one fewer after each removal, the same after a refused one.",
)
def test_list_length(student):
    """len counts the list's items."""
    assert len(student.use(LIST)()) == 0
    for remove in ALL[2:]:
        agree(student, LIST, [*ADDS, remove], "len")


@check("list", 2, at="__iter__", hint=containers.LOOPS)
def test_list_loops(student):
    """A loop gives the list's items, and two can run at once."""
    agree(student, LIST, ADDS, "items")
    student.restart()
    containers.loop_twice(student, LIST, "add_to_tail")


@check("list", 1, at="LinkedList.__init__", hint=containers.SEPARATE)
def test_lists_are_separate(student):
    """Each list has its own items."""
    containers.are_separate(student, LIST, "add_to_tail")


@check("list", 1, hint=containers.ANY_ITEMS)
def test_list_holds_anything(student):
    """A list holds any items, and any number of them."""
    containers.hold_anything(student, LIST, "add_to_tail", "remove_from_head")


@check(
    "list", 1, hint="Every method leaves head, tail and the links ready for any other."
)
def test_list_in_any_order(student):
    """The list's methods work in any order."""
    agree(student, LIST, ALL, "chain", "items")
