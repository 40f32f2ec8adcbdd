"""`grade review` as a real server: two markers in a browser, and a kill mid-edit."""

import csv
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from itertools import count
from threading import Event
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest
from kit import grade, python
from moodle_class import PDF, folder, serving, write_download
from web_kit import chromium

from autograder._pipeline.store import Store
from autograder._records import Result, Submission

# The same forms and links as the keys use, but without drawing fifty more pages.
MARK_THE_REST = """async () => {
  const read = async (answer) => new DOMParser().parseFromString(await (await answer).text(), "text/html");
  for (let url = location.href; url.includes("/student/"); ) {
    let page = await read(fetch(url));
    for (const key of "23") {
      const body = new URLSearchParams(new FormData(page.querySelector(`[data-key="${key}"]`).form));
      page = await read(fetch(url, { method: "POST", body }));
    }
    url = page.querySelector("[data-key=n]").getAttribute("href");
  }
}"""


@pytest.fixture
def browser():
    with chromium() as browser:
        yield browser


def saved(page):
    page.wait_for_selector("#status:text-is('Saved')")


def fill(page, form, **fields):
    for name, text in fields.items():
        page.fill(f"#{form} [name={name}]", text)
    page.click(f"#{form} button")


def press_through(page, keys):
    """The keys come faster than the server answers, and the last one moves on."""
    with page.expect_navigation():
        page.keyboard.type(keys)


@pytest.mark.exhaustive
def test_two_markers_take_a_moodle_class_from_download_to_upload(tmp_path, browser):
    everyone = write_download(tmp_path)
    run = grade("download.zip", "--gradebook", "worksheet.csv", cwd=tmp_path)
    assert "not marked by hand yet: 58" in run.stdout, run.stderr
    (tmp_path / "download.zip").unlink()
    options = "--marker", "Ann", "--marker", "Raj"
    with serving(tmp_path / "results", *options) as (server, links):
        ann, raj = pages = browser.new_page(), browser.new_page()
        faults, home = [], links["Ann"].partition("/join")[0]
        for page in pages:
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda r: r.url.startswith(home) or faults.append(r.url))

        def visit(page, name):
            page.goto(f"{home}/?search={name}")
            press_through(page, "n")

        ann.goto(links["Ann"])
        ann.click("text=Team")
        ann.click("text=Split evenly")
        saved(ann)

        raj.goto(links["Raj"])
        visit(raj, "Ada Quill")
        assert (
            raj.request.get(home + raj.get_attribute("#work a", "href")).body() == PDF
        )
        fill(raj, "first-mark", value="61.5", why="Marked from the PDF.")
        saved(raj)

        # Both open the late student. Raj's comment is saved, and he is told of Ann's change.
        visit(ann, "Bo Quill"), visit(raj, "Bo Quill")
        ann.click("text=Grant an extension")
        fill(ann, "extension", value="1", why="A doctor's note.")
        saved(ann)
        raj.click("#line-0-3", position={"x": 15, "y": 8})
        raj.keyboard.type("Good: <b>one</b> import.\n")
        assert "Ann changed this student" in raj.inner_text("#notice")
        assert "doctor's note" in raj.inner_text("#history")
        assert "<b>one</b>" in raj.inner_text("#line-0-3 .remark")

        # Whatever either does in between, every comment on the whole work is kept.
        visit(ann, "Eli Quill"), visit(raj, "Eli Quill")
        raj.fill("#comment textarea", "From Raj.")
        fill(ann, "comment", text="From Ann.")
        saved(ann)
        for label in ("Hide names", "Show names"):
            raj.click(f"text={label}")
        raj.wait_for_selector("text=Hide names")
        raj.click("#comment button")
        assert "From Ann." in raj.inner_text("#notice")
        ann.click("[data-reword]")
        ann.keyboard.type(" Again.")
        ann.keyboard.press("Control+Enter")
        ann.wait_for_selector("#notice")

        visit(ann, "Dee Quill")
        ann.click("#line-0-3", position={"x": 15, "y": 8})
        ann.click("[data-reuse]")
        saved(ann)

        ann.click("nav >> text=Mistakes")
        ann.click("td a")
        ann.fill("[name=text]", "A field needs self.")
        ann.keyboard.press("Enter")
        assert "Saved for 6 students" in ann.inner_text("#notice")

        for page, name in zip(pages, links, strict=True):
            page.goto(links[name])
            press_through(page, "n")
        for page in pages * 2:
            press_through(page, "23n")
        for page in pages:
            page.evaluate(MARK_THE_REST)
        ann.goto(f"{home}/?state=to+do")
        assert "Nobody is here" in ann.inner_text("main")

        ann.click("nav >> text=Rubric")
        fill(ann, r"twenty_one\/comments\/few", points="-1", why="Too harsh.")
        saved(ann)
        ann.click("nav >> text=Publish")
        ann.click("button.main")
        for link in ann.wait_for_selector("#uploads").query_selector_all("a"):
            with ann.expect_download() as download:
                link.click()
            download.value.save_as(tmp_path / "up" / download.value.suggested_filename)

        visit(raj, "Dee Quill")
        server.kill(), server.wait()
        raj.keyboard.press("1")
        raj.wait_for_selector("#status.failed")
        assert raj.locator("[aria-pressed=true]").count() == 2
    assert not faults

    with (tmp_path / "up/worksheet.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    marks = [row["Grade"] for row in rows]
    assert marks[:3] == ["61.5", "98", ""]
    assert {mark for n, mark in enumerate(marks) if n > 2 and n % 10 != 9} == {"109"}
    assert len(set(marks[9::10])) == 1 and float(marks[9]) < 109
    assert "From Ann. Again. From Raj." in rows[4]["Feedback comments"]
    assert "A field needs self." in rows[9]["Feedback comments"]
    with zipfile.ZipFile(tmp_path / "up/twenty_one-feedback-moodle.zip") as pages:
        names = [f"{folder(person)}/feedback.html" for person in everyone]
        assert set(pages.namelist()) == set(names) - {names[2]}
        assert b"Good: &lt;b&gt;one" in pages.read(names[3])


def test_a_kill_loses_nothing_that_was_shown_as_saved(tmp_path):
    store = Store(tmp_path)
    with store.locked():
        for name in "abcd":
            store.save(Result(Submission(name, "twenty_one"), "Twenty-One", 100), "")
    shown, enough = [], Event()

    def comment_until_killed(opener, home, url):
        page = opener.open(url).read().decode()
        with suppress(OSError, HTTPException):
            for n in count():
                form = dict(re.findall(r'name="(seen|work)" value="(.*?)"', page))
                form |= {"action": "comment", "text": f"Note {n} of {url[-12:]}."}
                request = Request(url, urlencode(form).encode(), {"Origin": home})
                page = opener.open(request).read().decode()
                shown.append((url[-12:], form["text"]))
                if len(shown) >= 20:
                    enough.set()

    def join(link):
        opener = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
        return opener, link.partition("/join")[0], opener.open(link).read().decode()

    with ThreadPoolExecutor(4) as pool, serving(tmp_path) as (_, links):
        opener, home, queue = join(*links.values())
        for path in re.findall(r"/student/\w+", queue):
            pool.submit(comment_until_killed, opener, home, home + path)
        assert enough.wait(120)
    with serving(tmp_path) as (_, again):
        (old,), (new,) = links.values(), again.values()
        assert old.partition("/join")[2] == new.partition("/join")[2]
        opener, home, _ = join(new)
        pages = {
            id: opener.open(f"{home}/student/{id}").read().decode()
            for id in dict(shown)
        }
    assert all(text in pages[id] for id, text in shown)


def test_grade_does_without_the_web_packages(tmp_path):
    (tmp_path / "class/ada").mkdir(parents=True)
    (tmp_path / "class/ada/essay.pdf").write_bytes(PDF)
    code = (
        "import sys; sys.modules.update(flask=None, waitress=None, werkzeug=None)\n"
        "from autograder.__main__ import main; main()"
    )
    out = tmp_path / "results"
    assert python("-c", code, tmp_path / "class", "--out", out).returncode == 0
    run = python("-c", code, "review", out)
    assert run.returncode == 2 and 'pip install ".[review]"' in run.stderr
