"""The steps of `grade adopt`, in order."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from autograder._authoring.adopting.account import fates_of, findings, table_of
from autograder._authoring.adopting.installing import REPLACED, drafting
from autograder._authoring.adopting.material import Folders, Material, layouts
from autograder._authoring.adopting.proving import prove
from autograder._authoring.adopting.reading import (
    code_in,
    imports_of,
    is_named,
    text_of,
    tree_of,
)
from autograder._authoring.adopting.runners import SolutionFails
from autograder._authoring.adopting.survey import (
    Sources,
    Survey,
    data_of_public_cases,
    survey,
)
from autograder._authoring.adopting.writing import (
    generated_files,
    short_digest,
    tests_removed,
    with_setting,
    written_before,
)
from autograder._authoring.build import build
from autograder._authoring.case_notes import case_notes
from autograder._authoring.scaffold import course_for_new
from autograder._authoring.stubbing import stub_of
from autograder._authoring.trying_cases import CaseOptions
from autograder._authoring.trying_tests import is_hidden
from autograder._checks.check import HIDDEN
from autograder._course.assignment import (
    ADOPTED,
    BRIEF,
    FORGEABLE,
    SETTINGS,
    STUBS,
    SUITE,
    Assignment,
)
from autograder._course.schema import load_assignment
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._files import Files, read_folder, write_file, write_new_folder
from autograder._text import plural

_SETTINGS = """version = 1
title = ""
adopted = true  # the checks follow the tests in checks/suite/
keep_tests = false  # if true, students get the tests' results, but not their source
provided = []
packages = []  # installed ones that students may import
forbidden = []  # names and modules that they may not use, like "sorted"
layout_cost = 1  # in all, for capitals, punctuation and extra lines
wording_cost = 2  # in all, for other words around the right facts

[parts.main]
title = "Tests"
points = 0
files = []

# Each check's share of those points.
[shares]
"""
_BRIEF = """# {name}

Complete {files}, as your instructor describes.

## In a terminal

Run `pip install -r requirements.txt` once, then `pytest` to check your work.
`python pack.py` makes the zip to hand in.
"""


@dataclass(frozen=True)
class Choices:
    replace: bool = False
    keep_tests: bool = False
    cases: CaseOptions = CaseOptions()


def adopt(
    name: str, folders: Folders, here: Path, choices: Choices
) -> tuple[Assignment, list[str]]:
    """Write and build the assignment, or else write nothing. Return it, and a report."""
    brought = list(filter(None, vars(folders).values()))
    course = course_for_new(name, here, brought, may_exist=choices.replace)
    old = course / "assignments" / name
    is_replacing = old.exists()
    if is_replacing and not load_assignment(old).is_adopted:
        raise UserError(f"{old} was not made by grade adopt. Choose another name.")
    material, found = _first_that_works(name, folders, choices)
    found = _without_old_output(name, material, found, choices)
    _keep_what_is_used(name, material, found)
    sources = _sources(name, material, choices)
    with drafting(course, name) as draft:
        folder = draft / "assignments" / name
        if is_replacing:
            shutil.copytree(old, folder)
            found.notes += tests_removed(old, found)
        starter = _write(folder, material, sources, found, choices)
        write_new_folder(
            draft / "solutions" / name, {**material.own, **material.provided}
        )
        assignment = load_assignment(folder)
        has_goldens = bool(found.cases) or is_replacing
        list(build([assignment], write=True, with_goldens=has_goldens))
        proof = prove(assignment, sources, found, starter)
        if found.cases:
            found.notes += case_notes(assignment, choices.cases.seed)
    assignment = load_assignment(old)
    used = [test for test in found.tests if not test.skipped]
    report = [
        f"Adopted {plural(len(used), 'test')} ({sum(t.hidden for t in used)} hidden), worth "
        f"{plural(assignment.points, 'mark')}. The solution passes them all.",
        "",
        *table_of(fates_of(folders, material, found, assignment)),
        "",
        *findings(found, proof),
        f"The brief, starter and points are in {assignment.folder}",
        f"From now on, edit the tests in its checks/{SUITE}/, and then run: grade build {name}",
    ]
    if is_replacing:
        report.append(f"The version before this one is in {course / REPLACED / name}")
    if found.runner:
        report.append(f"Note: {FORGEABLE}")
    return assignment, [*report, f"Next: grade handout {name}"]


def _sources(name: str, material: Material, choices: Choices) -> Sources:
    return Sources(name, material.own, material.provided, material.suite, choices.cases)


def _first_that_works(
    name: str, folders: Folders, choices: Choices
) -> tuple[Material, Survey]:
    """If no layout works, raise the error of the one that got furthest."""
    errors = []
    for material in layouts(folders):
        try:
            return material, survey(_sources(name, material, choices))
        except UserError as error:
            errors.append(error)
    # Any other error comes after the original runner has passed the solution.
    raise max(
        errors, key=lambda e: e.passed if isinstance(e, SolutionFails) else float("inf")
    )


def _without_old_output(
    name: str, material: Material, found: Survey, choices: Choices
) -> Survey:
    """What an earlier run of the solution wrote is the answer, unless a test needs it."""

    def results(found: Survey) -> list[object]:
        return [(t.name, t.hidden, t.skipped, t.output, t.written) for t in found.tests]

    written = found.made.union(*(test.written for test in found.tests))
    written -= material.in_starter
    for file in sorted(written & {*material.provided, *material.suite}):
        fewer = replace(
            material,
            provided={n: d for n, d in material.provided.items() if n != file},
            suite={n: d for n, d in material.suite.items() if n != file},
        )
        with suppress(UserError):
            if results(tried := survey(_sources(name, fewer, choices))) == results(
                found
            ):
                material.provided, material.suite, found = (
                    fewer.provided,
                    fewer.suite,
                    tried,
                )
    return found


def _keep_what_is_used(name: str, material: Material, found: Survey) -> None:
    """Now that the tests have run, settle the files that lay beside the solution."""
    code = code_in({n: d for n, d in material.suite.items() if n in found.read})
    said = "\n".join(
        [*map(text_of, code.values()), *(test.call for test in found.tests)]
    )
    used = {
        n
        for n in material.own
        if n in found.read or n in material.starter or is_named(n, said)
    }
    for _ in material.own:  # and whatever those import
        modules = set().union(*(imports_of(tree_of(material.own[n])) for n in used))
        used |= {
            n for n in material.own if n.split("/")[0].removesuffix(".py") in modules
        }
    material.own = {
        n: text for n, text in material.own.items() if n in used or not used
    }
    # A student needs these at hand, to run the program as the cases and tests do.
    data = set(data_of_public_cases(_sources(name, material, Choices()), found.cases))
    solution = "\n".join(material.own.values())
    for file in material.beside_solution & material.suite.keys():
        is_in_named_folder = "/" in file and is_named(file.split("/")[0], solution)
        if file.endswith(".py") or file in found.cases.values():
            continue
        is_config = found.runner is not None and file == found.runner.config
        is_public = file in found.public_files and not is_config
        if is_public or (is_in_named_folder and _is_for_any_case(file, found)):
            data.add(file)
        elif not (found.cases or file in found.read or is_named(file, said)):
            del material.suite[file]
    for file in sorted(data):
        material.provided[file] = material.suite.pop(file)
        found.public_files.pop(file, None)


def _is_for_any_case(file: str, found: Survey) -> bool:
    """What a case reads is not known, so only a name can keep a file from students."""
    return bool(found.cases) and file not in found.read and not is_hidden(file)


def _write(
    folder: Path, material: Material, sources: Sources, found: Survey, choices: Choices
) -> dict[str, str]:
    """Fill the assignment's folder, which may hold an earlier version. Return the starter."""
    # What only hidden tests name must be in the starter too, or nobody could pass them.
    tests = [
        text_of(d)
        for n, d in material.suite.items()
        if n in found.read and len(d) < 10**6
    ]
    examples = (found.whole or {}).get("docstrings", {}).values()
    named = "\n".join(
        [
            *tests,
            *(f"{name} {text}" for each in examples for name, text in each.items()),
        ]
    )
    starter = {
        name: (
            material.starter[name]
            if name in material.starter
            else stub_of(text, named, material.own)
        )
        for name, text in material.own.items()
    }
    brief = _BRIEF.format(name=sources.name, files=", ".join(material.own))
    new: Files = {
        BRIEF: material.brief or brief,
        **{f"{STUBS}/{name}": text for name, text in starter.items()},
    }
    digests = {
        n: short_digest(t if isinstance(t, str) else decode(t)) for n, t in new.items()
    }
    before, now = written_before(folder).get("files"), read_folder(folder)
    for file, content in new.items():
        is_edited = (
            file == BRIEF
            if before is None
            else before.get(file) != short_digest(decode(now.get(file, b"")))
        )
        if file in now and is_edited:
            found.notes.append(f"Kept {file}, which you may have edited.")
        else:
            write_file(folder / file, content)
    for copy in (SUITE, ADOPTED, f"{HIDDEN}/{ADOPTED}"):
        shutil.rmtree(folder / "checks" / copy, ignore_errors=True)
    write_new_folder(folder / "checks" / SUITE, material.suite)
    write_file(folder / SETTINGS, _settings(now.get(SETTINGS), sources, found, choices))
    for file, text in generated_files(folder, sources, found, digests).items():
        if text is None:
            (folder / file).unlink(missing_ok=True)
        else:
            write_file(folder / file, text)
    return starter


def _settings(
    old: bytes | None, sources: Sources, found: Survey, choices: Choices
) -> str:
    title = sources.name.replace("_", " ").capitalize()
    text = decode(old) if old else with_setting(_SETTINGS, "title", title)
    text = with_setting(text, "files", list(sources.own))
    text = with_setting(text, "provided", sorted(sources.provided))
    text = with_setting(text, "adopted", True)
    return with_setting(text, "keep_tests", True) if choices.keep_tests else text
