"""The comment column of a gradebook, which Moodle and Blackboard have."""

import html
import re
from contextlib import suppress

from autograder._gradebook.grades import FORMULA
from autograder._gradebook.sheet import Sheet, SheetRow, heading_key, parse_number
from autograder._records import Mark
from autograder._text import clip, number, printable

_START, _END = "Feedback from cardlab:", "(End of feedback.)"
_OURS = re.compile(rf"\s*{_START}.*?(?:{re.escape(_END)}|$)", re.DOTALL)
# Earlier releases did not say where their text began or ended.
_OURS_BEFORE = re.compile(r"\s*Mark:\s+([\d.]+)\s+of\s+([\d.]+)\.(?!\d).*", re.DOTALL)


def short_feedback(mark: Mark, first_cause: str, points: float | None = None) -> str:
    """Return the feedback as one paragraph. `points` is what the column is out of."""
    score = mark.score or 0
    own = f"{number(score)} of {number(mark.max_score)}"
    if points and mark.max_score not in (0, points):
        own = (
            f"{number(score * points / mark.max_score)} of {number(points)}, from {own}"
        )
    parts = [f"Mark: {own}."]
    for part in mark.by_hand:
        if part.score is not None:
            parts.append(
                f"{part.title}: {number(part.score)} of {number(part.points)}."
            )
            parts += (item.text for item in part.items)
    parts += [mark.lateness, *(f"{bound.text}." for bound in mark.bounds), mark.comment]
    parts += (f"{c.place}: {c.text}".removeprefix(": ") for c in mark.line_comments)
    parts.append(first_cause and f"Fix this first: {first_cause}")
    return clip(" ".join(" ".join(parts).split()), 4000)


def with_comment(
    sheet: Sheet, row: SheetRow, grade: int, text: str, most: float, scale: float
) -> SheetRow:
    """Return the row with `text` in place of an earlier upload's. Staff's own stays.

    The assignment is out of `most`, and its marks are multiplied by `scale`.
    """
    # Blackboard puts a column's feedback just after it; Moodle has only one column.
    after = range(grade + 1, grade + 5)
    own = [
        at for at in sheet.find("feedbacktolearner", "feedbacktouser") if at in after
    ]
    for at in (own or sheet.find("feedbackcomments"))[:1]:
        # Both read the cell as HTML, which can also spell what the encoding cannot.
        safe = FORMULA.sub(
            r"\1'", html.escape(printable(text.replace(_END, "")), quote=False)
        )
        safe = safe.encode(sheet.encoding, "xmlcharrefreplace").decode(sheet.encoding)
        theirs = _typed_by_staff(row[at], row[grade], most, scale)
        row = sheet.with_cell(row, at, f"{theirs} {_START} {safe} {_END}".strip())
        if heading_key(sheet.header[at + 1]) == "feedbackformat" and not row[at + 1]:
            row = sheet.with_cell(row, at + 1, "SMART_TEXT")
    return row


def _typed_by_staff(cell: str, grade: str, most: float, scale: float) -> str:
    if _OURS.search(cell):
        return _OURS.sub("", cell)
    starts = (match.start() for match in re.finditer(r"\s*Mark:", cell))
    for match in filter(None, (_OURS_BEFORE.match(cell, start) for start in starts)):
        # It is an earlier release's only if it gives the very mark that is in the row.
        with suppress(ValueError):
            is_the_mark = number(float(match[1]) * scale) == number(parse_number(grade))
            if is_the_mark and float(match[2]) == most:
                return cell[: match.start()]
    return cell
