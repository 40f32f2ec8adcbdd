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
        self.books: dict[str, Gradebook] = {}
        for name, path in self._paths.items():
            if path and (book := self._book(name, Path(path), name in given)):
                self.books[name] = book
        for name in self.books:
            self._warn_if_old(name)

    def keep_copy(self, name: str) -> str:
        """Return the name of the file that was copied, if there is one."""
        if not (book := self.books.get(name)):
            return ""
        if book.sheet.data != self._copy_of(name):
            self._store.write(self._store.gradebook_path(name), book.sheet.data)
        return book.sheet.path.name

    def columns(self, needed: Collection[str]) -> dict[str, GradeColumn]:
        """Return each assignment's column. One that is not `needed` may go without."""

        def wanted(name: str) -> str:
            return self._settings.of(name).column or self._plan.of(name).column

        def turn(assignment: Assignment) -> tuple[bool, bool]:
            """A column stays with whoever has it. Those who never asked come last."""
            name = assignment.name
            return not (wanted(name) or name in needed), name in needed

        columns: dict[str, GradeColumn] = {}
        holders: dict[object, str] = {}
        for assignment in sorted(self._assignments, key=turn):
            name, book = assignment.name, self.books.get(assignment.name)
            if not book and self._paths[name] and name in needed:
                raise UserError(self.warnings[name])
            if not book or book.format == "roster":
                continue
            try:
                column = book.column_for(assignment, wanted(name))
                if (
                    holder := holders.setdefault(_identity(book, column), name)
                ) != name:
                    raise _shared(holder, name, book, column)
                columns[name] = column
            except UserError as error:
                if name in needed:
                    raise
                self.warnings[name] = (
                    f"{name} is in no gradebook to upload, until you run grade publish "
                    f"--assignment {name} --column TEXT. {error}"
                )
        return columns

    def owners(self, worksheet: Gradebook) -> list[str]:
        """Return the assignments whose last worksheet had some of these participants."""
        return [
            name
            for name, path in self._paths.items()
            if (copy := self._copy_of(name))
            and _participants(worksheet) & _participants(self._read(Path(path), copy))
        ]

    def _book(self, name: str, path: Path, is_given: bool) -> Gradebook | None:
        if is_given:
            return self._read(path, None)
        copy = self._copy_of(name)
        if not path.exists():
            used = "the copy from its last publication" if copy else "no roster"
            self.warnings[name] = (
                f"{path} is gone, so {name} has {used}. Give a fresh export with --gradebook."
            )
            return self._read(path, copy) if copy else None
        book = self._read(path, None)
        if (
            not copy
            or book.sheet.data == copy
            or not _participants(self._read(path, copy))
        ):
            return book
        # A worksheet is of one assignment, and next week's may be saved over it.
        owners = [each for each in self.owners(book) if self._paths[each] == str(path)]
        if not owners and list(self._paths.values()).count(str(path)) == 1:
            self.warnings[name] = (
                f"{path} now has other participants, so {name} has the copy from its last "
                "publication. If the new file is right, give it with --gradebook."
            )
        return book if owners == [name] else self._read(path, copy)

    def _warn_if_old(self, name: str) -> None:
        """An export has every column, so uploading an old one can undo later marks."""
        book = self.books[name]
        if book.format in ("Moodle", "roster") or name in self.warnings:
            return
        paths = [b.sheet.path for b in self.books.values() if b.format == book.format]
        times = {path: path.stat().st_mtime for path in paths if path.exists()}
        newest = max(times, key=times.__getitem__)
        if times[newest] > times[book.sheet.path]:
            self.warnings[name] = (
                f"The gradebook of {name}, {book.sheet.path.name}, is older than "
                f"{newest.name}, so uploading it could undo later marks. Give a fresh "
                "export with --gradebook."
            )

    def _copy_of(self, name: str) -> bytes | None:
        """Return the kept copy, unless the assignment has another file by now."""
        path = self._store.gradebook_path(name)
        is_same = self._plan.of(name).copied == Path(self._paths[name]).name
        return (
            path.read_bytes()
            if self._paths[name] and is_same and path.exists()
            else None
        )


def _identity(book: Gradebook, column: GradeColumn) -> object:
    """Every worksheet's column is called Grade, so there the file tells them apart."""
    if book.format == "Moodle":
        return book.sheet.path, book.sheet.data
    return book.sheet.header[column.at]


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
        f"{book.sheet.path}. Give {name} a column of its own, with --column."
    )
