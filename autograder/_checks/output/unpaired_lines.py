"""Say how much it matters that a line is left out, or that there is one more."""

from collections.abc import Sequence

from autograder._checks.output import english
from autograder._checks.output.cases import differ_by_a_word
from autograder._checks.output.context import Context
from autograder._checks.output.lines import Line, Transcript
from autograder._checks.output.stray_prints import shapes
from autograder._records import Weight


def weigh_missing(
    line: Line, expected: Transcript, actual: Transcript, context: Context
) -> Weight:
    cases, has_numbers = context.cases, bool(line.tokens.numbers)
    is_opening = bool(expected.typed) and not line.answers_before
    if cases.is_fixed(line):
        if is_opening or not has_numbers:
            return Weight.COSMETIC
        shapes_here = [other.tokens.shape for other in expected.lines]
        is_in_a_series = shapes_here.count(line.tokens.shape) > 1
        return Weight.WRONG if is_in_a_series else Weight.UNSURE
    if is_opening and not cases.are_varied:
        return Weight.UNSURE if has_numbers else Weight.COSMETIC
    results = [other for other in expected.lines if not other.is_prompt]
    has_stopped_early = line.answers_before > len(actual.typed)
    if has_numbers or len(results) == 1 or has_stopped_early:
        return Weight.WRONG
    is_asked_again = line.answers_before < len(expected.typed)
    if is_asked_again and english.is_complaint(line.text):
        return Weight.UNSURE
    return Weight.WRONG if cases.are_varied or cases.rivals(line) else Weight.UNSURE


def weigh_extra(
    line: Line,
    pairs: Sequence[tuple[Line, Line]],
    actual: Transcript,
    context: Context,
) -> Weight:
    """It is cosmetic only if nobody could take it for a result.

    `pairs` are the results of about that moment: the expected line, and the student's.
    """
    if weight := _as_a_known_result(line, pairs, context):
        return weight
    is_opening = bool(actual.typed) and not line.answers_before
    if line.is_prompt or is_opening or line.tidy == "None":
        return Weight.COSMETIC
    if any(_competes(line, ours, theirs, context) for ours, theirs in pairs):
        return Weight.UNSURE
    is_last = line.answers_before >= len(actual.typed)
    is_refused = any(english.is_complaint(ours.text) for ours, _ in pairs)
    if is_last and line.is_refusal and not is_refused:
        return Weight.UNSURE
    if is_last and is_refused and _results_in(line, context):
        return Weight.UNSURE
    # To print nothing may be the answer.
    is_silent = not any(_is_a_result(ours, context) for ours, _ in pairs)
    may_answer = context.cases.may_end_with_a_result and not english.is_courtesy(
        line.text
    )
    if is_last and is_silent and may_answer:
        return Weight.UNSURE
    if english.is_complaint(line.text):
        return Weight.COSMETIC
    return Weight.UNSURE if _names_a_result(line, context) else Weight.COSMETIC


def _is_a_result(line: Line, context: Context) -> bool:
    """The smallest drawing may have only rows that every other has too."""
    is_drawn = context.cases.has_pictures and not line.has_text
    return is_drawn or not context.cases.is_fixed(line)


def _as_a_known_result(
    line: Line, pairs: Sequence[tuple[Line, Line]], context: Context
) -> Weight | None:
    """The weight, if the solution prints such a line somewhere."""
    cases, shape = context.cases, line.tokens.shape
    known = cases.examples.get(shape)
    if known and cases.is_fixed(known) and not line.tokens.numbers:
        is_refusal = line.answers_before and line.is_refusal
        return Weight.UNSURE if is_refusal else Weight.COSMETIC
    # Bare numbers are like any list or debug print, unless they are laid out alike.
    if (
        known
        and not line.tokens.words
        and shapes(line.text).isdisjoint(shapes(known.text))
    ):
        known = None
    if not known:
        is_answer = not line.is_prompt and any(
            each in context.answer_shapes() for each in shapes(line.text)
        )
        return Weight.UNSURE if is_answer else None
    if any(ours.key == line.key for ours, _ in pairs):
        # It says the right thing twice.
        return Weight.COSMETIC if cases.is_status(line) else Weight.UNSURE
    is_second_answer = any(
        ours.tokens.shape == shape or known in cases.rivals(ours) for ours, _ in pairs
    )
    is_unasked = (
        not pairs and cases.rivals(known) and not english.is_complaint(line.text)
    )
    if is_second_answer or is_unasked:
        return Weight.WRONG
    # A menu, or a count that has run out, may be shown once more beside the last result.
    # Any other number there is one that the solution cannot vouch for.
    is_beside_a_result = any(ours.tokens.numbers for ours, _ in pairs)
    says_nothing_new = cases.never_changes(line) or not any(line.tokens.values)
    is_harmless = cases.is_status(line) and is_beside_a_result and says_nothing_new
    return Weight.COSMETIC if is_harmless else Weight.UNSURE


def _competes(line: Line, ours: Line, theirs: Line, context: Context) -> bool:
    """Whether the extra line reads as another answer to what this pair says."""
    if context.cases.is_fixed(ours) or english.is_courtesy(line.text):
        return False
    if english.is_complaint(ours.text) and english.is_complaint(line.text):
        return False
    if line.tokens.shape == theirs.tokens.shape:
        return True
    is_near = any(
        differ_by_a_word(line.tokens.shape, s.tokens.shape) for s in (ours, theirs)
    )
    if is_near and not line.tokens.numbers:
        return True
    has_own_label = not ours.meanings <= theirs.meanings
    has_our_label = bool(ours.meanings) and ours.meanings <= line.meanings
    if line.tokens.numbers and ours.tokens.numbers:
        if line.tokens.numbers == theirs.tokens.numbers:
            return english.contradicts(ours.meanings, line.meanings)
        if len(ours.tokens.numbers) > 1 and line.meanings:  # it has several labels
            has_our_label |= line.meanings <= ours.meanings
        # With its own labels, only a reader can tell which number is the program's answer.
        is_about_input = english.is_echo(line.text) or bool(
            (line.meanings - ours.meanings) & context.cases.fixed_words
        )
        is_echo = is_about_input and not _results_in(line, context)
        return not is_echo and (has_own_label or has_our_label)
    if ours.tokens.numbers and has_own_label and has_our_label:
        return True
    if context.data_in(ours, theirs):
        label = ours.meanings & context.cases.fixed_words
        is_told_apart = (
            label and label <= theirs.meanings and not label <= line.meanings
        )
        return bool(context.data_in(line, line)) and not is_told_apart
    is_negated = line.meanings ^ ours.meanings == {"not"}
    return is_negated or english.contradicts(ours.meanings, line.meanings)


def _results_in(line: Line, context: Context) -> bool:
    """Whether it has a number that is not simply from the input, or a complaint's own."""
    is_complaint = english.is_complaint(line.text)
    return any(
        token.kind == "number"
        and not context.is_given(token)
        and not (is_complaint and context.is_spelt_out(token.text))
        for token in line.tokens.all
    )


def _names_a_result(line: Line, context: Context) -> bool:
    """Whether it has the words by which one of the solution's results is known."""
    cases = context.cases
    for known in cases.examples.values():
        words = known.meanings - cases.fixed_words
        has_numbers = bool(line.tokens.numbers) or not known.tokens.numbers
        if words and words <= line.meanings and has_numbers and cases.rivals(known):
            return True
    return False
