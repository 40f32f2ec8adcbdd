"""One failing check, and the run of the student's code that it made."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from autograder._diagnosis.locating.reruns import Trace, TracedCall
from autograder._diagnosis.reading.facts import Line, Statement
from autograder._diagnosis.reading.program import Program
from autograder._records import Finding, Outcome, Sign


@dataclass(frozen=True)
class FailingRun:
    outcome: Outcome
    finding: Finding
    program: Program
    trace: Trace
    files: Collection[str]  # that may be at fault

    @cached_property
    def ran(self) -> list[Statement]:
        found = map(self.program.statement, self.trace.ran)
        return [each for each in dict.fromkeys(found) if each]

    @cached_property
    def entered(self) -> set[Line]:
        """The def of each function that ran."""
        return {self.program.home(at) for at in self.trace.entered}

    @cached_property
    def frames(self) -> list[Line]:
        """The lines that were running when it crashed or was stopped, outermost first."""
        return [(f.file, f.line) for f in self.finding.frames if f.file in self.files]

    @cached_property
    def calls(self) -> list[tuple[Line, TracedCall]]:
        """Each call that the check itself made, with the def of its function."""
        return [(self.program.home(call.at), call) for call in self.trace.calls]

    @cached_property
    def constructor_at_fault(self) -> Line | None:
        """The __init__ of a class whose object lacked a field that is known to be one."""
        program, clues = self.program, self.finding.clues
        cls = program.class_named(clues.owner)
        if clues.sign is not Sign.UNKNOWN_MEMBER or not cls:
            return None
        members = {(cls.file, each.lineno) for each in getattr(cls.node, "body", ())}
        constructor = min(self.functions_named("__init__") & members, default=None)
        function = program.definition(constructor) if constructor else None
        if not function:
            return None
        is_given = clues.name.lstrip("_") in (each.arg for each in function.args.args)
        is_used = any(
            f".{clues.name}" in each.reads + each.sets and clues.name not in each.calls
            for each in program.statements
        )
        return constructor if is_given or is_used else None

    def functions_named(self, name: str) -> set[Line]:
        """Those that ran. `name` may have its class in front."""
        short = name.rpartition(".")[2]
        return {f for f in self.entered if short and self.program.name(f) == short}
