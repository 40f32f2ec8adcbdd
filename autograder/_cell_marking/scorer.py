"""Mark submissions to a notebook assignment, one after another."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from autograder._cell_marking.doubts import reasons_for_review, remarks
from autograder._cell_marking.explaining import Explainer, hint_for_hidden
from autograder._cell_marking.points import Reason, falls_short, points_of
from autograder._cell_marking.running import (
    RUNNER,
    CellRun,
    CellRunner,
    NotebookRun,
    hung_in_public,
)
from autograder._cell_marking.shown import Display
from autograder._course.assignment import Assignment
from autograder._course.notebooks import (
    hidden_files,
    notebook_settings,
    require_built,
    sources_of,
)
from autograder._diagnosis.refusals import describe_refusal
from autograder._errors import UserError
from autograder._limits import Options
from autograder._notebook.cells import cells_of, parse_notebook
from autograder._notebook.matching import MatchedCell, is_unanswered, match_cells
from autograder._notebook.source import Source
from autograder._records import (
    Finding,
    Kind,
    Outcome,
    PartMark,
    Result,
    ShownCell,
    Submission,
)
from autograder._runner.protocol import Runner
from autograder._runner.sandbox import Sandbox

SHELL_PACKAGE = "ipython"
_MORE_MEMORY = 768  # MB. A notebook keeps every value that any of its cells has made.
_IMPORT = re.compile(r"(?m)^\s*(?:from +([\w.]+) +import +(\w+)|import +([\w., ]+))")


@contextmanager
def notebook_scorer(
    assignment: Assignment, options: Options
) -> Iterator["NotebookScorer"]:
    limits = replace(options.limits, memory_mb=options.limits.memory_mb + _MORE_MEMORY)
    with Sandbox(replace(options, limits=limits)) as sandbox:
        yield NotebookScorer(assignment, sandbox)


@dataclass(frozen=True)
class _Marked:
    """What one notebook adds to a result."""

    outcomes: Sequence[Outcome]
    unanswered: Sequence[str]
    cells: Sequence[ShownCell] = ()
    notes: Sequence[str] = ()
    review: Sequence[str] = ()


class NotebookScorer:
    def __init__(self, assignment: Assignment, runner: Runner) -> None:
        self._assignment, self._runner = assignment, runner
        self._settings = notebook_settings(assignment)
        self.sources = sources_of(assignment)
        self._provided = assignment.solution_bytes(assignment.provided)
        self._hidden = hidden_files(assignment)
        self._preload = [
            "IPython",
            *imported_by(self.sources, self._provided | self._hidden),
        ]
        self._cells = CellRunner(runner, self._settings)
        self._most_seconds = self._cells.seconds
        self._solved: dict[tuple[str, bool], NotebookRun] = {}

    def allow(self, seconds: float) -> None:
        """From now on, give each cell this long, if that is less than it had."""
        self._cells.seconds = min(seconds, self._cells.seconds)

    def require_ready(self) -> None:
        """Refuse an old hand-out, and a solution that no longer passes on this machine."""
        require_built(self._assignment, self.sources)
        self.require_solution_passes()

    def require_solution_passes(self) -> None:
        for source in self.sources:
            runs = self.solved(source, hidden=True).cells
            for at, run in enumerate(runs):
                is_test = run.cell.label.is_test and run.cell.label.points
                if is_test and not points_of(run).score:
                    own = {
                        r.cell.name: r.text for r in runs if not r.cell.label.is_test
                    }
                    finding = self._explainer(runs, own).finding(at)
                    raise UserError(
                        _solution_fails(run.cell.name, finding, runs[: at + 1])
                    )

    def solved(self, source: Source, *, hidden: bool) -> NotebookRun:
        """The run of the instructor's own notebook."""
        hidden = hidden and self._has_secrets(source)
        if (source.name, hidden) not in self._solved:
            cells = match_cells(source, [cell.solved for cell in source.cells])
            self._load(source, cells, {})
            self._solved[source.name, hidden] = self._cells.run(
                source.name, cells, hidden=hidden, survey=True
            )
        return self._solved[source.name, hidden]

    def mark(self, submission: Submission) -> Result:
        marked = [self._mark(source, submission) for source in self.sources]
        outcomes = tuple(outcome for each in marked for outcome in each.outcomes)
        parts = tuple(
            PartMark(
                part.name,
                part.title,
                round(sum(o.score for o in outcomes if o.part == part.name), 2),
                part.points,
            )
            for part in self._assignment.parts.values()
            if part.points or not self._assignment.points
        )
        review = [reason for each in marked for reason in each.review]
        if submission.left_out and any(o.failed for o in outcomes):
            review.append(
                f"A test failed without {submission.left_out[0]}, past a limit."
            )
        return Result(
            submission,
            self._assignment.title,
            self._assignment.points,
            parts,
            outcomes,
            notes=tuple(note for each in marked for note in each.notes),
            review=tuple(dict.fromkeys(review)),
            cells=tuple(cell for each in marked for cell in each.cells),
            unanswered=tuple(key for each in marked for key in each.unanswered),
        )

    def _mark(self, source: Source, submission: Submission) -> _Marked:
        if source.name not in submission.data:
            return _missing(source)
        notebook = parse_notebook(submission.data[source.name].decode())
        cells = match_cells(source, cells_of(notebook))
        modules = {
            n: t.encode() for n, t in submission.files.items() if n.endswith(".py")
        }
        solution = self.solved(source, hidden=True)
        self._load(source, cells, submission.data | modules)
        run = self._cells.run(source.name, cells, hidden=True)
        lost = [at for at, each in enumerate(run.cells) if falls_short(each)]
        public = run
        if lost and self._has_secrets(source) and not submission.marks_only:
            # Whatever a student is told comes from a process that never saw a secret.
            public = self._cells.run(
                source.name,
                cells,
                hidden=False,
                until=lost[-1] + 1,
                hurried=hung_in_public(run),
            )
        said = list(remarks(cells))
        return _Marked(
            list(self._outcomes(source, run, public, submission.files)),
            [
                source.key(cell.original)
                for at, cell in enumerate(cells)
                if cell.original and cell.label.is_by_hand and is_unanswered(cells, at)
            ],
            list(Display(source, submission.data | self._provided).cells(run.cells)),
            [text for text, may_cost in said if not (may_cost and lost)],
            [
                *(text for text, may_cost in said if may_cost and lost),
                *reasons_for_review(run, public, solution),
            ],
        )

    def _outcomes(
        self,
        source: Source,
        run: NotebookRun,
        public: NotebookRun,
        files: Mapping[str, str],
    ) -> Iterator[Outcome]:
        for at, each in enumerate(run.cells):
            if not ((original := each.cell.original) and each.cell.label.is_test):
                continue
            finding, is_hidden = None, bool(original.hidden_lines)
            if falls_short(each):
                finding = self._open_finding(source, at, run, public, files)
                is_hidden = finding is None
                finding = finding or self._explainer(run.cells, files).finding(at)
            yield Outcome(
                source.key(original),
                original.test_title,
                source.stem,
                each.cell.label.points,
                points_of(each).score,
                hint=hint_for_hidden(each) if is_hidden else "",
                hidden=is_hidden,
                finding=finding,
            )

    def _open_finding(
        self,
        source: Source,
        at: int,
        run: NotebookRun,
        public: NotebookRun,
        files: Mapping[str, str],
    ) -> Finding | None:
        """Why a test fell short, if that can be told with no hidden test."""
        if public is run and self._has_secrets(source):
            return None
        explainer = self._explainer(public.cells, files)
        if falls_short(public.cells[at]) and (
            public is run or self._explains(source, public.cells[at], run.cells[at])
        ):
            return explainer.finding(at)
        # A hidden test may have failed only because an answer does not run at all.
        cause = self._explainer(run.cells, files).first_cause(at)
        if public.cells[cause].cell.is_own and public.cells[cause].has_failed:
            return explainer.failure(explainer.first_cause(cause))
        return None

    def _has_secrets(self, source: Source) -> bool:
        return source.has_hidden_tests or bool(self._hidden)

    def _explains(self, source: Source, public: CellRun, whole: CellRun) -> bool:
        """Whether what a test lost as students have it is why the whole of it lost marks."""
        assert public.cell.original
        solved = self.solved(source, hidden=False).cells[
            public.cell.original.number - 1
        ]
        if points_of(public).reason is Reason.NUMBER:
            return not falls_short(solved) and points_of(public) == points_of(whole)
        # Without the hidden lines, even the solution may get only some of the points.
        return points_of(solved).reason not in (Reason.FAILED, Reason.STDERR)

    def _explainer(
        self, runs: Sequence[CellRun], files: Mapping[str, str]
    ) -> Explainer:
        return Explainer(runs, files, self._assignment, self._runner.limits)

    def _load(
        self, source: Source, cells: Sequence[MatchedCell], files: Mapping[str, bytes]
    ) -> None:
        editable = {n: files[n] for n in self._settings.editable if n in files}
        own = [each.name for each in cells if not each.label.is_locked]
        most = max(len(each.cells) for each in self.sources)
        self._runner.load(
            {**files, **self._provided, **editable},
            {
                "own": own + [name for name in files if name.endswith(".py")],
                "given": [each.name for each in cells if each.label.is_locked],
                "packages": (SHELL_PACKAGE, *self._assignment.packages),
                "runner": RUNNER,
                "preload": self._preload,
                "suite_seconds": most * self._most_seconds,
            },
            self._hidden,
        )


def imported_by(sources: Sequence[Source], files: Mapping[str, bytes]) -> list[str]:
    """The dotted names that the instructor's cells and modules import, or may."""
    texts = [c.solved.text for s in sources for c in s.cells if c.solved.kind == "code"]
    texts += [d.decode(errors="replace") for n, d in files.items() if n.endswith(".py")]
    code = "\n".join(texts)
    names = []
    for origin, member, modules in _IMPORT.findall(code):
        names += [origin, f"{origin}.{member}"] if origin else []
        names += [words[0] for each in modules.split(",") if (words := each.split())]
    if re.search(r"(?m)^%(matplotlib|pylab)|\.(plot|hist)\b", code):
        names.append("matplotlib.pyplot")
    if "numpy" in names:
        names += ["numpy.random", "numpy.testing"]
    tops = {name: name.partition(".")[0] for name in names}
    return [n for n, top in tops.items() if top and top not in sys.stdlib_module_names]


def _missing(source: Source) -> _Marked:
    finding = Finding(
        Kind.UNFINISHED, f"{source.name} is missing.", "Hand in each of the notebooks."
    )
    outcomes = [
        Outcome(source.key(c), c.title, source.stem, points, 0, finding=finding)
        for c in source.tests
        if (points := c.solved.label.points)
    ]
    return _Marked(outcomes, [source.key(cell) for cell in source.by_hand])


def _solution_fails(test: str, finding: Finding, runs: Sequence[CellRun]) -> str:
    lines = [f"The solution gets no marks for the test in {test}. {finding.summary}"]
    lines += [f"See {finding.place}."] if finding.place else []
    lines += [finding.picture] if finding.picture else []
    refusals = [r.result.refusal for r in runs if r.result and r.result.refusal]
    lines += [describe_refusal(refusal) for refusal in refusals[-1:]]
    return "\n".join(lines)
