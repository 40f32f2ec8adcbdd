"""A results folder, read: the results, staff's decisions and the policy that joins them."""

import shlex
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from autograder._course.discovery import load_assignments
from autograder._course.work import listing
from autograder._gradebook import Policy
from autograder._gradebook.gradebook import GradeColumn
from autograder._gradebook.hand_marks import written_rubrics
from autograder._gradebook.history import History, PastMark
from autograder._gradebook.journal import Journal, Topic
from autograder._gradebook.term import Term, TermWork, term_of
from autograder._pipeline.gradebooks import Gradebooks
from autograder._pipeline.journal_file import JournalFile, JustSaved
from autograder._pipeline.plan import Plan, SettingsFiles, settings_of
from autograder._pipeline.staff_rows import back_up_rows, read_rows
from autograder._pipeline.store import Store
from autograder._pipeline.summaries import ResultSummary, Summaries
from autograder._text import plural


class Ledger:
    def __init__(
        self,
        store: Store,
        plan: Plan,
        history: History,
        journal: Journal,
        summaries: Summaries,
        files: SettingsFiles | None = None,
        given_gradebook: Collection[str] = (),
    ) -> None:
        self.plan, self._summaries = plan, summaries
        self.settings = settings = settings_of(plan, files)
        course = [*map(settings.applied_to, load_assignments(Path(plan.course)))]
        self.course = course
        begun = {*plan.assignments, *store.assignments()}
        graded = [each for each in course if each.name in begun]
        self.gradebooks = Gradebooks(store, plan, settings, graded, given_gradebook)
        self.attempts = list(summaries.read(course, journal))
        adjustments = read_rows(store)
        back_up_rows(store, adjustments)
        while True:
            # Like the policy's entries, but those go on to people who have no work.
            self.results = [_counting(each, journal) for each in self.attempts]
            pairs = zip(self.results, self.attempts, strict=True)
            try:
                self.policy = Policy(
                    (
                        replace(one.entry, latest=every[0].entry.work)
                        for one, every in pairs
                    ),
                    course,
                    settings,
                    adjustments,
                    self.gradebooks.books,
                    history,
                    journal,
                    written_rubrics(course, settings),
                )
                break
            except JustSaved:  # by a marker, while the file's rows were entering
                journal.extend(JournalFile(store.home).edits_after(journal.last))

    def result(self, at: int) -> ResultSummary | None:
        """Return the work behind an entry of the policy. None for a missing student."""
        at = self.policy.work_of(at)
        return self.results[at] if at < len(self.results) else None

    def term(
        self, marks: Mapping[int, PastMark], columns: Mapping[str, GradeColumn]
    ) -> Term:
        """`marks` is by the position of the entry, and `columns` by assignment."""

        def work(at: int, past: PastMark) -> TermWork:
            name, result = past.mark.assignment, self.result(at)
            is_excused = name in columns and self.gradebooks.books[name].is_excused(
                past.mark, columns[name]
            )
            mistakes = (
                [own.shared.heading for own in result.row.mistakes] if result else []
            )
            return TermWork(at, past.mark, past.days_spent, is_excused, mistakes)

        return term_of(self.policy, (work(at, past) for at, past in marks.items()))

    def warnings(self, assignments: Collection[str]) -> list[str]:
        """Return the warnings about the whole folder, and about these assignments."""
        plans = self.plan.assignments.items()
        found = [
            unfinished(name, own.unfinished) for name, own in plans if own.unfinished
        ]
        found += [text for name in assignments for text in self._warnings(name)]
        found += [*self._summaries.warnings, *self.policy.warnings(assignments)]
        return list(dict.fromkeys(found))

    def _warnings(self, name: str) -> Iterator[str]:
        own = self.plan.of(name)
        results = [each for each in self.results if each.entry.assignment == name]
        yield from own.skipped
        if stale := sum(
            r.marked_with not in ("", own.checks) for r in results if own.checks
        ):
            yield (
                f"{plural(stale, 'earlier result')} for {name} came from other checks or "
                "settings. Grade the whole class again."
            )
        if absent := sorted({r.path.stem for r in results}.intersection(own.absent)):
            yield (
                f"Not in this download, but still listed under {name}: {listing(absent)}. "
                f"If they have left or were renamed, run: grade remove --assignment {name} "
                + (shlex.join(absent) if len(absent) <= 10 else "STUDENT...")
            )
        if name in self.gradebooks.warnings:
            yield self.gradebooks.warnings[name]
        if (book := self.gradebooks.books.get(name)) and book.format == "roster":
            yield from book.taken_for_a_roster(any(each.feedback for each in results))


def unfinished(assignment: str, submissions: int) -> str:
    return (
        f"The run of {plural(submissions, 'submission')} for {assignment} is unfinished. "
        "To finish it, grade that download again."
    )


def _counting(attempts: list[ResultSummary], journal: Journal) -> ResultSummary:
    chosen = attempts[1:] and journal.value(attempts[0].entry, Topic.ATTEMPT)
    return next((each for each in attempts if each.source == chosen), attempts[0])
