"""What each LMS wants a feedback file called."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder._intake.lms_names import (
    BRIGHTSPACE,
    CANVAS_ANONYMOUS,
    FEEDBACK_KINDS,
    MOODLE,
    first_match,
)
from autograder._records import Submission


class FeedbackName(NamedTuple):
    lms: str = ""
    file: str = ""  # its ending says what kind of file it must be
    why_not: str = ""  # if the LMS can take none, the end of a sentence that says why


def feedback_name(who: Submission) -> FeedbackName | None:
    """Return the name for the LMS that the work came from, if that takes feedback."""
    source = who.source
    if who.ids.keys() & {"moodle", "group"} and (match := MOODLE.fullmatch(source)):
        return moodle_name(match["name"], match["id"] or "")
    if "brightspace" in who.ids and (match := first_match(BRIGHTSPACE, source)):
        start = match.string[: match.start("file")] if match["file"] else f"{source}/"
        return FeedbackName("Brightspace", f"{start}feedback.html")
    if user := who.ids.get("canvas"):
        return _canvas_name(source, user)
    if not who.ids and CANVAS_ANONYMOUS.fullmatch(source):
        return FeedbackName(why_not="Canvas's download was anonymous")
    return None


def moodle_name(name: str, number: str) -> FeedbackName:
    if not number:
        return FeedbackName(why_not="Moodle gives its default group no number")
    # Moodle splits the name at underscores, and needs the number second.
    name = re.sub(r"[_/\\]", " ", name).lstrip(".~")
    return FeedbackName(
        "Moodle", f"{name}_{number}_assignsubmission_file/feedback.html"
    )


def _canvas_name(source: str, user: str) -> FeedbackName:
    """Canvas takes the first two numbers for the user and a file of theirs.

    It shows the feedback under that file's name, so the two must be of one kind.
    """
    if not (match := re.match(rf"(.*?)_{user}_(\d+)_", source)):
        return FeedbackName(why_not="Canvas takes it only if a file was handed in")
    if (kind := PurePosixPath(source).suffix.lower()) not in FEEDBACK_KINDS:
        return FeedbackName(
            why_not="Canvas would show it under the name of a file of another kind, "
            "such as a PDF"
        )
    name = re.sub(r"(?i)[_-]late$|_", "", match[1])
    name = f"n{name}" if name.isdigit() else name
    return FeedbackName("Canvas", f"{name}_{user}_{match[2]}_feedback{kind}")
