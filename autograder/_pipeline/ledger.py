"""A results folder, read: the results, staff's decisions and the policy that joins them."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder._course.discovery import load_assignments
from autograder._course.work import listing
from autograder._gradebook import (
    DecisionHistory,
    Policy,
    Settings,
    read_adjustments,
    read_gradebook,
)
from autograder._gradebook.hand_marks import written_rubrics
from autograder._gradebook.journal import Journal, Topic
from autograder._pipeline.store import Store
from autograder._pipeline.summaries import ResultSummary, Summaries
from autograder._text import plural

ADJUSTMENTS = "adjustments.csv"
HISTORY = "decisions"
LAST_RUN = "last_run"


@dataclass(frozen=True)
class Publication:
    """How to publish. It is stored, so that publishing again gives the same marks."""

    course: str  # paths are absolute, or empty
    settings: str = ""
    gradebook: str = ""
    column: str | None = None
    assignment: str | None = None
    reveal: bool = False
    # What results should be marked with.
    checks: dict[str, str] = field(default_factory=dict)
    skipped: tuple[str, ...] = ()  # warnings about the last download
    absent: tuple[str, ...] = ()  # results, like blackjack/ada, that were not in it
    version: int = 1
    # Moodle's is of one assignment, and holds its times, so each one's is remembered.
    worksheets: dict[str, str] = field(default_factory=dict)
    last_edit: int = 0  # the journal's, when this was published
    uploads: tuple[str, ...] = ()  # what that wrote under upload/
    told: tuple[str, ...] = ()  # and what it said of them


class Ledger:
    def __init__(
        self,
        store: Store,
        plan: Publication,
        settings: Settings,
        journal: Journal,
        summaries: Summaries,
    ) -> None:
        self.course = course = load_assignments(Path(plan.course))
        self.chosen = [each for each in course if plan.assignment in (None, each.name)]
        self.gradebook = (
            read_gradebook(Path(plan.gradebook)) if plan.gradebook else None
        )
        self.attempts = list(summaries.read(course))
        # Like the policy's entries, but that those go on to people who have no work.
        self.results = [_counting(each, journal) for each in self.attempts]
        self.policy = Policy(
            (
                replace(result.entry, latest=attempts[0].entry.work)
                for result, attempts in zip(self.results, self.attempts, strict=True)
            ),
            # Results of the course's other assignments stay, and keep their rows.
            [each for each in course if each in self.chosen or store.has(each.name)],
            settings,
            read_adjustments(store.folder / ADJUSTMENTS),
            self.gradebook,
            store.read_record(HISTORY, DecisionHistory),
            journal,
            written_rubrics(course, settings),
            {
                name: read_gradebook(Path(path))
                for name, path in plan.worksheets.items()
                if plan.assignment not in (None, name)
                and path != plan.gradebook
                and Path(path).is_file()
            },
        )
        self.warnings = [*plan.skipped, *summaries.warnings, *self._warnings(plan)]

    def result(self, at: int) -> ResultSummary | None:
        """The work behind an entry of the policy. None for a missing student."""
        at = self.policy.work_of(at)
        return self.results[at] if at < len(self.results) else None

    def _warnings(self, plan: Publication) -> Iterator[str]:
        if stale := sum(
            r.marked_with
            not in ("", plan.checks.get(r.entry.assignment, r.marked_with))
            for r in self.results
        ):
            yield (
                f"{plural(stale, 'earlier result')} came from other checks or settings. "
                "Grade the whole class again."
            )
        students: dict[str, list[str]] = {}
        for name in sorted(
            {r.row.page for r in self.results}.intersection(plan.absent)
        ):
            folder, _, student = name.partition("/")
            students.setdefault(folder, []).append(student)
        for folder, who in students.items():
            yield (
                f"Not in this download, but still listed under {folder}: {listing(who)}. "
                f"If they have left or were renamed, run: grade remove --assignment {folder} "
                + (shlex.join(who) if len(who) <= 10 else "STUDENT...")
            )
        if self.gradebook and self.gradebook.format == "roster":
            from_lms = any(result.feedback for result in self.results)
            yield from self.gradebook.taken_for_a_roster(from_lms)


def _counting(attempts: list[ResultSummary], journal: Journal) -> ResultSummary:
    chosen = attempts[1:] and journal.value(attempts[0].entry, Topic.ATTEMPT)
    return next((each for each in attempts if each.source == chosen), attempts[0])
