"""Say how the numbers of a printed line differ from those of the expected line."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from autograder._checks.output.context import Context
from autograder._checks.output.lines import Line
from autograder._checks.output.numbers import are_equal, change_in, leading_zeros, value
from autograder._checks.output.tokens import ANY_NUMBER, Token
from autograder._records import Change, Weight

Verdict = tuple[Change, Weight]
UNITS = re.compile("[$€£%]")
_SIGNED_DIGITS = re.compile(r"-?\d+")


class ChangedNumbers:
    def __init__(
        self, ours: Line, theirs: Line, context: Context, has_answer_word: bool
    ) -> None:
        """With an answer word, as in "4 is even", the numbers may only repeat the input."""
        self._ours, self._theirs, self._context = ours, theirs, context
        self._cases, self._has_answer_word = context.cases, has_answer_word

    def verdicts(self) -> Iterator[Verdict]:
        ours, theirs = self._ours.tokens.numbers, self._theirs.tokens.numbers
        digits = [_SIGNED_DIGITS.findall(" ".join(each)) for each in (ours, theirs)]
        if len(ours) == len(theirs):
            is_reordered = ours != theirs and sorted(ours) == sorted(theirs)
            is_reworded = self._ours.tokens.words != self._theirs.tokens.words
            if (
                is_reordered
                and is_reworded
                and only_input_moved(
                    self._ours.tokens.values, self._theirs.tokens.values, self._context
                )
            ):
                yield Change.WORDING, Weight.UNSURE
                return
            if is_reordered:
                yield Change.ORDER, Weight.WRONG
            for pair in zip(ours, theirs, strict=True):
                yield from self._one_number(*pair)
        elif digits[0] == digits[1]:  # a comma may be a decimal point, or part a list
            yield Change.NUMBER, Weight.UNSURE
        elif len(ours) < len(theirs):
            yield self._added_numbers()
        else:
            yield self._dropped_numbers()

    def _one_number(self, ours: str, theirs: str) -> Iterator[Verdict]:
        if are_equal(ours, theirs, self._context.tolerance):
            return
        change = change_in(ours, theirs)
        if change is Change.NUMBER:
            yield change, Weight.WRONG
        elif change is Change.ROUNDING or leading_zeros(ours) != leading_zeros(theirs):
            yield change, Weight.UNSURE
        elif UNITS.sub("", ours) != UNITS.sub("", theirs):
            yield change, Weight.COSMETIC

    def _added_numbers(self) -> Verdict:
        ours, theirs, context = self._ours, self._theirs, self._context
        added = self._surplus(theirs, ours)
        if added is None or (
            ours.tokens.words == theirs.tokens.words and _has_list(theirs)
        ):
            return Change.NUMBER, Weight.WRONG
        # To repeat the input is harmless, unless the answer is to be picked from it.
        is_picked = any(map(context.is_given, _number_tokens(ours)))
        is_echo = all(map(context.is_given, added)) and not is_picked
        is_title = self._cases.is_fixed(ours) and not ours.tokens.numbers
        is_harmless = (is_echo and not _has_list(theirs)) or is_title
        return Change.WORDING, Weight.COSMETIC if is_harmless else Weight.UNSURE

    def _dropped_numbers(self) -> Verdict:
        ours, theirs, context = self._ours, self._theirs, self._context
        dropped = self._surplus(ours, theirs)
        if self._cases.is_fixed(ours) and not (
            ours.answers_before or theirs.tokens.numbers
        ):
            return Change.WORDING, Weight.COSMETIC
        if dropped is None or not all(map(context.is_given, dropped)):
            return Change.NUMBER, Weight.WRONG
        has_result = self._has_answer_word
        has_result |= not all(map(context.is_given, _number_tokens(theirs)))
        if has_result and not _has_list(ours):
            return Change.WORDING, Weight.COSMETIC
        is_reworded = has_result and ours.tokens.words != theirs.tokens.words
        if is_reworded or ours.tokens.symbols:
            return Change.WORDING, Weight.UNSURE
        return Change.NUMBER, Weight.WRONG

    def _surplus(self, longer: Line, shorter: Line) -> list[Token] | None:
        """The numbers that only the longer has. None unless it has all the other's, in order."""
        wanted, surplus = list(shorter.tokens.numbers), []
        for token in _number_tokens(longer):
            if wanted and (
                value(wanted[0]) == value(token.text)
                or are_equal(wanted[0], token.text, self._context.tolerance)
            ):
                del wanted[0]
            else:
                surplus.append(token)
        return None if wanted else surplus


def only_input_moved(
    ours: Sequence[Decimal], theirs: Sequence[Decimal], context: Context
) -> bool:
    """Whether the results keep their order, as in "9 is the square of 3" for "3 squared is 9"."""
    given = set(context.given_numbers)
    wanted, shown = ([n for n in each if n not in given] for each in (ours, theirs))
    return bool(wanted) and wanted == shown


def _number_tokens(line: Line) -> list[Token]:
    return [token for token in line.tokens.all if token.kind == "number"]


def _has_list(line: Line) -> bool:
    """Whether two numbers stand side by side, so that one more or less changes the result."""
    shape = line.tokens.shape
    return (ANY_NUMBER, ANY_NUMBER) in zip(shape, shape[1:], strict=False)
