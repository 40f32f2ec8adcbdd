"""One run of `grade questions`: from a results folder to each student's questions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from autograder._course.assignment import Assignment
from autograder._course.discovery import load_assignments
from autograder._course.starters import starter_files
from autograder._course.work import folded
from autograder._errors import UserError
from autograder._gradebook.raw_marks import RawMark
from autograder._limits import Options
from autograder._pipeline.fingerprints import digest, engine_digest, marked_with
from autograder._pipeline.journal_file import JournalFile
from autograder._pipeline.ledger import Ledger
from autograder._pipeline.opening import last_plan, open_history, open_store
from autograder._pipeline.outputs import Outputs
from autograder._pipeline.store import Store
from autograder._pipeline.stored_questions import read_questions, save_questions
from autograder._pipeline.summaries import ResultSummary, Summaries
from autograder._pipeline.workers import Failed, run_batches
from autograder._questions.records import Question, QuestionSet
from autograder._questions.sheets import Sheet, sheets_page
from autograder._records import Kind, Submission
from autograder._text import did_you_mean
from autograder._variants.copies import variant_copy
from autograder._variants.drawing import Variant

if TYPE_CHECKING:
    from autograder._scoring.scorer import Scorer


@dataclass(frozen=True)
class QuestionsRequest:
    results: Path
    assignment: str | None = None
    students: Sequence[str] = ()  # none means everybody
    anew: bool = False  # other questions than last time
    jobs: int = 1
    portable: bool = False


class Written(NamedTuple):
    assignment: str
    sheets: list[Sheet]
    made: int  # the rest had not changed
    paths: list[Path]  # with answers, and without
    notes: list[str]


class _Person(NamedTuple):
    """A student and their work. Each member of a group gets questions of their own."""

    entry: RawMark
    result: ResultSummary


class _Order(NamedTuple):
    """What a worker needs for one student, beyond the work."""

    seed: str
    too_slow: list[str]  # checks


def write_questions(
    request: QuestionsRequest, progress: Callable[[int, int], None] = lambda *_: None
) -> Iterator[Written]:
    """Markers can go on meanwhile: the folder is locked only at the start and the end."""
    store = open_store(request.results)
    with store.locked():
        plan = last_plan(store)
        journal = JournalFile(store.home).read(plan.last_edit)
        ledger = Ledger(
            store, plan, open_history(store, plan), journal, Summaries(store)
        )
    classes = _classes(ledger, load_assignments(Path(plan.course), request.assignment))
    if not classes:
        what = f"no work for {request.assignment}" if request.assignment else "no work"
        raise UserError(f"{request.results} has {what}. Grade the class first.")
    wanted = _wanted(request.students, [p for _, people in classes for p in people])
    for assignment, people in classes:
        if not (chosen := [p for p in people if folded(p.entry.student) in wanted]):
            continue
        options = ledger.settings.of(assignment.name).options(request.portable)
        made = _make(store, assignment, chosen, options, request, progress)
        yield _write_sheets(store, assignment, people, made)


def _classes(
    ledger: Ledger, assignments: Sequence[Assignment]
) -> list[tuple[Assignment, list[_Person]]]:
    people = defaultdict(list)
    for at, entry in enumerate(ledger.policy.entries):
        if (result := ledger.result(at)) and not entry.members:
            people[entry.assignment].append(_Person(entry, result))
    asked = [each for each in assignments if people[each.name]]
    if asked and all(each.notebooks for each in asked):
        raise UserError("Questions are made of Python files, and not of notebooks.")
    return [(each, people[each.name]) for each in asked if not each.notebooks]


def _wanted(students: Sequence[str], people: Sequence[_Person]) -> set[str]:
    """Return their rows' names. An LMS makes those up, so a name or an id will do too."""
    known = {folded(person.entry.student) for person in people}
    rows = defaultdict(set)
    for entry, _ in people:
        for text in filter(None, (entry.name, *entry.person_ids.values())):
            rows[folded(text)].add(folded(entry.student))
    rows.update({row: {row} for row in known})
    for student in students:
        if folded(student) not in rows:
            advice = did_you_mean(folded(student), set(rows))
            raise UserError(f"There is no work by {student}.{advice}")
    return {row for student in students for row in rows[folded(student)]} or known


def _make(
    store: Store,
    assignment: Assignment,
    people: Sequence[_Person],
    options: Options,
    request: QuestionsRequest,
    progress: Callable[[int, int], None],
) -> int:
    """Store the questions of those who have none that are current. Return how many."""
    setting = engine_digest(), marked_with(assignment, replace(options, portable=False))
    blanks: dict[str, QuestionSet] = {}
    orders: dict[str, _Order] = {}
    variants: dict[str, tuple[Variant, list[_Person]]] = {}
    for person in people:
        name, old = person.entry.student, read_questions(store, person.entry)
        if not (stored := store.read(person.result.path)):
            continue
        work = stored.result.submission
        variant = Variant(work.variant, work.variant_values)
        draw = (old.draw if old else 0) + int(request.anew)
        blank = QuestionSet(person.result.entry.work, digest(setting, variant), draw)
        if old and replace(old, questions=()) == blank:
            continue
        blanks[name] = blank
        outcomes = stored.result.outcomes
        orders[name] = _Order(
            digest(options.secret, assignment.name, name, draw),
            [o.check for o in outcomes if o.finding and o.finding.kind is Kind.LIMIT],
        )
        variants.setdefault(repr(variant), (variant, []))[1].append(person)
    entries = {person.entry.student: person.entry for person in people}
    with ExitStack() as stack:
        batches = [
            (stack.enter_context(variant_copy(assignment, variant)), _work(store, own))
            for variant, own in variants.values()
        ]
        answers = run_batches(batches, options, request.jobs, partial(_ask, orders))
        stack.enter_context(closing(answers))
        for done, ((_, work), answer) in enumerate(answers, 1):
            blank = blanks[work.student]
            if isinstance(answer, Failed):
                made = replace(blank, fault=answer.reason)
            else:
                made = replace(blank, questions=answer)
            save_questions(store, entries[work.student], made)
            progress(done, len(blanks))
    return len(blanks)


def _work(store: Store, people: Sequence[_Person]) -> Iterator[Submission]:
    for entry, result in people:
        if not (loaded := store.load(result.path)):
            raise UserError(f"{result.path} is damaged. Grade that student again.")
        yield replace(loaded[0].submission, student=entry.student)


def _ask(
    orders: Mapping[str, _Order],
    assignment: Assignment,
    scorer: "Scorer",
    work: Submission,
) -> tuple[Question, ...]:
    """This runs in a worker, which alone loads pytest."""
    from autograder._questions.asking import ask

    return ask(scorer.driver, work, starter_files(assignment), *orders[work.student])


def _write_sheets(
    store: Store, assignment: Assignment, people: Sequence[_Person], made: int
) -> Written:
    sheets = [
        Sheet(entry.student, entry.name, found)
        for entry, result in people
        if (found := read_questions(store, entry)) and found.work == result.entry.work
    ]
    folder = f"questions/{assignment.name}"
    files: dict[str, str | bytes] = {
        f"{folder}/staff.html": sheets_page(
            assignment.title, sheets, with_answers=True
        ),
        f"{folder}/no-answers.html": sheets_page(
            assignment.title, sheets, with_answers=False
        ),
    }
    with store.locked(), Outputs(store) as outputs:
        notes = outputs.write(folder, files)
    return Written(assignment.name, sheets, made, [Path(name) for name in files], notes)
