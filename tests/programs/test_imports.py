"""Files that the child imports from memory behave as they would from a disk."""

import re

import kit
import pytest
from containment_course import make_course

from autograder._checks.allowance import Allowance
from autograder._checks.program import Program
from autograder._limits import Limits
from autograder._runner.sandbox import Sandbox

TRY = """try:
    {}
except Exception as error:
    print(type(error).__name__, str(error).split(" (")[0])
"""
CASES = {
    "once": ({"a.py": "print('a')", "b.py": "import a"}, "import a, b, a"),
    "star": ({"a.py": "__all__ = ['x']\nx = y = 1"}, "from a import *; print(x); y"),
    "names": (
        {"a.py": "print(__name__, repr(__package__), __spec__.name, __doc__)"},
        "import a; a.missing",
    ),
    "circle": (
        {"a.py": "import b\nx = 1", "b.py": "from a import x"},
        "import a",
    ),
    "harmless_circle": (
        {"a.py": "import b\nx = 1", "b.py": "import a"},
        "import a; print(a.b.a.x)",
    ),
    "again_after_a_failure": (
        {"a.py": "print('a')\n1 / 0", "b.py": TRY.format("import a")},
        "import b, a",
    ),
    "reload": ({"a.py": "print('a')"}, "import a, importlib; importlib.reload(a)"),
    "replaces_itself": (
        {"a.py": "import sys\nsys.modules[__name__] = 5"},
        "import a; print(a)",
    ),
    "package": (
        {"a.py": "x = 1", "p/a.py": "x = 2", "p/b.py": "from .a import x"},
        "from p.b import x; print(x)",
    ),
    "dataclass": (
        {"a.py": "import dataclasses\n@dataclasses.dataclass\nclass A:\n    x: 'int'"},
        "import a; print(a.A(1))",
    ),
    "unreadable": ({"a.py": "def f(:"}, "import a"),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    tiny = make_course(tmp_path_factory.mktemp("course"))

    def run(own, given, code):
        program = Program(tiny, Allowance(sandbox), own, given)
        reply = program.run(lambda *handle: None, code=code, fresh=True)
        return "".join(piece.text for piece in reply.printed)

    with Sandbox(Limits(), "fork") as sandbox:
        yield run


def without_paths(text):
    return re.sub(r" from '[^']*\.py'", "", text)


@pytest.mark.parametrize("name", CASES)
def test_imports_do_what_python_does(run, name, tmp_path):
    files, line = CASES[name]
    (tmp_path / "p").mkdir()
    real = kit.python("-c", TRY.format(line), cwd=kit.write(tmp_path, files)).stdout
    assert real
    for own, given in ((files, {}), ({}, files)):
        assert without_paths(run(own, given, TRY.format(line))) == without_paths(real)
