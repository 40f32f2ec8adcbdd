"""Short digests that tell whether something has changed."""

import hashlib
import subprocess
import sys
import tomllib
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from autograder._course.assignment import SETTINGS, Assignment
from autograder._course.mistakes import read_mistakes
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._files import read_folder
from autograder._limits import Options

# These parts of cardlab have no say in what the checks find. Any other part may have.
_NO_SAY_IN_A_RESULT = (
    "_authoring",
    "_cli",
    "_copies",
    "_export",
    "_feedback",
    "_gradebook",
    "_intake",
    "_pipeline",
    "_questions",
    "_review",
    "_student",
)


def digest(*things: object) -> str:
    return digest_of_bytes(ascii(things).encode())


def digest_of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def marked_with(assignment: Assignment, options: Options) -> str:
    """A digest of everything, except the submission, that can change a result."""
    return digest(marking_digest(options.python), checks_digest(assignment, options))


def checks_digest(assignment: Assignment, options: Options) -> str:
    """A digest of what the course contributes to a result, wherever its folder is."""
    settings = tomllib.loads(decode((assignment.folder / SETTINGS).read_bytes()))
    settings.pop("rubric", None)  # markers apply it afterwards
    return digest(
        _folder_digest(assignment.checks),
        _folder_digest(assignment.solution),
        settings,
        assignment.student_tests and read_mistakes(assignment)[0],
        replace(assignment, folder=Path()),
        options,
        _packages(assignment, options),
    )


def marking_digest(python: str) -> str:
    """A digest of the programs that mark: part of cardlab, its Pythons, and black."""
    parts = _engine_parts()
    return digest(
        [parts[name] for name in parts if name not in _NO_SAY_IN_A_RESULT],
        sys.version_info[:2],
        python and _python_version(python),
        version("black"),
    )


def engine_digest() -> str:
    """A digest of all of cardlab, for the pages that it writes."""
    return digest(_engine_parts())


@cache
def _engine_parts() -> dict[str, str]:
    """A digest of each file and folder of this package, less a wheel's own course."""
    return {
        path.name: (
            _folder_digest(path)
            if path.is_dir()
            else digest_of_bytes(path.read_bytes())
        )
        for path in sorted(Path(__file__).parents[1].iterdir())
        if not path.name.startswith(("_bundled", "__pycache__", "."))
    }


def _folder_digest(folder: Path) -> str:
    return digest({n: digest_of_bytes(d) for n, d in read_folder(folder).items()})


def _packages(assignment: Assignment, options: Options) -> list[str]:
    """The installed names of the allowed packages, which include their versions."""
    if not assignment.packages:
        return []
    from autograder._runner.launchers import find_python
    from autograder._runner.packages import package_paths

    paths = package_paths(assignment.packages, find_python(options.python).path)
    return [Path(path).name for path in paths]


def _python_version(python: str) -> bytes:
    command = [python, "-I", "-S", "-c", "import sys; print(sys.version)"]
    try:
        return subprocess.check_output(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=60
        )
    except (OSError, subprocess.SubprocessError):
        raise UserError(f"{python} does not start as a Python. Name another.") from None
