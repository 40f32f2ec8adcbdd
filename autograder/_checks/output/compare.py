"""Compare what a program printed with what it should have, as a fair teacher would."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import zip_longest

from autograder._checks.output.context import Context
from autograder._checks.output.describing import (
    advice_for,
    drawing_summary,
    kind_of,
    summary_of,
)
from autograder._checks.output.differences import Found, find_differences
from autograder._checks.output.drawings import has_drawing
from autograder._checks.output.excerpts import diff_at, first_unequal_rows, printed_by
from autograder._checks.output.judges import Fault, Judge, up_to_topic
from autograder._checks.output.lines import Transcript
from autograder._checks.output.numbers import same_text, with_near_numbers
from autograder._checks.output.reweighing import (
    strictly,
    vouched_for,
    with_words_as_facts,
)
from autograder._checks.output.stray_prints import stray_prints
from autograder._checks.output.strict import (
    agrees_strictly,
    strict_key,
    with_expected_prompts,
)
from autograder._checks.output.tokens import as_seen, tidy, tokens
from autograder._records import Change, Difference, Finding, Kind, Weight
from autograder._runner.replies import Piece

_MOST_EXTRA_LINES = 5000  # more is a runaway loop, and slow to look through
_OF_WHOLE_LINES = (Change.MISSING_LINE, Change.EXTRA_LINE, Change.DRAWING, Change.RULE)
_MOST_DIFFERENCES = 20  # of one weight, for staff to decide one by one


class Strictness(Enum):
    FAIR = "only the facts must be right"
    WORDS = "so must the words, for a text that nothing shows the facts of"
    STRICT = "so must capitals, punctuation and indentation, except in prompts"
    EXACT = "so must everything that a pipe gets, except spaces at the end of a line"


@dataclass(frozen=True)
class Rules:
    strictness: Strictness = Strictness.FAIR
    judge: Judge | None = None
    topic: str = ""


class OutputComparison:
    """After `finding()`, `faults` has the judge's, up to the first on the topic."""

    def __init__(
        self,
        expected: Transcript,
        pieces: Sequence[Piece],
        context: Context,
        rules: Rules,
        *,
        is_waiting: bool = False,
    ) -> None:
        self._expected, self._context, self._rules = expected, context, rules
        self._pieces = [piece._replace(text=as_seen(piece.text)) for piece in pieces]
        self._actual = Transcript.of(self._pieces, is_waiting=is_waiting)
        self.faults: list[Fault] = []

    def finding(self) -> Finding | None:
        """The first difference that matters most, with all the others in `differences`."""
        expected, actual, rules = self._expected, self._actual, self._rules
        if actual.text == expected.text or self._is_same_when_piped():
            return None
        if len(actual.rows) > len(expected.rows) + _MOST_EXTRA_LINES:
            is_flood = len(tidy(actual.text)) > len(expected.rows) + _MOST_EXTRA_LINES
            if is_flood:
                return self._plainly_wrong()
        if rules.strictness is Strictness.EXACT:
            return self._inexact()
        if rules.strictness is Strictness.STRICT:
            return self._strict()
        if rules.judge:
            return self._judged(rules.judge)
        found: Iterable[Found] = find_differences(expected, actual, self._context)
        if rules.strictness is Strictness.WORDS:
            found = map(with_words_as_facts, found)
        return self._from(found)

    def _is_same_when_piped(self) -> bool:
        """Then it does not matter when the program reads its input."""
        if not self._is_same_after(tidy):
            return False
        is_strict = self._rules.strictness in (Strictness.STRICT, Strictness.EXACT)
        if is_strict or has_drawing(self._expected.lines):
            return self._is_same_after(_without_trailing_spaces)
        return True

    def _is_same_after(self, clean: Callable[[str], Iterable[str]]) -> bool:
        ours, theirs = (
            "\n".join(clean(each.piped)) for each in (self._expected, self._actual)
        )
        return same_text(ours, theirs, self._context.tolerance)

    def _judged(self, judge: Judge) -> Finding | None:
        """A judge knows the facts, so what it lets pass is cosmetic."""
        expected, context = self._expected.text, self._context
        strays = stray_prints(expected, self._pieces, context.answer_shapes())
        if strays is None:
            self.faults = self._faults_in(judge, self._actual.text)
            if self.faults and self._actual.typed:
                mended = self._actual.with_prompts_of(self._expected)
                if mended != self._actual.text and not self._faults_in(judge, mended):
                    self.faults = []
            if self.faults:
                return self._from_fault(self.faults[0])
            # With the facts right, even a line that looks like an answer may be debugging.
            strays = stray_prints(expected, self._pieces, None)
        found = find_differences(self._expected, self._actual, context)
        return self._from(vouched_for(each, strays) for each in found)

    def _faults_in(self, judge: Judge, text: str) -> list[Fault]:
        expected = self._expected.text
        if tolerance := self._context.tolerance:
            text = with_near_numbers(text, expected, tolerance)
        return up_to_topic(judge(expected, text), self._rules.topic)

    def _from_fault(self, fault: Fault) -> Finding:
        if fault.expected_line is None or fault.actual_line is None:
            finding = self._plainly_wrong()
        else:
            rows = fault.expected_line, fault.actual_line
            finding = self._plainly_wrong(rows, fault.by_line_end)
        return replace(
            finding, summary=fault.summary or finding.summary, rule=fault.rule
        )

    def _plainly_wrong(
        self, rows: tuple[int, int] | None = None, by_line_end: bool = False
    ) -> Finding:
        """A finding that says where the output differs, and not how."""
        expected, actual = self._expected.text, self._actual.text
        rows = rows or first_unequal_rows(expected, actual, lambda s: tokens(s).key)
        if not actual.strip():
            summary = "There is no text at all."
        elif rows[1] >= len(self._actual.rows):
            summary = "Your output stops too soon."
        elif rows[0] >= len(self._expected.rows):
            summary = "Your output goes on after it should have ended."
        elif "\n" not in expected:
            summary = "The text differs."
        else:
            summary = f"Line {rows[1] + 1} of your output differs."
        place = printed_by(self._pieces, expected, rows, by_line_end)
        return Finding(
            Kind.WRONG, summary, "", place, diff=diff_at(expected, actual, rows)
        )

    def _strict(self) -> Finding | None:
        """The strict rule gives the verdict, and the fair one finds what to show."""
        expected, actual = self._expected.text, self._actual.text
        tolerance = self._context.tolerance
        if agrees_strictly(expected, actual, tolerance):
            return None
        rows = first_unequal_rows(expected, actual, strict_key)
        mended = with_expected_prompts(self._pieces, expected, tolerance)
        found = find_differences(self._expected, self._actual, self._context)
        if agrees_strictly(expected, mended, tolerance):
            prompts = [strictly(each) for each in found if each.is_in_prompt]
            return self._from(prompts or [self._prompt_at(rows)])
        finding = self._from(map(strictly, found))
        if finding and finding.kind is Kind.WRONG:
            return finding
        return self._plainly_wrong(self._first_unequal_results() or rows)

    def _prompt_at(self, rows: tuple[int, int]) -> Found:
        asked = [s for s in self._expected.lines if s.is_prompt and s.row <= rows[0]]
        ours = asked[-1] if asked else None
        difference = Difference(
            Change.PROMPT, Weight.COSMETIC, ours.tidy if ours else ""
        )
        return Found(difference, ours, None, rows)

    def _inexact(self) -> Finding:
        """The first real difference is shown before a cosmetic one, though both fail."""
        expected, actual = self._expected, self._actual
        fair = self._from(find_differences(expected, actual, self._context))
        rule = (
            "The output must be exactly the brief's, with its prompts and blank lines."
        )
        if fair and fair.differences[0].weight is Weight.WRONG:
            return fair
        if fair:
            first = replace(fair.differences[0], weight=Weight.WRONG)
            return replace(fair, kind=Kind.WRONG, rule=rule, differences=(first,))
        pairs = zip_longest(
            *([row.rstrip() for row in t.rows] for t in (expected, actual))
        )
        row = next((n for n, (ours, theirs) in enumerate(pairs) if ours != theirs), 0)
        summary = "Your output differs in its spaces or blank lines."
        return replace(self._plainly_wrong((row, row)), summary=summary, rule=rule)

    def _from(self, found: Iterable[Found]) -> Finding | None:
        distinct: dict[Difference, Found] = {}
        for each in found:
            distinct.setdefault(each.difference, each)
            if each.difference.weight is Weight.WRONG and not each.is_only_strict:
                break
        if not distinct:
            return None
        first, *_ = ranked = sorted(distinct.values(), key=_rank)
        differences = _at_most([each.difference for each in ranked])
        expected, actual = self._expected.text, self._actual.text
        place = printed_by(self._pieces, expected, first.rows) if first.theirs else None
        summary = summary_of([first.difference, *differences[1:]])
        if first.difference.change is Change.DRAWING:
            summary = drawing_summary(first.ours, first.theirs)
        if first.is_only_strict:
            summary = f"Line {first.rows[1] + 1} of your output differs."
        is_a_value = self._rules.strictness is Strictness.WORDS and "\n" not in expected
        if is_a_value and differences[0].weight is Weight.WRONG:
            summary = "The text differs."
        if not actual.strip() and differences[0].weight is Weight.WRONG:
            summary = "There is no text at all."
        diff = diff_at(expected, actual, first.rows)
        if first.difference.change in _OF_WHOLE_LINES:
            diff = replace(diff, is_missing=not first.theirs, is_extra=not first.ours)
        return Finding(
            kind_of(differences),
            summary,
            advice_for(differences),
            place,
            diff=diff,
            differences=differences,
        )

    def _first_unequal_results(self) -> tuple[int, int] | None:
        """Their rows. A reworded prompt before them is not what fails the check."""
        ours, theirs = (
            [line for line in t.lines if not line.is_prompt]
            for t in (self._expected, self._actual)
        )
        pairs = zip(ours, theirs, strict=False)
        return next(
            (
                (a.row, b.row)
                for a, b in pairs
                if strict_key(a.text) != strict_key(b.text)
            ),
            None,
        )


def _without_trailing_spaces(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")]


def _rank(found: Found) -> tuple[int, bool, bool]:
    """Sorts the most serious first. Otherwise the order of the lines stays."""
    difference = found.difference
    is_layout = kind_of([difference]) is Kind.LAYOUT
    return -list(Weight).index(difference.weight), found.is_only_strict, is_layout


def _at_most(differences: list[Difference]) -> tuple[Difference, ...]:
    """Too many cosmetic ones become one. So many doubtful ones are simply wrong."""
    real = [each for each in differences if each.weight is not Weight.COSMETIC]
    cosmetic = differences[len(real) :]
    if len(real) > _MOST_DIFFERENCES:
        real = [replace(real[0], weight=Weight.WRONG)]
    if len(cosmetic) > _MOST_DIFFERENCES:
        changes = dict.fromkeys(each.change for each in cosmetic)
        cosmetic = [Difference(change, Weight.COSMETIC) for change in changes]
    return (*real, *cosmetic)
