"""Each student's feedback, staff page and cleaned code."""

from collections.abc import Collection, Iterable, Iterator

from autograder._diagnosis.causes import Reader
from autograder._errors import UserError
from autograder._feedback.plain_text import feedback_file
from autograder._feedback.report_row import ReportRow
from autograder._feedback.submission_page import submission_page
from autograder._gradebook.differences import as_settled
from autograder._intake import safe_name
from autograder._pipeline.fingerprints import digest, engine_digest
from autograder._pipeline.ledger import Ledger
from autograder._pipeline.outputs import Outputs, page_names
from autograder._pipeline.store import UNKNOWN, Store


def report_row_of(ledger: Ledger, at: int) -> ReportRow:
    entry = ledger.policy.entries[at]
    if not (result := ledger.result(at)):
        return ReportRow()
    if entry.group:  # the group's mistakes are counted once, but each member has pages
        page = f"{entry.assignment or UNKNOWN}/{safe_name(entry.student)}"
        return ReportRow(page, result.row.title)
    return result.row


def reader_of(ledger: Ledger, assignment: str) -> Reader:
    return "revealed" if ledger.settings.of(assignment).reveal else "student"


def write_students(
    store: Store,
    outputs: Outputs,
    ledger: Ledger,
    positions: Iterable[int],
    assignments: Collection[str],
) -> Iterator[str]:
    """Write these entries' files, and delete the rest of these assignments'. Yield notes."""
    starts = tuple(
        f"{kind}/{name or UNKNOWN}/"
        for kind in ("pages", "sources")
        for name in assignments
    )
    pages = {report_row_of(ledger, at).page for at in range(len(ledger.policy.entries))}
    for at in positions:
        yield from _write_student(store, outputs, ledger, at)
    for group in outputs.groups():
        if group.startswith(starts) and group.partition("/")[2] not in pages:
            outputs.write(group, {})


def _write_student(
    store: Store, outputs: Outputs, ledger: Ledger, at: int
) -> Iterator[str]:
    """Write the files, unless they and what goes into them are unchanged."""
    if not (summary := ledger.result(at)):
        return
    mark, row = ledger.policy.mark(at), report_row_of(ledger, at)
    name, reader = row.page, reader_of(ledger, mark.assignment)
    groups = pages, sources = f"pages/{name}", f"sources/{name}"
    stamp = digest(engine_digest(), reader, mark, summary.stamp)
    if all(outputs.is_current(group, stamp) for group in groups):
        return
    if not (stored := store.read(summary.path)):
        return
    result = as_settled(stored.result, ledger.course, ledger.policy.journal)
    contents = (
        feedback_file(result, mark, reader),
        submission_page(result, mark, reader, name),
        submission_page(result, mark, "staff", name, row.documents),
    )
    files: dict[str, str | bytes] = dict(zip(page_names(name), contents, strict=True))
    yield from outputs.write(pages, files, stamp)
    code = {} if mark.group else result.submission.files
    files = {f"{sources}/{n}": text for n, text in code.items()}
    for document, path in row.documents:
        if (data := store.data_file(stored, document)) is not None:
            files[f"staff/{path}"] = data
    try:
        yield from outputs.write(sources, files, stamp)
    except UserError as error:  # a student chose these names
        yield f"{sources} is incomplete. {error}"
