"""Bring an adopted assignment's checks up to date with its tests."""

from collections.abc import Callable, Iterator
from pathlib import Path

from autograder._authoring.adopting.reading import code_in, tests_defined, tree_of
from autograder._authoring.adopting.survey import Sources, survey
from autograder._authoring.adopting.writing import generated_files, tests_removed
from autograder._authoring.trying_cases import CaseOptions
from autograder._checks.check import HIDDEN
from autograder._course.assignment import ADOPTED, SUITE, Assignment
from autograder._course.starters import provided_bytes
from autograder._course.suites import RECORD, read_record
from autograder._files import read_folder
from autograder._text import listed


def updated_files(
    assignment: Assignment, say: Callable[[str], None]
) -> dict[Path, bytes | None]:
    """Return what each generated file should hold. None means no file."""
    sources = Sources(
        assignment.name,
        assignment.read_solution(assignment.files),
        provided_bytes(assignment),
        read_folder(assignment.checks / SUITE),
        CaseOptions(**read_record(assignment.checks)["case_options"]),
        assignment.packages,
    )
    found = survey(sources)
    for note in (*found.notes, *tests_removed(assignment.folder, found)):
        say(note)
    files = generated_files(assignment.folder, sources, found, {})
    return {
        assignment.folder / name: None if text is None else text.encode()
        for name, text in files.items()
    }


def tests_without_checks(assignment: Assignment) -> Iterator[str]:
    """Warn of tests that count for nothing, if release 6eb5614 adopted the assignment."""
    checks = assignment.checks
    if (checks / RECORD).exists():
        return
    files = read_folder(checks / ADOPTED) | read_folder(checks / HIDDEN / ADOPTED)
    paths = (*checks.glob("*.py"), *checks.glob(f"{HIDDEN}/*.py"))
    named = "".join(path.read_text("utf-8", "replace") for path in paths)
    for file, data in code_in(files).items():
        tests = [
            t for _, t in tests_defined(tree_of(data)) if f"::{t.name}" not in named
        ]
        if names := [test.name for test in tests]:
            yield (
                f"Warning: no check runs {listed(names[:8])} in {file}. To have the checks "
                f"follow the tests, run: grade adopt {assignment.name} --replace ..."
            )
