"""Source code as coloured lines."""

from functools import lru_cache

from markupsafe import escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

MOST_LINES = 3000
# Some text takes the lexer a time that grows with the square of its length.
_MOST_TO_COLOUR, _LONGEST_LINE = 40_000, 500


@lru_cache(maxsize=256)
def coloured_lines(source: str) -> tuple[str, ...]:
    """As HTML."""
    lines = source.rstrip("\n").split("\n")[:MOST_LINES]
    text = "\n".join(lines)
    if len(text) <= _MOST_TO_COLOUR and max(map(len, lines)) <= _LONGEST_LINE:
        html = highlight(text, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
        if len(coloured := html.removesuffix("\n").split("\n")) == len(lines):
            return tuple(coloured)
    return tuple(str(escape(text)).split("\n"))
