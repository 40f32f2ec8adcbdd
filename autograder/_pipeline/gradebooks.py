"""Each assignment's gradebook, and its column there."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from autograder._course.assignment import Assignment
from autograder._errors import UserError
from autograder._gradebook.gradebook import Gradebook, GradeColumn
from autograder._gradebook.lms_exports import read_gradebook
from autograder._gradebook.settings import Settings
from autograder._pipeline.plan import Plan
from autograder._pipeline.store import Store


class Gradebooks:
    """A copy of each is kept at publication, since a download folder gets cleared out.

    The `given` assignments have just had theirs named, so no copy stands in for it.
    """

    def __init__(
        self,
        store: Store,
        plan: Plan,
        settings: Settings,
        assignments: Sequence[Assignment],
        given: Collection[str] = (),
    ) -> None:
        self._store, self._plan, self._settings = store, plan, settings
        self._assignments = assignments
        self._read = cache(read_gradebook)
        self._paths = {a.name: settings.of(a.name).gradebook for a in assignments}
        self.warnings: dict[str, str] = {}  # by assignment
        self.books = {
            name: self._book(name, Path(path), name in given)
            for name, path in self._paths.items()
            if path
        }

    def keep_copy(self, name: str) -> None:
        book = self.books.get(name)
        if book and book.sheet.data != self._copy_of(name):
            self._store.write(self._store.gradebook_path(name), book.sheet.data)

    def columns(self, needed: Collection[str]) -> dict[str, GradeColumn]:
        """Return each assignment's column. One that is not `needed` may go without."""

        def wanted(name: str) -> str:
            return self._settings.of(name).column or self._plan.of(name).column

        def turn(assignment: Assignment) -> tuple[bool, bool]:
            """A column stays with whoever has it. Those who never asked come last."""
            name = assignment.name
            return not (wanted(name) or name in needed), name in needed

        columns: dict[str, GradeColumn] = {}
        holders: dict[tuple[str, str], str] = {}
        for assignment in sorted(self._assignments, key=turn):
            name, book = assignment.name, self.books.get(assignment.name)
            if not book or book.format == "roster":
                continue
            try:
                column = book.column_for(assignment, wanted(name))
                # Every worksheet's column is called Grade, so the file tells them apart.
                file = f"{book.sheet.path} {hash(book.sheet.data)}"
                place = file if book.format == "Moodle" else "", book.sheet.header[
                    column.at
                ]
                if (holder := holders.setdefault(place, name)) != name:
                    raise _shared(holder, name, book, column)
                columns[name] = column
            except UserError as error:
                if name in needed:
                    raise
                self.warnings[name] = f"{name} is in no gradebook to upload. {error}"
        return columns

    def _book(self, name: str, path: Path, is_given: bool) -> Gradebook:
        copy = None if is_given else self._copy_of(name)
        if copy and not path.exists():
            self.warnings[name] = (
                f"{path} is gone, so {name} uses the copy from its last publication. "
                "Before you upload, give a fresh export with --gradebook."
            )
            return self._read(path, copy)
        book = self._read(path, None)
        # A worksheet is of one assignment, and next week's may be saved over it.
        if copy and book.format == "Moodle" and self.owners(book) != [name]:
            return self._read(path, copy) if self._is_worksheet(name) else book
        return book

    def owners(self, worksheet: Gradebook) -> list[str]:
        """Return the assignments whose last worksheet had some of the same participants."""
        return [
            name
            for name, path in self._paths.items()
            if path and (copy := self._copy_of(name))
            if _participants(worksheet) & _participants(self._read(Path(path), copy))
        ]

    def _is_worksheet(self, name: str) -> bool:
        return (
            self._read(Path(self._paths[name]), self._copy_of(name)).format == "Moodle"
        )

    def _copy_of(self, name: str) -> bytes | None:
        path = self._store.gradebook_path(name)
        return path.read_bytes() if path.exists() else None


def _participants(book: Gradebook) -> set[str]:
    return {s.ids["moodle"] for s in book.students.values() if "moodle" in s.ids}


def _shared(holder: str, name: str, book: Gradebook, column: GradeColumn) -> UserError:
    if book.format == "Moodle":
        return UserError(
            f"{book.sheet.path} is the worksheet of {holder}, so {name} cannot use it. "
            f"Give --assignment {name} and its own worksheet."
        )
    return UserError(
        f'{holder} and {name} would share the column "{column.title}" of '
        f"{book.sheet.path}. Give --assignment {name} and another --column."
    )
