"""What is true of both the list and the queue."""

from functools import partial

from model import ADDS, IS_EMPTY, LENGTH, LIST, LOOP, like_model

SEPARATE = "Each object has its own contents, made in __init__: not in the class body, nor as a default argument."
ANY_ITEMS = "Any value can be an item, even None, 0 or one that is already there, and there is no limit to their number."
LOOPS = (
    "A loop gives the items in order and changes nothing, so two loops can run at once."
)
REFUSES = "Taking or reading from an empty list or queue does `raise IndexError(...)`, and changes nothing."

_MANY = 200  # more than any likely cap
_TOO_DEEP = 1100  # more than Python lets a method call itself


def are_separate(student, kind, add):
    cls = student.use(kind)
    first = cls()
    getattr(first, add)(10)
    second = cls()
    getattr(second, add)(20)
    if 10 in [item for item in second] or 20 in [item for item in first]:
        student.fail("Two objects share their contents.")
    size = None
    with student.aside():  # a len that raises has its own check
        size = len(first)
    if size is not None:
        if len(first) != size:
            rule = "len only looks: it leaves every item where it is."
            student.fail("len changed the contents.", rule=rule, at="__len__")
        getattr(second, add)(30)
        assert len(first) == size, "Adding to one object changed another's length."


def hold_anything(student, kind, methods):
    """The first method adds, and the last takes away."""
    looks, links = (LOOP, LENGTH, IS_EMPTY), kind == LIST
    # Ordinary items go first, through empty and its refusals.
    for items in (None, [7], [0, None, ""]):
        like_model(
            student, kind, methods, *looks, results=True, links=links, items=items
        )
    subject = _filled(student, kind, methods[0], _MANY)
    getattr(subject, methods[-1])()
    if (left := student.run("sum(1 for item in {})", subject)) < _MANY - 1:
        summary = f"{_MANY} items went in and one came out, but only {left} are left."
        student.fail(summary, at=methods[0])
    # A list that is long enough for proof can be slow to make, so first find a suspect.
    uses = {name: f"{{}}.{name}({'0' if name in ADDS else ''})" for name in methods}
    uses |= {"__len__": LENGTH, "__iter__": "sum(1 for item in {})"}
    if student.use("probes").recurses(subject, list(uses.values()), _MANY):
        name = methods[0]
        try:
            subject = _filled(student, kind, name, _TOO_DEEP)
            for name in uses:
                student.run(uses[name], subject)
        except RecursionError:
            student.fail(
                f"With {_TOO_DEEP} items, {name} raises RecursionError: it goes one call deeper for each node.",
                rule="There is no limit to the number of items, so walk the nodes with a loop.",
                at=name,
            )


def _filled(student, kind, add, count):
    student.restart()
    subject = student.use(kind)()
    student.use("probes").hush()
    student.run(f"added = [{{}}.{add}(number) for number in range({count})]", subject)
    return subject


def two_items(student, kind, add):
    student.restart()
    subject = student.use(kind)()
    for item in (10, 20):
        getattr(subject, add)(item)
    return subject


def loop_well(student, kind, methods):
    """The first method adds at the back."""
    new = partial(two_items, student, kind, methods[0])
    if student.run(LOOP, subject := new()) == [10, 20]:
        rule = " It must not move head or tail." if kind == LIST else ""
        again = student.run(LOOP, subject)
        assert again == [10, 20], f"A loop changed the contents.{rule}"
    like_model(student, kind, methods, LOOP, keep=1)
    pairs = [(10, 10), (10, 20), (20, 10), (20, 20)]
    nested = student.run("[(a, b) for a in {0} for b in {0}]", new())
    assert nested == pairs, "Two loops that run at once disturb each other."
    student.run("next(iter({}))", subject := new())
    left = student.run(LOOP, subject)
    assert left == [10, 20], "Leaving a loop early changed the contents."
