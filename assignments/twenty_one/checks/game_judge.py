"""Name the rule that a game broke, by setting its facts beside the golden's.

A line in the brief's words is taken at its word. In any other words, it is enough
that the right number is there.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from game_reader import Stretch, read, verdicts
from parameters import BONUS, NEXT_PLAYER, TARGET
from rules import TURN_IS_FULL, WHO_PLAYS

from autograder import Fault

# Failures are grouped by these sentences, so there is one for each piece of a game.
OUTLINE = (
    "play prints one turn after another for as long as there are cards. Then it prints "
    "the scores and who won, just once. main must call play."
)
SHOW = "Show every card that you draw from the deck, with its display_card()."
OWN_DECK = "play must use the deck that it is given, and make none of its own."
SEEDING = (
    "main calls crand.srand(seed), then makes one DeckOfCards. Any other Card(), "
    "rand() or shuffle() changes the cards that are dealt."
)
DEALING = (
    "Turns go on until the deck is empty. Each call of draw() takes a card, "
    "and every card that is taken must be played."
)
STARTING = (
    "Turns are played while the deck is not empty. Look at the condition of that loop: "
    "a method such as is_empty is called only if brackets follow its name."
)
VALUES = (
    "After each card, add its value to the turn's total and print that. "
    "Number cards, picture cards and Aces each have their own rule."
)
AFRESH = "Each turn starts again, with a total of 0 and no cards drawn."
LENGTH = (
    f"A turn ends when {TURN_IS_FULL}, its total is {TARGET} or more, or the deck is "
    "empty, and no sooner."
)
RESULT = (
    f"Each turn has one result, decided by its total: under, exactly or over {TARGET}."
)
if NEXT_PLAYER == "the other":
    TURNS = f"{WHO_PLAYS}, player 1 first, and only while there are cards."
else:
    TURNS = f"{WHO_PLAYS}. Player 1 starts, and nobody plays without cards."
SCORES = "In every game, a score starts at 0 and adds up that player's own points."
WINNER = "The higher score wins, and equal scores are a draw."
ONE_ANSWER = "Print only what happened in this game."

_EVERY_TOPIC = "cards total turn award players scores winner"
_HEADING = r"^[^\w@]*(@+|player -?\d+):\s*$"
_RESULT = (
    r"(?<!\d)([1-9]\d{0,8}) points awarded|(?<!not )\bbusted\b(?!\W*(?:false|true))"
)
_SCORE = r"(?<!@){} score: *(-?\d{{1,9}})"
_MOST_NUMBERS = 14  # room for "round 3" and debug prints, but not for every answer


@dataclass
class Draw:
    """What the golden says about one card."""

    card: str
    line: int
    player: int
    place: int  # in the turn, from 1
    before: int  # the turn's total before this card, and after it
    total: int
    points: int | None  # None unless the turn ends here

    @property
    def value(self) -> int:
        return self.total - self.before


def judge(expected: str, actual: str) -> Iterator[Fault]:
    if not actual.strip():
        yield from _faults(_EVERY_TOPIC, OUTLINE, "Your game prints nothing.", 0, 0)
        return
    golden, draws = _read_golden(expected)
    got = read(actual, [draw.card for draw in draws])
    scores_at, wrong_scores = _scores(golden[-1], got[-1])
    for index, (draw, stretch) in enumerate(zip(draws, got[1:], strict=False)):
        if draw.place == 1:
            yield from _heading(draw, got[index])
        if stretch.card != draw.card:
            yield from _wrong_card(draws, got, index, stretch.start)
            if len(got) != len(golden):
                return
        yield from _total(draw, stretch, draws[index - 1].total if index else 0)
        if draw is draws[-1]:
            stretch = stretch.before(max(scores_at, stretch.start + 1))
            yield from _award(draw, stretch)
        else:
            after = got[index + 2] if index + 2 < len(got) else Stretch()
            yield from _between(draw, stretch, draws[index + 1], after)
        if draw.points is not None:
            yield from _player(draw, got[index + 1 - draw.place], stretch)
    if len(got) > len(golden):
        yield from _wrong_card(draws, got, len(draws), got[len(golden)].start)
    elif len(got) < len(golden):
        yield from _wrong_card(draws, got, len(got) - 1, scores_at)
    else:
        yield from _extra_turn(golden[-1], got[-1])
        yield from wrong_scores
        yield from _winner(golden[-1], got[-1], scores_at)


def _faults(
    topics: str, rule: str, summary: str, ours: int, theirs: int
) -> Iterator[Fault]:
    for topic in topics.split():
        yield Fault(
            topic=topic,
            rule=rule,
            summary=summary,
            expected_line=ours,
            actual_line=theirs,
            at={SEEDING: "main", OWN_DECK: "play"}.get(rule, ""),
            by_line_end=rule in (DEALING, LENGTH),  # display_card only begins the line
        )


@cache
def _read_golden(expected: str) -> tuple[list[Stretch], list[Draw]]:
    golden = read(expected)
    return golden, list(_draws(golden))


def _draws(golden: list[Stretch]) -> Iterator[Draw]:
    player = place = before = 0
    for previous, stretch in zip(golden, golden[1:], strict=False):
        for _, sign in previous.find(_HEADING):
            player, place, before = len(sign), 0, 0
        place += 1
        total = next(iter(stretch.numbers), 0)
        points = next((int(n or 0) for _, n in stretch.find(_RESULT)), None)
        yield Draw(stretch.card, stretch.start, player, place, before, total, points)
        before = total


def _wrong_card(
    draws: list[Draw], got: list[Stretch], index: int, at: int
) -> Iterator[Fault]:
    due = draws[index] if index < len(draws) else None
    seen = got[index + 1] if index + 1 < len(got) else None
    cards = [stretch.card for stretch in got[1:]]
    topics, rule = _EVERY_TOPIC, DEALING
    if not due:
        summary = "The deck is empty, but your game goes on to another card."
    elif not cards and not got[0].find(_HEADING) and got[0].find(_SCORE.format("@")):
        summary, rule = "Your game gives the scores without playing a turn.", STARTING
    elif not (seen and seen.card):
        summary = f"Your game never shows the {due.card}."
        rule = DEALING if index and not seen else SHOW
    else:
        summary = (
            f"The next card is the {due.card}, but your game shows the {seen.card}."
        )
        if len(cards) == len(draws):
            is_reordered = sorted(cards) == sorted(draw.card for draw in draws)
            rule = SEEDING if is_reordered and len(draws) == 52 else SHOW
    if len(cards) == len(draws):
        topics = "cards total"  # the rest of the game can still be followed
    elif len(cards) == 52 > len(draws):
        rule = OWN_DECK
    ours = due.line if due else draws[-1].line + 1 if draws else 0
    yield from _faults(topics, rule, summary, ours, at)


def _shown(draw: Draw, stretch: Stretch) -> int | None:
    """The total that the game gives for this card."""
    labelled = stretch.before(stretch.start + 1).find(r"^\s*total: *(-?\d{1,9})\s*$")
    if not labelled and draw.total in stretch.numbers:
        return draw.total
    labelled = labelled or stretch.find(r"total: *(-?\d{1,9})")
    labelled = labelled or stretch.before(stretch.start + 1).find(r"\d{1,9}")[-1:]
    return int(labelled[0][1]) if labelled else None


def _total(draw: Draw, stretch: Stretch, last_total: int) -> Iterator[Fault]:
    shown, topics, rule = _shown(draw, stretch), "total", VALUES
    if len(set(stretch.numbers)) > _MOST_NUMBERS:
        summary = "Your game prints too many numbers to tell which one it means."
        topics, rule = _EVERY_TOPIC, ONE_ANSWER
    elif shown == draw.total:
        return
    elif shown is None:
        summary = f"The total, {draw.total}, does not follow the {draw.card}."
    elif shown == last_total + draw.value:
        summary = f"The last turn's total of {last_total} was carried into this one."
        topics, rule = "total turn", AFRESH
    elif shown == draw.value:
        summary = (
            f"Your total went from {draw.before} to {shown}, which is this card alone."
        )
    else:
        face = draw.card.split()[0]
        summary = (
            f"{'An' if face in ('Ace', '8') else 'A'} {face} counts {draw.value}, "
            f"but your total rose by {shown - draw.before}."
        )
    yield from _faults(topics, rule, summary, draw.line, stretch.start)


def _between(
    draw: Draw, stretch: Stretch, following: Draw, after: Stretch
) -> Iterator[Fault]:
    """What happens between one card and the next."""
    results, headings = stretch.find(_RESULT), stretch.find(_HEADING)
    next_total, line = _shown(following, after), draw.line + 1
    at = results[0][0] if results else stretch.start + 1
    # Two signs of a turn that went on: nothing is said, or the total keeps rising.
    is_silent = stretch.end == stretch.start and next_total != following.total
    is_added = (
        next_total == draw.total + following.value
        and draw.points not in stretch.numbers
    )
    if draw.points is None:
        if results or (next_total == following.value and stretch.since(at).players):
            summary = (
                f"Your turn ended on {draw.total}, but it should draw another card."
            )
            yield from _faults("turn", LENGTH, summary, line, at)
    elif after.lines and not (results or headings) and (is_silent or is_added):
        summary = (
            f"This turn should end here, on {draw.total}, but yours drew another card."
        )
        yield from _faults("turn award players", LENGTH, summary, line, after.start)
    else:
        yield from _award(draw, stretch)
        if headings and (idle := stretch.since(headings[0][0]).find(_RESULT)):
            summary = "This turn ended before it had drawn a card."
            yield from _faults("turn", AFRESH, summary, following.line, idle[0][0])
    for at, _ in stretch.find(r"^@+ won!|^the game is a draw")[:1]:
        summary = "Your game announces its result while there are still cards."
        yield from _faults("winner", OUTLINE, summary, following.line - 1, at)


def _extra_turn(golden: Stretch, last: Stretch) -> Iterator[Fault]:
    for at, _ in last.find(_HEADING)[:1]:
        if last.since(at).find(_RESULT):
            summary = "The deck is empty, but your game plays another turn."
            yield from _faults("players", OUTLINE, summary, golden.end - 2, at)


def _award(draw: Draw, stretch: Stretch) -> Iterator[Fault]:
    for at, _ in stretch.find(_HEADING)[:1]:
        stretch = stretch.before(at)
    results, numbers = stretch.find(_RESULT), stretch.numbers
    given = {int(digits or 0) for _, digits in results}
    at = results[0][0] if results else stretch.start + 1
    if draw.total in numbers:
        numbers.remove(draw.total)
    said = stretch.since(stretch.start + 1).find(r"[^\s=*_~-]") or stretch.find("bust")
    if len(given) > 1 or _has_both_awards(draw, stretch):
        instead = "announces more than one result"
    elif given - {draw.points}:
        instead = f"awards {max(given)} points" if max(given) else "calls it a bust"
    elif draw.points and draw.points not in numbers:
        instead = "does not award them"
    elif not (draw.points or said or numbers):
        instead = "does not say so"
    else:
        instead = ""
    if instead:
        due = f"earns {draw.points} points" if draw.points else "is a bust"
        summary = f"A total of {draw.total} {due}, but your game {instead}."
        yield from _faults("award", RESULT, summary, draw.line + 1, at)


def _has_both_awards(draw: Draw, stretch: Stretch) -> bool:
    """Whether two sentences differ only in the points that they award."""
    texts = {s for _, s in stretch.find(r"^(?!.*(?:score|total|debug)).*[a-z+].*")}
    bonus, lesser = str(BONUS), {10, draw.total, TARGET - draw.total} - {BONUS}
    return any(
        bonus in text and text.replace(bonus, str(points)) in texts
        for text in texts
        for points in lesser
    )


def _player(draw: Draw, opening: Stretch, ending: Stretch) -> Iterator[Fault]:
    """A turn's result is for its own player."""
    named = ending.find(r"(@+)[^\w@]+(?:\d+ points awarded|busted)")[:1]
    mentions = (
        opening.players + opening.since(opening.start + 1).numbers + ending.players[:1]
    )
    if opening.players and draw.player not in mentions:
        named = ending.find("@+")[:1]
    for at, sign in named:
        if len(sign) != draw.player:
            summary = f"This was player {draw.player}'s turn, but your game names player {len(sign)}."
            yield from _faults("players", TURNS, summary, draw.line + 1, at)


def _heading(draw: Draw, before: Stretch) -> Iterator[Fault]:
    for at, name in before.find(_HEADING):
        if name != "@" * draw.player:
            name = f"player {len(name)}" if "@" in name else name
            summary = f"This is player {draw.player}'s turn, but your game says {name}."
            yield from _faults("players", TURNS, summary, draw.line - 1, at)
            return


def _scores(golden: Stretch, last: Stretch) -> tuple[int, list[Fault]]:
    """The line at which the final scores begin, and what is wrong with them."""
    due, shown = (
        [line for sign in ("@", "@@") for line in s.find(_SCORE.format(sign))[-1:]]
        for s in (golden, last)
    )
    scores = [int(digits) for _, digits in due]
    if len(shown) == len(due) == 2:
        faults: list[Fault] = []
        for player, (line, score), (at, said) in zip((1, 2), due, shown, strict=True):
            if int(said) != int(score):
                summary = f"Player {player} earned {score} points in all, but your game says {said}."
                faults += _faults("scores", SCORES, summary, line, at)
        return min(shown)[0], faults
    is_flood = len(set(last.numbers)) > _MOST_NUMBERS
    turn_end = max(last.find(_RESULT), default=(-1, ""))[0]
    for at, _ in [] if is_flood else last.since(turn_end + 1).lines[:-30:-1]:
        tail = last.since(at)
        orders = [scores, scores[::-1]] if tail.players[:1] == [2] else [scores]
        if any(_in_order(order, tail.numbers) for order in orders):
            return at, []
    summary = (
        f"Your game does not end with the scores, {' and '.join(map(str, scores))}."
    )
    at = min(shown, default=(last.end + 1, ""))[0]
    return at, list(_faults("scores", SCORES, summary, golden.end - 2, at))


def _winner(golden: Stretch, last: Stretch, scores_at: int) -> Iterator[Fault]:
    due, announced = verdicts(golden, golden.end), verdicts(last, scores_at)
    if set(announced) != set(due):
        names = ["a draw", "a win for player 1", "a win for player 2"]
        right, said = (" and ".join(names[n] for n in v) for v in (due, announced))
        scores = " to ".join(map(str, golden.numbers[-2:]))
        summary = f"{scores} is {right}, but your game announces {said or 'no result'}."
        wrong = [at for winner, at in announced.items() if winner not in due]
        at = min(wrong, default=last.end + 1)
        yield from _faults("winner", WINNER, summary, golden.end, at)


def _in_order(wanted: list[int], numbers: list[int]) -> bool:
    remaining = iter(numbers)
    return all(number in remaining for number in wanted)
