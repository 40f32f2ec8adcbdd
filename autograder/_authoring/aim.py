"""Judge where feedback sends a student, for a program whose fault is known."""

from collections.abc import Collection, Iterator, Mapping
from difflib import SequenceMatcher
from enum import StrEnum

from autograder._diagnosis.index import index_of
from autograder._diagnosis.placing import marked_lines
from autograder._records import Finding

_Function = tuple[str, ...]  # its name, after those of its class; () for none


class Aim(StrEnum):
    LINE = "right line"
    FUNCTION = "right function"
    NO_PLACE = "no place"
    MISLED = "misled"


def aim_of(finding: Finding, right: Mapping[str, str], wrong: Mapping[str, str]) -> Aim:
    """`right` and `wrong` are the same files, without the fault and with it.

    A line that needs no change misleads, even in the function that has the fault.
    """
    marked = marked_lines(finding, wrong)
    if not (finding.place and marked):
        if finding.clues.name in _function_names(right) - _function_names(wrong):
            return Aim.FUNCTION  # it is missing, and has been named
        return Aim.NO_PLACE
    file = finding.place.file
    for lines, functions in _faults(right.get(file, ""), wrong[file]):
        if len(marked) == 1 and marked.start in lines:
            return Aim.LINE
        if len(marked) > 1 and (
            _function(wrong[file], marked.start) in functions
            or any(line in marked[1:-1] for line in lines)
        ):
            return Aim.FUNCTION
    return Aim.MISLED


def _faults(right: str, wrong: str) -> Iterator[tuple[Collection[int], set[_Function]]]:
    """For each difference, its lines in `wrong` and the functions that it is in.

    Where lines are missing, those on either side of the gap count.
    """
    ours, theirs = right.split("\n"), wrong.split("\n")
    for kind, first, last, start, end in SequenceMatcher(
        None, ours, theirs, False
    ).get_opcodes():
        if kind != "equal":
            changed = range(start + 1, end + 1)
            functions = {_function(wrong, n) for n in changed if theirs[n - 1].strip()}
            functions |= {
                _function(right, n + 1) for n in range(first, last) if ours[n]
            }
            yield changed or (start, start + 1), functions


def _function_names(files: Mapping[str, str]) -> set[str]:
    return {d.name for text in files.values() for d in index_of(text).of_kind("def")}


def _function(source: str, line: int) -> _Function:
    found = index_of(source).function_around(line)
    return (*found.within, found.name) if found else ()
