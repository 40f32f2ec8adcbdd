"""Questions about what one line is for. Their answers come from a run without it."""

import ast
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from autograder._questions.calls import Call
from autograder._questions.drawing import CannotDraw, Drawing
from autograder._questions.records import Excerpt, Question, Topic
from autograder._questions.runs import Runs, Session
from autograder._questions.source import SourceFile, Statement, is_print
from autograder._questions.stretch import MOST_CODE, Stretch, Unfit
from autograder._questions.tracing import outcome
from autograder._records import Finding, Kind, Outcome
from autograder._text import clip

_CHOICES = 4
_MOST_CHECKS = 10  # to run without one line
_MOST_CALLS = 3  # to show for one adopted test
_REMOVABLE = (
    ast.Assign,
    ast.AugAssign,
    ast.Expr,
    ast.Break,
    ast.Continue,
    ast.Return,
    ast.Raise,
)
# Anybody can see that a variable would be missing.
_OBVIOUS = ("NameError", "UnboundLocalError")


class Line(NamedTuple):
    source: SourceFile
    statement: Statement
    sessions: list[Session]  # in which it runs
    weight: float


def removable_lines(runs: Runs, sessions: Sequence[Session]) -> list[Line]:
    ran: dict[tuple[SourceFile, Statement], list[Session]] = defaultdict(list)
    for session in sessions:
        for sighting in session.sightings:
            source = runs.sources[sighting.name.file]
            for statement in map(source.statement_at, sighting.lines):
                if statement and session not in ran[source, statement]:
                    ran[source, statement].append(session)
    return [
        Line(source, statement, where, weight)
        for (source, statement), where in ran.items()
        if (weight := _weight(source, statement))
    ]


def _weight(source: SourceFile, statement: Statement) -> float:
    """Highest for a line that matters only sometimes, and 0 for one not to remove."""
    if not isinstance(statement, _REMOVABLE) or source.is_given(statement):
        return 0
    around = list(source.around(statement))
    if not source.is_alone(statement) or getattr(around[-1], "body", []) == [statement]:
        return 0
    nodes = source.nodes(statement)
    stored = {
        ast.unparse(n) for n in nodes if isinstance(getattr(n, "ctx", 0), ast.Store)
    }
    for loop in around:  # without such a line, the loop would probably never end
        if isinstance(loop, ast.While):
            tested = {
                ast.unparse(n) for n in ast.walk(loop.test) if isinstance(n, ast.expr)
            }
            has_one_test = not isinstance(loop.test, ast.BoolOp)
            if has_one_test and (
                stored & tested
                or tested == {"True"}
                and isinstance(statement, ast.Break)
            ):
                return 0
    is_conditional = any(isinstance(n, ast.If | ast.ExceptHandler) for n in around)
    if is_print(statement) or isinstance(statement, ast.Return | ast.Raise):
        return 1 if is_conditional else 0.2
    is_first = (
        isinstance(statement, ast.Assign)
        and not is_conditional
        and (
            getattr(around[-1], "name", "") == "__init__"
            or all(map(str.isidentifier, stored))
        )
    )
    if is_first:  # it probably makes a variable or a field
        return 0.5
    return 6 if is_conditional else 3


def check_question(
    runs: Runs, line: Line, sessions: Sequence[Session], chance: random.Random
) -> Question:
    """Exactly one of the choices fails without the line. All pass with it."""
    passing = {
        s.outcome.check: s for s in sessions if s.outcome and not s.outcome.finding
    }
    through = {s.outcome.check for s in line.sessions if s.outcome} & passing.keys()
    by_label = {_label(s): s.outcome for s in reversed(passing.values()) if s.outcome}
    # The same words for two checks would make the question ambiguous.
    labels = [_label(session) for session in passing.values()]
    checks = {by_label[label]: label for label in labels if labels.count(label) == 1}
    near = [each for each in checks if each.check in through]
    if not near:
        raise Unfit
    # The line's own part comes first, and its checks are the ones that name its purpose.
    near = near[:_MOST_CHECKS]
    others = [each for each in checks if each.check not in through]
    chance.shuffle(others)
    others.sort(key=lambda each: each.part != near[0].part)
    runs.load({line.source.name: line.source.without(line.statement)})
    found = dict(_findings(runs, near))
    failing = [each for each, finding in found.items() if _is_clear(finding)]
    still = [each for each, finding in found.items() if finding is None]
    if not failing or (not still and len(failing) > 3):
        raise Unfit
    chance.shuffle(still)
    for each, finding in _findings(
        runs, others[: _CHOICES - len(still)] if still[2:] == [] else []
    ):
        still += [] if finding else [each]
    choices = [failing[0], *still[: _CHOICES - 1]]
    again = [runs.check(each.check).outcome.failed for each in choices]
    if len(choices) < 3 or again != [True] + [False] * (len(choices) - 1):
        raise Unfit
    chance.shuffle(choices)
    finding = found[failing[0]]
    assert finding
    runs.load()
    labels = [checks[each] + _calls_made(runs, passing[each.check]) for each in choices]
    right = choices.index(failing[0])
    return Question(
        Topic.CHECK,
        (_surroundings(line),),
        f"Suppose that line {line.statement.lineno} were `pass`.",
        (),
        "Only one of these checks would then fail. Which one, and why?",
        (f"({'abcd'[right]}) {labels[right]}",),
        clip(_what_went_wrong(finding), 220),
        tuple(labels),
    )


def _findings(
    runs: Runs, checks: Sequence[Outcome]
) -> Iterator[tuple[Outcome, Finding | None]]:
    for each in checks:
        finding = runs.check(each.check).outcome.finding
        if finding and (finding.kind is Kind.LIMIT or finding.exception in _OBVIOUS):
            raise Unfit
        yield each, finding


def _is_clear(finding: Finding | None) -> bool:
    return finding is not None and finding.kind in (Kind.WRONG, Kind.ERROR)


def _what_went_wrong(finding: Finding) -> str:
    if diff := finding.diff:
        wanted = diff.expected[diff.expected_at : diff.expected_at + 1]
        printed = diff.actual[diff.actual_at : diff.actual_at + 1]
        if wanted and printed:
            return (
                f"It prints `{printed[0].strip()}` in place of `{wanted[0].strip()}`."
            )
    return finding.summary


def _label(session: Session) -> str:
    """The check's title. That of a script's case says little, so add what is typed."""
    assert session.outcome
    title = clip(session.outcome.title, 90)
    typed = [a for s in session.steps if "script" in s for a in s.get("answers", ())]
    return f"{title} (typed: {clip(', '.join(typed), 40)})" if typed else title


def _calls_made(runs: Runs, session: Session) -> str:
    """An adopted test's title is only its name, so return words for its last calls."""
    if not any("test" in step for step in session.steps):
        return ""
    names = [
        each.name
        for each in session.sightings
        if each.depth == 1 and "<" not in each.name.function
    ]
    calls = runs.watch(session, names[-_MOST_CALLS:]) if names else []
    earlier = ["..."] if len(names) > len(calls) else []
    return f" (calls: {'; '.join([*earlier, *map(_written, calls)])})" if calls else ""


def _written(call: Call) -> str:
    """Such as add('a', 2), with ... for an argument that cannot be shown in brief."""
    owner, _, name = call.title.rpartition(".")
    state, texts = call.watched.moments[0].state, []
    signature = call.scope.args if isinstance(call.scope, ast.FunctionDef) else None
    for node in ast.walk(signature) if signature else ():
        if isinstance(node, ast.arg) and node.arg not in ("self", "cls"):
            try:
                text, *legend = Drawing(call.links).value(
                    state, state.values.get(node.arg)
                )
                texts.append("..." if legend else clip(text, 40))
            except CannotDraw:
                texts.append("...")
    return f"{owner if name == '__init__' else name}({', '.join(texts)})"


def _surroundings(line: Line) -> Excerpt:
    """The largest block around the line that fits."""
    source = line.source
    for node in reversed([line.statement, *source.around(line.statement)]):
        if isinstance(node, ast.Module | ast.FunctionDef):
            if len((whole := source.whole(node)).lines) <= MOST_CODE:
                return whole
            at = [number for number, _ in whole.lines].index(line.statement.lineno)
            start = max(0, min(at - MOST_CODE // 2, len(whole.lines) - MOST_CODE))
            return replace(whole, lines=whole.lines[start : start + MOST_CODE])
    raise Unfit


def change_question(runs: Runs, line: Line, chance: random.Random) -> Question:
    """About a call that starts alike with and without the line, and ends otherwise."""
    lines = range(line.statement.lineno, (line.statement.end_lineno or 0) + 1)
    options = [
        (session, sighting.name)
        for session in line.sessions
        for sighting in session.sightings
        if sighting.name.file == line.source.name and set(lines) & set(sighting.lines)
    ]
    options = chance.sample(options, min(len(options), 4))
    runs.load()
    usual = [runs.watch(session, [name]) for session, name in options]
    runs.load({line.source.name: line.source.without(line.statement)})
    changed = {
        line.source.name: SourceFile(
            line.source.name, line.source.without(line.statement), ""
        )
    }
    for (session, name), before in zip(options, usual, strict=True):
        first, second = (runs.watch(session, [name]) for _ in range(2))
        if (
            before
            and first
            and [c.watched for c in first] == [c.watched for c in second]
        ):
            try:
                after = Call(first[0].watched, runs.sources | changed)
                return _change_question(line, before[0], after)
            except (Unfit, CannotDraw):
                continue
    raise Unfit


def _change_question(line: Line, before: Call, after: Call) -> Question:
    if not (before.watched.ended and after.watched.ended and after.steps):
        raise Unfit
    usual, whole = (Stretch(call, 0, len(call.steps)) for call in (before, after))
    facts = whole.facts()
    asks, answer = outcome(whole, whole.drawing)
    usual_asks, usual_answer = outcome(usual, Drawing(before.links, usual.closed))
    is_same_start = before.steps[0].before == after.steps[0].before
    if not is_same_start or asks != usual_asks or answer == usual_answer:
        raise Unfit
    # The sheet shows the program as it is, with the line in it.
    spans = [(each.file, each.lines[0][0], each.lines[-1][0]) for each in whole.code()]
    code = tuple(before.sources[file].excerpt(*span) for file, *span in spans)
    return Question(
        Topic.CHANGE,
        code,
        f"Suppose that line {line.statement.lineno} were `pass`. {whole.situation}",
        facts,
        asks,
        answer,
        f"With the line: `{' / '.join(usual_answer)}`",
    )
