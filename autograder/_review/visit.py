"""What every page needs: the session, the marker, and a way to answer."""

import re
from dataclasses import dataclass, field
from typing import NoReturn

from flask import abort, g, redirect, request
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug import Response

from autograder._errors import UserError
from autograder._feedback.render import TEMPLATES
from autograder._gradebook.hand_marks import item_keys
from autograder._gradebook.journal import Topic, class_key
from autograder._pipeline.journal_file import Marker
from autograder._review.access import AccessCheck
from autograder._review.session import Record, Session
from autograder._text import printable

_LONGEST = 4000
_HOTKEYS = "1234567890qwertyuio"
_TEMPLATES = TEMPLATES.overlay(
    loader=ChoiceLoader(
        [PackageLoader("autograder._review"), PackageLoader("autograder._feedback")]
    )
)


@dataclass(frozen=True)
class Site:
    session: Session
    access: AccessCheck
    always_hide_names: bool = False
    notices: dict[str, str] = field(default_factory=dict)  # for each marker's next page
    _hotkeys: dict[str, dict[str, str]] = field(default_factory=dict)  # by assignment

    def hotkeys(self, session: Session, assignment: str) -> dict[str, str]:
        """Return each rubric item's key. Once given, it stays while the app runs."""
        given = self._hotkeys.setdefault(assignment, {})
        written = item_keys(session.policy.written_rubrics.get(assignment, {}))
        edits = session.journal.history([class_key(assignment)])
        added = (edit.key for edit in edits if edit.topic is Topic.RUBRIC)
        for item in (*written, *added):
            given.setdefault(item, _HOTKEYS[len(given) : len(given) + 1])
        return given


@dataclass(frozen=True)
class Visit:
    site: Site
    marker: Marker
    markers: list[Marker]
    hide_names: bool

    @property
    def session(self) -> Session:
        return self.site.session

    @property
    def is_lead(self) -> bool:
        return self.marker == self.markers[0]

    def needs_lead(self) -> None:
        if not self.is_lead:
            abort(403, f"Only the lead marker, {self.markers[0].name}, can do that.")

    def record(self, id: str) -> Record:
        return self.session.by_id.get(id) or not_found()

    def name(self, record: Record) -> str:
        if self.hide_names:
            return f"Student {record.id[:6].upper()}"
        return record.entry.name or record.entry.student

    def page(self, template: str, **values: object) -> str:
        notice = self.site.notices.pop(self.marker.name, "")
        seen = self.session.journal.last
        return html(template, visit=self, notice=notice, seen=seen, **values)

    def done(self, url: str, notice: str = "") -> Response:
        self.site.notices[self.marker.name] = notice
        return redirect(url, 303)


def this_visit() -> Visit:
    visit: Visit = g.visit
    return visit


def compile_templates() -> None:
    """At the start, so that no marker's first page waits for it."""
    for name in _TEMPLATES.list_templates(["html"]):
        _TEMPLATES.get_template(name)


def html(template: str, **values: object) -> str:
    return printable(_TEMPLATES.get_template(template).render(values))


def not_found() -> NoReturn:
    abort(404, "There is no such page. The class may have been graded again.")


def typed(name: str, needed: str = "") -> str:
    """A field of the form. `needed` is what to say if it must not be empty."""
    text = re.sub(r"\r\n?", "\n", request.form.get(name, "")).strip()
    if len(text) > _LONGEST:
        raise UserError(f"That is over {_LONGEST:,} characters. Shorten it.")
    if needed and not text:
        raise UserError(needed)
    return text


def reason() -> str:
    return typed("why", "Give a reason. It goes in the history, for an appeal.")


def last_seen() -> int:
    """The latest edit that there was when the marker's page was made."""
    return request.form.get("seen", 0, int)
