"""From a TOML file's tables to checked records, with messages that show the fix."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_type_hints

from msgspec import Meta, Struct, ValidationError, convert

from autograder._decoding import decode
from autograder._errors import UserError
from autograder._text import did_you_mean

Number = Annotated[int, Meta(ge=0)] | Annotated[float, Meta(ge=0, le=1e12)]


class TomlTable(Struct, forbid_unknown_fields=True):
    """Each field is a key, annotated with like()."""


_Table = TypeVar("_Table", bound=TomlTable)


def like(example: str) -> Meta:
    return Meta(description=example)


@contextmanager
def toml_file(path: Path, version: int) -> Iterator[dict[str, Any]]:
    """The file's top table. An error in the `with` block gains the file's name."""
    try:
        table = tomllib.loads(decode(path.read_bytes()))
        if isinstance(table.get("version"), int) and table["version"] > version:
            raise UserError("it was written for a newer cardlab. Upgrade cardlab.")
        yield table
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f"{path}: {error}. Put text in straight quotes, and write numbers like "
            "2.5 and times like 2026-03-02 23:59:00."
        ) from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def checked(table: object, kind: type[_Table], where: str = "") -> _Table:
    """`where` is like " in [late]"."""
    try:
        return convert(table, kind)
    except ValidationError as error:
        named = re.search(r"field `(.*)`|at `\$\.(\w+)", str(error), re.DOTALL)
    keys = get_type_hints(kind, include_extras=True)
    if not named:
        raise UserError(f"there should be keys{where}, such as {next(iter(keys))}.")
    key = named[1] or named[2] or '""'
    if key not in keys:
        advice = did_you_mean(key, keys) or f" The keys are: {', '.join(keys)}."
        raise UserError(f"unknown key {key}{where}.{advice}")
    line = f"{key} = {keys[key].__metadata__[-1].description}"
    if named[1]:
        raise UserError(f"{key} is missing{where}. It needs a line like: {line}")
    raise UserError(f"{key}{where} should look like: {line}")
