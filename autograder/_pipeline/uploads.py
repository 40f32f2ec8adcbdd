"""What goes back to the LMS: each gradebook filled in, and the feedback as a zip."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from autograder._gradebook.comments import short_feedback
from autograder._gradebook.gradebook import Gradebook, GradeColumn
from autograder._pipeline.feedback_zips import feedback_zips
from autograder._pipeline.ledger import Ledger
from autograder._pipeline.outputs import Outputs
from autograder._pipeline.store import Store
from autograder._records import Mark


def write_uploads(
    store: Store,
    outputs: Outputs,
    ledger: Ledger,
    marks: Mapping[int, Mark],
    columns: Mapping[str, GradeColumn],
    asked_for: Collection[str],
    changed: Collection[str],
) -> tuple[list[str], list[str]]:
    """Write the uploads of the assignments that were asked for, or that have changed.

    Return the names of those that have something to upload, and what to tell the
    instructor about them all.
    """
    wanted, uploads, told = {*asked_for, *changed}, [], []
    causes = {
        (mark.assignment, mark.student): result.first_cause
        for at, mark in marks.items()
        if (result := ledger.result(at))
    }

    def comment(mark: Mark) -> str:
        name = mark.assignment
        points = ledger.gradebooks.books[name].points(columns[name])
        return short_feedback(mark, causes.get((name, mark.student), ""), points)

    published = {mark.assignment for mark in marks.values()}
    is_a_term = len(published - {""}) > 1
    files = list(_files(ledger, columns))
    for old in outputs.groups() - {file for file, _, _ in files}:
        if old.startswith("upload/"):  # nothing keeps its marks up to date any more
            outputs.write(old, {})
    for file, book, names in files:
        if wanted.intersection(names):
            # Every published column is filled, since on Canvas a blank cell wipes a mark.
            data, lines = book.filled(
                marks.values(),
                {name: columns[name] for name in names if name in published},
                comment,
                quiet=set(names) - set(asked_for),
                names_assignments=is_a_term,
            )
            new = (
                m for m in marks.values() if m.assignment in wanted.intersection(names)
            )
            if any(book.takes(mark, columns[mark.assignment]) for mark in new):
                uploads.append(file)
            told += lines + outputs.write(file, {file: data})
    for name in (name for name in ledger.policy.graded if name in wanted):
        zips, lines = feedback_zips(ledger, marks, name, store.folder)
        uploads += zips
        if name in asked_for:
            told += (f"{name}: {line}" if is_a_term else line for line in lines)
        told += outputs.write(f"zips/{name}", zips)
    return uploads, told


def _files(
    ledger: Ledger, columns: Collection[str]
) -> Iterator[tuple[str, Gradebook, list[str]]]:
    """Yield the name of each file to upload, its gradebook, and that one's assignments."""
    books, users, taken = ledger.gradebooks.books, defaultdict(list), set()
    for name in dict.fromkeys([*ledger.plan.assignments, *columns]):
        if name in columns:
            users[books[name].sheet.path, books[name].sheet.data].append(name)
    for names in users.values():
        sheet = books[names[0]].sheet
        file = f"{sheet.path.stem}.csv" if sheet.is_workbook else sheet.path.name
        if file.casefold() in taken:
            file = f"{names[0]}-{file}"
        taken.add(file.casefold())
        yield f"upload/{file}", books[names[0]], names
