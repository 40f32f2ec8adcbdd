"""Add a student's own helpers to the solution's version of one of their files.

In a second try their other files run beside the solution, and may need those helpers.
"""

from types import CodeType, ModuleType
from typing import Any


def lend_helpers(their_code: CodeType, module: ModuleType) -> None:
    theirs: dict[str, Any] = {"__name__": module.__name__, "__file__": module.__file__}
    exec(their_code, theirs)
    for name, their in theirs.items():
        ours = vars(module).setdefault(name, their)
        if isinstance(ours, type) and isinstance(their, type):
            for member in vars(their).keys() - vars(ours).keys():
                if not member.startswith("__") or member.endswith("item__"):
                    _lend(ours, member, vars(their)[member])


def _lend(cls: type, name: str, member: object) -> None:
    # Fields stay the solution's own: a slot or property must not shadow one.
    is_field = hasattr(member, "__set__") and (
        not isinstance(member, property) or name in _names_in_constructor(cls)
    )
    if not is_field:
        setattr(cls, name, member)


def _names_in_constructor(cls: type) -> tuple[str, ...]:
    code = getattr(vars(cls).get("__init__"), "__code__", None)
    return code.co_names if code else ()
