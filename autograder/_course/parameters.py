"""What the [parameters] and [[rule]] tables of an assignment.toml may say."""

import keyword
import math
from dataclasses import dataclass
from typing import Annotated, Any

from autograder._course.assignment import Assignment, Values
from autograder._course.constants import constants_in, literal
from autograder._course.mending import mended_source
from autograder._errors import UserError
from autograder._tables import TomlTable, checked, like
from autograder._text import did_you_mean

MODULE = "parameters.py"  # in checks/, where `grade build` writes the values


@dataclass(frozen=True)
class Rule:
    """Edits to one file of the solution, for the variants that have certain values."""

    number: int  # in assignment.toml, from 1
    when: dict[str, list[Any]]  # empty if it is for every variant
    file: str
    edits: list[tuple[str, str]]  # old text, and a template of the new

    def applies_to(self, values: Values) -> bool:
        return all(values[name] in allowed for name, allowed in self.when.items())


@dataclass(frozen=True)
class Parameters:
    choices: dict[str, list[Any]]  # the first of each is the published one
    rules: tuple[Rule, ...]


class _RuleTable(TomlTable):
    file: Annotated[str, like('"game.py"')]
    edits: Annotated[list[tuple[str, str]], like('[["old text", "new text"]]')]
    when: Annotated[dict[str, Any], like('{ ORDER = "backwards" }')] = {}


def parse_parameters(
    choices: dict[str, Any], rules: list[Any], assignment: Assignment
) -> Parameters:
    for name, values in choices.items():
        _require_valid(name, values)
    files = (*assignment.files, *assignment.provided)
    return Parameters(
        choices,
        tuple(_rule(n, rule, choices, files) for n, rule in enumerate(rules, 1)),
    )


def published_values(parameters: Parameters, assignment: Assignment) -> Values:
    """The first value of each parameter, unless a constant of the solution differs."""
    first = {name: values[0] for name, values in parameters.choices.items()}
    return first | solution_constants(parameters, assignment)


def solution_constants(parameters: Parameters, assignment: Assignment) -> Values:
    """The values of the parameters that are constants of the solution."""
    found: Values = {}
    for name in (*assignment.provided, *assignment.files):
        path = assignment.solution / name
        if parameters.choices and path.suffix == ".py" and path.is_file():
            source = mended_source(path.read_bytes())[0]
            found |= constants_in(source, parameters.choices)
    return found


def module_text(values: Values) -> str:
    """The Python file from which checks import these values."""
    heading = (
        '"""Written by `grade build`, from [parameters] in assignment.toml."""\n\n'
    )
    return heading + "".join(f"{n} = {literal(value)}\n" for n, value in values.items())


def _require_valid(name: str, values: object) -> None:
    if not name.isidentifier() or keyword.iskeyword(name) or name == "output":
        raise UserError(
            f'"{name}" cannot be the name of a parameter. Use a name like TAX_RATE.'
        )
    if not isinstance(values, list) or len(values) < 2:
        raise UserError(
            f"{name} in [parameters] needs two values or more, with the published one "
            f"first, like: {name} = [20, 15, 25]"
        )
    for value in values:
        if not _is_plain(value):
            raise UserError(
                f"{name} in [parameters] has the value {value}. Use numbers, text in "
                "quotes, true and false, or lists of those."
            )
        if values.count(value) > 1:
            raise UserError(f"{name} in [parameters] has {literal(value)} twice.")


def _is_plain(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, value))
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int | str)


def _rule(
    number: int, written: object, choices: dict[str, list[Any]], files: tuple[str, ...]
) -> Rule:
    where = f" in [[rule]] number {number}"
    table = checked(written, _RuleTable, where)
    if table.file not in files:
        raise UserError(f"file{where} must be one of: {', '.join(files)}.")
    when = {}
    for name, wanted in table.when.items():
        if name not in choices:
            raise UserError(
                f"when{where} names {name}, which is not in [parameters]."
                + did_you_mean(name, choices)
            )
        is_several = isinstance(wanted, list) and wanted not in choices[name]
        when[name] = wanted if is_several else [wanted]
        for value in when[name]:
            if value not in choices[name]:
                raise UserError(
                    f"when{where} has {literal(value)}, but {name} is one of: "
                    f"{', '.join(map(literal, choices[name]))}."
                )
    return Rule(number, when, table.file, table.edits)
