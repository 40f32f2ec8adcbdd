"""Keep the values that a test compares, so that feedback can quote them."""

import ast
import traceback
from collections.abc import Mapping

from ..messages import Assertion
from ..suites.assertions import shown, text_of

NOTE = "__cardlab_note__"  # the name of Compared.note among the builtins
_EQUAL = "assert_equal assert_equals assertEqual eq_ array_equal assert_array_equal"
_CLOSE = """isclose allclose assert_allclose assert_almost_equal assertAlmostEqual
assert_array_almost_equal"""
# Functions that compare their first two arguments, and the unittest method like each.
COMPARING: Mapping[str, str] = {
    **dict.fromkeys(_EQUAL.split(), "assertEqual"),
    **dict.fromkeys(_CLOSE.split(), "assertAlmostEqual"),
}


class Compared:
    """Of one test cell. Each operand is still worked out once, and in its turn."""

    def __init__(self) -> None:
        self._claims: list[tuple[range, Assertion]] = []
        self._values: dict[tuple[int, int], object] = {}

    def rewrite(self, tree: ast.AST) -> None:
        for node in list(ast.walk(tree)):
            if not isinstance(node, ast.Assert | ast.Expr):
                continue
            lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            match node.test if isinstance(node, ast.Assert) else node.value:
                case ast.Compare(left=left, comparators=[right]) as claim:
                    claim.left, *claim.comparators = self._noted([left, right])
                    self._claims.append((lines, {}))
                case ast.Call(args=[first, second, *_]) as call:
                    method = COMPARING.get(ast.unparse(call.func).rpartition(".")[2])
                    if not method or ast.Starred in (type(first), type(second)):
                        continue
                    code = f"self.{method}({ast.unparse(first)}, {ast.unparse(second)})"
                    call.args[:2] = self._noted([first, second])
                    self._claims.append(
                        (lines, {"assertion": method, "statement": code})
                    )

    def _noted(self, operands: list[ast.expr]) -> list[ast.expr]:
        calls = (
            ast.Call(
                ast.Name(NOTE, ast.Load()),
                [ast.Constant(len(self._claims)), ast.Constant(side), operand],
                [],
            )
            for side, operand in enumerate(operands)
        )
        return list(map(ast.copy_location, calls, operands))

    def note(self, claim: int, side: int, value: object) -> object:
        if side == 0:
            self._values.pop((claim, 1), None)  # from an earlier pass of a loop
        self._values[claim, side] = value
        return value

    def facts(self, error: BaseException, path: str) -> Assertion:
        """What is known of the statement, in the cell at `path`, that raised an error."""
        steps = [
            (f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)
        ]
        facts: Assertion = {}
        if steps and steps[-1][0] == path:  # so its text is the author's own
            facts["message"] = text_of(error)
        for line in [line for file, line in steps if file == path][-1:]:
            for claim, (lines, known) in enumerate(self._claims):
                if line in lines and (claim, 1) in self._values:
                    values = [shown(self._values.get((claim, side))) for side in (0, 1)]
                    return facts | known | {"values": values}
        return facts
