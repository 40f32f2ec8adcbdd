"""One student's mark: the checks, the rubric, lateness and staff's changes."""

from dataclasses import dataclass, replace

from autograder._course.rubric import Rubric
from autograder._gradebook.hand_marks import hand_marks, item_keys
from autograder._gradebook.lateness import Lateness, UnknownLateness, lateness
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.settings import Settings
from autograder._gradebook.verdict import ADJUSTMENT, StaffVerdict
from autograder._records import Award, Mark, Status
from autograder._text import listed, number, plural

UNMARKED = "Not marked by hand yet"
_SET_BY_STAFF = "Staff set the final mark"


@dataclass(frozen=True)
class Rules:
    """How one assignment is marked."""

    settings: Settings
    rubric: Rubric
    # The titles and points of the parts that are no part of the maximum.
    extra_parts: tuple[tuple[str, float], ...] = ()

    @property
    def extra_points(self) -> float:
        return sum(points for _, points in self.extra_parts)


def final_mark(
    entry: RawMark, verdict: StaffVerdict, rules: Rules, free_days: int
) -> Mark:
    """`free_days` is how many the student has left before this assignment."""
    doubts = [*verdict.doubts]
    review = [] if verdict.is_accepted and entry.raw is not None else [*entry.review]
    review = [reason for reason in review if reason not in verdict.answered]
    rubric = rules.rubric if entry.raw is not None else {}
    by_hand = hand_marks(rubric, verdict.items, entry.unanswered)
    hand_points = sum(part.points for part in rules.rubric.values())
    most = entry.max_score + hand_points - rules.extra_points
    extra = rules.extra_points + rules.settings.extra_credit
    entry, late = replace(entry, max_score=most), Lateness()
    if verdict.submitted:
        entry = replace(entry, submitted=verdict.submitted.isoformat(), earlier=())
    given = (entry.raw or 0) + sum(part.score or 0 for part in by_hand)
    earned = given + sum(award.points for award in verdict.regrades)
    try:
        late = lateness(entry, verdict.extension, rules.settings, free_days, earned)
        if entry.members and rules.settings.late.per_member:
            late = late.left_to_members()
        elif late.percent and not verdict.chose_attempt:
            review += _better_attempt(entry, verdict, rules.settings, free_days, late)
    except UnknownLateness as unknown:
        review.append(str(unknown))
    if entry.raw is None and not entry.missing and not review:
        review.append(entry.trouble or "Nothing could be marked.")
    if gone := _gone_items(verdict, rules.rubric):
        review.append(f"The rubric no longer has {listed(gone)}.")

    changes = (*verdict.regrades, *verdict.adjustments)
    unmarked = [part.title for part in by_hand if part.score is None]
    has_score, is_manual = entry.raw is not None, False
    if verdict.mark is not None and verdict.mark > most + extra:
        doubts.append(f"The manual mark is over {number(most + extra)}.")
    elif verdict.mark is not None:
        has_score, review, unmarked, late = True, [], [], late.not_taken()
        changes, is_manual = (Award(verdict.mark - given, _SET_BY_STAFF),), True
        by_hand = tuple(part for part in by_hand if part.score is not None)
    if not has_score:
        late = late._replace(penalty=0)

    reasons = review + doubts
    waiting = f"{UNMARKED}: {listed(unmarked)}." if unmarked else ""
    status = Status.GRADED if has_score else Status.MISSING
    mark = Mark(
        student=entry.student,
        assignment=entry.assignment,
        status=Status.REVIEW if reasons or unmarked else status,
        max_score=most,
        extra=extra,
        extra_note=_extra_note(rules, most),
        is_manual=is_manual,
        raw=entry.raw,
        penalty=late.penalty,
        score=given - late.penalty if has_score else None,
        name=entry.name,
        ids=entry.ids,
        submitted=entry.submitted,
        lateness=late.story,
        free_days=late.free_days,
        free_days_before=free_days,
        comment=verdict.comment,
        reason=" ".join(reasons) or f"{entry.trouble} {waiting}".strip(),
        by_hand=by_hand,
        line_comments=tuple(verdict.line_comments),
        held=bool(reasons),
        members=entry.members,
    )
    return _changed(mark, changes)


def member_mark(member: RawMark, own: StaffVerdict, group: Mark) -> Mark:
    """Return the group's mark, with whatever staff decided about this member alone."""
    doubts = own.doubts
    mark = replace(
        group,
        student=member.student,
        name=member.name,
        ids=member.ids,
        status=Status.REVIEW if doubts else group.status,
        comment=f"{group.comment} {own.comment}".strip(),
        reason=" ".join(doubts) or group.reason,
        held=group.held or bool(doubts),
        members=(),
        group=group.student,
        is_manual=group.is_manual and not own.adjustments,
    )
    return _changed(mark, tuple(own.adjustments))


def _changed(mark: Mark, changes: tuple[Award, ...]) -> Mark:
    """Return the mark with staff's changes added, and kept within its bounds."""
    total = sum(change.points for change in changes)
    if changes:
        mark = replace(
            mark,
            adjustment=round(mark.adjustment + total, 2),
            changes=_listed_changes(mark, changes),
        )
    if mark.score is None:
        return mark
    score, most = round(mark.score + total, 2), mark.max_score + mark.extra
    kept = round(min(max(score, 0), most), 2)
    if kept == score:
        return mark if score == mark.score else replace(mark, score=score)
    bound = "below 0" if score < 0 else f"above {number(most)}"
    award = Award(round(kept - score, 2), f"A mark cannot go {bound}")
    return replace(mark, score=kept, bounds=(*mark.bounds, award))


def _listed_changes(mark: Mark, more: tuple[Award, ...]) -> tuple[Award, ...]:
    """Return every change, except a lone adjustment, which is just the total again."""
    earlier = mark.changes
    if mark.adjustment and not earlier:
        earlier = (Award(mark.adjustment, ADJUSTMENT),)
    changes = (*earlier, *more)
    return () if [change.text for change in changes] == [ADJUSTMENT] else changes


def _extra_note(rules: Rules, most: float) -> str:
    notes = [
        f"{title} is extra credit: its {plural(points, 'mark')} can come on top of the "
        f"{number(most)}."
        for title, points in rules.extra_parts
    ]
    if credit := rules.settings.extra_credit:
        highest = most + rules.extra_points + credit
        notes.append(
            f"With extra credit from staff, a mark can reach {number(highest)}."
        )
    return " ".join(notes)


def _gone_items(verdict: StaffVerdict, rubric: Rubric) -> list[str]:
    keys = verdict.items.keys() - item_keys(rubric).keys() if verdict.items else ()
    return sorted(f"the item {verdict.items[key] or key}" for key in keys)


def _better_attempt(
    entry: RawMark, verdict: StaffVerdict, settings: Settings, free: int, late: Lateness
) -> list[str]:
    """Return a doubt, if an earlier attempt could earn more by being less late."""
    most = entry.max_score
    for time in entry.earlier:
        earlier = replace(entry, submitted=time)
        less = lateness(earlier, verdict.extension, settings, free, most)
        could_earn_more = most - less.penalty > (entry.raw or 0) - late.penalty
        if less.percent < late.percent and could_earn_more:
            return [
                f"The attempt of {time.replace('T', ' ')} would lose less for lateness, "
                "and may earn more. Choose an attempt in grade review, or in "
                "adjustments.csv give a mark, or fill in submitted to keep this attempt."
            ]
    return []
