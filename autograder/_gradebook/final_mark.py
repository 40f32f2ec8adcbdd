"""One student's mark: the checks, the rubric, lateness and staff's changes."""

from dataclasses import replace

from autograder._course.rubric import Rubric
from autograder._gradebook.adjustments import Adjustment
from autograder._gradebook.hand_marks import hand_marks, item_keys
from autograder._gradebook.lateness import Lateness, UnknownLateness, lateness
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.settings import Settings
from autograder._gradebook.verdict import ADJUSTMENT, StaffVerdict
from autograder._records import Mark, Status
from autograder._text import listed, number

UNMARKED = "Not marked by hand yet"


def timed(entry: RawMark, staff: Adjustment) -> RawMark:
    if not staff.submitted:
        return entry
    return replace(entry, submitted=staff.submitted.isoformat(), earlier=())


def final_mark(
    entry: RawMark,
    verdict: StaffVerdict,
    rubric: Rubric,
    settings: Settings,
    free_days: int,
) -> Mark:
    staff, doubts = verdict.row, [*verdict.doubts]
    review = [] if verdict.is_accepted and entry.raw is not None else [*entry.review]
    by_hand = hand_marks(rubric, verdict.items) if entry.raw is not None else ()
    most = entry.max_score + sum(part.points for part in rubric.values())
    entry, late = replace(timed(entry, staff), max_score=most), Lateness()
    try:
        late = lateness(entry, staff.extension, settings, free_days)
        if late.penalty and not verdict.chose_attempt:
            review += _better_attempt(entry, staff, settings, free_days, late.penalty)
    except UnknownLateness as unknown:
        review.append(str(unknown))
    if entry.raw is None and not entry.missing and not review:
        review.append(entry.trouble or "Nothing could be marked.")
    if gone := verdict.items and verdict.items - item_keys(rubric).keys():
        review.append(f"The rubric no longer has {listed(sorted(gone))}.")

    earned = (entry.raw or 0) + sum(part.score or 0 for part in by_hand) - late.penalty
    adjustment = sum(change.points for change in verdict.changes)
    score = None if entry.raw is None else earned + adjustment
    unmarked = [part.title for part in by_hand if part.score is None]
    is_only_a_total = [change.text for change in verdict.changes] == [ADJUSTMENT]
    changes = () if is_only_a_total else tuple(verdict.changes)
    if staff.mark is not None:
        if not entry.assignment:
            doubts.append(f"Name {entry.student} and the assignment beside the mark.")
        elif staff.mark > most:
            doubts.append(f"The manual mark is over {number(most)}.")
        else:
            score, review, unmarked, changes = staff.mark, [], [], ()
            adjustment = score - earned
            by_hand = tuple(part for part in by_hand if part.score is not None)

    reasons = review + doubts
    waiting = f"{UNMARKED}: {listed(unmarked)}." if unmarked else ""
    status = Status.MISSING if score is None else Status.GRADED
    return Mark(
        student=entry.student,
        assignment=entry.assignment,
        status=Status.REVIEW if reasons or unmarked else status,
        max_score=most,
        raw=entry.raw,
        penalty=late.penalty,
        adjustment=round(adjustment, 2),
        score=None if score is None else round(min(max(score, 0), most), 2),
        name=entry.name,
        ids=entry.ids,
        submitted=entry.submitted,
        lateness=late.story,
        comment=staff.comment,
        reason=" ".join(reasons) or f"{entry.trouble} {waiting}".strip(),
        by_hand=by_hand,
        changes=changes,
        line_comments=tuple(verdict.line_comments),
        held=bool(reasons),
        members=entry.members,
    )


def member_mark(member: RawMark, own: StaffVerdict, group: Mark) -> Mark:
    """The group's mark, with whatever staff decided about this member alone."""
    doubts, score = [*own.doubts], group.score
    extra = sum(change.points for change in own.changes)
    if own.row.extension or own.row.submitted:
        doubts.append(f"Give the extension or the time to the group, {group.student}.")
    if own.row.mark is not None:
        if own.row.mark > group.max_score:
            doubts.append(f"The manual mark is over {number(group.max_score)}.")
        extra, score = own.row.mark - (score or 0), score or 0
        group = replace(group, status=Status.GRADED, held=False, reason="")
    if score is not None:
        score = round(min(max(score + extra, 0), group.max_score), 2)
    return replace(
        group,
        student=member.student,
        name=member.name,
        ids=member.ids,
        status=Status.REVIEW if doubts else group.status,
        adjustment=round(group.adjustment + extra, 2),
        score=score,
        comment=f"{group.comment} {own.row.comment}".strip(),
        reason=" ".join(doubts) or group.reason,
        held=group.held or bool(doubts),
        members=(),
        group=group.student,
    )


def _better_attempt(
    entry: RawMark, staff: Adjustment, settings: Settings, free: int, penalty: float
) -> list[str]:
    """A doubt, if an earlier attempt could earn more by being less late."""
    for time in entry.earlier:
        earlier = replace(entry, submitted=time)
        less = lateness(earlier, staff.extension, settings, free).penalty
        if less < penalty and entry.max_score - less > (entry.raw or 0) - penalty:
            return [
                f"The attempt of {time.replace('T', ' ')} would lose less for lateness, "
                "and may earn more. Choose an attempt in grade review, or in "
                "adjustments.csv give a mark, or fill in submitted to keep this attempt."
            ]
    return []
