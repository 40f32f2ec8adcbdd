"""The package keeps to the plan in docs/architecture.md."""

import ast
import re
from collections import Counter

from kit import ROOT, python

PACKAGE = ROOT / "autograder"
TREES = {p: ast.parse(p.read_bytes()) for p in PACKAGE.rglob("*.py")}


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def test_imports_run_one_way():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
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


def test_no_two_files_or_classes_share_a_name():
    classes = (n for t in TREES.values() for n in t.body if isinstance(n, ast.ClassDef))
    assert repeated(node.name.lstrip("_") for node in classes) == []
    assert repeated(path.name for path in TREES) == ["__init__.py"]


def test_the_checks_api_loads_without_psutil_or_subprocess():
    code = "import autograder, sys; print({'psutil', 'subprocess'} & set(sys.modules))"
    assert python("-S", "-c", code).stdout == "set()\n"
