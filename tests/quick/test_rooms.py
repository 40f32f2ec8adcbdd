"""The package keeps to the plan in docs/develop/design.md."""

import ast
import re

from kit import ROOT, python

PACKAGE = ROOT / "autograder"
TREES = {p: ast.parse(p.read_bytes()) for p in PACKAGE.rglob("*.py")}


def test_imports_run_one_way():
    page = (ROOT / "docs/develop/design.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| (`_\w+`[^|]*)\|", page)
    level = {name: n for n, row in enumerate(rows) for name in re.findall(r"_\w+", row)}
    wrong = {
        (ours, theirs)
        for path, tree in TREES.items()
        if (ours := path.relative_to(PACKAGE).parts[0]) != path.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        for theirs in re.findall(r"^autograder\.(\w+)", node.module or "")
        if theirs != ours and level.get(theirs, len(rows)) <= level[ours]
    }
    assert wrong == set()


def test_help_loads_no_more_than_the_commands():
    traced = python("-X", "importtime", "-m", "autograder", "--help")
    loaded = set(re.findall(r"(?m)\| +(autograder\.\w+|pytest|rich)$", traced.stderr))
    light = {f"autograder.{name}" for name in ("_cli", "_errors", "_limits", "_text")}
    assert loaded == light


def test_the_checks_api_loads_without_psutil_or_subprocess():
    code = "from autograder import *; import sys; print({'psutil', 'subprocess'} & set(sys.modules))"
    assert python("-S", "-c", code).stdout == "set()\n"
