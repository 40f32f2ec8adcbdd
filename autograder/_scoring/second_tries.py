"""Try a part's failed checks beside the solution, so that one fault is charged once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from autograder._course.assignment import Assignment, Part
from autograder._records import Finding, Kind, Outcome, Place
from autograder._text import listed

Outcomes = Mapping[str, Outcome]  # by check
# Runs these checks with these files replaced, perhaps lending them the student's helpers.
RunBeside = Callable[[Sequence[str], Sequence[str], bool], Outcomes]


def with_second_tries(
    assignment: Assignment, outcomes: Outcomes, run_beside: RunBeside
) -> Outcomes:
    for part in assignment.parts.values():
        if part.needs and not part.alone:
            outcomes = _try_again(assignment, part, outcomes, run_beside)
    return outcomes


def _try_again(
    assignment: Assignment, part: Part, outcomes: Outcomes, run_beside: RunBeside
) -> Outcomes:
    best = dict(outcomes)
    needed = [assignment.parts[name] for name in part.needs]
    faulty = [
        p for p in needed if any(o.part == p.name and o.finding for o in best.values())
    ]
    suspects = [file for p in faulty for file in p.files]
    titles = tuple(p.title for p in faulty or needed)
    # First replace as little as possible, in case it relies on helpers of its own.
    for others, lends in ((faulty, True), (needed, False)):
        # A slip is charged once anyway, so it is tried again only to place it.
        failing = [
            name
            for name, o in best.items()
            if o.part == part.name and (o.failed or (o.finding and lends))
        ]
        files = {file for p in others for file in p.files} - set(part.files)
        if failing and files:
            for name, second in run_beside(failing, sorted(files), lends).items():
                best[name] = _better(best[name], second, titles, suspects, part)
    return best


def _better(
    own: Outcome,
    second: Outcome,
    titles: tuple[str, ...],
    suspects: Sequence[str],
    part: Part,
) -> Outcome:
    """Keep the better outcome, but nothing that the run beside the solution said."""
    if second.finding is None:
        return replace(second, beside=titles)
    if second.finding.kind is Kind.OURS:
        return own
    # A fault that shows in a faulty part's file says nothing about this part.
    elsewhere = own.finding and own.finding.place and own.finding.place.file in suspects
    if _cost(second) > _cost(own) or (_cost(second) == _cost(own) and not elsewhere):
        return own
    summary = f"Even beside a working {listed(titles)}, this does not hold: {own.title}"
    place = Place(part.files[0]) if part.files else None
    finding = Finding(second.finding.kind, summary, own.hint, place)
    return replace(second, finding=finding, beside=titles, second_try=second.finding)


def _cost(outcome: Outcome) -> int:
    if outcome.failed:
        return 3 if outcome.cap is None else 4
    return 2 if outcome.finding and outcome.finding.kind is Kind.WORDING else 1
