"""Turn an instructor's existing solution and tests into an ordinary assignment."""

import json
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import packages_distributions
from pathlib import Path

import black

from autograder._authoring.build import build
from autograder._authoring.hiding_tests import without_tests
from autograder._authoring.material import BRIEF, Material, read_material, without
from autograder._authoring.scaffold import course_for_new
from autograder._authoring.trying_cases import CaseOptions, try_case
from autograder._authoring.trying_tests import (
    FoundTest,
    is_hidden,
    is_test_file,
    try_tests,
)
from autograder._checks.check import HIDDEN
from autograder._checks.proxy.loading import Loader
from autograder._course.assignment import ADOPTED, SETTINGS, STUBS, Assignment, Part
from autograder._course.mending import mended_source
from autograder._course.schema import load_assignment
from autograder._course.suites import AdoptedTests, runnable
from autograder._errors import UserError
from autograder._files import Files, read_folder, write_new_folder
from autograder._limits import Options
from autograder._records import Submission
from autograder._runner.sandbox import Sandbox
from autograder._text import number

_PYTEST_STYLE = re.compile(r"(?m)^\s*(import|from) pytest\b|^(def test|class Test\w*:)")


def adopt(
    name: str,
    solution: Path,
    tests: Path,
    starter: Path | None,
    here: Path,
    cases: CaseOptions,
) -> tuple[Assignment, list[FoundTest]]:
    """Write and build the assignment, or else write nothing."""
    course = course_for_new(name, here, [solution, tests, starter or tests])
    material = read_material(solution, tests, starter)
    packages = _packages(material)
    suite, found = _try(name, material, packages, tests.resolve().name, cases)
    # What an earlier run of the solution wrote is the answer, unless a test needs it.
    written = {file for test in found for file in test.written} - {*material.in_starter}
    for file in sorted(written & {*material.provided, *material.suite}):
        with suppress(UserError):
            fewer = without(material, file)
            tried = _try(name, fewer, packages, tests.resolve().name, cases)
            if _results(tried[1]) == _results(found):
                material, (suite, found) = fewer, tried
    files = _assignment_files(name, material, packages, suite, found)
    with tempfile.TemporaryDirectory() as temporary:
        draft = Path(temporary)
        write_new_folder(draft, files)
        list(build([load_assignment(draft / "assignments" / name)], write=True))
        for folder in ("solutions", "starter", "assignments"):
            write_new_folder(course / folder / name, read_folder(draft / folder / name))
    return load_assignment(course / "assignments" / name), found


def _results(found: Sequence[FoundTest]) -> list[object]:
    return [(test.name, test.skipped, test.output, test.written) for test in found]


def _packages(material: Material) -> tuple[str, ...]:
    """The installed packages that the solution or the tests import."""
    files = material.provided | material.suite
    tests = [d.decode(errors="replace") for n, d in files.items() if n.endswith(".py")]
    code = "\n".join([*material.own.values(), *tests])
    local = {
        p.removesuffix(".py") for n in (*files, *material.own) for p in n.split("/")
    }
    imported = set(re.findall(r"(?m)^\s*(?:import|from) (\w+)", code))
    imported -= {*local, *sys.stdlib_module_names, "gradescope_utils"}
    if any(map(_PYTEST_STYLE.search, tests)) or "conftest" in local:
        imported.add("pytest")
    installed = packages_distributions() if imported else {}
    return tuple(sorted({installed[n][0] for n in imported if n in installed}))


def _try(
    name: str,
    material: Material,
    packages: tuple[str, ...],
    folder: str,
    cases: CaseOptions,
) -> tuple[dict[str, bytes], list[FoundTest]]:
    """The tests' files as laid out for the solution to pass them, and what they hold."""
    part = Part("main", "", 0, tuple(material.own), (), False)
    errors = []
    # Tests expect to lie either beside the code, or in their own folder within it.
    for prefix in ("", f"{folder}/"):
        suite = {prefix + file: data for file, data in material.suite.items()}
        with tempfile.TemporaryDirectory() as empty, Sandbox(Options()) as sandbox:
            trial = Assignment(
                name, name, Path(empty), {"main": part}, (), 0, 0, packages
            )
            settings = {
                "runner": "pytest" if "pytest" in packages else "unittest",
                "files": list(filter(is_test_file, suite)),
                "path": sorted({name.rpartition("/")[0] for name in suite}),
                "load_seconds": 60,
            }
            tests = AdoptedTests(settings, None, runnable(suite))
            work = Loader(trial, sandbox, material.provided, tests=tests).load(
                Submission("", "", material.own, is_solution=True),
                unrepaired=part.files,
            )
            try:
                found = list(try_tests(work))
                found += [
                    try_case(
                        work, _script(name, material.own), case, material.cases, cases
                    )
                    for case in material.cases
                    if case.endswith(".in")
                ]
            except UserError as error:
                errors.append(error)
                continue
        if all(test.skipped for test in found):
            raise UserError("The test files hold no test that runs.")
        return suite, found
    raise errors[0]


def _script(name: str, own: Mapping[str, str]) -> str:
    code = "\n".join(own.values())
    free = [f for f in own if not re.search(rf"(import|from) {f[:-3]}\b", code)]
    for choices in (free, [f for f in own if f in ("main.py", f"{name}.py")]):
        if len(choices) == 1:
            return choices[0]
    raise UserError("Which file are the cases typed into? Call it main.py.")


def _assignment_files(
    name: str,
    material: Material,
    packages: tuple[str, ...],
    suite: dict[str, bytes],
    found: Sequence[FoundTest],
) -> Files:
    checks: dict[str, FoundTest] = {}
    for test in (each for each in found if not each.skipped):
        stem = re.sub(
            r"\W+", "_", test.name.rpartition("::")[2].removesuffix(".in"), flags=re.A
        )
        check = stem = "test_" + stem.removeprefix("test").strip("_")[:80].lower()
        while check in checks:
            check = f"{stem}_{len(checks)}"
        checks[check] = test
    hidden = {check: test for check, test in checks.items() if test.hidden}
    public = {check: test for check, test in checks.items() if not test.hidden}
    files: dict[str, str | bytes] = {
        BRIEF: material.brief or _brief(name, material),
        SETTINGS: _settings(name, material, packages, checks),
        "checks/test_adopted.py": _checks(public),
        **{f"{STUBS}/{file}": text for file, text in material.stubs.items()},
        **{f"checks/{ADOPTED}/{n}": d for n, d in _public(suite, found).items()},
    }
    if hidden:
        files[f"checks/{HIDDEN}/test_unseen.py"] = _checks(hidden)
        files |= {f"checks/{HIDDEN}/{ADOPTED}/{n}": d for n, d in suite.items()}
    solution: Files = {**material.own, **material.provided}
    return {
        **{f"assignments/{name}/{file}": data for file, data in files.items()},
        **{f"solutions/{name}/{file}": data for file, data in solution.items()},
    }


def _public(suite: dict[str, bytes], found: Sequence[FoundTest]) -> dict[str, bytes]:
    """The tests' files as students get them: with every hidden test cut out."""
    files = {name: data for name, data in suite.items() if not is_hidden(name)}
    for file in files:
        names = {
            test.name.partition("::")[2].partition("[")[0]
            for test in found
            if test.hidden and test.name.startswith(f"{file}::")
        }
        try:
            if names:
                files[file] = without_tests(
                    mended_source(files[file])[0], names
                ).encode()
        except LookupError:
            raise UserError(
                f"{file} inherits or generates a hidden test, which cannot be cut out of "
                "the students' copy. Move it to a file with hidden in its name."
            ) from None
    return files


def _checks(checks: Mapping[str, FoundTest]) -> str:
    text = '"""The points of these checks are set by [shares] in assignment.toml."""\n'
    text += "from autograder import check\n" * bool(checks)
    for name, test in checks.items():
        title = re.sub(r'["\\]', "'", test.title)
        text += f'@check("main")\ndef {name}(student):\n """{title}"""\n {test.call}\n'
    return black.format_str(text, mode=black.Mode())


def _settings(
    name: str,
    material: Material,
    packages: tuple[str, ...],
    checks: Mapping[str, FoundTest],
) -> str:
    def toml(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    is_weighted = any(test.weight is not None for test in checks.values())
    shares = {c: 1 if t.weight is None else t.weight for c, t in checks.items()}
    points = sum(shares.values()) if is_weighted else 100
    lines = [
        "version = 1",
        f"title = {toml(name.replace('_', ' ').capitalize())}",
        f"provided = {toml(list(material.provided))}",
        f"packages = {toml(packages)}  # installed ones that students may import",
        'forbidden = []  # names and modules that they may not use, like "sorted"',
        f"layout_cost = {number(points / 100)}  # in all, for capitals, punctuation and extra lines",
        f"wording_cost = {number(points / 50)}  # in all, for other words around the right facts",
        "\n[parts.main]",
        'title = "Tests"',
        f"points = {number(points)}",
        f"files = {toml(list(material.own))}",
        "\n# Each check's share of those points.\n[shares]",
        *(f"{check} = {share}" for check, share in shares.items()),
    ]
    return "\n".join(lines) + "\n"


def _brief(name: str, material: Material) -> str:
    return (
        f"# {name}\n\nComplete {', '.join(material.own)}, as your instructor describes.\n\n"
        "## In a terminal\n\n"
        "Run `pip install -r requirements.txt` once, then `pytest` to check your work.\n"
        "`python pack.py` makes the zip to hand in.\n"
    )
