"""Sort an instructor's folders into the solution, the starter and the suite."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder._authoring.adopting.classroom import POINTS_FILE
from autograder._authoring.adopting.reading import (
    NAMED_AS_TESTS,
    case_files,
    code_in,
    gives_away,
    holds_tests,
    imports_of,
    is_named,
    starts_tests,
    text_of,
    tree_of,
)
from autograder._authoring.adopting.runners import CONFIGS
from autograder._authoring.trying_tests import is_hidden
from autograder._course.assignment import BRIEF
from autograder._course.suites import GRADESCOPE_UTILS
from autograder._course.work import is_litter
from autograder._errors import UserError
from autograder._files import read_folder

_SETS_UP = re.compile(r"(.*/)?(requirements.*\.txt|run_autograder|setup\.(sh|py))")
_TEST_FOLDER = re.compile(r"(?i)[^/]*tests?(_?(cases|data|files))?/|autograder/")
_ENVIRONMENT = re.compile(r"(.*/)?(venv|site-packages|node_modules)/")


@dataclass(frozen=True)
class Folders:
    solution: Path
    tests: Path | None = None
    starter: Path | None = None


@dataclass
class Material:
    """Each file is under its name in the folder where the tests run."""

    own: dict[str, str] = field(default_factory=dict)  # that students may have to write
    starter: dict[str, str] = field(default_factory=dict)  # their versions of those
    provided: dict[str, bytes] = field(default_factory=dict)
    suite: dict[str, bytes] = field(default_factory=dict)
    brief: bytes | None = None
    # The rest are by the path at which a file was given.
    names: dict[Path, str] = field(default_factory=dict)
    unused: dict[Path, str] = field(default_factory=dict)  # with the reason
    in_starter: set[str] = field(default_factory=set)
    beside_solution: set[str] = field(default_factory=set)  # of the suite's files


def layouts(folders: Folders) -> Iterator[Material]:
    """Yield the material in each way that the tests may expect to lie, likeliest first."""
    solution, tests = folders.solution, folders.tests
    for folder in filter(None, (solution, tests, folders.starter)):
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder.")
    prefixes = [""]
    if tests and (within := _within(tests, solution)) is not None:
        prefixes = [within]
    elif tests:  # either beside the code, or in their own folder within it
        prefixes.append(f"{tests.resolve().name}/")
        if _script_above(tests) or (tests / "__init__.py").exists():
            prefixes.reverse()
    for prefix in prefixes:
        yield _Sorter(folders, prefix).material


def _script_above(tests: Path) -> Path | None:
    script = tests / ".." / "run_tests.py"
    is_used = script.is_file() and not (tests / script.name).exists()
    return (
        script
        if is_used and tests.resolve().name.encode() in script.read_bytes()
        else None
    )


def _within(inner: Path | None, outer: Path | None) -> str | None:
    """The start of the inner folder's paths, as seen from the outer one."""
    if not (inner and outer and inner.resolve().is_relative_to(outer.resolve())):
        return None
    return "".join(
        f"{part}/" for part in inner.resolve().relative_to(outer.resolve()).parts
    )


class _Sorter:
    def __init__(self, folders: Folders, prefix: str) -> None:
        self.material = Material()
        self._folders, self._prefix = folders, prefix
        solved, given = map(self._files_in, (folders.solution, folders.starter))
        self._take_solution(solved, given)
        self._take_tests()
        self._take_points()
        self._take_the_rest(solved, given)

    def _files_in(self, folder: Path | None) -> dict[str, bytes]:
        """Its files, less those of any other given folder that lies within it."""
        if folder is None:
            return {}
        inner = (_within(each, folder) for each in vars(self._folders).values())
        others = tuple(filter(None, inner))
        files = {}
        for path in folder.glob(".*"):
            if path.name != ".git":
                self.material.unused[path] = "its name starts with a dot"
        for name, data in read_folder(folder).items():
            is_junk = any(map(is_litter, name.split("/"))) or _ENVIRONMENT.match(name)
            if _SETS_UP.fullmatch(name):
                self.material.unused[folder / name] = "it only sets things up"
            elif is_junk and "__pycache__" not in name:
                self.material.unused[folder / name] = "an editor or a tool left it"
            elif not (is_junk or name.startswith(others)):
                files[name] = data
        return files

    def _place(self, path: Path, name: str) -> None:
        self.material.names.setdefault(path, name)

    def _take_solution(self, solved: dict[str, bytes], given: dict[str, bytes]) -> None:
        material, solution = self.material, self._folders.solution
        code = {n: d for n, d in code_in(solved).items() if not _is_for_testing(n, d)}
        tools = _test_tools(code) - given.keys()
        code = {
            n: d
            for n, d in code.items()
            if not n.endswith("__init__.py") or tree_of(d).body
        }
        code = {name: data for name, data in code.items() if name not in tools} or code
        changed = {n: d for n, d in code.items() if not _is_same(d, given.get(n))}
        # If none is, it is an exercise in tidying up code that works.
        material.own = {name: text_of(data) for name, data in (changed or code).items()}
        if not material.own:
            raise UserError(f"{solution} has no .py file for a student to write.")
        for name, text in material.own.items():
            try:
                ast.parse(text)
            except SyntaxError as error:
                raise UserError(
                    f"Python cannot read {solution / name}, line {error.lineno}: {error.msg}."
                ) from None
            self._place(solution / name, name)
            del solved[name]
            if name in given and self._folders.starter:
                material.starter[name] = text_of(given.pop(name))
                self._place(self._folders.starter / name, name)

    def _take_tests(self) -> None:
        material, tests = self.material, self._folders.tests
        if tests is None:
            return
        is_mixed = _within(tests, self._folders.solution) == ""
        files = {} if is_mixed else self._files_in(tests)
        # Tests that compare with the solution import it from where it lies.
        if inner := _within(self._folders.solution, tests):
            code = b"".join(code_in(files).values())
            if re.search(
                rb"\b%b\.|from %b\b" % ((re.escape(inner[:-1]).encode(),) * 2), code
            ):
                files |= read_folder(self._folders.solution, inner)
        for name, data in files.items():
            if self._prefix + name in material.own or name in material.own:
                material.unused.setdefault(
                    tests / name, "it has the name of a student's file"
                )
            else:
                material.suite[self._prefix + name] = data
                self._place(tests / name, self._prefix + name)
        if self._prefix and (script := _script_above(tests)):
            material.suite[script.name] = script.read_bytes()

    def _take_points(self) -> None:
        material, tests = self.material, self._folders.tests
        for folder in (
            self._folders.solution,
            *([tests, tests / ".."] if tests else []),
        ):
            if (points := folder / ".github" / "classroom" / POINTS_FILE).is_file():
                material.suite[POINTS_FILE] = points.read_bytes()
                self._place(points, POINTS_FILE)
                material.unused.pop(folder / ".github", None)
                break

    def _take_the_rest(self, solved: dict[str, bytes], given: dict[str, bytes]) -> None:
        material, (solution, tests, starter) = (
            self.material,
            vars(self._folders).values(),
        )
        has_own_folder = tests is not None and _within(tests, solution) != ""
        is_in_use = {name.removeprefix(self._prefix) for name in material.suite}
        for name, data in given.items():
            if name == BRIEF:
                material.brief = data
            elif _is_for_testing(name, data):
                material.unused[starter / name] = "students get the tests from --tests"
                continue
            else:  # what the starter has is known to be for students
                material.provided[name] = solved.get(name, data)
                material.in_starter.add(name)
            self._place(starter / name, name)
        code = "\n".join(material.own.values())
        for name, data in solved.items():
            is_a_test = holds_tests(name, data) or name in case_files(solved).values()
            if name == BRIEF:
                material.unused[solution / name] = (
                    "only the starter's becomes the brief"
                )
                continue
            if has_own_folder and (
                is_a_test or name in is_in_use - material.provided.keys()
            ):
                material.unused[solution / name] = "the tests come from --tests"
                continue
            is_secret = is_hidden(name, material.own) or gives_away(
                name, data, material.own
            )
            is_ours = any(
                n.startswith(name.removesuffix("__init__.py")) for n in material.own
            )
            is_needed = (
                is_ours if name.endswith("__init__.py") else is_named(name, code)
            )
            if is_needed and not (is_secret or _is_for_testing(name, data)):
                material.provided[name] = data
            elif (
                name not in material.provided
            ):  # a trial will show whether it is needed
                material.suite.setdefault(name, data)
                material.beside_solution.add(name)
            self._place(solution / name, name)
        for name in material.provided.keys() & material.suite.keys():
            if _is_same(material.suite[name], material.provided[name]):
                del material.suite[name]


def _is_for_testing(name: str, data: bytes) -> bool:
    path = PurePosixPath(name)
    if path.name in ("conftest.py", *CONFIGS) or GRADESCOPE_UTILS in path.parts:
        return True
    is_test = holds_tests(name, data) and bool(NAMED_AS_TESTS.search(path.stem))
    return is_test or starts_tests(name, data) or bool(_TEST_FOLDER.match(name))


def _test_tools(code: Mapping[str, bytes]) -> set[str]:
    """The files that help the tests: a course's own library, or a model to compare with."""
    trees = {name: tree_of(data) for name, data in code.items()}
    libraries = {
        name.partition("/")[0]
        for name, tree in trees.items()
        if imports_of(
            ast.Module(
                [n for n in tree.body if isinstance(n, ast.Import | ast.ImportFrom)], []
            )
        )
        & {"unittest", "pytest", GRADESCOPE_UTILS}
        and ("/" not in name or f"{name.partition('/')[0]}/__init__.py" in code)
    }
    defined = {
        name: {
            node.name
            for node in tree.body
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
        }
        for name, tree in trees.items()
    }
    models = {name for name in code if gives_away(name, b"", {})}
    others = set().union(*(defined[name] for name in code.keys() - models))
    return {name for name in code if name.partition("/")[0] in libraries} | {
        name for name in models if defined[name] & others
    }


def _is_same(data: bytes, other: bytes | None) -> bool:
    return other is not None and data.splitlines() == other.splitlines()
