"""The little of each stored result that is kept in memory for the whole class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder._course.assignment import Assignment
from autograder._diagnosis.causes import causes
from autograder._feedback.report_row import ReportRow, report_row
from autograder._gradebook.differences import Cost, as_settled, decided_costs
from autograder._gradebook.journal import Journal
from autograder._gradebook.raw_marks import RawMark, raw_mark
from autograder._intake.feedback_names import FeedbackName, feedback_name
from autograder._pipeline.store import Store
from autograder._pipeline.stored_result import StoredResult
from autograder._records import Difference
from autograder._text import clip


@dataclass(frozen=True, slots=True)
class ResultSummary:
    path: Path
    stamp: tuple[int, int]  # the file's time and size
    entry: RawMark
    row: ReportRow
    source: str  # tells a student's attempts apart
    first_cause: str  # safe for the student
    feedback: FeedbackName | None
    marked_with: str
    data_files: tuple[str, ...]
    # The decisions that `row` and `first_cause` allow for.
    costs: dict[Difference, Cost]


class Summaries:
    """Reads a file again only when it, or a decision on its output, has changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[Path, ResultSummary] = {}
        self.warnings: list[str] = []
        self.data_files: set[str] = set()  # every one that a result refers to

    def read(
        self, course: Sequence[Assignment], journal: Journal
    ) -> Iterator[list[ResultSummary]]:
        """Each student's attempts. The first is the one that counts by default."""
        self.warnings, self.data_files = [], set()
        others = self._store.attempts()
        for path in self._store.paths():
            name = self._store.name(path)
            if first := self._summary(path, name, course, journal):
                rest = (
                    self._summary(p, name, course, journal)
                    for p in others.get(name, ())
                )
                yield [first, *filter(None, rest)]

    def _summary(
        self, path: Path, name: str, course: Sequence[Assignment], journal: Journal
    ) -> ResultSummary | None:
        stat = path.stat()
        stamp, found = (stat.st_mtime_ns, stat.st_size), self._known.get(path)
        if (
            not found
            or found.stamp != stamp
            or found.costs != decided_costs(found.entry, journal)
        ):
            if not (stored := self._store.read(path)):
                self.warnings.append(
                    f"{path} is damaged, so it has no row. Grade that student again."
                )
                return None
            self.data_files.update((stored.data or {}).values())
            if self._store.name(path) == name and self._store.is_copy(path, stored):
                self.warnings.append(
                    f"{path} is a copy or was renamed, so it was not used."
                )
                return None
            found = self._known[path] = _summary(
                path, stamp, name, stored, course, journal
            )
        self.data_files.update(found.data_files)
        return found


def _summary(
    path: Path,
    stamp: tuple[int, int],
    name: str,
    stored: StoredResult,
    course: Sequence[Assignment],
    journal: Journal,
) -> ResultSummary:
    entry = raw_mark(stored.result, fingerprint(stored, course), stored.earlier)
    result, data = as_settled(stored.result, course, journal), stored.data or {}
    return ResultSummary(
        path,
        stamp,
        entry,
        report_row(result, name, data),
        result.submission.source,
        "".join(clip(cause.finding.summary) for cause in causes(result)[:1]),
        feedback_name(result.submission),
        stored.marked_with,
        tuple(data.values()),
        decided_costs(entry, journal),
    )


def fingerprint(stored: StoredResult, course: Sequence[Assignment]) -> str:
    name = stored.result.submission.assignment
    return stored.fingerprint([f for a in course if a.name == name for f in a.files])
