"""Find the notebooks that were handed in for notebook assignments."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from posixpath import dirname, join
from typing import NamedTuple

from autograder._course.assignment import Assignment
from autograder._course.notebooks import notebook_settings, sources_of
from autograder._course.work import counted, listing
from autograder._intake.source_file import SourceFile, loose
from autograder._intake.unpack import Unpacked
from autograder._notebook.cells import (
    SUFFIX,
    Cell,
    cells_of,
    open_cells,
    parse_notebook,
)
from autograder._notebook.matching import match_cells, resemblance
from autograder._notebook.source import Source

_ENOUGH = 0.3  # resemblance, for a notebook to be known whatever its name
_MOST_CELLS = 2_000


class Chosen(NamedTuple):
    """The notebooks to grade, by the assignment's names for them."""

    notebooks: dict[str, SourceFile]
    notes: list[str]
    review: list[str]


class NotebookHandOut:
    """A notebook assignment as the students got it."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment

    @cached_property
    def sources(self) -> list[Source]:
        return sources_of(self.assignment)

    def best_fit(self, file: SourceFile) -> tuple[float, Source]:
        """The notebook that a file is most like, and how much. Its name settles a tie."""
        fits = (
            (
                resemblance(s, _cells(file.text) or [])
                + (0.05 if _is_named(file, s) else 0),
                s,
            )
            for s in self.sources
        )
        return max(fits, key=lambda fit: fit[0])

    def choose(self, contents: Unpacked) -> Chosen:
        chosen = Chosen({}, [], [])
        files = [file for file in contents.files if _cells(file.text) is not None]
        spare = []
        found: dict[str, list[SourceFile]] = {s.name: [] for s in self.sources}
        for file in files:
            fit, source = self.best_fit(file)
            named = [each for each in self.sources if _is_named(file, each)]
            if fit >= _ENOUGH or named:
                found[(source if fit >= _ENOUGH else named[0]).name].append(file)
            else:
                spare.append(file)
        if len(self.sources) == 1 and len(files) == 1:
            found, spare = {self.sources[0].name: files}, []
        for source in self.sources:
            if found[source.name]:
                self._choose_one(source, found[source.name], chosen)
        if missing := [name for name in found if not found[name]]:
            chosen.notes.append(f"Missing: {listing(missing)}.")
            others = [file.path for file in spare] + [
                path for path in contents.paths if _may_hold(path, missing)
            ]
            if others:
                chosen.review.append(
                    f"{listing(missing)} was not found, but may be in {listing(others)}."
                )
        elif spare:
            chosen.notes.append(f"Not graded: {listing(file.path for file in spare)}.")
        return chosen

    def _choose_one(
        self, source: Source, files: list[SourceFile], chosen: Chosen
    ) -> None:
        work = {file: _work_in(source, file) for file in files}
        best, *rest = sorted(
            files,
            key=lambda f: (not work[f], f.name != source.name, -len(work[f]), f.path),
        )
        chosen.notebooks[source.name] = best
        if best.name != source.name:
            chosen.notes.append(f"{best.path} was graded as {source.name}.")
        if untouched := [file.path for file in rest if not work[file]]:
            chosen.notes.append(
                f"Passed over, with no work in it: {listing(untouched)}."
            )
        if rivals := [f.path for f in rest if work[f] and work[f] != work[best]]:
            chosen.review.append(
                f"There are different versions of {source.name}. Graded {best.path}, "
                f"and not {listing(rivals)}."
            )
        if not resemblance(source, _cells(best.text) or []):
            chosen.review.append(
                f"{best.path} has none of the cells that were handed out in {source.name}."
            )

    def beside(self, chosen: Chosen, contents: Unpacked) -> dict[str, str]:
        """The paths of the student's other files, by the names that the code would use."""
        near: dict[str, str] = {}
        graded = {file.path for file in chosen.notebooks.values()}
        every = [*contents.data, *(file.path for file in contents.files)]
        paths = [path for path in every if path not in graded]
        for folder in dict.fromkeys(f.folder for f in chosen.notebooks.values()):
            start = f"{folder}/" if folder else ""
            inside = (path for path in paths if path.startswith(start))
            near = {path.removeprefix(start): path for path in inside} | near
        return {name: near[name] for name in counted(near, "", self.with_editable)}

    def edited(self, chosen: Chosen, contents: Unpacked) -> Iterator[str]:
        """Yield a note for each provided module that the student has changed in vain."""
        homes = {file.folder for file in chosen.notebooks.values()}
        given = {join(home, n): m for home in homes for n, m in self._modules.items()}
        for file in contents.files:
            if (module := given.get(file.path)) and not file.is_copy_of(module):
                yield (
                    f"{file.path} differs from the {module.name} that was provided. "
                    "The instructor's copy was used."
                )

    @cached_property
    def _modules(self) -> dict[str, SourceFile]:
        names = tuple(n for n in self.with_editable.provided if n.endswith(".py"))
        texts = self.assignment.read_solution(names)
        return {name: SourceFile(name, text) for name, text in texts.items()}

    @cached_property
    def with_editable(self) -> Assignment:
        """The assignment, less the provided files that a student's own copy replaces."""
        editable = notebook_settings(self.assignment).editable
        provided = (name for name in self.assignment.provided if name not in editable)
        return replace(self.assignment, provided=tuple(provided))


def claim(
    contents: Unpacked,
    handouts: Sequence[NotebookHandOut],
    named: Callable[[str], str],
    expected: str,
) -> tuple[dict[str, Unpacked], Unpacked]:
    """Each notebook assignment's share of a submission, and the submission without them.

    `named` gives the assignment that a path is named after.
    """
    owners = {}
    for file in contents.files if handouts else ():
        if _cells(file.text) is not None:
            hint = named(dirname(file.path)) or expected or named(file.path)
            if owner := _owner(file, handouts, hint):
                owners[file.path] = owner

    def share(name: str) -> Unpacked:
        homes = {named(dirname(path)) for path in owners if owners[path] == name}
        return _only(
            contents,
            lambda path: owners.get(path, name) == name
            and named(dirname(path)) in {"", name, *homes},
        )

    shares = {name: share(name) for name in sorted(set(owners.values()))}
    return shares, _only(contents, lambda path: path not in owners)


def _owner(file: SourceFile, handouts: Sequence[NotebookHandOut], hint: str) -> str:
    fits = {each.assignment.name: each.best_fit(file)[0] for each in handouts}
    best = max(fits.values())
    if hint in fits and (best < _ENOUGH or fits[hint] >= 0.8 * best):
        return hint
    winners = [name for name in fits if fits[name] == best >= _ENOUGH]
    return winners[0] if len(winners) == 1 else ""


def _only(contents: Unpacked, keeps: Callable[[str], bool]) -> Unpacked:
    return replace(
        contents,
        files=[file for file in contents.files if keeps(file.path)],
        others=[path for path in contents.others if keeps(path)],
        unread={path: why for path, why in contents.unread.items() if keeps(path)},
        timestamps=[file for file in contents.timestamps if keeps(file.path)],
        data={path: entry for path, entry in contents.data.items() if keeps(path)},
    )


def damaged(contents: Unpacked) -> dict[str, str]:
    """Why each file that is named as a notebook cannot be read as one."""
    return {
        file.path: f"the notebook is damaged, cut short or over {_MOST_CELLS:,} cells"
        for file in contents.files
        if SUFFIX in file.name.lower() and _cells(file.text) is None
    }


def cell_files(name: str, file: SourceFile) -> Iterator[tuple[str, str]]:
    """They do not depend on the source, so mending a test never looks like new work."""
    return open_cells(name, _cells(file.text) or [])


@lru_cache(maxsize=8)
def _cells(text: str) -> list[Cell] | None:
    """None if this is not a notebook that can be graded."""
    try:
        cells = cells_of(parse_notebook(text))
    except ValueError:
        return None
    return cells if len(cells) <= _MOST_CELLS else None


def _is_named(file: SourceFile, source: Source) -> bool:
    # loose() takes the 1 of "lab 1" for the number of a copy.
    return file.name.casefold() == source.name.casefold() or (
        loose(file.name) == loose(f"{source.stem} (1)")
        and source.stem.casefold() in file.name.casefold()
    )


def _may_hold(path: str, missing: list[str]) -> bool:
    """Whether this is an archive that was not opened, or an export of a missing notebook."""
    name = path.rpartition("/")[2].lower()
    is_export = any(each.lower().removesuffix(SUFFIX) in name for each in missing)
    return is_export or name.endswith((".rar", ".7z", ".tar", ".gz", ".tgz"))


def _work_in(source: Source, file: SourceFile) -> list[str]:
    return [
        cell.theirs.text
        for cell in match_cells(source, _cells(file.text) or [])
        if cell.theirs
        and cell.is_own
        and not (cell.original and cell.theirs.text == cell.original.release.text)
    ]
