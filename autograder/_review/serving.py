"""Start the app on a port, and say how to reach it."""

import gc
import logging
import re
import socket
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from waitress import serve as serve_forever

from autograder._errors import UserError
from autograder._pipeline.fingerprints import digest
from autograder._pipeline.journal_file import login_name, marker_name
from autograder._review.access import AccessCheck
from autograder._review.app import create_app
from autograder._review.highlighting import coloured_lines
from autograder._review.session import Session
from autograder._review.visit import Site, compile_templates


def serve(
    results: Path,
    markers: Sequence[str],
    host: str,
    port: int,
    url: str | None,
    hide_names: bool,
    announce: Callable[[dict[str, str]], None],
) -> None:
    """`announce` gets each marker's link, the lead's first. Returns after Ctrl-C."""
    names = list(map(marker_name, markers))
    if url and not re.fullmatch(r"https?://[\w.:\[\]-]+/?", url):
        raise UserError("Write --url like https://marking.example.edu, with no path.")
    if not url and host in ("0.0.0.0", "::", ""):
        raise UserError("Also give --url, the address that markers will open.")
    session = Session(results)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Is grade review "
            "running already? If not, choose another --port."
        ) from None
    known = [marker.name for marker in session.file.markers()]
    for name in dict.fromkeys(names or known or [login_name()]):
        if name not in known:
            session.file.give_link(name)
    address = f"[{host}]" if ":" in host else host
    url = (url or f"http://{address}:{listener.getsockname()[1]}").rstrip("/").lower()
    access = AccessCheck(url, f"cardlab-{digest(str(session.store.folder))[:8]}")
    app = create_app(Site(session, access, hide_names))
    compile_templates()
    coloured_lines("pass")  # the lexer is built on first use
    gc.freeze()  # or each full collection would walk the whole class
    sys.setswitchinterval(0.001)  # so that sending a page need not wait for the next
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    announce({each.name: access.link(each) for each in session.file.markers()})
    serve_forever(
        app, sockets=[listener], threads=8, max_request_body_size=2**23, _quiet=True
    )
