"""A run's output as lines, with the typed answers taken out and the prompts marked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from autograder._checks.output import english
from autograder._checks.output.tokens import Tokens, as_seen, tokens
from autograder._runner.replies import Piece


class Position(NamedTuple):
    """Where a typed answer begins. It runs to the end of its line."""

    row: int
    column: int


@dataclass(frozen=True)
class Line:
    text: str
    row: int  # in the transcript, from 0
    answers_before: int = 0  # how many had been typed when it was printed
    is_prompt: bool = False
    follows_blank: bool = False

    @cached_property
    def tokens(self) -> Tokens:
        return tokens(self.text)

    @cached_property
    def meanings(self) -> frozenset[str]:
        return english.meanings(self.text)

    @cached_property
    def tidy(self) -> str:
        return " ".join(self.text.split())

    @cached_property
    def is_refusal(self) -> bool:
        return english.is_refusal(self.text)

    @cached_property
    def has_text(self) -> bool:
        return bool(self.tokens.words or self.tokens.numbers)

    @cached_property
    def key(self) -> tuple[str, ...]:
        """The same for lines that differ only in layout."""
        return self.tokens.key if self.has_text else (self.tidy,)


@dataclass(frozen=True)
class Transcript:
    """What a terminal would show."""

    text: str
    typed: tuple[Position, ...] = ()
    is_waiting: bool = False  # it ends at a prompt for which no answer was left

    @classmethod
    def of(cls, pieces: Sequence[Piece], *, is_waiting: bool = False) -> Self:
        texts, typed, row, column = [], [], 0, 0
        for piece in pieces:
            if piece.typed:
                typed.append(Position(row, column))
            texts.append(text := as_seen(piece.text))
            row += text.count("\n")
            column = len(text.rpartition("\n")[2]) + (0 if "\n" in text else column)
        return cls("".join(texts), tuple(typed), is_waiting)

    @cached_property
    def rows(self) -> list[str]:
        return self.text.split("\n")

    @property
    def answers(self) -> list[str]:
        return [self.rows[row][column:] for row, column in self.typed]

    @property
    def prompts(self) -> list[str]:
        """What stands before each answer on its line."""
        return [self.rows[row][:column] for row, column in self.typed]

    @cached_property
    def piped(self) -> str:
        """What a pipe would get, which never sees the typing."""
        columns = dict(self.typed)
        return "".join(
            text[: columns[row]] if row in columns else f"{text}\n"
            for row, text in enumerate(self.rows)
        )

    @cached_property
    def lines(self) -> list[Line]:
        """Those that are not blank."""
        columns = dict(self.typed)
        if self.is_waiting:
            columns[len(self.rows) - 1] = len(self.rows[-1])
        lines: list[Line] = []
        count, follows_blank = 0, False
        for row, whole in enumerate(self.rows):
            text = whole[: columns.get(row)].expandtabs().rstrip()
            if text:
                lines.append(Line(text, row, count, row in columns, follows_blank))
            elif row in columns and lines and lines[-1].answers_before == count:
                # The question may have been printed on the line above.
                is_prompt = english.is_question(lines[-1].text)
                lines[-1] = replace(lines[-1], is_prompt=is_prompt)
            follows_blank = not text
            count += row in columns
        return lines

    def with_prompts_of(self, other: "Transcript") -> str:
        """This text, with the other's prompts in place of its own."""
        rows = self.rows[:]
        for (row, column), prompt in zip(self.typed, other.prompts, strict=False):
            rows[row] = prompt + rows[row][column:]
        return "\n".join(rows)


def with_answers_found(
    text: str, answers: Sequence[str], run: Transcript
) -> Transcript:
    """The expected text as a transcript, where nothing records which parts were typed.

    A result can end like an answer, so the student's own `run` decides between lines.
    """
    rows, found, start = text.split("\n"), list[Position](), 0
    prompts = dict(enumerate(run.prompts))
    gaps = [0] * len(answers)  # how many lines it printed before each prompt
    for line in run.lines:
        if not line.is_prompt and line.answers_before < len(gaps):
            gaps[line.answers_before] += 1
    for count, answer in enumerate(answers):
        places = [
            Position(row, len(rows[row]) - len(answer))
            for row in range(start, len(rows) - 1)
            if rows[row].endswith(answer) and (answer or english.is_question(rows[row]))
        ][:50]
        if not places:
            break
        alike = [p for p in places if rows[p.row][: p.column] == prompts.get(count)]
        later = [p for p in places if p.row >= start + gaps[count]]
        found.append((alike or later or places)[0])
        start = found[-1].row + 1
    return Transcript(text, tuple(found))


def ends_in_a_pause(pieces: Sequence[Piece]) -> bool:
    """Such as "Press Enter to close", but not a question that is asked over again."""
    last = pieces[-1].text.strip() if pieces else ""
    is_repeated = any(last in piece.text for piece in pieces[:-1])
    return english.is_pause(last) and not is_repeated
