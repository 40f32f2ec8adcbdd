"""Read one line of output as words, numbers and the symbols that carry a meaning."""

import re
import unicodedata
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from autograder._checks.output.numbers import NUMBER, value

ESCAPE_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
ANY_NUMBER = "0"  # stands for each number in a line's shape
_WORD = r"[^\W\d_]+(?:['’][^\W\d_]+)*|[\u2600-\u27bf\U0001f000-\U0001faff]"
_SYMBOLS = (
    r"(?:(?<=[\d)])|(?<=[\d)] ))(?:[-+*/^%]{1,2}(?= ?[\d(])|:(?=\d))",  # 3 + 4, 12:30
    r"(?:(?<=\w)|(?<=\w ))(?:[<>]=?|[!=]=)(?= ?-?\w)",  # a < b
    r"(?<=\b[^\W\d_])[-+](?![\w-])",  # the grade B+
    r"(?<=[^\W\d_])-(?=\d)",  # what may be a minus sign
    r"(?<![\w)])\?",  # something hidden, and not the end of a question
    r"(?<!\w)[:;]-?[()]",  # a face
    r"(?P<bar>[*█]+|#+(?!\d))",
)
_TOKEN = re.compile(f"(?P<number>{NUMBER})|(?P<word>{_WORD})|{'|'.join(_SYMBOLS)}")
_FRAMED = re.compile(r"\s*([*#]).*\w.*\1\s*")  # like *** Menu ***


class Token(NamedTuple):
    kind: str  # "word", "number" or "symbol"
    text: str
    start: int
    end: int

    @property
    def plain(self) -> str:
        """The text without what never changes its meaning: capitals and apostrophes."""
        return self.text.casefold().replace("'", "").replace("’", "")


class Tokens:
    def __init__(self, text: str) -> None:
        is_framed = _FRAMED.fullmatch(text[:200])
        self.all = tuple(
            Token(kind if kind in ("word", "number") else "symbol", m[0], *m.span())
            for m in _TOKEN.finditer(text)
            if (kind := m.lastgroup or "") != "bar" or not is_framed
        )
        self.key = tuple(token.plain for token in self.all)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(token.plain for token in self.all if token.kind == "word")

    @cached_property
    def numbers(self) -> tuple[str, ...]:
        return tuple(token.text for token in self.all if token.kind == "number")

    @cached_property
    def values(self) -> tuple[Decimal, ...]:
        return tuple(map(value, self.numbers))

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        return tuple(token.text for token in self.all if token.kind == "symbol")

    @cached_property
    def shape(self) -> tuple[str, ...]:
        """The same for lines that differ only in their numbers and layout."""
        return tuple(ANY_NUMBER if t.kind == "number" else t.plain for t in self.all)


_short_tokens = lru_cache(maxsize=4096)(Tokens)


def tokens(text: str) -> Tokens:
    return _short_tokens(text) if len(text) < 200 else Tokens(text)


def as_seen(text: str) -> str:
    """The text without colours, and with one spelling of line ends and accents."""
    text = ESCAPE_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def tidy(text: str) -> list[str]:
    """The lines that are not blank, with single spaces between their words."""
    return [" ".join(words) for line in text.split("\n") if (words := line.split())]
