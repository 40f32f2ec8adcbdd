"""Write a notebook assignment into a draft course, and prove it there."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import packages_distributions
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder._authoring.adopting.writing import with_setting
from autograder._authoring.from_nbgrader.building import starter_of
from autograder._authoring.from_nbgrader.files import (
    Opened,
    Sorted,
    kept_from_students,
    sort_files,
    with_files_opened_unseen,
)
from autograder._authoring.from_nbgrader.material import Material
from autograder._authoring.from_nbgrader.proving import prove, remarks_on, try_tests
from autograder._cell_marking.points import falls_short, points_of
from autograder._cell_marking.running import NotebookRun
from autograder._cell_marking.scorer import (
    SHELL_PACKAGE,
    NotebookScorer,
    imported_by,
    notebook_scorer,
)
from autograder._course.assignment import SETTINGS, Assignment
from autograder._course.notebooks import HIDDEN_FILES
from autograder._course.schema import load_assignment
from autograder._errors import UserError
from autograder._files import write_file, write_new_folder
from autograder._limits import Options
from autograder._notebook.source import Source
from autograder._text import listed, number, plural

# A student may reach for these even where the solution does not.
_USUAL = ("numpy", "pandas", "matplotlib")
_MADE = "not used: the solution makes it"
_SETTINGS = """version = 1
title = ""
notebooks = []  # their cells give the points
provided = []
packages = []  # installed ones that students may import
"""


def draft_assignment(
    name: str,
    material: Material,
    draft: Path,
    *,
    compare: bool = True,
    say: Callable[[str], None] = lambda step: None,
) -> tuple[dict[str, str], list[str]]:
    """Return what became of each file, and the lines that say what was found.

    With `compare`, nbgrader must agree, if it is installed. `say` is told of each
    slow step.
    """
    settings, sources = material.settings, material.sources()
    reasons = {
        n: kept_from_students(n, d, settings) for n, d in material.beside.items()
    }
    files = {n: data for n, data in material.beside.items() if not reasons[n]}
    packages, missing = _packages(sources, files)
    packages = sorted({*packages, *material.old.get("packages", ())})
    say("Running the solution...")
    with _naming(missing):
        found = _sorted(name, material, files, packages) if files else Sorted()
    assignment = _write(draft, name, material, found, packages)
    with notebook_scorer(assignment, Options()) as scorer:
        with _naming(missing):
            scorer.require_solution_passes()
        say("Trying faults on the tests...")
        trial = try_tests(assignment, scorer)
        warnings = list(_public_tests_that_fail(scorer))
    fates = {
        **{source.name: _account_of(source) for source in sources},
        **dict.fromkeys(found.given, "given to students"),
        **dict.fromkeys(found.hidden, "staff only: hidden tests use it"),
        **dict.fromkeys(found.unused, "not used: no cell names it or opens it"),
        **dict.fromkeys(found.made & found.unused.keys(), _MADE),
        **{file: f"not used: {why}" for file, why in reasons.items() if why},
    }
    findings = [*material.notes, *warnings, *remarks_on(trial, assignment)]
    if compare:
        say("Comparing with nbgrader, which can take some minutes...")
        findings.append(prove(assignment, sources, trial))
    return fates, findings


@contextmanager
def _naming(missing: list[str]) -> Iterator[None]:
    """If the solution fails, a package that is not installed is the likely cause."""
    try:
        yield
    except UserError as error:
        if not missing:
            raise
        raise UserError(
            f"{error}\nNot installed here, but imported: {listed(missing)}."
        ) from None


def _sorted(
    name: str, material: Material, files: Mapping[str, bytes], packages: list[str]
) -> Sorted:
    """Watch which files the solution opens, and make sure that it needs no others."""

    @contextmanager
    def scoring(choice: Sorted) -> Iterator[NotebookScorer]:
        with TemporaryDirectory() as folder:
            assignment = _write(Path(folder), name, material, choice, packages)
            with notebook_scorer(assignment, Options()) as scorer:
                yield scorer

    with scoring(Sorted(given=dict(files))) as scorer:
        scorer.require_solution_passes()
        public, every = _runs(scorer, hidden=False), _runs(scorer, hidden=True)
    kept = frozenset(material.old.get("provided", ()))  # staff may have added to these
    opened = Opened(
        kept.union(*(run.read for run in public)),
        frozenset().union(*(run.read for run in every)),
        _only_made([*public, *every]) - kept,
    )
    failing = _failing([*public, *every])

    def works(choice: Sorted) -> bool:
        with scoring(choice) as scorer:
            runs = [*_runs(scorer, hidden=False), *_runs(scorer, hidden=True)]
        return _failing(runs) <= failing

    return with_files_opened_unseen(sort_files(files, scorer.sources, opened), works)


def _runs(scorer: NotebookScorer, *, hidden: bool) -> list[NotebookRun]:
    return [scorer.solved(source, hidden=hidden) for source in scorer.sources]


def _only_made(runs: Sequence[NotebookRun]) -> frozenset[str]:
    """Each notebook starts with a clean folder, so it needs what another has made."""
    needed = {file for run in runs for file in run.read - run.made}
    return frozenset().union(*(run.made for run in runs)) - needed


def _failing(runs: Sequence[NotebookRun]) -> set[tuple[int, str]]:
    return {
        (at, each.cell.name)
        for at, run in enumerate(runs)
        for each in run.cells
        if each.has_failed or falls_short(each)
    }


def _packages(
    sources: list[Source], files: Mapping[str, bytes]
) -> tuple[list[str], list[str]]:
    """The installed packages that cells may import, and the imports that nothing gives."""
    local = {part.removesuffix(".py") for file in files for part in file.split("/")}
    imported = {name.partition(".")[0] for name in imported_by(sources, files)} - local
    installed = packages_distributions()
    names = {installed[n][0] for n in (*imported, *_USUAL) if n in installed}
    missing = imported - installed.keys() - sys.stdlib_module_names
    return sorted(n for n in names if n.lower() != SHELL_PACKAGE), sorted(missing)


def _write(
    course: Path, name: str, material: Material, files: Sorted, packages: list[str]
) -> Assignment:
    folder = course / "assignments" / name
    hidden = {f"{HIDDEN_FILES}/{file}": data for file, data in files.hidden.items()}
    write_new_folder(
        folder, {SETTINGS: _settings(name, material, files, packages), **hidden}
    )
    write_new_folder(course / "solutions" / name, material.notebooks | files.given)
    assignment = load_assignment(folder)
    for path, data in starter_of(assignment).items():
        write_file(path, data or b"")
    return assignment


def _settings(name: str, material: Material, files: Sorted, packages: list[str]) -> str:
    title = name.replace("_", " ").capitalize()
    text = material.old_text or with_setting(_SETTINGS, "title", title)
    text = with_setting(text, "notebooks", material.names)
    text = with_setting(text, "provided", list(files.given))
    text = with_setting(text, "packages", packages)
    text = re.sub(r"(?m)^\[nbgrader\].*\n(?:[^\[\n].*\n?|\n)*", "", text).rstrip()
    table = {"timeout": material.settings.timeout, **material.table}
    lines = (f"{key} = {json.dumps(table[key], ensure_ascii=False)}\n" for key in table)
    return f"{text}\n\n[nbgrader]\n{''.join(lines)}"


def _account_of(source: Source) -> str:
    hidden = sum(bool(cell.hidden_lines) for cell in source.tests)
    tested, by_hand = (
        number(sum(cell.solved.label.points for cell in cells))
        for cells in (source.tests, source.by_hand)
    )
    fate = (
        f"{plural(len(source.tests), 'test')} ({hidden} with hidden lines) for {tested}"
    )
    return (
        f"{fate}; {len(source.by_hand)} by hand for {by_hand}"
        if source.by_hand
        else fate
    )


def _public_tests_that_fail(scorer: NotebookScorer) -> Iterator[str]:
    for source in scorer.sources:
        for run in scorer.solved(source, hidden=False).cells:
            if run.cell.label.is_test and run.has_failed and not points_of(run).score:
                yield (
                    f"Warning: as students have it, even the solution fails {run.cell.name}."
                )
