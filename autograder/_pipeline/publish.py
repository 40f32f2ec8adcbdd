"""The second half of a run: from the stored results alone to marks and reports.

A publication is of some assignments. The others keep the marks and pages that they were
last published with, except where their free late days have changed.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from autograder._course.work import listing
from autograder._feedback.class_report import class_report
from autograder._feedback.render import render
from autograder._gradebook import grades_csv
from autograder._gradebook.differences import difference_groups
from autograder._gradebook.gradebook import GradeColumn
from autograder._gradebook.history import History, Move, PastMark
from autograder._gradebook.journal import known_as, work_key
from autograder._gradebook.moves import (
    has_other_free_days,
    lost_marks,
    move_of,
    standing,
)
from autograder._gradebook.policy import Policy
from autograder._gradebook.term import term_csv
from autograder._pipeline.copies import write_copies
from autograder._pipeline.journal_file import JournalFile
from autograder._pipeline.ledger import Ledger
from autograder._pipeline.opening import HISTORY, open_history
from autograder._pipeline.outputs import Outputs
from autograder._pipeline.plan import RECORD, Plan, SettingsFiles
from autograder._pipeline.store import Store
from autograder._pipeline.student_files import report_row_of, write_students
from autograder._pipeline.summaries import Summaries
from autograder._pipeline.uploads import write_uploads
from autograder._records import Mark, Status
from autograder._text import listed


@dataclass(frozen=True)
class Scope:
    """Which assignments a command is about."""

    assignments: Collection[str]
    needs_column: Collection[str] = ()  # for these, having none is an error
    given_gradebook: Collection[str] = ()


@dataclass(frozen=True)
class Published:
    marks: list[Mark]  # every row of grades.csv
    warnings: list[str]
    uploads: tuple[str, ...]  # within the results folder, the gradebook first
    assignments: list[str]  # those that the command was about
    first_time: list[str]  # those of them that had never been published
    moves: list[Move]
    is_dry_run: bool


def publish(
    store: Store, plan: Plan, scope: Scope, files: SettingsFiles | None = None
) -> Published:
    """Write the marks, the feedback, the reports and the uploads. Hold the lock.

    With a trial's store, only work out what that would change.
    """
    file = JournalFile(store.home)
    journal, summaries = file.read(plan.last_edit), Summaries(store)
    history = open_history(store, plan)
    ledger = Ledger(
        store, plan, history, journal, summaries, files, scope.given_gradebook
    )
    file.back_up(journal)
    policy, columns = ledger.policy, ledger.gradebooks.columns(scope.needs_column)
    # An assignment with only unrecognised work has no command of its own yet.
    unplanned = sorted({*policy.graded} - {*plan.assignments, *store.assignments()})
    names = list(dict.fromkeys([*scope.assignments, *plan.publishing, *unplanned]))
    before = {past.mark.assignment for past in history.marks.values()}
    # An earlier release kept too little of a mark to leave it as it was.
    unknown = {p.mark.assignment for p in history.marks.values() if p.lost is None}
    renewed = {*names, *unknown, ""}
    marks, fresh, moves = _marks(policy, renewed, before)
    warnings = [*ledger.warnings(names), *_waiting(policy, marks, renewed)]
    if plan.publishing:
        warnings.append(
            f"The last publication of {listed(plan.publishing)} was finished too."
        )
    published = Published(
        [past.mark for past in marks.values()],
        warnings,
        (),
        names,
        [name for name in names if name not in before],
        moves,
        store.is_trial,
    )
    if store.is_trial:
        return published

    store.save_record(
        RECORD, replace(plan, publishing=tuple(names), uploads=(), told=())
    )
    store.drop_data_files(keep=summaries.data_files)
    shown = {at: past.mark for at, past in marks.items()}
    with Outputs(store) as outputs:
        notes = outputs.write("grades", {"grades.csv": grades_csv(shown.values())})
        notes += write_students(store, outputs, ledger, fresh, renewed)
        notes += _write_reports(store, outputs, ledger, marks, columns, notes)
        moved = {shown[at].assignment for at in fresh}
        uploads, told = write_uploads(
            store, outputs, ledger, shown, columns, names, moved
        )
    store.save_record(HISTORY, _history_after(policy, marks, fresh, renewed))
    for name in (name for name in policy.graded if name in renewed):
        copied = ledger.gradebooks.keep_copy(name)
        title = columns[name].title if name in columns else plan.of(name).column
        plan = plan.changed(name, column=title, copied=copied, last_edit=journal.last)
    store.save_record(
        RECORD,
        replace(
            plan,
            publishing=(),
            published=tuple(names),
            last_edit=journal.last,
            uploads=tuple(uploads),
            told=tuple(told),
        ),
    )
    return replace(published, warnings=warnings + notes + told, uploads=tuple(uploads))


def _marks(
    policy: Policy, renewed: Collection[str], before: Collection[str]
) -> tuple[dict[int, PastMark], list[int], list[Move]]:
    """Return the marks to show by position, the positions that are new, and the moves."""
    marks, fresh, moves = {}, [], []
    now = datetime.now(UTC).isoformat(timespec="seconds")
    for at, entry in enumerate(policy.entries):
        mark, past = policy.mark(at), policy.history.of(entry)
        is_renewed = entry.assignment in renewed
        has_joined = entry.assignment in before and mark.status is Status.MISSING
        if past and not is_renewed and not has_other_free_days(past.mark, mark):
            # A fresh export may have put the student in another row.
            is_same_row = past.mark.ids == mark.ids
            marks[at] = (
                past
                if is_same_row
                else replace(past, mark=replace(past.mark, ids=mark.ids))
            )
        elif past or is_renewed or has_joined:
            move, log = move_of(policy, at), past.moves if past else ()
            if move:
                log += (
                    replace(
                        move, at=now, work=entry.work, last_edit=policy.journal.last
                    ),
                )
                # A mark that stands is news if staff's decisions hide a new result.
                was_rechecked = past and past.mark.raw != mark.raw
                is_news = move.before != move.after or was_rechecked or not is_renewed
                if is_news and entry.assignment in before:
                    moves.append(move)
            marks[at] = PastMark(
                mark, lost_marks(policy, at), policy.days_spent(at), log
            )
            fresh.append(at)
    still_here = {key for entry in policy.entries for key in known_as(entry)}
    moves += (
        Move(
            past.mark.student,
            past.mark.assignment,
            standing(past.mark),
            "",
            "It has no row now.",
        )
        for key, past in policy.history.marks.items()
        if key not in still_here and past.mark.assignment in renewed
    )
    return marks, fresh, moves


def _waiting(
    policy: Policy, marks: Mapping[int, PastMark], renewed: Collection[str]
) -> Iterator[str]:
    """Yield a note for each other assignment that has changes to publish."""
    waiting = defaultdict(list)
    for at, entry in enumerate(policy.entries):
        shown = marks[at].mark if at in marks else None
        if entry.assignment not in renewed and standing(shown) != standing(
            policy.mark(at)
        ):
            waiting[entry.assignment].append(entry.student)
    for name, students in waiting.items():
        yield (
            f"Changes in {name} are not published yet, for {listing(students)}. To see "
            f"them, run: grade publish --assignment {name} --dry-run"
        )


def _write_reports(
    store: Store,
    outputs: Outputs,
    ledger: Ledger,
    marks: Mapping[int, PastMark],
    columns: Mapping[str, GradeColumn],
    notes: list[str],
) -> list[str]:
    rows = {at: report_row_of(ledger, at) for at in marks}
    students = [(past.mark, rows[at]) for at, past in marks.items()]
    copies, doubts = write_copies(store, outputs, ledger.course, ledger.results)
    warnings = ledger.warnings(ledger.policy.order) + notes + doubts
    policy, shown = ledger.policy, dict(zip(marks, students, strict=True))
    differences = {
        name: [
            (group, [shown[at] for at in group.positions if at in shown])
            for group in difference_groups(policy.entries, name, policy.journal)
        ]
        for name in policy.order
    }
    page = class_report(students, warnings, copies, differences)
    term = ledger.term(marks, columns)
    pages = {at: row.page for at, row in rows.items()}
    term_files: dict[str, str | bytes] = {
        "term.csv": term_csv(term),
        "term.html": render("term.html", term=term, pages=pages),
    }
    return outputs.write("report", {"report.html": page}) + outputs.write(
        "term", term_files
    )


def _history_after(
    policy: Policy,
    marks: Mapping[int, PastMark],
    fresh: Collection[int],
    renewed: Collection[str],
) -> History:
    old = policy.history
    kept = {key: p for key, p in old.marks.items() if p.mark.assignment not in renewed}
    shown = dict(old.shown)
    for at in fresh:
        entry = policy.entries[at]
        key = work_key(entry.assignment, entry.student)
        kept[key], shown[key] = marks[at], entry.work
    return replace(old, marks=kept, shown=shown)
