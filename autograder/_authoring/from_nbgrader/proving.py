"""Try a notebook assignment's tests on faults, and hold its marks to nbgrader's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from autograder._authoring.from_nbgrader.faults import Fault, faults, handed_in
from autograder._authoring.from_nbgrader.original import (
    NbgraderFailed,
    Scores,
    has_nbgrader,
    nbgrader_course,
)
from autograder._cell_marking.scorer import NotebookScorer
from autograder._course.assignment import Assignment
from autograder._course.notebooks import hidden_files, notebook_settings
from autograder._course.starters import starter_files
from autograder._errors import UserError
from autograder._notebook.cells import Json, cell_name, joined, parse_notebook
from autograder._notebook.source import Source
from autograder._records import Kind, Result, Submission
from autograder._text import clip, number, plural

_FEWEST_FAULTS, _MOST_FAULTS = 3, 12
_FOR_FAULTS = 20  # seconds, if the fewest do not take longer
_FAULTS_FOR_NBGRADER = 3


@dataclass
class Trial:
    """The results of the solution, the starter and some faults."""

    solution: Result
    starter: Result
    faults: dict[Fault, Result] = field(default_factory=dict)

    @property
    def missed(self) -> list[Fault]:
        best = _verdicts(self.solution)
        return [f for f, result in self.faults.items() if _verdicts(result) == best]


def _verdicts(result: Result) -> list[tuple[float, bool]]:
    return [(outcome.score, outcome.failed) for outcome in result.outcomes]


def try_tests(
    assignment: Assignment, scorer: NotebookScorer, most: int | None = None
) -> Trial:
    """With no `most`, as many faults are tried as are quick."""
    sources, releases = scorer.sources, starter_files(assignment)

    def mark(notebooks: dict[str, bytes]) -> Result:
        return scorer.mark(
            Submission("", assignment.name, data=notebooks, marks_only=True)
        )

    trial = Trial(
        mark(handed_in(releases, sources)),
        mark({name: text.encode() for name, text in releases.items()}),
    )
    seconds = [
        run.result.facts.get("seconds", 0)
        for source in sources
        for run in scorer.solved(source, hidden=True).cells
        if run.result and run.result.facts
    ]
    scorer.allow(1 + 5 * max(seconds, default=0))  # many faults make an endless loop
    if most is None:
        quick = int(_FOR_FAULTS / (sum(seconds) + 0.01))
        most = max(_FEWEST_FAULTS, min(_MOST_FAULTS, quick))
    for fault in faults(sources)[:most]:
        trial.faults[fault] = mark(handed_in(releases, sources, fault))
    return trial


def remarks_on(
    trial: Trial, assignment: Assignment, most_missed: int = 3
) -> Iterator[str]:
    """What an instructor should know of the tests."""
    for outcome in trial.solution.outcomes:
        if outcome.failed:
            yield (
                f"Warning: the solution gets only {number(outcome.score)} of "
                f"{number(outcome.points)} for {outcome.title}"
            )
    yield from (
        f"Warning: even the solution needs review. {r}" for r in trial.solution.review
    )
    if free := [o.title for o in trial.starter.outcomes if o.score]:
        yield (
            f"Warning: an untouched notebook gets {number(trial.starter.score or 0)} of "
            f"{number(assignment.points)}, from: {clip(' '.join(free))}"
        )
    if trial.faults:
        caught = len(trial.faults) - len(trial.missed)
        start = "The" if caught else "Warning: the"
        yield f"{start} tests catch {caught} of {plural(len(trial.faults), 'small fault')}."
        yield from (
            f"  Missed: {clip(fault.words)}" for fault in trial.missed[:most_missed]
        )


def prove(assignment: Assignment, sources: Sequence[Source], trial: Trial) -> str:
    """Return what was compared. Raise UserError at any difference from nbgrader."""
    if not has_nbgrader():
        return "Not compared with nbgrader, which is not installed."
    results = {"the solution": trial.solution, "an untouched notebook": trial.starter}
    comparable = [(f, r) for f, r in trial.faults.items() if _is_comparable(r)]
    comparable.sort(key=lambda pair: pair[0] in trial.missed)
    results |= {f"the fault {f.words}": r for f, r in comparable[:_FAULTS_FOR_NBGRADER]}
    settings = notebook_settings(assignment)
    settings.timeout *= 10  # nbgrader goes by the clock, which load stretches
    around = tuple(filter(None, (settings.header, settings.footer)))
    files = assignment.solution_bytes(
        (*assignment.files, *assignment.provided, *around)
    )
    provided = assignment.solution_bytes(settings.editable)
    students = {
        f"s{at}": provided | r.submission.data for at, r in enumerate(results.values())
    }
    try:
        with nbgrader_course(files | hidden_files(assignment), settings) as course:
            _require_same_release(starter_files(assignment), course.release())
            scores = course.autograde(students)
    except NbgraderFailed as error:
        return f"Warning: not compared with nbgrader, which fails here: {error.args[0]}"
    for student, (what, result) in zip(students, results.items(), strict=True):
        for difference in differences(sources, result, scores.get(student, {})):
            if student in scores:
                raise UserError(
                    f"For {what}, {difference} If that test uses chance, give it a seed. "
                    "If it needs the network or another program, it cannot be graded here."
                )
    if "s0" not in scores:
        return "Warning: not compared with nbgrader, which cannot grade the solution."
    return (
        "nbgrader makes the same release, and gives every cell the same points, for the "
        f"solution and {plural(len(scores) - 1, 'other notebook')}."
    )


def _is_comparable(result: Result) -> bool:
    """A fault that ran out of time was given less of it than nbgrader would give."""
    findings = (o.finding for o in result.outcomes if o.finding)
    errors = (
        o.text for cell in result.cells for o in cell.outputs if o.kind == "error"
    )
    is_stopped = any(f.kind is Kind.LIMIT for f in findings) or any(
        text.startswith("KeyboardInterrupt") for text in errors
    )
    return not (result.review or is_stopped)


def differences(
    sources: Sequence[Source], result: Result, scores: Scores
) -> Iterator[str]:
    """Yield a sentence for each cell to which nbgrader gave other points."""
    ours: dict[str, float | None] = {o.check: o.score for o in result.outcomes}
    ours |= dict.fromkeys(result.unanswered, 0)
    for source in sources:
        for cell in (*source.tests, *source.by_hand):
            label, mine = cell.solved.label, ours.get(source.key(cell))
            theirs = scores.get((source.name, label.grade_id))
            if label.points and not label.task and mine != theirs:
                yield (
                    f"nbgrader gives {_points(theirs)} for {cell.title} "
                    f"({cell_name(source.name, cell.number)}), and cardlab {_points(mine)}."
                )


def _points(score: float | None) -> str:
    return "no mark" if score is None else number(score)


def _require_same_release(ours: Mapping[str, str], theirs: Mapping[str, bytes]) -> None:
    for name, text in ours.items():
        mine, other = (_as_released(each) for each in (text, theirs[name].decode()))
        if mine != other:
            pairs = enumerate(zip(mine, other, strict=False), 1)
            at = next((n for n, (one, two) in pairs if one != two), len(mine))
            raise UserError(
                f"nbgrader's release differs from ours in {cell_name(name, at)}."
            )


def _as_released(text: str) -> list[tuple[object, ...]]:
    def facts(cell: Json) -> tuple[object, ...]:
        metadata = cell["metadata"]
        locks = metadata.get("deletable"), metadata.get("editable")
        checksum = metadata.get("nbgrader", {}).get("checksum")
        return (
            cell["cell_type"],
            joined(cell["source"]),
            locks,
            checksum,
            cell.get("outputs"),
        )

    return list(map(facts, parse_notebook(text)["cells"]))
