"""Serve a file that a student handed in, so that it can never run as one of our pages."""

from contextlib import suppress
from io import BytesIO

from flask import Response, send_file

from autograder._text import printable

# By their first bytes, since the student chose the name.
_VIEWABLE = {
    b"%PDF-": "application/pdf",
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
}


def file_response(name: str, data: bytes) -> Response:
    kind = next((k for start, k in _VIEWABLE.items() if data.startswith(start)), "")
    with suppress(UnicodeError):
        if not kind and "\0" not in data.decode("utf-8"):
            kind = "text/plain"  # HTML and SVG too
    response = send_file(
        BytesIO(data),
        kind or "application/octet-stream",
        as_attachment=not kind,
        download_name=" ".join(printable(name).split()),
    )
    # A browser's PDF viewer may not start in a sandbox. It keeps its own scripts apart.
    sandbox = "" if kind == "application/pdf" else "sandbox; "
    response.headers["Content-Security-Policy"] = f"{sandbox}frame-ancestors 'none'"
    return response
