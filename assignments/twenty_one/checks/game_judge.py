"""Name the rule that a game broke, by setting its facts beside the golden's."""

from collections.abc import Iterator

from game_reader import Stretch, read, verdicts

from autograder import Fault

_TOTAL = r"\btotal:? *(\d{1,9})\s*$"
_AWARD = r"(\d{1,9}) points awarded"
_BUST = r"bust"
_TURN_ENDED = rf"{_AWARD}|{_BUST}|^\W*@+:\s*$"
_MOST_EXTRA_NUMBERS = 8  # room for "round 3" or "over 21", but not for every answer

ORDER = "The game deals every card of the deck, from the top, and shows each one once."
SEEDING = (
    "main calls crand.srand(seed), then makes one DeckOfCards. Any other Card(), "
    "rand() or shuffle() changes the cards that are dealt."
)
TURNS = "Players 1 and 2 take turns, and player 1 starts."
SCORES = "Each player's score starts at 0 and adds up the points of their own turns."
ONE_ANSWER = "Print only what happened in this game."


def judge(expected: str, actual: str) -> Iterator[Fault]:
    wanted, got = read(expected), read(actual)
    cards, seen = [s.card for s in wanted[1:]], [s.card for s in got[1:]]
    in_step = 0
    while in_step < min(len(cards), len(seen)) and cards[in_step] == seen[in_step]:
        in_step += 1
    yield from _players(wanted[0], got[0])
    for index in range(1, in_step + 1):
        yield from _total(wanted, got, index)
        yield from _award(wanted[index], got[index], is_last=index == len(cards))
        yield from _players(wanted[index], got[index])
    if cards != seen:
        yield from _cards(wanted, got, in_step + 1)
    else:
        yield from _scores(wanted[-1], got[-1])
        yield from _winner(wanted[-1], got[-1])


def _fault(topic: str, rule: str, summary: str, ours: int, theirs: int) -> Fault:
    return Fault(
        topic=topic, rule=rule, summary=summary, expected_line=ours, actual_line=theirs
    )


def _cards(wanted: list[Stretch], got: list[Stretch], index: int) -> Iterator[Fault]:
    ours = wanted[index].start if index < len(wanted) else wanted[-1].start + 1
    theirs = got[index].start if index < len(got) else got[-1].start + 1
    rule = ORDER
    if index >= len(wanted):
        summary = f"The deck is used up, but your game shows the {got[index].card}."
    elif index >= len(got):
        summary = f"Your game never shows the {wanted[index].card}."
    else:
        summary = f"The next card is the {wanted[index].card}, but your game shows the {got[index].card}."
        if len(wanted) == len(got) == 53 and index < 4:
            rule = SEEDING
    for topic in ("cards", "total", "award", "players", "scores", "winner"):
        yield _fault(topic, rule, summary, ours, theirs)


def _shown_total(stretch: Stretch, total: int) -> int | None:
    if labelled := stretch.find(_TOTAL):
        numbers = [int(digits) for at, digits in labelled if at <= labelled[0][0]]
        if labelled[0][0] == stretch.start:
            return numbers[0]
    return total if total in stretch.numbers else next(iter(stretch.numbers), None)


def _total(wanted: list[Stretch], got: list[Stretch], index: int) -> Iterator[Fault]:
    ours, theirs = wanted[index], got[index]
    total = ours.numbers[0]
    shown = _shown_total(theirs, total)
    starts_turn = index == 1 or bool(wanted[index - 1].find(_TURN_ENDED))
    before = 0 if index == 1 else wanted[index - 1].numbers[0]
    value = total if starts_turn else total - before
    face = ours.card.split()[0]
    if shown == total:
        if len(theirs.numbers) > len(ours.numbers) + _MOST_EXTRA_NUMBERS:
            for topic in ("total", "award", "scores"):
                yield _fault(
                    topic,
                    ONE_ANSWER,
                    "There are too many numbers here.",
                    ours.start,
                    theirs.start,
                )
        return
    if shown is None:
        rule = "After each card, print the turn's total so far."
        summary = f"No total follows the {ours.card}."
    elif starts_turn and index > 1 and shown == before + value:
        rule = "Each turn's total starts again at 0."
        summary = f"The last turn's total of {before} was carried into this one."
    elif not starts_turn and shown == value:
        rule = "The total adds up all the cards of the turn."
        summary = (
            f"Your total went from {before} to {shown}, the value of this card alone."
        )
    else:
        rule = "A number card counts its number."
        if not face.isdigit():
            rule = (
                "An Ace counts 11."
                if face == "Ace"
                else "A Jack, Queen or King counts 10."
            )
        summary = f"The {ours.card} adds {value}, but your total rose by {shown - total + value}."
    yield _fault("total", rule, summary, ours.start, theirs.start)


def _award(ours: Stretch, theirs: Stretch, is_last: bool) -> Iterator[Fault]:
    """Whether the turn ends at this card, and with what."""
    total, line = ours.numbers[0], ours.start + 1
    points = [int(digits) for _, digits in ours.find(_AWARD)]
    given = [(at, int(digits)) for at, digits in theirs.find(_AWARD) if int(digits)]
    busted = theirs.find(r"\bbusted\b")
    said = [at for at, _ in (*given, *busted)]
    after = theirs.lines[1][0] if len(theirs.lines) > 1 else theirs.start + 1
    where = min(said, default=after)
    if not points and not ours.find(_BUST):
        if said:
            rule = (
                "A turn goes on until it has 3 cards, reaches 21, or the deck is empty."
            )
            yield _fault(
                "total", rule, f"Your turn ended early, on {total}.", line, where
            )
        return
    if (
        len(theirs.lines) == 1
        and not is_last
        and theirs.numbers[-1:] == [total] != theirs.numbers[1:]
    ):
        rule = "A turn ends after its third card."
        if total >= 21:
            rule = "A turn ends as soon as its total is 21 or more, or it has 3 cards."
        if points or not theirs.find("[a-z]{4,}.*[a-z]{4,}"):
            for topic in ("total", "award"):
                yield _fault(
                    topic,
                    rule,
                    f"The turn should end here, on {total}, but yours went on.",
                    line,
                    where,
                )
        return
    rule = "A total over 21 is a bust, and earns nothing."
    if points:
        rule = f"A total {'of exactly' if total == 21 else 'under'} 21 earns {points[0]} points."
    labelled = {int(digits) for _, digits in theirs.find(r"\b(1[05]) points")} - {total}
    if len(said) > 1 or (
        len(labelled) > 1
        and not is_last
        and len(theirs.lines) > 3
        and not theirs.find("score|now|total.*points")
    ):
        summary = f"For a total of {total} your game announces more than one result."
    elif given and [given[0][1]] != points:
        summary = f"For a total of {total} your game awards {given[0][1]} points."
    elif points and busted:
        summary = f"Your game calls a total of {total} a bust."
    elif (
        points
        and not _in_order([total, *points], theirs.numbers)
        and _shown_total(theirs, total) == total
    ):
        summary = f"For a total of {total} your game does not award {points[0]} points."
    else:
        return
    yield _fault("award", rule, summary, line, where)


def _players(ours: Stretch, theirs: Stretch) -> Iterator[Fault]:
    for pattern in (r"(?:congratulations|sorry),? (@+)", r"^\W*(@+):\s*$"):
        for (line, due), (at, named) in zip(
            ours.find(pattern), theirs.find(pattern)[-1:], strict=False
        ):
            if due != named:
                summary = f"This is player {len(due)}'s turn, but your game says player {len(named)}."
                yield _fault("players", TURNS, summary, line, at)
    for line, _ in ours.find(r"^@+:$")[:1]:
        for at, number in theirs.find(r"^\W*player (\d+):\s*$")[:1]:
            yield _fault(
                "players", TURNS, f"Your game has a player {number}.", line, at
            )


def _scores(ours: Stretch, theirs: Stretch) -> Iterator[Fault]:
    pattern = r"@+ score: *(-?\d{1,9})"
    (line, first), (_, second) = ours.find(pattern)
    scores = [int(first), int(second)]
    for player, score in enumerate(scores, 1):
        shown = theirs.find(rf"(?<!@){'@' * player} score: *(-?\d{{1,9}})")[-1:]
        if shown and int(shown[0][1]) != score:
            summary = f"Player {player} earned {score} points in all, but your game says {shown[0][1]}."
            yield _fault("scores", SCORES, summary, line + player - 1, shown[0][0])
            return
    swapped = [*ours.numbers[:-2], *reversed(scores)]
    labels = [sign for _, sign in theirs.find(r"(@+)[^@\d]*\d")][-2:]
    if not _in_order(
        ours.numbers[-2:], theirs.numbers[len(ours.numbers) - 2 :]
    ) and not (labels == ["@@", "@"] and _in_order(swapped, theirs.numbers)):
        summary = f"Your game does not end with the scores, {first} and {second}."
        yield _fault("scores", SCORES, summary, line, theirs.end)


def _winner(ours: Stretch, theirs: Stretch) -> Iterator[Fault]:
    ((winner, line),) = verdicts(ours).items()
    announced = verdicts(theirs)
    if set(announced) == {winner}:
        return
    names = ["a draw", "a win for player 1", "a win for player 2"]
    first, second = ours.numbers[-2:]
    said = " and ".join(names[each] for each in announced) or "no result"
    summary = f"{first} to {second} is {names[winner]}, but your game announces {said}."
    rule = "The higher score wins." if winner else "Equal scores are a draw."
    wrong = [at for each, at in announced.items() if each != winner]
    yield _fault("winner", rule, summary, line, min(wrong, default=theirs.end + 1))


def _in_order(wanted: list[int], numbers: list[int]) -> bool:
    remaining = iter(numbers)
    return all(number in remaining for number in wanted)
