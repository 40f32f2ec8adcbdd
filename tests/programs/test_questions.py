"""`grade questions`, whose answers must agree with runs that it has no part in."""

import shutil

import pytest
from kit import ROOT, grade
from recheck_answers import recheck


def asked(folder):
    for command in (["subs", "--jobs", "1"], ["questions", "--jobs", "1"]):
        done = grade(*command, cwd=folder)
        assert done.returncode == 0, done.stderr
    return list(recheck(folder / "results"))


def test_a_copier_is_reported_and_gets_other_questions(tmp_path):
    for student in ("ada", "bo"):
        work = ROOT / "tests/correct/twenty_one/beginner"
        shutil.copytree(work, tmp_path / "subs/twenty_one" / student)
    found, results = asked(tmp_path), tmp_path / "results"
    assert [disagreement for _, _, disagreement in found] == [""] * 6
    assert [q for _, q, _ in found[:3]] != [q for _, q, _ in found[3:]]
    pages = results / "questions/twenty_one"
    assert (pages / "staff.html").read_text("utf-8").count('class="answer"') == 6
    assert 'class="answer"' not in (pages / "no-answers.html").read_text("utf-8")
    assert "copies/twenty_one/bo.html" in (results / "report.html").read_text("utf-8")
    assert (results / "copies/twenty_one/bo.html").is_file()


@pytest.mark.exhaustive
def test_every_answer_for_the_correct_programs_agrees(tmp_path):
    shutil.copytree(ROOT / "tests/correct", tmp_path / "subs")
    assert [disagreement for _, _, disagreement in asked(tmp_path)] == [""] * 24
