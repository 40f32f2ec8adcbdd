"""The rubric as it stands, and what its items come to."""

from collections.abc import Collection
from dataclasses import replace

from autograder._course.assignment import Assignment
from autograder._course.rubric import Rubric, RubricItem
from autograder._course.schema import load_rubric
from autograder._gradebook.history import work_key
from autograder._gradebook.journal import Journal, Topic
from autograder._gradebook.settings import Settings
from autograder._records import Award, HandMark


def written_rubrics(course: list[Assignment], settings: Settings) -> dict[str, Rubric]:
    """By assignment. A part in grading.toml replaces its namesake in assignment.toml."""
    settings.check_names([each.name for each in course])
    return {a.name: load_rubric(a) | settings.rubrics.get(a.name, {}) for a in course}


def edited(rubric: Rubric, assignment: str, journal: Journal) -> Rubric:
    """With the items that markers have changed or added."""
    rubric = dict(rubric)
    for edit in journal.standing([work_key(assignment, "")]):
        name, _, item = edit.key.partition("/")
        if edit.topic is Topic.RUBRIC and (part := rubric.get(name)):
            items = part.items | {item: RubricItem(**edit.value)}
            rubric[name] = replace(part, items=items)
    return rubric


def item_keys(rubric: Rubric) -> dict[str, RubricItem]:
    return {
        f"{name}/{key}": item
        for name, part in rubric.items()
        for key, item in part.items.items()
    }


def hand_marks(rubric: Rubric, applied: Collection[str]) -> tuple[HandMark, ...]:
    marks = []
    for name, part in rubric.items():
        awards = tuple(
            Award(item.points, item.comment)
            for key, item in part.items.items()
            if f"{name}/{key}" in applied
        )
        total = part.start + sum(award.points for award in awards)
        score = round(min(max(total, 0), part.points), 2) if awards else None
        marks.append(HandMark(part.title, part.points, score, awards))
    return tuple(marks)
