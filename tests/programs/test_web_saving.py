"""The page keeps a student's work, and hands it over. Python never loads in these tests."""

import json
import shutil
from dataclasses import replace
from zipfile import ZipFile

import pytest
from kit import ASSIGNMENTS, ROOT, write
from web_kit import Student, chromium, npm_packages, serving

from autograder._course.starters import starter_files
from autograder._export.web.site import write_site

TWENTY_ONE = ASSIGNMENTS["twenty_one"]
STARTER = starter_files(TWENTY_ONE)
MINE = "# Zoë was here\n"


@pytest.fixture(scope="module")
def cdn():
    with serving(npm_packages(), as_cdn=True) as address:
        yield address


@pytest.fixture(scope="module")
def folder(tmp_path_factory, cdn):
    folder = tmp_path_factory.mktemp("host")
    write_site(TWENTY_ONE, folder / "lab", cdn, is_self_contained=False)
    for week in "wk1", "wk2", "wk3":
        shutil.copytree(folder / "lab", folder / week)
    return folder


@pytest.fixture(scope="module")
def host(folder):
    with serving(folder) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def context(browser):
    with browser.new_context() as context:
        context.route("**/pyodide@*/**", lambda route: route.abort())
        context.on("dialog", lambda dialog: dialog.accept())
        yield context


def handed_in(student, folder):
    with ZipFile(student.download(folder)) as bundle:
        return {name: bundle.read(name).decode() for name in bundle.namelist()}


def bring_back(student, label):
    student.press("Earlier versions")
    version = student.page.locator("#versions details", has_text=label).first
    if version.get_attribute("open") is None:
        version.locator("summary").click()
    version.get_by_role("button", name="Bring this back").click()


def test_the_hand_in_is_what_is_on_the_screen_while_python_stalls(
    context, host, tmp_path
):
    context.route("**/pyodide@*/**", lambda route: None)
    student = Student(context, f"{host}lab/")
    for text in MINE, "# and more\n":
        student.write({"card.py": text})
        assert handed_in(student, tmp_path) == STARTER | {"card.py": text}
    assert student.page.locator("body.busy").count() == 1


@pytest.mark.exhaustive
def test_earlier_versions_outlast_a_reload_until_the_work_is_removed(context, host):
    student = Student(context, f"{host}lab/")
    page = student.page
    student.write({"card.py": MINE})
    student.press("Start this file again")
    student.visit()
    assert MINE not in student.text_in("card.py")
    student.press("Undo")
    assert MINE in student.text_in("card.py")
    student.press("Start this file again")
    student.open("card.py").press("x")
    for number in range(8):  # none of these may push out what the button replaced
        student.write({"card.py": f"# draft {number}" * 20})
    student.visit()
    bring_back(student, "before you started it again")
    assert MINE in student.text_in("card.py")
    bring_back(student, "draft 6")
    assert "draft 6" in student.text_in("card.py")

    other = Student(context, f"{host}wk1/")
    assert "draft 6" in other.text_in("card.py")
    page.evaluate("localStorage['cardlab|1|blackjack|/b/|file|card.py'] = '# draft'")
    with other.page.expect_event("load"), page.expect_event("load"):
        page.get_by_role("button", name="Remove my work").click()
    for tab in student, other:
        tab.open("card.py").press("ControlOrMeta+z")
        assert "One playing card" in tab.text_in("card.py")
        assert "removed from this browser" in tab.text_of("warnings")
    stored = page.evaluate("JSON.stringify(localStorage)")
    assert "draft" not in stored and "Zoë" not in stored
    assert not student.errors


@pytest.mark.exhaustive
def test_a_new_address_shows_the_work_that_was_last_saved(context, host, tmp_path):
    student = Student(context, f"{host}wk1/")
    student.write({"card.py": "# week 1", "twenty_one.py": "# the game"})
    student.visit(f"{host}wk3/")  # an early look, with no typing
    student.visit(f"{host}wk2/")
    student.write({"card.py": "# week 2"})
    student.visit(f"{host}wk1/")
    assert student.text_in("card.py") == "# week 1"
    assert "You last worked at /wk2/" in student.text_of("warnings")
    student.visit(f"{host}wk3/")
    student.open("card.py")
    last = {"card.py": "# week 2", "twenty_one.py": "# the game"}
    assert handed_in(student, tmp_path) == last
    bring_back(student, "as saved at /wk1/")
    assert student.text_in("card.py") == "# week 1"


def test_work_that_the_second_release_saved_opens_whole(context, host, tmp_path):
    saved = json.loads((ROOT / "tests/saved_page/local_storage.json").read_bytes())
    student = Student(context, f"{host}lab/")
    student.page.evaluate("saved => { Object.assign(localStorage, saved) }", saved)
    card = saved["cardlab|1|twenty_one|/lab/|file|card.py"]
    work = STARTER | {"card.py": card, "helpers.py": "TEN = 10\n"}
    for address in "wk1", "lab":
        student.visit(f"{host}{address}/")
        student.open("helpers.py")
        assert handed_in(student, tmp_path) == work
    bring_back(student, "twenty_one.py")
    assert student.text_in("twenty_one.py").startswith("# given up")


@pytest.mark.exhaustive
def test_a_page_in_a_frame_warns(context, host, folder):
    write(folder, {"lms.html": '<iframe src="lab/" width="900" height="700"></iframe>'})
    page = context.new_page()
    page.goto(f"{host}lms.html")
    warning = page.frame_locator("iframe").locator("#warning-frame")
    assert "forget your work" in warning.inner_text()
    assert warning.get_by_role("link").get_attribute("href") == f"{host}lab/"


@pytest.mark.exhaustive
def test_a_changed_file_from_the_cdn_is_never_run(context, host, tmp_path):
    def changed(route):
        real = route.fetch()
        route.fulfill(response=real, body=real.body() + b"\nself.wasRun = true;")

    context.route("**/pyodide@*/**", lambda route: None)
    context.route("**/pyodide.mjs", changed)
    student = Student(context, f"{host}lab/")
    assert "pyodide.mjs did not come, or is not the file" in student.settled()
    student.write({"card.py": MINE})
    context.route("**/crelt@*/**", changed)
    student.page.reload()
    student.page.wait_for_selector("#status:has-text('editor could not be loaded')")
    assert student.page.evaluate("self.wasRun") is None
    assert handed_in(student, tmp_path) == STARTER | {"card.py": MINE}


@pytest.mark.exhaustive
def test_two_tabs_and_a_new_release(context, host, folder, cdn, tmp_path):
    first = Student(context, f"{host}lab/")
    first.write({"card.py": MINE})
    assert first.text_of("warnings") == ""
    second = Student(context, first.page.url)
    for tab in first, second:
        tab.page.wait_for_selector("#warnings:has-text('open in another tab')")
    second.open("card.py").press_sequentially("# from the second\n")
    first.page.wait_for_selector(".cm-line:has-text('# from the second')")
    second.page.goto("about:blank")
    first.page.wait_for_selector("#warnings p", state="detached")

    renewed = replace(TWENTY_ONE, folder=tmp_path / "assignments/twenty_one")
    shutil.copytree(TWENTY_ONE.folder, renewed.folder)
    shutil.copytree(TWENTY_ONE.solution, renewed.solution)
    for path in (renewed.solution / file for file in renewed.files):
        path.write_text(f"# Second edition\n{path.read_text('utf-8')}", "utf-8")
    write_site(renewed, folder / "lab-v2", cdn, is_self_contained=False)
    first.page.evaluate(  # as if they had added it before it was provided
        "localStorage['cardlab|1|twenty_one|/lab/|file|crand.py'] = '# mine'"
    )
    first.visit(f"{host}lab-v2/")
    assert MINE in first.text_in("card.py")
    assert "Second edition" in first.text_in("twenty_one.py")
    assert "starter of card.py has changed" in first.text_of("warnings")
    assert "# mine" not in first.text_in("crand.py")
    with first.page.expect_download() as download:
        first.page.locator("#warning-clash").get_by_role("link").click()
    assert download.value.path().read_text("utf-8") == "# mine"
    assert not first.errors


@pytest.mark.exhaustive
def test_earlier_versions_make_way_for_the_work_itself(context, host):
    student = Student(context, f"{host}lab/")
    student.write({"card.py": "# old\n" * 500})
    student.press("Start this file again")
    student.page.evaluate("""() => {
      for (let size = 2 ** 22, n = 0; size >= 1; n++)
        try { localStorage[n] = "x".repeat(size) } catch { size = Math.floor(size / 2) }
    }""")
    student.write({"card.py": MINE})
    student.visit()
    assert MINE in student.text_in("card.py")


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "browser_does",
    [
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })",
        "Storage.prototype.setItem = () => { throw new Error('full') }",
    ],
)
def test_a_browser_that_will_not_store_it(context, host, browser_does, tmp_path):
    context.add_init_script(browser_does)
    student = Student(context, f"{host}lab/")
    assert "not saving your work" in student.text_of("warnings")
    student.write({"card.py": MINE})
    assert handed_in(student, tmp_path) == STARTER | {"card.py": MINE}
