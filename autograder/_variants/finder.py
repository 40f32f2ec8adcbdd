"""From a student's id to the number of their variant, with nothing that is secret.

Hand-outs carry this module, and _export/finder.js does the same sums in a browser.
"""

import unicodedata
from dataclasses import dataclass

PRIME = 2**61 - 1
ASKED_FOR = {
    "username": "username",
    "email": "email address",
    "number": "student number",
    "name": "full name",
    "group": "group's name",
}


@dataclass(frozen=True)
class Finder:
    count: int
    by: str  # a key of ASKED_FOR
    base: str  # these numbers are text, since they are too long for JavaScript's JSON
    assigned: dict[str, int]  # by hashed id

    def number_for(self, typed: str) -> int:
        """The variant of the student who types this id."""
        hashed = self.hashed(typed)
        return self.assigned.get(hashed, 1 + int(hashed) % self.count)

    def hashed(self, typed: str) -> str:
        """The same however the id is typed: ADA, ada and ada@uni.example are one."""
        text = unicodedata.normalize("NFKD", typed.partition("@")[0]).lower()
        letters = "".join(filter(str.isalnum, text))
        # The family name may come first or last, and a spreadsheet drops leading zeros.
        key = sorted(letters) if self.by == "name" else letters.lstrip("0")
        hashed = 0
        for letter in key:
            hashed = (hashed + ord(letter)) * int(self.base) % PRIME
        return str(hashed)
