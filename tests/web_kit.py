"""A student's page in headless Chromium, with its outside code served from localhost."""

import hashlib
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filelock import FileLock
from kit import ASSIGNMENTS, python, reference, write

from autograder._authoring.demo import unmarked
from autograder._course.mistakes import read_mistakes
from autograder._export.web.outside import PACKAGES

PATIENCE = 180_000  # ms: these tests say nothing about speed


def npm_packages():
    """A folder laid out as the CDN is. It is kept in the virtual environment."""
    if not (npm := shutil.which("npm")):
        pytest.skip("npm is not on PATH")
    key = hashlib.sha256(ascii(PACKAGES).encode()).hexdigest()[:8]
    folder = Path(sys.prefix, f"npm-{key}")
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "cdn").exists():
            options = "--no-save", "--ignore-scripts", "--no-audit", "--silent"
            install = [npm, "install", "--prefix", folder, *options, *PACKAGES]
            subprocess.run(install, check=True)
            for package in PACKAGES:
                installed = folder / "node_modules" / package.rpartition("@")[0]
                shutil.copytree(
                    installed, folder / "draft" / package, dirs_exist_ok=True
                )
            (folder / "draft").rename(folder / "cdn")
    return folder / "cdn"


class _FileHost(SimpleHTTPRequestHandler):
    """The plainest of hosts, which has never heard of .mjs or .wasm."""

    extensions_map = {".js": "text/javascript"} | dict.fromkeys(
        (".mjs", ".wasm"), "application/octet-stream"
    )

    def log_message(self, *_):
        pass


class _Cdn(_FileHost):
    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()


@contextmanager
def serving(folder, *, as_cdn=False):
    handler = partial(_Cdn if as_cdn else _FileHost, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    names = "chromium", "chromium-browser", "google-chrome", "chrome"
    if not (executable := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable)


class Student:
    """Does on the page only what a student can."""

    def __init__(self, context, address):
        self.page, self.errors = context.new_page(), []
        self.page.set_default_timeout(PATIENCE)
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.visit(address)

    def visit(self, address=None):
        """Go to an address, or load this one again."""
        self.page.goto(address or self.page.url)
        self.page.wait_for_selector(".cm-content")

    def settled(self):
        """The status line, once the page has nothing more to do."""
        self.page.wait_for_selector("body:not(.busy)")
        return self.page.inner_text("#status")

    def press(self, button):
        self.page.get_by_role("button", name=button, exact=True).click()
        return self.settled()

    def open(self, file):
        self.page.get_by_role("radio", name=file, exact=True).check()
        return self.page.get_by_role("textbox", name=file, exact=True)

    def write(self, files):
        """Paste over each file."""
        for file, text in files.items():
            editor = self.open(file)
            editor.press("ControlOrMeta+a")
            editor.evaluate(
                """(editor, text) => {
                  const clipboardData = new DataTransfer();
                  clipboardData.setData("text/plain", text);
                  editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
                }""",
                text,
            )

    def check(self):
        return score_in(self.press("Check"))

    def text_of(self, panel):
        return self.page.inner_text(f"#{panel}")

    @property
    def marked_line(self):
        return self.page.inner_text(".to-fix:visible").strip()

    def text_in(self, file):
        return self.open(file).inner_text()

    def download(self, folder):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name="Download hand-in").click()
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path


def solved(name, *edit):
    return {file: unmarked(text) for file, text in reference(name, *edit).items()}


def planted(name):
    """Each mistake's name, and the work with that mistake in it."""
    for mistake in read_mistakes(ASSIGNMENTS[name])[0]:
        yield mistake.name, solved(name) | {mistake.file: unmarked(mistake.source)}


def by_pytest(handout, files):
    """What a student's own pytest says, unwrapped."""
    run = python("-m", "pytest", "--disable-plugin-autoload", cwd=write(handout, files))
    return " ".join(run.stdout.split())


def score_in(text):
    found = re.search(r": ([\d.]+) of [\d.]+ so far", text)
    assert found, text
    return float(found[1])


def first_place(text):
    return re.findall(
        r"(?:Look at|Printed by|Look through all of \S+, from) (\S+\.py(?:, line \d+)?)",
        text,
    )[:1]
