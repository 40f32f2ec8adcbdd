"""Put a difference in words, for the student and for staff."""

from collections.abc import Sequence

from autograder._checks.output.lines import Line
from autograder._records import Change, Difference, Kind, Weight
from autograder._text import listed

# These cost the assignment's layout_cost. Other cosmetic differences cost its wording_cost.
_LAYOUT = {
    Change.CAPITALS: "capital letters",
    Change.SPACING: "spacing",
    Change.PUNCTUATION: "punctuation",
    Change.LINE_BREAKS: "line breaks",
    Change.NUMBER_FORMAT: "the way a number is written",
    Change.RULE: "a line of dashes or other marks",
    Change.EXTRA_LINE: "extra output, such as a left-over debug print",
}
_SUMMARIES = {
    Change.MISSING_LINE: "A line is missing from your output.",
    Change.EXTRA_LINE: "Your output has an extra line, which reads as a result.",
    Change.NUMBER: "A line of your output has a wrong number, or too many or too few.",
    Change.ROUNDING: "A number in your output is rounded differently.",
    Change.NUMBER_FORMAT: "A number in your output has other leading zeros.",
    Change.ANSWER: "Your output gives a different answer.",
    Change.ORDER: "Your output has its results in the wrong order.",
    Change.WORDING: "A line of your output says something else.",
    Change.PUNCTUATION: "A line of your output has other symbols.",
    Change.TIMING: "A result comes before or after the wrong prompt.",
    Change.RULE: "A line of symbols differs.",
}
UNDECIDED = (
    "The checker cannot tell whether this is right, so it withholds the marks for staff "
    "to decide."
)
NEEDS_A_DECISION = "The checker could not tell whether some of the output is right."


def kind_of(differences: Sequence[Difference]) -> Kind:
    if any(each.weight is not Weight.COSMETIC for each in differences):
        return Kind.WRONG
    is_layout = all(each.change in _LAYOUT for each in differences)
    return Kind.LAYOUT if is_layout else Kind.WORDING


def summary_of(differences: Sequence[Difference]) -> str:
    """A sentence for the student, about the first if that is more than cosmetic."""
    first, changes = differences[0], [each.change for each in differences]
    if first.change is Change.READING and first.actual:
        return "Your program asks for more after the last answer."
    if first.change is Change.READING:
        return "Your program ends before it has read every answer."
    if first.weight is Weight.UNSURE and first.change in (Change.NUMBER, Change.ANSWER):
        return "A line of your output may give a different answer."
    if first.weight is Weight.UNSURE and first.change is Change.ORDER:
        return "Your output has its results in another order."
    if first.weight is not Weight.COSMETIC:
        return _SUMMARIES.get(first.change, "Your output differs.")
    layout = list(dict.fromkeys(_LAYOUT[each] for each in changes if each in _LAYOUT))
    if kind_of(differences) is Kind.LAYOUT:
        return f"Only the layout differs: {listed(layout)}."
    if Change.MISSING_LINE in changes:
        return "The facts are right, but a line is left out."
    if Change.TIMING in changes:
        return "The facts are right, but they come before or after other prompts."
    if {*changes} - {*_LAYOUT} == {Change.PROMPT}:
        return "A prompt is in your own words."
    return "The facts are right, but the wording is your own."


def drawing_summary(ours: Line | None, theirs: Line | None) -> str:
    if not (ours and theirs):
        return "Your drawing lacks a row." if ours else "Your drawing has an extra row."
    if ours.text != theirs.text:
        return "A row of your drawing differs. In a drawing, every space counts."
    has = "has" if theirs.follows_blank else "lacks"
    return f"Your drawing {has} a blank line above this row. In a drawing, that counts."


def advice_for(differences: Sequence[Difference]) -> str:
    """Empty for a wrong result, which the check's own hint is about."""
    weight = differences[0].weight
    if weight is Weight.WRONG:
        return ""
    if weight is Weight.UNSURE:
        return f"{UNDECIDED} To be sure of them, print just what the brief shows."
    if kind_of(differences) is Kind.LAYOUT:
        return "Print just what the brief shows. Blank lines and extra spaces are free."
    if any("None" in d.actual and "None" not in d.expected for d in differences):
        return (
            "Use the brief's words exactly. None appears when you print a call that "
            "returns nothing."
        )
    return "Use the brief's words exactly."


def in_words(difference: Difference) -> str:
    """A phrase that is true of every program with this difference."""
    ours, theirs = f"“{difference.expected}”", f"“{difference.actual}”"
    match difference.change:
        case Change.CHANCE:
            return f"may only draw other random numbers (program {difference.actual})"
        case Change.READING if difference.actual:
            return f"asks {theirs} after the last answer"
        case Change.READING:
            return f"ends without reading the answer to {ours}"
        case Change.PROMPT if difference.expected:
            return f"rewords or leaves out the prompt {ours}"
        case Change.PROMPT:
            return "has a prompt where the solution has none"
        case Change.TIMING:
            return f"prints {ours} before or after another prompt"
        case Change.ORDER if difference.weight is Weight.UNSURE:
            return f"prints {ours} and the other labelled results in another order"
        case Change.LINE_BREAKS:
            return "breaks lines in other places"
    if difference.expected and difference.actual:
        return f"prints {theirs} for {ours}"
    if difference.expected:
        return f"leaves out the line {ours}"
    if difference.actual:
        return f"adds the line {theirs}"
    return "words many lines in its own way"
