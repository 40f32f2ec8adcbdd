"""Say how a printed line differs from the expected line that it stands for."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from autograder._checks.output import english
from autograder._checks.output.changed_numbers import UNITS, ChangedNumbers, Verdict
from autograder._checks.output.context import Context
from autograder._checks.output.lines import Line
from autograder._checks.output.numbers import (
    same_text,
)
from autograder._checks.output.word_order import weigh_word_order
from autograder._records import Change, Weight

_REWORDED = Change.WORDING, Weight.COSMETIC  # it costs more than any layout


class ChangedLine:
    def __init__(self, ours: Line, theirs: Line, context: Context) -> None:
        self._ours, self._theirs, self._context = ours, theirs, context
        self._cases = context.cases

    def verdict(self) -> Verdict | None:
        """The most serious way in which they differ. None if they do not."""
        ours, theirs = self._ours, self._theirs
        if same_text(ours.tidy, theirs.tidy, self._context.tolerance):
            return None
        found = [*self._numbers(), *self._symbols(), *self._data(), *self._words()]
        found.append((layout_change(ours, theirs), Weight.COSMETIC))
        return max(found, key=lambda v: (list(Weight).index(v[1]), v == _REWORDED))

    @cached_property
    def _are_both_refusals(self) -> bool:
        """Any complaint will do, if the solution has only one way to refuse input."""
        ours, theirs = self._ours, self._theirs
        if not (ours.is_refusal and english.is_complaint(theirs.text)):
            return False
        others = (
            s for s in self._cases.examples.values() if s.meanings != ours.meanings
        )
        return self._cases.are_varied and not any(other.is_refusal for other in others)

    def _numbers(self) -> Iterator[Verdict]:
        ours, theirs = self._ours, self._theirs
        if ours.tokens.shape == theirs.tokens.shape or not self._are_both_refusals:
            has_answer_word = bool(self._answer_words and self._rivals)
            yield from ChangedNumbers(
                ours, theirs, self._context, has_answer_word
            ).verdicts()

    def _symbols(self) -> Iterator[Verdict]:
        ours, theirs = self._ours.tokens, self._theirs.tokens
        if self._cases.is_fixed(self._ours) or self._are_both_refusals:
            return
        units = [set(UNITS.findall(line.text)) for line in (self._ours, self._theirs)]
        if all(units) and units[0].isdisjoint(units[1]):
            yield Change.PUNCTUATION, Weight.UNSURE
        if ours.symbols == theirs.symbols:
            return
        is_swapped = ours.words == theirs.words and len(ours.symbols) == len(
            theirs.symbols
        )
        if is_swapped or theirs.shape in self._cases.examples:
            yield Change.ANSWER, Weight.WRONG
        elif ours.words == theirs.words:
            yield Change.PUNCTUATION, Weight.UNSURE
        elif ours.symbols or {"+", "-"} & {*theirs.symbols}:
            yield Change.WORDING, Weight.UNSURE

    @cached_property
    def _data_texts(self) -> tuple[list[str], list[str]]:
        context, printed = self._context, self._theirs
        ours = [self._ours.text[a:b] for a, b in context.data_in(self._ours, printed)]
        spans, start = context.data_in(printed, printed), context.label_end(printed)
        # A word of the student's own label may be in the input by chance.
        unlabelled = [printed.text[a:b] for a, b in spans if a >= start]
        return ours, (
            ours if unlabelled == ours else [printed.text[a:b] for a, b in spans]
        )

    def _data(self) -> Iterator[Verdict]:
        """Where the task is to change a text, its capitals and punctuation are the answer."""
        ours, theirs = self._data_texts
        context = self._context
        if self._are_both_refusals or (
            len(ours) == len(theirs)
            and all(
                a == b or (a.casefold() == b.casefold() and context.is_spelt_out(b))
                for a, b in zip(ours, theirs, strict=True)
            )
        ):
            return
        unexpected = set(self._theirs.tokens.words) - set(self._ours.tokens.words)
        is_made_up = any(
            token.plain in unexpected
            and context.is_worked_out(token.plain)
            and not context.is_given(token)
            for token in self._theirs.tokens.all
        )
        lacks_a_word = not self._answer_words <= self._theirs.meanings
        if not theirs or (_is_within(ours, theirs) and not lacks_a_word):
            if ours or is_made_up:
                yield Change.ANSWER, Weight.UNSURE
        elif ours or lacks_a_word:
            is_written = all(map(context.is_spelt_out, theirs))
            yield Change.ANSWER, Weight.UNSURE if is_written else Weight.WRONG

    @cached_property
    def _rivals(self) -> list[Line]:
        """Those that differ from our line by their words alone."""
        count = len(self._ours.tokens.numbers)
        rivals = self._cases.rivals(self._ours)
        return [
            other
            for other in rivals
            if other.meanings != self._ours.meanings
            and (len(other.tokens.numbers) == count or not count)
        ]

    @cached_property
    def _answer_words(self) -> frozenset[str]:
        """The words of our line that are its result, so that no rewording can lose them."""
        ours = self._ours
        if self._cases.is_fixed(ours):
            return frozenset()
        if not self._cases.are_varied or ours.is_prompt:
            return ours.meanings - self._cases.fixed_words
        telling = frozenset().union(*(ours.meanings - r.meanings for r in self._rivals))
        numbers = ours.tokens.values
        if numbers and numbers != self._context.given_numbers:
            return telling  # any other word is only the number's label
        return telling or ours.meanings

    def _words(self) -> Iterator[Verdict]:
        ours, theirs = self._ours, self._theirs
        if "".join(ours.tokens.words) == "".join(theirs.tokens.words):
            return
        other = self._cases.examples.get(theirs.tokens.shape)
        if other and other.meanings != ours.meanings and other.tokens.words:
            yield Change.ANSWER, Weight.WRONG
        if self._are_both_refusals:
            is_hedged = any(
                r.meanings <= theirs.meanings for r in self._rivals if r.meanings
            )
            if is_hedged and "not" not in theirs.meanings:
                yield Change.WORDING, Weight.UNSURE
        elif ours.meanings ^ theirs.meanings == {"not"}:
            yield Change.ANSWER, Weight.WRONG
        else:
            yield from self._borrowed_words()
            rivals = self._cases.rivals(ours)
            if not self._cases.is_fixed(ours) and (
                weight := weigh_word_order(ours, theirs, rivals)
            ):
                yield Change.ANSWER, weight
            if self._may_mean_otherwise():
                yield Change.WORDING, Weight.UNSURE
        yield Change.WORDING, Weight.COSMETIC

    def _borrowed_words(self) -> Iterator[Verdict]:
        """Look for the words of another of the solution's lines."""
        ours, said = self._ours.meanings, self._theirs.meanings
        if self._data_texts[0]:
            return  # the other lines are made of other input
        count = len(self._ours.tokens.numbers)
        labels = (
            s for s in self._cases.examples.values() if len(s.tokens.numbers) == count
        )
        rivals = {other.tokens.shape for other in self._rivals}
        for other in [*self._rivals, *(labels if count else ())]:
            foreign, own = other.meanings - ours, ours - other.meanings
            is_rival, is_whole = other.tokens.shape in rivals, foreign <= said
            if foreign & said and not own & said:
                is_plain = is_whole and is_rival and "not" not in said - other.meanings
                yield Change.ANSWER, Weight.WRONG if is_plain else Weight.UNSURE
            elif foreign and is_whole and is_rival:
                yield Change.ANSWER, Weight.WRONG  # it gives both answers

    def _has_another_subject(self) -> bool:
        """Whether the right answer may be said of something else, as in "Bob wins"."""
        ours, theirs = self._ours, self._theirs
        if self._cases.is_fixed(ours) or self._data_texts[0]:
            return False
        if english.names_the_opponent(ours.text) != english.names_the_opponent(
            theirs.text
        ):
            return True
        is_replaced = (
            ours.meanings - theirs.meanings and theirs.meanings - ours.meanings
        )
        is_verdict = self._answer_words or english.has_an_outcome(
            ours.meanings - theirs.meanings
        )
        return bool(is_verdict and is_replaced)

    def _may_mean_otherwise(self) -> bool:
        ours, theirs = self._ours.meanings, self._theirs.meanings
        # In "37 C is 98.6 F", the other unit belongs to the other number.
        has_more = len(self._theirs.tokens.numbers) > len(self._ours.tokens.numbers)
        is_contrary = english.contradicts(ours - theirs if has_more else ours, theirs)
        if (
            is_contrary
            or not self._answer_words <= theirs
            or self._has_another_subject()
        ):
            return True
        if self._cases.is_fixed(self._ours) and not self._ours.answers_before:
            return False
        if self._answer_words and english.adds_a_doubt(ours, theirs):
            return True
        if self._ours.tokens.numbers and english.names_another_quantity(ours, theirs):
            return True
        if not (self._cases.are_varied or self._ours.tokens.numbers or theirs <= ours):
            return True  # one case does not show which words would be another answer
        # "Not found" is an answer, but "No. of months" is a label.
        is_negated = ["not" in each for each in (ours, theirs)]
        is_short_for_number = re.search(r"(?i)\bno(\.| of)", self._theirs.text)
        return is_negated[0] != is_negated[1] and not is_short_for_number


def layout_change(ours: Line, theirs: Line) -> Change:
    """What differs between two lines that say the same."""
    squeezed = ["".join(line.text.split()) for line in (ours, theirs)]
    if squeezed[0] == squeezed[1]:
        return Change.SPACING
    if squeezed[0].casefold() == squeezed[1].casefold():
        return Change.CAPITALS
    if "".join(ours.tokens.words) == "".join(theirs.tokens.words):
        return Change.PUNCTUATION
    return Change.WORDING


def _is_within(part: Sequence[str], whole: Sequence[str]) -> bool:
    remaining = iter(whole)
    return all(item in remaining for item in part)
