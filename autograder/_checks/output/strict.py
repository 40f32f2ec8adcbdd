"""What `strict=True` accepts. Courses rely on it, so it does not follow the fair rules."""

from collections.abc import Sequence

from autograder._checks.output.numbers import same_text
from autograder._checks.output.tokens import tidy
from autograder._runner.replies import Piece


def strict_key(line: str) -> str:
    """Only blank lines, and the spaces within and after a line, are free."""
    line = line.expandtabs().rstrip()
    return line.removesuffix(line.lstrip()) + " ".join(line.split())


def agrees_strictly(expected: str, actual: str, tolerance: float) -> bool:
    ours, theirs = (
        "\n".join(filter(None, map(strict_key, text.split("\n"))))
        for text in (expected, actual)
    )
    return same_text(ours, theirs, tolerance)


def with_expected_prompts(
    pieces: Sequence[Piece], expected: str, tolerance: float
) -> str:
    """Put the expected prompt before each typed answer, as far as the rest agrees.

    A prompt is what stands before the answer on its line, or else the line above.
    """
    wanted = [line for line in expected.split("\n") if line.strip()]
    mended, start = "", 0
    for end in (at for at, piece in enumerate(pieces) if piece.typed):
        *lines, prompt = "".join(p.text for p in pieces[start:end]).split("\n")
        lines = [line for line in lines if line.strip()]
        for body in [lines] if prompt.strip() else [lines, lines[:-1]]:
            asking = _asking(wanted[len(body) :], pieces[end].text.strip())
            ours, theirs = map(_tidied, (wanted[: len(body)], body))
            if asking and same_text(ours, theirs, tolerance):
                mended += "\n".join([*body, *asking, ""])
                del wanted[: len(body) + len(asking)]
                break
        else:
            break
        start = end + 1
    return mended + "".join(piece.text for piece in pieces[start:])


def _tidied(lines: list[str]) -> str:
    return "\n".join(tidy("\n".join(lines)))


def _asking(lines: list[str], answer: str) -> list[str]:
    """The first line or two, if they are a prompt and this answer."""
    if lines[1:] and lines[1].strip() == answer != lines[0].strip():
        return lines[:2]
    return lines[:1] if lines and lines[0].rstrip().endswith(answer) else []
