"""Tell whether two printed numbers are the same."""

import re
from decimal import Decimal
from math import isclose

from autograder._records import Change

# A hyphen is a sign unless it joins two things, as in 3-4. It may come before a currency.
NUMBER = (
    r"(?:(?:(?<=[:=$] )[-−] |(?<![\w)\]%-])[-−])[$€£]?)?"
    r"(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)"
    r"(?:[eE][-+]?[0-9]{1,3}(?![0-9]))?"
)
_NUMBERS = re.compile(f"({NUMBER})")
_DIGITS_OF_A_FLOAT = 15  # with fewer, the program has rounded the number itself
_NEAR_ZERO = 1e-12


def value(number: str) -> Decimal:
    return Decimal(re.sub("[,$€£ ]", "", number).replace("−", "-"))


def are_equal(expected: str, actual: str, tolerance: float = 0) -> bool:
    """Whether they are written alike, or differ only by rounding error or the tolerance."""
    if expected == actual:
        return True
    ours, theirs = value(expected), value(actual)
    if tolerance and abs(ours - theirs) <= Decimal(str(tolerance)):
        return True
    if ours == theirs:  # -0.0 is what is left of a tiny error
        return "." in actual and not ours and expected.strip("-") == actual.strip("-")
    if not (ours and theirs):
        return abs(ours - theirs) < _NEAR_ZERO
    floats = [n for n in (expected, actual) if "." in n]
    is_long = any(len(value(n).as_tuple().digits) >= _DIGITS_OF_A_FLOAT for n in floats)
    # A float that stands for a large whole number has lost digits that matter.
    is_comparable = len(floats) == 2 or abs(ours) < 10**9
    return is_long and is_comparable and isclose(ours, theirs, rel_tol=1e-12)


def change_in(expected: str, actual: str) -> Change:
    """How two numbers that are not equal differ."""
    ours, theirs = value(expected), value(actual)
    if ours == theirs:
        return Change.NUMBER_FORMAT
    places = min(_places(ours), _places(theirs))
    is_rounded = abs(ours - theirs) <= Decimal(5).scaleb(-places - 1)
    if places and is_rounded and (ours < 0) == (theirs < 0):
        return Change.ROUNDING
    return Change.NUMBER


def _places(number: Decimal) -> int:
    return max(0, -int(number.as_tuple().exponent))


def leading_zeros(number: str) -> int:
    """They are part of the answer in a date, a time or a code."""
    digits = re.sub(r"^\D+|\D.*", "", number) if "." not in number[:2] else ""
    return len(digits[:-1]) - len(digits[:-1].lstrip("0"))


def same_text(expected: str, actual: str, tolerance: float = 0) -> bool:
    """Whether two texts are the same, if equal numbers may be written differently."""
    ours, theirs = expected.split("\n"), actual.split("\n")
    return len(ours) == len(theirs) and all(
        a == b or _same_line(a, b, tolerance) for a, b in zip(ours, theirs, strict=True)
    )


def _same_line(expected: str, actual: str, tolerance: float) -> bool:
    ours, theirs = _NUMBERS.split(expected), _NUMBERS.split(actual)
    return ours[::2] == theirs[::2] and all(
        are_equal(a, b, tolerance)
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )


def with_near_numbers(text: str, expected: str, tolerance: float) -> str:
    """The text, with each number that equals one in `expected` written as it is there."""
    wanted = dict.fromkeys(_NUMBERS.findall(expected))

    def nearest(match: re.Match[str]) -> str:
        found = match[0]
        if found in wanted:
            return found
        near = (each for each in wanted if are_equal(each, found, tolerance))
        return min(
            near, key=lambda each: abs(value(each) - value(found)), default=found
        )

    return _NUMBERS.sub(nearest, text)
