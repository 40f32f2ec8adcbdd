"""Take the settings that bear on a release or a mark from an nbgrader_config.py.

The file is read, and never run: it may reach for a database or an exchange folder.
"""

import ast
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder._errors import UserError

CONFIG = "nbgrader_config.py"
# nbgrader's name for each key of [nbgrader] whose value means the same in both.
NAMES = {
    "timeout": "Execute.timeout",
    "header": "IncludeHeaderFooter.header",
    "footer": "IncludeHeaderFooter.footer",
    "ignore_stderr": "IgnorePattern.pattern",
    "code_stub": "ClearSolutions.code_stub",
    "text_stub": "ClearSolutions.text_stub",
    "begin_solution": "ClearSolutions.begin_solution_delimeter",
    "end_solution": "ClearSolutions.end_solution_delimeter",
    "begin_hidden": "ClearHiddenTests.begin_test_delimeter",
    "end_hidden": "ClearHiddenTests.end_test_delimeter",
    "begin_scheme": "ClearMarkScheme.begin_mark_scheme_delimeter",
    "end_scheme": "ClearMarkScheme.end_mark_scheme_delimeter",
}
EDITABLE = "Autograde.exclude_overwriting"
_IS_IGNORING = "IgnorePattern.enabled"
_OLD_TIMEOUT = "ExecutePreprocessor.timeout"
_NO_LIMIT = 3600
# The classes whose other settings would change a release or a mark.
_WITH_A_SAY = (
    *("Autograde.", "GenerateAssignment.", "Clear", "LockCells.", "Execute"),
    *("OverwriteCells.", "AssignLatePenalties.", "LateSubmissionPlugin."),
)


@dataclass
class Config:
    root: Path  # of the nbgrader course, or else the notebooks' own folder
    table: dict[str, Any] = field(default_factory=dict)  # for [nbgrader]
    notes: list[str] = field(default_factory=list)


def read_config(folder: Path) -> Config:
    """`folder` has the source notebooks, and is usually source/NAME in the course."""
    roots = [
        each for each in (folder, *folder.parents[:3]) if (each / CONFIG).is_file()
    ]
    if not roots:
        in_source = folder.parent.name == "source"
        return Config(folder.parent.parent if in_source else folder)
    config, path = Config(roots[0]), roots[0] / CONFIG
    values = _values(path)
    if _OLD_TIMEOUT in values:
        values.setdefault(NAMES["timeout"], values.pop(_OLD_TIMEOUT))
    if not values.pop(_IS_IGNORING, False):
        values.pop(NAMES["ignore_stderr"], None)
    table = {key: values.pop(name) for key, name in NAMES.items() if name in values}
    if isinstance(stubs := table.get("code_stub"), dict):
        table["code_stub"] = stubs.get("python", "")
    if table.get("timeout", 1) in (None, -1, 0):
        table["timeout"] = _NO_LIMIT
    if (
        isinstance(editable := values.pop(EDITABLE, {}), dict)
        and folder.name in editable
    ):
        table["editable"] = editable[folder.name]
    config.table = table
    if table:
        config.notes.append(f"From {path}: {', '.join(table)}.")
    if others := [name for name in values if name.startswith(_WITH_A_SAY)]:
        config.notes.append(f"Not carried over from {CONFIG}: {', '.join(others)}.")
    return config


def _values(path: Path) -> dict[str, Any]:
    """The value of each line like c.Execute.timeout = 60, by its name after the c."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise UserError(f"Python cannot read {path}: {error}.") from None
    values: dict[str, Any] = {}
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Attribute(value=ast.Attribute()) as target]):
                name = ast.unparse(target).partition(".")[2]
                try:
                    values[name] = ast.literal_eval(node.value)
                except (ValueError, TypeError):
                    if name in (*NAMES.values(), EDITABLE, _IS_IGNORING, _OLD_TIMEOUT):
                        raise UserError(
                            f"{path}, line {node.lineno}: cardlab does not run this file, "
                            f"so write the value of {name} out in full."
                        ) from None
                    values[name] = None
    return values
