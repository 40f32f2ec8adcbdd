"""Part 4: Queue."""

import containers
from model import Model
from structure import require_kept_in

from autograder import check

QUEUE = "linked_queue.Queue"
BOTH = ["enqueue", "dequeue"]


@check(
    "queue",
    1,
    at="Queue.__init__",
    cap=0.5,
    hint="Keep the items in one of your LinkedLists.",
)
def test_queue_uses_a_linked_list(student):
    """The queue is kept in a LinkedList."""
    queue = student.use(QUEUE)()
    queue.enqueue("first item")
    queue.enqueue("second item")
    require_kept_in(student, queue, "linked_list.LinkedList", only=True)


@check(
    "queue",
    2,
    hint="A queue is first in, first out: dequeue returns the item that has waited longest.",
)
def test_first_in_first_out(student):
    """dequeue returns the items in the order they were enqueued."""
    Model(student, QUEUE, BOTH, ["result"]).compare()


@check(
    "queue",
    2,
    at="front",
    hint="front returns the item that has waited longest, and leaves it there.",
)
def test_front(student):
    """front shows the next item without removing it."""
    queue = student.use(QUEUE)()
    queue.enqueue(10)
    queue.enqueue(20)
    if queue.front() == 10:
        assert queue.front() == 10, "front removed the item that it returned."
    Model(student, QUEUE, ["enqueue", "front"], ["result"]).compare()


@check("queue", 1, hint=containers.REFUSES)
def test_empty_queue_refuses(student):
    """An empty queue raises IndexError."""
    Model(student, QUEUE, ["dequeue", "front"], ["result"], keep=-1).compare()


@check(
    "queue",
    1,
    hint="len gives the number of items waiting, and is_empty returns True when there are none.",
)
def test_queue_length(student):
    """len and is_empty follow the queue."""
    assert student.use(QUEUE)().is_empty() is True
    Model(student, QUEUE, BOTH, ["__len__", "is_empty"], keep=-1).compare()


@check("queue", 1, at="__iter__", hint=containers.LOOPS)
def test_queue_loops(student):
    """A loop gives the queue's items from the front, and two can run at once."""
    containers.loop_well(student, QUEUE, BOTH)


@check("queue", 1, at="Queue.__init__", hint=containers.SEPARATE)
def test_queues_are_separate(student):
    """Each queue has its own items."""
    containers.are_separate(student, QUEUE, "enqueue")


@check("queue", 1, hint=containers.ANY_ITEMS)
def test_queue_holds_anything(student):
    """A queue holds any items, and any number of them."""
    containers.hold_anything(student, QUEUE, ["enqueue", "front", "dequeue"])
