"""An assignment's second hints, with its variant's values filled in."""

from dataclasses import replace

from autograder._course.assignment import Assignment
from autograder._course.hints import read_hints
from autograder._variants.templates import filled_in


def with_hints(assignment: Assignment) -> Assignment:
    """As with the brief, only an assignment with parameters has templates for hints."""

    def fill_in(text: str) -> str:
        values = assignment.values
        return filled_in(text, values, "in a hint") if values else text

    return replace(assignment, second_hints=read_hints(assignment, fill_in))
