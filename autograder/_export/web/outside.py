"""The outside code that a site runs on: where it comes from, and what it must be."""

import base64
import hashlib
import re
import tomllib
from functools import cache
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from autograder._errors import UserError

CDN = "https://cdn.jsdelivr.net/npm/"
_PINS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_HASHES: dict[str, str] = _PINS["pyodide"] | _PINS["editor"]


def _package_of(path: str) -> str:
    """Return "@lezer/lr@1.4.14" for "@lezer/lr@1.4.14/dist/index.js"."""
    return re.sub(r"(?<=\d)/.*", "", path)


PACKAGES = tuple(dict.fromkeys(map(_package_of, _HASHES)))
PYODIDE = PACKAGES[0]


def import_map(cdn: str) -> dict[str, dict[str, str]]:
    """Return what tells a browser the address and the hash of each of the editor's modules."""
    editor = _PINS["editor"]
    return {
        "imports": {_package_of(p).rpartition("@")[0]: cdn + p for p in editor},
        "integrity": {cdn + path: digest for path, digest in editor.items()},
    }


def pyodide_hashes() -> list[tuple[str, str]]:
    """Return the name and the hash of each of Pyodide's files."""
    pins = _PINS["pyodide"].items()
    return [(path.removeprefix(f"{PYODIDE}/"), digest) for path, digest in pins]


@cache  # each variant's site needs the same files
def download(cdn: str) -> dict[str, bytes]:
    """Return every file that a site needs, with the licences, by its path on a CDN."""
    licences = [f"{PYODIDE}/package.json", *(f"{p}/LICENSE" for p in PACKAGES[1:])]
    files = {path: _fetch(cdn + path) for path in (*_HASHES, *licences)}
    for path, wanted in _HASHES.items():
        digest = base64.b64encode(hashlib.sha384(files[path]).digest()).decode()
        if f"sha384-{digest}" != wanted:
            raise UserError(
                f"{cdn}{path} is not the file that cardlab was tested with: its hash "
                "differs. Try from another network, or name a mirror with --cdn."
            )
    return files


def _fetch(address: str) -> bytes:
    try:
        with urlopen(address, timeout=30) as response:
            if response.headers.get_content_type() == "text/html":
                raise OSError("a web page came instead, as from a network's filter")
            return bytes(response.read())
    except (OSError, ValueError, HTTPException) as error:
        raise UserError(
            f"Cannot download {address}: {getattr(error, 'reason', error)}. Try from "
            "another network, or name a mirror with --cdn."
        ) from None
