"""Staff settle a difference in output once, and it holds for everyone who has it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from autograder._checks.output.describing import (
    NEEDS_A_DECISION,
    advice_for,
    in_words,
    kind_of,
)
from autograder._course.assignment import Assignment
from autograder._gradebook.journal import Edit, Journal, Topic, class_key, known_as
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.verdict import StaffVerdict
from autograder._records import Award, Difference, Outcome, Result, Weight
from autograder._scoring.points import score
from autograder._text import plural

Cost = (
    float | None
)  # in marks. 0 accepts the difference, and None makes it a wrong result


_SETTLED = (
    "Staff have decided on differences in your output. The checks' marks below include "
    "that, except for any cost that staff set."
)


class DifferenceGroup(NamedTuple):
    id: str
    difference: Difference
    positions: list[int]  # of the entries that have it
    decision: Edit | None
    is_waiting: bool  # marks are withheld until staff decide

    @property
    def words(self) -> str:
        return in_words(self.difference)

    @property
    def state(self) -> str:
        if self.decision:
            return cost_in_words(self.decision.value["cost"]).capitalize()
        if self.difference.weight is Weight.UNSURE:
            return (
                "Marks withheld"
                if self.is_waiting
                else "Only in cases that fail anyway"
            )
        return "The usual small cost"


def difference_id(difference: Difference) -> str:
    parts = difference.change, difference.weight, difference.expected, difference.actual
    return hashlib.sha256(ascii([*map(str, parts)]).encode()).hexdigest()[:12]


def differences_of(entry: RawMark) -> dict[str, Difference]:
    """Return those that staff can decide, by id."""
    return {difference_id(each): each for each in _open_to_decision(entry.outcomes)}


def decided_costs(entry: RawMark, journal: Journal) -> dict[Difference, Cost]:
    """Return what the class's decisions say of this entry's differences."""
    decisions = _decisions(journal, entry.assignment)
    own = differences_of(entry) if decisions else {}
    return {own[id]: edit.value["cost"] for id, edit in decisions.items() if id in own}


def cost_in_words(cost: Cost) -> str:
    if cost is None:
        return "counts as wrong"
    return f"costs {plural(cost, 'mark')}" if cost else "accepted"


def difference_groups(
    entries: Sequence[RawMark], assignment: str, journal: Journal
) -> list[DifferenceGroup]:
    """Return those that wait for a decision first, and then the commonest."""
    decisions = _decisions(journal, assignment)
    positions: dict[Difference, list[int]] = defaultdict(list)
    withheld: set[Difference] = set()
    for at, entry in enumerate(entries):
        if entry.assignment == assignment and not entry.group:
            for difference in _open_to_decision(entry.outcomes):
                positions[difference].append(at)
            undecided = (
                o for o in entry.outcomes if o.finding and o.finding.is_undecided
            )
            withheld.update(_open_to_decision(undecided))
    groups = []
    for difference, found in positions.items():
        decision = decisions.get(id := difference_id(difference))
        is_doubtful = difference.weight is Weight.UNSURE and difference in withheld
        groups.append(
            DifferenceGroup(
                id, difference, found, decision, is_doubtful and not decision
            )
        )
    return sorted(groups, key=lambda g: (not g.is_waiting, -len(g.positions), g.words))


def settle(
    entry: RawMark, assignment: Assignment, journal: Journal, verdict: StaffVerdict
) -> None:
    """Add to the verdict what the class's decisions do to this student's checks."""
    if any(outcome.part not in assignment.parts for outcome in entry.outcomes):
        return  # the assignment has changed, and the class must be graded again
    costs = decided_costs(entry, journal)
    # A check that staff marked themselves keeps their mark.
    overridden = {
        edit.key
        for edit in journal.standing(known_as(entry))
        if edit.topic is Topic.CHECK and not edit.is_outdated(entry)
    }

    def scores(outcomes: Sequence[Outcome]) -> dict[str, float]:
        scored = score(assignment, outcomes)[1]
        return {o.check: o.score for o in scored if o.check not in overridden}

    outcomes, changes = entry.outcomes, dict[Difference, float]()
    earned = scores(outcomes) if costs else {}
    for difference, cost in costs.items():
        outcomes = tuple(_settled(each, difference, cost) for each in outcomes)
        before, earned = earned, scores(outcomes)
        changes[difference] = sum(earned.values()) - sum(before.values())
    for difference, cost in costs.items():
        showing = [o for o in entry.outcomes if difference in _open_to_decision([o])]
        change = changes[difference] - _take(cost or 0, showing, earned)
        text = _told(difference, cost, is_hidden=all(o.hidden for o in showing))
        verdict.regrades.append(Award(round(change, 6), text))
    if not any(
        o.finding and o.finding.is_undecided and o.check not in overridden
        for o in outcomes
    ):
        verdict.answered.add(NEEDS_A_DECISION)


def as_settled(
    result: Result, course: Iterable[Assignment], journal: Journal
) -> Result:
    """Return the result as feedback should show it after the class's decisions."""
    name = result.submission.assignment
    assignment = next((each for each in course if each.name == name), None)
    if not assignment or any(o.part not in assignment.parts for o in result.outcomes):
        return result
    decisions = _decisions(journal, name)
    costs = {
        each: decisions[id].value["cost"]
        for each in _open_to_decision(result.outcomes)
        if (id := difference_id(each)) in decisions
    }
    if not costs:
        return result
    unscored = (o if o.failed else replace(o, score=0) for o in result.outcomes)
    parts, outcomes = score(assignment, [_reworded(each, costs) for each in unscored])
    is_waiting = any(o.finding and o.finding.is_undecided for o in outcomes)
    review = tuple(r for r in result.review if is_waiting or r != NEEDS_A_DECISION)
    return replace(
        result,
        parts=parts,
        outcomes=outcomes,
        review=review,
        notes=(*result.notes, _SETTLED),
    )


def _reworded(outcome: Outcome, costs: Mapping[Difference, Cost]) -> Outcome:
    before = outcome.finding
    for difference, cost in costs.items():
        outcome = _settled(outcome, difference, cost)
    after = outcome.finding
    if not (before and after) or before.differences[:1] == after.differences[:1]:
        return outcome
    first = after.differences[0]
    if first.weight is Weight.WRONG:
        summary, rule = "Staff count a difference in this output as wrong.", ""
    else:
        summary, rule = f"Your program {in_words(first)}.", advice_for(
            after.differences
        )
    finding = replace(after, summary=summary, rule=rule)
    if replace(before.differences[0], weight=first.weight) != first:
        # The line and the place were those of another difference.
        finding = replace(finding, diff=None, place=None, diagnosis=None)
    return replace(outcome, finding=finding)


def _decisions(journal: Journal, assignment: str) -> Mapping[str, Edit]:
    edits = journal.standing([class_key(assignment)])
    return {edit.key: edit for edit in edits if edit.topic is Topic.DIFFERENCE}


def _open_to_decision(outcomes: Iterable[Outcome]) -> list[Difference]:
    """Return their differences, except the wrong facts, which nobody can accept."""
    found = (each for o in outcomes if o.finding for each in o.finding.differences)
    return list(dict.fromkeys(d for d in found if d.weight is not Weight.WRONG))


def _settled(outcome: Outcome, difference: Difference, cost: Cost) -> Outcome:
    """Return the outcome as if the difference were not there, or were a wrong fact."""
    finding = outcome.finding
    if not (finding and difference in finding.differences):
        return outcome
    others = [each for each in finding.differences if each != difference]
    if cost is None:
        others.insert(0, replace(difference, weight=Weight.WRONG))
    if not others:
        return replace(outcome, finding=None, cap=None)
    finding = replace(finding, kind=kind_of(others), differences=tuple(others))
    outcome = replace(outcome, finding=finding)
    return outcome if outcome.failed else replace(outcome, cap=None)


def _take(cost: float, outcomes: Iterable[Outcome], earned: dict[str, float]) -> float:
    """Take the cost from what these checks earned, as far as that goes. Return how much."""
    left = cost
    for check in (outcome.check for outcome in outcomes if outcome.check in earned):
        taken = min(left, earned[check])
        earned[check] -= taken
        left -= taken
    return cost - left


def _told(difference: Difference, cost: Cost, *, is_hidden: bool) -> str:
    what = "differs in a hidden check" if is_hidden else in_words(difference)
    instead = ", in place of what the checks took" if cost else ""
    return f"Your program {what}: {cost_in_words(cost)}{instead}"
