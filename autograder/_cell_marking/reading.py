"""Search a cell's text, which may have magics in it, or may not parse at all."""

import re
from collections.abc import Sequence

_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_STRING_OR_COMMENT = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'""")


def is_open(lines: Sequence[str]) -> bool:
    """Whether a statement goes on after these lines."""
    code = _STRING_OR_COMMENT.sub("", "\n".join(lines))
    return sum(map(code.count, "([{")) > sum(map(code.count, ")]}")) or code.endswith(
        "\\"
    )


def names_in(code: str) -> list[str]:
    """The first few names that code uses, less attributes."""
    return list(dict.fromkeys(_NAME.findall(_STRING_OR_COMMENT.sub("", code))))[:50]


def line_that_sets(name: str, text: str) -> int:
    """The last line that defines, imports or assigns a name outside any function, or 0."""
    if name not in text:
        return 0
    word = rf"(?<![\w.]){re.escape(name)}\b"
    sets = re.compile(
        rf"(async +)?(def|class) +{word}|(import|from) .*{word}"
        rf"|[\w, ]{{0,80}}{word}(\[.*\]|[\w, ]{{0,80}}|:[^=]*) *[-+*/]?=(?!=)"
    )
    found, is_in_definition = 0, False
    for at, line in enumerate(text.split("\n"), 1):
        code = line.lstrip()[:300]
        if code and code[0] not in "#)" and not line[0].isspace():
            is_in_definition = False
        if not is_in_definition and sets.match(code):
            found = at
        is_in_definition |= code.startswith(("def ", "async def ", "class "))
    return found
