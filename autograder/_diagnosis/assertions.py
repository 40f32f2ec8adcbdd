"""Put a check's failed assertion in terms of the call that the student's code answered."""

import re
from collections.abc import Sequence
from dataclasses import replace

from autograder._diagnosis.calls import (
    Call,
    field_read_by,
    function_behind,
    last_method_call,
)
from autograder._records import Clues, Finding, Kind, Sign
from autograder._text import clip


def mismatch(last: Call, actual: object, expected: object) -> Finding:
    code, summary, sign = clip(last.code, 80), "The result is wrong.", Sign.NONE
    field = field_read_by(last.code)
    if actual == last.value:
        summary = f"{code} gave the wrong answer."
        sign = Sign.WRONG_STATE if field else Sign.WRONG_RESULT
        if repr(actual) == "<method object>":
            sign = Sign.GAVE_METHOD
            summary = f"{code} gave a method, not its result. Are brackets missing?"
            if field:
                summary = f"{code} is a method, but it should be a property or field."
        elif actual is None and field:
            summary = f"{code} is None."
        elif actual is None:
            summary, sign = f"{code} gave None. Is a return missing?", Sign.GAVE_NONE
    wanted, got = clip(repr(expected), 400), clip(repr(actual), 400)
    if got == wanted:
        got += " (another one)"
    clues = Clues(sign, name=field)
    return Finding(Kind.WRONG, summary, expected=wanted, actual=got, clues=clues)


def failed_assertion(
    message: str,
    compared: tuple[object, object] | None,
    calls: Sequence[Call],
    title: str,
) -> Finding:
    """`compared` has the two sides of an == or `is`, if that is what failed."""
    last = calls[-1] if calls else Call()
    if match := re.match(r"DID NOT RAISE (?:<class ')?(\w+)", message):
        return Finding(
            Kind.WRONG,
            f"{clip(last.code, 80)} should raise {match[1]}, but did not.",
            expected=f"raises {match[1]}",
            actual=clip(repr(last.value)),
            clues=Clues(Sign.NOT_RAISED),
        )
    # pytest puts the check's own message, if any, before its "assert ..." line.
    own_words, *claim = re.split(r"(?:^|\n)assert (.*)", message)
    if compared:
        finding = mismatch(last, *compared)
        before = last_method_call(calls)
        if finding.clues.sign is Sign.WRONG_STATE and before:
            summary = f"After {clip(before, 80)}, {last.code} is wrong."
            finding = replace(finding, summary=summary)
    elif last.code and claim[:1] in ([repr(last.value)], [f"not {last.value!r}"]):
        wanted = claim[0] == repr(last.value)
        finding = Finding(
            Kind.WRONG,
            f"{clip(last.code, 80)} gave {clip(repr(last.value), 80)}.",
            expected=str(wanted),
            actual=clip(repr(last.value), 400),
            clues=Clues(Sign.GAVE_NONE if last.value is None else Sign.WRONG_RESULT),
        )
    else:
        claimed = clip("".join(claim[:1]) or title)
        finding = Finding(Kind.WRONG, f"This does not hold: {claimed}")
    return replace(finding, summary=clip(own_words, 400) or finding.summary)


def wrong_type(error: BaseException, calls: Sequence[Call]) -> Finding | None:
    """The solution passes the check, so a value that it cannot use is the student's."""
    if not isinstance(error, TypeError | AttributeError):
        return None
    # Most calls rightly give None, so only the last can be blamed for that.
    suspects = [call for call in calls[:-1] if call.value is not None] + [*calls[-1:]]
    for code, value in reversed(suspects):
        if re.search(rf"\b{type(value).__name__}\b", str(error)):
            summary = (
                f"{clip(code, 80)} gave {clip(repr(value), 80)}, which is not "
                "the kind of value that the brief asks for."
            )
            sign = Sign.GAVE_NONE if value is None else Sign.WRONG_TYPE
            clues = Clues(sign, function_behind(code))
            return Finding(Kind.WRONG, summary, clues=clues)
    return None
