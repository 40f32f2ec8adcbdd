"""The kinds of block. In any of their words, backticks mark code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from autograder._records import Diagnosis, Diff, Place

Words = str | Sequence[str | Place]  # a page makes each place a link


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    words: Words
    style: Literal["", "summary", "label", "says", "soft"] = ""
    joined: bool = False  # to the block before it, with no blank line between


@dataclass(frozen=True)
class Items:
    items: Sequence[Words]
    bullets: bool = True


@dataclass(frozen=True)
class Preformatted:
    """A drawing, or other text for a fixed-width font."""

    text: str
    joined: bool = False


@dataclass(frozen=True)
class Source:
    """Some lines of the student's code, by their numbers."""

    lines: Mapping[int, str]
    marked: range  # a terminal shows only these
    column: int = 0  # from 1, for a caret under the first marked line


@dataclass(frozen=True)
class Session:
    """Lines at Python's prompt, and what they gave."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Command:
    command: str
    typed: Sequence[str] = ()


@dataclass(frozen=True)
class Values:
    expected: str
    actual: str


@dataclass(frozen=True)
class PartRow:
    title: str
    score: float
    points: float
    waits_for: str
    note: str


@dataclass(frozen=True)
class Progress:
    rows: Sequence[PartRow]


@dataclass(frozen=True)
class Steps:
    """The stepper. A terminal leaves it out."""

    diagnosis: Diagnosis
    files: Mapping[str, str]


Block = (
    Heading
    | Paragraph
    | Items
    | Preformatted
    | Source
    | Session
    | Command
    | Values
    | Diff
    | Progress
    | Steps
)
