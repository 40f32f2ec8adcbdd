"""What is known about one run, besides the two texts that are compared."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from autograder._checks.output.cases import Cases
from autograder._checks.output.lines import Line
from autograder._checks.output.numbers import value
from autograder._checks.output.tokens import Token, Tokens, as_seen

_STRING = re.compile(r'(?s:""".*?"""|' r"'''.*?''')|" r'"[^"\n]*"|' r"'[^'\n]*'|#.*")
_NOT_PRINTED = re.compile(r"\\[ntr]|\{[^{}]*\}")
_LABEL = re.compile(r"[^:=]*[:=]")
_VALUES = ("none", "true", "false")  # Python spells these, not the program's input


@dataclass(frozen=True)
class Context:
    cases: Cases
    # Where `cases` has only this run: the shapes of the lines in every public golden.
    answer_shapes: Callable[[], Collection[object]] = frozenset
    given: str = ""  # the answers, arguments and files that the program was given
    source: str = ""  # the student's code
    tolerance: float = 0

    @cached_property
    def _given(self) -> Tokens:
        return Tokens(as_seen(self.given))

    @cached_property
    def _given_words(self) -> set[str]:
        """With the parts of a name such as firstName."""
        split = Tokens(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.given))
        return {*self._given.words, *split.words}

    @property
    def given_numbers(self) -> tuple[Decimal, ...]:
        return self._given.values

    @cached_property
    def _strings(self) -> Tokens:
        found = (text for text in _STRING.findall(self.source) if text[0] != "#")
        return Tokens(as_seen(_NOT_PRINTED.sub(" ", "\n".join(found))))

    @cached_property
    def _written_words(self) -> set[str]:
        return {*self._strings.words, *_VALUES}

    @cached_property
    def _spellings(self) -> set[str]:
        return {token.text for token in self._strings.all}

    def is_given(self, token: Token) -> bool:
        if token.kind == "number":
            return value(token.text) in self.given_numbers
        return token.plain in self._given_words

    def is_spelt_out(self, text: str) -> bool:
        """Whether the student's code has this word or number in a string, letter for letter."""
        return text in self._spellings

    def is_worked_out(self, word: str) -> bool:
        """Whether the student's program made this word of its input."""
        is_text = word in self._written_words or word in self.cases.fixed_words
        return bool(self.given and self.source) and not is_text

    def data_in(self, line: Line, printed: Line) -> list[tuple[int, int]]:
        """The spans of a line that come from the input. They count letter for letter.

        `printed` is the student's line, whose words show what was worked out.
        """
        spans: list[tuple[int, int]] = []
        for token in line.tokens.all:
            if token.kind != "word" or token.plain in self.cases.fixed_words:
                continue
            is_made = token.plain in printed.tokens.words and self.is_worked_out(
                token.plain
            )
            if not (is_made or self.is_given(token)):
                continue
            start, end = self._with_punctuation(line.text, token.start, token.end)
            if spans and " " not in line.text[spans[-1][1] : start]:
                start = spans.pop()[0]
            spans.append((start, end))
        return spans

    def label_end(self, line: Line) -> int:
        """Where a label such as "Your name is:" ends, if the student's code spells it out."""
        label = _LABEL.match(line.text)
        is_written = label and {*Tokens(label[0]).words} <= self._written_words
        return label.end() if label and is_written else 0

    def _with_punctuation(self, text: str, start: int, end: int) -> tuple[int, int]:
        """Widen a word by the marks beside it that the input may have put there."""
        while start and text[start - 1] in self._given_marks:
            start -= 1
        while text[end : end + 1] in self._given_marks:
            end += 1
        return start, end

    @cached_property
    def _given_marks(self) -> set[str]:
        return {"_", *re.findall(r"[^\w\s]", self.given)}
