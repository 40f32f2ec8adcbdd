"""Compare a list or queue with a model, and cut a failure down to a shortest one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, product
from typing import Any

import links

from autograder import Student

Names = Sequence[str]
REFUSED = "raises IndexError"
# Which end each method works at.
ADDS = {"add_to_head": 0, "add_to_tail": -1, "enqueue": -1}
TAKES = {"remove_from_head": 0, "remove_from_tail": -1, "dequeue": 0, "front": 0}
_VIEWS = {  # by the method that gives each: its name in a sentence, and its Python
    "__len__": ("the length", "len({})"),
    "is_empty": ("is_empty()", "bool({}.is_empty())"),
    "__iter__": ("a loop's result", "[item for item in {}]"),
}


@dataclass
class Model:
    """Each check sees only what it is about, so that one fault fails few of them."""

    student: Student
    kind: str
    methods: Names
    looks: Names  # taken after every call: "result", "chain", or one of _VIEWS
    keep: int = 0  # removals leave this many items. With -1, they may find none.
    items: Sequence[object] = range(10, 1000, 10)

    def compare(self) -> None:
        sequences = list(self._sequences())
        if self._pass_in_one_session(sequences):
            return
        for names in sequences:
            if failing := self._failing_start(names):
                failing = self._shortest(failing)
                self._replay(failing, look_from=len(failing))
                self._replay(failing, look_from=1)  # looking may be what breaks it
                self.student.fail("Repeating these calls gave different results.")

    def _pass_in_one_session(self, sequences: list[Names]) -> bool:
        """Importing afresh for each sequence is slow, and needed only to place a fault."""
        with suppress(BaseException):  # it is met again, and explained, the slow way
            return not any(
                self._failing_start(names, afresh=not count)
                for count, names in enumerate(sequences)
            )
        return False

    def _sequences(self) -> Iterator[Names]:
        random = self.student.random
        adds = [name for name in self.methods if name in ADDS]
        others = [name for name in self.methods if name not in ADDS]
        if not adds:
            yield others
            return
        # Fill, empty and refill, since most faults show only on the way through empty.
        for size, taking in product((1, 4), (others, others[::-1])):
            filling, refilling = (random.choices(adds, k=k) for k in (size, 2))
            yield [*filling, *taking * (size + 1), *refilling, *taking]
        yield random.choices([*adds, *self.methods], k=24)

    def _shortest(self, names: Names) -> Names:
        """Try every very short sequence. Failing that, leave out call after call."""
        for length in range(1, min(len(names), 4)):
            for each in product(self.methods, repeat=length):
                if len(list(self._plan(each))) == length and self._failing_start(each):
                    return each
        while True:
            less = ((*names[:n], *names[n + 1 :]) for n in range(len(names)))
            if not (shorter := next(filter(None, map(self._failing_start, less)), ())):
                return names
            names = shorter

    def _failing_start(self, names: Names, *, afresh: bool = True) -> Names:
        plan = list(self._plan(names))
        names = [step[0] for step, _ in plan]
        if afresh:
            self.student.restart()
        cls, probes = self.student.use(self.kind), self.student.use("probes")
        try:
            seen = probes.trace(cls, (*(step for step, _ in plan),), (*self.looks,))
        except BaseException:  # it hung: going step by step shows where
            self._replay(names, look_from=1)
            raise
        for count, (_, wanted) in enumerate(plan):
            if count >= len(seen):
                return names[: count + 1]
            got = seen[count]
            broken = "chain" not in self.looks and got["chain"] not in (
                None,
                wanted["chain"],
            )
            # How a method refuses is the business of checks that look at results.
            crashed = got["raised"] and wanted["result"] != REFUSED
            if crashed or any(got[look] != wanted[look] for look in self.looks):
                return () if broken and count else names[: count + 1]
            if broken:  # what follows from this is charged to the checks on links
                break
        return ()

    def _plan(self, names: Names) -> Iterator[tuple[tuple[Any, ...], dict[str, Any]]]:
        """Each call with its argument, and what every look should show after it."""
        held: list[object] = []
        supply = cycle(self.items)
        for name in names:
            step: tuple[Any, ...] = (name,)
            result: object = None
            if name in ADDS:
                step += (item := next(supply),)
                held = [item, *held] if ADDS[name] == 0 else [*held, item]
            elif len(held) <= self.keep:
                continue
            elif not held:
                result = REFUSED
            else:
                held = held.copy()
                result = held[0] if name == "front" else held.pop(TAKES[name])
            views = {"__len__": len(held), "is_empty": not held, "__iter__": held}
            yield step, views | {"result": result, "chain": links.of(held)}

    def _replay(self, names: Names, look_from: int) -> None:
        """Make the calls one by one, so that the student sees them as a session."""
        self.student.restart()
        subject = self.student.use(self.kind)()
        for count, ((name, *arguments), wanted) in enumerate(self._plan(names), 1):
            self._call(subject, name, arguments, wanted["result"])
            for look in self.looks if count >= look_from else ():
                if look == "chain":
                    refused = wanted["result"] == REFUSED
                    links.require(self.student, subject, name, wanted[look], refused)
                elif look in _VIEWS:
                    self._view(subject, name, look, wanted)

    def _call(self, subject: Any, name: str, arguments: Any, wanted: object) -> None:
        is_judged = "result" in self.looks and not arguments
        try:
            got = getattr(subject, name)(*arguments)
        except Exception as error:
            if wanted == REFUSED and (isinstance(error, IndexError) or not is_judged):
                return
            if not isinstance(error, IndexError):
                raise
            summary = f"{name} raised IndexError, though it had no reason to refuse."
            self.student.fail(summary, at=name, picture=self._inside(subject))
        if not is_judged or got == wanted:
            return
        summary, at = f"{name} returned the wrong item.", name
        if wanted == REFUSED:
            summary = f"With nothing to take, {name} returned a value instead of raising IndexError."
        elif got is None:
            summary = f"{name} returned None. Is a return missing?"
        elif "Node" in repr(got):
            summary = f"{name} returned the node, not the item inside it."
        elif "enqueue" in self.methods and self._after_two("enqueue", "__iter__") == [
            2,
            1,
        ]:
            summary, at = "enqueue puts an item at the front, not the back.", "enqueue"
        expected = REFUSED if wanted == REFUSED else repr(wanted)
        picture = self._inside(subject)
        self.student.fail(
            summary, at=at, expected=expected, actual=repr(got), picture=picture
        )

    def _view(self, subject: Any, name: str, look: str, views: dict[str, Any]) -> None:
        (what, code), wanted = _VIEWS[look], views[look]
        try:
            got = self.student.run(code, subject)
        except ValueError:
            if look != "__len__":
                raise
            got = "negative"
        if got == wanted:
            return
        after = f"a refused {name}" if views["result"] == REFUSED else name
        summary = f"After {after}, {what} is {got}, not {wanted}."
        if "Node" in repr(got):
            summary = "A loop gives the nodes, not the items inside them."
        at = look if self._is_at_fault(subject, look, views["__iter__"]) else name
        self.student.fail(summary, at=at, picture=self._inside(subject))

    def _is_at_fault(self, subject: Any, look: str, held: list[object]) -> bool:
        """Whether a wrong view is its own fault, rather than that of the last call."""
        if look == "__len__":  # if it can count to 2, a call left its count stale
            adds = (name for name in self.methods if name in ADDS)
            return all(self._after_two(add, look) != 2 for add in adds)
        chain = self._chain(subject)
        return not chain or chain["data"] in (held, held[::-1])

    def _after_two(self, add: str, look: str) -> object:
        """What a look shows on another object, after 1 and 2 have been added."""
        with self.student.aside():
            cls, probes = self.student.use(self.kind), self.student.use("probes")
            for seen in probes.trace(cls, [(add, 1), (add, 2)], [look])[1:]:
                return seen[look]
        return None

    def _chain(self, subject: Any) -> links.Chain | None:
        with self.student.aside():
            return self.student.use("probes").inner_chain(subject)
        return None

    def _inside(self, subject: Any) -> str:
        chain = self._chain(subject)
        return f"Your nodes are now:\n{links.draw(chain)}" if chain else ""
