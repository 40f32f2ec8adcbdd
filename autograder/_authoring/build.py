"""Generate what follows from the reference: starters, shared files and goldens."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder._checks.goldens import FOLDER
from autograder._course.assignment import Assignment
from autograder._course.starters import provided_files, pytest_ini, starter_files
from autograder._decoding import decode
from autograder._files import read_folder, write_file
from autograder._limits import Options
from autograder._scoring.collection import with_scorer
from autograder._scoring.scorer import Scorer


def build(assignments: Sequence[Assignment], *, write: bool) -> Iterator[Path]:
    """Yield each file that is out of date, having mended it if told to write."""
    for assignment in assignments:
        yield from _update(_shared_files(assignment), write)
        starter = _starter(assignment)
        yield from _update(_whole_folder(assignment.starter, starter), write)
        goldens = with_scorer(assignment, Options(), _record)
        yield from _update(_whole_folder(assignment.checks / FOLDER, goldens), write)


def _shared_files(assignment: Assignment) -> dict[Path, str | None]:
    """A file in solutions/ itself is the master of the provided files of that name."""
    masters = [assignment.solution.parent / name for name in assignment.provided]
    return {
        assignment.solution / master.name: decode(master.read_bytes())
        for master in masters
        if master.is_file()
    }


def _starter(assignment: Assignment) -> dict[str, str]:
    files = starter_files(assignment) | provided_files(assignment)
    return files | {"pytest.ini": pytest_ini(assignment)}


def _record(scorer: Scorer) -> dict[str, str]:
    return scorer.record(public=True)


def _whole_folder(folder: Path, files: dict[str, str]) -> dict[Path, str | None]:
    """What belongs in a generated folder. None marks a file that does not."""
    return {folder / name: files.get(name) for name in [*read_folder(folder), *files]}


def _update(wanted: dict[Path, str | None], write: bool) -> Iterator[Path]:
    for path, text in wanted.items():
        if text != (decode(path.read_bytes()) if path.exists() else None):
            if write and text is None:
                path.unlink()
            elif write and text is not None:
                write_file(path, text)
            yield path
