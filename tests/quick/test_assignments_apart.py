"""Each assignment has its own flags and its own publication."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

import lms_gradebooks as lms
import pytest
from lms_downloads import write
from moodle_class import folder, people
from term_course import (
    NAMED,
    OUT,
    course,
    everyone,
    export,
    feedback,
    grade,
    hand_in,
    mend_the_hidden_check,
    scores,
    set_in_toml,
    staff,
    stand_in,
    table,
    uploaded,
    work,
)

from autograder._cli.common import assignments_to_hand_out
from autograder._errors import UserError
from autograder._files import read_folder
from autograder._gradebook.journal import Topic
from autograder._pipeline import marking
from autograder._pipeline.store import Store
from autograder._review.session import Session

__all__ = ["course"]
pytestmark = pytest.mark.usefixtures("course")


def week(n, *flags, **changes):
    return grade(everyone(f"hw{n}", **changes), "--gradebook", export(), *flags)


def test_a_column_gets_the_marks_of_its_own_assignment():
    week(1, "--column", "Week 1", ada=work("a"))
    week(2, "--column", "Week 2", ada=work("b"))
    assert "hw2" not in grade("publish", "--column", "week 1")
    assert uploaded()["ada"] == ["60", "70", "", ""]
    for flags in (["--column", "Week 3"], ["--reveal"]):
        with pytest.raises(UserError, match="with --assignment"):
            grade("publish", *flags)
    with pytest.raises(UserError, match="hw1 and hw2 would share"):
        grade("publish", "--assignment", "hw2", "--column", "Week 1")


def test_the_file_can_give_the_gradebook_and_every_column():
    set_in_toml("[late]", f'gradebook = "{export()}"\n[late]')
    for n in (1, 2):
        set_in_toml(f"hw{n}]", f'hw{n}]\ncolumn = "Week {n}"')
        grade(everyone(f"hw{n}", ada=work("abc"[n])))
    assert uploaded()["ada"] == ["70", "80", "", ""]


def test_only_one_assignment_is_revealed_until_the_file_says_otherwise():
    def revealed():
        return ["777" in feedback(name, "ada") for name in ("hw1", "hw2")]

    for name in ("hw1", "hw2"):
        grade(everyone(name, ada=work("d")))
    grade("week1", "--assignment", "hw1", "--reveal")
    for command in ("publish", "week2", "week1"):
        said = grade(command)
        assert revealed() == [True, False]
    assert "Remembered for hw1: --reveal" in said
    set_in_toml("hw1]", "hw1]\nreveal = false")
    grade("publish")
    assert revealed() == [False, False]


def test_limits_and_settings_files_are_remembered_apart(monkeypatch):
    def marked(assignment, submissions, options, jobs):
        seen.append((assignment.name, options.limits.cpu_seconds, options.secret))
        return stand_in(assignment, submissions)

    seen = []
    monkeypatch.setattr(marking, "mark_all", marked)
    own = 'secret = "one"\ntimezone = "UTC"\ndeadline = 2026-01-08\nlate.percent_per_day = 1'
    write(Path(), {"one.toml": own})
    grade(everyone("hw1"), "--cpu-seconds", 5, "--settings", "one.toml")
    grade(everyone("hw2"))
    grade(hand_in("hw1", "late", eli=work()))
    assert seen == [("hw1", 5, "one"), ("hw2", 1, "generated"), ("hw1", 5, "one")]
    grade("publish")
    assert (scores("hw1")["ada"], scores("hw2")["ada"]) == ("98", "100")


def test_the_first_attempt_is_remembered_for_its_assignment():
    for name in ("hw1", "hw2"):
        hand_in(name, ada=work("a"))
        hand_in(name, ada=(work(), 1))
    grade("week1", "--attempt", "first")
    grade("week2"), grade("week1")
    assert (scores("hw1"), scores("hw2")) == ({"ada": "60"}, {"ada": "100"})


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--column", "Week 1"], "hw1 and hw2 would share"),
        (["--assignment", "hw1"], "4 submissions for hw2, not for hw1"),
    ],
)
def test_last_weeks_flags_stop_the_run_at_once(flags, message):
    week(1, "--column", "Week 1")
    before = read_folder(OUT)
    with pytest.raises(UserError, match=message):
        week(2, *flags)
    assert read_folder(OUT) == before


def test_last_weeks_file_in_this_weeks_work_replaces_nothing():
    grade(everyone("hw1"))
    write(everyone("hw2"), {"Lab_ada_attempt_2026-02-10-12-00-00_hw1.py": work("a")})
    assert "work for hw1 from ada was not graded" in grade("week2")
    assert scores("hw1")["ada"] == scores("hw2")["ada"] == "100"


def test_a_row_from_week_one_needs_no_assignment_in_week_two():
    grade(everyone("hw1"))
    staff("ada,,,-5")
    grade("publish"), grade(everyone("hw2")), grade("publish")
    assert (scores("hw1")["ada"], scores("hw2")["ada"]) == ("95", "100")
    assert {row["status"] for row in table(OUT / "grades.csv")} == {"graded"}


def test_next_weeks_worksheet_can_be_saved_over_this_weeks():
    for n, first in ((1, 100), (2, 200)):
        late = f"15 {('January', 'February')[n - 1]} 2026, 9:00 AM"
        ada = replace(people(1)[0], number=first, submitted=late)
        files = {f"week{n}/{folder(ada)}/hw{n}.py": work()}
        write(Path(), files)
        if n == 2:
            with pytest.raises(UserError, match="is the worksheet of hw1"):
                grade("week2", "--gradebook", "sheet.csv")
        write(Path(), {"sheet.csv": lms.moodle([ada], points=100)})
        grade(f"week{n}", "--gradebook", "sheet.csv")
    assert "No mark of hw1 and hw2 moved" in grade("publish")
    files = ("sheet.csv", "hw2-sheet.csv")
    assert [table(OUT / "upload" / file)[0]["Grade"] for file in files] == ["80", "50"]
    assert [row["total"] for row in table(OUT / "term.csv")] == ["65"]


def test_a_deleted_export_is_said_and_its_copy_is_used():
    week(1, "--column", "Week 1")
    Path("export.csv").unlink()
    assert "export.csv is gone" in grade("publish")
    assert uploaded()["ada"][0] == "100"


def test_a_fresh_export_in_another_order_keeps_each_students_old_marks():
    week(1, "--column", "Week 1", ada=work("a"))
    export({"eli": "Eli", "dee": "Dee", "bo": "Bo", "ada": "Ada", "cy": "Cy"})
    grade(everyone("hw2"), "--gradebook", "export.csv", "--column", "Week 2")
    first = {who: cells[0] for who, cells in uploaded().items()}
    assert first == {"eli": "", "dee": "100", "bo": "100", "ada": "60", "cy": "100"}


@pytest.mark.parametrize(("days_at_first", "second"), [(0, "100"), (2, "90")])
def test_work_that_needs_review_moves_no_other_mark(days_at_first, second):
    grade(everyone("hw1", ada=(work("a"), days_at_first)))
    grade(everyone("hw2", ada=(work(), 2)))
    said = grade(hand_in("hw1", "again", ada=(work() + "# odd\n", 15)))
    assert scores("hw2")["ada"] == second and "In other assignments" not in said
    assert "In hw2, ada may lose free late days" in grade("publish")
    assert scores("hw2")["ada"] == second
    staff("ada,hw1,,,70")
    assert f"ada, hw2: {second} -> 80" in grade("publish", "--assignment", "hw1")


def test_a_dry_run_makes_no_folder():
    assert "nothing was stored" in grade(everyone("hw1"), "--dry-run")
    assert not OUT.exists()


def test_changes_to_another_assignment_wait_and_are_said():
    grade(everyone("hw1"))
    staff("ada,hw1,,-5")
    assert "Changes in hw1 are not published yet, for ada" in grade(everyone("hw2"))
    assert "ada, hw1: 100 -> 95" in grade("publish", "--dry-run")
    assert scores("hw1")["ada"] == "100"


def test_a_run_that_was_stopped_is_said_until_it_is_finished(monkeypatch):
    def stopped(*arguments):
        yield next(stand_in(*arguments))
        raise KeyboardInterrupt

    grade(everyone("hw1"))
    with monkeypatch.context() as patch, pytest.raises(BaseException, match="^$"):
        patch.setattr(marking, "mark_all", stopped)
        grade(everyone("hw2"))
    unfinished = "The run of 4 submissions for hw2 is unfinished"
    assert unfinished in grade("publish") and not scores("hw2")
    assert unfinished in grade("publish", "--assignment", "hw2")
    assert unfinished in grade(hand_in("hw2", "late", eli=work()))
    assert "unfinished" not in grade("week2") + grade("publish")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills a forked copy")
@pytest.mark.parametrize(
    "writes",
    [7, *(pytest.param(n, marks=pytest.mark.exhaustive) for n in (2, 3, 12, 16))],
)
def test_a_kill_while_publishing_leaves_no_false_notes(monkeypatch, writes):
    def write_then_die(*arguments):
        real(*arguments)
        if next(count) == writes:
            os._exit(0)

    grade(everyone("hw1"))
    staff(*(f"{who},hw1,,-5" for who in scores("hw1")))
    real, count = Store.write, iter(range(1, 1000))
    if not (child := os.fork()):
        monkeypatch.setattr(Store, "write", write_then_die)
        try:
            grade("publish")
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    staff(*(f"{who},hw1,,-6" for who in scores("hw1")))
    said = grade("publish")
    assert "edited" not in said and not (OUT / "kept").exists()
    assert len(re.findall("100 -> 94", said)) == 4 and "94" in feedback("hw1", "dee")


def test_an_older_export_is_said_before_it_is_uploaded():
    for n in (1, 2):
        book = export(path=f"export{n}.csv")
        os.utime(book, (n, n))
        said = grade(everyone(f"hw{n}"), "--gradebook", book, "--column", f"Week {n}")
        assert "older" not in said
    assert "export1.csv, is older than export2.csv" in grade(
        "publish", "--assignment", "hw1"
    )
    assert "older" not in grade("publish", "--gradebook", "export2.csv")
    assert list(read_folder(OUT / "upload")) == ["export2.csv"]


def test_results_from_windows_find_the_course_that_came_with_them(course):
    week(1, "--column", "Week 1")
    path = OUT / "data/last_run.json"
    here = json.dumps(str(course))[1:-1]
    text = path.read_text("utf-8").replace(here, "D:\\\\Courses\\\\cs1")
    path.write_text(text, "utf-8")
    said = grade("publish")
    assert "No mark of hw1 moved" in said and "gone" not in said


def test_a_deleted_settings_file_names_its_assignment():
    write(Path(), {"one.toml": ""})
    grade(everyone("hw1"), "--settings", "one.toml")
    Path("one.toml").unlink()
    with pytest.raises(UserError, match="settings of hw1.*--settings FILE"):
        grade(everyone("hw2"))
    grade("publish", "--assignment", "hw1", "--settings", "grading.toml")
    assert "Read 4" in grade("week2")


def test_an_old_download_regrades_a_resubmission_and_does_not_undo_it():
    grade(everyone("hw1", ada=work("a")))
    grade(hand_in("hw1", "again", ada=(work("d"), 1)))
    mend_the_hidden_check("hw1")
    assert "lacks the later work of ada" in grade("week1")
    assert scores("hw1")["ada"] == "100"
    grade("remove", "ada"), grade("week1")
    assert scores("hw1")["ada"] == "60"


def test_going_back_to_earlier_work_that_has_no_time_is_said():
    for download, wrong in (("first", "a"), ("again", ""), ("first", "a")):
        said = grade(write(Path(download), {"ada/hw1.py": work(wrong)}))
    assert "100 -> 60. The work went BACK" in said


def test_notes_on_an_upload_name_their_assignment():
    week(1, "--column", "Week 1")
    week(2, "--column", "Week 2", ada=work() + "# odd\n")
    said = grade("publish")
    assert "Note: hw2: Left out, needs review (1): ada" in said
    assert 'Note: hw1: Put 4 marks in "Week 1"' in said


def test_a_gradebook_with_no_new_mark_is_not_offered_for_upload():
    week(1, "--column", "Week 1")
    said = week(2, "--column", "Week 2", **dict.fromkeys(NAMED, work() + "# odd\n"))
    assert 'No mark is ready to upload to "Week 2"' in said and "To upload" not in said


def test_a_mended_check_says_what_staff_gave_in_the_meantime():
    week(1, "--column", "Week 1", ada=work("d"), bo=work("d"), cy=work("d"))
    session = Session(OUT)
    ada = next(each for each in session.records if each.entry.student == "ada")
    session.save([session.edit(ada, Topic.CHECK, 4, "d")], "Ann", "")
    staff("bo,hw1,,-5,,,", "cy,hw1,,,93,,")
    grade("publish")
    mend_the_hidden_check("hw1")
    said = grade("week1")
    assert scores("hw1") == {"ada": "94", "bo": "95", "cy": "93", "dee": "100"}
    assert "Staff's 4 for “d gives 1” still counts, in place of the 10" in said
    assert "Staff's adjustment of -5 still counts" in said
    assert "Staff's mark of 93 still counts" in said


def test_limits_given_by_flag_reach_that_assignments_hand_outs():
    week(1, "--column", "Week 1", "--memory-mb", 700)
    week(2, "--column", "Week 2")
    assert "Remembered for hw1: --memory-mb 700" in grade("handout", "hw1")
    limits = {a.name: a.limits.memory_mb for a in assignments_to_hand_out(None, None)}
    assert (limits["hw1"], limits["hw2"]) == (700, 256)
    assert b'"memory_mb": 700' in Path("hw1-handout/_engine/hw1.json").read_bytes()
    set_in_toml("hw1]", "hw1]\nlimits.memory_mb = 300")
    assert assignments_to_hand_out("hw1", None)[0].limits.memory_mb == 300
