"""What can be told from the names and the text of an instructor's files."""

import ast
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from importlib.metadata import packages_distributions

from autograder._course.mending import mended_source
from autograder._course.suites import GRADESCOPE_UTILS

NAMED_AS_TESTS = re.compile(r"(?i)test|^checks?_|_(checks?|spec)$")
_CASE = re.compile(r"(?i)(.+)\.(in|out|args)(\.txt)?")
_NOT_A_CASE = re.compile(r"(?i)(.*/)?(manifest|requirements[^/]*|makefile)\.in")
_FIXTURES = {
    "capsys",
    "capfd",
    "monkeypatch",
    "tmp_path",
    "tmpdir",
    "mocker",
    "request",
}
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def text_of(data: bytes) -> str:
    return mended_source(data)[0]


def tree_of(data: bytes | str) -> ast.Module:
    """A file that does not parse is empty here. Running it will name the error."""
    try:
        return ast.parse(data if isinstance(data, str) else text_of(data))
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def code_in(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name: data for name, data in files.items() if name.endswith(".py")}


def is_named(file: str, text: str) -> bool:
    """Whether the text has the file's name, perhaps without its folder."""
    name = file.rpartition("/")[2]
    return name in text and bool(
        re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", text)
    )


def tests_defined(tree: ast.Module) -> Iterator[tuple[str, _Function]]:
    """Yield the class's name, if any, and each function that looks like a test."""
    for node in tree.body:
        is_class = isinstance(node, ast.ClassDef)
        for each in node.body if isinstance(node, ast.ClassDef) else [node]:
            if isinstance(each, _Function) and each.name.startswith("test"):
                yield getattr(node, "name", "") if is_class else "", each


def holds_tests(name: str, data: bytes) -> bool:
    """Whether it is a file of tests. Its runner has the last word."""
    stem = name.rpartition("/")[2].removesuffix(".py")
    if not name.endswith(".py") or stem in ("conftest", "__init__"):
        return False
    if GRADESCOPE_UTILS in name.split("/"):
        return False
    text = text_of(data)
    if NAMED_AS_TESTS.search(stem):
        has_tests = (
            r"(?m)^\s*(async )?def (test|load_tests)|^class \w+\(.*Test|^class Test"
        )
        return bool(re.search(has_tests, text))
    return bool(re.search(r"(?m)^class \w+\(.*TestCase\)", text) and "def test" in text)


def needs_pytest(files: Mapping[str, bytes], tests: Collection[str]) -> bool:
    if any(name.rpartition("/")[2] == "conftest.py" for name in files):
        return True
    for tree in (tree_of(files[name]) for name in tests):
        plain = {
            node.name
            for node in tree.body
            if isinstance(node, ast.ClassDef)
            and node.name.startswith("Test")
            and not node.bases
        }
        plain -= {n.id for n in ast.walk(tree) if isinstance(n, ast.Name)}  # mixins
        for owner, test in tests_defined(tree):
            # A function that takes other arguments is a helper.
            is_free = not owner and {a.arg for a in test.args.args} <= _FIXTURES
            if is_free or owner in plain:
                return True
        if "pytest" in imports_of(tree):
            return True
    return False


def starts_tests(name: str, data: bytes) -> bool:
    """Whether it is a script like Gradescope's run_tests.py."""
    if not name.endswith(".py") or GRADESCOPE_UTILS in name or holds_tests(name, data):
        return False
    return bool(re.search(rb"(?<!class )(JSON|Text)TestRunner\(", data))


def case_files(names: Iterable[str]) -> dict[str, str]:
    """Return each file of a case by its usual name, such as b.in for B.IN.txt."""
    found = {
        f"{match[1]}.{match[2].lower()}": name
        for name in sorted(names)
        if (match := _CASE.fullmatch(name)) and not _NOT_A_CASE.fullmatch(name)
    }
    return {
        n: file for n, file in found.items() if f"{n.rpartition('.')[0]}.in" in found
    }


def imports_of(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module or "")
    return {name.partition(".")[0] for name in names}


def packages_used(code: Iterable[bytes | str], files: Iterable[str]) -> set[str]:
    """Return the installed packages that this code imports, among these files."""
    local = {part.removesuffix(".py") for name in files for part in name.split("/")}
    imported = set().union(*(imports_of(tree_of(text)) for text in code))
    imported -= {*local, *sys.stdlib_module_names, GRADESCOPE_UTILS}
    if imported <= {"pytest"}:  # looking through the installed ones is slow
        return imported
    installed = packages_distributions()
    return {installed[name][0] for name in imported if name in installed}


def gives_away(name: str, data: bytes, own: Mapping[str, str]) -> bool:
    """Whether it is a solution, by its name or by having most of the lines of ours."""
    if re.search(
        r"(?i)(solution|soln|_sol\b|reference)[^.]*\.py$|~$|\.(bak|orig|swp)$", name
    ):
        return not holds_tests(name, data) and not name.endswith("__init__.py")
    text = data[:1_000_000].decode(errors="replace")
    for source in own.values():
        lines = _working_lines(source)
        if lines and sum(line in text for line in lines) > 0.7 * len(lines):
            return len(lines) > 2 or not holds_tests(name, data)
    return False


def _working_lines(source: str) -> set[str]:
    """Those that a starter or a test would not share: no imports, headers or docstrings."""
    lines = source.split("\n")
    for node in ast.walk(tree_of(source)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            span = range(node.lineno - 1, node.end_lineno or 0)
            lines[span.start : span.stop] = [""] * len(span)
    shared = re.compile(r"(import|from|def|class|if __)|[#@]")
    return {s for line in lines if len(s := line.strip()) > 12 and not shared.match(s)}
