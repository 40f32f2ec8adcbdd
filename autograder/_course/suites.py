"""An assignment's adopted tests, and the part of them that students may see.

The instructor's files are in checks/suite/, as they were written. `grade build` notes in
checks/suite.json how to run them, and which files and lines are public. A hand-out has
only those, in checks/adopted/. Release 6eb5614 kept that copy in the course too, with
the whole suite in checks/hidden/adopted/ and no suite.json.
"""

import ast
import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from autograder._course.assignment import ADOPTED, SUITE, Assignment
from autograder._course.mending import declaring_utf8, mended_source
from autograder._errors import UserError
from autograder._files import read_folder
from autograder._text import listed

RECORD = "suite.json"
VERSION = 1
GRADESCOPE_UTILS = "gradescope_utils"
Cuts = list[tuple[int, int, str]]  # a first and a last line, and the text to put there
# The keys of _runner/child/messages.Suite, which this package cannot import.
Settings = dict[str, Any]

_GRADESCOPES_FOLDERS = re.compile(rb"/autograder/(submission|source|results)\b")
_OLD_TEST_FILE = re.compile(r"(.*/)?(tests?(_\w+|[A-Z\d]\w*)?|\w+_tests?)\.py")


@dataclass(frozen=True)
class AdoptedTests:
    public: Settings | None = None
    whole: Settings | None = None  # if some tests are hidden
    public_files: Mapping[str, bytes] = field(default_factory=dict)
    all_files: Mapping[str, bytes] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)  # of a full score


def read_tests(assignment: Assignment, *, with_hidden: bool) -> AdoptedTests:
    """Raise UserError if they have changed since `grade build`."""
    checks = assignment.checks
    if not (checks / RECORD).exists():
        return _as_first_kept(assignment, with_hidden)
    record = read_record(checks)
    every: Mapping[str, bytes] = {}
    if assignment.handout:
        public_files = read_folder(checks / ADOPTED)
    else:
        source = read_folder(checks / SUITE)
        _require_built(assignment, record, source)
        public_files = runnable(public_copy(source, record["public_files"]))
        rest = {n: data for n, data in source.items() if n not in record["left_out"]}
        every = runnable(rest) if with_hidden else {}
    public, whole = record["public"], record.get("whole") if with_hidden else None
    return AdoptedTests(
        public and _with_limits(public, checks, with_hidden=False),
        whole and _with_limits(whole, checks, with_hidden=True),
        public_files,
        every,
        record["weights"],
    )


def read_record(checks: Path) -> dict[str, Any]:
    try:
        record = dict(json.loads((checks / RECORD).read_bytes()))
    except (ValueError, TypeError):
        raise UserError(
            f"{checks / RECORD} is damaged. Restore it, or run: grade adopt --replace"
        ) from None
    if record.get("version") != VERSION:
        raise UserError(f"{checks / RECORD} is from a newer cardlab. Upgrade this one.")
    return record


def students_files(assignment: Assignment) -> dict[str, bytes]:
    """Return what a hand-out's checks/ folder needs to run the public tests."""
    tests = read_tests(assignment, with_hidden=False)
    files = {f"{ADOPTED}/{name}": data for name, data in tests.public_files.items()}
    if (assignment.checks / RECORD).exists():
        names = (tests.public or {}).get("only", ())
        weights = {name: tests.weights[name] for name in names if name in tests.weights}
        record = {"version": VERSION, "public": tests.public, "weights": weights}
        files[RECORD] = json.dumps(record, indent=1).encode()
    return files


def readable_check(assignment: Assignment) -> str:
    """Return the one check that students get when they get none of the tests."""
    return f'''"""The tests of this assignment are run when you hand it in."""

from autograder import check


@check({next(iter(assignment.parts))!r}, 0)
def test_files_can_be_read(student):
    """Python can read your files."""
    for file in {list(assignment.files)!r}:
        student.run(
            "bool(compile(open({{0}}, 'rb').read(), __import__('os').path.abspath({{0}}), 'exec'))",
            file,
        )
'''


def public_copy(
    source: Mapping[str, bytes], cuts: Mapping[str, Cuts]
) -> dict[str, bytes]:
    """Return the files that `cuts` names, each without those lines."""
    files = {}
    for name, runs in cuts.items():
        files[name] = source[name]
        if runs:
            lines = declaring_utf8(mended_source(source[name])[0]).split("\n")
            for first, last, text in sorted(runs, reverse=True):
                lines[first - 1 : last] = text.splitlines()
            files[name] = "\n".join(lines).encode()
    return files


def runnable(source: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the files as they can run away from Gradescope.

    Its folders become the current one. gradescope-utils goes along with the tests that
    import it, so that neither a student nor a page has to install it.
    """
    files = dict(source)
    code = [data for name, data in files.items() if name.endswith(".py")]
    has_own_copy = any(GRADESCOPE_UTILS in name.split("/") for name in files)
    if not has_own_copy and any(GRADESCOPE_UTILS.encode() in data for data in code):
        spec = find_spec(GRADESCOPE_UTILS)
        if not (spec and spec.origin):
            raise UserError(
                "The tests need a package. Run: pip install gradescope-utils"
            )
        files |= read_folder(Path(spec.origin).parent, f"{GRADESCOPE_UTILS}/")
    return {
        name: _GRADESCOPES_FOLDERS.sub(b".", data) if name.endswith(".py") else data
        for name, data in files.items()
    }


def doctests_in(sources: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Return each docstring that has examples, by its file and its function's name."""

    def within(node: Any, name: str) -> Iterator[tuple[str, str]]:
        if ">>>" in (text := ast.get_docstring(node, clean=False) or ""):
            yield name, text
        if isinstance(node, ast.Module | ast.ClassDef):
            for each in node.body:
                match each:
                    case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                        yield from within(each, f"{name}.{each.name}".lstrip("."))
                    case ast.Assign(targets=[ast.Name(id="__test__")]) if not name:
                        with suppress(ValueError, TypeError):  # it is not written out
                            for key, text in dict(ast.literal_eval(each.value)).items():
                                yield f"__test__.{key}", text

    found = {
        file: dict(within(ast.parse(text), ""))
        for file, text in sources.items()
        if ">>>" in text
    }
    return {file: texts for file, texts in found.items() if texts}


def digests_of(files: Mapping[str, bytes]) -> dict[str, str]:
    """They are the same after Git has changed the line ends."""
    return {
        name: hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]
        for name, data in files.items()
    }


def changed_files(
    assignment: Assignment, record: Mapping[str, Any], source: Mapping[str, bytes]
) -> list[str]:
    """Return the files whose tests are not as `grade build` last found them."""
    now, then = digests_of(source), record["digests"]
    changed = {name for name in now | then if now.get(name) != then.get(name)}
    settings = record.get("whole") or record["public"] or {}
    if then := settings.get("docstrings"):
        try:
            examples = doctests_in(assignment.read_solution(assignment.files))
        except SyntaxError as error:
            raise UserError(f"Python cannot read the solution: {error}.") from None
        changed |= {n for n in examples | then if examples.get(n) != then.get(n)}
    return sorted(changed)


def _require_built(
    assignment: Assignment, record: Mapping[str, Any], source: Mapping[str, bytes]
) -> None:
    if changed := changed_files(assignment, record, source):
        raise UserError(
            f"The tests of {assignment.name} have changed, in {listed(changed[:5])}. "
            f"Run: grade build {assignment.name}"
        )


def _with_limits(settings: Settings, checks: Path, *, with_hidden: bool) -> Settings:
    """The suite starts before its checks do, so their `seconds` are read beforehand."""
    limits = {}
    hidden = checks.glob("hidden/*.py") if with_hidden else ()
    for path in (*checks.glob("*.py"), *hidden):
        if b"seconds=" in (text := path.read_bytes()):
            for node in ast.walk(ast.parse(text)):
                match node:
                    case ast.Call(
                        func=ast.Attribute(attr="run_test"),
                        args=[ast.Constant(value=str(name))],
                        keywords=[ast.keyword(value=ast.Constant(value=seconds))],
                    ):
                        limits[name] = seconds
    return settings | {"limits": limits}


def _as_first_kept(assignment: Assignment, with_hidden: bool) -> AdoptedTests:
    checks = assignment.checks
    public = runnable(read_folder(checks / ADOPTED))
    every = runnable(read_folder(checks / "hidden" / ADOPTED)) if with_hidden else {}

    def settings(files: Collection[str], *, with_hidden: bool) -> Settings | None:
        if not (tests := list(filter(_OLD_TEST_FILE.fullmatch, files))):
            return None
        found: Settings = {
            "runner": "pytest" if "pytest" in assignment.packages else "unittest",
            "files": tests,
            "path": sorted({name.rpartition("/")[0] for name in tests}),
        }
        found = _with_limits(found, checks, with_hidden=with_hidden)
        # Any test's limit then covered the import of its file.
        return found | {"load_seconds": max(found["limits"].values(), default=0)}

    whole = settings(every and public | every, with_hidden=True)
    return AdoptedTests(settings(public, with_hidden=False), whole, public, every)
