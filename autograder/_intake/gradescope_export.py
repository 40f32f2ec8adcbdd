"""Whose each folder of Gradescope's export is: its metadata file says."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import msgspec

from autograder._course.work import MB
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._intake.tree import TreeEntry
from autograder._records import Submission

METADATA = "submission_metadata.yml"


class _Submitter(msgspec.Struct, rename=":{}".format):
    name: str = ""
    email: str = ""
    sid: str = ""


class _ExportedSubmission(msgspec.Struct, rename=":{}".format):
    submitters: list[_Submitter]
    created_at: str = ""


def submitters(entries: list[TreeEntry]) -> Iterator[tuple[Submission, TreeEntry]]:
    by_name = {entry.name: entry for entry in entries}
    for name, record in _records(by_name[METADATA]).items():
        if name not in by_name or not (people := record.submitters):
            continue
        ids = {"email": people[0].email, "number": people[0].sid}
        if len(people) > 1:
            ids = {"members": "; ".join(p.email or p.sid or p.name for p in people)}
        # Not the folder's number, which changes with each new attempt.
        key = "+".join(sorted(p.email or p.sid or p.name for p in people))
        who = Submission(
            key or name,
            "",
            name=" and ".join(person.name for person in people),
            ids={kind: text for kind, text in ids.items() if text},
            source=name,
        )
        with suppress(ValueError):
            time = re.sub(r" (?=Z|[+-]\d\d:)", "", record.created_at)
            time = datetime.fromisoformat(time).isoformat(timespec="seconds")
            who = replace(who, submitted=time)
        if not who.submitted:
            who = replace(who, review=(f"The time in {METADATA} is not understood.",))
        yield who, by_name[name]


def _records(metadata: TreeEntry) -> dict[str, _ExportedSubmission]:
    import yaml  # slow to load, and only this format needs it

    # A base loader keeps every value as text, so an id keeps its zeros.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        loaded = yaml.load(decode(metadata.read(500 * MB)), loader)
        return msgspec.convert(loaded, dict[str, _ExportedSubmission])
    except (yaml.YAMLError, msgspec.ValidationError):
        raise UserError(
            f"{METADATA} is damaged. Export the submissions from Gradescope again."
        ) from None
