"""Rewrite a transcript to forgive its prompts, or the last digits of its numbers."""

import re
from collections.abc import Sequence

from autograder._checks.output.layout import tidy
from autograder._runner.replies import Piece

_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_PAUSE = re.compile(r"(?i).{0,40}\b(press|hit)\b.{0,20}\b(enter|return|key)\b.*")


def with_near_numbers(text: str, expected: str, tolerance: float) -> str:
    """Write each number that is near one in `expected` as it is written there."""
    wanted = {float(number): number for number in _NUMBER.findall(expected)}

    def nearest(match: re.Match[str]) -> str:
        value = float(match[0])
        best = min(wanted, key=lambda each: abs(each - value), default=None)
        is_near = best is not None and abs(best - value) <= tolerance
        return wanted[best] if best is not None and is_near else match[0]

    return _NUMBER.sub(nearest, text) if tolerance else text


def ends_in_a_pause(pieces: Sequence[Piece]) -> bool:
    """Such as "Press Enter to close", but not a question that is asked over again."""
    last = pieces[-1].text.strip() if pieces else ""
    is_repeated = any(last in piece.text for piece in pieces[:-1])
    return bool(_PAUSE.fullmatch(last)) and not is_repeated


def with_expected_prompts(pieces: Sequence[Piece], expected: str) -> list[Piece]:
    """Put the expected prompt before each typed answer, as far as the rest agrees.

    A prompt is what stands before the answer on its line, or else the line above.
    """
    wanted = [line for line in expected.split("\n") if line.strip()]
    mended: list[Piece] = []
    start = 0
    for end, typed in enumerate(pieces):
        if not typed.typed:
            continue
        *lines, prompt = "".join(p.text for p in pieces[start:end]).split("\n")
        lines = [line for line in lines if line.strip()]
        bodies = [lines] if prompt.strip() else [lines, lines[:-1]]
        for body in bodies:
            asking = _asking(wanted[len(body) :], typed.text.strip())
            if asking and tidy("\n".join(body)) == tidy("\n".join(wanted[: len(body)])):
                mended.append(typed._replace(text="\n".join([*body, *asking, ""])))
                del wanted[: len(body) + len(asking)]
                break
        else:
            break
        start = end + 1
    return [*mended, *pieces[start:]]


def _asking(lines: list[str], answer: str) -> list[str]:
    """The first line or two, if they are a prompt and this answer."""
    if lines[1:] and lines[1].strip() == answer != lines[0].strip():
        return lines[:2]
    return lines[:1] if lines and lines[0].rstrip().endswith(answer) else []
