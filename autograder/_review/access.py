"""Who may use the app, and what a browser may do with its answers."""

from dataclasses import dataclass
from hmac import compare_digest
from urllib.parse import urlsplit

from flask import Request, abort

from autograder._pipeline.journal_file import Marker

LOOPBACK = ("127.0.0.1", "localhost", "::1")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self' 'unsafe-inline'; script-src 'self'; "
        "connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class AccessCheck:
    url: str  # that markers are given, with no path
    cookie: str  # its name: browsers share cookies between the ports of a host

    def link(self, marker: Marker) -> str:
        return f"{self.url}/join/{marker.secret}"

    def check_source(self, request: Request) -> None:
        """Refuse a name that was pointed at this machine, and another site's page."""
        host = request.headers.get("Host", "")
        # Any port, since a tunnel may have its own.
        name = host.removesuffix(f":{host.rpartition(':')[2]}").strip("[]").lower()
        if name not in (*LOOPBACK, urlsplit(self.url).hostname):
            abort(403, "This is not the address that grade review printed. See --url.")
        origin = request.headers.get("Origin")
        is_ours = origin in (f"http://{host}", self.url)
        is_embedded = (
            request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
            and request.headers.get("Sec-Fetch-Dest") != "document"
        )
        if is_embedded or not (is_ours or (not origin and request.method == "GET")):
            abort(403, "This request came from another site.")


def owner_of(secret: str, markers: list[Marker]) -> Marker:
    for marker in markers:
        if compare_digest(secret.encode(errors="replace"), marker.secret.encode()):
            return marker
    abort(
        403,
        "Open the link that the lead marker gave you. An old link may have been replaced.",
    )
