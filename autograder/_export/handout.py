"""The student's folder. It is made from an allow-list, so a new file cannot leak."""

from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from autograder._checks.goldens import FOLDER
from autograder._course.assignment import BRIEF, GUIDE, Assignment
from autograder._course.discovery import bundled_course
from autograder._course.starters import provided_bytes, pytest_ini, starter_files
from autograder._course.suites import readable_check, students_files
from autograder._course.work import ENGINE
from autograder._errors import UserError
from autograder._export.testing_part import starter_tests, with_testing_section
from autograder._files import read_folder
from autograder._student.folder import assignment_json
from autograder._variants.brief import brief_bytes
from autograder._variants.hints import with_hints

_ENGINE_FOLDERS = (
    "_checks",
    "_diagnosis",
    "_feedback/blocks",
    "_runner",
    "_scoring",
    "_student",
)
_ENGINE_MODULES = (
    "__init__ _errors _files _limits _records _text _feedback/plain_text "
    "_course/__init__ _course/assignment _course/mending _course/starters "
    "_course/mutants _course/suites _course/work "
    "_variants/__init__ _variants/finder"
)
_PACK = '''"""Zip the files to hand in. Run it with: python pack.py"""

import sys
from pathlib import Path

if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    sys.path[0] = str(here / "{engine}")
    from autograder._student.folder import pack

    sys.stdout.reconfigure(errors="backslashreplace")
    print(pack(here, "{name}"))
'''
_CONFTEST = '''"""pytest reads this only if it is run in a folder above the hand-out."""

from pathlib import Path

import pytest


def pytest_collectreport():
    here = Path(__file__).parents[1]
    raise pytest.UsageError(f"Go into the folder {here}, and run pytest there.")
'''


def handout_files(assignment: Assignment) -> dict[str, str | bytes]:
    name, provided = assignment.name, provided_bytes(assignment)
    if assignment.notebooks:  # their tests are in them, and Jupyter runs those
        return {**starter_files(assignment), **provided}
    return {
        BRIEF: with_testing_section(brief_bytes(assignment), assignment),
        GUIDE: (bundled_course() / "docs/students.md").read_bytes(),
        **starter_files(assignment),
        **starter_tests(assignment),
        **provided,
        "requirements.txt": requirements(assignment),
        "pytest.ini": pytest_ini(assignment)
        + f"pythonpath = {ENGINE}\ntestpaths = checks\n",
        "pack.py": _PACK.format(engine=ENGINE, name=name),
        **public_checks(assignment),
        f"{ENGINE}/conftest.py": _CONFTEST,
        f"{ENGINE}/{name}.json": assignment_json(with_hints(assignment)),
        **{f"{ENGINE}/{name}/{file}": text for file, text in provided.items()},
        **engine_files(f"{ENGINE}/autograder/"),
    }


def requirements(assignment: Assignment) -> str:
    # Black changes its style only with the year, which is its major version.
    year = _major_version("black")
    ours = ["pytest>=8.4,<10", f"black=={year}.*", "psutil>=6"]
    theirs = [
        f"{name}=={_major_version(name)}.*"
        for name in assignment.packages
        if name != "pytest"
    ]
    return "".join(f"{line}\n" for line in (*ours, *theirs))


def _major_version(package: str) -> str:
    try:
        return version(package).split(".")[0]
    except PackageNotFoundError:
        raise UserError(
            f"The hand-out names the version of {package} that is installed here, and "
            f"none is. Run: pip install {package}"
        ) from None


def public_checks(assignment: Assignment) -> dict[str, bytes]:
    is_all_hidden = assignment.is_adopted and not any(assignment.checks.glob("*.py"))
    if assignment.keeps_tests or is_all_hidden:
        return {"checks/test_files.py": readable_check(assignment).encode()}
    paths = [
        *assignment.checks.glob("*.py"),
        *assignment.checks.glob(f"{FOLDER}/*.txt"),
    ]
    for path in paths:
        if path.suffix == ".py" and ("hidden" in path.name or "secret" in path.name):
            raise UserError(
                f"{path} would be handed out. Move it into {assignment.checks / 'hidden'} "
                "to hide it, or rename it."
            )
    return {
        p.relative_to(assignment.folder).as_posix(): p.read_bytes()
        for p in sorted(paths)
    } | {f"checks/{name}": data for name, data in students_files(assignment).items()}


def engine_files(prefix: str) -> dict[str, bytes]:
    """The part of this package that a student's own run needs."""
    package = Path(__file__).parents[1]
    files = {
        f"{prefix}{m}.py": (package / f"{m}.py").read_bytes()
        for m in _ENGINE_MODULES.split()
    }
    for folder in _ENGINE_FOLDERS:
        files |= read_folder(package / folder, f"{prefix}{folder}/")
    return files
