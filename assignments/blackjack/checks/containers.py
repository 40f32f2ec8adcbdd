"""What is true of both the list and the queue."""

from model import ADDS, Model, Names

from autograder import Student

SEPARATE = "Each object has its own contents, made in __init__: not in the class body, nor as a default argument."
ANY_ITEMS = "Any value can be an item, even None, 0 or one that is already there, and there is no limit to their number."
LOOPS = (
    "A loop gives the items in order and changes nothing, so two loops can run at once."
)
REFUSES = "Taking or reading from an empty list or queue does `raise IndexError(...)`, and changes nothing."
_MANY = 200  # more than any likely cap
_TOO_DEEP = 1100  # more than Python lets a method call itself


def are_separate(student: Student, kind: str, add: str) -> None:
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
        getattr(second, add)(30)
        assert len(first) == size, "Adding to one object changed another's length."


def hold_anything(student: Student, kind: str, methods: Names, *more: str) -> None:
    """The first method adds, and the last takes away."""
    looks = ["result", *more, "__iter__", "__len__", "is_empty"]
    # Ordinary items go first, through empty and its refusals, in every order.
    for items in (range(10, 1000, 10), [7], [0, None, ""]):
        Model(student, kind, methods, looks, keep=-1, items=items).compare()
    student.restart()
    subject, add, take = student.use(kind)(), methods[0], methods[-1]
    student.use("probes").hush()
    student.run(f"added = [{{}}.{add}(number) for number in range({_MANY})]", subject)
    getattr(subject, take)()
    left = student.run("sum(1 for item in {})", subject)
    if left < _MANY - 1:
        student.fail(
            f"{_MANY} items went in and one came out, but only {left} are left.", at=add
        )
    # A list that is long enough for proof can be slow to make, so first find a suspect.
    uses = {name: f"{{}}.{name}({'0' if name in ADDS else ''})" for name in methods}
    uses |= {"__len__": "len({})", "__iter__": "sum(1 for item in {})"}
    if student.use("probes").recurses(subject, list(uses.values()), _MANY):
        _use_a_long_one(student, kind, add, uses)


def _use_a_long_one(
    student: Student, kind: str, add: str, uses: dict[str, str]
) -> None:
    student.restart()
    subject = student.use(kind)()
    student.use("probes").hush()
    fill = f"added = [{{}}.{add}(number) for number in range({_TOO_DEEP})]"
    for name, code in [(add, fill), *uses.items()]:
        try:
            student.run(code, subject)
        except RecursionError:
            student.fail(
                f"With {_TOO_DEEP} items, {name} raises RecursionError: it goes one call deeper for each node.",
                rule="There is no limit to the number of items, so walk the nodes with a loop.",
                at=name,
            )


def loop_well(student: Student, kind: str, methods: Names) -> None:
    """The first method adds at the back."""

    def two_items():
        student.restart()
        subject = student.use(kind)()
        for item in (10, 20):
            getattr(subject, methods[0])(item)
        return subject

    subject = two_items()
    if [item for item in subject] == [10, 20]:
        assert [item for item in subject] == [10, 20], "A loop changed the contents."
    Model(student, kind, methods, ["__iter__"], keep=1).compare()
    pairs = [(10, 10), (10, 20), (20, 10), (20, 20)]
    nested = student.run("[(a, b) for a in {0} for b in {0}]", two_items())
    assert nested == pairs, "Two loops that run at once disturb each other."
    student.run("next(iter({}))", subject := two_items())
    assert [item for item in subject] == [
        10,
        20,
    ], "Leaving a loop early changed the contents."
