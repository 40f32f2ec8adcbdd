"""Mark each student as their own variant, and notice work that fits another better."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache
from os import SEEK_END
from typing import IO, Any

from autograder._course.assignment import Assignment
from autograder._course.dealing import PUBLISHED
from autograder._course.stamps import stamped_codes
from autograder._limits import Options
from autograder._pipeline.worker_process import machine_fault
from autograder._pipeline.workers import mark_batches
from autograder._records import Code, Kind, Result, Submission
from autograder._runner.sandbox import Sandbox
from autograder._text import plural
from autograder._variants.copies import variant_copy
from autograder._variants.dealer import Dealer, as_variant
from autograder._variants.drawing import Variant

_Key = tuple[str, str]  # a submission's student and source


def mark_dealt(
    dealer: Dealer, submissions: Iterable[Submission], options: Options, jobs: int
) -> Generator[Result, None, None]:
    """Yield a result for each submission, which must have come from `dealer.dealt`.

    Those that lost marks come last, since they are also tried as other variants.
    """
    with ExitStack() as stack:
        shelf = _Shelf(stack.enter_context(tempfile.TemporaryFile()))

        @cache
        def copy(number: int) -> Assignment:
            variant = dealer.variants[number]
            return stack.enter_context(variant_copy(dealer.assignment, variant))

        def mark(work: Mapping[int, Iterable[Submission]]) -> Iterator[Result]:
            batches = [(copy(number), work[number]) for number in sorted(work)]
            return stack.enter_context(closing(mark_batches(batches, options, jobs)))

        places: dict[int, list[int]] = defaultdict(list)
        for submission in submissions:
            places[submission.variant].append(shelf.put(submission))
        rivals_of = _rival_finder(dealer, options, stack)
        doubtful: list[int] = []
        trials: dict[int, list[int]] = defaultdict(list)
        for result in mark({n: map(shelf.get, places[n]) for n in places}):
            if not _may_be_for_other_rules(result):
                yield result
                continue
            doubtful.append(shelf.put(result))
            for number in rivals_of(result):
                trial = as_variant(result.submission, dealer.variants[number])
                trials[number].append(shelf.put(replace(trial, marks_only=True)))
        scores: dict[_Key, dict[int, float]] = defaultdict(dict)
        for result in mark({n: map(shelf.get, trials[n]) for n in trials}):
            work = result.submission
            scores[work.student, work.source][work.variant] = result.score or 0
        for result in map(shelf.get, doubtful):
            work = result.submission
            yield _compared(result, scores[work.student, work.source], dealer.variants)


def _may_be_for_other_rules(result: Result) -> bool:
    """Whether it lost marks for more than unwritten code and black's layout."""
    return any(
        outcome.finding.kind is not Kind.UNFINISHED
        and outcome.finding.code is not Code.BLACK
        for outcome in result.outcomes
        if outcome.finding
    )


def _rival_finder(
    dealer: Dealer, options: Options, stack: ExitStack
) -> Callable[[Result], set[int]]:
    """A function that gives the other variants as which a result's work is tried."""
    variants = dealer.variants

    @cache
    def resembled() -> Callable[[Result], set[int]]:
        # Imported here, since it loads pytest, which otherwise only workers need.
        from autograder._variants.resemblance import Resemblance

        sandbox = stack.enter_context(Sandbox(options))
        return Resemblance(dealer.assignment, variants, options, sandbox).rivals

    def rivals_of(result: Result) -> set[int]:
        work = result.submission
        codes = stamped_codes(*work.files.values())
        rivals = {PUBLISHED, *(each.number for each in variants if each.code in codes)}
        untried = set(range(len(variants))) - rivals - {work.variant}
        rivals |= resembled()(result) if len(untried) > 1 else untried
        return rivals - {work.variant}

    return rivals_of


def _compared(
    result: Result, scores: Mapping[int, float], variants: list[Variant]
) -> Result:
    """The same result, which needs review if the work scores more as another variant."""
    best = max(sorted(scores), key=scores.__getitem__, default=PUBLISHED)
    gain = round(scores.get(best, 0) - (result.score or 0), 2)
    if gain <= 0:
        return result
    own = variants[result.submission.variant]
    reason = (
        f"This work fits {variants[best]} better than its own, {own}: it would get "
        f"{plural(gain, 'more mark')}. It may have been written from the wrong brief."
    )
    return replace(result, review=(reason, *result.review))


class _Shelf:
    """Keeps records in a file, so that memory does not grow with the class."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def put(self, record: object) -> int:
        """Return its place."""
        try:
            place = self._file.seek(0, SEEK_END)
            pickle.dump(record, self._file)
            self._file.flush()
        except OSError as error:
            with suppress(OSError):  # or closing it would fail again, and hide this
                self._file.close()
            raise machine_fault(error) from None
        return place

    def get(self, place: int) -> Any:
        self._file.seek(place)
        return pickle.load(self._file)
