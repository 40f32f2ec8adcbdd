"""Say why Python cannot read a file, at the line that needs the change."""

import re
import warnings
from collections.abc import Iterator

Found = tuple[int, int, str]  # a line, a column from 1 or 0 for none, and advice


def syntax_slip(source: str, line: int) -> Found | None:
    """`line` is where the student's Python stopped, which may not be this version.

    Without advice, Python's own message says enough.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "", "exec", dont_inherit=True)
    except SyntaxError as error:
        lines = source.split("\n")
        if error.lineno != line or not 0 < line <= len(lines):
            return None
        plain = line, error.offset or 0, ""
        return next(_explanations(lines, line, error.msg), plain)
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def _explanations(lines: list[str], line: int, message: str) -> Iterator[Found]:
    fences = [n for n, text in enumerate(lines, 1) if text.lstrip().startswith("```")]
    if fences and (line in fences or not _is_fenced(line, fences)):
        yield line, 0, (
            "This file has text from a chat or a web page around the code, such as the "
            f"backticks on line {fences[0]}. Delete all that is not Python."
        )
    for number, text in enumerate(lines, 1):
        if re.fullmatch(r"(<{7}|>{7})( .*)?|={7}\s*", text) and number >= line - 1:
            yield number, 1, (
                "This line was put here by a merge in git. Keep one version of the "
                "code around it, and delete the lines of <<<<<<<, ======= and >>>>>>>."
            )
    if opening := _stray_quotes(lines):
        yield opening, lines[opening - 1].find('"""') + 1, (
            'This """ has no partner, so Python takes the code after it for text.'
        )
    if match := re.match(
        r"expected an indented block after (.*) on line (\d+)", message
    ):
        header = int(match[2])
        yield (header if _is_empty(lines, header, line) else line), 0, (
            f"The {match[1]} on line {header} has nothing indented under it. Indent the "
            "lines that belong to it, or delete it if there are none."
        )
    text = lines[line - 1]
    match = re.match(r"\s*(else|elif)\b", text)
    if match and message == "invalid syntax" and not _follows_an_if(lines, line):
        yield line, match.start(1) + 1, (
            f"This `{match[1]}` has no `if`. It must be indented exactly as far as "
            "its `if`, and every line between them must be indented further."
        )
    if re.match(r"\s*else\s+[^:\s]", text):
        yield line, _depth(text) + 1, "`else` takes no test. With a test, it is `elif`."
    if match := re.search(r"=[<>]|&&|\|\||\+\+\s*$", text):
        right = {"=<": "<=", "=>": ">=", "&&": "and", "||": "or", "++": "+= 1"}
        wrong = match[0].strip()
        yield line, match.start() + 1, f"Python writes `{right[wrong]}`, not `{wrong}`."


def _is_fenced(line: int, fences: list[int]) -> bool:
    return sum(fence < line for fence in fences) % 2 == 1


def _depth(text: str) -> int:
    return len(text) - len(text.lstrip())


def _is_empty(lines: list[str], header: int, line: int) -> bool:
    """Rather than having a body that is not indented."""
    text = lines[line - 1]
    return (
        line == header
        or not text.strip()
        or _depth(text) < _depth(lines[header - 1])
        or bool(re.match(r"\s*(else|elif|def|class|@)\b", text))
        or lines[header - 1].strip() == "else:"
    )


def _follows_an_if(lines: list[str], line: int) -> bool:
    depth = _depth(lines[line - 1])
    code = (
        t for t in reversed(lines[: line - 1]) if t.strip()[:1] not in ("", "#", ")")
    )
    above = next((text for text in code if _depth(text) <= depth), "")
    opens = re.match(r"\s*(if|elif|for|while|except)\b", above)
    return bool(opens) and _depth(above) == depth


def _stray_quotes(lines: list[str]) -> int:
    """Python blames the last pair in the file, but the first odd one is the slip."""
    if "\n".join(lines).count('"""') % 2 == 0:
        return 0
    opened = 0
    for number, text in enumerate(lines, 1):
        count = text.count('"""')
        if opened and (count > 1 or re.match(r"\s*(def|class) \w+.*:\s*$", text)):
            break
        if count % 2:
            opened = 0 if opened else number
    return opened
