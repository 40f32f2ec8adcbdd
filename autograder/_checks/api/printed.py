"""Set what a check's program printed beside the expected output."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder._checks.check_run import CheckRun
from autograder._checks.goldens import Case
from autograder._checks.output.cases import Cases
from autograder._checks.output.compare import OutputComparison, Rules, Strictness
from autograder._checks.output.context import Context
from autograder._checks.output.drawings import has_drawing
from autograder._checks.output.lines import (
    Transcript,
    ends_in_a_pause,
    with_answers_found,
)
from autograder._checks.output.tokens import as_seen
from autograder._records import Change, Finding, Kind
from autograder._runner.replies import Piece


@dataclass(frozen=True)
class Printed:
    """One run's output, and how the run came about."""

    pieces: Sequence[Piece]
    program: str = ""
    answers: Sequence[str] = ()
    other_input: str = ""  # its arguments and files
    draws: Sequence[str] = ()
    crash: Finding | None = None  # what cut it short


class OutputCheck:
    def __init__(
        self, run: CheckRun, printed: Printed, expected: str | None, rules: Rules
    ) -> None:
        """With no `expected` text, it is the solution's."""
        self._run, self._printed, self._rules = run, printed, rules
        self.case: Case | None = None
        actual = Transcript.of(printed.pieces)
        if expected is None:
            expected = self._golden(actual)
        text = as_seen(expected)
        self.expected: Transcript
        if self.case:
            self.expected = Transcript(text, tuple(self.case.typed))
        else:
            self.expected = with_answers_found(text, printed.answers, actual)
        # The quick pass overlooks spaces and blank lines unless it is told not to.
        is_strict = rules.strictness in (Strictness.STRICT, Strictness.EXACT)
        if run.work.is_solution and (is_strict or has_drawing(self.expected.lines)):
            run.reads_output = True

    def _golden(self, actual: Transcript) -> str:
        run, printed, rules = self._run, self._printed, self._rules
        name, hidden = run.next_golden(), run.check.hidden
        case = None
        if not rules.judge and rules.strictness is not Strictness.STRICT:
            case = Case(printed.program, actual.typed, printed.draws)
        text = "".join(piece.text for piece in printed.pieces)
        text = run.goldens.get(name, text, hidden=hidden, case=case)
        self.case = case and run.goldens.case(name, hidden=hidden)
        return text

    def finding(self, tolerance: float) -> Finding | None:
        """How the text differs, or the crash that cut it short."""
        run, printed, topic = self._run, self._printed, self._rules.topic
        comparison = OutputComparison(
            self.expected,
            printed.pieces,
            self._context(tolerance),
            self._rules,
            is_waiting=self._is_waiting(),
        )
        finding, faults = comparison.finding(), comparison.faults
        if finding and faults and faults[0].at:
            finding = replace(finding, place=run.sources.find(faults[0].at))
        crash = printed.crash
        if crash and (run.goldens.recording or _matters_more(crash, finding, topic)):
            finding = crash
        is_off_topic = topic and faults and all(f.topic != topic for f in faults)
        return None if is_off_topic else finding

    def _context(self, tolerance: float) -> Context:
        run, printed = self._run, self._printed
        if self.case and not run.goldens.recording:
            cases = run.goldens.cases_of(self.case.program, hidden=run.check.hidden)
        else:
            cases = Cases([self.expected])
        return Context(
            cases,
            # A function, since finding them is slow. A case needs no such shapes.
            frozenset if self.case else run.goldens.answer_shapes,
            "\n".join([printed.other_input, *printed.answers]).strip(),
            "\n".join(run.work.sources.values()),
            tolerance,
        )

    def _is_waiting(self) -> bool:
        """Whether it ran out of answers at a prompt, other than a last "Press Enter"."""
        crash, pieces = self._printed.crash, self._printed.pieces
        if not (crash and crash.exception == "EOFError" and pieces):
            return False
        has_prompt = bool(as_seen(pieces[-1].text).rpartition("\n")[2].strip())
        return has_prompt and not (self._rules.judge or ends_in_a_pause(pieces))


def _matters_more(crash: Finding, finding: Finding | None, topic: str) -> bool:
    """After the last line, exit() or a "press Enter" does no harm.

    Nor is a crash there the business of a check about one topic.
    """
    is_mild = bool(topic) or crash.exception in ("SystemExit", "EOFError")
    if finding is None or finding.kind is not Kind.WRONG or finding.is_undecided:
        return not is_mild
    if any(each.change is Change.MISSING_LINE for each in finding.differences[:1]):
        return True
    # Otherwise the crash comes first, unless the output had gone wrong before it.
    return not (finding.diff and finding.diff.actual_at + 1 < len(finding.diff.actual))
