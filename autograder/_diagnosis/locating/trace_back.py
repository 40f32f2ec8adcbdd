"""Follow a wrong value back through a trace, to the statement that made it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from autograder._diagnosis.locating.reading import Reading, Statement
from autograder._diagnosis.locating.reruns import Trace
from autograder._records import Finding, Kind
from autograder._text import differing_span

_MOST_HOPS = 6
_MANY_PASSES = 10


class Lead(NamedTuple):
    statement: Statement
    says: str  # only what the trace shows
    event: int


def _differ_in_rounding(line: str, other: str) -> bool:
    """Then the value is right, and the print shows too many of its digits or too few."""
    numbers = (re.findall(r"\d+\.\d+", text) for text in (line, other))
    for pair in zip(*numbers, strict=False):
        short, long = sorted(map(str, pair), key=len)
        if short != long:
            return f"{float(long):.{len(short.partition('.')[2])}f}" == short
    return False


class TraceBack:
    def __init__(self, reading: Reading, trace: Trace) -> None:
        self._reading = reading
        self._start, self._events = trace.start, trace.events
        self._statements = [reading.statement(event.at) for event in trace.events]

    def trail(self, finding: Finding, last_step: str) -> list[Lead]:
        """From where the failure showed, back to where its value was made."""
        leads = islice(self._trail(finding, last_step), _MOST_HOPS)
        return [lead._replace(event=lead.event + self._start) for lead in leads]

    def _trail(self, finding: Finding, last_step: str) -> Iterator[Lead]:
        place = finding.place
        named = self._reading.statement((place.file, place.line)) if place else None
        if finding.kind is Kind.LIMIT and (loop := self._endless_loop()):
            yield loop
        elif named and named.kind not in ("FunctionDef", "ClassDef"):
            for index, statement in self._backwards(len(self._events)):
                if statement is named and not self._events[index].returned:
                    yield Lead(statement, "", index)
                    if finding.diff and finding.kind is Kind.WRONG:
                        yield from self._from_print(index, statement, finding)
                    return
        elif field := re.fullmatch(r"\w+(?:\.\w+)*(\.\w+)", last_step):
            leads = (
                [*self._from_end(None, finding)] if self._was_a_call(field[1]) else []
            )
            yield from leads or self._from_field(field[1], len(self._events))
        else:
            yield from self._from_end(named, finding)

    def _backwards(self, before: int) -> Iterator[tuple[int, Statement]]:
        for index in reversed(range(before)):
            if statement := self._statements[index]:
                yield index, statement

    def _endless_loop(self) -> Lead | None:
        """The outermost that was still going round. Those inside it do end."""
        tests = [
            (i, s) for i, s in self._backwards(len(self._events)) if s.kind == "While"
        ]
        passes = Counter(statement.at for _, statement in tests)
        going = [(i, s) for i, s in tests if passes[s.at] > _MANY_PASSES]
        if not (going and self._start):
            return None
        index, loop = min(going, key=lambda t: (self._events[t[0]].depth, t[1].line))
        return Lead(loop, "This loop was still going round when it was stopped.", index)

    def _was_a_call(self, field: str) -> bool:
        """Whether reading it ran a property."""
        last = self._statements[-1] if self._statements else None
        return last is not None and f".{last.function}" == field

    def _from_end(self, suspect: Statement | None, finding: Finding) -> Iterator[Lead]:
        """Start where the suspected function last ended, or else the last one called."""
        ends = [
            (index, statement)
            for index, statement in self._backwards(len(self._events))
            if self._events[index].returned and statement.function
        ]
        own = [e for e in ends if suspect and e[1].function_line == suspect.line]
        own = [e for e in own if suspect and e[1].file == suspect.file]
        if not ends or (suspect and suspect.kind == "FunctionDef" and not own):
            return
        index, statement = (own or ends)[0]
        gave, name = self._events[index].returned, statement.function
        said = f"{finding.summary} {finding.actual}"
        about_none = gave == "None" and re.search(r"\bNone\b|NoneType", said)
        if gave == "(an error)":
            yield Lead(statement, f"An error ended `{name}` at this line.", index)
        elif statement.kind != "Return" and about_none and name != "__init__":
            says = f"`{name}` ended at this line without a `return`, so it gave None."
            yield Lead(statement, says, index)
        elif leads := self._from_field_in(finding.summary, name, index + 1):
            yield from leads
        elif statement.kind == "Return" and (gave != "None" or about_none):
            yield Lead(statement, f"`{name}` returned {gave} from this line.", index)
            yield from self._behind(index, statement)
        else:
            says = f"`{name}` ended here. Look back for what it got wrong or left out."
            yield Lead(statement, says, index)

    def _from_field_in(self, summary: str, function: str, before: int) -> list[Lead]:
        """What this function did with a field that the failure speaks of."""
        fields = {n for _, s in self._backwards(len(self._events)) for n in s.sets}
        words = re.findall(r"\w+", summary)
        spellings = (
            f".{mark}{w}" for w in words if w != function for mark in ("", "_")
        )
        field = next((each for each in spellings if each in fields), None)
        leads = islice(self._from_field(field, before), _MOST_HOPS) if field else ()
        return [lead for lead in leads if lead.statement.function == function]

    def _from_field(self, field: str, before: int) -> Iterator[Lead]:
        for index, statement in self._backwards(before):
            if field in statement.sets and not self._events[index].returned:
                says = f"`{field[1:]}` got its last value on this line."
                yield Lead(statement, says, index)
                yield from self._left_alone(field, index, before) or self._behind(
                    index, statement
                )
                return

    def _left_alone(self, field: str, written: int, before: int) -> list[Lead]:
        """The last change to other fields in a later call, which left this one alone."""
        for index, statement in self._backwards(before):
            is_later = self._events[index].step > self._events[written].step
            if is_later and "." in "".join(statement.sets):
                says = f"`{statement.function}` sets a field here, but ends without "
                return [Lead(statement, f"{says}changing `{field[1:]}`.", index)]
        return []

    def _behind(self, index: int, statement: Statement) -> Iterator[Lead]:
        """Where a statement got its value, if from just one place."""
        if statement.gives in ("True", "False"):
            yield from self._from_test(index, statement)
        elif statement.gives.endswith("()"):
            yield from self._from_call(index, statement.gives.removesuffix("()"))
        elif statement.gives:
            yield from self._from_name(statement.gives, index)

    def _from_name(self, name: str, before: int) -> Iterator[Lead]:
        if name.startswith("."):
            yield from self._from_field(
                name, before - bool(self._events[before].returned)
            )
            return
        reader = self._statements[before]
        for index, statement in self._backwards(before):
            in_scope = reader and statement.function in (reader.function, "")
            if in_scope and name in statement.sets and statement is not reader:
                says = f"`{name}`, which line {reader and reader.line} uses, "
                yield Lead(statement, says + "got its last value on this line.", index)
                if statement.kind != "For":
                    yield from self._behind(index, statement)
                return

    def _from_call(self, index: int, name: str) -> Iterator[Lead]:
        """The return of that function, if it is the student's."""
        events, depth = self._events, self._events[index].depth
        end = index - 1
        if not events[index].returned:
            end = index
            while end + 1 < len(events) and events[end + 1].depth > depth:
                end += 1
        statement = self._statements[end] if end >= 0 else None
        if statement and statement.function == name and events[end].depth > depth:
            gave = events[end].returned
            if statement.kind == "Return" and gave:
                yield Lead(statement, f"`{name}` returned {gave} from this line.", end)
                yield from self._behind(end, statement)

    def _from_test(self, before: int, chosen: Statement) -> Iterator[Lead]:
        for index, statement in self._backwards(before):
            if statement.at == (chosen.file, chosen.test):
                says = f"This test sent the run to line {chosen.line}"
                yield Lead(statement, f"{says}, where it went wrong.", index)
                return

    def _from_print(
        self, index: int, by: Statement, finding: Finding
    ) -> Iterator[Lead]:
        assert finding.diff
        diff = finding.diff
        theirs = "".join(diff.actual[diff.actual_at :][:1])
        ours = "".join(diff.expected[diff.expected_at :][:1])
        start, end = differing_span(theirs, ours)
        wrong = theirs[start:end].split()
        code = " ".join(
            self._reading.text((by.file, n)) for n in range(by.line, by.last + 1)
        )
        if len(wrong) != 1:
            # Its own words in the wrong place are the fault of whatever chose them.
            if (
                not start
                and theirs.split()[:1] != ours.split()[:1]
                and wrong
                and wrong[0] in code
            ):
                yield from self._from_test(index, by)
        elif wrong[0].strip(".,:!") not in code and not _differ_in_rounding(
            theirs, ours
        ):
            trails = [
                [*islice(self._from_name(name, index), _MOST_HOPS)] for name in by.reads
            ]
            yield from max(filter(None, trails), key=lambda t: t[0].event, default=())
