"""What is true of both the list and the queue."""

from autograder import Student

SEPARATE = "Each object has its own contents, made in __init__: not in the class body, nor as a default argument."
ANY_ITEMS = (
    "Any value can be an item, even None or 0, and there is no limit to their number."
)
LOOPS = (
    "A loop gives the items in order and changes nothing, so two loops can run at once."
)


def are_separate(student: Student, kind: str, add: str) -> None:
    cls = student.use(kind)
    first = cls()
    getattr(first, add)(10)
    second = cls()
    getattr(second, add)(20)
    if 10 in [item for item in second] or 20 in [item for item in first]:
        student.fail("Two objects share their contents.")


def hold_anything(student: Student, kind: str, add: str, take: str) -> None:
    subject = student.use(kind)()
    odd = [None, 0, "", 0]
    for item in odd:
        getattr(subject, add)(item)
    assert [item for item in subject] == odd
    for item in odd:
        assert getattr(subject, take)() == item
    student.run(f"for number in range(200): {{}}.{add}(number)", subject)
    taken = student.run(f"[{{}}.{take}() for _ in range(200)]", subject)
    if taken != list(range(200)):
        student.fail("200 items went in, but did not all come out in order.", at=add)


def loop_twice(student: Student, kind: str, add: str) -> None:
    subject = student.use(kind)()
    for item in (10, 20):
        getattr(subject, add)(item)
    pairs = [(10, 10), (10, 20), (20, 10), (20, 20)]
    assert student.run("[(a, b) for a in {0} for b in {0}]", subject) == pairs
    assert student.run("next(iter({}))", subject) == 10
    assert [item for item in subject] == [10, 20]
