"""The records that pass from stage to stage: Submission, then Result, then Mark."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


@dataclass(frozen=True)
class Submission:
    """One student's work on one assignment, cleaned up by intake."""

    student: str  # unique within the assignment, and safe as a file name everywhere
    assignment: str  # empty if it could not be told
    files: dict[str, str] = field(default_factory=dict)  # no provided file is here
    name: str = ""  # the full name, where the LMS gives one
    ids: dict[str, str] = field(default_factory=dict)  # for matching a gradebook row
    submitted: str = ""  # ISO 8601; without an offset if the LMS gives none
    late: bool = False  # the LMS says so, perhaps without saying how late
    source: str = ""  # where in the download it was found
    notes: tuple[str, ...] = ()  # for the student and staff
    review: tuple[str, ...] = ()  # why staff must look before the mark is used
    # Put in the program's folder byte for byte, over any of `files` with that name.
    data: dict[str, bytes] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()  # data files that were past a limit
    marks_only: bool = False  # nobody will read its feedback, so look for no line
    variant: int = 0  # that it is marked as; 0 is the assignment as published
    variant_values: dict[str, Any] = field(default_factory=dict)  # empty for that one
    is_solution: bool = False  # the instructor's own, and not a student's work


class Kind(StrEnum):
    WRONG = "wrong"  # it ran, and gave the wrong answer
    ERROR = "error"  # it raised an exception, or does not parse
    UNFINISHED = "unfinished"  # it reached a stub, or a file is missing
    LIMIT = "limit"  # it had to be stopped, or it ended its process
    LAYOUT = "layout"  # the right words, laid out differently
    WORDING = "wording"  # the right facts, in other words
    OURS = "ours"  # a fault in the grader or in a check


SLIPS = (Kind.LAYOUT, Kind.WORDING)


class Code(StrEnum):
    """What gave rise to a finding, where that was not a check's own judgement."""

    NONE = ""
    EXCEPTION = "exception"  # Finding.exception has its type
    BLACK = "black"
    # The rest are reasons why a program was stopped.
    CPU = "cpu"
    WALL = "wall"
    MEMORY = "memory"
    OUTPUT = "output"
    DISK = "disk"
    INPUT = "input"
    EXIT = "exit"
    CRASH = "crash"
    GARBLED = "garbled"


@dataclass(frozen=True)
class Place:
    file: str
    line: int = 0  # from 1; 0 means the file as a whole
    function: str = ""

    def __str__(self) -> str:
        line = f", line {self.line}" if self.line else ""
        return self.file + line + (f", in {self.function}" if self.function else "")


class Need(StrEnum):
    """Something that a program may have at home, and that the grader refuses or lacks."""

    PROCESS = "process"
    NETWORK = "network"
    PACKAGE = "package"
    FILE = "file"  # outside its own folder
    DISK = "disk"
    SCREEN = "screen"
    SYSTEM = "system"  # anything else that the system refused


@dataclass(frozen=True)
class Refusal:
    need: Need
    name: str = ""  # of the package, file or call
    place: Place | None = None


@dataclass(frozen=True)
class Diff:
    """Two texts as lines, and the index in each of the first line that differs.

    An index past the end means that this text stopped early.
    """

    expected: tuple[str, ...]
    actual: tuple[str, ...]
    expected_at: int
    actual_at: int
    is_missing: bool = (
        False  # the expected line has no match, and `actual_at` is the next
    )
    is_extra: bool = False  # likewise for the actual line


class Change(StrEnum):
    """What sort of thing differs between the expected output and a program's."""

    CAPITALS = "capitals"
    SPACING = "spacing"
    PUNCTUATION = "punctuation"
    LINE_BREAKS = "line breaks"
    NUMBER_FORMAT = "number format"  # the same number, as in 7.5 and 7.50
    RULE = "rule"  # a line of dashes or the like
    EXTRA_LINE = "extra line"
    MISSING_LINE = "missing line"
    PROMPT = "prompt"
    WORDING = "wording"
    NUMBER = "number"
    ROUNDING = "rounding"
    ANSWER = "answer"  # words that are the result, such as win or lose
    ORDER = "order"
    DRAWING = "drawing"
    TIMING = "timing"  # a result comes before or after another prompt
    READING = "reading"  # it read more or fewer answers
    CHANCE = "chance"  # it may only have drawn other random numbers


class Weight(StrEnum):
    """How much a difference matters, from least to most."""

    COSMETIC = "cosmetic"  # it costs little, and once
    UNSURE = "unsure"  # the check's marks are withheld until staff decide
    WRONG = "wrong"


@dataclass(frozen=True)
class Difference:
    """One way in which output differs. It is equal wherever the same thing is seen.

    So in its texts, what changes from case to case is mostly written as "…".
    """

    change: Change
    weight: Weight
    expected: str = ""
    actual: str = ""


class Evidence(StrEnum):
    """Why a place is named."""

    NONE = ""  # no place is
    # These name a line.
    SLIP = "slip"  # a known slip is there
    EDIT = "edit"  # a small change there makes the checks pass
    CRASH = "crash"  # the error is about a name or a call on it
    PRINT = "print"  # it has the wrong words
    # These name a function.
    REPAIR = "repair"  # the checks pass after a change somewhere in it
    CALL = "call"  # a call of it gave or left the wrong value
    COVERAGE = "coverage"  # the passing checks clear the others that ran
    TRACE = "trace"  # only in stored results: the wrong value came this way


class Sign(StrEnum):
    """What was wrong with a value or a name."""

    NONE = ""
    GAVE_NONE = "gave none"
    GAVE_METHOD = "gave method"
    WRONG_RESULT = "wrong result"
    WRONG_STATE = "wrong state"
    NOT_RAISED = "not raised"
    SHARED = "shared"
    USED_NONE = "used none"
    WRONG_TYPE = "wrong type"
    NOT_CALLABLE = "not callable"
    WRONG_ARGUMENTS = "wrong arguments"
    UNKNOWN_NAME = "unknown name"
    UNKNOWN_MEMBER = "unknown member"
    LACKS_SELF = "lacks self"
    NOT_IMPORTED = "not imported"
    NOT_IN_MODULE = "not in module"


@dataclass(frozen=True)
class Clues:
    """The facts behind a finding's words, for code to read."""

    sign: Sign = Sign.NONE
    called: str = ""  # the function whose answer showed the failure
    name: str = ""  # the field that is wrong, or the name that is missing
    owner: str = ""  # the class or module that should have that name
    suspect: str = ""  # the function that the check itself has singled out
    is_placed: bool = False  # the finding's own place is certain
    builtin: str = ""  # the built-in class that its exception is, or derives from


@dataclass(frozen=True)
class Box:
    """An object's type and fields. A number stands for another box of the same moment."""

    title: str
    rows: tuple[tuple[str, str | int], ...]
    changed: tuple[str, ...] = ()  # the names of the rows that the last step set


@dataclass(frozen=True)
class Moment:
    """One step of a failing run: a line about to run, or a function that has ended."""

    place: Place
    call: str  # what the check had asked for
    returned: str  # empty unless the function ended here
    boxes: tuple[Box, ...]  # the first has the function's variables
    output: str  # the last lines printed so far


@dataclass(frozen=True)
class Diagnosis:
    """The place to fix. It is found after marking, and has no say in a mark."""

    place: Place | None  # a def line stands for its whole function
    evidence: Evidence
    says: str = ""  # about that line
    column: int = 0  # from 1, for a caret
    edit: str = ""  # the changed lines that passed, for staff only
    mends: tuple[str, ...] = ()  # the checks that passed with that change
    follows: str = ""  # an earlier check whose fault this run goes through
    moments: tuple[Moment, ...] = ()
    opens_at: int = 0
    still_fails: tuple[str, ...] = ()  # the checks that need more than this fix
    label: str = ""  # a heading that is true of everyone who has this slip


@dataclass(frozen=True)
class Finding:
    """Why a check failed. Any text in it may have come from the student."""

    kind: Kind
    summary: str  # what happened, in a sentence
    rule: str = ""  # what should have happened
    place: Place | None = None
    session: tuple[str, ...] = ()  # lines at the Python prompt that reproduce it
    expected: str = ""
    actual: str = ""
    diff: Diff | None = None
    frames: tuple[Place, ...] = ()  # the student's own calls, outermost first
    picture: str = ""  # a drawing, for a fixed-width font
    replay: str = ""  # how to see it again from a terminal
    code: Code = Code.NONE
    exception: str = ""  # such as "NameError"
    refusal: Refusal | None = None  # met on the way, so the failure may be our doing
    diagnosis: Diagnosis | None = None
    differences: tuple[Difference, ...] = ()  # in output, the most serious first

    @property
    def is_undecided(self) -> bool:
        """Whether the output may be right after all, which only staff can say."""
        first = self.differences[:1]
        return self.kind is Kind.WRONG and any(d.weight is Weight.UNSURE for d in first)

    typed: tuple[str, ...] = ()  # the answers to give the `replay`
    clues: Clues = Clues()


@dataclass(frozen=True)
class Outcome:
    """What one check found, and the marks that it gave."""

    check: str  # the pytest id
    title: str
    part: str
    points: float
    score: float
    hint: str = ""
    hidden: bool = False
    cap: float | None = None  # the share of the part that this failure leaves, at most
    finding: Finding | None = None  # None if it passed, if only beside the solution
    waits_for: str = ""  # the title of a failing part that explains this failure
    beside: tuple[str, ...] = ()  # titles of parts that a second try replaced
    second_try: Finding | None = None  # from beside the solution, so for staff only
    visibility: str = ""  # of a hidden check on Gradescope, if not after_published

    @property
    def failed(self) -> bool:
        """Whether it found a fault, beyond a slip of layout or wording."""
        return self.finding is not None and self.finding.kind not in SLIPS


@dataclass(frozen=True)
class PartMark:
    part: str
    title: str
    score: float
    points: float
    note: str = ""  # why the mark is not simply that of the checks which passed


@dataclass(frozen=True)
class CellOutput:
    """Something that a notebook's cell printed or displayed."""

    kind: str  # such as "stdout" or "error"
    text: str
    media: str = ""  # the type of the image, or else of the text if that is not plain
    image: bytes = b""


@dataclass(frozen=True)
class ShownCell:
    """A notebook's cell as it was run. It is for staff only, as it has hidden tests."""

    notebook: str
    name: str
    kind: str  # "code", "markdown" or "raw"
    text: str
    role: str  # "given", "test", "task", "answer", "deleted", "added" or "changed"
    key: str = ""  # of its check, or of its part of the rubric
    outputs: tuple[CellOutput, ...] = ()
    saved: tuple[CellOutput, ...] = ()  # those that the student's file had
    pictures: tuple[CellOutput, ...] = ()  # that its Markdown shows, by their text
    solution: str = ""  # if it is marked by hand


@dataclass(frozen=True)
class Result:
    """Everything that the checks said about one submission. Reports read only this."""

    submission: Submission
    title: str = ""  # the assignment's
    max_score: float = 0
    parts: tuple[PartMark, ...] = ()  # empty if nothing could be marked
    outcomes: tuple[Outcome, ...] = ()
    notes: tuple[str, ...] = ()  # these two add to the submission's own
    review: tuple[str, ...] = ()
    trouble: str = ""  # for staff: what kept some of the work from running
    diagnosis_error: str = ""  # for staff: our own exception while looking for a place
    cells: tuple[ShownCell, ...] = ()  # of a notebook assignment
    unanswered: tuple[str, ...] = ()  # parts of the rubric that get 0 with no marker

    @property
    def score(self) -> float | None:
        return round(sum(part.score for part in self.parts), 2) if self.parts else None


class Status(StrEnum):
    GRADED = "graded"
    REVIEW = "needs review"
    MISSING = "missing"


@dataclass(frozen=True)
class Award:
    """Marks that staff gave or took off, and what the student is told of them."""

    points: float
    text: str


@dataclass(frozen=True)
class HandMark:
    """One part of the rubric."""

    title: str
    points: float
    score: float | None = None  # None until an item is applied
    items: tuple[Award, ...] = ()


@dataclass(frozen=True)
class LineComment:
    place: Place  # with no file, it is about the work as a whole
    text: str


@dataclass(frozen=True)
class Mark:
    """A result after the course's policy: one row of grades.csv."""

    student: str
    assignment: str
    status: Status
    max_score: float
    raw: float | None = None  # from the checks
    penalty: float = 0  # for lateness, taken off
    adjustment: float = 0  # by staff, added on
    score: float | None = None  # final; provisional while the status is REVIEW
    name: str = ""
    ids: dict[str, str] = field(default_factory=dict)
    submitted: str = ""
    lateness: str = ""  # how the penalty came about, for the student
    comment: str = ""  # from staff, for the student
    reason: str = ""  # for staff: why it needs review, or what stopped it running
    by_hand: tuple[HandMark, ...] = ()  # their points are part of `max_score`
    changes: tuple[Award, ...] = ()  # what `adjustment` is made of
    line_comments: tuple[LineComment, ...] = ()
    extra: float = 0  # how far above `max_score` the score may go
    extra_note: str = ""  # says which marks are extra credit
    is_manual: bool = False  # staff set the score, and `adjustment` is the difference
    bounds: tuple[Award, ...] = ()  # what kept the score from going too high or low
    free_days: int = 0  # the free late days that it uses
    free_days_before: int = 0  # how many the student had left for it
    held: bool = False  # it needs review for more than an unmarked rubric
    members: tuple[str, ...] = ()  # if this is a group's work, who gets its mark
    group: str = ""  # for a member: the `student` of the group's work
