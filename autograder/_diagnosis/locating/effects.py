"""Compare what each call of a failing run should have changed with what it did change."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from autograder._diagnosis.locating.failure import FailingRun
from autograder._diagnosis.locating.reruns import RAISED, TracedCall
from autograder._diagnosis.reading.facts import Line, Statement
from autograder._diagnosis.reading.slip import is_about_none
from autograder._records import Sign

_ONLY_LOOKS = re.compile(
    r"__(len|str|repr|iter|contains|eq|bool|getitem)__|"
    r"(is|has|get|count|peek|front|top|size|contains|find|total|length)(_\w+)?"
)
_ADDS = re.compile(r"(add|append|prepend|push|insert|enqueue|put)(_\w+)?")
_REMOVES = re.compile(r"(remove|delete|pop|dequeue|take)(_\w+)?")
_SETS = re.compile(r"(set|clear|reset|update)(_\w+)?")
_EMPTY = ("[]", "{}", "0")


class OddCall(NamedTuple):
    function: Line
    says: str  # only what the trace shows
    event: int  # at which the stepper should open


def odd_calls(run: FailingRun) -> list[OddCall]:
    """The calls that did something surprising, the firmest evidence first."""
    finders = (
        _gave_none,
        _look_changed,
        _lost_or_kept_an_item,
        _left_a_field,
        _changed_nothing,
    )
    return [odd for find in finders for odd in find(run)]


def never_filled(run: FailingRun, function: Line) -> str:
    """A field that this last call only read, and that stayed empty while others changed."""
    if not run.calls or run.calls[-1][0] != function or run.calls[-1][1].changed:
        return ""
    program, fields = run.program, run.calls[-1][1].fields
    if not any(call.changed for f, call in run.calls if program.name(f) != "__init__"):
        return ""
    ever_set = {
        name for s in program.statements if s.function != "__init__" for name in s.sets
    }
    read = {name for each in program.body(function) for name in each.reads}
    unset = sorted(name[1:] for name in read - ever_set if name.startswith("."))
    return next((name for name in unset if fields.get(name) in _EMPTY), "")


def _gave_none(run: FailingRun) -> Iterator[OddCall]:
    """The last call that ended without a `return`, though its value was wanted."""
    if not is_about_none(run.finding):
        return
    program, trace, clues = run.program, run.trace, run.finding.clues
    asked = run.functions_named(clues.called) if clues.sign is Sign.GAVE_NONE else set()
    for index in reversed(range(len(trace.events))):
        event = trace.events[index]
        last, function = program.statement(event.at), program.home(event.at)
        name = program.name(function)
        if event.returned != "None" or not last or isinstance(last.node, ast.Return):
            continue
        outer = (e for e in reversed(trace.events[:index]) if e.depth < event.depth)
        caller = next((program.statement(each.at) for each in outer), None)
        if function in asked or (caller and _uses_result(caller, name)):
            says = f"`{name}` ended without reaching a `return`, so it gave None."
            yield OddCall(function, says, trace.start + index)
            return


def _uses_result(statement: Statement, function: str) -> bool:
    node = statement.node
    is_alone = isinstance(node, ast.Expr) and statement.calls[:1] == [function]
    return function in statement.calls and not is_alone


def _look_changed(run: FailingRun) -> Iterator[OddCall]:
    for function, call in run.calls:
        name = run.program.name(function)
        if call.changed and _ONLY_LOOKS.fullmatch(name):
            says = f"`{name}` changed `{call.changed[0]}`, though it should only look."
            yield OddCall(function, says, call.first)


def _lost_or_kept_an_item(run: FailingRun) -> Iterator[OddCall]:
    """An add after which an earlier item is gone, or a removal after which it is not."""
    added: dict[int, list[str]] = defaultdict(list)  # by object
    for function, call in run.calls:
        name, items = run.program.name(function), added[call.subject]
        asked = f"`{name}({', '.join(call.arguments)})`"
        if call.subject and _ADDS.fullmatch(name) and len(call.arguments) == 1:
            # A small number that is gone may only be an old count.
            lost = [v for v in call.lost if v in items and not _was_count(run, call, v)]
            if lost:
                says = f"After {asked}, the object no longer holds {lost[0]}."
                yield OddCall(function, says, call.first)
            items.append(call.arguments[0])
        elif _REMOVES.fullmatch(name) and call.changed:
            item = call.arguments[0] if call.arguments else call.returned
            # A correct queue may leave an item in a Python list, and move an index.
            is_linked = not any(v.startswith(("[", "{")) for v in call.fields.values())
            is_a_count = item in call.fields.values() or item.startswith("<")
            is_there = items.count(item) == 1 and item not in call.lost
            if is_there and is_linked and not is_a_count:
                says = f"After {asked}, the object still leads to {item}."
                yield OddCall(function, says, call.first)
            if item in items:
                items.remove(item)


def _was_count(run: FailingRun, call: TracedCall, value: str) -> bool:
    earlier = [
        c for _, c in run.calls if c.subject == call.subject and c.last < call.first
    ]
    return bool(earlier) and value in earlier[-1].fields.values()


def _left_a_field(run: FailingRun) -> Iterator[OddCall]:
    """A call that changed the object, but not the field whose value was then wrong."""
    program = run.program

    def sets(function: Line) -> set[str]:
        return {
            name[1:] for s in program.body(function) for name in s.sets if "." in name
        }

    for field in _fields_seen(run):
        changes = [
            (function, call)
            for function, call in run.calls
            if field in call.fields and call.changed and call.returned != RAISED
            if program.name(function) != "__init__"
        ]
        for function, call in reversed(changes):
            # The field belongs with those that changed if other methods set them together.
            together = [
                field in sets(sibling)
                for sibling in program.siblings(function)
                if program.name(sibling) != "__init__"
                and sets(sibling) & {*call.changed}
            ]
            if call is changes[-1][1]:
                is_in_doubt = any(together)
            else:  # a later call may be at fault, so it takes more to doubt this one
                is_usual = together.count(True) > together.count(False)
                is_usual &= together.count(True) > 1 or _is_a_counter(run, field)
                is_in_doubt = is_usual and field not in sets(function)
            if field not in call.changed and is_in_doubt:
                value = call.fields[field]
                state = "as it was" if value.startswith("<") else f"at {value}"
                says = f"`{program.name(function)}` left `{field}` {state}."
                yield OddCall(function, says, call.first)
                break


def _is_a_counter(run: FailingRun, field: str) -> bool:
    return any(
        isinstance(each.node, ast.AugAssign) and ast.unparse(each.node.value) == "1"
        for each in run.program.statements
        if f".{field}" in each.sets
    )


def _fields_seen(run: FailingRun) -> list[str]:
    """The field that the check read, itself or through a method that only returns it."""
    clues = run.finding.clues
    if clues.sign is Sign.WRONG_STATE and clues.name:
        return [clues.name, f"_{clues.name}"]
    if not run.calls or run.frames:
        return []
    function, call = run.calls[-1]
    body = run.program.body(function)
    if call.changed or len(body) != 1:
        return []
    fields = [name[1:] for name in body[0].reads if name[1:] in call.fields]
    return fields if len(fields) == 1 else []


def _changed_nothing(run: FailingRun) -> Iterator[OddCall]:
    later = (call for f, call in run.calls if run.program.name(f) != "__init__")
    is_untouched = not any(call.changed for call in later)
    for function, call in run.calls:
        name, node = run.program.name(function), run.program.definition(function)
        is_setter = node and any(
            isinstance(each, ast.Attribute) and each.attr == "setter"
            for each in node.decorator_list
        )
        should = is_setter or any(v.fullmatch(name) for v in (_ADDS, _REMOVES, _SETS))
        # Whatever its name, a check that goes on to look expects some call to act.
        is_before_a_look = call.arguments and call is not run.calls[-1][1]
        if is_untouched and is_before_a_look and not _ONLY_LOOKS.fullmatch(name):
            should = should or call.returned == "None" or call.returned.startswith("<")
        did = call.changed or call.changed_arguments or call.returned == RAISED
        is_as_asked = set(call.arguments) & set(call.fields.values())
        if should and call.fields and not did and not is_as_asked:
            asked = f"`{name}({', '.join(call.arguments)})`"
            if is_setter:
                asked = f"Setting `{name}` to {', '.join(call.arguments)}"
            yield OddCall(
                function, f"{asked} changed nothing in the object.", call.first
            )
