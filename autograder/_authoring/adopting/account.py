"""Say what became of each file that an instructor gave, and what adoption found."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder._authoring.adopting.material import Folders, Material
from autograder._authoring.adopting.proving import Proof
from autograder._authoring.adopting.reading import (
    code_in,
    is_named,
    text_of,
)
from autograder._authoring.adopting.survey import Survey
from autograder._course.assignment import BRIEF, Assignment
from autograder._text import plural

_MOST_OF_A_KIND = 8  # files in one folder with one fate, before they are only counted


def table_of(fates: Mapping[Path, str]) -> Iterator[str]:
    """Yield a line for each file, or for many in one folder that share a fate."""
    groups = defaultdict(list)
    for path, fate in sorted(fates.items()):
        groups[path.parent, fate].append(path)
    rows = []
    for (folder, fate), paths in groups.items():
        if len(paths) > _MOST_OF_A_KIND:
            rows.append((f"{folder / paths[0].name} and {len(paths) - 1} more", fate))
        else:
            rows += [(str(path), fate) for path in paths]
    width = min(50, max(len(name) for name, _ in rows))
    yield from (f"  {name:{width}}  {fate}" for name, fate in sorted(rows))


def fates_of(
    folders: Folders, material: Material, found: Survey, assignment: Assignment
) -> dict[Path, str]:
    fates = {path: f"not used: {why}" for path, why in material.unused.items()}
    code = code_in({n: d for n, d in material.suite.items() if n in found.read})
    said = "\n".join([*map(text_of, code.values()), *(t.call for t in found.tests)])
    for path, name in material.names.items():
        is_starter = folders.starter is not None and path == folders.starter / name
        if name in material.own:
            fates[path] = (
                "given to students, to complete"
                if is_starter
                else "the solution: staff only"
            )
            if counted := not is_starter and _tests_in(name, found):
                fates[path] += f". Its docstrings have {counted}"
        elif name == BRIEF and is_starter:
            fates[path] = "given to students, as the brief"
        elif name in material.provided:
            fates[path] = "given to students"
        elif path not in fates:
            fates[path] = _in_suite(name, material, found, said, assignment.keeps_tests)
    return fates


def _tests_in(name: str, found: Survey) -> str:
    tests = [
        t for t in found.tests if t.name.partition("::")[0] == name and not t.skipped
    ]
    hidden = sum(test.hidden for test in tests)
    if not hidden:
        return plural(len(tests), "test") if tests else ""
    return f"{plural(len(tests), 'test')}, {'all' if hidden == len(tests) else hidden} hidden"


def _in_suite(
    name: str, material: Material, found: Survey, said: str, is_kept: bool
) -> str:
    if name not in material.suite:
        return "not used"
    for usual, file in found.cases.items():
        if file == name:
            case = f"{usual.rpartition('.')[0]}.in"
            is_hidden = any(test.hidden for test in found.tests if test.name == case)
            return "a hidden case" if is_hidden else "a case"
    fate = "not used"
    if name in found.public_files and not is_kept:
        is_cut = bool(found.public_files[name])
        fate = "given to students" + (
            ", without what only hidden tests need" if is_cut else ""
        )
    elif (
        name in found.read
        or is_named(name, said)
        or "/" not in name
        and name.endswith("autograding.json")
    ):
        fate = "staff only"
    if tests := _tests_in(name, found):
        return f"{tests}; {fate}"
    if (
        fate == "not used"
        and found.runner
        and name.endswith(".py")
        and b"def test" in material.suite[name]
    ):
        return f"not used: {found.runner.name} runs no test from it"
    return fate


def findings(found: Survey, proof: Proof) -> Iterator[str]:
    used = [test for test in found.tests if not test.skipped]
    yield from (
        f"Left out, as it is skipped: {t.name}" for t in found.tests if t.skipped
    )
    if free := [test for test in used if test.weight == 0]:
        yield f"Worth no marks, as under {found.runner and found.runner.name}: {plural(len(free), 'test')}."
    written = {name: text for test in used for name, text in test.written.items()}
    for name, text in sorted(written.items()):
        if text is None:
            yield f"Not compared, as it is binary, long or varies: {name}"
        else:
            yield f"The cases also compare {name}, which the solution writes."
    yield from found.notes
    if found.runner:
        yield (
            f"Every verdict and point agrees with {found.runner.name}, on the solution, the "
            f"starter and {plural(proof.compared, 'faulty version')} of the solution."
        )
    if proof.tried and len(proof.missed) == proof.tried:
        yield (
            f"Warning: no fault fails these tests. All {proof.tried} faulty versions get full "
            "marks, and so would wrong work. A test must assert, and not only print. They miss:"
        )
    elif proof.missed:
        yield f"The tests miss {len(proof.missed)} of {proof.tried} small changes to the solution. Some may be harmless:"
    elif proof.tried:
        yield f"The tests catch all {proof.tried} small changes that were tried on the solution."
    yield from (f"  {mutant}" for mutant in proof.missed)
