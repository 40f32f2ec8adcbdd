"""Why a mark differs from its last publication."""

from collections.abc import Iterator

from autograder._gradebook.history import Move, PastMark
from autograder._gradebook.journal import Topic, is_same_work, known_as
from autograder._gradebook.policy import Policy
from autograder._records import Mark, Status
from autograder._text import clip, listed, number, plural

_MOST_CHECKS = 3


def standing(mark: Mark | None) -> str:
    """Return a mark in a few words, such as "80", "80 (needs review)" or "missing"."""
    if not mark:
        return ""
    if mark.score is None:
        return str(mark.status)
    is_final = mark.status is Status.GRADED
    return number(mark.score) if is_final else f"{number(mark.score)} ({mark.status})"


def lost_marks(policy: Policy, at: int) -> dict[str, float]:
    """Return the marks that an entry lost, by the title of the check."""
    lost: dict[str, float] = {}
    for each in policy.entries[policy.work_of(at)].scores:
        if each.score < each.points:
            lost[each.title] = round(
                lost.get(each.title, 0) + each.points - each.score, 2
            )
    return lost


def move_of(policy: Policy, at: int) -> Move | None:
    """Return how an entry's mark has changed since it was published, if it has."""
    mark, past = policy.mark(at), policy.history.of(policy.entries[at])
    before, after = standing(past.mark if past else None), standing(mark)
    why = " ".join(_reasons(policy, at, past)) if past else "It is new."
    if not why and before == after:
        return None
    return Move(mark.student, mark.assignment, before, after, why)


def _reasons(policy: Policy, at: int, past: PastMark) -> Iterator[str]:
    entry, old, new = policy.entries[at], past.mark, policy.mark(at)
    if not is_same_work(policy.history.work_shown(entry), entry.work):
        if old.status is Status.MISSING:
            yield "Work was handed in."
        elif any(move.work == entry.work for move in past.moves):
            yield "The work went BACK to an earlier version. Is this an old download?"
        else:
            yield "The work changed."
        if old.raw is not None:
            yield from _figure("The checks' mark", old.raw, new.raw)
    elif old.raw != new.raw:
        yield "The work is the same, but it was checked again."
        yield from _figure("The checks' mark", old.raw, new.raw)
        yield from _checks(past.lost, lost_marks(policy, at))
        yield from _still_counting(policy, at, past.lost or {})
    yield from _figure("The maximum", old.max_score, new.max_score)
    if past.lost is not None:
        yield from _rubric(old, new)
    yield from _figure("The late penalty", old.penalty, new.penalty)
    if past.lost is not None and has_other_free_days(old, new):
        yield _free_days(policy, at)
    if new.is_manual:
        if old.score != new.score or (past.lost is not None and not old.is_manual):
            yield "Staff set the final mark."
    elif old.is_manual:
        yield "The final mark that staff set no longer counts."
    else:
        yield from _figure("Staff's adjustment", old.adjustment, new.adjustment)
    if past.lost is not None and old.bounds != new.bounds:
        yield from (f"{bound.text}." for bound in new.bounds)
    if new.status is Status.REVIEW and old.status is not Status.REVIEW:
        yield new.reason
    elif old.status is Status.REVIEW and new.status is not Status.REVIEW:
        yield "It no longer needs review."


def has_other_free_days(old: Mark, new: Mark) -> bool:
    """Return whether late work now has more or fewer free days to draw on."""
    return old.free_days_before != new.free_days_before and old.lateness != new.lateness


def _figure(what: str, old: float | None, new: float | None) -> Iterator[str]:
    before, after = ("none" if each is None else number(each) for each in (old, new))
    if before != after:
        yield f"{what} went from {before} to {after}."


def _checks(old: dict[str, float] | None, new: dict[str, float]) -> Iterator[str]:
    if old is None:
        return
    titles = [title for title in old | new if old.get(title) != new.get(title)]
    for title in titles[:_MOST_CHECKS]:
        cost = plural(new[title], "mark") if title in new else "nothing"
        yield f"“{_short(title)}” now costs {cost}."
    if titles[_MOST_CHECKS:]:
        yield f"{plural(len(titles) - _MOST_CHECKS, 'more check')} changed."


def _still_counting(policy: Policy, at: int, lost: dict[str, float]) -> Iterator[str]:
    """Staff may have made up by hand for a faulty check, which has now been mended."""
    entry = policy.entries[policy.work_of(at)]
    is_manual, lost_now = policy.mark(at).is_manual, lost_marks(policy, at)
    scores = {each.check: each for each in entry.scores}
    for edit in policy.journal.standing(known_as(entry)):
        if edit.is_outdated(entry) or is_manual != (edit.topic is Topic.MARK):
            continue
        check = scores.get(edit.key) if edit.topic is Topic.CHECK else None
        if edit.topic in (Topic.MARK, Topic.ADJUSTMENT):
            yield f"Staff's {edit.topic} of {number(float(edit.value))} still counts."
        elif (
            check
            and check.score != edit.value
            and lost.get(check.title) != lost_now.get(check.title)
        ):
            yield (
                f"Staff's {number(edit.value)} for “{_short(check.title)}” still counts, "
                f"in place of the {number(check.score)} that the check gives now."
            )


def _short(title: str) -> str:
    return clip(title.rstrip("."), 60)


def _rubric(old: Mark, new: Mark) -> Iterator[str]:
    before = {part.title: part for part in old.by_hand}
    for part in new.by_hand:
        was = before.get(part.title)
        yield from _figure(part.title, was.score if was else None, part.score)
        if was and was.items and part.items and was.items != part.items:
            items = (f"“{item.text}” ({number(item.points)})" for item in part.items)
            yield f"{part.title} now has {listed(items)}."


def _free_days(policy: Policy, at: int) -> str:
    mark = policy.mark(at)
    is_groups = not policy.settings.of(mark.assignment).late.per_member
    uses = [
        f"{policy.entries[other].assignment} uses {days}"
        for other in policy.earlier_work(policy.work_of(at) if is_groups else at)
        if (days := policy.days_spent(other))
    ]
    left = f"It now has {plural(mark.free_days_before, 'free late day')} to use"
    return f"{left}, as {listed(uses)}." if uses else f"{left}."
