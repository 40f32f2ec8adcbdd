"""Everything that has happened to one student's mark, for an appeal."""

from collections.abc import Iterator
from typing import NamedTuple

from autograder._gradebook.differences import differences_of
from autograder._gradebook.history import Move
from autograder._gradebook.journal import FOR_THE_CLASS, Edit, Topic, class_key
from autograder._review.edit_text import in_words
from autograder._review.session import Record, Session


class Event(NamedTuple):
    at: str
    text: str
    edit: Edit | None = None  # None for a publication
    is_own: bool = False  # it is about this student alone, so it can be undone here


def history_of(session: Session, record: Record) -> list[Event]:
    """Return the events, the latest first, each in the words that it had at the time."""
    past = session.policy.history.of(record.entry)
    moves = list(past.moves) if past else []
    events = []
    for edit in _edits(session, record):
        while moves and moves[0].last_edit < edit.id:
            events.append(_published(moves.pop(0)))
        text = in_words(edit, session)
        if not (is_own := edit.about in record.keys):
            whose = "the whole class" if edit.topic in FOR_THE_CLASS else "the group"
            text = f"For {whose}: {text}"
        events.append(Event(edit.at, text, edit, is_own))
    return [*events, *map(_published, moves)][::-1]


def _edits(session: Session, record: Record) -> Iterator[Edit]:
    """Yield the student's edits, their group's, and the class's that reached them."""
    work = session.records[session.policy.work_of(record.at)]
    items = set(differences_of(work.entry))  # and the rubric items that it has
    keys = {*record.keys, *work.keys, class_key(record.entry.assignment)}
    for edit in session.journal.history(keys):
        if edit.topic is Topic.ITEM:
            items = items | {edit.key} if edit.value else items - {edit.key}
        if edit.topic not in FOR_THE_CLASS or edit.key in items:
            yield edit


def _published(move: Move) -> Event:
    if not move.before:
        return Event(move.at, f"Published as {move.after}.")
    was = "as before" if move.before == move.after else f"in place of {move.before}"
    return Event(move.at, f"Published as {move.after}, {was}. {move.why}")
