"""Where a results folder keeps each student's questions."""

from autograder._errors import UserError
from autograder._files import write_file
from autograder._gradebook.raw_marks import RawMark
from autograder._intake import safe_name
from autograder._pipeline.store import Store
from autograder._pipeline.stored_result import to_json
from autograder._questions.records import QuestionSet


def read_questions(store: Store, entry: RawMark) -> QuestionSet | None:
    """None if there are none, or if they cannot be read: they can be made again."""
    try:
        return store.read_record(_record(entry), QuestionSet)
    except UserError:
        return None


def save_questions(store: Store, entry: RawMark, questions: QuestionSet) -> None:
    write_file(store.record_path(_record(entry)), to_json(questions))


def _record(entry: RawMark) -> str:
    return f"{entry.assignment}/questions/{safe_name(entry.student)}"
