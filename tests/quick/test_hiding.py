"""The students' copy of a suite has nothing that only its hidden tests use."""

from autograder._authoring.adopting.hiding import cuts_for
from autograder._course.suites import public_copy

TESTS = """import unittest
SHARED = [11, 12]
CASES = {"open": 13, "shut": 9001}
CASES["late"] = 9002

class T(unittest.TestCase):
    def setUp(self):
        self.late = 9003

    def test_open(self):
        assert CASES["open"] and SHARED

    def test_shut(self, row):
        assert CASES["shut"] and CASES["late"] and self.late and SHARED

def make(n):
    def test(self):
        assert n
    return test

for n in [9004]:
    setattr(T, "test_made", make(n))
"""
CONFTEST = """def pytest_generate_tests(metafunc):
    if "row" in metafunc.fixturenames:
        metafunc.parametrize("row", [9005])
"""
LEFT = """import unittest
SHARED = [11, 12]
CASES = {'open': 13}

class T(unittest.TestCase):
    def setUp(self):
        pass

    def test_open(self):
        assert CASES["open"] and SHARED
"""


def copy_of(tests):
    code = {"t.py": tests.encode(), "conftest.py": CONFTEST.encode()}
    hidden = {"t.py::T::test_shut": ("t.py", 13), "t.py::T::test_made": ("t.py", 17)}
    cuts, shared = cuts_for(code, hidden, {"t.py::T::test_open": ("t.py", 10)})
    return public_copy(code, cuts), shared


def test_entries_set_up_lines_and_generated_tests_are_cut_out():
    copy, shared = copy_of(TESTS)
    assert copy["t.py"].decode() == LEFT
    assert copy["conftest.py"] == b"def pytest_generate_tests(metafunc):\n    pass\n"
    assert shared == [("t.py", "SHARED")]


def test_a_table_that_a_public_test_goes_through_stays_whole():
    copy, _ = copy_of(TESTS.replace('CASES["open"]', "list(CASES)"))
    assert b"9001" in copy["t.py"] and b"9002" in copy["t.py"]


def test_strings_above_a_hidden_test_and_comments_at_its_end_go_with_it():
    public = 'class T:\n    "For all."\n    "Open."\n    def test_open(self): pass\n'
    secret = '    "It is 9001."\n    def test_shut(self): pass\n\n    # assert 9002\n'
    rest = "\n# For all.\nx = 1\n"
    code = {"t.py": (public + secret + rest).encode()}
    hidden, shown = {"t.py::T::test_shut": None}, {"t.py::T::test_open": None}
    cuts, _ = cuts_for(code, hidden, shown)
    assert public_copy(code, cuts)["t.py"].decode() == public + rest
