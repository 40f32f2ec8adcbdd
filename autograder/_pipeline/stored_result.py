"""The JSON file that holds one result. msgspec derives its format from the records."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import msgspec

from autograder._pipeline.fingerprints import digest
from autograder._records import Code, Result

VERSION = 3  # it only adds to version 2, which is read as it is


@dataclass(frozen=True)
class StoredResult:
    version: int
    marked_with: str
    result: Result  # its submission has no `data`, which may be large
    data: dict[str, str] | None = None  # a digest of each data file; None in version 1
    earlier: tuple[str, ...] = ()  # the times of earlier attempts with other work

    def fingerprint(self, required: Collection[str]) -> str:
        """Of the assignment's own files, and then of the rest, if that is known."""
        files = sorted(self.result.submission.files.items())
        own = digest([pair for pair in files if pair[0] in required])
        if self.data is None:
            return own
        return f"{own}-{digest(files, sorted(self.data.items()))}"


def to_json(record: object) -> str:
    # Not msgspec's own JSON, which refuses the half characters that a program can print.
    return json.dumps(msgspec.to_builtins(record))


def upgraded(stored: dict[str, Any]) -> StoredResult:
    if stored["version"] == 1:
        for outcome in stored["result"]["outcomes"]:
            for finding in filter(None, (outcome["finding"], outcome["second_try"])):
                # Version 1 had the name of an exception in `code`.
                if finding["code"] not in list(Code):
                    finding.update(code=Code.EXCEPTION.value, exception=finding["code"])
    return msgspec.convert(stored, StoredResult)
