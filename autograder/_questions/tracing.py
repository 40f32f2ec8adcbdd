"""Questions that a student answers by following one call: values, counts and results."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from autograder._questions.calls import Call, Pass, Step, is_in_body
from autograder._questions.drawing import CannotDraw, Drawing, State, Value
from autograder._questions.records import Question, Topic
from autograder._questions.source import Loop, Statement
from autograder._questions.stretch import MOST_EFFORT, Stretch, Unfit, short
from autograder._text import listed, plural

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_MOST_PASSES = 6
_LONGEST_ANSWER = 70


class Idea(NamedTuple):
    """A question that may yet turn out unfit."""

    topic: Topic
    weight: float  # higher if it takes more understanding
    write: Callable[[], Question]  # raises Unfit or CannotDraw


def tracing_ideas(call: Call) -> Iterator[Idea]:
    for stretch, when in _places_to_stop(call):
        if stretch.effort <= MOST_EFFORT:
            yield from _value_ideas(stretch, when)
    yield from _count_ideas(call)
    if call.watched.ended and call.steps:
        whole = Stretch(call, 0, len(call.steps))
        if whole.decisions or whole.effort >= 2:
            yield Idea(Topic.RESULT, depth(whole), partial(_result_question, whole))


def depth(stretch: Stretch) -> float:
    """From 1 for a statement or two, to 6 for a few passes with a choice in them."""
    return 1 + min(stretch.effort, 12) / 4 + stretch.decisions


def after_line(stretch: Stretch) -> str:
    """Words for the end of the stretch, or nothing if its last line ran too often."""
    last = stretch.steps[-1].statement
    times = sum(step.statement is last for step in stretch.steps)
    if times > len(_ORDINALS):
        return ""
    in_loop = any(isinstance(node, Loop) for node in stretch.call.source.around(last))
    again = f" for the {_ORDINALS[times - 1]} time" if in_loop else ""
    return f"just after line {last.lineno} has run{again}"


def _places_to_stop(call: Call) -> Iterator[tuple[Stretch, str]]:
    """Each stretch that a question could be about, with words for its end."""
    for each in call.passes:
        earlier = [
            p for p in call.passes if p.loop is each.loop and p.start < each.start
        ]
        if all(p.entry == each.entry for p in earlier) and 1 <= len(earlier) <= 3:
            which = (
                f"{_ORDINALS[len(earlier)]} pass of the loop on line {each.loop.lineno}"
            )
            yield Stretch(call, 0, each.end), f"at the end of the {which}"
        if earlier and each.end - each.start >= 2:
            yield Stretch(call, each.start, each.end), "at the end of this pass"
    for end, step in enumerate(call.steps, 1):
        nodes = call.source.nodes(step.statement)
        # After a line like `tail = None`, the answer would be on that line.
        reads = any(
            isinstance(n, ast.Name) and n.id != "self" and isinstance(n.ctx, ast.Load)
            for n in nodes
        )
        is_simple = isinstance(step.statement, ast.Assign | ast.AnnAssign | ast.Expr)
        if (is_simple and reads) or isinstance(step.statement, ast.AugAssign):
            stretch = Stretch(call, 0, end)
            if call.source.is_alone(step.statement) and (when := after_line(stretch)):
                yield stretch, when
    if call.watched.ended and call.steps and not call.watched.raised:
        yield Stretch(call, 0, len(call.steps)), "at the end"


def _value_ideas(stretch: Stretch, when: str) -> Iterator[Idea]:
    call, last = stretch.call, stretch.steps[-1]
    for name in _variables(last.after):
        changes = [step for step in stretch.steps if _changes(call, step, name)]
        if not changes or any(isinstance(step.statement, ast.For) for step in changes):
            continue
        if when.startswith("just") and changes[-1] is not last:
            continue
        if thought := sum(_takes_thought(stretch, step.statement) for step in changes):
            weight = depth(stretch) + min(thought, 3) - 1
            if stretch.start:  # it tells the student more, and so asks less
                weight *= 0.7
            write = partial(_value_question, stretch, name, when, changes)
            yield Idea(Topic.VALUE, weight, write)


def _variables(state: State) -> Iterator[str]:
    for name, value in state.values.items():
        if name == "self" and isinstance(value, int):
            fields = (field for field, _ in state.boxes[value][1])
            yield from (f"self.{field}" for field in fields)
        elif name.isidentifier() and name != "return" and not name.isupper():
            yield name


def _value_of(name: str, state: State) -> Value:
    variable, _, field = name.partition(".")
    value = state.values.get(variable)
    return state.field(value, field) if field else value


def _changes(call: Call, step: Step, name: str) -> bool:
    """A variable that holds a node changes only when it holds another."""

    def contents(state: State) -> object:
        value = _value_of(name, state)
        boxes = (state.boxes[number] for number in state.reached(value, call.links))
        return value, [box for box in boxes if box[0] not in call.links]

    return contents(step.before) != contents(step.after)


def _takes_thought(stretch: Stretch, statement: Statement) -> bool:
    """Not so for a starting value, or for a count of every pass."""
    source, ran = stretch.call.source, [step.statement for step in stretch.steps]
    if source.is_given(statement):
        return False
    block = next(source.around(statement))
    is_conditional = isinstance(block, ast.If)
    was_skipped = isinstance(block, ast.If) and ran.count(block) > ran.count(statement)
    match statement:
        case ast.AugAssign(value=ast.Constant()):
            return was_skipped
        case ast.Assign([ast.Name(a)], ast.BinOp(ast.Name(b), _, ast.Constant())) if (
            a == b
        ):
            return was_skipped
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            names = {n.id for n in ast.walk(value) if isinstance(n, ast.Name)}
            return is_conditional or not (
                names <= {"list", "dict", "set"} or "input" in names
            )
    return True


def _value_question(
    stretch: Stretch, name: str, when: str, changes: Sequence[Step]
) -> Question:
    facts, drawing = stretch.facts(), stretch.drawing

    def shown(state: State) -> list[str]:
        return drawing.value(state, _value_of(name, state))

    last = stretch.steps[-1].after
    answer, *legend = shown(last)
    is_copied = (
        len(changes) == 1 and not stretch.decisions and answer in "\n".join(facts)
    )
    if is_copied or answer.startswith("<") or f"{name} = {answer}" in facts:
        raise Unfit
    value = _value_of(name, last)
    if legend and drawing.nodes(last, value)[:1] != [value]:
        raise Unfit  # that would be a question about nodes
    if legend and not any(f"{answer}[" in f or f"{answer} =" in f for f in facts):
        raise Unfit  # a new node, whose letter the student cannot know
    values = [
        f"`{shown(s.after)[0]}` (line {s.statement.lineno})" for s in changes[-4:]
    ]
    asks = f"What does `{name}` hold {when}?"
    working = f"It becomes {', then '.join(values)}." if values[1:] else _path(stretch)
    if answer in ("True", "False"):  # which half of all guesses would get right
        asks += " Which line made it so, and why?"
        working = f"It becomes {', then '.join(values)}."
    return Question(
        Topic.VALUE,
        stretch.code(),
        stretch.situation,
        facts,
        asks,
        short([answer], _LONGEST_ANSWER),
        working,
    )


def _count_ideas(call: Call) -> Iterator[Idea]:
    """Only counts that a condition decides. The length of a list is no question."""
    seen: set[Statement] = set()
    by_entry = sorted(call.passes, key=lambda each: each.entry)
    for _, group in groupby(by_entry, lambda each: each.entry):
        passes = list(group)
        loop, end = passes[0].loop, passes[-1].end
        if end < len(call.steps) and call.steps[end].statement is loop:
            end += 1  # its heading runs once more, and finds that it is over
            is_over = call.watched.ended
            if end < len(call.steps):
                is_over = not is_in_body(call.steps[end].statement, loop)
        else:
            is_over = True
        is_first = loop not in seen
        seen.add(loop)
        if is_first and is_over and 2 <= len(passes) <= _MOST_PASSES:
            yield from _counts_in(Stretch(call, 0, end), passes)


def _counts_in(stretch: Stretch, passes: Sequence[Pass]) -> Iterator[Idea]:
    call, loop = stretch.call, passes[0].loop
    bodies = [[step.statement for step in call.steps[p.start : p.end]] for p in passes]
    ends_early = stretch.steps[-1].statement is not loop
    # Facts that list what came in on each pass would give the number of passes away.
    is_told = bool(stretch.outside or stretch.typed)
    for statement in dict.fromkeys(each for body in bodies for each in body):
        if hasattr(statement, "body") or isinstance(
            statement, ast.Break | ast.Return | ast.Raise | ast.Match
        ):
            continue
        if call.source.is_given(statement) or not call.source.is_alone(statement):
            continue
        counts = [body.count(statement) for body in bodies]
        write = partial(_count_question, stretch, loop, statement, counts)
        if len(set(counts)) > 1 and sum(counts) <= _MOST_PASSES + 2:
            yield Idea(Topic.COUNT, depth(stretch) + 2, write)
        elif (
            set(counts) == {1}
            and not is_told
            and (ends_early or (isinstance(loop, ast.While) and not call.links))
        ):
            yield Idea(Topic.COUNT, depth(stretch) - 1, write)


def _count_question(
    stretch: Stretch, loop: Loop, statement: Statement, counts: Sequence[int]
) -> Question:
    if set(counts) == {1}:
        last = stretch.steps[-1].statement
        why, working = "What ends the loop?", f"Line {last.lineno} ends the loop."
        if isinstance(last, ast.While):
            working = f"Then `{ast.unparse(last.test)}` is false{_with_values(last.test, stretch)}."
    elif max(counts) == 1:
        on = [str(number) for number, count in enumerate(counts, 1) if count]
        why = "On which passes?"
        working = (
            f"It runs on pass{'es' if on[1:] else ''} {listed(on)}, of {len(counts)}."
        )
    else:
        why = "How many times on each pass?"
        working = f"On each pass: {listed(map(str, counts))}."
    return Question(
        Topic.COUNT,
        stretch.code(),
        stretch.situation,
        stretch.facts(),
        f"How many times has line {statement.lineno} run when the loop on line "
        f"{loop.lineno} first ends? {why}",
        (plural(sum(counts), "time"),),
        working,
    )


def _with_values(test: ast.expr, stretch: Stretch) -> str:
    values = stretch.steps[-1].before.values
    names = dict.fromkeys(n.id for n in ast.walk(test) if isinstance(n, ast.Name))
    plain = [f"`{n} = {values[n]}`" for n in names if isinstance(values.get(n), str)]
    return f", with {listed(plain)}" if plain else ""


def _result_question(whole: Stretch) -> Question:
    facts = whole.facts()
    asks, answer = outcome(whole, whole.drawing)
    working = _path(whole)
    if whole.decisions and len(whole.steps) > 1 and not whole.call.passes:
        asks += " Which lines run?"
    elif answer in (("It returns True",), ("It returns False",)):
        # Half of all guesses would be right.
        last = whole.steps[-1].statement
        if len(whole.steps) == 1 or not isinstance(last, ast.Return):
            raise Unfit
        asks += " On which line, and why?"
        values = _with_values(last.value, whole) if last.value else ""
        working = f"Line {last.lineno} returns it{values}. {working}".strip()
    return Question(
        Topic.RESULT, whole.code(), whole.situation, facts, asks, answer, working
    )


def outcome(whole: Stretch, drawing: Drawing) -> tuple[str, tuple[str, ...]]:
    """A question about how the call ends, and its answer."""
    call, end = whole.call, whole.steps[-1].after
    if call.watched.raised in (
        "NotImplementedError",
        "NameError",
        "UnboundLocalError",
        "EOFError",
    ):
        raise Unfit
    if call.watched.raised and call.watched.raised != "SystemExit":
        return "What does it return or raise?", (f"It raises {call.watched.raised}.",)
    if (value := end.values["return"]) != "None":
        try:
            answer = drawing.value(end, value)
        except CannotDraw:
            raise Unfit from None
        if answer[1:] or answer[0].startswith("<"):
            raise Unfit
        return "What does it return or raise?", short(
            [f"It returns {answer[0]}"], _LONGEST_ANSWER + 10
        )
    pieces = [piece for moment in whole.moments for piece in moment.console]
    lines = [
        line for line in "".join(text for text, _ in pieces).split("\n") if line.strip()
    ]
    if not lines or pieces[-1][1] or any(each.prints for each in whole.outside):
        raise Unfit
    if len(lines) <= 3 and not whole.typed:
        return "What does it print?", short(lines, 2 * _LONGEST_ANSWER)
    if not any(character.isalnum() for character in lines[-1]):
        raise Unfit
    return "What is the last line that it prints?", short(lines[-1:], _LONGEST_ANSWER)


def _path(stretch: Stretch) -> str:
    lines = [str(step.statement.lineno) for step in stretch.steps]
    return f"These lines run: {', '.join(lines)}." if 1 < len(lines) <= 14 else ""
