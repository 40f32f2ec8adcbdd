"""The comment at the top of a variant's files, which says whose starter they are."""

import re

_STAMP = re.compile(r"(?m)^# Variant (\d{1,9}) \(([0-9a-f]{6})\)")
_MUST_COME_FIRST = re.compile(r"\A(#!.*\n)?(#.*coding[:=].*\n)?")


def stamped(source: str, number: int, code: str) -> str:
    line = f"# Variant {number} ({code})\n"
    return _MUST_COME_FIRST.sub(lambda first: first[0] + line, source, count=1)


def stamped_codes(*sources: str) -> set[str]:
    """The codes of the variants that these files began from."""
    return set(stamped_numbers(*sources))


def stamped_numbers(*sources: str) -> dict[str, int]:
    """Each of those codes, with the number that its variant had in the hand-out."""
    return {code: int(n) for source in sources for n, code in _STAMP.findall(source)}
