"""The comment column of a gradebook, which Moodle and Blackboard have."""

import html
import re

from autograder._gradebook.grades import FORMULA
from autograder._gradebook.sheet import Sheet, SheetRow, heading_key
from autograder._records import Mark
from autograder._text import clip, number, printable

_OURS = re.compile(r"\s*Mark:\s+[\d.]+\s+of\s+[\d.]+\..*", re.DOTALL)


def short_feedback(mark: Mark, first_cause: str) -> str:
    parts = [f"Mark: {number(mark.score or 0)} of {number(mark.max_score)}."]
    for part in mark.by_hand:
        if part.score is not None:
            parts.append(
                f"{part.title}: {number(part.score)} of {number(part.points)}."
            )
            parts += (item.text for item in part.items)
    parts += [mark.lateness, mark.comment]
    parts += (f"{c.place}: {c.text}".removeprefix(": ") for c in mark.line_comments)
    parts.append(first_cause and f"Fix this first: {first_cause}")
    return clip(" ".join(" ".join(parts).split()), 4000)


def with_comment(sheet: Sheet, row: SheetRow, grade: int, text: str) -> SheetRow:
    """What staff typed into the LMS stays. Only an earlier upload's words are replaced."""
    # Blackboard puts a column's feedback just after it; Moodle has only one column.
    after = range(grade + 1, grade + 5)
    own = [
        at for at in sheet.find("feedbacktolearner", "feedbacktouser") if at in after
    ]
    for at in (own or sheet.find("feedbackcomments"))[:1]:
        # Both read the cell as HTML, which can also spell what the encoding cannot.
        safe = FORMULA.sub(r"\1'", html.escape(printable(text), quote=False))
        safe = safe.encode(sheet.encoding, "xmlcharrefreplace").decode(sheet.encoding)
        row = sheet.with_cell(row, at, f"{_OURS.sub('', row[at])} {safe}".strip())
        if heading_key(sheet.header[at + 1]) == "feedbackformat" and not row[at + 1]:
            row = sheet.with_cell(row, at + 1, "SMART_TEXT")
    return row
