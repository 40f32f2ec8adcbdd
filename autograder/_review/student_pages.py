"""One student: their work beside its diagnosis, and everything decided about it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path, PurePosixPath

from flask import Blueprint, Response, request
from markupsafe import Markup
from werkzeug import Response as AnyResponse

from autograder._diagnosis.causes import Cause, Reader, causes
from autograder._feedback.plain_text import notes
from autograder._feedback.submission_page import finding_html, submission_page
from autograder._gradebook.hand_marks import item_keys
from autograder._gradebook.journal import Edit, Topic
from autograder._pipeline.store import Store
from autograder._review.actions import edits_for, free_rows, lapsed
from autograder._review.desk import Conflict, Desk, Seat
from autograder._review.edit_text import in_words
from autograder._review.handed_in import file_response
from autograder._review.highlighting import MOST_LINES, coloured_lines
from autograder._review.queue_pages import Selection, mask_for
from autograder._review.visit import last_seen, not_found, this_visit, typed

pages = Blueprint("student", __name__)
_KEYS = "1234567890qwertyuio"
_MOST_FILES = 30


@pages.get("/student/<id>")
def student(id: str) -> Response:
    visit, selection = this_visit(), Selection.asked()
    desk, seat = visit.desk, visit.seat(id)
    mask, stored = mask_for(seat, visit), desk.stored(seat)
    result = mask(stored.result) if stored else None
    found = causes(result, "staff") if result else []
    standing = [
        e for e in desk.journal.standing(seat.keys) if not e.is_outdated(seat.entry)
    ]
    verdict = desk.policy.verdict(seat.at)
    has_own_work = not seat.entry.missing
    earlier, later = selection.neighbours(seat, visit)
    page = visit.page(
        "marking.html",
        seat=seat,
        mark=mask(seat.mark),
        sums=replace(seat.mark, line_comments=(), comment=mask(verdict.row.comment)),
        mask=mask,
        selection=selection,
        neighbours=(earlier, later),
        result=result,
        notes=notes(result) if result else (),
        causes=found,
        finding_html=finding_html,
        listings=(
            list(_listings(result.submission.files, found, standing)) if result else []
        ),
        documents=sorted(stored.data or {}) if stored else [],
        rubric=(
            desk.policy.rubric(seat.entry.assignment)
            if seat.entry.raw is not None
            else {}
        ),
        keys=iter(_KEYS),
        item_keys=item_keys,
        standing=standing,
        written=desk.policy.written[seat.at].row,
        last_own=desk.last_to_undo(seat, visit.marker.name),
        slots={(edit.topic.value, edit.key): edit.value for edit in standing},
        lapsed=lapsed(desk, seat),
        verdict=verdict,
        attempts=desk.ledger.attempts[seat.at] if has_own_work else [],
        free_rows=free_rows(desk, seat) if has_own_work else [],
        related=[desk.seats[at] for at in sorted(_group(desk, seat) - {seat.at})],
        bank=_comment_bank(desk, seat.entry.assignment),
        history=desk.history(seat)[::-1],
        words=lambda edit: mask(in_words(edit, desk)),
    )
    response = Response(page)
    if later and (following := desk.ledger.result(later[0].at)):
        response.call_on_close(partial(_colour_ahead, desk.store, following.path))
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
    desk, seat = visit.desk, visit.seat(id)
    if later := desk.changes_since(seat, last_seen()):
        what = mask_for(seat, visit)(in_words(later[-1], desk))
        raise Conflict(
            f"{later[-1].who} changed this student while you were looking: {what}. "
            "Check the page as it is now, and do it again if you still want to."
        )
    if typed("work") != seat.entry.work:
        raise Conflict("The work changed while you were looking. Check it first.")
    if typed("action") == "undo":
        batch = request.form.get("batch", 0, int)
        desk.undo(
            [e for e in desk.history(seat) if e.batch == batch], visit.marker.name
        )
    else:
        edits, why = edits_for(typed("action"), desk, seat)
        desk.save(edits, visit.marker.name, why)
    return visit.done(f"/student/{id}{Selection.asked().query()}")


@pages.get("/student/<id>/feedback")
def feedback(id: str) -> Response:
    visit = this_visit()
    seat = visit.seat(id)
    mask, stored = mask_for(seat, visit), visit.desk.stored(seat) or not_found()
    mark = replace(mask(seat.mark), name=visit.name(seat))
    reader: Reader = "revealed" if visit.desk.plan.reveal else "student"
    page = submission_page(mask(stored.result), mark, reader, "")
    # Its stepper may run, but in a sandbox that is not this app's origin.
    policy = "sandbox allow-scripts; frame-ancestors 'none'"
    return Response(page, headers={"Content-Security-Policy": policy})


@pages.get("/student/<id>/file/<int:number>")
def handed_in(id: str, number: int) -> Response:
    visit = this_visit()
    stored = visit.desk.stored(visit.seat(id)) or not_found()
    name = dict(enumerate(sorted(stored.data or {}))).get(number) or not_found()
    if (data := visit.desk.store.data_file(stored, name)) is None:
        not_found()
    path = PurePosixPath(name)
    return file_response(f"file{path.suffix}" if visit.hide_names else path.name, data)


def _group(desk: Desk, seat: Seat) -> set[int]:
    work = desk.policy.work_of(seat.at)
    nearby = desk.policy.affected_by(work)
    return {at for at in nearby if desk.policy.work_of(at) == work}


def _listings(
    files: Mapping[str, str], found: Sequence[Cause], standing: Sequence[Edit]
) -> Iterator[dict[str, object]]:
    """Each file as runs of lines, with the problems and comments of a run's last line."""
    problems, remarks = defaultdict(list), defaultdict(list)
    for number, cause in enumerate(found, 1):
        if place := cause.finding.place:
            problems[place.file, place.line].append(number)
    for edit in standing:
        if edit.topic is Topic.LINE:
            remarks[edit.value["file"], edit.value["line"]].append(edit)
    for index, (name, source) in enumerate(islice(files.items(), _MOST_FILES)):
        # A loop in the template would take longer than all the rest of the page.
        lines, runs, run = coloured_lines(source), [], ""
        for at, line in enumerate(lines, 1):
            own, said = problems.get((name, at), []), remarks.get((name, at), [])
            here = ' class="here"' if own else ""
            run += f'<li id="line-{index}-{at}"{here}><code>{line}</code>'
            if own or said or at == len(lines):
                runs.append((Markup(run), own, said))
                run = ""
        yield {"name": name, "runs": runs, "is_cut": source.count("\n") > MOST_LINES}


def _comment_bank(desk: Desk, assignment: str) -> list[str]:
    """What the team has written on this assignment, the most used first."""
    used: Counter[str] = Counter()
    for edit in desk.journal.edits.values():
        if edit.topic is Topic.LINE and edit.about.startswith(f"{assignment}/"):
            value = edit.value or desk.journal.edits[edit.replaces].value
            used[value["text"]] += 1 if edit.value else -1
    return [text for text, _ in (+used).most_common(200)]
