"""`grade review` without a browser or a socket. Marking itself is stood in for."""

import csv
import io
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from html import unescape
from pathlib import Path

import lms_gradebooks as lms
import pytest
from kit import ROOT
from lms_downloads import write
from moodle_class import LATE, PDF, SETTINGS, folder, people

from autograder._course.discovery import load_assignments
from autograder._errors import UserError
from autograder._export.handout import handout_files
from autograder._files import as_bytes
from autograder._gradebook import Settings, load_settings
from autograder._pipeline import amend, marking
from autograder._pipeline.journal_file import JournalFile
from autograder._pipeline.run import RunRequest, grade
from autograder._records import Finding, Kind, Outcome, PartMark, Place, Result
from autograder._review.access import AccessCheck
from autograder._review.app import create_app
from autograder._review.session import Session
from autograder._review.visit import Site

URL, OUT = "http://localhost:8765", Path("results")
ADA, BO, CY, DEE, ELI = people(5)
CLASS = [ADA, replace(BO, submitted=LATE), CY, DEE, ELI]
RIGHT = "class Card:\n    face = 1\n"
WRONG = "class Card:\n    face = 0\n"
HOSTILE = "</textarea>\"'><script>alert(1)</script>{{7*7}}"


def stand_in(assignment, submissions, *_):
    for work in submissions:
        is_wrong = "face = 0" in work.files["card.py"]
        finding = Finding(Kind.WRONG, "The face is 0.", place=Place("card.py", 2))
        outcomes = (
            Outcome("rest", "The rest", "card", 80, 80),
            (
                Outcome("face", "The face", "card", 20, 0, finding=finding)
                if is_wrong
                else Outcome("face", "The face", "card", 20, 20)
            ),
        )
        part = PartMark("card", "Card", sum(o.score for o in outcomes), 100)
        yield Result(work, "Twenty-One", 100, (part,), outcomes)


def run(gradebook="sheet.csv", assignment="twenty_one", path="in"):
    settings = load_settings(Path("grading.toml"))
    request = RunRequest(Path(path), OUT, ROOT, settings, assignment)
    return grade(replace(request, gradebook=gradebook and Path(gradebook))).published


class Browser:
    """It sends only what the page that it last opened has in its forms."""

    def __init__(self, app, site, name):
        self.session, self.client = site.session, app.test_client()
        self.session.file.give_link(name)
        (self.marker,) = [m for m in self.session.file.markers() if m.name == name]
        self.open(f"/join/{self.marker.secret}")

    def _show(self, answer):
        self.status, self.html = answer.status_code, answer.text
        self.text = " ".join(unescape(re.sub("<[^>]*>", " ", self.html)).split())
        if self.status == 200:
            self.path = answer.request.full_path
            self.fields = dict(
                re.findall(r'name="(seen|work)" value="(.*?)"', self.html)
            )
        return self

    def open(self, path):
        return self._show(self.client.get(path, base_url=URL, follow_redirects=True))

    def record(self, name):
        with self.session.in_use():
            return next(
                s
                for s in self.session.records
                if name in (s.entry.name or s.entry.student)
            )

    def student(self, name):
        return self.open(f"/student/{self.record(name).id}")

    def send(self, action="", path=None, **fields):
        return self._show(
            self.client.post(
                path or self.path,
                base_url=URL,
                data=self.fields | {"action": action} | fields,
                headers={"Origin": URL},
                follow_redirects=True,
            )
        )

    def rubric(self, *keys):
        for key in keys or ("comments/clear", "design/good"):
            assert self.send("item", key=key, on="yes").status == 200
        return self

    def undo(self):
        return self.send("undo", batch=re.search(r'"(\d+)" data-key="z"', self.html)[1])

    def mark(self, name):
        mark = self.record(name).mark
        return mark.status.value, mark.score

    def queue(self, query=""):
        return re.findall(r'class="who"><a [^>]*>(\w+)', self.open(f"/?{query}").html)


def team(**options):
    site = Site(Session(OUT), AccessCheck(URL, "cardlab"), **options)
    app = create_app(site)
    app.testing = True
    return Browser(app, site, "Ann"), Browser(app, site, "Raj")


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.setattr(marking, "mark_all", stand_in)
    monkeypatch.chdir(tmp_path)
    write(
        tmp_path, {"grading.toml": SETTINGS, "sheet.csv": lms.moodle(CLASS, points=110)}
    )


@pytest.fixture
def markers():
    files = {
        f"{folder(ADA)}/card.py": f"# Quill, Ada (user0@example.edu)\n{RIGHT}# {HOSTILE}",
        f"{folder(BO)}/card.py": WRONG,
        f"{folder(CY)}/card.py": WRONG,
        f"{folder(DEE)}/essay.pdf": PDF,
        f"{folder(DEE)}/page.html": HOSTILE,
    }
    write(Path("in"), files)
    run()
    return team()


def uploaded():
    text = (OUT / "upload/sheet.csv").read_text("utf-8-sig")
    return {
        row["Full name"].split()[0]: row for row in csv.DictReader(io.StringIO(text))
    }


def test_only_marked_students_go_back_with_their_items_and_comments(markers):
    ann, _ = markers
    assert ann.queue("state=unmarked") == ["Ada", "Bo", "Cy"]
    assert (ann.queue("state=held"), ann.queue("state=missing")) == (["Dee"], ["Eli"])
    ann.student("Bo").rubric("comments/few")
    ann.student("Cy").rubric("comments/few", "design/long", "design/good")
    ann.send("line", file=0, line=2, text=HOSTILE).send("comment", text="Nearly.")
    assert "<script>alert" not in ann.html
    assert HOSTILE in unescape(ann.student("Ada").html.partition('id="bank"')[2])
    assert ann.open("/upload/0").status == 409
    assert "Put 1 mark" in ann.open("/publish").send().text
    assert [row["Grade"] for row in uploaded().values()] == ["", "", "88", "", ""]
    assert "Comments: 4 of 6. Some functions" in uploaded()["Cy"]["Feedback comments"]
    with zipfile.ZipFile(
        io.BytesIO(ann.client.get("/upload/1", base_url=URL).data)
    ) as z:
        assert z.namelist() == [f"{folder(CY)}/feedback.html"]
        page = z.read(z.namelist()[0]).decode()
    assert "does too much" in page and "Nearly." in page and "<script>" not in page
    assert re.search(r"face = 0.*?class=\"remark\"[^>]*>&lt;/textarea", page)
    assert "card.py, line 2" in (
        OUT / "feedback/twenty_one/Cy_Quill_5502.txt"
    ).read_text("utf-8")


def test_each_change_needs_its_reason_is_on_record_and_can_be_undone(markers):
    ann, _ = markers
    scores = [ann.student("Bo").rubric().mark("Bo")[1]]
    for action, value in [
        ("extension", 1),
        ("check", 15),
        ("adjustment", "-4,5"),
        ("mark", 50),
    ]:
        assert "Give a reason" in ann.send(action, key="face", value=value).text
        ann.send(action, key="face", value=value, why=f"Because of {action}.")
        assert f"Because of {action}. Change" in ann.text
        scores.append(ann.mark("Bo")[1])
    assert scores == [68, 79, 94, 89.5, 50]
    assert "Because" not in ann.open(f"/student/{ann.record('Bo').id}/feedback").text
    ann.student("Bo")
    assert [ann.undo().mark("Bo")[1] for _ in range(4)] == scores[-2::-1]
    assert (
        "Set the final mark to 50" in ann.text and "by Ann" in ann.open("/history").text
    )


def test_bad_values_are_refused_and_change_nothing(markers):
    ann, _ = markers
    ann.student("Bo")
    for action, value, words in [
        ("mark", "111", "out of 110"),
        ("mark", "nan", "not a number"),
        ("check", "21", "out of 20"),
        ("extension", "3/5/2026", "5 March 2026 or 3 May"),
        ("extension", "1 Jan 2026", "before the deadline"),
        ("submitted", "x" * 5000, "Shorten it"),
        ("line", "", "no line 99"),
        ("item", "", "no longer there"),
    ]:
        ann.send(action, key="face", value=value, why="Why", file=0, line=99, text="A")
        assert ann.status in (400, 409) and words in ann.text
    assert not ann.session.file.read().edits


def test_two_edits_to_one_student_never_overwrite_silently(markers):
    ann, raj = markers
    ann.student("Cy"), raj.student("Cy")
    ann.send("mark", value=70, why="Mine")
    raj.send("mark", value=60, why="No, mine")
    assert raj.status == 409 and "Ann changed this student" in raj.text
    assert raj.mark("Cy") == ("graded", 70)
    raj.student("Cy").send("mark", value=60, why="We agreed")
    assert ann.student("Cy").send("undo", batch=1).status == 409
    assert ann.mark("Cy") == ("graded", 60)


def test_one_action_for_a_mistake_and_one_change_for_an_item(markers):
    ann, raj = markers
    path = re.search(r"/mistakes/\w+", ann.open("/mistakes").html)[0]
    both = re.findall(r'name="student" value="(.*?)"', ann.open(path).html)
    ann.send("item", student=both, key="comments/few", on="yes")
    ann.send("comment", student=both, text="Start at 1.")
    assert str(ann.record("Cy").mark.line_comments[0].place) == "card.py, line 2"
    raj.student("Cy").send("check", key="face", value=5, why="Half right")
    assert "for Cy Quill" in ann.send("checks", student=both, why="Unfair").text
    ann.open(path).send("checks", student=both, why="Unfair")
    assert [ann.mark(name)[1] for name in ("Ada", "Bo", "Cy")] == [100, 82, 104]
    item = {
        "assignment": "twenty_one",
        "part": "comments",
        "item": "few",
        "why": "Mild",
    }
    raj.open("/rubric")
    ann.open("/rubric").send(**item, points=-1, comment="Few docstrings.")
    assert raj.send(**item, points=-3, comment="Few.").status == 409
    assert [ann.mark(name)[1] for name in ("Bo", "Cy")] == [83, 105]
    for batch in re.findall(r'name="batch" value="(\d+)"', ann.open("/history").html)[
        :2
    ]:
        ann.send(batch=batch)
    assert [ann.mark(name)[1] for name in ("Bo", "Cy")] == [62, 89]


def test_a_regrade_keeps_decisions_and_holds_changed_work(markers):
    ann, raj = markers
    for name in ("Ada", "Bo", "Cy"):
        ann.student(name).rubric()
    ann.student("Eli").send("extension", value=2, why="Ill")
    raj.student("Cy")
    write(Path("in"), {f"{folder(p)}/card.py": RIGHT for p in (BO, CY, ELI)})
    write(
        Path(),
        {
            "sheet.csv": lms.moodle(
                [*CLASS[:4], replace(ELI, submitted=LATE)], points=110
            )
        },
    )
    run()
    assert "work changed" in raj.send("mark", value=1, why="Stale").text
    assert ann.mark("Ada") == ("graded", 110) and ann.record("Eli").mark.penalty == 0
    assert (
        ann.queue("state=held") == ["Bo", "Cy", "Dee"] and not uploaded()["Cy"]["Grade"]
    )
    assert ann.student("Cy").send("keep").mark("Cy") == ("graded", 110)
    amend.confirm(OUT, ["Bo_Quill_5501"], None)
    assert ann.mark("Bo") == ("graded", 88) and uploaded()["Bo"]["Grade"] == "88"
    assert "Kept for the changed work" in ann.student("Bo").text


def test_adjustments_csv_works_beside_it(markers):
    ann, _ = markers
    ann.student("Cy").rubric().send("adjustment", value=3, why="Neat")
    write(
        OUT, {"adjustments.csv": "student,adjustment,mark\nCy Quill,-4,\nDee Quill,,60"}
    )
    assert (ann.mark("Cy"), ann.mark("Dee")) == (("graded", 89), ("graded", 60))
    assert "disagree" in ann.student("Dee").send("mark", value=70, why="Read it").text
    ann.undo()
    write(Path("in"), {f"{folder(DEE)}/essay.pdf": PDF + b"2"})
    run()
    assert ann.mark("Dee") == ("needs review", None)
    assert ann.student("Dee").send("keep").mark("Dee") == ("graded", 60)
    write(OUT, {"adjustments.csv": "student,mark\nCy Quill,lots"})
    assert "cell B2" in ann.open("/").text
    write(OUT, {"adjustments.csv": ""})
    assert ann.mark("Cy") == ("graded", 93)


def test_an_item_that_leaves_the_rubric_holds_those_who_had_it(markers):
    ann, _ = markers
    ann.student("Ada").rubric()
    write(Path(), {"grading.toml": SETTINGS.replace("items.good", "items.fine")})
    assert (
        "no longer has the item “Short functions with one job each.” (+4)"
        in ann.student("Ada").text
    )
    ann.send("remove", edit=re.search(r'name="edit" value="(\d+)"', ann.html)[1])
    assert ann.rubric("design/fine").mark("Ada") == ("graded", 110)


def test_choosing_an_attempt_needs_no_download():
    start = "70311-88204 - Ada Quill - Mar"
    files = {
        f"{start} 2, 2026 905 PM/card.py": WRONG,
        f"{start} 6, 2026 905 PM/card.py": RIGHT,
    }
    write(Path("in"), files)
    run(None)
    Path("in").rename("gone")
    ann, _ = team()
    assert ann.student("Ada").rubric().mark("Ada") == ("needs review", 66)
    early, _ = re.findall(r'name="value" value="(.*?)">Choose', ann.html)
    assert ann.send("attempt", value=early).send("keep").mark("Ada") == ("graded", 90)
    ann.open("/publish").send()
    with zipfile.ZipFile(OUT / "upload/twenty_one-feedback-brightspace.zip") as pages:
        assert pages.namelist() == [f"{start} 2, 2026 905 PM/feedback.html"]
    assert (OUT / "sources/twenty_one/Ada_Quill_70311/card.py").read_text(
        "utf-8"
    ) == WRONG
    write(Path("gone"), {f"{start} 7, 2026 905 PM/card.py": RIGHT + "\n"})
    run(None, path="gone")
    assert "Decided about earlier work" in ann.student("Ada").text


def test_matching_a_stranger_and_a_group():
    files = {"who/card.py": RIGHT, "pair/card.py": WRONG, "user3/a.pdf": PDF}
    write(Path("in"), files)
    write(Path(), {"sheet.csv": lms.canvas(CLASS)})
    run()
    ann, raj = team()
    assert ann.queue("state=unmatched") == ["pair", "who"]
    raj.student("pair")
    ann.student("who").rubric().send("match", value="user0")
    assert raj.send("match", value=["user0", "user1"]).status == 409
    raj.send("match", value=["user1", "user2"]).rubric()
    raj.student("Cy").send("adjustment", value=-35, why="Absent")
    assert len(ann.queue("state=missing")) == 1 and "Quill, Eli" in ann.text
    ann.open("/publish").send()
    marks = lms.marks_in((OUT / "upload/sheet.csv").read_bytes(), CLASS)
    assert list(marks.values()) == ["20", "16.36", "10", "", ""]
    assert "Mark: 55 of 110" in (OUT / "feedback/twenty_one/user2.txt").read_text(
        "utf-8"
    )


def test_work_under_another_students_name_shares_no_decisions_with_them():
    write(Path("in"), {"user0/card.py": WRONG, "real/card.py": RIGHT})
    write(Path(), {"sheet.csv": lms.canvas(CLASS)})
    run()
    ann, _ = team()
    ann.student("Ada").send("match", value="user1").send("comment", text="For Bo")
    ann.student("real").send("match", value="user0")
    assert [ann.record(name).mark.comment for name in ("Ada", "Bo")] == ["", "For Bo"]


def test_unrecognised_work_is_given_its_assignment():
    write(Path("in"), {"ada/a.pdf": PDF, "bo/b.pdf": PDF})
    run(None, None)
    ann, _ = team()
    assert "which assignment" in ann.student("ada").send("mark", value=0, why="A").text
    ann.send("assignment", value="twenty_one").send("mark", value=61.5, why="Read it")
    marks = amend.republish(OUT).marks
    assert [(m.assignment, m.score) for m in marks] == [
        ("twenty_one", 61.5),
        ("", None),
    ]


def test_each_assignment_keeps_its_worksheet_for_free_late_days(markers):
    toml = SETTINGS.replace("= 10\n", "= 10\nfree_days = 3\n")
    toml = toml.replace(
        "= 2026-03-02", "= { twenty_one = 2026-03-02, blackjack = 2026-04-02 }"
    )
    later = replace(BO, number=9001, submitted="Saturday, 4 April 2026, 9:00 AM")
    files = {"card.py": RIGHT, "linked_list.py": "class LinkedList: 0"}
    write(Path("in2") / folder(later), files)
    write(Path(), {"grading.toml": toml, "sheet2.csv": lms.moodle([later])})
    run()
    marks = run("sheet2.csv", "blackjack", "in2").marks
    penalties = {m.assignment: m.penalty for m in marks if m.name == "Bo Quill"}
    assert penalties == {"twenty_one": 0, "blackjack": 10}


def test_the_lead_splits_the_class_and_replaces_a_link():
    write(Path("in"), {f"{name}/card.py": RIGHT for name in "abcde"})
    write(Path(), {"sheet.csv": "student,section\na,Mon\nb,Tue\nc,Mon\nd,Mon\ne,Wed"})
    run()
    ann, raj = team()
    split = {"path": "/team/split", "marker": ["Ann", "Raj"]}
    assert raj.send(**split).status == raj.send(path="/publish").status == 403
    assert ann.marker.secret not in raj.open("/team").html
    ann.send(**split, how="even")
    assert [len(ann.queue(f"marker={name}")) for name in ("Ann", "Raj")] == [3, 2]
    ann.send(**split, how="section")
    assert ann.queue("marker=Ann") == ann.queue("section=Mon") == list("acd")
    ann.send(path="/team/link", name="Raj", replace="yes")
    assert raj.open("/").status == 403
    assert ann.send(path="/team/link", name="Ann", replace="yes").status == 200


def test_hidden_names_are_on_no_page(markers):
    ann, raj = markers
    ann.student("Ada").send("adjustment", value=1, why="Ada Quill asked")
    ann.send(path="/names", hide="yes")
    paths = ["/", "/?search=ada", "/history", "/publish", "/team", "/mistakes", "/term"]
    paths.append(re.search(r"/mistakes/\w+", ann.open("/mistakes").html)[0])
    paths += [f"/student/{record.id}" for record in ann.session.records]
    for path in [*paths, f"/student/{ann.record('Ada').id}/feedback"]:
        assert ann.open(path).status == 200
        assert not re.search("Quill|user0|_550", ann.html), path
    assert ann.queue("search=ada&state=done&marker=Raj") == ["Student"]  # for an appeal
    assert ann.record("Ada").id in ann.html
    assert raj.send(path="/names", hide="yes").queue("search=ada") == []


def test_requests_without_the_secret_or_from_elsewhere_are_refused(markers):
    ann, _ = markers
    stranger = ann.client.application.test_client()
    for path in ("/", "/join/guess", "/static/review.js", "/upload/0", "/nowhere"):
        assert stranger.get(path, base_url=URL).status_code == 403
    link = f"/join/{ann.marker.secret}"
    assert stranger.get(link, base_url="http://other.test:8765").status_code == 403
    form = ann.student("Ada").fields | {"action": "comment", "text": "Hello"}
    for origin in ({}, {"Origin": "null"}, {"Origin": "http://localhost:9000"}):
        answer = ann.client.post(ann.path, base_url=URL, data=form, headers=origin)
        assert answer.status_code == 403
    framed = {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}
    assert ann.client.get("/", base_url=URL, headers=framed).status_code == 403
    assert not ann.session.file.read().edits


def test_a_handed_in_file_is_never_a_page(markers):
    ann, _ = markers
    assert "<script>alert" not in ann.student("Ada").html and "alert" in ann.text
    paths = re.findall(r"/student/\w+/file/\d+", ann.student("Dee").html)
    pdf, page = (ann.client.get(path, base_url=URL) for path in paths)
    assert (pdf.mimetype, pdf.data) == ("application/pdf", PDF)
    assert (page.mimetype, page.text) == ("text/plain", HOSTILE)
    assert page.headers["X-Content-Type-Options"] == "nosniff"


def test_the_journal_only_grows_and_is_never_passed_over(markers):
    markers[0].student("Ada").rubric()
    path = JournalFile(OUT).path
    with closing(sqlite3.connect(path)) as database:
        with pytest.raises(sqlite3.IntegrityError, match="only ever added"):
            database.execute("DELETE FROM edits")
        database.rollback()
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(UserError, match="newer cardlab"):
        amend.republish(OUT)
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match="is damaged"):
        amend.republish(OUT)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("twenty_one.design", "twentyone.design", "Did you mean twenty_one"),
        ("twenty_one.design", "design", "must name its assignment"),
        ("points = -2", 'points = "two"', "points in items.few of .* should look like"),
        ("points = 4\n", "", "points is missing"),
        (
            "percent_per_day = 10",
            "percent_per_day = 1\npercent_per_hour = 1",
            "Keep one",
        ),
    ],
)
def test_a_slip_in_the_settings_is_found_before_grading(old, new, message):
    write(Path(), {"grading.toml": SETTINGS.replace(old, new), "in/a/card.py": RIGHT})
    with pytest.raises(UserError, match=message):
        run()
    assert not OUT.exists()


def test_a_rubric_in_assignment_toml_stays_out_of_the_hand_out():
    course = shutil.copytree(ROOT / "tests/release/course", Path("course").absolute())
    with (course / "assignments/words/assignment.toml").open(
        "a", encoding="utf-8"
    ) as file:
        file.write(
            '\n[rubric.style]\npoints = 5\nitems.a = { points = 5, comment = "TIDY" }'
        )
    (assignment,) = load_assignments(course)
    assert not any(
        b"TIDY" in as_bytes(each) for each in handout_files(assignment).values()
    )
    write(Path("in"), {"ada/essay.pdf": PDF})
    published = grade(RunRequest(Path("in"), OUT, course, Settings())).published
    assert published.marks[0].max_score == assignment.points + 5


def test_comments_on_the_whole_work_are_all_kept_and_never_doubled(markers):
    ann, raj = markers
    ann.student("Cy"), raj.student("Cy")
    ann.send("comment", text="First.")
    first = re.search(r'data-reword="(\d+)"', ann.html)[1]
    assert "Ann changed this" in raj.send("comment", text="Second.", edit=first).text
    raj.send("comment", text="Second.")
    ann.send("comment", text="First, reworded.", edit=first)
    ann.send("comment", text="From my other browser.", edit=first)
    assert "added as a new one" in ann.text
    assert (
        ann.record("Cy").mark.comment
        == "First, reworded. Second. From my other browser."
    )


def test_the_same_item_from_two_markers_stays_on(markers):
    ann, raj = markers
    ann.student("Cy"), raj.student("Cy")
    ann.rubric("comments/few")
    assert "done already" in raj.rubric("comments/few").text
    assert raj.record("Cy").mark.by_hand[0].score == 4 and raj.session.journal.last == 1


def test_keys_stay_when_an_item_is_added(markers):
    def keys():
        found = re.findall(
            r'data-key="(\w)"><kbd>.*?<span>(\w+)', raj.student("Cy").html
        )
        return {word: key for key, word in found}

    ann, raj = markers
    before = keys()
    ann.open("/rubric").send(
        assignment="twenty_one", part="comments", points=-1, comment="Added"
    )
    new = 'items.top = { points = -1, comment = "Written" }\nitems.clear'
    write(Path(), {"grading.toml": SETTINGS.replace("items.clear", new)})
    assert keys() == before | {"Written": "5", "Added": "6"}


def test_an_added_item_that_is_undone_is_named_by_its_words(markers):
    ann, _ = markers
    item = {"assignment": "twenty_one", "part": "comments", "points": -1}
    ann.open("/rubric").send(**item, comment="Typos.")
    assert ann.send(**item, comment="Typos.").status == 409
    key = ann.session.journal.edits[1].key
    ann.student("Cy").rubric(key).open("/history").send(batch=1)
    assert "Took back the rubric item “Typos.” (-1)" in ann.text and key not in ann.text
    assert "no longer has the item “Typos.” (-1)" in ann.student("Cy").text
    assert key not in ann.text


def test_a_history_is_the_whole_record_in_the_words_of_the_time(markers):
    ann, _ = markers
    ann.student("Cy").rubric("comments/few", "design/good").open("/publish").send()
    item = {
        "assignment": "twenty_one",
        "part": "comments",
        "item": "few",
        "why": "Mild",
    }
    ann.open("/rubric").send(**item, points=-1, comment="Few docstrings.")
    write(OUT, {"adjustments.csv": "student,adjustment\nCy Quill,-3"})
    write(
        Path(), {"grading.toml": SETTINGS.replace("Short functions", "Tidy functions")}
    )
    assert "88 86" in ann.open("/publish").text
    ann.send()
    history = ann.student("Cy").text.rpartition("History")[2]
    events = [
        "Published as 86, in place of 88.",
        "Design now has “Tidy functions",
        "Adjusted the mark by -3 Change 4, by adjustments.csv",
        "Changed the rubric item “Some functions have no docstring.” (-2) to “Few",
        "Published as 88, in place of 80 (needs review).",
        "Applied “Short functions with one job each.” (+4)",
        "Applied “Some functions have no docstring.” (-2)",
        "Published as 80 (needs review).",
    ]
    assert sorted(events, key=history.index) == events
    assert "Changed the rubric" not in ann.student("Ada").text


def test_a_part_that_would_go_below_0_says_so(markers):
    ann, _ = markers
    write(Path(), {"grading.toml": SETTINGS.replace("= 0,", "= -5,")})
    ann.student("Ada").rubric("comments/clear", "comments/few")
    assert "This part cannot go below 0. (+1) 0 of 6" in ann.text


def test_a_comment_past_the_end_of_its_file_can_be_seen_and_removed(markers):
    ann, _ = markers
    assert ann.student("Cy").send("line", file=0, line=3, text="No").status == 400
    ann.send("line", file=0, line=2, text="Start at 1.")
    write(Path("in"), {f"{folder(CY)}/card.py": "class Card: face = 0\n"})
    run()
    ann.student("Cy").send("keep")
    (edit,) = re.findall(
        r'(?s)"decision">[^<]*Start at 1.*?"edit" value="(\d+)', ann.html
    )
    page = ann.client.get(f"/student/{ann.record('Cy').id}/feedback", base_url=URL).text
    assert "on card.py, line 2:</b> Start at 1." in page
    assert not ann.send("remove", edit=edit).record("Cy").mark.line_comments


def test_late_work_is_in_the_leads_queue_and_previous_goes_back(markers):
    ann, _ = markers
    ann.send(path="/team/split", marker=["Raj"], how="even")
    write(Path("in"), {f"{folder(ELI)}/card.py": RIGHT})
    run()
    assert ann.queue("marker=Ann&state=to+do") == ["Eli"]
    ann.student("Ada").rubric().open(f"/student/{ann.record('Bo').id}?state=to+do")
    assert f'data-key="p" href="/student/{ann.record("Ada").id}' in ann.html


def test_one_assignment_is_published_while_another_is_being_marked(markers):
    ann, _ = markers
    write(
        Path("in2/user0"), {"card.py": RIGHT, "linked_list.py": "class LinkedList: 0"}
    )
    run(None, "blackjack", "in2")
    ann.student("Cy").rubric()
    assert "Ada Quill 100 100* 95.45*" in ann.open("/term").text
    ann.open("/publish").send(assignment="blackjack")
    assert "Changes for 1 student not published" in ann.text and "To upload" in ann.text
    assert not uploaded()["Cy"]["Grade"]
    ann.send(assignment="twenty_one")
    assert uploaded()["Cy"]["Grade"] == "90"


def test_two_markers_adjust_one_mistake_once(markers):
    ann, raj = markers
    path = re.search(r"/mistakes/\w+", ann.open("/mistakes").html)[0]
    both = re.findall(r'name="student" value="(.*?)"', ann.open(path).html)
    raj.open(path)
    ann.send("adjustment", student=both, value=3, why="Unclear")
    assert raj.send("adjustment", student=both, value=3, why="Unclear").status == 409
    assert "Adjusted the mark by +3 (Ann)" in raj.open(path).text
    assert (
        raj.send("adjustment", student=both, value=3, why="Unclear").mark("Cy")[1] == 83
    )
