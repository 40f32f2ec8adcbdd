"""Part 2: Node."""

from autograder import check


@check(
    "node",
    2,
    at="Node.__init__",
    hint="A node keeps its item in the field data. Its next is None unless one is given.",
)
def test_lone_node(student):
    """A node holds an item."""
    Node = student.use("node.Node")
    node = Node("a")
    assert node.data == "a", "The node did not keep the item that it was given."
    assert node.next is None
    student.run("item = [1, 2]")
    is_same = student.run("Node(item).data is item")
    assert is_same, "The node keeps a copy of its item, not the item itself."


@check(
    "node",
    3,
    at="Node.__init__",
    hint="A node keeps the node that it is given in the field next, which can be changed.",
)
def test_linked_nodes(student):
    """A node links to the next one."""
    Node = student.use("node.Node")
    last = Node("b")
    first = Node("a", last)
    assert first.next is last, "The node did not keep the next that it was given."
    assert Node(data="c", next=first).next is first
    first.next = None
    assert first.next is None
