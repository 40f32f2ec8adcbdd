"""Pick the facts out of a Twenty-One transcript, whatever words surround them."""

import re
from dataclasses import dataclass, field

_CARD = re.compile(
    r"\b(\d+|ace|jack|queen|king)\W+of\W+(club|diamond|heart|spade)s?(?![a-z])"
)
_PLAYER = re.compile(
    r"\b(?:player|p)[ _#]*([12]|one|two)\b|\b(first|second|1st|2nd) player"
)
_DRAW = re.compile(
    r"(?<!to )\bdrawn?\b(?! (a )?card)|\btied?\b|equal|no ?(body|one|winner)"
)
_WIN = re.compile(r"\b(won|wins?|winner|victor\w*|champion|beats?|defeat\w*)\b")
_LOSS = re.compile(r"\b(lost|loses|loser)\b")
# "Player 1 wins 10 points" and "wins the round" are about a turn, not the game.
_ABOUT_A_TURN = re.compile(
    r"\b(won|wins?) (\d+ (points|pts)|(the|this) (round|turn|hand))"
)


@dataclass
class Stretch:
    """A card, and the lines from there to the next card. Players are written @ or @@."""

    card: str
    lines: list[tuple[int, str]] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.lines[0][0] if self.lines else 0

    @property
    def end(self) -> int:
        return self.lines[-1][0] if self.lines else 0

    def find(self, pattern: str) -> list[tuple[int, str]]:
        """The line number and first group of every match."""
        return [(at, m) for at, line in self.lines for m in re.findall(pattern, line)]

    @property
    def numbers(self) -> list[int]:
        return [int(digits) for _, digits in self.find(r"\d{1,9}")]


def read(transcript: str) -> list[Stretch]:
    """The first stretch is whatever comes before the first card."""
    stretches = [Stretch("")]
    plain = re.sub(r"\x1b\[[0-9;]*m", "", transcript).lower()
    for at, line in enumerate(plain.split("\n")):
        line = _PLAYER.sub(_player_sign, line)
        before, *rest = _CARD.split(line)
        if not rest and line.strip():
            stretches[-1].lines.append((at, line))
        for face, suit, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            card = f"{face.title()} of {suit.title()}s"
            stretches.append(Stretch(card, [(at, f"{before} {after}")]))
            before = ""
    return stretches


def _player_sign(match: re.Match[str]) -> str:
    return "@" if (match[1] or match[2]) in ("1", "one", "first", "1st") else "@@"


def verdicts(last: Stretch) -> dict[int, int]:
    """Each winner that is announced (0 for a draw), and the line that does it."""
    found = {}
    lines = last.lines[1:] if last.card and len(last.lines) > 1 else last.lines
    for at, line in lines:
        for sentence in re.split(r"[.!?]", _ABOUT_A_TURN.sub("", line)):
            players = [len(sign) for sign in re.findall("@+", sentence)]
            if _DRAW.search(sentence):
                found[0] = at
            elif players and _WIN.search(sentence):
                found[players[0]] = at
            elif players and _LOSS.search(sentence) and not re.search(r"\d", sentence):
                found.setdefault(3 - players[0], at)
    if not found and lines:  # any other way to name one player, on the last line
        at, line = lines[-1]
        if len(signs := re.findall("@+", line)) == 1 and not re.search(r"\d", line):
            found[len(signs[0])] = at
    return found
