"""A finding's first place, which is what the check suspects, and the lines it marks.

Diagnosis may later name another place, or none.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder._course.assignment import Assignment, Part
from autograder._diagnosis.calls import Call, function_behind, last_method_call
from autograder._diagnosis.definitions import find_definition, function_lines
from autograder._diagnosis.misspellings import suggest_special
from autograder._records import Evidence, Finding, Kind, Place

_NAME_A_LINE = (Evidence.SLIP, Evidence.EDIT)


def marked_lines(finding: Finding, files: Mapping[str, str]) -> range:
    """The line that a finding names, or all the lines of its function, or none."""
    place, diagnosis = finding.place, finding.diagnosis
    if not (place and place.file in files):
        return range(0)
    if not 0 < place.line <= files[place.file].count("\n") + 1:
        return range(0)
    line = range(place.line, place.line + 1)
    # The def line itself can be at fault, for its name or its parameters.
    if finding.clues.is_placed or (diagnosis and diagnosis.evidence in _NAME_A_LINE):
        return line
    return (function_lines(place, files) if place.function else None) or line


@dataclass(frozen=True)
class PartSources:
    """A student's files, as seen from one part of the assignment."""

    assignment: Assignment
    part: Part
    sources: Mapping[str, str]

    def find(self, name: str) -> Place | None:
        if not name:
            return None
        # Another part's method may have the name of one that is missing here.
        own = self.part.files or self.assignment.files
        others = set(self.assignment.files) - set(own)
        files = {n: text for n, text in self.sources.items() if n not in others}
        return find_definition(name, files, own)

    def placed(
        self, finding: Finding, at: str, last_called: str, calls: Sequence[Call]
    ) -> Finding:
        """`at` is the function that the check's author suspects."""
        files, place = self.assignment.files, finding.place
        if place and place.file not in (*files, *self.sources):
            place = None  # the child named it, and the child is not trusted
        clues = replace(finding.clues, called=finding.clues.called or last_called)
        if place and function_lines(place, self.sources):
            # A check that ran nothing has read the source, and means the def itself.
            is_placed = clues.is_placed or (finding.kind is Kind.WRONG and not calls)
            clues = replace(clues, suspect=place.function, is_placed=is_placed)
        if not (place and (place.line or finding.kind is not Kind.WRONG)):
            names = [at, clues.called]
            first, second = reversed(names) if finding.kind is Kind.ERROR else names
            # A field has no def, so it is put down to the call before it was read.
            before = function_behind(last_method_call(calls))
            place = self.find(first) or self.find(second) or place or self.find(before)
        place = place or Place((self.part.files or files)[-1])
        finding = replace(finding, place=place, clues=clues)
        if finding.kind in (Kind.WRONG, Kind.ERROR):
            specials = [clues.called] if clues.called.startswith("__") else []
            for special in (*specials, "__init__"):
                for file in self.part.files:
                    source = self.sources.get(file, "")
                    finding = suggest_special(finding, special, file, source)
        return finding
