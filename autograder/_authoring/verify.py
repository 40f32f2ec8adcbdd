"""Grade the checks: mark programs whose faults are known, and judge the results."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from autograder._authoring.aim import Aim, aim_of
from autograder._authoring.replays import Replays, can_be_typed
from autograder._course.assignment import Assignment
from autograder._course.mistakes import FILE, Mistake, read_mistakes
from autograder._course.mutants import Mutant, mutants
from autograder._course.starters import starter_files
from autograder._diagnosis.causes import causes
from autograder._errors import UserError
from autograder._feedback.plain_text import finding_lines
from autograder._limits import Options
from autograder._pipeline.workers import mark_all
from autograder._records import Code, Kind, Outcome, Result, Submission
from autograder._runner.sandbox import Sandbox
from autograder._text import clip, number, plural


@dataclass
class Verification:
    """A line for each expectation, with its problems, and what each mutant lost."""

    expectations: list[tuple[str, list[str]]] = field(default_factory=list)
    losses: dict[Mutant, float] = field(default_factory=dict)
    survivors: dict[Mutant, str] = field(default_factory=dict)  # with any reason
    # For "mistakes" and "mutants": where each one's first cause sends the student.
    aims: dict[str, dict[str, Aim]] = field(default_factory=dict)
    # For each mistake whose replay was typed out: why it misleads, if it does.
    replays: dict[str, str] = field(default_factory=dict)

    def note_aim(
        self, kind: str, name: str, result: Result, solution: Mapping[str, str]
    ) -> None:
        for cause in causes(result)[:1]:
            aim = aim_of(cause.finding, solution, result.submission.files)
            self.aims.setdefault(kind, {})[name] = aim


def verify(
    assignment: Assignment,
    jobs: int,
    *,
    mutate: bool,
    mutant_lines: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Verification:
    mistakes, reasons = read_mistakes(assignment)
    every = list(mutants(assignment))
    for file, old, new in sorted(reasons.keys() - {m.change for m in every}):
        raise UserError(
            f"{assignment.folder / FILE}: no mutant of {file} turns {old!r} into "
            f"{new!r}. Remove that [[equivalent]], or copy it from grade verify."
        )
    tried = every if mutate else []
    edits = [{}, starter_files(assignment), *({m.file: m.source} for m in mistakes)]
    explained = len(edits) + (len(tried) if mutant_lines else 0)
    edits += [{m.change[0]: m.source} for m in tried]
    results = iter(_mark(assignment, edits, explained, jobs, progress))
    report = Verification()
    for name, wanted in (("solution", assignment.points), ("starter", 0)):
        result = next(results)
        wrong = [] if result.score == wanted else [f"It gets {result.score}."]
        title = f"The {name} gets {number(wanted)}"
        report.expectations.append((title, [*wrong, *_faults(result)]))
    solution = assignment.read_solution(assignment.files)
    planted = list(zip(mistakes, results, strict=False))
    report.replays = dict(_replayed(assignment, planted))
    for mistake, result in planted:
        lost = plural(result.max_score - (result.score or 0), "mark")
        problems = [*_unmet(mistake, result, assignment), *_faults(result)]
        report.expectations.append((f"{mistake.name}: loses {lost}", problems))
        report.note_aim("mistakes", mistake.name, result, solution)
    for mutant, result in zip(tried, results, strict=True):
        report.losses[mutant] = _lost(result)
        if not _lost(result):
            report.survivors[mutant] = reasons.get(mutant.change, "")
        elif mutant_lines:
            report.note_aim("mutants", str(mutant), result, solution)
        if faults := _faults(result):
            report.expectations.append((str(mutant), faults))
    caught = {m.change for m in tried} - {m.change for m in report.survivors}
    for change in sorted(caught & reasons.keys()):
        problem = "It loses marks, though it is listed as equivalent."
        report.expectations.append(("{}: {} -> {}".format(*change), [problem]))
    return report


def _mark(
    assignment: Assignment,
    edits: list[dict[str, str]],
    explained: int,
    jobs: int,
    progress: Callable[[int, int], None],
) -> list[Result]:
    """A line to fix is looked for in only the first `explained` of them."""
    solution = assignment.read_solution(assignment.files)
    submissions = (
        Submission(
            str(index),
            assignment.name,
            solution | files,
            marks_only=index >= explained,
        )
        for index, files in enumerate(edits)
    )
    results = []
    for result in mark_all(assignment, submissions, Options(assignment.limits), jobs):
        results.append(result)
        progress(len(results), len(edits))
    return sorted(results, key=lambda result: int(result.submission.student))


def _replayed(
    assignment: Assignment, planted: list[tuple[Mistake, Result]]
) -> Iterator[tuple[str, str]]:
    with Sandbox(Options(assignment.limits)) as sandbox:
        replays = Replays(assignment, sandbox)
        for mistake, result in planted:
            for cause in causes(result)[:1]:
                if can_be_typed(cause.finding):
                    files = result.submission.files
                    yield mistake.name, replays.problem(cause.finding, files)


def first_cause(result: Result) -> str:
    """What the student reads first, on one line."""
    found = causes(result)
    lines = finding_lines(found[0].finding, result.submission.files) if found else ()
    return " ".join(" ".join(lines).split())


def _unmet(mistake: Mistake, result: Result, assignment: Assignment) -> Iterator[str]:
    if not any(p.part == mistake.part and p.score < p.points for p in result.parts):
        yield f"It loses nothing in {mistake.part}."
    for part in assignment.parts.values():
        if part.name != mistake.part and not part.alone and _lost(result, part.name):
            yield f"It also loses marks in {part.name}."
    if mistake.most is not None and _lost(result) > mistake.most:
        yield f"It should lose at most {number(mistake.most)}."
    if " ".join(mistake.says.split()) not in (text := first_cause(result)):
        yield f'The first cause does not say "{mistake.says}": {clip(text, 400)}'


def _faults(result: Result) -> list[str]:
    """The faults of the checks themselves, and of cardlab."""
    ours = [
        f"{o.check} is at fault: {o.finding.summary}"
        for o in result.outcomes
        if o.finding and o.finding.kind is Kind.OURS
    ]
    if result.diagnosis_error:
        ours.append(f"cardlab's own diagnosis raised {result.diagnosis_error}")
    return ours if result.parts else list(result.review)


def _lost(result: Result, part: str = "") -> float:
    """Marks lost, other than for an edit that black would lay out differently."""
    counted = [o for o in result.outcomes if part in ("", o.part) and not _is_black(o)]
    return round(sum(o.points - o.score for o in counted), 2)


def _is_black(outcome: Outcome) -> bool:
    return bool(outcome.finding and outcome.finding.code is Code.BLACK)
