"""What has changed since a student's last run."""

import json

import pytest

from autograder._records import Finding, Kind, Outcome, PartMark, Result, Submission
from autograder._student.last_run import since_last_run

STUB = "    def {}(self):\n        raise NotImplementedError\n"
DONE = "    def {}(self):\n        return 1\n"


def run(record, source="", assignment="shop", **kinds):
    """Each keyword is a check, and the kind of its finding, or None if it passed."""
    outcomes = tuple(
        Outcome(name, f"{name}.", "p", 1, 0, finding=kind and Finding(kind, ""))
        for name, kind in kinds.items()
    )
    result = Result(
        Submission("", assignment, {"shop.py": source}),
        parts=(PartMark("p", "P", 0, 1),),
        outcomes=outcomes,
    )
    news, kept = since_last_run(record, result)
    return news, json.loads(json.dumps(kept))


def test_it_names_what_now_passes_and_what_no_longer_does():
    news, record = run(None, a=Kind.WRONG, b=Kind.ERROR, c=None, d=None)
    assert news == []
    now = {"a": None, "b": None, "c": Kind.LAYOUT, "d": None, "new": None}
    news, record = run(record, **now)
    assert news == ["Now passing: a. (and 1 more)", "No longer passing: c."]
    assert run(record, **now)[0] == []


def test_a_partial_run_keeps_the_other_checks():
    _, record = run(None, a=Kind.WRONG, b=Kind.WRONG, c=None)
    news, record = run(record, a=None)
    assert news == ["Now passing: a."]
    news, _ = run(record, a=None, b=None, c=Kind.WRONG)
    assert news == ["Now passing: b.", "No longer passing: c."]


def test_a_fault_of_ours_is_not_the_students_news():
    news, record = run(run(None, a=None)[1], a=Kind.OURS)
    assert news == run(record, a=None)[0] == []


@pytest.mark.parametrize(
    "source, news",
    [
        (DONE.format("buy") + STUB.format("sell"), ["Written: buy in shop.py."]),
        (DONE.format("buy") + "def sell(", ["Written: buy and sell in shop.py."]),
        (STUB.format("buy"), []),  # sell has been deleted
        (
            STUB.format("buy").replace("Error", "Error  # later") + STUB.format("sell"),
            [],
        ),
        ("", []),
    ],
)
def test_a_stub_that_is_filled_in_is_news_before_any_check_passes(source, news):
    _, record = run(None, STUB.format("buy") + STUB.format("sell"), a=Kind.UNFINISHED)
    assert run(record, source, a=Kind.UNFINISHED)[0] == news


GOOD = run(None, STUB.format("buy"), a=Kind.WRONG)[1]


@pytest.mark.parametrize(
    "record",
    [
        *(None, 7, "text", [], {}),
        GOOD | {"version": 2},
        GOOD | {"assignment": "another"},
        GOOD | {"passed": ["a"]},
        GOOD | {"passed": {"a": [0]}, "stubs": {"shop.py": 3}},
        GOOD | {"passed": {}, "stubs": {"shop.py": [["buy"], None]}},
    ],
)
def test_a_record_that_cannot_be_used_counts_as_none(record):
    source = DONE.format("buy")
    assert run(record, source, a=None) == run(None, source, a=None)


def test_a_record_of_version_1_opens_and_is_left_as_it_was():
    text = (
        '{"version": 1, "assignment": "shop", "passed": {"a": false}, '
        '"stubs": {"shop.py": ["buy"]}}'
    )
    record = json.loads(text)
    news, _ = run(record, DONE.format("buy"), a=None)
    assert news == ["Written: buy in shop.py.", "Now passing: a."]
    assert record == json.loads(text)
