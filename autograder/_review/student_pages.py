"""One student: their work beside its diagnosis, and everything decided about it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from flask import Blueprint, Response, request
from markupsafe import Markup
from werkzeug import Response as AnyResponse

from autograder._diagnosis.causes import Cause, causes
from autograder._errors import UserError
from autograder._feedback.plain_text import notes
from autograder._feedback.submission_page import finding_html, submission_page
from autograder._gradebook.hand_marks import item_keys
from autograder._gradebook.journal import Edit, Topic
from autograder._pipeline.store import Store
from autograder._pipeline.student_files import reader_of
from autograder._records import Result
from autograder._review.actions import edits_for, free_rows, lapsed
from autograder._review.edit_text import in_words
from autograder._review.handed_in import file_response
from autograder._review.highlighting import MOST_LINES, coloured_lines
from autograder._review.notebook_view import cell_views
from autograder._review.queue_pages import Selection, mask_for
from autograder._review.session import Conflict, Record, Session
from autograder._review.student_history import history_of
from autograder._review.talks import talks_about
from autograder._review.visit import last_seen, not_found, this_visit, typed
from autograder._text import listed

pages = Blueprint("student", __name__)
_MOST_FILES = 30


class _Listing(NamedTuple):
    name: str
    runs: list[tuple[Markup, list[int], list[Edit]]]
    is_cut: bool
    comments: list[Edit]  # those that are shown under their lines


@pages.get("/student/<id>")
def student(id: str) -> Response:
    visit, selection = this_visit(), Selection.asked()
    session, record = visit.session, visit.record(id)
    mask, stored = mask_for(record, visit), session.stored(record)
    result = mask(stored.result) if stored else None
    found = causes(result, "staff") if result else []
    standing = [
        e
        for e in session.journal.standing(record.keys)
        if not e.is_outdated(record.entry)
    ]
    verdict = session.policy.verdict(record.at)
    has_own_work = not record.entry.missing
    listings = list(_listings(result, found, standing)) if result else []
    rubric = (
        session.policy.rubric(record.entry.assignment)
        if record.entry.raw is not None
        else {}
    )
    earlier, later = selection.neighbours(record, visit)
    page = visit.page(
        "marking.html",
        record=record,
        mark=mask(record.mark),
        sums=replace(record.mark, line_comments=(), comment=""),
        mask=mask,
        selection=selection,
        neighbours=(earlier, later),
        result=result,
        notes=notes(result) if result else (),
        causes=found,
        finding_html=finding_html,
        listings=listings,
        cells=list(cell_views(result)) if result else [],
        placed={edit.id for each in listings for edit in each.comments},
        documents=sorted(stored.data or {}) if stored else [],
        rubric=rubric,
        talks=talks_about(record, session, mask),
        hotkeys=visit.site.hotkeys(session, record.entry.assignment),
        item_keys=item_keys,
        standing=standing,
        last_own=session.last_to_undo(record, visit.marker.name),
        slots={(edit.topic.value, edit.key): edit.value for edit in standing},
        lapsed=lapsed(session, record),
        verdict=verdict,
        attempts=session.ledger.attempts[record.at] if has_own_work else [],
        free_rows=free_rows(session, record) if has_own_work else [],
        related=[
            session.records[at] for at in sorted(_group(session, record) - {record.at})
        ],
        bank=_comment_bank(session, record.entry.assignment),
        history=history_of(session, record),
        words=lambda edit: mask(in_words(edit, session)),
    )
    response = Response(page)
    if later and (following := session.ledger.result(later[0].at)):
        response.call_on_close(partial(_colour_ahead, session.store, following.path))
    return response


@lru_cache(maxsize=64)
def _colour_ahead(store: Store, path: Path) -> None:
    """Colouring is most of a page's cost, so the next is done while this one is read."""
    if stored := store.read(path):
        for source in islice(stored.result.submission.files.values(), _MOST_FILES):
            coloured_lines(source)


@pages.post("/student/<id>")
def change(id: str) -> AnyResponse:
    visit = this_visit()
    session, record = visit.session, visit.record(id)
    action, later = typed("action"), session.changes_since(record, last_seen())
    mask, meanwhile = mask_for(record, visit), ""
    if later:
        what = "; ".join(mask(in_words(edit, session)) for edit in later[-3:])
        who = listed(dict.fromkeys(edit.who for edit in later))
        meanwhile = f"{who} changed this student while you were looking: {what}."
        if not _is_harmless(action, session, record):
            raise Conflict(f"{meanwhile} Check the page as it is now before you go on.")
    if typed("work") != record.entry.work:
        raise Conflict("The work changed while you were looking. Check it first.")
    if action == "undo":
        batch = request.form.get("batch", 0, int)
        edits = [edit for edit in session.history(record) if edit.batch == batch]
        session.undo(edits, visit.marker.name)
    else:
        edits, why = edits_for(action, session, record)
        if not session.save(edits, visit.marker.name, why) and later:
            meanwhile += " So what you asked for is done already."
        elif action == "comment" and typed("edit") and not edits[0].replaces:
            meanwhile += (
                " The comment that you edited had been changed or removed, so your words "
                "were added as a new one. Remove whichever you do not want."
            )
    return visit.done(f"/student/{id}{Selection.asked().query()}", meanwhile)


def _is_harmless(action: str, session: Session, record: Record) -> bool:
    """Return whether an action from an old page can overwrite or double nothing."""
    if action in ("comment", "line"):
        return True
    with suppress(UserError):
        return all(map(session.is_so_already, edits_for(action, session, record)[0]))
    return False


@pages.get("/student/<id>/feedback")
def feedback(id: str) -> Response:
    visit = this_visit()
    record = visit.record(id)
    mask, stored = mask_for(record, visit), visit.session.stored(record) or not_found()
    mark = replace(mask(record.mark), name=visit.name(record))
    reader = reader_of(visit.session.ledger, mark.assignment)
    page = submission_page(mask(stored.result), mark, reader, "")
    # Its stepper may run, but in a sandbox that is not this app's origin.
    policy = "sandbox allow-scripts; frame-ancestors 'none'"
    return Response(page, headers={"Content-Security-Policy": policy})


@pages.get("/student/<id>/file/<int:number>")
def handed_in(id: str, number: int) -> Response:
    visit = this_visit()
    stored = visit.session.stored(visit.record(id)) or not_found()
    name = dict(enumerate(sorted(stored.data or {}))).get(number) or not_found()
    if (data := visit.session.store.data_file(stored, name)) is None:
        not_found()
    path = PurePosixPath(name)
    return file_response(f"file{path.suffix}" if visit.hide_names else path.name, data)


def _group(session: Session, record: Record) -> set[int]:
    work = session.policy.work_of(record.at)
    nearby = session.policy.affected_by(work)
    return {at for at in nearby if session.policy.work_of(at) == work}


def _listings(
    result: Result, found: Sequence[Cause], standing: Sequence[Edit]
) -> Iterator[_Listing]:
    """Each file as runs of lines, with the problems and comments of a run's last line."""
    problems, remarks = defaultdict(list), defaultdict(list)
    for number, cause in enumerate(found, 1):
        if place := cause.finding.place:
            problems[place.file, place.line].append(number)
    for edit in standing:
        if edit.topic is Topic.LINE:
            remarks[edit.value["file"], edit.value["line"]].append(edit)
    files = islice(result.submission.files.items(), _MOST_FILES + len(result.cells))
    for index, (name, source) in enumerate(files):
        # A loop in the template would take longer than all the rest of the page.
        lines, runs, run = coloured_lines(source), [], ""
        for at, line in enumerate(lines, 1):
            own, said = problems.get((name, at), []), remarks.get((name, at), [])
            here = ' class="here"' if own else ""
            run += f'<li id="line-{index}-{at}"{here}><code>{line}</code>'
            if own or said or at == len(lines):
                runs.append((Markup(run), own, said))
                run = ""
        comments = [edit for _, _, said in runs for edit in said]
        yield _Listing(name, runs, source.count("\n") > MOST_LINES, comments)


def _comment_bank(session: Session, assignment: str) -> list[str]:
    """What the team has written on this assignment, the most used first."""
    used: Counter[str] = Counter()
    for edit in session.journal.edits.values():
        if edit.topic is Topic.LINE and edit.about.startswith(f"{assignment}/"):
            value = edit.value or session.journal.edits[edit.replaces].value
            used[value["text"]] += 1 if edit.value else -1
    return [text for text, _ in (+used).most_common(200)]
