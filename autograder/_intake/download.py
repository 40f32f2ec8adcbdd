"""A download, as a lazy sequence of submissions."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from autograder._course.assignment import Assignment, load_assignments
from autograder._errors import UserError
from autograder._intake.choose import (
    Choice,
    choose,
    left_out,
    listing,
    unreadable,
    which_attempt,
)
from autograder._intake.lms import BLACKBOARD, Attempt, Student, read_names
from autograder._intake.recognise import Course
from autograder._intake.students import Finder, Layout
from autograder._intake.times import nbgrader_time
from autograder._intake.tree import UNREADABLE, on_disk, why
from autograder._intake.unpack import TIMESTAMP, Contents, Refused, unpack
from autograder._records import Submission
from autograder._text import did_you_mean, printable

_UNSAFE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]|^\.|[. ]$|^$'
    r"|^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))",
    re.IGNORECASE,
)


def read_submissions(
    path: Path,
    assignments: Sequence[Assignment],
    *,
    attempt: Literal["last", "first"] = "last",
    ignore: Sequence[Path] = (),
) -> "Download":
    """Open a class's submissions, or one student's."""
    wanted = [assignment.name for assignment in assignments]
    # Work for the course's other assignments has to be recognised too.
    others = [
        a for a in load_assignments(assignments[0].course) if a.name not in wanted
    ]
    course = Course([*assignments, *others])
    if not path.exists():
        nearby = (each.name for each in path.parent.glob("*"))
        raise UserError(f"{path} does not exist.{did_you_mean(path.name, nearby)}")
    with ExitStack() as stack:
        try:
            layout = _layout(path.resolve(), Finder(course, stack), ignore)
        except OSError as error:
            raise UserError(f"Could not read {path}: {why(error)}.") from None
        except UNREADABLE:
            raise UserError(
                f"{path} is not a zip, or is cut short. Download it again, or unpack "
                "it and grade the folder."
            ) from None
        expected = wanted[0] if len(wanted) == 1 else ""
        last = attempt == "last"
        return Download(
            layout,
            course,
            wanted,
            expected or course.named(path.name),
            last,
            stack.pop_all(),
        )


def _layout(path: Path, finder: Finder, ignore: Sequence[Path]) -> Layout:
    root = on_disk(path, {str(each.resolve()) for each in ignore})
    entries = [root]
    if match := BLACKBOARD.fullmatch(path.name):  # its receipt says whose it is
        receipt = path.with_name(path.name[: match.end("time")] + ".txt")
        entries += [on_disk(receipt)] if match["file"] and receipt.is_file() else []
    lms, students, _ = read_names(entries)
    if students:
        return Layout(f"{lms} download", students)
    if root.open and path.suffix.lower() in (".py", ".ipynb"):
        return Layout("one submission", [finder.student(root, "")])
    if root.scan and path.parent.name == "submitted":
        return Layout("one submission", [finder.student(root, "", True)])
    if (path / TIMESTAMP).is_file():  # submitted/<student>/<assignment>
        student = finder.student(replace(root, name=path.parent.name), "", True)
        return Layout("one submission", [student])
    return finder.find(root)


class Download:
    """Iterate inside a `with` block. `warnings` is complete once that has ended."""

    def __init__(
        self,
        layout: Layout,
        course: Course,
        wanted: list[str],
        expected: str,
        last: bool,
        stack: ExitStack,
    ) -> None:
        self.format = layout.format
        self.warnings = [
            printable(f"{path} belongs to no student, and was not graded.")
            for path in layout.strays
        ]
        self._students = layout.students
        self._course = course
        self._wanted = wanted
        self._expected = expected
        self._last = last
        self._stack = stack

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def __len__(self) -> int:
        """The number of students, some of whom may have several assignments."""
        return len(self._students)

    def __iter__(self) -> Iterator[Submission]:
        taken: set[tuple[str, str]] = set()
        for submission in self._submissions():
            key = _safe(submission.student)
            notes = submission.notes
            while (mark := (submission.assignment, _folded(key))) in taken:
                key = _tagged(key, submission.source)
            if key != submission.student:
                notes += (f"{submission.source} is listed as {key}.",)
            taken.add(mark)
            yield replace(
                submission,
                student=key,
                name=printable(submission.name),
                ids={kind: printable(id) for kind, id in submission.ids.items()},
                source=printable(submission.source),
                notes=tuple(map(printable, notes)),
                review=tuple(map(printable, submission.review)),
            )

    def _submissions(self) -> Iterator[Submission]:
        seen = set()
        unclear = []  # these wait until the rest have shown what the class is doing
        for student in self._students:
            found = self._read(student, self._expected)
            if found and not found[0].assignment:
                unclear.append(student)
            else:
                seen |= {submission.assignment for submission in found}
                yield from found
        for student in unclear:
            yield from self._read(student, min(seen) if len(seen) == 1 else "")

    def _read(self, student: Student, expected: str) -> list[Submission]:
        attempt = student[-1 if self._last else 0]
        who = attempt.who
        if len(student) > 1:
            label = who.submitted.replace("T", " ") or who.source
            note = which_attempt(len(student), self._last, label)
            who = replace(who, notes=(*who.notes, note))
        filed_under = self._course.named(attempt.task)
        if filed_under and filed_under not in self._wanted:
            return self._skip(who, filed_under)
        expected = filed_under or expected
        try:
            contents = unpack(attempt.entries, self._course.file_names)
        except Refused as refusal:
            return [_with(who, expected, Choice(review=[f"Refused: {refusal}."]))]
        shares = self._course.sort(contents, expected)
        if not shares:
            expected = expected or self._course.named("/".join(contents.paths))
            shares = {expected: contents}
        if "" in shares:
            found = (
                f"The assignment could not be told. Found {listing(contents.paths)}."
            )
            return [_with(who, "", Choice(review=[*unreadable(contents), found]))]
        if not (names := [name for name in shares if name in self._wanted]):
            other = min(shares)
            if not who.name and all(p.startswith(other + "/") for p in contents.paths):
                return self._skip(who, other)
            reason = f"This is work for {other}. Found {listing(contents.paths)}."
            return [_with(who, self._wanted[0], Choice(review=[reason]))]
        others = [each for each in student if each is not attempt]
        return [self._submission(who, name, shares[name], others) for name in names]

    def _skip(self, who: Submission, assignment: str) -> list[Submission]:
        warning = f"{who.source} is filed under {assignment}, and was not graded."
        self.warnings.append(printable(warning))
        return []

    def _submission(
        self, who: Submission, name: str, contents: Contents, others: list[Attempt]
    ) -> Submission:
        handout = self._course.handouts[name]
        choice = choose(contents, handout, self._last)
        if missing := set(handout.starters) - set(choice.files):
            elsewhere = {n for each in others for n in self._files_in(each, name)}
            choice.review += left_out(missing & elsewhere)
        for stamp in contents.timestamps[:1]:
            if stamp.text.strip() and "username" in who.ids and not who.submitted:
                who = replace(who, submitted=nbgrader_time(stamp.text))
                if not who.submitted:
                    choice.review.append(f"The time in {stamp.path} is not understood.")
        return _with(who, name, choice)

    def _files_in(self, attempt: Attempt, name: str) -> dict[str, str]:
        try:
            contents = unpack(attempt.entries, self._course.file_names)
        except Refused:
            return {}
        share = self._course.sort(contents, name).get(name, Contents())
        return choose(share, self._course.handouts[name], self._last).files


def _with(who: Submission, assignment: str, choice: Choice) -> Submission:
    return replace(
        who,
        assignment=assignment,
        files=choice.files,
        notes=(*who.notes, *choice.notes),
        review=(*who.review, *choice.review),
    )


def _safe(name: str) -> str:
    """A file name that works on Windows and macOS too."""
    safe = _UNSAFE.sub("_", name).encode()[:200].decode(errors="ignore")
    return name if safe == name else _tagged(safe, name)


def _tagged(name: str, origin: str) -> str:
    return f"{name}-{zlib.crc32(ascii(origin).encode()):08x}"


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
