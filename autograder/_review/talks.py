"""The questions that the marking app shows beside the rubric."""

from autograder._pipeline.stored_questions import read_questions
from autograder._questions.records import QuestionSet
from autograder._review.masking import Mask
from autograder._review.session import Record, Session


def talks_about(
    record: Record, session: Session, mask: Mask
) -> list[tuple[Record, QuestionSet]]:
    """The student's own questions, or those of each member of a group."""
    entry, people = record.entry, [record]
    if entry.members:
        people = [
            each
            for each in session.records
            if each.entry.assignment == entry.assignment
            and each.entry.student in entry.members
        ]
    found = ((each, read_questions(session.store, each.entry)) for each in people)
    return [(each, mask(made)) for each, made in found if made]
