"""The HTML pages and the cleaned sources, as files and in a real browser."""

import re
import shutil
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest
from web_kit import chromium

from autograder._feedback.class_report import class_report
from autograder._feedback.report_row import report_row
from autograder._feedback.submission_page import submission_page
from autograder._pipeline.plan import Plan, SettingsFiles
from autograder._pipeline.publish import Scope, publish
from autograder._pipeline.store import Store
from autograder._records import (
    Clues,
    Code,
    Diff,
    Finding,
    Kind,
    Mark,
    Outcome,
    PartMark,
    Place,
    Result,
    Sign,
    Status,
    Submission,
)

ROOT = Path(__file__).parents[2]
PHONE = {"width": 360, "height": 740}
HOSTILE = "\"'></title></script><img src=x><b id=own>{{7*7}}\x1b\u202e\ud800" + "W" * 99
STALE = Finding(
    Kind.WRONG,
    "After remove_from_head empties the list, tail is stale.",
    "When the list becomes empty, head and tail are both None.",
    Place("linked_list.py", 2, "remove_from_head"),
)


def outcome(check, finding=None, **fields):
    score = 0 if finding else 50
    return Outcome(
        check, f"About {check}", "list", 50, score, finding=finding, **fields
    )


def result(student, *outcomes, **work):
    outcomes = outcomes or (outcome("first"), outcome("second"))
    files = {"linked_list.py": "class LinkedList:\n    def remove_from_head(self): 0\n"}
    part = PartMark("list", "LinkedList", sum(o.score for o in outcomes), 100)
    work = {"assignment": "blackjack", "files": files} | work
    return Result(Submission(student, **work), "Blackjack", 100, (part,), outcomes)


def published(folder, *results, reader="student", roster=None):
    store = Store(folder)
    flags = {"gradebook": roster and str(roster), "reveal": reader == "revealed"}
    plan = Plan(str(ROOT)).with_flags(["blackjack"], flags, SettingsFiles())
    with store.locked():
        for each in results:
            store.save(each, "")
        return publish(store, plan, Scope(["blackjack"])).warnings


def read(path):
    return path.read_text(encoding="utf-8")


def saying(text):
    """A finding with the text in every field that a page shows."""
    place = Place("linked_list.py", 1, text)
    diff = Diff((text, "a", text), (text, text, text), 1, 1)
    frames = (Place(text), place)
    return Finding(
        Kind.WRONG, text, text, place, (text,), text, text, diff, frames, text, text
    )


@pytest.mark.parametrize("reader", ["student", "revealed"])
def test_only_staff_see_the_secrets(tmp_path, reader):
    hidden = outcome("unseen", saying("HIDDEN"), hidden=True)
    retried = outcome("retried", STALE, second_try=saying("REFERENCE"))
    published(tmp_path, result("ada", hidden, retried, source="SOURCE"), reader=reader)
    secrets = re.compile("HIDDEN|REFERENCE|SOURCE")
    assert set(secrets.findall(read(tmp_path / "feedback/blackjack/ada.html"))) == (
        {"HIDDEN"} if reader == "revealed" else set()
    )
    assert len(set(secrets.findall(read(tmp_path / "staff/blackjack/ada.html")))) == 3


def test_staff_see_each_check_of_a_cause(tmp_path):
    other = replace(STALE, summary="The length is wrong too.")
    published(tmp_path, result("ada", outcome("first", STALE), outcome("len", other)))
    assert other.summary in read(tmp_path / "staff/blackjack/ada.html")
    assert other.summary not in read(tmp_path / "feedback/blackjack/ada.html")


def test_a_regrade_rewrites_only_what_changed_or_was_deleted(tmp_path):
    old = {"card.py": "old", "tools/gone.py": ""}
    published(tmp_path, result("ada", files=old), *map(result, ["bo", "cy", "di"]))
    assert (tmp_path / "sources/blackjack/ada/tools/gone.py").exists()
    untouched = tmp_path / "feedback/blackjack/bo.html"
    written = untouched.stat().st_mtime_ns
    (tmp_path / "staff/blackjack/cy.html").unlink()
    shutil.rmtree(tmp_path / "sources/blackjack/di")
    published(tmp_path, result("ada", files={"card.py": "né"}))
    sources = tmp_path / "sources/blackjack"
    assert {p.name: read(p) for p in (sources / "ada").iterdir()} == {"card.py": "né"}
    assert untouched.stat().st_mtime_ns == written
    assert (tmp_path / "staff/blackjack/cy.html").exists()
    assert (sources / "di/linked_list.py").exists()


def test_grading_without_reveal_hides_the_checks_again(tmp_path):
    work = result("ada", outcome("unseen", saying("HIDDEN"), hidden=True))
    published(tmp_path, work, reader="revealed")
    published(tmp_path)
    assert "HIDDEN" not in read(tmp_path / "feedback/blackjack/ada.html")


def test_work_that_is_recognised_later_leaves_nothing_behind(tmp_path):
    published(tmp_path, Result(Submission("ada", "", {"a.py": ""}, review=("What?",))))
    assert "No mark yet" in read(tmp_path / "feedback/unknown/ada.html")
    (tmp_path / "data/unknown/ada.json").unlink()
    published(tmp_path, result("ada"))
    assert not list(tmp_path.glob("*/unknown/*"))


def test_a_file_that_cannot_be_written_is_a_warning_until_it_can(tmp_path):
    work = result("ada", files={"x" * 300 + ".py": ""})
    for warnings in published(tmp_path, work, result("bo")), published(tmp_path):
        assert "sources/blackjack/ada is incomplete" in warnings[0]
    assert "sources/blackjack/ada is incomplete" in read(tmp_path / "report.html")
    assert (tmp_path / "sources/blackjack/bo/linked_list.py").exists()


def test_unfinished_work_is_one_mistake(tmp_path):
    stubs = [
        outcome(
            name, Finding(Kind.UNFINISHED, f"No {name}.", place=Place("a", 1, name))
        )
        for name in ("add", "remove")
    ]
    published(tmp_path, result("ada", *stubs), result("bo", stubs[1]))
    assert re.findall(r"\d students?:", read(tmp_path / "report.html")) == [
        "2 students:"
    ]


def test_an_endless_file_is_cut_short(tmp_path):
    published(tmp_path, result("ada", files={"card.py": "0\n" * 100_000}))
    page = read(tmp_path / "feedback/blackjack/ada.html")
    assert "Not shown: 97000 more lines" in page and len(page) < 50_000


def test_the_overview_keeps_little_of_a_result():
    rows = []
    tracemalloc.start()
    for n in range(200):
        finding = replace(STALE, summary=str(n) * 5000, picture=str(n) * 5000)
        rows.append(report_row(result(f"s{n}", outcome("first", finding)), f"b/s{n}"))
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 200 * 10_000 / 2


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A tab that fails the test on a script error, or on a request for anything."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.is_navigation_request() or faults.append(r.url))
    yield page
    page.close()
    assert not faults


def texts(page, selector):
    return [" ".join(t.split()) for t in page.locator(selector).all_text_contents()]


def column(page, number):
    return texts(page, f"#students td:nth-child({number})")


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_from_a_real_run_to_the_marked_line(tmp_path, page):
    work = tmp_path / "class" / "ada"
    shutil.copytree(ROOT / "tests/correct/twenty_one/beginner", work)
    game = work / "twenty_one.py"
    game.write_text(read(game).replace("Congratulations", "Bravo"), "utf-8")
    command = ["autograder", work.parent, "--out", tmp_path / "out", "--jobs", "1"]
    subprocess.run([sys.executable, "-m", *command], cwd=ROOT, check=True)
    page.goto((tmp_path / "out/report.html").as_uri())
    page.click("#students a")
    page.click("text=What the student sees")
    assert page.url.endswith("feedback/twenty_one/ada.html")
    assert texts(page, "#problem-1 mark") == ["Congratulations", "Bravo"]
    page.click("#problem-1 >> text=See it in its file")
    assert "Bravo" in page.inner_text("li.here:has(:target)")
    assert fits_a_phone(page)


def test_the_mark_is_explained(page):
    work = result("ada", outcome("first", STALE), outcome("second"), notes=("Renamed",))
    work = replace(work, parts=(replace(work.parts[0], note="Charged once."),))
    mark = Mark("ada", "blackjack", Status.REVIEW, 100, 50, 10, 2.5, 42.5)
    mark = replace(mark, lateness="1 day late.", comment="See me.")
    page.set_content(submission_page(work, mark, "student", "blackjack/ada"))
    assert texts(page, ".score")[0].startswith("42.5 of 100 (provisional")
    assert texts(page, ".sum .figure") == ["50", "−10", "+2.5"]
    assert texts(page, "#parts td") == ["LinkedList Charged once.", "", "50 of 100"]
    assert texts(page, "details td.tight") == ["✗ Failed", "✓ Passed"]
    for words in ("1 day late.", "See me.", "Renamed", "Fix this first", STALE.rule):
        assert words in page.inner_text("body")


def test_transcripts_line_up_at_the_difference(tmp_path, page):
    diff = Diff(("a", "b", "Total: 21", "c"), ("b",), 2, 1)
    published(tmp_path, result("ada", outcome("game", replace(STALE, diff=diff))))
    page.goto((tmp_path / "feedback/blackjack/ada.html").as_uri())
    assert texts(page, ".diff td:first-child") == ["a", "b", "Total: 21", "c"]
    assert texts(page, ".diff td:last-child") == ["", "b", "(nothing)", ""]


@pytest.mark.parametrize(
    "name", ["report", "staff/blackjack/a", "feedback/blackjack/a"]
)
def test_hostile_text_stays_text(tmp_path, page, name):
    work = result(
        "a",
        outcome("first", saying(HOSTILE)),
        outcome("second", saying(HOSTILE)),
        files={"linked_list.py": f"{HOSTILE}\n{HOSTILE}"},
        name=HOSTILE,
        ids={"id": HOSTILE},
        source=HOSTILE,
        notes=(HOSTILE,),
        review=(HOSTILE,),
    )
    published(tmp_path, replace(work, trouble=HOSTILE))
    page.goto((tmp_path / f"{name}.html").as_uri())
    assert page.locator("img, #own").count() == 0
    assert r"<b id=own>{{7*7}}\x1b\u202e\ud800" in page.inner_text("body")
    assert not re.search("[\x1b\u202e]", page.content())
    assert fits_a_phone(page)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    roster = folder / "roster.csv"
    roster.write_text("student\nada\nbo #1%\ncy\ndi\ned\n../absent\n")
    moved = replace(STALE, place=replace(STALE.place, line=1))
    crash = Finding(
        Kind.ERROR, "NameError: x", code=Code.EXCEPTION, exception="NameError"
    )
    published(
        folder,
        result("ada", outcome("first", STALE), outcome("second")),
        result("bo #1%", outcome("first", moved), outcome("second", crash)),
        result("cy", name="Zoë Çelik", ids={"username": "cy", "id": "004217"}),
        result("di", review=("Two copies differ.",)),
        result("ed", outcome("first", replace(STALE, summary="So is head."))),
        roster=roster,
    )
    return (folder / "report.html").as_uri()


def test_the_report_sums_up_the_class(page, report):
    page.goto(report)
    review, missing = texts(page, "#attention .mistake")
    assert review == "di Needs review, blackjack: Two copies differ."
    assert missing == "../absent Missing, blackjack: Nothing was handed in."
    assert texts(page, "#attention a") == ["di"]
    assert texts(page, ".spread b") == list("2000010001")
    assert texts(page, ".rates .figure") == ["40%", "75%"]
    stale, crash = texts(page, "details.mistake summary")
    assert stale.startswith(f"3 students: A rule is broken: {STALE.rule}")
    assert crash.startswith("1 student: NameError: x")
    page.click("text=3 students")
    assert texts(page, "details[open] a") == ["ada", "bo #1%", "ed"]
    page.click("details[open] >> text=bo #1%")
    assert page.title() == "Staff only: Blackjack: bo #1%"


def test_sorting_is_by_number_with_blanks_last(page, report):
    page.goto(report)
    page.click("button:text-is('Mark')")
    assert column(page, 6) == ["0", "0", "50", "100", "100", ""]
    page.keyboard.press("Enter")
    assert column(page, 6) == ["100", "100", "50", "0", "0", ""]
    page.click("button:text-is('Student')")
    assert column(page, 1)[1:] == ["ada", "bo #1%", "di", "ed", "Zoë Çelik cy"]


def test_search(page, report):
    page.goto(report)
    for words, found in {
        "CELIK zoe": ["Zoë Çelik cy"],
        "004217": ["Zoë Çelik cy"],
        "stale": ["ada", "bo #1%"],
        "needs review": ["di"],
        "çelik, Zoe": ["Zoë Çelik cy"],
        "NameError blackjack": ["bo #1%"],  # not that student's first problem
        "bo 1": ["bo #1%"],
        "100": [],  # a mark is not an id
        "(.*": [],
    }.items():
        page.fill("#search", words)
        assert column(page, 1) == found
        assert page.inner_text("#count") == f"{len(found)} of 6"


def test_back_finds_the_table_as_it_was(page, report):
    page.goto(report)
    page.fill("#search", "stale")
    page.dblclick("button:text-is('Student')")
    page.click("#students a")
    page.go_back()
    assert column(page, 1) == ["bo #1%", "ada"]
    assert page.input_value("#search") == "stale"


def test_a_parts_checks_agree_with_its_mark(page):
    slip = Finding(Kind.LAYOUT, "Capitals differ.")
    work = result("ada", replace(outcome("a", slip), score=47), outcome("b"))
    mark = Mark("ada", "blackjack", Status.GRADED, 100, 97, score=97)
    page.set_content(submission_page(work, mark, "student", "blackjack/ada"))
    assert texts(page, "summary")[-1].startswith(
        "LinkedList: 97 of 100 marks (2 of 2 checks passed, 1 of them with a slip"
    )


def test_what_needs_a_look_is_listed_by_its_first_cause(tmp_path, page):
    hang = Finding(Kind.LIMIT, "Your code hangs.", place=Place("deck.py", 9))
    stub = Finding(Kind.UNFINISHED, "add is not written yet.")
    pdf = Submission(
        "pdf", "blackjack", review=("A PDF.",), data={"My work.PDF": b"%PDF"}
    )
    published(
        tmp_path,
        result("hidden", outcome("first"), outcome("unseen", hang, hidden=True)),
        replace(
            result("stale", outcome("a", STALE), outcome("b", hang)), trouble="deck.py"
        ),
        result("starter", outcome("first", stub)),
        Result(pdf, "Blackjack", 100),
    )
    page.goto((tmp_path / "report.html").as_uri())
    pdf, hidden, stale, starter = texts(page, "#attention .mistake")
    assert "The code hangs" in hidden and "not written yet" in starter
    assert STALE.summary in stale and "deck.py" not in stale
    link = page.get_attribute("#attention a:text('My work.PDF')", "href")
    assert (tmp_path / link).read_bytes() == b"%PDF"


def test_a_group_is_headed_by_what_it_shares(tmp_path, page):
    def error(name, function):
        place, hint = Place("card.py", 1, function), "Did you mean self.face?"
        found = Finding(Kind.ERROR, f"{name}: face", hint, place, exception=name)
        found = replace(found, clues=Clues(Sign.LACKS_SELF))
        return outcome(function, found)

    def stub(name):
        return outcome(name, Finding(Kind.UNFINISHED, f"{name} is not written yet."))

    published(
        tmp_path,
        result("ada", error("NameError", "get"), error("AttributeError", "show")),
        result("bo", stub("__len__")),
        result("cy", stub("add")),
    )
    page.goto((tmp_path / "report.html").as_uri())
    unfinished, no_self = texts(page, "details.mistake summary")
    assert unfinished == "2 students: Unfinished work"
    assert no_self.startswith("1 student: NameError")


def test_an_empty_class_has_a_report(tmp_path, page):
    published(tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    assert page.inner_text("#count") == "0 of 0"


@pytest.mark.exhaustive
def test_five_thousand_students(tmp_path, page):
    students, work = [], result("s", outcome("first", STALE))
    for n in range(5000):
        mark = Mark(f"s{n}", "blackjack", Status.GRADED, 100, score=n / 100)
        students.append((mark, report_row(work, f"blackjack/s{n}")))
    (tmp_path / "report.html").write_text(class_report(students, []), "utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    assert len(column(page, 1)) == 200
    page.dblclick("button:text-is('Mark')")
    assert column(page, 1)[:2] == ["s4999", "s4998"]
    page.fill("#search", "s2500")
    assert column(page, 6) == ["25"]
    page.fill("#search", "")
    page.click("#all")
    assert page.locator("#students tbody tr").count() == 5000
