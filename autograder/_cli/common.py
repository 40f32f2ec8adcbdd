"""Arguments that several commands share."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from autograder._course.assignment import Assignment
    from autograder._gradebook import Settings

RESULTS = Path("results")
PATH = click.Path(path_type=Path)
settings_option = click.option(
    "--settings",
    type=PATH,
    metavar="FILE",
    help="Deadline, late penalty, secret and limits. [default: grading.toml, if here]",
)


def settings_from(path: Path | None) -> "Settings":
    from autograder._gradebook.settings import load_settings, settings_in

    return load_settings(path) if path else settings_in(Path())


def assignments_named(name: str | None) -> list["Assignment"]:
    """One assignment of the course that we are in, or all of them."""
    from autograder._course.discovery import find_course, load_assignments

    return load_assignments(find_course(), name)


def assignments_to_build(name: str | None) -> list["Assignment"]:
    """Return the assignments, each with the limits that grading will use."""
    from dataclasses import replace

    settings = settings_from(None)
    return [
        replace(each, limits=_as_graded(each, settings).limits)
        for each in assignments_named(name)
    ]


def assignments_to_hand_out(name: str | None, file: Path | None) -> list["Assignment"]:
    """Return the assignments, each with the limits and Python that grading will use."""
    from dataclasses import replace

    settings = settings_from(file)
    settings.check_names([each.name for each in assignments_named(None)])
    return [
        replace(
            settings.applied_to(each), limits=own.limits, python=_python_version(own)
        )
        for each in assignments_named(name)
        for own in [_as_graded(each, settings)]
    ]


def _as_graded(assignment: "Assignment", settings: "Settings") -> "Settings":
    """Return its settings, with the limits and Python that ./results remembers for it."""
    from dataclasses import replace

    from autograder._pipeline.opening import stored_plan
    from autograder._pipeline.plan import flags_in_words
    from autograder._pipeline.store import Store
    from autograder._text import printable

    written, store = settings.of(assignment.name), Store(RESULTS.resolve())
    if not store.is_ours():
        return written
    plan = stored_plan(store)
    if Path(plan.course).resolve() != assignment.course.resolve():
        return written
    own = plan.of(assignment.name)
    own = replace(own, flags=own.flags_for_running(written))
    if own.flags:
        words = flags_in_words(own.flags)
        click.echo(printable(f"Remembered for {assignment.name}: {words}"))
    return own.applied_to(written)


def _python_version(settings: "Settings") -> tuple[int, ...]:
    """Return the version that will run student code, or () if it is not installed here."""
    from autograder._errors import UserError
    from autograder._runner.launchers import find_python

    try:
        return find_python(settings.options().python).version
    except UserError:
        return ()


def all_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def how_to_review(results: Path) -> str:
    return f"{os.environ.get('CARDLAB_COMMAND', 'grade')} review {_quoted(results)}"


def how_to_serve(site: Path) -> str:
    command = f"python -m http.server -b 127.0.0.1 -d {_quoted(site)}"
    return f"{command}   then open http://127.0.0.1:8000"


def _quoted(path: Path) -> str:
    import subprocess

    return (
        subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))
    )
