"""What adopted tests import from gradescope-utils, so that nobody need install it."""

import sys
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from types import ModuleType
from typing import Any

_PACKAGE = "gradescope_utils.autograder_utils"


def _noting(key: str, *values: object, **_: object) -> Callable[[Any], Any]:
    def note(test: Any) -> Any:
        setattr(test, f"__{key}__", values[0] if values else True)
        return test

    return note


def _leaderboard(*_: object, **__: object) -> Callable[[Any], Any]:
    def without_a_board(test: Any) -> Any:
        return wraps(test)(
            lambda self: test(self, set_leaderboard_value=lambda _: None)
        )

    return without_a_board


def _missing_files(paths: list[str], base: str = "") -> list[str]:
    return [path for path in paths if not Path(path).is_file()]


def install() -> None:
    keys = "weight visibility number tags hide_errors partial_credit"
    contents: dict[str, dict[str, Any]] = {
        "gradescope_utils": {},
        _PACKAGE: {},
        f"{_PACKAGE}.decorators": {key: partial(_noting, key) for key in keys.split()}
        | {"leaderboard": _leaderboard},
        f"{_PACKAGE}.files": {"check_submitted_files": _missing_files},
    }
    for name, members in contents.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(members)
        parent, _, last = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], last, module)
