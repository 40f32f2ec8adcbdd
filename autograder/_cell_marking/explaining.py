"""Say why a test cell lost marks, and name the student's cell and line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder._cell_marking.points import Reason, points_of
from autograder._cell_marking.reading import is_open, line_that_sets, names_in
from autograder._cell_marking.running import CellRun
from autograder._course.assignment import Assignment
from autograder._diagnosis import failed_tests
from autograder._diagnosis.definitions import top_level_names
from autograder._diagnosis.raised import UNREADABLE, explain_error
from autograder._diagnosis.stops import explain_stop
from autograder._limits import Limits
from autograder._records import Code, Finding, Kind, Place
from autograder._runner.protocol import Stopped
from autograder._runner.replies import Raised
from autograder._text import clip, number, plural

_ABOUT_STDERR = (
    "A test gives no marks if anything is written to stderr, even a warning."
)
_MOST_PRINTED = 600
_CONTEXT = 6  # lines of a test


class Explainer:
    def __init__(
        self,
        runs: Sequence[CellRun],
        files: Mapping[str, str],
        assignment: Assignment,
        limits: Limits,
    ) -> None:
        """`files` are the submission's, and so all that feedback can quote from."""
        self._runs, self._assignment, self._limits = runs, assignment, limits
        locked = {each.cell.name for each in runs if each.cell.label.is_locked}
        self._files = {n: text for n, text in files.items() if n not in locked}

    def finding(self, at: int) -> Finding:
        """Of the test at this position, which has lost marks."""
        run = self._runs[at]
        score, reason = points_of(run)
        if reason is Reason.FAILED:
            return self.failure(self.first_cause(at))
        printed = "".join(o["text"] for o in run.outputs if o["kind"].startswith("std"))
        printed = clip(printed.strip(), _MOST_PRINTED)
        if reason is Reason.STDERR:
            finding = Finding(
                Kind.WRONG,
                f"A warning or an error message came out while {run.cell.name} ran.",
                _ABOUT_STDERR,
            )
        else:
            most = plural(run.cell.label.points, "mark")
            finding = Finding(
                Kind.WRONG,
                f"The test in {run.cell.name} gave {number(score)} of {most}.",
            )
        picture = f"It printed:\n{printed}" if printed else ""
        return self._placed(replace(finding, picture=picture), at, names_in(run.text))

    def first_cause(self, at: int) -> int:
        """The position of the earliest failed cell that left this one without a value."""
        raised = self._raised(at)
        is_missing = bool(raised and raised.builtin == "NameError" and raised.name)
        if raised and not is_missing and self._own_frames(raised.frames):
            return at
        names = [raised.name] if raised and is_missing else self._names_used(at)
        for name in names:
            if (maker := self._maker(name, at)) is None:
                continue
            run = self._runs[maker]
            if run.has_failed and (is_missing or not self._got_to_set(name, maker)):
                return self.first_cause(maker)
        return at

    def _got_to_set(self, name: str, at: int) -> bool:
        """Whether a cell that failed had given a name its last value by then."""
        run, raised = self._runs[at], self._raised(at)
        if run.stopped or (raised and raised.type in UNREADABLE):
            return False
        return 0 < line_that_sets(name, run.text) < run.line

    def _maker(self, name: str, before: int) -> int | None:
        """The position of the last cell that sets a name, or whose solution does."""
        for at in reversed(range(before)):
            run, original = self._runs[at], self._runs[at].cell.original
            solved = (
                original.solved.text if original and run.cell.label.solution else ""
            )
            is_code = run.cell.marked(hidden=False).kind == "code"
            if is_code and (
                line_that_sets(name, run.text) or line_that_sets(name, solved)
            ):
                return at
        return None

    def failure(self, at: int) -> Finding:
        """Of the cell at this position, which raised an exception or was stopped."""
        run, raised = self._runs[at], self._raised(at)
        if not run.result:
            summary = f"{run.cell.name} was not run, as so many cells had been stopped."
            return Finding(Kind.LIMIT, summary)
        if run.stopped or run.is_late:
            frames = raised.frames if raised else ()
            stopped = run.stopped or Stopped(Code.CPU, frames)
            stopped = replace(stopped, frames=_plain(stopped.frames))
            finding = explain_stop(stopped, self._files, self._limits)
        elif raised:
            finding = self._error(raised, at)
        else:
            facts = run.result.failed or {}
            failed = failed_tests.FailedTest(
                facts.get("assertion", ""),
                tuple(facts.get("values", ())),
                facts.get("statement", ""),
                message=facts.get("message", ""),
                text=facts.get("text", ""),
            )
            finding = failed_tests.explain(failed, f"`{clip(self._line(at), 100)}`")
            if self._line(at).startswith("raise ") and failed.text:
                finding = Finding(
                    Kind.WRONG, f"The test says: {clip(failed.text, 300)}"
                )
        if not finding.place and run.cell.name in self._files:
            finding = replace(finding, place=Place(run.cell.name, run.line))
        if run.cell.name not in self._files:
            kind = "test" if run.cell.label.is_test else "given code"
            heading = f"The {kind} is {Place(run.cell.name, run.line)}:"
            picture = f"{heading}\n{self._lines_up_to_failure(at)}\n\n{finding.picture}"
            finding = replace(finding, picture=picture.strip())
        finding = replace(finding, refusal=finding.refusal or run.result.refusal)
        return (
            finding
            if finding.place
            else self._placed(finding, at, self._names_used(at))
        )

    def _error(self, raised: Raised, at: int) -> Finding:
        raised = replace(raised, frames=_plain(raised.frames))
        finding = explain_error(raised, self._files, self._assignment)
        if raised.type == "StdinNotImplementedError":
            rule = "A notebook is graded with no keyboard. Put the value in the code."
            return replace(finding, rule=rule)
        if raised.type in UNREADABLE:
            return replace(finding, rule=finding.rule.replace("this file", "this cell"))
        if raised.builtin != "NameError" or not raised.name:
            return finding
        for later in self._runs[at + 1 :]:
            if later.cell.is_own and line_that_sets(raised.name, later.text):
                rule = (
                    f"`{raised.name}` gets its value only in {later.cell.name}. The "
                    "cells are run once, from the top. Try: Restart and Run All."
                )
                line = line_that_sets(raised.name, later.text)
                place = finding.place or Place(later.cell.name, line)
                return replace(finding, rule=rule, place=place)
        return finding

    def _placed(self, finding: Finding, at: int, names: Sequence[str]) -> Finding:
        """Point to where the student gives one of these names its value."""
        name, maker = self._suspect(at, names)
        if maker is None:
            answers = [
                each.cell for each in self._runs[:at] if each.cell.label.solution
            ]
            code = [a.name for a in answers if a.marked(hidden=False).kind == "code"]
            is_there = code and code[-1] in self._files
            return replace(finding, place=Place(code[-1])) if is_there else finding
        run = self._runs[maker]
        uses = set(names_in(run.text)) - {name}
        if faulty := [each for each in self._suspects_before(at) if each in uses]:
            rule = (
                f"`{name}` uses `{faulty[0]}`, which fails an earlier test. Fix that "
                "first, and this may pass too."
            )
            return replace(finding, rule=rule)
        place = top_level_names(run.cell.name, run.text).get(name)
        if not (place and place.function):
            place = Place(run.cell.name, line_that_sets(name, run.text))
        return replace(finding, place=place)

    def _suspect(self, at: int, names: Sequence[str]) -> tuple[str, int | None]:
        """Of these names, the one that the student set last, and that cell's position."""
        makers = ((name, self._maker(name, at)) for name in names)
        own = [
            (name, maker)
            for name, maker in makers
            if maker is not None
            and self._runs[maker].cell.is_own
            and self._runs[maker].cell.name in self._files
        ]
        on_the_line = [pair for pair in own if pair[0] in names_in(self._statement(at))]
        return max(on_the_line or own[:1], key=lambda p: p[1], default=("", None))

    def _suspects_before(self, at: int) -> list[str]:
        return [
            self._suspect(earlier, self._names_used(earlier))[0]
            for earlier, run in enumerate(self._runs[:at])
            if run.cell.label.is_test and run.has_failed
        ]

    def _statement(self, at: int) -> str:
        result = self._runs[at].result
        return ((result and result.failed) or {}).get("statement") or self._line(at)

    def _names_used(self, at: int) -> list[str]:
        """Those on the line that failed, and then those on the lines above it."""
        run = self._runs[at]
        lines = run.text.split("\n")
        above = lines[: run.line or len(lines)][::-1]
        return names_in("\n".join([self._statement(at), *above]))

    def _line(self, at: int) -> str:
        run = self._runs[at]
        return "".join(run.text.split("\n")[max(run.line, 1) - 1 : run.line]).strip()

    def _lines_up_to_failure(self, at: int) -> str:
        run = self._runs[at]
        lines = run.text.split("\n")
        end = run.line
        while 0 < end < min(len(lines), run.line + _CONTEXT) and is_open(
            lines[run.line - 1 : end]
        ):
            end += 1
        return "\n".join(map(clip, lines[max(0, run.line - _CONTEXT) : end])).strip(
            "\n"
        )

    def _raised(self, at: int) -> Raised | None:
        result = self._runs[at].result
        return result.raised if result else None

    def _own_frames(self, frames: Sequence[Place]) -> list[Place]:
        return [frame for frame in frames if frame.file in self._files]


def hint_for_hidden(run: CellRun) -> str:
    """What a student may know of a hidden test that fell short. It quotes nothing."""
    score, reason = points_of(run)
    if reason is Reason.STDERR:
        return _ABOUT_STDERR
    if reason is Reason.NUMBER:
        return f"It gave {number(score)} of {plural(run.cell.label.points, 'mark')}."
    if run.is_late or (run.stopped and run.stopped.reason in (Code.CPU, Code.WALL)):
        return "It ran out of time. Look for an input on which a loop never ends."
    return ""


def _plain(frames: Sequence[Place]) -> tuple[Place, ...]:
    """A cell is no module, whatever Python calls its top level."""
    return tuple(
        replace(frame, function="") if frame.function == "<module>" else frame
        for frame in frames
    )
