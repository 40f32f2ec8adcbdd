"""What staff can do to a results folder without the download."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from autograder._course.discovery import find_course, load_assignments
from autograder._course.work import folded
from autograder._errors import UserError
from autograder._gradebook import Settings, load_settings, work_key
from autograder._pipeline.publish import (
    HISTORY,
    LAST_RUN,
    Publication,
    Published,
    open_history,
    publish,
)
from autograder._pipeline.store import UNKNOWN, Store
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
        return publish(store, plan, _settings(plan))


def confirm(folder: Path, students: Sequence[str], assignment: str | None) -> Published:
    """Keep staff's mark or adjustment for work that has changed since it was given."""
    with _opened(folder) as (store, plan):
        history = open_history(store, load_assignments(Path(plan.course)))
        changed = {
            r.about
            for r in history.rulings.values()
            if r.work != history.shown[r.about]
        }
        keys = _find(changed, students, assignment, "decision to confirm")
        settings = _settings(plan)
        store.save_record(HISTORY, history.confirmed(keys))
        return publish(store, plan, settings)


def remove(folder: Path, students: Sequence[str], assignment: str | None) -> Published:
    """Take students' rows and pages away. Their stored results move to kept/."""
    with _opened(folder) as (store, plan):
        open_history(store, load_assignments(Path(plan.course)))
        paths = {work_key(path.parent.name, path.stem): path for path in store.paths()}
        keys, settings = _find(set(paths), students, assignment, "result"), _settings(
            plan
        )
        for key in keys:
            store.set_aside(paths[key])
        return publish(store, plan, settings)


@contextmanager
def _opened(folder: Path) -> Iterator[tuple[Store, Publication]]:
    store = Store(folder.resolve())
    if not store.is_ours():
        raise UserError(f"{folder} is not a results folder. Make one with: grade PATH")
    with store.locked():
        plan = store.read_record(LAST_RUN, Publication) or Publication("")
        if not (plan.course and load_assignments(Path(plan.course))):  # it has moved
            plan = replace(plan, course=str(find_course()))
        if not Path(plan.settings).is_file() and Path("grading.toml").exists():
            plan = replace(plan, settings=str(Path("grading.toml").absolute()))
        yield store, plan


def _settings(plan: Publication) -> Settings:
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
