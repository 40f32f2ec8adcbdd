"""Put the failure of an adopted test in a sentence: the call, its answer, the right one."""

import ast
import re
import textwrap
from dataclasses import dataclass, replace
from typing import NamedTuple

from autograder._diagnosis.calls import field_read_by, function_behind, parsed
from autograder._records import Clues, Finding, Kind, Sign
from autograder._text import clip

_MOST_LINES = 14
_IN_A_SENTENCE = 60  # characters of a value
# What each assertion expects of its first value. {} is its second.
_EXPECTS = {
    "Equal": "{}",
    "Is": "the very same object as {}",
    "AlmostEqual": "about {}",
    "CountEqual": "the items of {}, in any order",
    "NotEqual": "anything but {}",
    "IsNot": "another object than {}",
    "NotAlmostEqual": "a number that is not close to {}",
    "Less": "less than {}",
    "LessEqual": "at most {}",
    "Greater": "more than {}",
    "GreaterEqual": "at least {}",
    "In": "something that is in {}",
    "NotIn": "something that is not in {}",
    "IsInstance": "an instance of {}",
    "NotIsInstance": "anything but an instance of {}",
    "IsSubclass": "a subclass of {}",
    "NotIsSubclass": "anything but a subclass of {}",
    "Regex": "text that matches {}",
    "NotRegex": "text that does not match {}",
    "StartsWith": "it to start with {}",
    "NotStartsWith": "it not to start with {}",
    "EndsWith": "it to end with {}",
    "NotEndsWith": "it not to end with {}",
    "HasAttr": "it to have {}",
    "NotHasAttr": "it not to have {}",
    "True": "True",
    "False": "False",
    "IsNone": "None",
    "IsNotNone": "anything but None",
}
# What each expects of its second value, if that is the student's. {} is its first.
_EXPECTS_OF_SECOND = {
    **{name: _EXPECTS[name] for name in list(_EXPECTS)[:7]},
    "Less": "more than {}",
    "LessEqual": "at least {}",
    "Greater": "less than {}",
    "GreaterEqual": "at most {}",
    "In": "it to contain {}",
    "NotIn": "it not to contain {}",
}
_OPERATORS = {
    **{ast.Eq: "Equal", ast.NotEq: "NotEqual", ast.Is: "Is", ast.IsNot: "IsNot"},
    **{ast.Lt: "Less", ast.LtE: "LessEqual", ast.In: "In", ast.NotIn: "NotIn"},
    **{ast.Gt: "Greater", ast.GtE: "GreaterEqual"},
}
_EFFECTS = {
    "Raises": "raise {}",
    "raises": "raise {}",
    "RaisesRegex": "raise {} with the message that the test asks for",
    "Warns": "give a {}",
    "WarnsRegex": "give a {} with the message that the test asks for",
    "Logs": "log a message",
    "NoLogs": "run without logging a message",
}


@dataclass(frozen=True)
class FailedTest:
    """What a runner saw when one of a test's assertions failed."""

    # "assert", "raises", "doctest", a unittest method such as "assertEqual", or "".
    assertion: str = ""
    # The repr of each side of an `assert`, or of each of the method's arguments.
    # For a doctest: what the example gave, and what it should give.
    values: tuple[str, ...] = ()
    statement: str = ""  # the source of the statement that failed
    lines: str = ""  # the source of the test, up to there
    message: str = ""  # the author's own words
    text: str = ""  # the runner's own words


class _Claim(NamedTuple):
    name: str  # of a unittest method, without its "assert"
    operands: list[ast.expr]


def explain(failed: FailedTest, title: str) -> Finding:
    lines = textwrap.dedent(failed.lines).splitlines()
    if len(lines) > _MOST_LINES:
        lines[1 : 2 - _MOST_LINES] = ["    ..."]
    claim = _claim(failed)
    if failed.assertion == "doctest" and len(failed.values) == 2:
        finding = _doctest(failed)
    elif claim.name in _EFFECTS:
        finding = _no_effect(failed, claim)
    elif claim.name in _EXPECTS and claim.operands:
        finding = _wrong_value(failed, claim)
    else:
        finding = _in_runners_words(failed, title)
    if failed.message and failed.message not in finding.summary:
        summary = f"{finding.summary} The test says: {clip(failed.message, 300)}"
        finding = replace(finding, summary=summary)
    if lines:
        picture = "\n".join(map(clip, ["The test, up to where it failed:", *lines]))
        finding = replace(finding, picture=f"{picture}\n\n{finding.picture}".strip())
    return finding


def _claim(failed: FailedTest) -> _Claim:
    """A plain `assert` is taken as the unittest method that says the same."""
    name = failed.assertion.removeprefix("assert")
    name = re.sub(r"^(List|Tuple|Dict|Set|Sequence|MultiLine)|(?<=Equal)s$", "", name)
    match parsed(textwrap.dedent(failed.statement)):
        case ast.Assert(test=test):
            return _asserted(test)
        case ast.Expr(
            value=ast.Call(func=ast.Attribute(attr=called), args=args)
        ) if called in (failed.assertion, "raises") or called.endswith("Equal"):
            return _Claim(name, args)
    return _Claim(name, [])


def _asserted(test: ast.expr) -> _Claim:
    match test:
        case ast.Compare(left=left, ops=[operator], comparators=[right]):
            return _Claim(_OPERATORS[type(operator)], [left, right])
        case ast.Call(func=ast.Name(id="isinstance"), args=[_, _] as args):
            return _Claim("IsInstance", args)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _Claim("False", [operand])
    return _Claim("True", [test])


def _wrong_value(failed: FailedTest, claim: _Claim) -> Finding:
    count = 2 if "{}" in _EXPECTS[claim.name] else 1
    operands = [_origin(each, failed.lines) for each in claim.operands[:count]]
    values = list(failed.values[:count])
    if (
        len(values) < count
        or len(operands) < count
        or (count == 1 and failed.values[1:])
    ):
        values = []
    is_second = claim.name in _EXPECTS_OF_SECOND and len(operands) == 2
    is_second = is_second and _is_the_second_tested(claim.name, *operands)
    tested = operands[is_second]
    code = ast.unparse(tested)
    expects = (_EXPECTS_OF_SECOND if is_second else _EXPECTS)[claim.name]
    other = ""
    if count == 2:
        other = values[not is_second] if values else ast.unparse(claim.operands[-1])
        if is_second and not values:
            other = ast.unparse(claim.operands[0])
    if claim.name == "Is" and other in ("None", "True", "False"):
        expects = "{}"
    got = values[is_second] if values else ""
    if not got and claim.name in ("True", "False"):
        got = "a false value" if claim.name == "True" else "a true value"
    is_call = any(isinstance(each, ast.Call) for each in ast.walk(tested))
    return _sentence(code, got, expects, other, is_call=is_call)


def _sentence(
    code: str, got: str, expects: str, other: str, *, is_call: bool
) -> Finding:
    got, other = _tidy(got), _tidy(other)
    verb, subject = "gave" if is_call else "is", f"`{clip(code, 100)}`"
    if code.endswith((".getvalue()", ".getvalue().strip()", ".out")):
        verb, subject, code = "is", "What your code printed", ""
    sign = Sign.WRONG_RESULT if is_call else Sign.WRONG_STATE
    if got == "None" and is_call:
        sign = Sign.GAVE_NONE
    clues = Clues(sign, function_behind(code), field_read_by(code))
    default = re.fullmatch(r"<(\w+) object>", got)  # its class has no __repr__
    if got.startswith("<bound method"):
        clues = replace(clues, sign=Sign.GAVE_METHOD)
    elif default and other.startswith(f"{default[1]}("):
        clues = Clues(Sign.UNKNOWN_MEMBER, name="__repr__", owner=default[1])
    if default and got == other and expects == "{}":
        return Finding(
            Kind.WRONG,
            f"{subject} {verb} a {default[1]} that is not equal to the {default[1]} "
            "that the test expects.",
            "Two objects of your class are equal only if its `__eq__` says so.",
            clues=clues,
        )
    if max(len(got), len(other)) > _IN_A_SENTENCE:
        return Finding(
            Kind.WRONG,
            f"{subject} {verb} something else than the test expects.",
            expected=clip(expects.format(other), 400),
            actual=clip(got, 400),
            clues=clues,
        )
    summary = f"{subject} {verb} {got}, but the test expects {expects.format(other)}."
    if not got:
        summary = f"{subject} is wrong: the test expects {expects.format(other)}."
    return Finding(Kind.WRONG, summary, clues=clues)


def _tidy(value: str) -> str:
    """Without the modules and addresses in Python's own repr of an object."""
    value = re.sub(r"<(?:\w+\.)*(\w+) object(?: at 0x\w+)?>", r"<\1 object>", value)
    return re.sub(r"^<class '(?:\w+\.)*(\w+)'>$", r"\1", value)


def _origin(operand: ast.expr, lines: str) -> ast.expr:
    """The call that gave a variable its value, if nothing has used it since."""
    if not isinstance(operand, ast.Name):
        return operand
    *earlier, _ = lines.splitlines() or [""]
    for line in reversed(earlier):
        match parsed(line.strip()):
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if (
                name == operand.id
            ):
                return value if isinstance(value, ast.Call) else operand
        if "assert" not in line and re.search(rf"\b{operand.id}\b", line):
            break
    return operand


def _is_the_second_tested(name: str, first: ast.expr, second: ast.expr) -> bool:
    """Authors write the expected value on either side."""

    def likelihood(node: ast.expr) -> int:
        text, inner = ast.unparse(node), list(ast.walk(node))
        if re.match(r"(self\.)?(expect|want|correct)|(pytest\.)?approx\(", text):
            return 0
        if any(isinstance(each, ast.Call) for each in inner):
            return 3
        if any(isinstance(each, ast.Attribute) for each in inner):
            return 2
        return int(any(isinstance(each, ast.Name) for each in inner))

    if name in ("In", "NotIn"):
        return likelihood(second) >= likelihood(first)
    return likelihood(second) > likelihood(first)


def _no_effect(failed: FailedTest, claim: _Claim) -> Finding:
    """The test expected an exception, a warning or a line in a log."""
    code, kind = "", _tidy("".join(failed.values[:1]))
    match parsed(textwrap.dedent(failed.statement)):
        case ast.With(items=[item, *_], body=[*_, last]):
            code = "" if isinstance(last, ast.Pass) else ast.unparse(last)
            if isinstance(item.context_expr, ast.Call) and item.context_expr.args:
                kind = ast.unparse(item.context_expr.args[0])
    if rest := claim.operands[2 if claim.name.endswith("Regex") else 1 :]:
        kind = ast.unparse(claim.operands[0])
        called = rest[0].body if isinstance(rest[0], ast.Lambda) else None
        code = ast.unparse(called or ast.Call(rest[0], rest[1:], []))
    subject = f"`{clip(code, 100)}`" if code and "\n" not in code else "Your code"
    effect = _EFFECTS[claim.name].format(kind or "an exception")
    clues = Clues(Sign.NOT_RAISED, function_behind(code))
    return Finding(Kind.WRONG, f"{subject} should {effect}, but did not.", clues=clues)


def _doctest(failed: FailedTest) -> Finding:
    code, (got, wanted) = failed.statement.strip(), map(str.strip, failed.values)
    if wanted.startswith("Traceback (most recent call last)"):
        raised = wanted.splitlines()[-1]
        instead = "did not"
        if got.startswith("Traceback (most recent call last)"):
            instead = f"raised {clip(got.splitlines()[-1], 100)}"
        summary = (
            f"`{clip(code, 100)}` should raise {clip(raised, 100)}, but {instead}."
        )
        clues = Clues(Sign.NOT_RAISED, function_behind(code))
        return Finding(Kind.WRONG, summary, clues=clues)
    if "\n" in got + wanted:
        got, wanted = repr(got), repr(wanted)
    is_call = not field_read_by(code)
    finding = _sentence(
        code, got or "nothing", "{}", wanted or "nothing", is_call=is_call
    )
    if got or not is_call:
        return finding
    return replace(finding, clues=replace(finding.clues, sign=Sign.GAVE_NONE))


def _in_runners_words(failed: FailedTest, title: str) -> Finding:
    first, _, rest = (failed.text or failed.message).strip().partition("\n")
    if first.endswith(":") and rest:  # it only heads the details
        first, rest = "", failed.text
    summary = f"This does not hold: {title}"
    if first:
        summary += f" ({clip(_tidy(first))})"
    details = clip(textwrap.dedent(rest).strip("\n"), 600)
    return Finding(Kind.WRONG, summary, picture=details)
