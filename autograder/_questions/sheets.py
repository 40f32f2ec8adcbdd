"""The page to print: one sheet of paper for each student."""

from collections.abc import Sequence
from typing import NamedTuple

from autograder._feedback.render import render
from autograder._questions.records import QuestionSet


class Sheet(NamedTuple):
    student: str
    name: str
    made: QuestionSet


def sheets_page(title: str, sheets: Sequence[Sheet], *, with_answers: bool) -> str:
    return render(
        "questions.html", title=title, sheets=sheets, with_answers=with_answers
    )
