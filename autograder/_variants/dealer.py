"""Tell which variant is whose."""

import re
from dataclasses import replace

from autograder._course.assignment import Assignment
from autograder._course.dealing import PUBLISHED, Deal
from autograder._course.stamps import stamped_numbers
from autograder._gradebook.gradebook import Enrolment, Gradebook
from autograder._gradebook.raw_marks import RawMark
from autograder._gradebook.roster import Roster
from autograder._gradebook.settings import Settings
from autograder._records import Submission
from autograder._variants.drawing import Variant, draw, large_number
from autograder._variants.finder import ASKED_FOR, PRIME, Finder

# For each setting of `by`: the kinds of id that can serve, the best first.
_ID_KINDS = {
    "username": ("username", "login", "email", "student", "given id", "folder"),
    "email": ("email", "username", "login", "folder"),
    "number": ("number", "given id", "student", "folder"),
    "name": ("name", "folder"),
    "group": ("group", "folder"),
}

_NOT_DEALT = (
    "This work began from a variant that is not dealt now. It may be another year's, or "
    "the secret, the parameters or the [variants] setting may have changed since the "
    "hand-out was made."
)


class Dealer:
    """One assignment's variants, and who gets each. With a count of 0, there are none."""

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
        base = 2 + large_number(f"{secret}/{assignment.name}/dealing") % (PRIME - 2)
        self.finder = Finder(deal.count, deal.by, str(base), {})
        for who, number in deal.assigned.items():
            self.finder.assigned[self.finder.hashed(who)] = number
        self._roster = Roster(gradebook) if gradebook else None

    @property
    def in_use(self) -> list[Variant]:
        """The variants that some student may have."""
        has_published = not self.deal.count or PUBLISHED in self.deal.assigned.values()
        return self.variants if has_published else self.variants[1:]

    def number_of(self, ids: dict[str, str]) -> int | None:
        """The variant of the student who has these ids, if they are enough to tell."""
        usable = [ids[kind] for kind in _ID_KINDS[self.deal.by] if ids.get(kind)]
        names = [ids.get(kind) for kind in ("name", "group")]
        for text in filter(None, (*usable, *names)):
            if (assigned := self._assigned(text)) is not None:
                return assigned
        if usable:
            return self.finder.number_for(usable[0])
        return 1 if self.deal.count == 1 else None

    def _assigned(self, who: str) -> int | None:
        return self.finder.assigned.get(self.finder.hashed(who))

    def dealt(self, work: Submission) -> Submission:
        """The same work, with the variant that it is to be marked as."""
        codes = stamped_numbers(*work.files.values())
        begun_from = [variant for variant in self.variants if variant.code in codes]
        if len(begun_from) < len(codes):
            work = replace(work, review=(*work.review, _NOT_DEALT))
        if not (self.deal.count and work.files):
            return work
        numbers = self._numbers(work)
        known = sorted(number for number in numbers if number is not None)
        variant = self.variants[known[0] if known else 1]
        if len(numbers) > 1 or not known:
            variant = begun_from[0] if begun_from else variant
            why = (
                "The members of this group have different variants."
                if len(known) > 1
                else f"Variants are dealt by {ASKED_FOR[self.deal.by]}, and neither the "
                "download nor a roster gives one for this work."
            )
            reason = f"{why} For now, it is marked as {variant}."
            work = replace(work, review=(*work.review, reason))
        for begun in begun_from:
            if begun != variant and codes[begun.code] != begun.number:
                reason = (
                    f"This work began from variant {codes[begun.code]}, whose rules are "
                    f"now those of {begun}. The secret, the parameters or the [variants] "
                    "setting may have changed since the hand-out was made."
                )
                work = replace(work, review=(*work.review, reason))
        note = f"This work is marked as {variant}."
        return replace(as_variant(work, variant), notes=(*work.notes, note))

    def _numbers(self, work: Submission) -> set[int | None]:
        """The variant of each author, unless staff have assigned one to this work."""
        # In a group's ada@uni.example+bo@uni.example, the first @ is not the end.
        name = work.student.replace("@", "") if "members" in work.ids else work.student
        if (assigned := self._assigned(name)) is not None:
            return {assigned}
        return {self.number_of(ids) for ids in self._authors(work)}

    def _authors(self, work: Submission) -> list[dict[str, str]]:
        """The ids of each student whose work this is, by kind."""
        own = {"name": work.name} | work.ids
        if people := self._on_roster(work):
            return people if len(people) > 1 else [people[0] | _without_blanks(own)]
        if members := work.ids.get("members"):
            return [
                {"email" if "@" in member else "folder": member}
                for member in members.split("; ")
            ]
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
                return [ids_of(person) for person in people]
        return []


def dealer_for(
    assignment: Assignment, settings: Settings, gradebook: Gradebook | None = None
) -> Dealer:
    own = settings.of(assignment.name)
    return Dealer(
        assignment, own.deals.get(assignment.name, Deal(0)), own.secret, gradebook
    )


def ids_of(student: Enrolment) -> dict[str, str]:
    return student.ids | {"name": student.name, "group": student.group}


def as_variant(work: Submission, variant: Variant) -> Submission:
    values = {} if variant.number == PUBLISHED else variant.values
    return replace(work, variant=variant.number, variant_values=values)


def _without_blanks(ids: dict[str, str]) -> dict[str, str]:
    return {kind: text for kind, text in ids.items() if text}
