"""Which entries, over all the assignments, are the same person's."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from autograder._gradebook.people import loose_id, name_keys
from autograder._gradebook.raw_marks import RawMark

# Unlike Moodle's number, these are the same in every assignment.
_OF_ONE_LMS = ("canvas", "brightspace")
_OF_THE_SCHOOL = (
    *("email", "username", "login", "student"),
    *("number", "id", "given id", "github"),
)


@dataclass
class _Person:
    positions: list[int]
    assignments: set[str]
    ids: dict[str, str]

    def could_be(self, other: "_Person", shares_an_id: bool) -> bool:
        if self.assignments & other.assignments:
            return False
        kinds = self.ids.keys() & other.ids.keys()
        return shares_an_id or all(self.ids[kind] == other.ids[kind] for kind in kinds)


def same_person(entries: Sequence[RawMark]) -> list[list[int]]:
    """Return, for each entry, the positions of all its person's entries.

    A group counts as a person of its own. Ids are trusted before names, and an id or a
    name that two students of one assignment share is not used.
    """
    ids = [_lasting_ids(entry) for entry in entries]
    persons = [_Person([at], {e.assignment}, ids[at]) for at, e in enumerate(entries)]

    def join(clues: Callable[[int], Iterable[str]], are_ids: bool) -> None:
        holders: dict[str, list[int]] = defaultdict(list)
        for at, entry in enumerate(entries):
            for clue in dict.fromkeys(clues(at) if entry.assignment else ()):
                holders[clue].append(at)
        for first, *others in holders.values():
            names = {entries[at].assignment for at in (first, *others)}
            for at in others if len(names) > len(others) else ():
                one, other = persons[first], persons[at]
                if one.could_be(other, are_ids):
                    one.positions += other.positions
                    one.assignments |= other.assignments
                    one.ids = other.ids | one.ids
                    for position in other.positions:
                        persons[position] = one

    if len({entry.assignment for entry in entries}) > 1:
        join(lambda at: _id_clues(ids[at]), are_ids=True)
        join(lambda at: _folder_clues(entries[at], ids[at]), are_ids=False)
        join(lambda at: _name_clues(entries[at]), are_ids=False)
    return [person.positions for person in persons]


def _lasting_ids(entry: RawMark) -> dict[str, str]:
    ids = {} if entry.members else entry.person_ids or entry.ids
    kinds = (*_OF_ONE_LMS, *_OF_THE_SCHOOL)
    return {kind: loose_id(ids[kind]) for kind in kinds if ids.get(kind)}


def _id_clues(ids: dict[str, str]) -> list[str]:
    return [f"{kind} {id}" if kind in _OF_ONE_LMS else id for kind, id in ids.items()]


def _folder_clues(entry: RawMark, ids: dict[str, str]) -> list[str]:
    """A plain folder may be named after an id, or after the start of an address."""
    if ids:
        return [id.partition("@")[0] for id in _id_clues(ids)]
    return [] if entry.members else [loose_id(entry.student)]


def _name_clues(entry: RawMark) -> list[str]:
    keys = name_keys(entry.name or entry.student)
    return [f"group {key}" for key in keys[:1]] if entry.members else keys
