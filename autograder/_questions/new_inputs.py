"""Change a check's input a little, so that the checks hold no question's answer.

Numbers only fall, and not below 1, so that most stay within what the brief allows.
"""

import ast
import random
from collections.abc import Sequence
from typing import Any

from autograder._questions.calls import Call
from autograder._questions.drawing import CannotDraw, Drawing
from autograder._runner.child.messages import Step

_MOST_ITEMS = 5


def typed_anew(steps: Sequence[Step], chance: random.Random) -> list[Step] | None:
    """The same script with other numbers typed, if any are."""
    varied = [
        (
            step | {"answers": [_varied_text(text, chance) for text in step["answers"]]}
            if "script" in step and "answers" in step
            else step
        )
        for step in steps
    ]
    return varied if varied != list(steps) else None


def called_anew(call: Call, chance: random.Random) -> list[Step] | None:
    """A step that calls the same function with other arguments, if those are plain data."""
    function, module = call.scope, call.source.name.removesuffix(".py")
    if not (
        isinstance(function, ast.FunctionDef) and function in call.source.tree.body
    ):
        return None
    if not (call.steps and module.isidentifier()) or function.decorator_list:
        return None
    state, names = call.steps[0].before, [each.arg for each in function.args.args]
    try:
        texts = [Drawing({}).value(state, state.values.get(name))[0] for name in names]
        old = [ast.literal_eval(text) for text in texts]
    except (CannotDraw, ValueError, SyntaxError):
        return None
    new = [_varied(value, chance) for value in old]
    code = f"{module}.{function.name}({', '.join(map(repr, new))})"
    steps: list[Step] = [{"code": f"import {module}", "fresh": True}, {"code": code}]
    return steps if new != old else None


def _varied(value: Any, chance: random.Random) -> Any:
    if type(value) is int and value > 2:
        return value - chance.randint(0, min(value - 1, max(2, value // 4)))
    if type(value) not in (list, tuple) or not value:
        return value
    if type(value) is tuple and len(value) <= 3:  # probably a record, such as a date
        return value
    is_numbers = all(type(item) in (int, float) for item in value)
    if not (is_numbers or all(type(item) is str for item in value)):
        return value
    items = chance.sample(value, min(len(value), _MOST_ITEMS))
    if is_numbers:  # equal numbers stay equal, since the task may be about those
        new = {item: _varied(item, chance) for item in items}
        items = [new[item] for item in items]
    return type(value)(sorted(items) if list(value) == sorted(value) else items)


def _varied_text(text: str, chance: random.Random) -> str:
    is_number = text.isascii() and text.isdigit() and len(text) < 6 and text[0] != "0"
    return str(_varied(int(text), chance)) if is_number else text
