"""Find a student's files that would take the place of an adopted suite's own."""

from collections.abc import Collection
from pathlib import PurePosixPath

_RUNNERS = ("unittest", "doctest", "pytest", "_pytest", "gradescope_utils")


def shadows(file: str, suite: Collection[str]) -> bool:
    """Whether Python would import it in place of a test or its runner."""
    path = PurePosixPath(file)
    is_package = path.name == "__init__.py" and f"{path.parent}.py" in suite
    return is_package or path.parts[0].removesuffix(".py") in _RUNNERS


def confuses(file: str, suite: Collection[str]) -> bool:
    """Whether it would change how tests are found, as files left by an editor can."""
    path = PurePosixPath(file)
    folders = {parent for name in suite for parent in PurePosixPath(name).parents}
    if path.name == "__init__.py":
        return path.parent in folders
    is_named_as_folder = path.suffix == ".py" and path.with_suffix("") in folders
    return path.name == "conftest.py" or is_named_as_folder
