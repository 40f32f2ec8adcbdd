"""What staff can do to a results folder without the download."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from autograder._course.discovery import find_course, load_assignments
from autograder._course.work import folded
from autograder._errors import UserError
from autograder._gradebook import Settings, load_settings, work_key
from autograder._gradebook.journal import known_as, work_for
from autograder._pipeline.journal_file import JournalFile, login_name
from autograder._pipeline.ledger import HISTORY, LAST_RUN, Ledger, Publication
from autograder._pipeline.publish import Published, open_history, publish
from autograder._pipeline.store import UNKNOWN, Store
from autograder._pipeline.summaries import Summaries
from autograder._text import did_you_mean


def republish(
    folder: Path,
    settings: Path | None = None,
    gradebook: Path | None = None,
    column: str | None = None,
    reveal: bool | None = None,
) -> Published:
    """Publish the stored results. Whatever is None stays as in the last run."""
    with _opened(folder) as (store, plan):
        plan = replace(
            plan,
            settings=str(settings.absolute()) if settings else plan.settings,
            gradebook=str(gradebook.absolute()) if gradebook else plan.gradebook,
            column=column or plan.column,
            reveal=plan.reveal if reveal is None else reveal,
        )
        return publish(store, plan, settings_of(plan))


def confirm(folder: Path, students: Sequence[str], assignment: str | None) -> Published:
    """Keep staff's decisions for work that has changed since they were made."""
    with _opened(folder) as (store, plan):
        history = open_history(store, load_assignments(Path(plan.course)))
        changed = {
            r.about
            for r in history.rulings.values()
            if r.work != history.shown[r.about]
        }
        settings, file = settings_of(plan), JournalFile(store.folder)
        journal = file.read()
        ledger = Ledger(store, plan, settings, journal, Summaries(store))
        renewed = [
            replace(
                edit,
                about=work_key(entry.assignment, entry.student),
                work=work_for(edit.topic, entry),
                replaces=edit.id,
            )
            for entry in ledger.policy.entries
            for edit in journal.standing(known_as(entry))
            if edit.is_outdated(entry)
        ]
        changed |= {edit.about for edit in renewed}
        keys = _find(changed, students, assignment, "decision to confirm")
        if renewed := [edit for edit in renewed if edit.about in keys]:
            file.append(renewed, login_name(), "Kept with grade confirm.", journal.last)
        store.save_record(HISTORY, history.confirmed(keys))
        return publish(store, plan, settings)


def remove(folder: Path, students: Sequence[str], assignment: str | None) -> Published:
    """Take students' rows and pages away. Their stored results move to kept/."""
    with _opened(folder) as (store, plan):
        open_history(store, load_assignments(Path(plan.course)))
        paths = {work_key(path.parent.name, path.stem): path for path in store.paths()}
        keys, settings = _find(set(paths), students, assignment, "result"), settings_of(
            plan
        )
        for key in keys:
            for path in (paths[key], *store.attempts().get(store.name(paths[key]), ())):
                store.set_aside(path)
        return publish(store, plan, settings)


def open_store(folder: Path) -> Store:
    store = Store(folder.resolve())
    if not store.is_ours():
        raise UserError(f"{folder} is not a results folder. Make one with: grade PATH")
    return store


def last_plan(store: Store) -> Publication:
    plan = store.read_record(LAST_RUN, Publication) or Publication("")
    if not (plan.course and load_assignments(Path(plan.course))):  # it has moved
        plan = replace(plan, course=str(find_course()))
    if not Path(plan.settings).is_file() and Path("grading.toml").exists():
        plan = replace(plan, settings=str(Path("grading.toml").absolute()))
    return plan


@contextmanager
def _opened(folder: Path) -> Iterator[tuple[Store, Publication]]:
    store = open_store(folder)
    with store.locked():
        yield store, last_plan(store)


def settings_of(plan: Publication) -> Settings:
    return load_settings(Path(plan.settings) if plan.settings else None)


def _find(
    keys: set[str], students: Sequence[str], assignment: str | None, what: str
) -> set[str]:
    """The one key of each student."""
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
