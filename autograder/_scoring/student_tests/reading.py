"""Find a student's test files, and what they say, without running them."""

import re
from collections.abc import Iterator, Mapping

from autograder._course.assignment import Assignment
from autograder._diagnosis.index import index_of
from autograder._records import Place

_TEST_FILE = re.compile(r"test\w*\.py|\w+_tests?\.py", re.IGNORECASE | re.ASCII)
# The source is never there to be read, but a running program cannot hide its bytecode.
_PEEKING = re.compile(
    r"^[^#\n]*?(\b(__code__|[fg]i?_code|co_(code|consts|names)|_cardlab\w*)\b"
    r"|\b(import\s+([\w.]+\s*,\s*)*|from\s+)(dis|marshal)\b)",
    re.MULTILINE,
)


def extra_files(files: Mapping[str, str], assignment: Assignment) -> dict[str, str]:
    """Return the student's Python files that the assignment does not name."""
    named = {*assignment.files, *assignment.provided}
    return {name: text for name, text in files.items() if name not in named}


def names_of_test_files(files: Mapping[str, str], assignment: Assignment) -> list[str]:
    return sorted(filter(_TEST_FILE.fullmatch, extra_files(files, assignment)))


def places_that_peek(files: Mapping[str, str]) -> Iterator[Place]:
    """Yield each line that looks at how the tested code is made, and not at what it does."""
    for name, text in files.items():
        for found in _PEEKING.finditer(text):
            yield Place(name, 1 + text.count("\n", 0, found.start()))


def name_as_written(test: str, files: Mapping[str, str]) -> str:
    """Return a name for this test, made only of words that the student typed.

    The name that pytest gives is made while the solution is loaded, and so could hold
    anything of it, for example as a parameter.
    """
    file, _, rest = test.partition("::")
    if file not in files:
        return "a test"
    function = rest.partition("[")[0].rpartition("::")[2]
    if function not in {each.name for each in index_of(files[file]).of_kind("def")}:
        return f"a test in {file}"
    return f"a case of {function}" if "[" in rest else function
