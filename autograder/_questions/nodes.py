"""Questions about linked structures: in the middle of a call, and after a few calls."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import partial

from autograder._questions.calls import Call
from autograder._questions.drawing import Drawing, State, Value, links_in
from autograder._questions.records import Question, Topic
from autograder._questions.stretch import (
    MOST_CODE,
    MOST_EFFORT,
    Stretch,
    Unfit,
    short,
    with_room,
)
from autograder._questions.tracing import Idea, after_line, depth

_MOST_NODES = 5


def midway_ideas(call: Call) -> Iterator[Idea]:
    """The brief says how a call ends. Only its author knows how it looks halfway."""
    for end, step in enumerate(call.steps if call.links else (), 1):
        statement = step.statement
        if not (isinstance(statement, ast.Assign) and call.source.is_alone(statement)):
            continue
        stretch = Stretch(call, 0, end)
        before, after = _shape(call, step.before), _shape(call, step.after)
        nodes = sum(kind in call.links for kind, _ in step.after.boxes.values())
        is_unfinished = after != _shape(call, call.steps[-1].after)
        if before != after and 2 <= nodes <= _MOST_NODES and end > 1:
            weight = depth(stretch) + (4 if is_unfinished else 1)
            yield Idea(Topic.NODES, weight, partial(_midway_question, stretch))


def _shape(call: Call, state: State) -> set[tuple[int, str, int]]:
    """Every field that leads to a node."""
    return {
        (number, name, value)
        for number, (_, rows) in state.boxes.items()
        for name, value in rows
        if isinstance(value, int) and state.boxes[value][0] in call.links
    }


def _midway_question(stretch: Stretch) -> Question:
    facts, drawing, state = stretch.facts(), stretch.drawing, stretch.steps[-1].after
    names = [name for name, v in state.values.items() if drawing.nodes(state, v)]
    if not (when := after_line(stretch)) or "return" in names:
        raise Unfit
    return Question(
        Topic.NODES,
        stretch.code(),
        stretch.situation,
        facts,
        f"Draw the nodes {when}. Show where each variable and field points.",
        short(drawing.lines(state, names)),
    )


def series_ideas(calls: Sequence[Call]) -> Iterator[Idea]:
    """`calls` were made one after another, and not by the student's own code."""
    changing = [call for call in calls if _changes_its_object(call)]
    for size in (2, 3):
        for start in range(len(changing) - size + 1):
            series = changing[start : start + size]
            methods = {call.title for call in series}
            if len(methods) > 1:
                yield Idea(
                    Topic.NODES, 4 + len(methods), partial(_series_question, series)
                )


def _changes_its_object(call: Call) -> bool:
    if not (call.links and call.steps and call.watched.ended):
        return False
    before, after = call.steps[0].before, call.steps[-1].after
    is_method = "self" in before.values and not call.title.endswith("__init__")
    return is_method and _shape(call, before) != _shape(call, after)


def _self(state: State) -> tuple[Value, object]:
    value = state.values.get("self")
    return value, [state.boxes[number] for number in state.reached(value)]


def _series_question(series: Sequence[Call]) -> Question:
    stretches = [Stretch(call, 0, len(call.steps)) for call in series]
    for stretch, following in zip(stretches, [*series[1:], None], strict=True):
        stretch.require_fit()
        if stretch.outside or stretch.typed or stretch.call.watched.raised:
            raise Unfit
        if following and _self(stretch.steps[-1].after) != _self(
            following.steps[0].before
        ):
            raise Unfit  # another object, or something else changed it in between
    first, last = series[0].steps[0].before, series[-1].steps[-1].after
    if _self(first) == _self(last):
        raise Unfit  # the calls undo each other
    drawing = Drawing(links_in(m.state for c in series for m in c.watched.moments))
    own = first.values["self"]
    nodes = len(drawing.nodes(last, own))
    if sum(s.effort for s in stretches) > MOST_EFFORT or not 2 <= nodes <= _MOST_NODES:
        raise Unfit
    assert isinstance(own, int)
    name = "my_" + re.sub(r"(?<=[a-z])(?=[A-Z])", "_", first.boxes[own][0]).lower()
    facts = drawing.lines(State({name: own}, first.boxes), [name])
    made = [f"`{name}.{_call_text(call, drawing)}`" for call in series]
    methods = [call.source.whole(call.scope) for call in series]
    if len(methods[0].lines) > MOST_CODE:
        raise Unfit
    return Question(
        Topic.NODES,
        with_room(methods[:1], methods[1:]),
        "The program has this object.",
        short(facts),
        f"These calls are made: {', then '.join(made)}. Draw the nodes afterwards. "
        "Which are new, and where does each field point?",
        short(drawing.lines(State({name: own}, last.boxes), [name])),
    )


def _call_text(call: Call, drawing: Drawing) -> str:
    function, state = call.scope, call.steps[0].before
    assert isinstance(function, ast.FunctionDef)
    arguments = function.args
    if (
        function.decorator_list
        or arguments.vararg
        or arguments.kwarg
        or arguments.kwonlyargs
    ):
        raise Unfit
    names = [each.arg for each in [*arguments.posonlyargs, *arguments.args][1:]]
    values = [drawing.value(state, state.values[name]) for name in names]
    if any(value[1:] for value in values):
        raise Unfit
    return short([f"{function.name}({', '.join(value[0] for value in values)})"], 90)[0]
