"""Every way in which a run's output differs from the expected one, and how much it matters."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from autograder._checks.output.alignment import (
    Pair,
    align,
    in_order_of_labels,
    with_expected_breaks,
)
from autograder._checks.output.changed_lines import ChangedLine, layout_change
from autograder._checks.output.changed_numbers import Verdict, only_input_moved
from autograder._checks.output.context import Context
from autograder._checks.output.drawings import Art, art_in, is_wordless
from autograder._checks.output.lines import Line, Transcript
from autograder._checks.output.patterns import pattern
from autograder._checks.output.unpaired_lines import weigh_extra, weigh_missing
from autograder._records import Change, Difference, Weight

_NEIGHBOURS = 10  # of the results that an extra line is set beside


class Found(NamedTuple):
    """A difference, and where it shows."""

    difference: Difference
    ours: Line | None
    theirs: Line | None
    rows: tuple[int, int]  # in the expected and the actual text
    is_in_prompt: bool = False
    is_only_strict: bool = False  # it is wrong only because the check is strict


def find_differences(
    expected: Transcript, actual: Transcript, context: Context
) -> Iterator[Found]:
    """Those in the results come first, in order, and then those in the prompts."""
    return _Comparison(expected, actual, context).differences()


class _Comparison:
    def __init__(
        self, expected: Transcript, actual: Transcript, context: Context
    ) -> None:
        self._expected, self._actual, self._context = expected, actual, context
        self._cases = context.cases
        self._art = art_in(expected.lines)
        self._results = [
            line
            for line in expected.lines
            if not line.is_prompt or self._cases.is_telling(line)
        ]
        wanted = {line.row for line in self._results}
        self._prompts = [line for line in expected.lines if line.row not in wanted]
        # A prompt in the student's own words may hold a result, so it is aligned too.
        usual = {line.key for line in self._prompts}
        printed = [s for s in actual.lines if not (s.is_prompt and s.key in usual)]
        text = [s for s in self._results if self._art.get(s.row, Art.RULE) is Art.RULE]
        self._printed = with_expected_breaks(text, printed)
        self._rebroken = next(
            (b for a, b in zip(printed, self._printed, strict=False) if a is not b),
            None,
        )
        labelled = [line for line in text if self._cases.is_labelled(line)]
        in_order = in_order_of_labels(labelled, self._printed)
        self._moved = labelled[0] if in_order else None
        self._printed = in_order or self._printed
        self._pairs = list(align(self._results, self._printed))
        self._matches = [(a, b) for a, b in self._pairs if a and b]
        self._matches_at: dict[int, list[tuple[Line, Line]]] = defaultdict(list)
        for pair in self._matches:
            self._matches_at[pair[1].answers_before].append(pair)

    def differences(self) -> Iterator[Found]:
        is_reordered = self._is_reordered()
        asked = self._own_prompts()
        for pair, rows in zip(self._pairs, self._rows(), strict=True):
            ours, theirs = pair
            if ours and theirs is self._rebroken and theirs:
                yield self._found(
                    (Change.LINE_BREAKS, Weight.COSMETIC), ours, None, rows
                )
            if ours and ours is self._moved:
                # Only the brief says whether "Max: 9" may come before "Min: 3".
                yield self._found((Change.ORDER, Weight.UNSURE), ours, theirs, rows)
            is_prompt = theirs and asked.get(theirs.answers_before) is theirs
            verdict = self._verdict(ours, theirs)
            if verdict and not (is_prompt and verdict[1] is Weight.COSMETIC):
                if is_reordered and verdict[1] is not Weight.COSMETIC:
                    verdict = Change.ORDER, Weight.WRONG
                yield self._found(verdict, ours, theirs, rows)
        yield from self._in_reading()
        yield from self._in_timing()
        yield from self._in_prompts(asked)

    def _rows(self) -> list[tuple[int, int]]:
        """For each pair its rows. A line that is not there has the row of the next."""
        ours, theirs = len(self._expected.rows), len(self._actual.rows)
        rows = []
        for expected, actual in reversed(self._pairs):
            ours = expected.row if expected else ours
            theirs = actual.row if actual else theirs
            if expected and not actual:  # it belongs before the next prompt
                prompts = self._actual.typed[expected.answers_before :][:1]
                theirs = min([theirs, *(prompt.row for prompt in prompts)])
            rows.append((ours, theirs))
        return rows[::-1]

    def _is_reordered(self) -> bool:
        """Whether it has every result, but not in their order."""
        ours = [line.key for line in self._results if line.has_text]
        wanted = set(ours)
        theirs = [line.key for line in self._printed if line.key in wanted]
        numbers, shown = (
            [n for line in lines if not line.is_prompt for n in line.tokens.values]
            for lines in (self._results, self._printed)
        )
        return _is_shuffled(ours, theirs) or (
            _is_shuffled(numbers, shown)
            and not only_input_moved(numbers, shown, self._context)
        )

    def _verdict(self, ours: Line | None, theirs: Line | None) -> Verdict | None:
        art = self._art.get(ours.row) if ours else None
        if ours and art in (Art.RULE, Art.PICTURE):
            return self._in_drawing(ours, theirs, art)
        if ours and theirs:
            return self._in_text(ours, theirs, art)
        if ours:
            return Change.MISSING_LINE, weigh_missing(
                ours, self._expected, self._actual, self._context
            )
        assert theirs
        is_a_row = is_wordless(theirs) and self._is_beside_a_drawing(theirs)
        if is_a_row and self._cases.has_pictures and not theirs.is_prompt:
            return Change.DRAWING, Weight.WRONG
        if theirs.has_text or theirs.is_prompt:
            return Change.EXTRA_LINE, self._weigh_extra(theirs)
        if self._cases.has_pictures:
            return Change.DRAWING, Weight.WRONG
        return Change.RULE, Weight.COSMETIC

    def _is_beside_a_drawing(self, line: Line) -> bool:
        return not self._drawn_rows.isdisjoint((line.row - 1, line.row + 1))

    @cached_property
    def _drawn_rows(self) -> set[int]:
        return {b.row for a, b in self._matches if self._art.get(a.row) is Art.PICTURE}

    def _in_drawing(self, ours: Line, theirs: Line | None, art: Art) -> Verdict | None:
        if art is Art.RULE:
            if theirs and ours.tidy == theirs.tidy:
                return None
            may_be_a_bar = ours.tokens.symbols and not self._cases.is_fixed(ours)
            return Change.RULE, Weight.UNSURE if may_be_a_bar else Weight.COSMETIC
        row_above = ours.row - 1 - ours.follows_blank
        is_inside = self._art.get(row_above) is Art.PICTURE
        is_apart = theirs and is_inside and ours.follows_blank != theirs.follows_blank
        if theirs and ours.text == theirs.text and not is_apart:
            return None
        is_logo = not self._cases.has_pictures
        return Change.DRAWING, Weight.COSMETIC if is_logo else Weight.WRONG

    def _in_text(self, ours: Line, theirs: Line, art: Art | None) -> Verdict | None:
        is_unlike = ours.meanings.isdisjoint(theirs.meanings) and ours.key != theirs.key
        counts = len(ours.tokens.numbers), len(theirs.tokens.numbers)
        is_another_opening = not ours.answers_before and counts[0] != counts[1]
        if is_unlike and is_another_opening and self._cases.is_fixed(ours):
            return Change.WORDING, self._weigh_extra(theirs)
        verdict = ChangedLine(ours, theirs, self._context).verdict()
        if verdict and verdict[1] is not Weight.COSMETIC:
            return verdict
        if ours.row in self._maybe_swapped:
            return Change.WORDING, Weight.UNSURE
        if art is Art.FIGURE and ours.text != theirs.text and ours.key == theirs.key:
            return Change.DRAWING, Weight.UNSURE
        # In place of a line that says nothing, it could give a second answer.
        if verdict and is_unlike and not counts[0] and self._cases.is_fixed(ours):
            return Change.WORDING, self._weigh_extra(theirs)
        return verdict

    @cached_property
    def _maybe_swapped(self) -> set[int]:
        """The rows of results that stand together and all have labels that we do not know."""
        rows: set[int] = set()
        for pairs in self._matches_at.values():
            labels = [ours.meanings for ours, _ in pairs if ours.tokens.numbers]
            common = frozenset.intersection(*labels) if labels else frozenset()
            unknown = [
                ours
                for ours, theirs in pairs
                if ours.tokens.numbers
                and ours.meanings - common
                and theirs.meanings - common
                and (ours.meanings - common).isdisjoint(theirs.meanings)
            ]
            if len({line.meanings for line in unknown}) > 1:
                rows.update(line.row for line in unknown)
        return rows

    def _weigh_extra(self, line: Line) -> Weight:
        near = self._matches_at[line.answers_before]
        if len(near) > 2 * _NEIGHBOURS:
            near = sorted(near, key=lambda pair: abs(pair[1].row - line.row))[
                :_NEIGHBOURS
            ]
        others = [pair for pair in near if pair[1] is not line]
        return weigh_extra(line, others, self._actual, self._context)

    def _own_prompts(self) -> dict[int, Line]:
        """The student's prompt for each answer: the last line before it that is no result."""
        results = {id(theirs) for _, theirs in self._matches}
        # A question on the line above a bare input() need not look like one.
        above = {row - 1 for row, column in self._actual.typed if not column}
        wanted = {line.answers_before for line in self._prompts}
        shown = {line.row for line in self._printed}
        lines = [*self._printed, *(s for s in self._actual.lines if s.row not in shown)]
        return {
            line.answers_before: line
            for line in lines
            if id(line) not in results
            and (
                line.is_prompt or (line.row in above and line.answers_before in wanted)
            )
        }

    def _in_reading(self) -> Iterator[Found]:
        expected, actual = self._expected, self._actual
        if actual.is_waiting:
            rows = len(expected.rows), actual.lines[-1].row
            yield self._found(
                (Change.READING, Weight.UNSURE), None, actual.lines[-1], rows
            )
        elif unread := expected.typed[len(actual.typed) :]:
            row = unread[0].row
            prompt = Line(expected.prompts[len(actual.typed)].strip() or "?", row)
            after = actual.typed[-1].row + 1 if actual.typed else 0
            yield self._found(
                (Change.READING, Weight.UNSURE), prompt, None, (row, after)
            )

    def _in_timing(self) -> Iterator[Found]:
        """To read everything first is harmless. To be one answer behind may not be."""
        count, both = len(self._expected.typed), (self._expected, self._actual)
        has_prompts = any(line.is_prompt for each in both for line in each.lines)
        moved = [
            (a, b) for a, b in self._matches if a.answers_before != b.answers_before
        ]
        if moved and has_prompts and len(self._actual.typed) == count:
            reads_first = any(
                all(line.answers_before in (0, count) for line in side)
                for side in zip(*self._matches, strict=True)
            )
            weight = Weight.COSMETIC if reads_first else Weight.UNSURE
            ours, theirs = moved[0]
            yield self._found(
                (Change.TIMING, weight), ours, theirs, (ours.row, theirs.row)
            )

    def _in_prompts(self, asked: dict[int, Line]) -> Iterator[Found]:
        prompts = {line.answers_before: line for line in self._prompts}
        places = zip(self._expected.typed, self._actual.typed, strict=False)
        for count, (here, there) in enumerate(places):
            ours, theirs = prompts.get(count), asked.get(count)
            if (ours and ours.tidy) == (theirs and theirs.tidy):
                continue
            rows = ours.row if ours else here.row, theirs.row if theirs else there.row
            change = Change.PROMPT
            if ours and theirs and ours.key == theirs.key:
                change = layout_change(ours, theirs)
            found = self._found((change, Weight.COSMETIC), ours, theirs, rows)
            yield found._replace(is_in_prompt=True)

    def _found(
        self,
        verdict: Verdict,
        ours: Line | None,
        theirs: Line | None,
        rows: tuple[int, int],
    ) -> Found:
        change, weight = verdict
        pair: Pair = ours, theirs
        texts = [pattern(line, pair, change, self._context) for line in pair]
        is_by_place = weight is Weight.WRONG or change is Change.ORDER
        if change is Change.PROMPT or (is_by_place and ours):
            texts[1] = ""  # so that those who differ in the same place are one group
        return Found(Difference(change, weight, *texts), ours, theirs, rows)


def _is_shuffled(ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> bool:
    return ours != theirs and Counter(ours) == Counter(theirs)
