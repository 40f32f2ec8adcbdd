"""A download, as a lazy sequence of submissions."""

import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from autograder._course.assignment import Assignment
from autograder._course.discovery import load_assignments
from autograder._course.work import folded, listing
from autograder._dates import nbgrader_time
from autograder._errors import UserError
from autograder._intake.choose import (
    choose,
    nothing_to_grade,
    only_elsewhere,
    which_attempt,
)
from autograder._intake.choose_notebooks import choose_notebooks
from autograder._intake.lms_names import BLACKBOARD, Attempt, AttemptList, read_names
from autograder._intake.recognise import Recogniser
from autograder._intake.students import ClassLayout, StudentFinder
from autograder._intake.tree import UNREADABLE, on_disk, why
from autograder._intake.unpack import TIMESTAMP, Refused, Unpacked, unpack
from autograder._records import Submission
from autograder._text import did_you_mean, printable

_MOST_OTHERS = 4  # each one has to be graded
_UNSAFE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]|^\.|[. ]$|^$'
    r"|^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class HandIn:
    submission: Submission
    earlier: tuple[str, ...] = ()  # the times of earlier attempts with other work
    others: tuple[Submission, ...] = ()  # attempts that staff may choose instead
    is_filed: bool = False  # the download itself names its assignment
    meant_for: str = ""  # the other assignment that it seems to be work for


@dataclass(frozen=True)
class Skipped:
    warning: str


def read_submission(path: Path, assignment: Assignment) -> Submission:
    """One student's work on one assignment, whatever the folder or zip holds."""
    who = Submission("submission", "", source=path.name)
    root = on_disk(path)
    attempts = [Attempt(who, [root if root.open else replace(root, name="")])]
    layout, name = ClassLayout("one submission", [attempts]), assignment.name
    with Download(layout, _recogniser([assignment]), [name], name) as download:
        for found in download:
            if isinstance(found, HandIn):
                return found.submission
    reason = f"There is no work for {name}, only for another assignment."
    return replace(who, assignment=name, review=(reason,))


def _recogniser(assignments: Sequence[Assignment]) -> Recogniser:
    """Work for the course's other assignments has to be recognised too."""
    wanted = {assignment.name for assignment in assignments}
    course = load_assignments(assignments[0].course)
    return Recogniser([*assignments, *(a for a in course if a.name not in wanted)])


def read_submissions(
    path: Path,
    assignments: Sequence[Assignment],
    *,
    attempt: Literal["last", "first"] = "last",
    ignore: Sequence[Path] = (),
) -> "Download":
    """Open a class's submissions, or one student's."""
    wanted = [assignment.name for assignment in assignments]
    course = _recogniser(assignments)
    if not path.exists():
        nearby = (each.name for each in path.parent.glob("*"))
        raise UserError(f"{path} does not exist.{did_you_mean(path.name, nearby)}")
    with ExitStack() as stack:
        try:
            layout = _layout(path.resolve(), StudentFinder(course, stack), ignore)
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


def _layout(path: Path, finder: StudentFinder, ignore: Sequence[Path]) -> ClassLayout:
    root = on_disk(path, {str(each.resolve()) for each in ignore})
    entries = [root]
    if match := BLACKBOARD.fullmatch(path.name):  # its receipt says whose it is
        receipt = path.with_name(path.name[: match.end("time")] + ".txt")
        entries += [on_disk(receipt)] if match["file"] and receipt.is_file() else []
    lms, students, _ = read_names(entries)
    if students:
        return ClassLayout(f"{lms} download", students)
    if root.open and path.suffix.lower() in (".py", ".ipynb"):
        return ClassLayout("one submission", [finder.student(root, "")])
    if root.scan and path.parent.name == "submitted":
        return ClassLayout("one submission", [finder.student(root, "", True)])
    if (path / TIMESTAMP).is_file():  # submitted/<student>/<assignment>
        student = finder.student(replace(root, name=path.parent.name), "", True)
        return ClassLayout("one submission", [student])
    return finder.find(root)


class Download:
    """Iterate inside a `with` block, which keeps a zip open."""

    def __init__(
        self,
        layout: ClassLayout,
        course: Recogniser,
        wanted: list[str],
        expected: str,
        last: bool = True,
        stack: ExitStack | None = None,
    ) -> None:
        self.format = layout.format
        self._strays = layout.strays
        self._students = layout.students
        self._course = course
        self._wanted = wanted
        self._expected = expected
        self._last = last
        self._stack = stack or ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def __len__(self) -> int:
        """The number of students, some of whom may have several assignments."""
        return len(self._students)

    def __iter__(self) -> Iterator[HandIn | Skipped]:
        for path in self._strays:
            yield Skipped(
                printable(f"{path} belongs to no student, and was not graded.")
            )
        taken: set[tuple[str, str]] = set()
        for found in self._everything():
            if isinstance(found, HandIn):
                submission = found.submission
                key = safe_name(submission.student)
                while (mark := (submission.assignment, folded(key))) in taken:
                    key = _tagged(key, submission.source)
                taken.add(mark)
                found = replace(
                    found,
                    submission=_listed_as(key, submission),
                    others=tuple(_listed_as(key, other) for other in found.others),
                )
            yield found

    def _everything(self) -> Iterator[HandIn | Skipped]:
        seen: set[str] = set()
        unclear = []  # read again at the end, when the class's assignment is known
        for student in self._students:
            found = self._read(student, self._expected)
            names = {f.submission.assignment for f in found if isinstance(f, HandIn)}
            if "" in names:
                unclear.append(student)
            else:
                seen |= names
                yield from found
        for student in unclear:
            yield from self._read(student, min(seen) if len(seen) == 1 else "")

    def _read(self, student: AttemptList, expected: str) -> Sequence[HandIn | Skipped]:
        attempt = student[-1 if self._last else 0]
        who = attempt.who
        if len(student) > 1:
            label = who.submitted.replace("T", " ") or who.source
            note = which_attempt(len(student), self._last, label)
            who = replace(who, notes=(*who.notes, note))
        filed_under = self._course.named(attempt.task)
        if filed_under and filed_under not in self._wanted:
            return [_filed_elsewhere(who, filed_under)]
        expected = filed_under or expected
        try:
            contents = unpack(attempt.entries, self._course.file_names)
        except Refused as refusal:
            work = Submission("", "", review=(f"Refused: {refusal}.",))
            return [HandIn(_with(who, expected, work))]
        shares = self._course.sort(contents, expected)
        if "" in shares:
            reason = (
                f"The assignment could not be told. Found {listing(contents.paths)}."
            )
            return [HandIn(_with(who, "", nothing_to_grade(shares[""], reason)))]
        if not (names := [name for name in shares if name in self._wanted]):
            other = min(shares)
            if not who.name and all(p.startswith(other + "/") for p in contents.paths):
                return [_filed_elsewhere(who, other)]
            reason = f"This is work for {other}. Found {listing(contents.paths)}."
            work = nothing_to_grade(contents, reason)
            return [HandIn(_with(who, self._wanted[0], work), meant_for=other)]
        others = [each for each in student if each is not attempt]
        found = (self._hand_in(who, name, shares[name], others) for name in names)
        return [replace(each, is_filed=bool(filed_under)) for each in found]

    def _hand_in(
        self, who: Submission, name: str, contents: Unpacked, others: list[Attempt]
    ) -> HandIn:
        handout = self._course.handouts[name]
        work = self._choose(contents, name)
        same, earlier, elsewhere = [], [], set[str]()
        different: list[Submission] = []
        for attempt in others:
            other, time = self._work_in(attempt, name), attempt.who.submitted
            elsewhere |= {*other.files, *other.data}
            if other.files and all(
                (other.files, other.data) != (w.files, w.data)
                for w in (work, *different)
            ):
                label = time.replace("T", " ") or attempt.who.source
                note = f"Staff chose the attempt of {label}."
                chosen = replace(attempt.who, student=who.student, notes=(note,))
                different.append(_with(chosen, name, other))
            if other.files and time and time < who.submitted:
                if (other.files, other.data) == (work.files, work.data):
                    same.append(time)
                else:
                    earlier.append(time)
        if same:
            note = f"The same work was handed in at {min(same).replace('T', ' ')}, so that time counts."
            who = replace(who, submitted=min(same), notes=(*who.notes, note))
        review = only_elsewhere(
            (handout.starters.keys() - {*work.files, *work.data}) & elsewhere
        )
        for stamp in contents.timestamps[:1]:
            if stamp.text.strip() and "username" in who.ids and not who.submitted:
                who = replace(who, submitted=_stamp_time(stamp.text))
                if not who.submitted:
                    review.append(f"The time in {stamp.path} is not understood.")
        work = replace(work, review=(*work.review, *review))
        return HandIn(
            _with(who, name, work), tuple(earlier), tuple(different[-_MOST_OTHERS:])
        )

    def _work_in(self, attempt: Attempt, name: str) -> Submission:
        try:
            contents = unpack(attempt.entries, self._course.file_names)
        except Refused:
            return Submission("", "")
        share = self._course.sort(contents, name).get(name, Unpacked())
        return self._choose(share, name)

    def _choose(self, contents: Unpacked, name: str) -> Submission:
        handout = self._course.handouts[name]
        if handout.notebooks:
            return choose_notebooks(contents, handout.notebooks)
        return choose(contents, handout, self._last)


def _stamp_time(text: str) -> str:
    """A short name like EDT fits several zones, so it is kept for the policy to read."""
    short = re.fullmatch(r"(.*\d) +([A-Z]{2,5})", text.strip())
    if (time := nbgrader_time(text)) or not short:
        return time
    return (time := nbgrader_time(short[1])) and f"{time} {short[2]}"


def _filed_elsewhere(who: Submission, assignment: str) -> Skipped:
    warning = f"{who.source} is filed under {assignment}, and was not graded."
    return Skipped(printable(warning))


def _with(who: Submission, assignment: str, work: Submission) -> Submission:
    return replace(
        who,
        assignment=assignment,
        files=work.files,
        data=work.data,
        left_out=work.left_out,
        notes=(*who.notes, *work.notes),
        review=(*who.review, *work.review),
    )


def _listed_as(key: str, submission: Submission) -> Submission:
    notes = submission.notes
    if key != submission.student:
        notes += (f"{submission.source} is listed as {key}.",)
    return replace(
        submission,
        student=key,
        name=printable(submission.name),
        ids={kind: printable(id) for kind, id in submission.ids.items()},
        source=printable(submission.source),
        left_out=tuple(map(printable, submission.left_out)),
        notes=tuple(map(printable, notes)),
        review=tuple(map(printable, submission.review)),
    )


def safe_name(name: str) -> str:
    """A file name that works on Windows and macOS too."""
    safe = _UNSAFE.sub("_", name).encode()[:200].decode(errors="ignore")
    return name if safe == name else _tagged(safe, name)


def _tagged(name: str, origin: str) -> str:
    return f"{name}-{zlib.crc32(ascii(origin).encode()):08x}"
