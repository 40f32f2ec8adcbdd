"""Every message between the grader and its child. Each is sent as a line of JSON.

A reply comes from beside student code, so these types say only what an honest child
sends. _runner/replies.py checks the shape of what really arrives.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Required, TypedDict

Frame = tuple[str, int, str]  # a file, a line and a function
Printed = tuple[str, int, str, bool]  # a file, a line, the text, and if it was typed
Refused = tuple[str, str, str, int]  # the kind of need, its name, a file and a line


class Setup(TypedDict, total=False):
    """What a child is told once, about the files in its folder."""

    own: Sequence[str]  # the student's Python files
    given: Sequence[str]
    skip: Sequence[tuple[str, int]]  # top-level lines to leave out of an import
    lent: Mapping[str, str]  # the student's version of files that the solution replaced
    packages: Sequence[str]  # installed ones that may be imported
    runner: str  # of a suite, to be imported before any limit applies
    preload: Sequence[str]  # for that runner to import, in place of every package
    suite_seconds: float  # the most that one run of that suite may take


class CellToRun(TypedDict):
    file: str  # its name in a frame
    text: str
    is_test: bool
    seconds: float  # after which it is interrupted


class CellOutput(TypedDict):
    kind: str  # "stdout", "stderr", "display", "result" or "error"
    text: str
    media: str  # one of names.RICH_MEDIA, or empty
    data: str  # in that format, as a notebook would keep it


class CellReport(TypedDict):
    outputs: list[CellOutput]
    is_late: bool
    line: int  # of the statement that raised an exception, or 0


class Suite(TypedDict, total=False):
    """Tests to run once, in order, under their own runner."""

    runner: Required[str]  # a key of suites.RUNNERS
    files: Required[Sequence[str]]  # to collect tests from
    only: Sequence[str]  # the names of the tests to run; by default, all
    without: Sequence[str]  # tests and files to leave out
    stop_at_failure: bool
    seconds: float  # the usual limit for a test
    limits: Mapping[str, float]  # seconds, for tests that have more than the usual
    load_seconds: float  # for importing one file of tests
    path: Sequence[str]  # folders to import from
    modules: Mapping[str, str]  # unittest: the name under which a file is imported
    buffer: bool  # unittest: whether it keeps each test's output, as with -b
    gradescope: bool  # unittest: whether gradescope-utils gives the scores
    options: Sequence[str]  # pytest: words for its command line
    docstrings: Mapping[str, Mapping[str, str]]  # doctests, by file and by name
    cells: Mapping[str, CellToRun]  # a notebook's, by their names as tests
    survey: bool  # whether to describe each test, and list the files that are read


class Step(TypedDict, total=False):
    """One thing to do beside the student's code: code, a script, a job or a test."""

    code: str  # a line of Python
    name: str  # the variable that this line binds
    importing: bool
    script: Sequence[str]  # a file and its arguments
    job: str  # a key of interpreter._JOBS
    arguments: Sequence[Any]
    test: Suite  # the step's value is the report on the last of its tests
    fresh: bool  # begin with no imports, and the folder as it was loaded
    hidden: bool  # with "fresh": the folder has the hidden files too
    seed: int
    answers: Sequence[str]  # to type
    files: Mapping[str, str]  # to write first, in hexadecimal
    let: Mapping[str, str]  # new contents for shared variables, as source
    limit: float  # seconds, if more than the usual


CallName = tuple[
    str, str, int
]  # a file, a function, and how many calls of it came first
Watching = tuple[Sequence[Step], Sequence[CallName]]


class Request(Step, total=False):
    """A step, or one of the things that take many."""

    # For each check: its steps, whether it reads output exactly, and the methods that
    # it asks about.
    checks: Sequence[tuple[Sequence[Step], bool, Sequence[str]]]
    suite: Suite  # answered by an Event for each test, and then by a reply
    rerun: Any  # see repeating.py
    watch: Watching  # see watching.py
    edit: Any  # see edited_imports.py
    setup: Setup  # the runner adds this to a child's first request


class ParseRequest(TypedDict):
    """For the child that reads source, and never runs it."""

    job: str
    arguments: Mapping[str, Any]


class Error(TypedDict):
    type: str
    builtin: str  # the nearest built-in class that it derives from
    lineage: Any
    message: str
    frames: list[Frame]
    name: str  # the name that was not found, if that is the error
    nearby: list[str]  # the names that were there


class Assertion(TypedDict, total=False):
    """An assertion that failed. _diagnosis/failed_tests.py explains each key."""

    assertion: str
    values: list[str]
    statement: str
    lines: str
    message: str
    text: str


class TestFacts(TypedDict, total=False):
    """What a test says about itself."""

    title: str
    key: str  # its runner's own name for it
    place: tuple[str, int]  # where its function is defined
    weight: float
    visibility: str
    hide_errors: str
    leaderboard: bool
    timeout: float
    seconds: float  # of CPU time
    load_seconds: float  # the CPU time that it took to collect all the tests


class TestReport(TypedDict, total=False):
    name: Required[str]
    verdict: Required[str]  # "passed", "failed" or "skipped"
    failed: Assertion
    error: Error  # any other exception
    score: float  # from gradescope-utils
    refusal: Refused
    facts: TestFacts  # in a survey
    cell: CellReport


class Event(TypedDict, total=False):
    """How far a suite has got."""

    loading: str  # a file of tests is about to be imported
    unloaded: TestReport  # that file cannot be
    collected: list[str]  # these tests will run, in this order
    ended: TestReport
    forgery: tuple[str, str, int]  # its kind, a file and a line
    read: dict[str, list[str]]  # in a survey: what each file of tests has opened
    made: list[str]  # with that: the files that were written before anything read them


class Reply(TypedDict, total=False):
    value: Any  # see values.py
    error: Error
    printed: list[Printed]
    refusal: Refused
    shared: str  # the variable that holds the value, if others hold it too
    changed: dict[str, Any]  # the new contents of shared variables
    answers: list[Any]  # to "checks" and "watch"
    soiled: bool  # the process or its folder is not fit for another fresh step
    exited: bool  # a script has ended the process
    stopped: str  # why the child ended itself, with these two:
    frames: list[Frame]
    lasting: list[Frame]
    protections: list[str]  # in its greeting, as is the next
    unreadable: list[str]  # files of allowed packages
    at: tuple[str, int]  # in a browser: a line that is about to run
    written: Any  # see playing.py
    event: Event  # more lines follow this one
    seconds: float  # with an event: the time allowed until the next


Send = Callable[[Reply], None]
