"""What staff can do to a results folder without the download."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from autograder._course.assignment import Assignment
from autograder._course.discovery import load_assignments
from autograder._course.work import folded
from autograder._errors import UserError
from autograder._gradebook import Gradebook, read_gradebook, work_key
from autograder._gradebook.journal import known_as, work_for
from autograder._gradebook.people import words
from autograder._pipeline.gradebooks import Gradebooks
from autograder._pipeline.journal_file import JournalFile, login_name
from autograder._pipeline.ledger import Ledger, unfinished
from autograder._pipeline.opening import (
    last_plan,
    open_history,
    open_store,
    upgrade_history,
)
from autograder._pipeline.plan import Plan, SettingsFiles, settings_of
from autograder._pipeline.publish import Published, Scope, publish
from autograder._pipeline.staff_rows import read_rows
from autograder._pipeline.store import UNKNOWN, Store
from autograder._pipeline.summaries import Summaries
from autograder._text import did_you_mean, listed


def republish(
    folder: Path,
    assignment: str | None = None,
    *,
    settings: Path | None = None,
    gradebook: Path | None = None,
    column: str | None = None,
    reveal: bool | None = None,
    dry_run: bool = False,
) -> Published:
    """Publish the stored results. Whatever is None stays as each assignment had it."""
    with _opened(folder, dry_run) as (store, plan):
        course = [each.name for each in load_assignments(Path(plan.course))]
        names = [
            name for name in course if name in plan.assignments or store.count(name)
        ]
        stopped = []
        if assignment and assignment not in names:
            advice = did_you_mean(assignment, names)
            raise UserError(f"{assignment} has not been graded in {folder}.{advice}")
        if assignment:
            names = [assignment]
        else:
            names = _meant(names, store, plan, gradebook, column, bool(reveal))
            stopped = [name for name in names if plan.of(name).unfinished]
            names = [name for name in names if name not in stopped]
        notes = [
            f"{name} was not published. To publish it as it is, give --assignment {name}."
            for name in stopped
        ]
        if stopped and not names:
            raise UserError(
                f"{unfinished(stopped[0], plan.of(stopped[0]).unfinished)} {notes[0]}"
            )
        if settings:
            for name in names:
                plan = plan.changed(
                    name, settings=str(settings.absolute()), settings_by_flag=True
                )
        path, files = gradebook and str(gradebook.absolute()), SettingsFiles()
        flags = {"gradebook": path, "column": column, "reveal": reveal}
        scope = Scope(
            names,
            needs_column=names if len(names) == 1 else (),
            given_gradebook=names if gradebook else (),
        )
        published = publish(store, plan.with_flags(names, flags, files), scope, files)
        return replace(published, warnings=published.warnings + notes)


def confirm(folder: Path, students: Sequence[str], assignment: str | None) -> Published:
    """Keep staff's decisions for work that has changed since they were made."""
    with _opened(folder) as (store, plan):
        journal = JournalFile(store.home).read(plan.last_edit)
        ledger = Ledger(
            store, plan, open_history(store, plan), journal, Summaries(store)
        )
        renewed = [
            replace(
                edit,
                about=work_key(entry.assignment, entry.student),
                work=work_for(edit.topic, entry),
                replaces=edit.id,
                undoes=0,
                from_file=False,
            )
            for entry in ledger.policy.entries
            for edit in journal.standing(known_as(entry))
            if edit.is_outdated(entry)
        ]
        keys = _find(
            {e.about for e in renewed}, students, assignment, "decision to confirm"
        )
        edits = [edit for edit in renewed if edit.about in keys]
        journal.add(edits, login_name(), "Kept with grade confirm.")
        return publish(store, plan, Scope(sorted({edit.assignment for edit in edits})))


def remove(folder: Path, students: Sequence[str], assignment: str | None) -> Published:
    """Take students' rows and pages away. Their stored results move to kept/."""
    with _opened(folder) as (store, plan):
        upgrade_history(store, plan)
        paths = {work_key(path.parent.name, path.stem): path for path in store.paths()}
        keys = _find(set(paths), students, assignment, "result")
        settings_of(plan)  # a mistake in them must show before anything is moved
        for key in keys:
            for path in (paths[key], *store.attempts().get(store.name(paths[key]), ())):
                store.set_aside(path)
        names = {paths[key].parent.name for key in keys} - {UNKNOWN}
        return publish(store, plan, Scope(sorted(names)))


@contextmanager
def _opened(folder: Path, dry_run: bool = False) -> Iterator[tuple[Store, Plan]]:
    store = open_store(folder)
    with store.locked():
        plan = last_plan(store)
        JournalFile(store.home).read(plan.last_edit)  # refused before anything changes
        read_rows(store)
        with store.trial() if dry_run else nullcontext(store) as used:
            yield used, plan


def _meant(
    names: list[str],
    store: Store,
    plan: Plan,
    gradebook: Path | None,
    column: str | None,
    reveal: bool,
) -> list[str]:
    """Return the assignments that flags are for, if --assignment does not say."""
    if len(names) < 2 or not (gradebook or column or reveal):
        return names
    course = [a for a in load_assignments(Path(plan.course)) if a.name in names]
    settings = settings_of(plan)
    books = Gradebooks(store, plan, settings, course)
    given = read_gradebook(gradebook) if gradebook else None
    if given and given.format == "Moodle":
        flag, found = "--gradebook", books.owners(given)
    elif column:
        flag, found = "--column", []
        for each in course:
            known = settings.of(each.name).column, plan.of(each.name).column
            if _is_its_column(column, each, known, given or books.books.get(each.name)):
                found.append(each.name)
    elif reveal and not set(plan.graded_last) >= set(names):  # not all in one download
        flag, found = "--reveal", []
    else:  # a worksheet holds the times, so no roster replaces it unasked
        worksheets = [n for n, book in books.books.items() if book.format == "Moodle"]
        return [name for name in names if not (given and name in worksheets)] or names
    if len(found) != 1:
        raise UserError(
            f"This folder has {listed(names)}. Say which {flag} is for, with --assignment."
        )
    return found


def _is_its_column(
    text: str, assignment: Assignment, known: Sequence[str], book: Gradebook | None
) -> bool:
    """Return whether `text` names a column that it has had, or one named after it."""
    asked = [words(text)]
    with suppress(UserError):
        asked += [words(book.column_for(assignment, text).title)] if book else []
    return any(
        words(own) in asked for own in (*known, assignment.name, assignment.title)
    )


def _find(
    keys: set[str], students: Sequence[str], assignment: str | None, what: str
) -> set[str]:
    """Return the one key of each student."""
    pairs = [key.split("/", 1) for key in sorted(keys)]
    pairs = [pair for pair in pairs if assignment in (None, pair[0] or UNKNOWN)]
    found = set()
    for student in students:
        names = [name for name, who in pairs if who == folded(student)]
        if not names:
            advice = did_you_mean(folded(student), (who for _, who in pairs))
            raise UserError(f"There is no {what} for {student}.{advice}")
        if len(names) > 1:
            raise UserError(
                f"{student} has a {what} in {' and '.join(names)}. Give --assignment."
            )
        found.add(work_key(names[0], student))
    return found
