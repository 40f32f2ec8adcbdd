"""Staff's decisions are in one journal, whose loss is noticed and can be undone."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from kit import ROOT
from term_course import OUT, course, everyone, grade, hand_in, scores, staff, work

from autograder._errors import UserError
from autograder._files import read_folder
from autograder._gradebook.journal import Topic
from autograder._pipeline.journal_file import JournalFile
from autograder._review.session import Session

__all__ = ["course"]
FILE = JournalFile(OUT)


def decide(session, student, topic, value, key=""):
    (record,) = [r for r in session.records if r.entry.student == student]
    session.save([session.edit(record, topic, value, key)], "Ann", "A reason.")


@pytest.fixture
def marked(course):
    """One decision is published, and a later one is not. Return the earlier journal."""
    grade(everyone("hw1"))
    session = Session(OUT)
    session.file.give_link("Ann")
    decide(session, "ada", Topic.MARK, 70)
    grade("publish")
    earlier = FILE.path.read_bytes()
    decide(session, "bo", Topic.MARK, 60)
    return earlier


DAMAGE = {
    "missing": lambda earlier: FILE.path.unlink(),
    "empty": lambda earlier: FILE.path.write_bytes(b""),
    "older": lambda earlier: FILE.path.write_bytes(earlier),
    "damaged": lambda earlier: FILE.path.write_bytes(
        FILE.path.read_bytes().replace(b"mark70", b"mark90")
    ),
}


@pytest.mark.parametrize("how", DAMAGE)
def test_an_unsound_journal_is_refused_and_restored_whole(marked, how):
    markers = FILE.markers()
    DAMAGE[how](marked)
    before = read_folder(OUT)
    for command in (["publish"], ["week1"], ["remove", "cy"], ["publish", "--dry-run"]):
        with pytest.raises(UserError, match=f"is {how}.*grade restore"):
            grade(*command)
    with pytest.raises(UserError, match="grade restore"):
        Session(OUT)
    assert read_folder(OUT) == before
    assert "Restored 2 edits" in grade("restore")
    grade("publish")
    assert (scores("hw1")["ada"], scores("hw1")["bo"]) == ("70", "60")
    assert FILE.markers() == markers and "is whole" in grade("restore")


@pytest.mark.parametrize("how", ["missing", "empty", "older"])
def test_a_running_app_notices_too(marked, how):
    session = Session(OUT)
    DAMAGE[how](marked)
    with pytest.raises(UserError, match="grade restore"), session.in_use():
        pass
    with pytest.raises(UserError, match="grade restore"):
        decide(session, "cy", Topic.MARK, 1)
    grade("restore")
    decide(session, "cy", Topic.MARK, 50)
    assert FILE.read().last == 3


@pytest.mark.parametrize(
    "tries", [60, pytest.param(3000, marks=pytest.mark.exhaustive)]
)
def test_a_changed_byte_is_refused_or_changes_no_decision(marked, tries):
    whole, edits, chance = FILE.path.read_bytes(), FILE.read().edits, random.Random(5)
    used, refused = [at for at, byte in enumerate(whole) if byte or at < 200], 0
    for at in chance.choices(used, k=tries):
        byte = whole[at] ^ chance.randrange(1, 256)
        FILE.path.write_bytes(whole[:at] + bytes([byte]) + whole[at + 1 :])
        try:
            assert FILE.read().edits == edits
        except UserError as error:
            assert "grade restore" in str(error)
            assert FILE.salvage()[0] == edits
            refused += 1
    assert refused > tries / 5


def test_a_spoilt_copy_is_mended_from_the_journal(marked):
    FILE.copy.write_bytes(FILE.copy.read_bytes().replace(b'"70"', b'"90"')[:-9])
    grade("publish")
    FILE.path.unlink()
    grade("restore"), grade("publish")
    assert (scores("hw1")["ada"], scores("hw1")["bo"]) == ("70", "60")


def test_with_no_copy_either_the_loss_must_be_accepted(marked):
    FILE.path.unlink()
    shutil.rmtree(FILE.copy.parent)
    with pytest.raises(UserError, match="is missing"):
        grade("publish")
    with pytest.raises(UserError, match="at least 1 more.*--accept-loss"):
        grade("restore")
    grade("restore", "--accept-loss")
    assert "ada, hw1: 70 -> 100" in grade("publish")


def test_rows_enter_once_and_leave_a_record(course):
    grade(everyone("hw1"))
    staff("ada,hw1,2,-5,,Late.", "bo,hw1,,,50")
    grade("publish")
    staff("bo,hw1,,,50", "ada,hw1,2,-5,,Late.")
    grade("publish")
    assert FILE.read().last == 4
    staff("ada,hw1,2,-4,,Late.")
    grade("publish")
    changes = [(e.about, e.value, e.who) for e in FILE.edits_after(4)]
    assert changes == [
        ("hw1/ada", None, "adjustments.csv"),
        ("hw1/ada", -4, "adjustments.csv"),
        ("hw1/bo", None, "adjustments.csv"),
    ]


def test_a_deleted_file_is_restored_and_an_emptied_one_can_be_undone(course):
    grade(everyone("hw1"))
    staff("ada,hw1,,-5")
    grade("publish")
    (OUT / "adjustments.csv").unlink()
    for command in ("publish", "week1"):
        with pytest.raises(UserError, match="adjustments.csv is missing"):
            grade(command)
    assert "Restored adjustments.csv" in grade("restore")
    assert "No mark of hw1 moved" in grade("publish")
    staff()
    assert "adjustments.csv has no rows now" in grade("publish")
    session = Session(OUT)
    session.undo([session.journal.edits[2]], "Ann")
    assert "ada, hw1: 100 -> 95" in grade("publish")


def test_a_marker_can_drop_a_lapsed_row_and_that_is_said(course):
    grade(everyone("hw1"))
    staff("ada,hw1,,,50")
    grade(hand_in("hw1", "again", ada=work("d")))
    session = Session(OUT)
    (edit,) = session.journal.edits.values()
    decide(session, "ada", edit.topic, None, edit.key)
    assert "cell A2: the mark is not used, as Ann removed it" in grade("publish")
    assert scores("hw1")["ada"] == "90"


def test_the_second_releases_decisions_all_move_into_the_journal(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/release/term", tmp_path / "term"))
    before = read_folder(OUT)
    assert "No mark of greet and stats would move" in grade("publish", "--dry-run")
    assert read_folder(OUT) == before
    grade("publish")
    assert not Path(OUT, "data/decisions.json").exists()
    with closing(sqlite3.connect(FILE.path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
    edits = FILE.read().edits.values()
    assert [(e.about, e.undoes, e.why) for e in edits if e.undoes] == [
        ("stats/ada", 11, "")
    ]
    FILE.path.unlink()
    grade("restore")
    assert "cy, stats: 100 (needs review) -> 110" in grade("confirm", "cy")
