"""Read the source notebooks, and everything that goes with them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder._authoring.from_nbgrader.config import read_config
from autograder._authoring.from_nbgrader.original import (
    NbgraderFailed,
    has_nbgrader,
    nbgrader_course,
)
from autograder._course.notebooks import settings_in
from autograder._course.work import MAX_DATA, MB, is_litter
from autograder._errors import UserError
from autograder._files import read_folder
from autograder._notebook.cells import SUFFIX, nbformat
from autograder._notebook.settings import NotebookSettings
from autograder._notebook.source import Source, has_autotests, read_source
from autograder._text import did_you_mean

_AUTOTESTS = "autotests.yml"
_MOST_BESIDE = 4 * MAX_DATA


@dataclass(frozen=True)
class Material:
    folder: Path  # that has the source notebooks
    root: Path  # of their nbgrader course
    names: tuple[str, ...]  # of the source notebooks
    notebooks: dict[str, bytes]  # those, and any header and footer
    beside: dict[str, bytes]
    table: dict[str, Any]  # for [nbgrader]
    notes: list[str]
    old_text: str = ""  # of the assignment.toml that is being replaced
    old: dict[str, Any] = field(default_factory=dict)  # what that says

    def over(self, text: str, old: dict[str, Any]) -> "Material":
        """The same, as a new version of an assignment whose settings staff have edited."""
        kept = old.get("nbgrader", {})
        kept = {key: kept[key] for key in kept if key not in ("header", "footer")}
        return replace(self, table=self.table | kept, old_text=text, old=old)

    @property
    def settings(self) -> NotebookSettings:
        return settings_in(self.table)

    def sources(self) -> list[Source]:
        read = self.notebooks.__getitem__
        return [read_source(name, read, self.settings) for name in self.names]


def read_material(paths: Sequence[Path], leave_out: Sequence[Path]) -> Material:
    """Each path is a notebook, or a folder of them. `leave_out` are folders of our own."""
    nbformat()
    found = [each.resolve() for path in paths for each in _notebooks_at(path)]
    folder = found[0].parent
    if others := [path for path in found if path.parent != folder]:
        raise UserError(
            f"{found[0]} and {others[0]} are in different folders. The notebooks of one "
            "assignment must lie side by side."
        )
    config = read_config(folder)
    notebooks = {path.name: path.read_bytes() for path in found}
    for key in ("header", "footer"):
        if config.table.get(key):
            path = config.root / str(config.table[key])
            if not path.is_file():
                raise UserError(
                    f"nbgrader_config.py names the {key} {path}, which is missing."
                )
            config.table[key] = f"nbgrader_{key}{SUFFIX}"
            notebooks[config.table[key]] = path.read_bytes()
    names = tuple(sorted({path.name for path in found}))
    beside = {n: d for n, d in _files_in(folder, leave_out).items() if n not in names}
    material = Material(
        folder, config.root, names, notebooks, beside, config.table, config.notes
    )
    sources = material.sources()
    if not any(source.tests or source.by_hand for source in sources):
        raise UserError(
            f"No cell of {', '.join(names)} is a test or is marked by hand. Give it the "
            "source notebook, whose cells were labelled with nbgrader's toolbar."
        )
    for source in sources:
        if _is_a_release(source):
            raise UserError(
                f"{source.name} has no solutions in it, so it seems to be the release. "
                "Give it the notebook in nbgrader's source folder."
            )
    if any(map(has_autotests, sources)):
        return _with_autotests_expanded(material)
    return material


def _notebooks_at(path: Path) -> list[Path]:
    if not path.exists():
        nearby = (each.name for each in path.parent.glob("*"))
        raise UserError(f"{path} does not exist.{did_you_mean(path.name, nearby)}")
    found = sorted(path.glob(f"[!.]*{SUFFIX}")) if path.is_dir() else [path]
    if not found or found[0].suffix != SUFFIX:
        raise UserError(f"{path} is neither a notebook nor a folder with one in it.")
    return found


def _files_in(folder: Path, leave_out: Sequence[Path]) -> dict[str, bytes]:
    size = 0
    for path in folder.rglob("*"):
        is_seen = not any(part[0] == "." for part in path.relative_to(folder).parts)
        size += path.stat().st_size if is_seen and path.is_file() else 0
        if size > _MOST_BESIDE:
            raise UserError(
                f"The files in {folder} come to more than {_MOST_BESIDE // MB} MB. Put the "
                "notebook in a folder with only the files that go with it."
            )
    ours = [each for each in leave_out if not folder.is_relative_to(each)]
    return {
        name: data
        for name, data in read_folder(folder).items()
        if not any(map(is_litter, name.split("/")))
        and not any(map((folder / name).is_relative_to, ours))
    }


def _is_a_release(source: Source) -> bool:
    """Only a release has checksums, though a source may have been made from one."""
    answers = [cell for cell in source.cells if cell.solved.label.solution]
    written = (
        cell.get("metadata", {}).get("nbgrader") for cell in source.notebook["cells"]
    )
    has_checksums = any(
        isinstance(each, dict) and "checksum" in each for each in written
    )
    markers = ("YOUR CODE HERE", "YOUR ANSWER HERE")
    unsolved = (any(m in cell.solved.text for m in markers) for cell in answers)
    return has_checksums and bool(answers) and all(unsolved)


def _with_autotests_expanded(material: Material) -> Material:
    if not has_nbgrader():
        raise UserError(
            "The notebooks have AUTOTEST lines, which only nbgrader can turn into tests. "
            'Run: pip install "nbgrader>=0.9.6,<0.10"'
        )
    files = {n: d for n, d in material.beside.items() if not n.endswith(SUFFIX)}
    if (templates := material.root / _AUTOTESTS).is_file():
        files.setdefault(_AUTOTESTS, templates.read_bytes())
    try:
        with nbgrader_course(files | material.notebooks, material.settings) as course:
            expanded = course.with_autotests_expanded()
    except NbgraderFailed as error:
        raise UserError(
            f"nbgrader cannot expand the AUTOTEST lines: {error.args[0]}"
        ) from None
    note = (
        "nbgrader has turned the AUTOTEST lines into tests, in the assignment's copy."
    )
    return replace(
        material, notebooks=material.notebooks | expanded, notes=[*material.notes, note]
    )
