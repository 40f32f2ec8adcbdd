"""What goes back to the LMS: the gradebook filled in, and the feedback as a zip."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder._files import zipped
from autograder._gradebook.comments import short_feedback
from autograder._pipeline.ledger import Ledger, Publication
from autograder._records import Mark, Status
from autograder._text import plural


def filled_gradebook(
    ledger: Ledger, marks: Sequence[Mark], plan: Publication
) -> Iterator[tuple[str, bytes, list[str]]]:
    """Its name, its content and what to say of it, if there is one to fill in."""
    book = ledger.gradebook
    if not book or book.format == "roster":
        return
    graded = {mark.assignment for mark in marks}
    columns = {
        a.name: book.column_for(a, plan.column)
        for a in ledger.chosen
        if a.name in graded
    }
    causes = {
        (mark.assignment, mark.student): result.first_cause
        for at, mark in enumerate(marks)
        if (result := ledger.result(at))
    }

    def comment(mark: Mark) -> str:
        return short_feedback(mark, causes.get((mark.assignment, mark.student), ""))

    yield f"upload/{Path(plan.gradebook).name}", *book.filled(marks, columns, comment)


def feedback_zips(
    ledger: Ledger, marks: Sequence[Mark], assignment: str, results: Path
) -> tuple[dict[str, bytes], list[str]]:
    """A zip for each LMS that the work came from, with the pages of final marks only."""
    pages: dict[str, dict[str, bytes]] = defaultdict(dict)
    nameless, lines = [], []
    for result, mark in zip(ledger.results, marks, strict=False):
        is_ready = mark.assignment == assignment and mark.status is Status.GRADED
        if is_ready and result.feedback:
            lms, name = result.feedback
            page = results / "feedback" / f"{result.row.page}.html"
            if name:
                pages[lms][name] = page.read_bytes()
            else:
                nameless.append(mark.student)
    zips = {}
    for lms, files in pages.items():
        name = f"upload/{assignment}-feedback-{lms.lower()}.zip"
        zips[name] = zipped(files)
        lines.append(f"Put {plural(len(files), 'feedback page')} in {name}.")
    if nameless:
        lines.append(
            "Canvas takes a feedback file only for a student who uploaded a file. "
            f"Left out ({len(nameless)}): {', '.join(nameless)}"
        )
    return zips, lines
