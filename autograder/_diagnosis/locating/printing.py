"""Follow a wrong line of output back to the statements that made it, or should have."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from autograder._diagnosis.locating.failure import FailingRun
from autograder._diagnosis.reading.facts import Line, Statement
from autograder._records import SLIPS, Change, Diff
from autograder._text import differing_span

_MOST_VALUES = 4  # in one print, for which it is quick to match each with its text
_FORMATS = re.compile(r"\.\d+f|\bround\(")
_PRINTERS = {"print", "input", "write"}


class _Step(NamedTuple):
    statement: Statement
    call: int  # the same for all the steps of one call
    caller: int  # the index of the step that made that call, or -1
    ends: bool
    prints: bool
    prints_within: bool  # through a call into a file that is not traced


class WrongOutput:
    def __init__(self, run: FailingRun, diff: Diff) -> None:
        self._run = run
        self._expected, self._next_expected = _pair(diff.expected, diff.expected_at)
        self._actual, self._next_actual = _pair(diff.actual, diff.actual_at)
        self._steps = list(_steps(run))
        place = run.finding.place
        self._printer = place and run.program.statement((place.file, place.line))

    @cached_property
    def _printed_at(self) -> int | None:
        """The index of the step that printed the wrong text."""
        is_traced = not self._printer or self._printer.file in self._run.files
        found = (
            index
            for index, step in reversed(list(enumerate(self._steps)))
            if not step.ends
            and (step.statement is self._printer if is_traced else step.prints_within)
        )
        return next(found, None) if self._actual else None

    @cached_property
    def _should_print(self) -> list[Statement]:
        """The statements whose own words fit the expected line best."""
        fitting, alike = self._best(_fit), self._best(_likeness)
        # A few short words fit many lines, and another print may have more of them.
        return fitting if not alike or {*fitting} & {*alike} else []

    def _best(self, fit: Callable[[Statement, str], int]) -> list[Statement]:
        own = (s for s in self._run.program.statements if s.file in self._run.files)
        fits = {each: fit(each, self._expected) for each in own if _gives_text(each)}
        best = max(fits.values(), default=0)
        return [each for each in fits if best and fits[each] == best]

    @property
    def is_left_out(self) -> bool:
        return bool(self._expected) and self._actual in ("", self._next_expected)

    @property
    def is_hard_to_follow(self) -> bool:
        """Whether its words are made in one place and printed in another."""
        printers = [step.statement for step in self._steps if step.prints]
        is_passed_on = not any(each.texts for each in printers)
        return is_passed_on and len({step.statement.home for step in self._steps}) > 2

    def wrong_print(self) -> Statement | None:
        """The print, if its own words are wrong and no other has the right ones."""
        printer = self._printer
        if not printer or self._printed_at is None or self.is_left_out:
            return None
        if printer.file not in self._run.files:
            return None
        changes = [each.change for each in self._run.finding.differences[:1]]
        if changes in ([Change.ROUNDING], [Change.NUMBER_FORMAT]):
            return printer if _formats_a_number(printer) else None
        if self._should_print and printer not in self._should_print:
            is_extra = self._expected == self._next_actual
            is_bare = set(printer.calls) == {"print"} and not _fit(
                printer, self._actual
            )
            return printer if is_extra and is_bare else None
        changes = [each.change for each in self._run.finding.differences[:1]]
        if changes in ([Change.ROUNDING], [Change.NUMBER_FORMAT]):  # the value is right
            return printer if _FORMATS.search(ast.unparse(printer.node)) else None
        start, end = differing_span(self._actual, self._expected)
        words = re.findall(r"[^\W\d]+|[^\w\s]", self._actual[start:end])
        wanted = _words(self._expected)
        odd = [word for word in words if word not in wanted]
        own = " ".join(printer.texts)
        is_alike = len(_words(self._actual) & wanted) >= len(wanted) / 2
        is_own = odd and all(word in _words(own) for word in odd)
        # Words that are not alike may be the right ones for another case.
        is_meant = is_alike or self._run.finding.kind in SLIPS
        return printer if self._expected and is_own and is_meant else None

    def sources(self) -> set[Statement]:
        """The statements that the wrong line, or the lack of the right one, depends on."""
        index, printer = self._printed_at, self._printer
        if index is not None and printer and self._expected and not self.is_left_out:
            has_no_words = not (self._should_print or _fit(printer, self._actual))
            is_a_print = self._steps[index].prints
            if printer in self._should_print or (has_no_words and is_a_print):
                return self._slice(index, with_tests=False)
        end = len(self._steps) if index is None else index
        start = max((n for n in range(end) if self._steps[n].prints), default=0)
        gap = range(start, min(end + 1, len(self._steps)))  # since the last right line
        if self._should_print or not self._expected:
            return self._choosers(gap)
        homes = self._lacking_a_print(gap)
        return {s.statement for s in self._steps if s.statement.home in homes}

    def _choosers(self, gap: range) -> set[Statement]:
        """Those that decided what to print."""
        steps = self._steps
        homes = {each.home for each in self._should_print}
        names = {each.function for each in self._should_print}
        callers = {s.home for s in self._run.program.statements if names & {*s.calls}}
        near = [n for n in gap if steps[n].statement.home in homes]
        near = near or [n for n in gap if steps[n].statement.home in callers] or [*gap]
        found = {steps[n].statement for n in near}
        for index in near:
            if _is_a_test(steps[index].statement):
                found |= self._slice(index, with_tests=True)
        return found

    def _lacking_a_print(self, gap: range) -> set[Line]:
        """The functions where the expected line belongs, if none of them has its words."""
        program, printer = self._run.program, self._printer
        steps = [self._steps[n] for n in gap]
        ran = {step.statement.home for step in steps}
        if alike := {each.home for each in self._best(_likeness)} & ran:
            return alike
        if printer and not self.is_left_out:
            if printer.texts and self._actual.startswith(printer.texts[0].strip()):
                return {printer.home}  # it printed this in place of the right line
            return {
                step.statement.home for step in steps[1:] if step.prints_within
            } or ran
        guards = {(s.file, s.test) for s in program.statements if _gives_text(s)}
        choosing = {
            step.statement.home
            for step in steps
            if step.statement.at in guards and not _is_a_loop(step.statement)
        }
        spoke = {step.statement.home for step in steps if step.prints}
        silent = {s.statement.home for s in steps if s.ends and s.call > steps[0].call}
        silent = {
            home for home in silent - spoke if any(map(_gives_text, program.body(home)))
        }
        return choosing or silent or ran - spoke or ran

    def _slice(self, index: int, *, with_tests: bool) -> set[Statement]:
        """The statements that made the values used at this step.

        A value that an earlier line printed was right then, so it is followed no further.
        """
        steps, seen, todo = self._steps, set[int](), [index]
        while todo:
            if (index := todo.pop()) in seen:
                continue
            seen.add(index)
            todo += self._results_used_by(index)
            reads = steps[index].statement.reads
            if len(seen) == 1 and not with_tests:
                wrong = _wrong_values(
                    steps[index].statement, self._expected, self._actual
                )
                reads = [name for name in reads if name in wrong] or reads
            for name in reads:
                todo += self._origin(name, index)
            if len(seen) > 1 or with_tests:
                todo += self._test_above(index)
        return {steps[each].statement for each in seen}

    def _results_used_by(self, index: int) -> list[int]:
        """The last step of each call that this step made."""
        return [n for n, s in enumerate(self._steps) if s.caller == index and s.ends]

    def _test_above(self, index: int) -> list[int]:
        """The `if` that chose this step. The test of a loop says little about a value."""
        step = self._steps[index]
        for earlier in reversed(range(index)):
            other = self._steps[earlier]
            if other.call == step.call and other.statement.line == step.statement.test:
                return [] if _is_a_loop(other.statement) else [earlier]
        return []

    def _origin(self, name: str, index: int) -> list[int]:
        step = self._steps[index]
        for earlier in reversed(range(index)):
            other = self._steps[earlier]
            is_visible = other.call == step.call or name.startswith(".")
            if other.ends or not is_visible:
                continue
            if name in other.statement.sets and not (
                step.ends and other.statement is step.statement
            ):
                return [earlier]
            if other.prints and name in other.statement.reads:
                return []
        function = self._run.program.definition(step.statement.home)
        is_parameter = function and name in (each.arg for each in function.args.args)
        return [step.caller] if is_parameter and step.caller >= 0 else []


def _steps(run: FailingRun) -> Iterator[_Step]:
    calls: dict[int, tuple[int, int]] = {}  # by depth: a call's number, and its caller
    latest: dict[int, int] = {}  # by depth: the index of its last step
    index = 0
    for number, event in enumerate(run.trace.events, run.trace.start):
        if statement := run.program.statement(event.at):
            call = calls.setdefault(
                event.depth, (number, latest.get(event.depth - 1, -1))
            )
            printed = number in run.trace.prints
            prints = printed and bool(_PRINTERS & {*statement.calls})
            yield _Step(
                statement, *call, bool(event.returned), prints, printed and not prints
            )
            latest[event.depth] = index
            index += 1
        if event.returned:
            calls.pop(event.depth, None)
            latest.pop(event.depth, None)


def _pair(lines: tuple[str, ...], at: int) -> tuple[str, str]:
    first, second, *_ = *lines[at:], "", ""
    return first.strip(), second.strip()


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+|[^\w\s]", text))


def _fit(statement: Statement, line: str) -> int:
    """How much of the line is in the statement's strings, if they are all in the line."""
    texts = [" ".join(text.split()) for text in statement.texts if text.strip()]
    line = " ".join(line.split())
    fit = sum(map(len, texts)) if all(text in line for text in texts) else 0
    return fit if fit > 1 else 0


def _wrong_values(statement: Statement, expected: str, actual: str) -> set[str]:
    """The variables and fields in those parts of a print that came out wrong."""
    call = getattr(statement.node, "value", None)
    pieces: list[ast.expr] = []
    for each in call.args if isinstance(call, ast.Call) else ():
        pieces += each.values if isinstance(each, ast.JoinedStr) else [each]
    values = [each for each in pieces if not isinstance(each, ast.Constant)]
    pattern = r"\s*".join(
        (
            r"\s*".join(map(re.escape, str(each.value).split()))
            if isinstance(each, ast.Constant)
            else r"(\S+)"
        )
        for each in pieces
    )
    if len(values) > _MOST_VALUES:
        return set()
    ours, theirs = (re.search(pattern, line[:200]) for line in (expected, actual))
    if not (ours and theirs):
        return set()
    return {
        f".{node.attr}" if isinstance(node, ast.Attribute) else node.id
        for value, right, got in zip(
            values, ours.groups(), theirs.groups(), strict=True
        )
        if right != got
        for node in ast.walk(value)
        if isinstance(node, ast.Name | ast.Attribute)
    }


def _likeness(statement: Statement, line: str) -> int:
    """How many of the line's words it prints, if that is at least half of them."""
    wanted = set(re.findall(r"[^\W\d]+", line))
    shared = len(wanted & _words(" ".join(statement.texts)))
    return shared if 2 * shared >= len(wanted) else 0


def _gives_text(statement: Statement) -> bool:
    is_yield = isinstance(getattr(statement.node, "value", None), ast.Yield)
    return is_yield or bool(_PRINTERS & {*statement.calls})


def _formats_a_number(statement: Statement) -> bool:
    specs = (getattr(node, "format_spec", None) for node in ast.walk(statement.node))
    return any(specs) or "round" in statement.calls


def _is_a_test(statement: Statement) -> bool:
    return hasattr(statement.node, "test")


def _is_a_loop(statement: Statement) -> bool:
    return isinstance(statement.node, ast.While | ast.For)
