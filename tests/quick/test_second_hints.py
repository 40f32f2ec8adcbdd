"""A second hint comes on the third run with the same failure, and never shows the solution."""

import json
import shutil
from dataclasses import replace

import pytest
from kit import ASSIGNMENTS

from autograder._course.assignment import SecondHint
from autograder._errors import UserError
from autograder._records import Finding, Kind, Outcome, PartMark, Result, Submission
from autograder._student.last_run import since_last_run
from autograder._student.second_hints import second_hint
from autograder._variants.drawing import draw
from autograder._variants.hints import with_hints

TWENTY_ONE = with_hints(ASSIGNMENTS["twenty_one"])
ACE = TWENTY_ONE.second_hints["test_ace"]
WRONG = Finding(Kind.WRONG, "")
CRASH = Finding(Kind.ERROR, "", exception="NameError")


def hints_over(*runs):
    """Each run gives the finding of each check that ran."""
    record, hints = None, []
    for findings in runs:
        outcomes = [Outcome(n, n, "p", 1, 0, finding=f) for n, f in findings.items()]
        parts = (PartMark("p", "P", 0, 1),)
        result = Result(Submission("", "twenty_one"), parts=parts, outcomes=outcomes)
        record = json.loads(json.dumps(since_last_run(record, result)[1]))
        hints.append(second_hint(result, record, TWENTY_ONE))
    return hints


def test_it_comes_on_the_third_run_and_stays_until_the_check_passes():
    wrong, right = {"test_ace": WRONG}, {"test_ace": None}
    assert hints_over(*[wrong] * 4, right, wrong) == [None, None, ACE, ACE, None, None]
    assert hints_over(wrong, wrong, {"test_bust": None}, wrong)[-1] == ACE


def test_only_runs_on_which_that_very_failure_came_first_count():
    both = {"test_bust": CRASH, "test_ace": WRONG}
    assert hints_over(both, both, {"test_bust": None, "test_ace": WRONG})[-1] is None
    wrong, crash = {"test_ace": WRONG}, {"test_ace": CRASH}
    *before, general = hints_over(wrong, wrong, crash, crash, crash)
    assert before == [None] * 4 and general.text.startswith("A name exists only")
    unwritten = {"test_ace": Finding(Kind.UNFINISHED, "")}
    assert hints_over(*[unwritten] * 3)[-1] is None


@pytest.mark.parametrize("name", ["twenty_one", "blackjack"])
def test_the_games_hints_follow_each_variant(name):
    published = with_hints(ASSIGNMENTS[name])
    variants = [replace(published, values=v.values) for v in draw(published, "s", 3)]
    for hints in (with_hints(each).second_hints for each in variants):
        assert hints.keys() == published.second_hints.keys()
        assert hints != published.second_hints and "{" not in str([*hints.values()])


@pytest.mark.parametrize(
    ("hint", "says"),
    [
        ('checks = ["test_aces"]\ntext = "x"', "Did you mean test_ace"),
        ('checks = ["test_ace", "test_ace"]\ntext = "x"', "has a hint already"),
        ('checks = ["test_ace"]\ntext = "Try return min(face,10)"', "of the solution"),
        ('checks = ["test_ace"]', "text is missing"),
        ('checks = ["test_ace"]\ntext = "Aim at {{ TARGET }}."', ""),
    ],
)
def test_an_authors_hint_is_checked(tmp_path, hint, says):
    mine = replace(TWENTY_ONE, folder=tmp_path / "assignments/twenty_one")
    shutil.copytree(TWENTY_ONE.folder, mine.folder)
    shutil.copytree(TWENTY_ONE.solution, mine.solution)
    (mine.folder / "hints.toml").write_text(f"[[hint]]\n{hint}", "utf-8")
    if says:
        with pytest.raises(UserError, match=f"hints.toml: .*{says}"):
            with_hints(mine)
    else:
        assert with_hints(mine).second_hints == {"test_ace": SecondHint("Aim at 21.")}
