"""Students read the reasons for review, so only staff's line names an option."""

from types import SimpleNamespace

from autograder._limits import Limits
from autograder._records import Code, Finding, Kind, Place
from autograder._scoring.needs_review import reasons_for_review, trouble


def test_only_staff_are_told_which_option_sets_the_time():
    work = SimpleNamespace(
        budget=SimpleNamespace(has_cut_short=True),
        suite_runs=SimpleNamespace(depends_on_hidden=False, forgeries=()),
        forgeries=(),
        on_import=(),
        crashes_on_import=(),
    )
    (reason,) = reasons_for_review(work, [])
    assert "less time" in reason and "--" not in reason
    hang = Finding(Kind.LIMIT, "Your code hung.", "", Place("a.py"), code=Code.CPU)
    assert trouble([hang], Limits()) == "a.py: The code hung. (--cpu-seconds 1)"
