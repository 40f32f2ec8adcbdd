"""The Flask app: every request is checked for access, and they are served one at a time."""

from contextlib import ExitStack

from flask import Flask, g, redirect, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from autograder._errors import UserError
from autograder._review import (
    course_pages,
    difference_pages,
    mistake_pages,
    publish_pages,
    queue_pages,
    student_pages,
    team_pages,
    term_pages,
)
from autograder._review.access import HEADERS, owner_of
from autograder._review.queue_pages import Selection
from autograder._review.session import Conflict
from autograder._review.visit import Site, Visit, html, typed

_A_TERM = 120 * 24 * 3600
_PAGES = (
    course_pages,
    difference_pages,
    mistake_pages,
    publish_pages,
    queue_pages,
    student_pages,
    team_pages,
    term_pages,
)


def create_app(site: Site) -> Flask:
    app, access, session = Flask("autograder._review"), site.access, site.session
    app.config.update(MAX_CONTENT_LENGTH=2**22, MAX_FORM_MEMORY_SIZE=2**22)
    for each in _PAGES:
        app.register_blueprint(each.pages)
    hiding = f"{access.cookie}-hide"

    def with_cookie(response: Response, name: str, value: str) -> Response:
        is_https = access.url.startswith("https:")
        # Lax, so that a link in an e-mail works. Each POST's origin is checked.
        response.set_cookie(
            name, value, _A_TERM, secure=is_https, httponly=True, samesite="Lax"
        )
        return response

    @app.before_request
    def admit() -> None:
        access.check_source(request)
        markers = session.file.markers()
        secret = (request.view_args or {}).get("secret")
        marker = owner_of(secret or request.cookies.get(access.cookie, ""), markers)
        hide_names = site.always_hide_names or bool(request.cookies.get(hiding))
        g.visit, g.held = Visit(site, marker, markers, hide_names), ExitStack()
        if request.endpoint not in ("static", "publishing.publish"):
            g.held.enter_context(session.in_use())

    @app.teardown_request
    def release(error: BaseException | None) -> None:
        g.pop("held", ExitStack()).close()

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.get("/join/<secret>")
    def join(secret: str) -> Response:
        """Swap the link for a cookie, so that no address in use holds the secret."""
        name = g.visit.marker.name
        mine = name if any(record.marker == name for record in session.records) else ""
        start = Selection("to do", mine).query()
        return with_cookie(redirect(f"/{start}", 303), access.cookie, secret)

    @app.post("/names")
    def names() -> Response:
        return with_cookie(redirect("/", 303), hiding, "yes" if typed("hide") else "")

    @app.errorhandler(UserError)
    def refused(error: UserError) -> tuple[str, int]:
        status = 409 if isinstance(error, Conflict) else 400
        return html("refused.html", message=str(error)), status

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> tuple[str, int]:
        return html("refused.html", message=error.description), error.code or 500

    return app
