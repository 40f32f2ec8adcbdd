"""Find the files of the installed packages that an assignment allows."""

from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

from autograder._runner.protocol import RunnerError

_OURS = "cardlab"  # it holds solutions


def package_paths(names: Iterable[str], search: list[str]) -> list[str]:
    """The top-level files and folders of these packages, and of all that they need."""
    from packaging.requirements import Requirement  # which pytest brings

    todo, seen, paths = list(names), {_OURS}, set()
    for name in todo:
        if name.lower() in seen:
            continue
        seen.add(name.lower())
        package = _installed(name, search)
        tops = {file.parts[0] for file in package.files or ()} - {"..", "__pycache__"}
        paths |= {Path(str(package.locate_file(top))) for top in tops}
        needs = map(Requirement, package.requires or ())
        todo += [
            n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})
        ]
    return sorted(str(path) for path in paths if path.exists())


def _installed(name: str, search: list[str]) -> Distribution:
    for package in distributions(name=name, path=search):
        return package
    raise RunnerError(
        f"This assignment allows the package {name}, but it is not installed. "
        f"Run: pip install {name}"
    )
