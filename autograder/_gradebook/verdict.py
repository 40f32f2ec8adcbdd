"""All that staff have decided about one entry, in adjustments.csv and in the journal."""

import shlex
from dataclasses import dataclass, field, replace

from autograder._gradebook.adjustments import Adjustment, parse_cell
from autograder._gradebook.decisions import Decision
from autograder._gradebook.history import DecisionHistory
from autograder._gradebook.journal import Edit, Journal, Topic, known_as
from autograder._gradebook.raw_marks import RawMark
from autograder._records import Award, LineComment, Place
from autograder._text import number, plural

ADJUSTMENT = "Adjustment"  # all that the student is told: the reason is for staff


@dataclass
class StaffVerdict:
    row: Adjustment  # its adjustment is not used: see `changes`
    doubts: list[str]
    changes: list[Award] = field(default_factory=list)
    items: set[str] = field(default_factory=set)
    line_comments: list[LineComment] = field(default_factory=list)
    is_accepted: bool = False
    chose_attempt: bool = False
    csv_has_lapsed: bool = False  # its mark or adjustment was for other work


def staff_verdict(
    entry: RawMark, written: Decision, history: DecisionHistory, journal: Journal
) -> StaffVerdict:
    edits = journal.standing(known_as(entry))
    lapsed = [edit for edit in edits if edit.is_outdated(entry)]
    kept = any(edit.topic is Topic.KEEP and edit.fits(entry) for edit in edits)
    both = Decision(written.row, [*written.doubts])
    verdict = StaffVerdict(both.row, both.doubts)
    if not kept and history.is_outdated(entry, both.row):
        given = "adjustment" if both.row.mark is None else "mark"
        both.doubts.append(
            f"The work changed after staff gave the {given} "
            f"{number(getattr(both.row, given))}. Keep it with: {_confirm(entry)} "
            "(or change it in adjustments.csv)."
        )
        both.row, verdict.csv_has_lapsed = replace(both.row, mark=None), True
    elif written.adjustments:
        verdict.changes += (
            Award(row.adjustment, ADJUSTMENT)
            for row in written.adjustments
            if row.adjustment
        )
    if lapsed:
        both.doubts.append(
            f"The work changed after {plural(len(lapsed), 'decision')} in grade review. "
            f"Look again there, or keep all with: {_confirm(entry)}"
        )
    for edit in edits:
        if edit not in lapsed:
            _apply(edit, entry, both, verdict)
    verdict.row = both.row
    verdict.line_comments.sort(key=lambda each: (each.place.file, each.place.line))
    return verdict


def _confirm(entry: RawMark) -> str:
    return f"grade confirm {shlex.quote(entry.student)}"


def _apply(edit: Edit, entry: RawMark, both: Decision, verdict: StaffVerdict) -> None:
    value = edit.value
    row = Adjustment("grade review and adjustments.csv disagree")
    match edit.topic:
        case Topic.ITEM:
            verdict.items.add(edit.key)
        case Topic.LINE:
            place = Place(value["file"], value["line"])
            verdict.line_comments.append(LineComment(place, value["text"]))
        case Topic.CHECK:
            found = [each for each in entry.scores if each.check == edit.key]
            for _, title, score, _ in found:
                text = f"{title}: {number(value)} in place of {number(score)}"
                verdict.changes.append(Award(value - score, text))
            if not found:
                both.doubts.append(f"The overridden check {edit.key} no longer exists.")
        case Topic.ADJUSTMENT:
            verdict.changes.append(Award(value, ADJUSTMENT))
        case Topic.MARK:
            both.add(replace(row, mark=float(value)))
        case Topic.COMMENT:
            both.add(replace(row, comment=value))
        case Topic.EXTENSION | Topic.SUBMITTED:
            both.add(replace(row, **{edit.topic.value: parse_cell(edit.topic, value)}))
        case Topic.ACCEPT:
            verdict.is_accepted = True
        case Topic.ATTEMPT:
            verdict.chose_attempt = True
