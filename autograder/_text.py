"""Words and numbers for messages, and text that is safe to show."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

# Control characters, direction overrides and lone surrogates, but not tab or newline.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or break an encoder."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def clip(text: str, length: int = 200) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def number(value: float) -> str:
    """Write a mark with at most two decimals and no trailing zeros."""
    return f"{round(value, 2) + 0:.2f}".rstrip("0").rstrip(".")


def plural(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a sentence to append to an error, or nothing if no choice is close."""
    close = get_close_matches(word, list(choices), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def differing_span(line: str, other: str) -> tuple[int, int]:
    """Where `line` differs from `other`, in whole words. Spaces do not count."""
    found, others = list(re.finditer(r"\S+", line)), other.split()
    while found and others and found[0][0] == others[0]:
        del found[0], others[0]
    start = found[0].start() if found else len(line)
    while found and others and found[-1][0] == others[-1]:
        del found[-1], others[-1]
    return start, found[-1].end() if found else start


def listed(words: Iterable[str]) -> str:
    """Write "a", "a and b" or "a, b and c"."""
    *rest, last = words
    return f"{', '.join(rest)} and {last}" if rest else last
