"""An edit in words, for the history."""

from typing import Any

from autograder._gradebook.hand_marks import item_keys
from autograder._gradebook.journal import Edit, Topic
from autograder._records import Place
from autograder._review.session import Session
from autograder._text import number

_NOUNS = {
    Topic.MARK: "the final mark",
    Topic.COMMENT: "the comment",
    Topic.EXTENSION: "the extension",
    Topic.SUBMITTED: "the time handed in",
    Topic.ASSIGNMENT: "the assignment",
    Topic.MARKER: "the marker",
}


def in_words(edit: Edit, session: Session) -> str:
    old = session.journal.edits.get(edit.replaces)
    before, is_set = old.value if old else None, edit.value is not None
    value: Any = edit.value if is_set else before
    records = session.by_key.get(edit.about, [])
    if is_set and before == value:
        kept = in_words(Edit(edit.about, edit.topic, edit.key, value), session)
        return f"Kept for the changed work: {kept}"
    match edit.topic:
        case Topic.ITEM:
            rubric = session.policy.rubric(edit.about.partition("/")[0])
            item = item_keys(rubric).get(edit.key)
            verb = "Applied" if is_set else "Took off"
            return f"{verb} “{item.comment if item else edit.key}”"
        case Topic.LINE:
            where = Place(value["file"], value["line"]) if value["file"] else "the work"
            verb = "Commented" if is_set else "Removed the comment"
            return f"{verb} on {where}: “{value['text']}”"
        case Topic.CHECK:
            scores = (each for record in records for each in record.entry.scores)
            title = next((s.title for s in scores if s.check == edit.key), edit.key)
            if is_set:
                return f"Gave {number(value)} for the check “{title}”"
            return f"Went back to the check's own mark for “{title}”"
        case Topic.ADJUSTMENT:
            verb = "Adjusted the mark by" if is_set else "Removed the adjustment of"
            return f"{verb} {'+' * (value > 0)}{number(value)}"
        case Topic.ACCEPT:
            return "Accepted the work as it was graded" if is_set else "Held it again"
        case Topic.KEEP:
            return f"{'Kept' if is_set else 'Held'} what adjustments.csv says"
        case Topic.ATTEMPT:
            return f"Chose the attempt {value}" if is_set else "Chose no attempt"
        case Topic.MATCH:
            return f"{'Matched to' if is_set else 'Unmatched from'} {', '.join(value)}"
        case Topic.RUBRIC:
            if not is_set:
                return f"Put the rubric item {edit.key} back as its file has it"
            points = number(value["points"])
            return f"Set the rubric item {edit.key} to {points}, “{value['comment']}”"
    shown = number(value) if edit.topic is Topic.MARK else f"“{value}”"
    if is_set:
        return f"Set {_NOUNS[edit.topic]} to {shown}"
    return f"Removed {_NOUNS[edit.topic]}, which was {shown}"
