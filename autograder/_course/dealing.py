"""What the [variants] table of a grading.toml may say."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from msgspec import Meta

from autograder._errors import UserError
from autograder._tables import TomlTable, checked, like

PUBLISHED = 0  # the number of the assignment as its sources stand
MOST_VARIANTS = 99
IdKind = Literal["username", "email", "number", "name", "group"]


@dataclass(frozen=True)
class Deal:
    """How one assignment's variants are shared among the students."""

    count: int
    by: IdKind = "username"  # what a student's variant is worked out from
    assigned: dict[str, int] = field(default_factory=dict)  # by staff, who -> number


class _DealTable(TomlTable):
    count: Annotated[
        int, Meta(ge=0, le=MOST_VARIANTS), like(f"12 (at most {MOST_VARIANTS})")
    ]
    by: Annotated[IdKind, like('"username" (or email, number, name or group)')] = (
        "username"
    )
    assigned: Annotated[dict[str, Any], like('{ "ada" = 3 }')] = {}


def parse_deals(table: dict[str, Any], secret: str) -> dict[str, Deal]:
    """The deal of each assignment that has variants turned on."""
    deals = {name: _deal(name, written) for name, written in table.items()}
    deals = {name: deal for name, deal in deals.items() if deal.count}
    if deals and not secret:
        raise UserError(
            "variants are drawn from the secret, and there is none. Add a first line "
            'like: secret = "a few words of your own"'
        )
    return deals


def _deal(name: str, written: object) -> Deal:
    if not isinstance(written, dict):
        if type(written) is not int or not 0 <= written <= MOST_VARIANTS:
            raise UserError(
                f"{name} in [variants] is the number of variants, from 1 to "
                f"{MOST_VARIANTS}. Write it like: {name} = 12"
            )
        return Deal(written)
    table = checked(written, _DealTable, f" in [variants.{name}]")
    assigned = {}
    for who, number in table.assigned.items():
        if isinstance(number, dict):  # TOML reads ada.quill as a table within a table
            raise UserError(
                f"an id with a dot in it needs quotes in [variants.{name}], like: "
                f'"{who}.{next(iter(number), "")}" = 3'
            )
        if number == "published":
            assigned[who] = PUBLISHED
        elif type(number) is int and 1 <= number <= table.count:
            assigned[who] = number
        else:
            raise UserError(
                f"{who} in [variants.{name}] must be assigned a number from 1 to "
                f'{table.count}, or "published".'
            )
    return Deal(table.count, table.by, assigned)
