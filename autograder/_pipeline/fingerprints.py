"""Short digests that tell whether something has changed."""

import hashlib
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from autograder._course.assignment import SETTINGS, Assignment
from autograder._errors import UserError
from autograder._files import read_folder
from autograder._limits import Options


def digest(*things: object) -> str:
    return digest_of_bytes(ascii(things).encode())


def digest_of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def marked_with(assignment: Assignment, options: Options) -> str:
    """A digest of everything, but the submission, that can change a mark."""
    return digest(
        engine_digest(),
        _folder_digest(assignment.checks),
        _folder_digest(assignment.solution),
        (assignment.folder / SETTINGS).read_bytes(),
        options,
        sys.version_info[:2],
        options.python and _python_version(options.python),
        version("black"),
    )


@cache
def engine_digest() -> str:
    """A digest of this whole package, less the course that a wheel has in it."""
    return digest(
        [
            (
                _folder_digest(path)
                if path.is_dir()
                else digest_of_bytes(path.read_bytes())
            )
            for path in sorted(Path(__file__).parents[1].iterdir())
            if not path.name.startswith(("_bundled", "__pycache__", "."))
        ]
    )


def _folder_digest(folder: Path) -> str:
    return digest({n: digest_of_bytes(d) for n, d in read_folder(folder).items()})


def _python_version(python: str) -> bytes:
    command = [python, "-I", "-S", "-c", "import sys; print(sys.version)"]
    try:
        return subprocess.check_output(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=60
        )
    except (OSError, subprocess.SubprocessError):
        raise UserError(f"{python} does not start as a Python. Name another.") from None
