"""Make a student's endless `while` loop an error, so that it cannot freeze a class."""

import ast
from collections.abc import Iterator
from itertools import repeat

_MOST_LAPS = 100_000


def laps() -> Iterator[bool]:
    yield from repeat(True, _MOST_LAPS)
    raise RuntimeError(
        f"this loop went round {_MOST_LAPS:,} times. "
        "Look for a cycle in the links, or a condition that never changes."
    )


class LimitLoops(ast.NodeTransformer):
    """Have every `while` loop count its laps with `laps`, known to it as `_laps`."""

    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        self.generic_visit(loop)
        counter = f"_laps_{loop.lineno}"
        start = ast.parse(f"{counter} = _laps()").body[0]
        lap = ast.parse(f"{counter}.__next__()", mode="eval").body
        loop.test = ast.BoolOp(ast.And(), [lap, loop.test])
        for node in [*ast.walk(start), *ast.walk(lap), loop.test]:
            ast.copy_location(node, loop)
        return [start, loop]
