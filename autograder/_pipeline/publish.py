"""The second half of a run: from the stored results alone to marks and reports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder._course.assignment import Assignment
from autograder._course.discovery import load_assignments
from autograder._diagnosis.causes import Reader
from autograder._errors import UserError
from autograder._feedback.class_report import class_report
from autograder._feedback.plain_text import feedback_file
from autograder._feedback.report_row import ReportRow
from autograder._feedback.submission_page import submission_page
from autograder._files import Files
from autograder._gradebook import DecisionHistory, Settings, grades_csv, work_key
from autograder._intake import safe_name
from autograder._pipeline.fingerprints import digest, engine_digest
from autograder._pipeline.journal_file import JournalFile
from autograder._pipeline.ledger import (
    ADJUSTMENTS,
    HISTORY,
    LAST_RUN,
    Ledger,
    Publication,
)
from autograder._pipeline.outputs import Outputs
from autograder._pipeline.store import UNKNOWN, Store
from autograder._pipeline.summaries import Summaries, fingerprint
from autograder._pipeline.uploads import feedback_zips, filled_gradebook
from autograder._records import Mark

__all__ = ["Publication", "Published", "open_history", "publish"]


@dataclass(frozen=True)
class Published:
    marks: list[Mark]
    warnings: list[str]
    uploads: tuple[str, ...]  # within the results folder, the gradebook first


def publish(store: Store, plan: Publication, settings: Settings) -> Published:
    """Write grades.csv, the feedback, the reports and the uploads. Hold the lock."""
    open_history(store, load_assignments(Path(plan.course)))
    journal, summaries = JournalFile(store.folder).read(), Summaries(store)
    ledger = Ledger(store, plan, settings, journal, summaries)
    marks, doubts, history = ledger.policy.settle()
    warnings = ledger.warnings + doubts
    plan = replace(plan, worksheets=_worksheets(ledger, plan), uploads=(), told=())
    store.save_record(HISTORY, history)
    store.save_record(LAST_RUN, plan)
    store.drop_data_files(keep=summaries.data_files)

    outputs, uploads, told = Outputs(store), [], []
    try:
        warnings += _write(outputs, "grades", {"grades.csv": grades_csv(marks)})
        rows = [_report_row(ledger, at, mark) for at, mark in enumerate(marks)]
        warnings += _write_students(store, outputs, ledger, marks, rows, plan)
        page = class_report(list(zip(marks, rows, strict=True)), warnings)
        warnings += _write(outputs, "report", {"report.html": page})
        for name, data, lines in filled_gradebook(ledger, marks, plan):
            uploads.append(name)
            told += lines + _write(outputs, name, {name: data})
        for each in ledger.chosen:
            zips, lines = feedback_zips(ledger, marks, each.name, store.folder)
            uploads += zips
            told += lines + _write(outputs, f"zips/{each.name}", zips)
    finally:
        outputs.save()
    done = replace(plan, last_edit=journal.last, uploads=(*uploads,), told=(*told,))
    store.save_record(LAST_RUN, done)
    return Published(marks, warnings + told, done.uploads)


def open_history(store: Store, course: Sequence[Assignment]) -> DecisionHistory:
    """A folder of version 1 has none. Call this before its results are replaced."""
    if history := store.read_record(HISTORY, DecisionHistory):
        return history
    shown, outputs = {}, Outputs(store)
    outputs.adopt("report", ["report.html"])
    for path in store.paths():
        if (stored := store.read(path)) and not store.is_copy(path, stored):
            work, name = stored.result.submission, store.name(path)
            shown[work_key(work.assignment, work.student)] = fingerprint(stored, course)
            outputs.adopt(f"pages/{name}", _page_names(name))
            outputs.adopt(
                f"sources/{name}", (f"sources/{name}/{f}" for f in work.files)
            )
    outputs.save()
    store.save_record(HISTORY, history := DecisionHistory(shown=shown))
    return history


def _worksheets(ledger: Ledger, plan: Publication) -> dict[str, str]:
    graded = {result.entry.assignment for result in ledger.results}
    names = [each.name for each in ledger.chosen if each.name in graded]
    if ledger.gradebook and ledger.gradebook.format == "Moodle" and len(names) == 1:
        return plan.worksheets | {names[0]: plan.gradebook}
    return plan.worksheets


def _report_row(ledger: Ledger, at: int, mark: Mark) -> ReportRow:
    if not (result := ledger.result(at)):
        return ReportRow()
    if mark.group:  # the group's mistakes are counted once, but each member has pages
        page = f"{mark.assignment or UNKNOWN}/{safe_name(mark.student)}"
        return ReportRow(page, result.row.title)
    return result.row


def _write(outputs: Outputs, group: str, files: Files, stamp: str = "") -> list[str]:
    advice = f" Marks go in {ADJUSTMENTS}." if group == "grades" else ""
    return [
        f"{name} may have been edited, so it was moved to {kept} and written again.{advice}"
        for name, kept in outputs.write(group, files, stamp)
    ]


def _write_students(
    store: Store,
    outputs: Outputs,
    ledger: Ledger,
    marks: Sequence[Mark],
    rows: Sequence[ReportRow],
    plan: Publication,
) -> Iterator[str]:
    """Write each student's files, unless they and what goes into them are unchanged."""
    reader: Reader = "revealed" if plan.reveal else "student"
    gone = {g for g in outputs.groups() if g.startswith(("pages/", "sources/"))}
    for at, (mark, row) in enumerate(zip(marks, rows, strict=True)):
        if not (summary := ledger.result(at)):
            continue
        name = row.page
        groups = pages, sources = f"pages/{name}", f"sources/{name}"
        gone -= {pages, sources}
        stamp = digest(engine_digest(), reader, mark, summary.stamp)
        if all(outputs.is_current(group, stamp) for group in groups):
            continue
        if not (stored := store.read(summary.path)):
            continue
        result = stored.result
        contents = (
            feedback_file(result, mark, reader),
            submission_page(result, mark, reader, name),
            submission_page(result, mark, "staff", name, row.documents),
        )
        files: dict[str, str | bytes] = dict(
            zip(_page_names(name), contents, strict=True)
        )
        yield from _write(outputs, pages, files, stamp)
        code = {} if mark.group else result.submission.files
        files = {f"{sources}/{n}": text for n, text in code.items()}
        for document, path in row.documents:
            if (data := store.data_file(stored, document)) is not None:
                files[f"staff/{path}"] = data
        try:
            yield from _write(outputs, sources, files, stamp)
        except UserError as error:  # a student chose these names
            yield f"{sources} is incomplete. {error}"
    for group in gone:
        outputs.write(group, {})


def _page_names(name: str) -> tuple[str, ...]:
    return f"feedback/{name}.txt", f"feedback/{name}.html", f"staff/{name}.html"
