"""The page about one submission, for its student or for staff."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup, escape

from autograder._diagnosis.causes import Cause, Reader, causes
from autograder._diagnosis.placing import marked_lines
from autograder._feedback.blocks.findings import finding_blocks, heading
from autograder._feedback.blocks.markup import as_html
from autograder._feedback.blocks.stepper import stepper
from autograder._feedback.plain_text import notes
from autograder._feedback.render import render
from autograder._records import Finding, Kind, Mark, Outcome, Result

_MOST_LINES = 3000
_CONTEXT = 4


class _CheckRow(NamedTuple):
    """What any reader may know of an outcome."""

    title: str
    verdict: str
    score: float
    points: float
    hidden: bool
    problem: int  # the number of the cause that explains it, or 0


def submission_page(
    result: Result,
    mark: Mark,
    reader: Reader,
    page: str,
    documents: Sequence[tuple[str, str]] = (),
) -> str:
    """A student's template is given no outcome, so it cannot show one's findings."""
    found = causes(result, reader)
    problems = {o.check: n for n, cause in enumerate(found, 1) for o in cause.outcomes}
    checks = defaultdict(list)
    for o in result.outcomes:
        problem = problems.get(o.check, 0)
        checks[o.part].append(
            _CheckRow(o.title, _verdict(o), o.score, o.points, o.hidden, problem)
        )
    work = result.submission
    staff = (
        {"result": result, "causes": found, "documents": documents}
        if reader == "staff"
        else {}
    )
    return render(
        "staff.html" if staff else "student.html",
        title=result.title or "Submission",
        page=page,
        mark=mark,
        parts=result.parts,
        waits={o.part: o.waits_for for o in result.outcomes[::-1] if o.waits_for},
        notes=notes(result),
        problems=[(c.finding, *heading(c, c is found[0])) for c in found],
        checks=[_checks_table(p.title, tuple(checks[p.part])) for p in result.parts],
        files=work.files,
        listings=_listings(work.files, found, mark),
        linked_comments=_linked_comments(work.files, mark),
        finding_html=finding_html,
        marked_lines=marked_lines,
        stepper=_stepper(found, work.files),
        **staff,
    )


def finding_html(finding: Finding, files: Mapping[str, str]) -> Markup:
    """One finding in full, for a page that has student.html's styles."""
    return Markup(as_html(finding_blocks(finding, files)))


def _stepper(found: Sequence[Cause], files: Mapping[str, str]) -> Markup:
    diagnosis = found[0].finding.diagnosis if found else None
    return Markup(stepper(diagnosis, files) if diagnosis and diagnosis.moments else "")


@lru_cache(maxsize=256)  # most of a class has the same few tables
def _checks_table(title: str, checks: tuple[_CheckRow, ...]) -> Markup:
    return Markup(render("checks.html", title=title, checks=checks))


def _verdict(outcome: Outcome) -> str:
    if outcome.finding is None:
        return "Passed"
    if outcome.finding.kind is Kind.OURS:
        return "Our fault"
    if outcome.waits_for:
        return "Waiting"
    return "Failed" if outcome.failed else "Nearly"


def _linked_comments(files: Mapping[str, str], mark: Mark) -> set[int]:
    """Return the numbers of the comments whose lines are on the page."""
    return {
        n
        for n, remark in enumerate(mark.line_comments, 1)
        if (text := files.get(remark.place.file)) is not None
        and 0 < remark.place.line <= min(text.rstrip("\n").count("\n") + 1, _MOST_LINES)
    }


def _listings(
    files: Mapping[str, str], found: Sequence[Cause], mark: Mark
) -> Iterator[tuple[str, Markup, int, list[int]]]:
    """Each file's name, lines as list items, lines left out, and problems."""
    places = [(n, c.finding.place) for n, c in enumerate(found, 1) if c.finding.place]
    for name, text in files.items():
        # A loop in the template would take longer than all the rest of the page.
        lines = str(escape(text.rstrip("\n"))).split("\n")
        items = [f"<li>{line}" for line in lines[:_MOST_LINES]]
        own = [(n, place.line) for n, place in places if place.file == name]
        for cause in found:
            if cause.finding.place and cause.finding.place.file == name:
                for at in marked_lines(cause.finding, files):
                    if at <= len(items):
                        items[at - 1] = f'<li class="here">{lines[at - 1]}'
        for at in {line for _, line in own if 0 < line <= len(items)}:
            links = (
                f'<a id="code-{n}" href="#problem-{n}">Problem {n}</a>'
                for n, line in own
                if line == at
            )
            items[at - 1] = f'<li class="here">{lines[at - 1]}{"".join(links)}'
        for n, remark in enumerate(mark.line_comments, 1):
            if remark.place.file == name and 0 < remark.place.line <= len(items):
                items[
                    remark.place.line - 1
                ] += (
                    f'<span class="remark" id="remark-{n}">{escape(remark.text)}</span>'
                )
        yield name, Markup("".join(items)), len(lines) - len(items), [n for n, _ in own]
