"""A student's questions, as they are stored. Any text may have come from the student."""

from dataclasses import dataclass
from enum import StrEnum

QUESTIONS = 3  # for each student


class Topic(StrEnum):
    VALUE = "value"  # what a variable holds at some point
    COUNT = "count"  # how often a line runs
    RESULT = "result"  # what a call returns or prints
    NODES = "nodes"  # what a linked structure looks like
    CHECK = "check"  # which check fails without a line
    CHANGE = "change"  # what a call returns or prints without a line


@dataclass(frozen=True)
class Excerpt:
    file: str
    lines: tuple[tuple[int, str], ...]  # numbered, without comments and docstrings


@dataclass(frozen=True)
class Question:
    """In its sentences, code is between backticks."""

    topic: Topic
    code: tuple[Excerpt, ...]  # the first is the one that line numbers refer to
    situation: str
    facts: tuple[str, ...]  # all that one needs to know, beyond the program
    asks: str
    answer: tuple[str, ...]
    working: str = ""  # how the answer comes about
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class QuestionSet:
    work: str  # a digest of what was handed in
    made_with: str  # a digest of the checks, the settings and cardlab
    draw: int  # how many times staff have asked for other questions
    questions: tuple[Question, ...] = ()
    fault: str = ""  # of cardlab, if that is why there are none
    version: int = 1
