"""What the solution's cases, taken together, show to be fixed text or a result."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

from autograder._checks.output.drawings import Art, art_in
from autograder._checks.output.lines import Line, Transcript

Shape = tuple[str, ...]


class Cases:
    def __init__(self, transcripts: Iterable[Transcript]) -> None:
        self._transcripts = list(dict.fromkeys(transcripts))
        self._rivals: dict[Shape, list[Line]] = {}

    @cached_property
    def _cases(self) -> list[list[Line]]:
        return [each.lines for each in self._transcripts]

    @cached_property
    def _results(self) -> list[list[Line]]:
        return [[line for line in case if not line.is_prompt] for case in self._cases]

    @cached_property
    def are_varied(self) -> bool:
        """Whether their results differ. If not, nothing shows what would change."""
        return len({tuple(line.tidy for line in case) for case in self._results}) > 1

    @cached_property
    def examples(self) -> dict[Shape, Line]:
        """A result of each shape."""
        return {line.tokens.shape: line for case in self._results for line in case}

    @cached_property
    def _counts(self) -> dict[Shape, Counter[int]]:
        """How many results of each shape each case has."""
        counts: dict[Shape, Counter[int]] = defaultdict(Counter)
        for number, case in enumerate(self._results):
            for line in case:
                counts[line.tokens.shape][number] += 1
        return counts

    @cached_property
    def fixed_words(self) -> set[str]:
        """The words that every case prints."""
        return self._in_every_case(
            {word for line in case for word in line.tokens.words}
            for case in self._cases
        )

    @cached_property
    def _fixed_lines(self) -> set[str]:
        return self._in_every_case({s.tidy for s in case} for case in self._results)

    def _in_every_case(self, found: Iterable[set[str]]) -> set[str]:
        return set.intersection(*found) if self.are_varied else set()

    def is_fixed(self, line: Line) -> bool:
        """Whether every case prints just this, so that it is no result."""
        return line.tidy in self._fixed_lines and not self.rivals(line)

    @cached_property
    def has_pictures(self) -> bool:
        return any(
            art.get(line.row) is Art.PICTURE and not self.is_fixed(line)
            for case in self._results
            for art in [art_in(case)]
            for line in case
        )

    @cached_property
    def may_end_with_a_result(self) -> bool:
        """Whether some case prints a result after its last answer."""
        return any(
            line.answers_before == len(transcript.typed) and not self.is_fixed(line)
            for transcript, case in zip(self._transcripts, self._results, strict=True)
            for line in case
        )

    def is_status(self, line: Line) -> bool:
        """Whether every case has such a line, and some repeat it between answers."""
        counts = self._counts[line.tokens.shape]
        is_everywhere = self.are_varied and len(counts) == len(self._cases)
        is_repeated = any(count > 1 for count in counts.values())
        return is_everywhere and is_repeated and not self.is_listed(line)

    def is_labelled(self, line: Line) -> bool:
        """Whether it is a number under a label that every case prints just once."""
        if not (self.are_varied and line.meanings and len(line.tokens.numbers) == 1):
            return False
        counts = self._counts.get(line.tokens.shape, Counter())
        is_once_each = list(counts.values()) == [1] * len(self._cases)
        return is_once_each and not self.is_fixed(line)

    def never_changes(self, line: Line) -> bool:
        """Whether every result of this shape has this line's numbers."""
        return self._values.get(line.tokens.shape) == {line.tokens.values}

    @cached_property
    def _values(self) -> dict[Shape, set[tuple[Decimal, ...]]]:
        values: dict[Shape, set[tuple[Decimal, ...]]] = defaultdict(set)
        for line in (line for case in self._results for line in case):
            values[line.tokens.shape].add(line.tokens.values)
        return values

    def is_listed(self, line: Line) -> bool:
        """Whether some case prints several such lines in a row, so that their number counts."""
        return line.tokens.shape in self._listed

    @cached_property
    def _listed(self) -> set[Shape]:
        counts = Counter(
            (number, line.answers_before, line.tokens.shape)
            for number, case in enumerate(self._results)
            for line in case
        )
        return {shape for (_, _, shape), count in counts.items() if count > 1}

    def rivals(self, line: Line) -> list[Line]:
        """Results that the solution prints in place of this one, as lose is for win."""
        shape = line.tokens.shape
        if shape not in self._rivals:
            self._rivals[shape] = [
                other
                for key, other in self.examples.items()
                if line.has_text and other.has_text and self._are_rivals(shape, key)
            ]
        return self._rivals[shape]

    def _are_rivals(self, ours: Shape, theirs: Shape) -> bool:
        here, there = self._counts.get(ours, Counter()), self._counts[theirs]
        if here.keys() - there.keys() and there.keys() - here.keys():
            return True
        # Two labels such as Min and Max come once each in a case. Results do not.
        are_labels = here == there and set(here.values()) == {1}
        return differ_by_a_word(ours, theirs) and not are_labels

    def is_telling(self, prompt: Line) -> bool:
        """Whether a prompt holds a result, as in "You have 3 left. Your move?"."""
        ours = prompt.tokens
        return any(
            other.tokens.key != ours.key
            and (
                other.tokens.shape == ours.shape
                or (len(ours.key) > 2 and differ_by_a_word(ours.key, other.tokens.key))
            )
            for other in self._prompts[prompt.answers_before].values()
        )

    @cached_property
    def _prompts(self) -> dict[int, dict[str, Line]]:
        """The different prompts for the first answer, the second, and so on."""
        prompts: dict[int, dict[str, Line]] = defaultdict(dict)
        for line in (line for case in self._cases for line in case if line.is_prompt):
            prompts[line.answers_before][line.tidy] = line
        return prompts


def differ_by_a_word(ours: Shape, theirs: Shape) -> bool:
    if len(ours) != len(theirs):
        return False
    changed = [a + b for a, b in zip(ours, theirs, strict=True) if a != b]
    return len(changed) == 1 and not any(map(str.isdigit, changed[0]))
