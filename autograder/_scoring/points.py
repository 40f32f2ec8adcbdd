"""Turn what the checks found into marks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from autograder._course.assignment import Assignment, Part
from autograder._records import Kind, Outcome, PartMark
from autograder._text import listed, number


def score(
    assignment: Assignment, found: Sequence[Outcome]
) -> tuple[tuple[PartMark, ...], tuple[Outcome, ...]]:
    """Every deduction lands on some check, so that the checks add up to the total."""
    order = list(assignment.parts)
    outcomes = [
        # Our own fault is never the student's loss.
        # An adopted test may have given a score of its own.
        replace(
            o, score=o.score or (0 if o.failed and not _is(o, Kind.OURS) else o.points)
        )
        for o in sorted(found, key=lambda o: order.index(o.part))
    ]
    _deduct(outcomes, assignment.layout_cost, lambda o: _is(o, Kind.LAYOUT))
    _deduct(outcomes, assignment.wording_cost, lambda o: _is(o, Kind.WORDING))
    parts = tuple(_mark_part(part, outcomes) for part in assignment.parts.values())
    return parts, tuple(outcomes)


def _mark_part(part: Part, outcomes: list[Outcome]) -> PartMark:
    def own() -> list[Outcome]:
        return [o for o in outcomes if o.part == part.name]

    notes = []
    if rescued := [o for o in own() if o.beside and not o.failed]:
        others = listed(dict.fromkeys(title for o in rescued for title in o.beside))
        notes.append(
            f"Marked beside a working {others}, so that one fault is charged once."
        )
    for gate in own():
        if gate.cap is not None:
            most = gate.cap * part.points
            excess = sum(o.score for o in own()) - most
            _deduct(outcomes, excess, lambda o: o.part == part.name)
            notes.append(
                f'At most {number(most)}, since this does not hold: "{gate.title}"'
            )
    earned = round(sum(o.score for o in own()), 2)
    return PartMark(
        part.name,
        part.title,
        earned,
        round(sum(o.points for o in own()), 6),
        " ".join(notes),
    )


def _deduct(
    outcomes: list[Outcome], amount: float, pays: Callable[[Outcome], bool]
) -> None:
    for index, outcome in enumerate(outcomes):
        if amount > 0 and pays(outcome):
            taken = min(amount, outcome.score)
            outcomes[index] = replace(outcome, score=round(outcome.score - taken, 6))
            amount -= taken


def _is(outcome: Outcome, kind: Kind) -> bool:
    return outcome.finding is not None and outcome.finding.kind is kind


def waits_for(
    outcome: Outcome, earlier: Sequence[Outcome], assignment: Assignment
) -> str:
    """The title of the first failing part that this failing check stands on."""
    if not outcome.failed or _is(outcome, Kind.OURS):
        return ""
    place = outcome.finding.place if outcome.finding else None
    for name in assignment.parts[outcome.part].needs:
        part = assignment.parts[name]
        has_failed = any(o.part == name and o.failed and not o.hidden for o in earlier)
        if has_failed or (
            place and place.file in part.files and _is(outcome, Kind.UNFINISHED)
        ):
            return part.title
    return ""
