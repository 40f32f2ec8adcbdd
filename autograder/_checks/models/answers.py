"""What an object should answer to a run of calls: from a model, or from the solution.

Students have no solution to run, so its answers are a golden, and only those to the runs
that were recorded are known. An author's own model can answer any run.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from math import isclose
from typing import Any, NamedTuple

from autograder._checks.models.links import Links, chain_of
from autograder._checks.models.operations import MOST_ORDERS, Calls, Operations
from autograder._errors import UserError
from autograder._runner.child.observing import (
    LEFT_OUT,
    MOST_ITEMS,
    RAISES,
    Observer,
    Shape,
    has_ring,
    plain,
)

_SLIPS = [RAISES + name for name in ("AttributeError", "NameError", "TypeError")]
_NUMBER = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?(?:e[+-][0-9]+)?)")
_TRUTHS = {"None": "False", "0": "False", "1": "True"}
_MERE_OBJECT = re.compile(r"'?<[\w.<>-]+ object( at 0x\w+)?>'?")


@dataclass(frozen=True)
class ComparisonSpec:
    """What Student.like_solution was asked to compare."""

    kind: str
    operations: Operations
    made_with: str  # as source
    looks: Sequence[str]
    links: Links | None
    when: Mapping[str, str]
    ignore_results: Collection[str]
    separate: bool
    depth: int
    runs: int

    def __post_init__(self) -> None:
        is_named = isinstance(self.kind, str) and "." in self.kind
        if not (is_named and isinstance(self.operations, Mapping) and self.operations):
            raise _misused('give a class and methods, like "stack.Stack", {"pop": []}.')
        for name, values in self.operations.items():
            if isinstance(values, str) or not isinstance(values, Sequence):
                raise _misused(f"give {name} a list of values, or [] if it takes none.")
        for option in ("looks", "ignore_results"):
            if isinstance(given := getattr(self, option), str):
                raise _misused(f"{option} is a list, like {option}={[given]}.")
        for name in sorted({*self.when, *self.ignore_results} - {*self.operations}):
            raise _misused(f"{name} is not one of the operations.")
        for code in (*self.looks, *self.when.values()):
            if not isinstance(code, str) or "{}" not in code:
                raise _misused('write text, with {} for the object, like "len({})".')
            try:
                compile(code, "", "eval")
            except SyntaxError as error:
                raise _misused(f"{code} is not Python: {error.msg}.") from None
        if min(self.depth, self.runs) < 0:
            raise _misused("depth and runs are 0 or more.")
        if len(self.operations) ** self.depth + self.runs > MOST_ORDERS:
            raise _misused(f"that is over {MOST_ORDERS} orders of calls. Lower depth.")

    @property
    def for_observer(self) -> tuple[str, list[str], dict[str, Any] | None]:
        return self.made_with, [*self.looks], asdict(self.links) if self.links else None


class Seen(NamedTuple):
    """What one call showed."""

    result: str
    nodes: str  # a Shape as JSON, or "" if they could not be read
    looks: Sequence[str]


def read_line(line: str, spec: ComparisonSpec, right: Seen | None = None) -> Seen:
    """Whatever is as good as the `right` answer is read as that."""
    count = 2 + len(spec.looks)
    texts = [*line.split("\t"), *[""] * count][:count]
    if right:
        pairs = zip(texts, (right.result, right.nodes, *right.looks), strict=True)
        texts = [wanted if _is_as_good(got, wanted) else got for got, wanted in pairs]
    result, nodes, *looks = (
        text.partition("|")[0] if text.startswith(RAISES) else text for text in texts
    )
    return Seen(result, nodes, looks)


def _is_as_good(got: str, wanted: str) -> bool:
    if got == wanted:
        return True
    if got.startswith(RAISES):
        kinds = [RAISES + name for name in got.removeprefix(RAISES).split("|")]
        is_any = wanted == f"{RAISES}Exception" and kinds[0] not in _SLIPS
        return is_any or wanted in kinds
    ours, theirs = _NUMBER.split(wanted), _NUMBER.split(got)
    return ours[::2] == theirs[::2] and all(
        a == b
        or ("." in a + b and isclose(float(a), float(b), rel_tol=1e-10, abs_tol=2e-9))
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )


class Answers:
    """The right answer to the last of some calls, given those before it."""

    def __init__(
        self, spec: ComparisonSpec, model: Callable[..., object] | None = None
    ) -> None:
        self._spec = spec
        if not (model is None or callable(model)):
            raise _misused("model is the class itself, with no brackets after it.")
        self._model = None if model is None else _ModelObserver(model, spec)
        self._lines: dict[Calls, str] = {}

    def __getitem__(self, calls: Calls) -> Seen:
        return read_line(self._lines[calls], self._spec)

    def answerable(self, runs: Iterable[Calls]) -> list[Calls]:
        """The runs whose answers are known, less the calls that `when` leaves out."""
        runs = list(runs)
        if self._model:
            self.learn(runs, self._model.watch(runs, when=self._spec.when))
        return list(dict.fromkeys(filter(None, map(self._made, runs))))

    def knows(self, run: Calls) -> bool:
        return self._made(run) is not None

    def _made(self, run: Calls) -> Calls | None:
        made: Calls = ()
        for call in run:
            if (line := self._lines.get((*made, call))) is None:
                return None
            if line != LEFT_OUT:
                made += (call,)
        return made

    def learn(self, runs: Sequence[Calls], texts: Sequence[str]) -> None:
        for run, text in zip(runs, texts, strict=True):
            made: Calls = ()
            for call, line in zip(run, text.split("\n"), strict=True):
                self._lines.setdefault((*made, call), line)
                if line != LEFT_OUT:
                    made += (call,)

    def without_detours(self, calls: Calls) -> Calls:
        """Leave out, before the last call, each stretch that ends as it began.

        It is only a guess at a shorter run, since the object may hide some of its state.
        """
        states, kept = [self._new_state], list[tuple[str, str]]()
        for count, call in enumerate(calls[:-1], 1):
            state = self[calls[:count]][1:]
            if state in states:
                back = states.index(state)
                del states[back + 1 :], kept[back:]
            else:
                states.append(state)
                kept.append(call)
        return (*kept, calls[-1])

    @cached_property
    def _new_state(self) -> object:
        """A first call that answers or refuses has most likely changed nothing."""
        firsts = (self[calls] for calls in self._lines if len(calls) == 1)
        idle = (seen for seen in firsts if seen.result not in ("None", LEFT_OUT))
        return min((seen[1:] for seen in idle), default=None)

    def as_golden(self) -> str:
        """A tree of calls: each is indented under the one before it."""
        return "".join(
            f"{' ' * (len(calls) - 1)}{calls[-1][0]}({calls[-1][1]})\t{line}\n"
            for calls, line in sorted(self._lines.items())
        )

    def read_golden(self, text: str) -> None:
        calls: Calls = ()
        for row in text.split("\n")[:-1]:
            call, _, line = row.partition("\t")
            name, _, arguments = call.lstrip().removesuffix(")").partition("(")
            calls = (*calls[: len(call) - len(call.lstrip())], (name, arguments))
            self._lines[calls] = line

    def forgiving(self, calls: Calls, got: Seen) -> Seen:
        """Return what was seen, with each harmless difference read as the right answer."""
        right, (name, arguments) = self[calls], calls[-1]
        result = self._as_truth(name, got.result)
        # A method that is only there to change the object may also return something.
        is_command = self._outcomes.get(name) == {"None"} == {right.result}
        is_harmless = arguments or result == "True" or _MERE_OBJECT.fullmatch(result)
        if is_command and is_harmless and result and not result.startswith(RAISES):
            result = right.result
        looks = list(map(self._as_truth, self._spec.looks, got.looks))
        return Seen(result, got.nodes, looks)

    def _as_truth(self, name: str, answer: str) -> str:
        """Where the right answer is only ever yes or no, `if` would read these alike."""
        is_question = self._outcomes.get(name) == {"True", "False"}
        return _TRUTHS.get(answer, answer) if is_question else answer

    @cached_property
    def _outcomes(self) -> dict[str, set[str]]:
        """What each method and look gives in the planned runs, when it does not raise."""
        outcomes: dict[str, set[str]] = {}
        for calls in (c for c, line in self._lines.items() if line != LEFT_OUT):
            result, _, looks = self[calls]
            names = calls[-1][0], *self._spec.looks
            for name, outcome in zip(names, (result, *looks), strict=True):
                if not outcome.startswith(RAISES):
                    outcomes.setdefault(name, set()).add(outcome)
        return outcomes

    def has_rings(self) -> bool:
        shapes = {self[calls].nodes for calls in self._lines} - {""}
        return any(has_ring(json.loads(nodes)) for nodes in shapes)

    def require_sense(self) -> None:
        """A misspelt name fails alike in every program, so it would check nothing."""
        links, outcomes = self._spec.links, dict[str, set[str]]()
        for calls in (c for c, line in self._lines.items() if line != LEFT_OUT):
            result, nodes, looks = self[calls]
            if links and links.if_wrong != "ignore" and not nodes:
                whose = "model" if self._model else "solution"
                raise _misused(f"the {whose}'s nodes cannot be read through {links}.")
            names = calls[-1][0], *self._spec.looks
            for name, outcome in zip(names, (result, *looks), strict=True):
                outcomes.setdefault(name, set()).add(outcome)
        for name in self._spec.operations.keys() - outcomes.keys():
            if name in self._spec.when:
                raise _misused(f"`when` never lets {name} be called.")
        for name, seen in outcomes.items():
            if seen.issubset(_SLIPS):
                raise _misused(f"{name} always {min(seen)}. Check how it is written.")
            if name in self._spec.looks and all(map(_MERE_OBJECT.fullmatch, seen)):
                raise _misused(f"{name} is only ever {min(seen)}, which says nothing.")


class _ModelObserver(Observer):
    def __init__(self, model: Callable[..., object], spec: ComparisonSpec) -> None:
        super().__init__(model, *spec.for_observer)
        self._fields = spec.links

    def read_shape(self, subject: Any) -> Shape:
        """A chain's model needs no nodes, which would give the solution away."""
        links = self._fields
        if not links or hasattr(subject, links.first) or len(links.next) > 1:
            return super().read_shape(subject)
        return chain_of([plain(item) for item in subject][:MOST_ITEMS], links)


def _misused(problem: str) -> UserError:
    return UserError(f"like_solution: {problem}")
