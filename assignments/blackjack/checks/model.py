"""Compare a list or queue with a model, and cut a failure down to a shortest one."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from autograder import Student

Step = tuple[Any, ...]
REFUSED = "raises IndexError"
# Which end each method works at.
_ADDS = {"add_to_head": 0, "add_to_tail": -1, "enqueue": -1}
_TAKES = {"remove_from_head": 0, "remove_from_tail": -1, "dequeue": 0, "front": 0}
_CODE = {
    "len": "len({})",
    "is_empty": "bool({}.is_empty())",
    "items": "[item for item in {}]",
}
_LONGEST_SEARCH = (
    3  # every sequence up to this length is tried, once there is a failure
)


def agree(student: Student, kind: str, methods: Sequence[str], *looks: str) -> None:
    """Call the methods in seeded orders, and take each look after every call."""

    def failing_start(names: Sequence[str]) -> Sequence[str]:
        student.restart()
        cls, steps = student.use(kind), _steps(names)
        try:
            seen = student.use("probes").trace(cls, steps, list(looks))
        except BaseException:  # it hung: going step by step shows where
            _replay(student, kind, names, looks)
            raise
        rows = zip([*seen, None], _model(steps, looks), strict=False)
        return next((names[: n + 1] for n, (a, b) in enumerate(rows) if a != b), ())

    for names in _sequences(student, methods):
        if failing := failing_start(names):
            while shorter := next(
                filter(None, map(failing_start, _shorter(failing, methods))), ()
            ):
                failing = shorter
            _replay(student, kind, failing, looks)
            student.fail(
                "The same calls gave different results when they were repeated."
            )


def _sequences(student: Student, methods: Sequence[str]) -> Iterator[list[str]]:
    adds = [name for name in methods if name in _ADDS]
    others = [name for name in methods if name not in _ADDS]
    # Fill, empty and refill, since most faults show only on the way through empty.
    for size in (1, 4):
        names = student.random.choices(adds, k=size)
        if others:
            names += [
                name
                for _ in range(size + 1)
                for name in student.random.sample(others, len(others))
            ]
        yield names + student.random.choices(adds, k=2) + student.random.choices(
            methods, k=6
        )
    yield student.random.choices([*adds, *methods], k=20)


def _shorter(names: Sequence[str], methods: Sequence[str]) -> Iterator[Sequence[str]]:
    for index in range(len(names)):
        yield [*names[:index], *names[index + 1 :]]
    for length in range(1, min(len(names), _LONGEST_SEARCH + 1)):
        yield from product(methods, repeat=length)


def _steps(names: Sequence[str]) -> list[Step]:
    items = iter(range(10, 1000, 10))
    return [(name, next(items)) if name in _ADDS else (name,) for name in names]


def _model(steps: list[Step], looks: Sequence[str]) -> Iterator[list[Any]]:
    items: list[int] = []
    for name, *arguments in steps:
        result: object = None
        if name in _ADDS:
            items = arguments + items if _ADDS[name] == 0 else items + arguments
        elif not items:
            result = REFUSED
        else:
            result = items[0] if name == "front" else items.pop(_TAKES[name])
        chain = {
            "data": items,
            "loops_to": None,
            "tail": len(items) - 1 if items else None,
        }
        views = {
            "len": len(items),
            "is_empty": not items,
            "items": items,
            "chain": chain,
        }
        yield [result, *(views[look] for look in looks)]


def _replay(
    student: Student, kind: str, names: Sequence[str], looks: Sequence[str]
) -> None:
    """Make the calls one by one, for the session, and fail on the last one's result."""
    student.restart()
    subject = student.use(kind)()
    steps = _steps(names)
    for count, (step, (wanted, *views)) in enumerate(
        zip(steps, _model(steps, looks), strict=True), 1
    ):
        name, *arguments = step
        try:
            got = getattr(subject, name)(*arguments)
        except IndexError:
            if wanted != REFUSED:
                raise
            got = REFUSED
        if not arguments and got != wanted:
            _wrong_result(student, name, wanted, got)
        for look, view in zip(looks, views, strict=True):
            if count == len(steps):
                _look(student, subject, name, look, view, refused=got == REFUSED)


def _wrong_result(student: Student, name: str, wanted: object, got: object) -> None:
    rule = f"{name} returns the {'first' if _TAKES[name] == 0 else 'last'} item itself."
    summary = f"{name} returned the wrong item."
    if name in ("dequeue", "front"):
        rule = f"A queue is first in, first out: {name} returns the item that has waited longest."
    if wanted == REFUSED:
        summary = f"With nothing to take, {name} returned {got!r} instead of raising IndexError."
        rule = "Taking or reading from an empty list or queue raises IndexError."
    elif got is None:
        summary = f"{name} returned None. Is a return missing?"
    elif "Node" in repr(got):
        summary = f"{name} returned the node, not the item inside it."
    student.fail(summary, rule=rule, at=name, expected=str(wanted), actual=repr(got))


def _look(
    student: Student, subject: Any, name: str, look: str, wanted: Any, refused: bool
) -> None:
    if look == "chain":
        got = student.use("probes").chain(subject)
        if got != wanted:
            summary, rule = _link_fault(name, wanted, got)
            picture = f"It should be:\n{_draw(wanted)}\nYours is:\n{_draw(got)}"
            student.fail(summary, rule=rule, at=name, picture=picture)
        return
    method = {"len": "__len__", "items": "__iter__"}.get(look, look)
    try:
        got = student.run(_CODE[look], subject)
    except ValueError:
        if look != "len":
            raise
        got = "a negative number"
    if got != wanted:
        what = {"len": "the length", "is_empty": "is_empty()", "items": "a loop"}[look]
        after = f"a refused {name}" if refused else name
        summary = f"After {after}, {what} gives {got}, not {wanted}."
        # A count goes stale in the method that changed the list; a view is just wrong.
        at = (
            name
            if look == "len"
            and (refused or name in _TAKES or got != 0)
            or name == "front"
            else method
        )
        student.fail(summary, at=at, expected=repr(wanted), actual=str(got))


def _link_fault(
    name: str, wanted: dict[str, Any], got: dict[str, Any]
) -> tuple[str, str]:
    if got["loops_to"] is not None:
        how = (
            "a node links to itself"
            if got["loops_to"] == len(got["data"]) - 1
            else "the links go round in a cycle"
        )
        return f"After {name}, {how}.", "The last node's next is None."
    if got["data"] != wanted["data"]:
        return (
            f"After {name}, the chain holds the wrong items.",
            "Following next from head meets every item, in order, and no other.",
        )
    if not wanted["data"]:
        return (
            f"After {name} empties the list, tail is stale: it still points to the old node.",
            "When the list becomes empty, head and tail are both None.",
        )
    return (
        f"After {name}, tail is not the last node.",
        "tail is always the last node of the chain, even when there is only one.",
    )


def _draw(chain: dict[str, Any]) -> str:
    boxes = [f"[{item!r}] -> " for item in chain["data"][:8]]
    end = (
        "None"
        if chain["loops_to"] is None
        else f"back to [{chain['data'][chain['loops_to']]!r}]"
    )
    top = "  head -> " + "".join(boxes) + (end if len(chain["data"]) <= 8 else "...")
    tail = chain["tail"]
    if isinstance(tail, int):
        return f"{top}\n{' ' * (11 + sum(map(len, boxes[:tail])))}^ tail"
    return f"{top}\n  tail -> " + (
        "None" if tail is None else f"[{tail[0]!r}], which is not in the chain"
    )
