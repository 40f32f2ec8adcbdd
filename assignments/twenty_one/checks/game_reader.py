"""Pick the facts out of a Twenty-One transcript, whatever words surround them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

Line = tuple[int, str]  # its number, and its text in lower case

_CARD = re.compile(
    r"(?<!\d)(\d\d?|ace|jack|queen|king)\W{1,9}of\W{1,9}(club|diamond|heart|spade)s?"
)
_TOTAL = re.compile(r"\btotal: *-?\d")
_PLAYER = re.compile(
    r"\b(?:player|p)[ _#]{0,9}([12]|one|two)\b|\b(first|second|1st|2nd) player"
)
_NOISE = re.compile(r"\x1b\[[0-9;]*m|0x[0-9a-f]+|@")  # colours and addresses
_DRAW = re.compile(
    r"(?<!to )\bdraw\b(?! (a )?card|\W*\d+$)|\btied?\b|no ?(body|one|winner)"
)
_WINNER = re.compile(
    r"(?:winner|champion|victory)[^\w@]*(?:is|goes to)?[^\w@]*(@+)"
    r"|(@+)[^@.!]*\b(?:won|wins?|winner|champion|beats?|defeat(?:s|ed(?! by)))\b(?!:| is)"
)
_LOSER = re.compile(r"(@+)[^@.!]*\b(?:lost|loses?|loser|beaten|defeated by)\b")
_NO_VERDICT = re.compile(
    r"\b(won|wins?) (\d+ (points|pts)|(the|this) (round|turn|hand))|debug|bust"
)
_FAREWELL = re.compile(r"thank|bye|game over|\b(end|done|finished)\b")
_compiled = cache(re.compile)


@dataclass
class Stretch:
    """A card, and the lines from there to the next card. Players are written @ or @@."""

    card: str = ""
    lines: list[Line] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.lines[0][0] if self.lines else 0

    @property
    def end(self) -> int:
        return self.lines[-1][0] if self.lines else 0

    @property
    def numbers(self) -> list[int]:
        return [int(digits) for _, digits in self.find(r"\d{1,9}")]

    @property
    def players(self) -> list[int]:
        return [len(sign) for _, sign in self.find("@+")]

    def find(self, pattern: str) -> list[Line]:
        """The line number and first group of every match."""
        matches = _compiled(pattern).findall
        return [(at, match) for at, line in self.lines for match in matches(line)]

    def since(self, start: int) -> "Stretch":
        return Stretch(self.card, [line for line in self.lines if line[0] >= start])

    def before(self, end: int) -> "Stretch":
        return Stretch(self.card, [line for line in self.lines if line[0] < end])


def read(transcript: str, deck: Sequence[str] = ()) -> list[Stretch]:
    """The first stretch is whatever comes before the first card.

    Knowing the deck lets us pass over the cards that debug prints mention.
    """
    plain = _PLAYER.sub(_sign, _NOISE.sub("", transcript.lower()))
    lines = [(at, s[:500]) for at, s in enumerate(plain.split("\n")) if s.strip()]
    stretches = _split(lines, deck, 0)
    if deck and [s.card for s in stretches[1:]] != deck:
        # Perhaps the cards were listed as they were made.
        for start in [at for at, line in lines if deck[0].lower() in line][1:5]:
            later = _split(lines, deck, start)
            if [s.card for s in later[1:]] == deck:
                return later
    return stretches


def _split(lines: list[Line], deck: Sequence[str], start: int) -> list[Stretch]:
    stretches, shown = [Stretch()], set()
    has_cards = any(_CARD.search(line) for _, line in lines)
    for at, line in lines:
        text, *rest = _CARD.split(line) if at >= start else [line]
        if not has_cards and _TOTAL.search(line):
            stretches.append(Stretch())  # a card was drawn, though not shown
        is_first = True
        for face, suit, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            card, count = f"{face.title()} of {suit.title()}s", len(stretches) - 1
            if card not in shown or not deck or card in deck[count : count + 1]:
                if not is_first:
                    stretches[-1].lines.append((at, text))
                    text = ""
                stretches.append(Stretch(card))
                shown.add(card)
                is_first = False
            text += f" {after}"
        stretches[-1].lines.append((at, text))
    return stretches


def _sign(match: re.Match[str]) -> str:
    return "@" if (match[1] or match[2]) in ("1", "one", "first", "1st") else "@@"


def verdicts(last: Stretch, scores_at: int) -> dict[int, int]:
    """Each winner that is announced (0 for a draw), and the line that does it."""
    lines = [
        (at, re.sub(r"\b([12])\b()", _sign, line))
        for at, line in last.lines
        if re.search(r"[^\W\d]|@", line) and not _NO_VERDICT.search(line)
    ]
    scored = max((at for at, s in lines if re.search(r"\d", s)), default=last.start)
    closing = [(at, s, set(re.findall("@@?", s))) for at, s in lines if at > scored]
    # "Player 1 loses with 25" is about a turn.
    early = [(at, s) for at, s in lines if not re.search(r"los.*\d", s)]
    return (
        _in_english([line for line in lines if line[0] >= scores_at])
        or _in_english([line for line in early if line[0] > last.start])
        # In other words, the closing lines name the winner, or else nobody.
        or {len(min(signs)): at for at, _, signs in closing if len(signs) == 1}
        or dict([(0, at) for at, s, _ in closing if not _FAREWELL.search(s)][:1])
    )


def _in_english(lines: list[Line]) -> dict[int, int]:
    found: dict[int, int] = {}
    for at, line in lines:
        named = [len(after or before) for after, before in _WINNER.findall(line)]
        named += [3 - len(sign) for sign in _LOSER.findall(line)]
        named += [0] if _DRAW.search(line) else []
        found |= {winner: at for winner in named if 0 <= winner <= 2}
    return found
