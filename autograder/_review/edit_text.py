"""An edit in words, for the history."""

from dataclasses import replace
from typing import Any

from autograder._course.rubric import RubricItem
from autograder._gradebook.differences import cost_in_words
from autograder._gradebook.hand_marks import edited, item_keys, item_label
from autograder._gradebook.journal import Edit, Topic
from autograder._records import Place
from autograder._review.session import Session
from autograder._text import number

_NOUNS = {
    Topic.MARK: "the final mark",
    Topic.EXTENSION: "the extension",
    Topic.SUBMITTED: "the time handed in",
    Topic.ASSIGNMENT: "the assignment",
    Topic.MARKER: "the marker",
}


def in_words(edit: Edit, session: Session) -> str:
    """Return what the edit did, in the words that things had when it was made."""
    old = session.journal.edits.get(edit.replaces)
    before, is_set = old.value if old else None, edit.value is not None
    value: Any = edit.value if is_set else before
    if is_set and before == value:
        kept = in_words(replace(edit, replaces=0), session)
        return f"Kept for the changed work: {kept}"
    match edit.topic:
        case Topic.ITEM:
            return f"{'Applied' if is_set else 'Took off'} {_item(edit, session)}"
        case Topic.COMMENT:
            verb = "Commented" if is_set else "Removed the comment"
            verb = "Reworded the comment" if is_set and before else verb
            return f"{verb} on the whole work: “{value}”"
        case Topic.LINE:
            where = Place(value["file"], value["line"]) if value["file"] else "the work"
            verb = "Commented" if is_set else "Removed the comment"
            return f"{verb} on {where}: “{value['text']}”"
        case Topic.CHECK:
            check = edit.label or _check(edit, session)
            if is_set:
                return f"Gave {number(value)} for the check {check}"
            return f"Went back to the check's own mark for {check}"
        case Topic.ADJUSTMENT:
            verb = "Adjusted the mark by" if is_set else "Removed the adjustment of"
            return f"{verb} {'+' if value > 0 else ''}{number(value)}"
        case Topic.ACCEPT:
            return (
                "Accepted the work as it was graded"
                if is_set
                else "Sent it back for review"
            )
        case Topic.KEEP:
            return f"{'Kept' if is_set else 'No longer kept'} what adjustments.csv says"
        case Topic.ATTEMPT:
            return f"Chose the attempt {value}" if is_set else "Chose no attempt"
        case Topic.MATCH:
            return f"{'Matched to' if is_set else 'Unmatched from'} {', '.join(value)}"
        case Topic.DIFFERENCE:
            verb = "Decided" if is_set else "Took back the decision"
            return f"{verb} on a program that {value['words']}: {cost_in_words(value['cost'])}"
        case Topic.RUBRIC:
            return _rubric_change(edit, before, session)
    shown = number(value) if edit.topic is Topic.MARK else f"“{value}”"
    if is_set:
        return f"Set {_NOUNS[edit.topic]} to {shown}"
    return f"Removed {_NOUNS[edit.topic]}, which was {shown}"


def _item(edit: Edit, session: Session) -> str:
    """Format 1 has no labels, so there the rubric is worked out as it then stood."""
    if edit.label:
        return edit.label
    written = session.policy.written_rubrics.get(edit.assignment, {})
    then = edited(written, edit.assignment, session.journal, before=edit.id)
    item = item_keys(then).get(edit.key)
    return item_label(item) if item else edit.key


def _check(edit: Edit, session: Session) -> str:
    records = session.by_key.get(edit.about, [])
    scores = (each for record in records for each in record.entry.scores)
    return next((f"“{s.title}”" for s in scores if s.check == edit.key), edit.key)


def _rubric_change(edit: Edit, before: Any, session: Session) -> str:
    if edit.value is None:
        was = item_label(RubricItem(**before))
        if edit.label:
            return f"Put the rubric item {was} back to {edit.label}"
        return f"Took back the rubric item {was}"
    now = item_label(RubricItem(**edit.value))
    was = item_label(RubricItem(**before)) if before else _item(edit, session)
    if was == edit.key:
        return f"Added the rubric item {now}"
    return f"Changed the rubric item {was} to {now}"
