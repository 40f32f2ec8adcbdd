"""Compare an object with its model over many runs of calls, and shrink a failure."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import NoReturn

from autograder._checks.check_run import CheckRun
from autograder._checks.models.answers import Answers, ComparisonSpec, Seen, read_line
from autograder._checks.models.difference import Difference
from autograder._checks.models.operations import (
    MOST_ORDERS,
    Calls,
    every_order,
    longer_runs,
    starts_of,
    with_calls_dropped,
)
from autograder._checks.models.reporting import SEPARATE, Reporter
from autograder._checks.proxy.failure import Failure
from autograder._errors import UserError
from autograder._records import Finding, Kind
from autograder._runner.child.observing import RAISES
from autograder._text import clip

_AT_ONCE = 8  # runs, so that a program with debug prints keeps within a step's limits
_SHORT = 3  # every order of this many calls is tried in place of a longer failure


class Comparison:
    def __init__(
        self, run: CheckRun, spec: ComparisonSpec, model: Callable[..., object] | None
    ) -> None:
        self._run, self._spec = run, spec
        self._has_model = model is not None
        self._answers = Answers(spec, model)
        self._reporter = Reporter(run, spec)
        self._observer = ""  # the name of the latest
        self._rings = True
        self._sound_looks: set[int] = set()  # seen to follow the object as it changed

    def require_alike(self, random: Random) -> None:
        runs = self._plan(random)
        suspects = []
        with suppress(Failure):  # it is met again, and placed, one run at a time
            suspects = self._differences(runs)
            if not suspects:
                self._note_other_names()
                return
        # Importing afresh for each run is slow, so it is only to confirm a fault.
        first = [each.calls for each in suspects]
        if found := self._first_confirmed([*first, *runs]):
            found = self._with_fewest_looks(self._shortest(found))
            self._fail(found)
        if first and self._spec.separate:
            self._fail_as_shared(runs, first[0])

    def _fail(self, found: Difference) -> NoReturn:
        missing = "" if found.got.nodes else self._missing_field(found.calls)
        try:
            self._reporter.fail(found, self._sound_looks)
        except Failure as failure:
            if not (
                missing
                and found.look is None
                and found.got.result == found.right.result
            ):
                raise
            summary = f"After {found.method}, {missing}."
            raise Failure(replace(failure.finding, summary=summary)) from None

    def _missing_field(self, calls: Calls) -> str:
        """Return words for the field without which the nodes could not be read, if any."""
        links = self._spec.links
        if not (links and links.if_wrong == "fail"):
            return ""
        self._reporter.restart()
        self._watch([calls])
        name = self._ask("missing")
        if name in (links.first, *links.others):
            return f"the object has no field called {name}"
        return (
            f"a node has no field called {name}"
            if name in (links.data, *links.next)
            else ""
        )

    def _note_other_names(self) -> None:
        links = self._spec.links
        names = self._ask("other_names") if links and links.if_wrong == "fail" else None
        for wanted, used in names.items() if type(names) is dict else ():
            summary = clip(
                f"The field that should be called {wanted} is called {used}."
            )
            self._run.report(Finding(Kind.LAYOUT, summary, "Use the brief's names."))

    def _ask(self, field: str) -> object:
        """Return a field of the last observer."""
        with self._run.session.unnoted():
            return self._run.session.run(f"{self._observer}.{field}")

    def _plan(self, random: Random) -> list[Calls]:
        spec, answers = self._spec, self._answers
        orders = [
            *every_order(spec.operations, spec.depth),
            *longer_runs(spec.operations, spec.runs, random),
        ]
        if not self._has_model:
            if self._run.goldens.recording:
                self._record(orders)
            answers.read_golden(self._run.golden(answers.as_golden()))
            if not all(map(answers.knows, orders)):
                raise self._out_of_date()
        runs = answers.answerable(orders)
        if self._run.work.is_solution:
            answers.require_sense()
        self._rings = answers.has_rings()
        return runs

    def _record(self, orders: Sequence[Calls]) -> None:
        """Note the solution's answers, also to the runs that a failure may shrink to."""
        answers, when = self._answers, dict(self._spec.when)
        answers.learn(orders, self._watch(orders, when=when))
        starts = starts_of(answers.answerable(orders))
        direct = dict.fromkeys(map(answers.without_detours, starts))
        unknown = [run for run in direct if not answers.knows(run)]
        answers.learn(unknown, self._watch(unknown, when=when))

    def _out_of_date(self) -> UserError:
        return UserError(
            "Its golden is out of date, or the solution's answers vary from run to run. "
            f"Run: grade build {self._run.work.assignment.name}"
        )

    def _watch(self, runs: Sequence[Calls], **options: object) -> list[str]:
        observer, texts = self._reporter.observer(), list[str]()
        self._observer = observer
        for start in range(0, len(runs), _AT_ONCE):
            batch = tuple(runs[start : start + _AT_ONCE])
            with self._run.session.unnoted():
                sent = self._run.session.run(
                    f"{observer}.watch({batch}, rings={self._rings}, **{options})"
                )
            # Student code can change the reply, and saying nothing must not pass.
            is_whole = type(sent) is list and [*map(type, sent)] == [str] * len(batch)
            texts += sent if is_whole else [""] * len(batch)
        return texts

    def _differences(self, runs: Sequence[Calls]) -> list[Difference]:
        """The shortest come first."""
        found = map(self._difference, runs, self._watch(runs))
        differences = sorted(filter(None, found), key=lambda each: len(each.calls))
        if differences and self._run.work.is_solution and not self._has_model:
            raise self._out_of_date()
        return differences

    def _difference(self, run: Calls, text: str) -> Difference | None:
        links, lines = self._spec.links, [*text.split("\n"), *[""] * len(run)]
        before: Seen | None = None
        for count, (name, _) in enumerate(run, 1):
            right = self._answers[run[:count]]
            got = read_line(lines[count - 1], self._spec, right)
            if got != right:
                got = self._answers.forgiving(run[:count], got)
            if name in self._spec.ignore_results and (
                right.result.startswith(RAISES) or not got.result.startswith(RAISES)
            ):
                got = got._replace(result=right.result)
            if links and links.if_wrong == "stop" and got.nodes != right.nodes:
                # The wrong links explain a wrong answer, unless it is the very first.
                crashed = any(look.startswith(RAISES) for look in got.looks)
                is_broken, got = bool(got.nodes), got._replace(nodes=right.nodes)
                if is_broken and (got == right or (count > 1 and not crashed)):
                    return None
            if got != right:
                return Difference(run[:count], right, got)
            if before:
                changes = zip(before.looks, got.looks, strict=True)
                self._sound_looks |= {n for n, (a, b) in enumerate(changes) if a != b}
            before = got
        return None

    def _afresh(self, *runs: Calls) -> list[Difference]:
        self._reporter.restart()
        return self._differences(runs)

    def _first_confirmed(self, runs: Iterable[Calls]) -> Difference | None:
        for run in dict.fromkeys(runs):
            try:
                found = self._afresh(run)
            except Failure:
                found = self._before_stop(run)
            if found:
                return found[0]
        return None

    def _before_stop(self, run: Calls) -> list[Difference]:
        """A wrong answer that comes before a hang says more. Failing that, show the hang."""
        for count in range(1, len(run) + 1):
            try:
                if found := self._afresh(run[:count]):
                    return found
            except Failure:
                self._reporter.show_stop(run[:count])
                raise
        return []

    def _shortest(self, found: Difference) -> Difference:
        """Try every very short order, and then leave out call after call."""
        operations, length = self._spec.operations, min(_SHORT, len(found.calls))
        if self._spec.depth < length and len(operations) ** length <= MOST_ORDERS:
            found = self._shortest_of(every_order(operations, length)) or found
        found = self._shortest_of([self._answers.without_detours(found.calls)]) or found
        while shorter := self._shortest_of(with_calls_dropped(found.calls)):
            found = shorter
        return found

    def _shortest_of(self, runs: Iterable[Calls]) -> Difference | None:
        suspects = []
        with suppress(Failure):  # a hang among them can wait until this fault is mended
            suspects = self._afresh(*self._answers.answerable(runs))
        return self._first_confirmed(each.calls for each in suspects)

    def _with_fewest_looks(self, found: Difference) -> Difference:
        """Looking at the object may be what breaks it."""
        every = range(len(self._spec.looks))
        for mutating_looks in ((), *((number,) for number in every)) if every else ():
            fewer = found._replace(mutating_looks=mutating_looks)
            self._reporter.restart()
            with suppress(Failure):
                (text,) = self._watch([found.calls], look_at=fewer.look_at)
                if fewer.shows_in(read_line(text.split("\n")[-1], self._spec)):
                    return fewer
        return found._replace(mutating_looks=tuple(every))

    def _fail_as_shared(self, runs: Sequence[Calls], suspect: Calls) -> NoReturn:
        """Each run is right by itself, so find one that spoils the next object."""
        for earlier in starts_of(runs):
            if found := self._afresh(earlier, suspect):
                self._reporter.fail_as_shared(earlier, found[0])
        summary = "The same calls on a new object gave different answers."
        raise Failure(Finding(Kind.WRONG, summary, SEPARATE))
