"""Check a settings file's keys, with messages that show the fix."""

from typing import Any

from autograder._errors import UserError
from autograder._text import did_you_mean

NUMBER = (int, float)


def refuse_newer(table: dict[str, Any], version: int) -> None:
    if isinstance(table.get("version"), int) and table["version"] > version:
        raise UserError("it was written for a newer cardlab. Upgrade cardlab.")


def check_keys(table: dict[str, Any], known: dict[str, Any], where: str) -> None:
    """`known` gives each key's type, and an example of a value."""
    for key, value in table.items():
        if key not in known:
            advice = did_you_mean(key, known) or f" The keys are: {', '.join(known)}."
            raise UserError(f"unknown key {key}{where}.{advice}")
        kind, example = known[key]
        if (
            not isinstance(value, kind)
            or (kind is list and not all(isinstance(item, str) for item in value))
            or (kind is NUMBER and (isinstance(value, bool) or not value >= 0))
        ):
            raise UserError(f"{key}{where} should look like: {key} = {example}")
