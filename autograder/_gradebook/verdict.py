"""All that staff have decided about one entry, read from the journal."""

import shlex
from dataclasses import dataclass, field
from datetime import datetime

from autograder._gradebook.adjustments import parse_cell
from autograder._gradebook.journal import Edit, Journal, Topic, known_as
from autograder._gradebook.lateness import Extension
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.written_rows import is_written_row
from autograder._records import Award, LineComment, Place
from autograder._text import number, plural

ADJUSTMENT = "Adjustment"  # all that the student is told: the reason is for staff


@dataclass
class StaffVerdict:
    doubts: list[str] = field(default_factory=list)  # why the mark needs review
    mark: float | None = None
    submitted: datetime | None = None
    extension: Extension = None
    regrades: list[Award] = field(default_factory=list)  # of what the checks gave
    adjustments: list[Award] = field(default_factory=list)
    items: dict[str, str] = field(default_factory=dict)  # the label of each key
    comments: list[str] = field(default_factory=list)
    line_comments: list[LineComment] = field(default_factory=list)
    answered: set[str] = field(default_factory=set)  # reasons for review that are over
    is_accepted: bool = False
    chose_attempt: bool = False

    @property
    def comment(self) -> str:
        return " ".join(self.comments)


def staff_verdict(entry: RawMark, journal: Journal) -> StaffVerdict:
    verdict, lapsed = StaffVerdict(), []
    # The file's edits go first, so that a marker's that disagrees is noticed.
    edits = sorted(journal.standing(known_as(entry)), key=is_written_row, reverse=True)
    for edit in edits:
        if edit.is_outdated(entry):
            lapsed.append(edit)
        else:
            _apply(edit, entry, verdict)
    if lapsed:
        verdict.doubts.append(_lapsed(lapsed, entry))
    verdict.line_comments.sort(key=lambda each: (each.place.file, each.place.line))
    return verdict


def _lapsed(edits: list[Edit], entry: RawMark) -> str:
    first, *others = edits
    decided = f"made {plural(len(edits), 'decision')}"
    if not others and first.topic in (Topic.MARK, Topic.ADJUSTMENT):
        decided = f"gave the {first.topic} {number(first.value)}"
    return (
        f"The work changed after staff {decided}. Look again in grade review, or keep "
        f"{'them' if others else 'it'} with: grade confirm {shlex.quote(entry.student)}"
    )


def _apply(edit: Edit, entry: RawMark, verdict: StaffVerdict) -> None:
    value = edit.value
    match edit.topic:
        case Topic.ITEM:
            verdict.items[edit.key] = edit.label
        case Topic.LINE:
            place = Place(value["file"], value["line"])
            verdict.line_comments.append(LineComment(place, value["text"]))
        case Topic.CHECK:
            found = [each for each in entry.scores if each.check == edit.key]
            for each in found:
                text = f"{each.title}: {number(value)} in place of {number(each.score)}"
                verdict.regrades.append(Award(value - each.score, text))
            if not found:
                check = edit.label or edit.key
                verdict.doubts.append(f"The overridden check {check} no longer exists.")
        case Topic.ADJUSTMENT:
            verdict.adjustments.append(Award(value, ADJUSTMENT))
        case Topic.COMMENT:
            verdict.comments.append(value)
        case Topic.MARK:
            _set_once(verdict, edit, float(value))
        case Topic.EXTENSION | Topic.SUBMITTED:
            _set_once(verdict, edit, parse_cell(edit.topic, value))
        case Topic.ACCEPT:
            verdict.is_accepted = True
        case Topic.ATTEMPT:
            verdict.chose_attempt = True


def _set_once(verdict: StaffVerdict, edit: Edit, value: object) -> None:
    """Set the field named by the topic. Two rows that disagree are reported by cell."""
    if getattr(verdict, edit.topic) not in (None, value) and not is_written_row(edit):
        verdict.doubts.append(
            f"grade review and adjustments.csv disagree: a second {edit.topic}. Keep one."
        )
    setattr(verdict, edit.topic, value)
