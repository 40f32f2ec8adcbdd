"""Generate what follows from the solution: starters, shared files and goldens."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from autograder._authoring.adopting.following import tests_without_checks, updated_files
from autograder._authoring.from_nbgrader import building
from autograder._checks.goldens import FOLDER, INDEX
from autograder._course.assignment import BRIEF, SUITE, Assignment
from autograder._course.parameters import MODULE, module_text
from autograder._course.schema import load_assignment
from autograder._course.starters import provided_bytes, pytest_ini, starter_files
from autograder._course.suites import RECORD, changed_files, read_record
from autograder._files import read_folder, write_file
from autograder._limits import Options
from autograder._scoring.collection import with_scorer
from autograder._variants.brief import brief_bytes
from autograder._variants.copies import require_sound_parameters
from autograder._variants.hints import with_hints


def build(
    assignments: Sequence[Assignment],
    *,
    write: bool,
    say: Callable[[str], None] = print,
    with_goldens: bool = True,
) -> Iterator[Path]:
    """Yield each file that is out of date, having mended it if told to write."""
    for assignment in assignments:
        if assignment.notebooks:
            yield from _update(building.starter_of(assignment), write)
            if write:
                building.require_ready(assignment, Options(assignment.limits))
            continue
        with_hints(assignment)  # which refuses a hint that is unfit to hand out
        yield from _update(_shared_files(assignment), write)
        if _has_changed_tests(assignment):
            if not write:  # and nothing else can be known until it is
                yield assignment.checks / RECORD
                continue
            yield from _update(updated_files(assignment, say), write)
            assignment = load_assignment(assignment.folder)
        for note in tests_without_checks(assignment):
            say(note)
        yield from _update(_starter(assignment), write)
        yield from _update(_from_parameters(assignment), write)
        if with_goldens:
            goldens, index = _goldens(assignment), assignment.checks / FOLDER / INDEX
            if not (write or index.exists()):  # an older course works without it
                goldens.pop(index, None)
            yield from _update(goldens, write)


def _has_changed_tests(assignment: Assignment) -> bool:
    if not (assignment.checks / RECORD).exists():
        return False
    record, source = read_record(assignment.checks), read_folder(
        assignment.checks / SUITE
    )
    return bool(changed_files(assignment, record, source))


def _shared_files(assignment: Assignment) -> dict[Path, bytes | None]:
    """A file in solutions/ itself is the master of the provided files of that name."""
    masters = {name: assignment.solution.parent / name for name in assignment.provided}
    return {
        assignment.solution / name: master.read_bytes()
        for name, master in masters.items()
        if master.is_file()
    }


def _starter(assignment: Assignment) -> dict[Path, bytes | None]:
    """Other files there are left alone, since an author may be trying things out."""
    texts = starter_files(assignment) | {"pytest.ini": pytest_ini(assignment)}
    files = {n: text.encode() for n, text in texts.items()} | provided_bytes(assignment)
    return {assignment.starter / name: data for name, data in files.items()}


def _from_parameters(assignment: Assignment) -> dict[Path, bytes | None]:
    """Their values for the checks to import, and the brief with them filled in."""
    if not assignment.values:
        return {}
    require_sound_parameters(assignment)
    return {
        assignment.checks / MODULE: module_text(assignment.values).encode(),
        assignment.starter / BRIEF: brief_bytes(assignment),
    }


def _goldens(assignment: Assignment) -> dict[Path, bytes | None]:
    """None marks a golden that no check uses any more."""
    folder = assignment.checks / FOLDER
    texts = with_scorer(
        assignment, Options(assignment.limits), lambda s: s.record(public=True)
    )
    unused = dict.fromkeys(sorted(folder.glob("*.txt")))
    return unused | {folder / n: t.encode("utf-8", "replace") for n, t in texts.items()}


def _update(wanted: dict[Path, bytes | None], write: bool) -> Iterator[Path]:
    for path, data in wanted.items():
        # Git may have changed the line ends.
        now = path.read_bytes().replace(b"\r\n", b"\n") if path.exists() else None
        if now != (data and data.replace(b"\r\n", b"\n")):
            if write and data is None:
                path.unlink()
            elif write and data is not None:
                write_file(path, data)
            yield path
