"""Tell which variant is whose. finder.js does the same sums in a student's browser."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from autograder._course.assignment import Assignment
from autograder._course.dealing import PUBLISHED, Deal
from autograder._course.stamps import stamped_codes
from autograder._gradebook.gradebook import Gradebook
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.roster import Roster
from autograder._records import Submission
from autograder._variants.drawing import Variant, draw, large_number

PRIME = 2**61 - 1
# For each setting of `by`: the kinds of id that can serve, the best first.
_ID_KINDS = {
    "username": ("username", "login", "email", "student", "given id", "folder"),
    "email": ("email", "username", "login", "folder"),
    "number": ("number", "given id", "student", "folder"),
    "name": ("name", "folder"),
    "group": ("group", "folder"),
}
ASKED_FOR = {
    "username": "username",
    "email": "email address",
    "number": "student number",
    "name": "full name",
    "group": "group's name",
}


class Dealer:
    """One assignment's variants, and who gets each."""

    def __init__(
        self,
        assignment: Assignment,
        deal: Deal,
        secret: str,
        gradebook: Gradebook | None = None,
    ) -> None:
        self.assignment, self.deal = assignment, deal
        # In order of number, so the published one is first.
        self.variants = [
            Variant(PUBLISHED, assignment.values),
            *draw(assignment, secret, deal.count),
        ]
        # Students can read this. It tells them nothing of the secret.
        self.base = 2 + large_number(f"{secret}/{assignment.name}/dealing") % (
            PRIME - 2
        )
        self.assigned = {self._hashed(who): n for who, n in deal.assigned.items()}
        self._roster = Roster(gradebook) if gradebook else None

    @property
    def in_use(self) -> list[Variant]:
        """The variants that some student may have."""
        has_published = PUBLISHED in self.assigned.values()
        return self.variants if has_published else self.variants[1:]

    def number_for(self, typed: str) -> int:
        """The variant of the student who types this id."""
        hashed = self._hashed(typed)
        return self.assigned.get(hashed, 1 + hashed % self.deal.count)

    def number_of(self, ids: dict[str, str]) -> int | None:
        """The variant of the student who has these ids, if they are enough to tell."""
        usable = [ids[kind] for kind in _ID_KINDS[self.deal.by] if ids.get(kind)]
        names = [ids.get(kind) for kind in ("name", "group", "work")]
        for text in filter(None, (*usable, *names)):
            if self._hashed(text) in self.assigned:
                return self.number_for(text)
        if usable:
            return self.number_for(usable[0])
        return 1 if self.deal.count == 1 else None

    def _hashed(self, text: str) -> int:
        """The same however the id is typed: ADA, ada and ada@uni.example are one."""
        text = unicodedata.normalize("NFKD", text.partition("@")[0]).lower()
        letters = "".join(filter(str.isalnum, text))
        # The family name may come first or last, and a spreadsheet drops leading zeros.
        key = sorted(letters) if self.deal.by == "name" else letters.lstrip("0")
        hashed = 0
        for letter in key:
            hashed = (hashed + ord(letter)) * self.base % PRIME
        return hashed

    def dealt(self, work: Submission) -> Submission:
        """The same work, with the variant that it is to be marked as."""
        numbers = {self.number_of(ids) for ids in self._authors(work)}
        if "members" in work.ids or len(numbers) > 1:
            # Staff may have assigned one to the group, by the name of its work.
            chosen = self.assigned.get(self._hashed(work.student.replace("@", "")))
            numbers = numbers if chosen is None else {chosen}
        review = list(unknown_starter(work, self.variants))
        known = sorted(number for number in numbers if number is not None)
        if len(numbers) == len(known) == 1:
            variant = self.variants[known[0]]
        else:
            codes = stamped_codes(*work.files.values())
            begun = [each for each in self.variants if each.code in codes]
            variant = begun[0] if begun else self.variants[known[0] if known else 1]
            why = (
                "The members of this group have different variants."
                if len(known) > 1
                else f"Variants are dealt by {ASKED_FOR[self.deal.by]}, and neither the "
                "download nor a roster gives one for this work."
            )
            review.append(f"{why} For now, it is marked as {variant}.")
        return replace(
            as_variant(work, variant),
            notes=(*work.notes, f"This work is marked as {variant}."),
            review=(*work.review, *review),
        )

    def _authors(self, work: Submission) -> list[dict[str, str]]:
        """The ids of each student whose work this is, by kind."""
        own = {"name": work.name, "work": work.student} | work.ids
        if people := self._on_roster(work):
            return people if len(people) > 1 else [people[0] | _without_blanks(own)]
        if members := work.ids.get("members"):
            return [{"folder": member} for member in members.split("; ")]
        # An LMS makes up a folder's name. Otherwise it is what the student is called.
        return [own if work.ids else own | {"folder": work.student}]

    def _on_roster(self, work: Submission) -> list[dict[str, str]]:
        if not self._roster:
            return []
        # A clone such as lab3-ada has something in front of the id.
        endings = [
            work.student[cut.end() :] for cut in re.finditer("[-_]", work.student)
        ]
        for student in [work.student] if work.ids else [work.student, *endings]:
            entry = RawMark(student, work.assignment, 0, name=work.name, ids=work.ids)
            if people := self._roster.authors(entry):
                return [p.ids | {"name": p.name, "group": p.group} for p in people]
        return []


def as_variant(work: Submission, variant: Variant) -> Submission:
    values = {} if variant.number == PUBLISHED else variant.values
    return replace(work, variant=variant.number, variant_values=values)


def unknown_starter(work: Submission, variants: list[Variant]) -> Iterator[str]:
    """The reason for review, if the work began from a variant that is not among these."""
    if stamped_codes(*work.files.values()) - {variant.code for variant in variants}:
        yield (
            "This work began from a variant that is not dealt now. It may be another "
            "year's, or the secret, the parameters or the [variants] setting may have "
            "changed since the hand-out was made."
        )


def _without_blanks(ids: dict[str, str]) -> dict[str, str]:
    return {kind: text for kind, text in ids.items() if text}
