"""The rubric as it stands, and what its items come to."""

from collections.abc import Collection
from dataclasses import replace

from autograder._course.assignment import STUDENT_TESTS, Assignment
from autograder._course.rubric import Rubric, RubricItem
from autograder._course.schema import load_rubric
from autograder._errors import UserError
from autograder._gradebook.journal import Journal, Topic, class_key
from autograder._gradebook.settings import Settings
from autograder._records import Award, HandMark
from autograder._text import number


def written_rubrics(course: list[Assignment], settings: Settings) -> dict[str, Rubric]:
    """Return each assignment's rubric, as the files have it.

    A part in grading.toml replaces its namesake in assignment.toml.
    """
    rubrics = {}
    for each in course:
        own = settings.of(each.name)
        own.check_names([other.name for other in course])
        rubrics[each.name] = load_rubric(each) | own.rubrics.get(each.name, {})
        parts = [*each.parts, *rubrics[each.name]]
        if own.student_tests:
            parts.append(STUDENT_TESTS)
        for name in own.extra_parts:
            if name not in parts:
                raise UserError(
                    f"{own.path}: extra_parts of {each.name} names {name}, but its "
                    f"parts are: {', '.join(parts)}."
                )
        if set(own.extra_parts) == set(parts):
            raise UserError(f"{own.path}: not every part of {each.name} can be extra.")
    return rubrics


def edited(
    rubric: Rubric, assignment: str, journal: Journal, before: int | None = None
) -> Rubric:
    """Return the rubric with markers' changes: all, or those before the given edit."""
    rubric = dict(rubric)
    changes = {
        edit.key: edit.value
        for edit in journal.history([class_key(assignment)])
        if edit.topic is Topic.RUBRIC and (before is None or edit.id < before)
    }
    for key, value in changes.items():
        name, _, item = key.partition("/")
        if value and (part := rubric.get(name)):
            items = part.items | {item: RubricItem(**value)}
            rubric[name] = replace(part, items=items)
    return rubric


def item_label(item: RubricItem) -> str:
    sign = "+" if item.points > 0 else ""
    return f"“{item.comment}” ({sign}{number(item.points)})"


def item_keys(rubric: Rubric) -> dict[str, RubricItem]:
    return {
        f"{name}/{key}": item
        for name, part in rubric.items()
        for key, item in part.items.items()
    }


def hand_marks(
    rubric: Rubric, applied: Collection[str], unanswered: Collection[str] = ()
) -> tuple[HandMark, ...]:
    marks = []
    for name, part in rubric.items():
        awards = tuple(
            Award(item.points, item.comment)
            for key, item in part.items.items()
            if f"{name}/{key}" in applied
        )
        if name in unanswered and not awards:
            awards = (Award(0 - part.start, "No answer."),)
        total = part.start + sum(award.points for award in awards)
        score = round(min(max(total, 0), part.points), 2) if awards else None
        if score is not None and score != round(total, 2):
            bound = "below 0" if total < 0 else f"above {number(part.points)}"
            awards += (Award(round(score - total, 2), f"This part cannot go {bound}."),)
        marks.append(HandMark(part.title, part.points, score, awards))
    return tuple(marks)
