"""Part of a call, and the facts from which a student can work out what happens in it.

A question is asked only about a stretch that is short, and whose facts are complete.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from autograder._questions.calls import Call, Moment
from autograder._questions.drawing import SETS, CannotDraw, Drawing
from autograder._questions.records import Excerpt
from autograder._questions.source import SourceFile, contains, is_print

# With these limits, three questions fit on one sheet and in three minutes.
MOST_CODE = 22  # lines
MOST_EFFORT = 24  # statements to follow
_MOST_FACTS = 8
_MOST_TEXT = 420
_LONG_NUMBER = re.compile(r"\d{6}")  # which would make it a question of arithmetic
_KEEP_NO_ORDER = frozenset(
    [
        "add",
        "all",
        "any",
        "difference",
        "discard",
        "frozenset",
        "intersection",
        "issubset",
        "len",
        "max",
        "min",
        "remove",
        "set",
        "sorted",
        "sum",
        "union",
        "update",
    ]
)
_SET_SYNTAX = (ast.Set, ast.SetComp)


class Unfit(Exception):
    """No fair question can be asked about this."""


def short(lines: Sequence[str], most: int = _MOST_TEXT) -> tuple[str, ...]:
    """The same lines, if they are few and simple enough for a question or an answer."""
    text = "\n".join(lines)
    if len(lines) > _MOST_FACTS or len(text) > most or _LONG_NUMBER.search(text):
        raise Unfit
    return tuple(lines)


class Stretch:
    def __init__(self, call: Call, start: int, end: int) -> None:
        """It starts at the call's first step, or at the first step of a pass."""
        self.call, self.start = call, start
        self.steps = call.steps[start:end]
        self.moments: list[Moment] = [m for step in self.steps for m in step.moments]
        self.outside = [each for moment in self.moments for each in moment.outside]
        # The student knows what a provided object's methods gave, and not its insides.
        self.closed = {each.receiver for each in self.outside}
        self.drawing = Drawing(call.links, self.closed)

    @cached_property
    def effort(self) -> float:
        own = sum(len(s.moments) for s in self.steps if not is_print(s.statement))
        return own + sum(moment.steps for moment in self.moments) / 3

    @cached_property
    def decisions(self) -> int:
        """1 if it has a condition, and 2 if one goes both ways."""
        ways = defaultdict(set)
        following = self.call.steps[self.start + 1 :]
        for step, then in zip(self.steps, following, strict=False):
            if isinstance(step.statement, ast.If | ast.While | ast.Match):
                ways[step.statement].add(then.statement)
        is_inline = any(isinstance(n, ast.IfExp | ast.comprehension) for n in self._all)
        return min(2, max(map(len, ways.values()), default=int(is_inline)))

    @property
    def typed(self) -> list[str]:
        pieces = (piece for moment in self.moments for piece in moment.console)
        return [text.rstrip("\n") for text, is_typed in pieces if is_typed]

    @property
    def situation(self) -> str:
        if self.start:
            loop = self.call.steps[self.start - 1].statement
            return f"A pass of the loop on line {loop.lineno} begins."
        if self.call.is_script:
            return f"`{self.call.source.name}` is run."
        return f"`{self.call.title}` is called."

    def facts(self) -> tuple[str, ...]:
        """Raise Unfit or CannotDraw unless they can be both short and complete."""
        self.require_fit()
        state = self.steps[0].before
        names = []
        for name in self._names_read():
            try:
                text = Drawing(self.call.links, self.closed).value(
                    state, state.values[name]
                )
            except CannotDraw:
                text = []
            # A long constant is left out, since it is as the program has it.
            if not name.isupper() or 0 < len("".join(text)) <= 80:
                names.append(name)
        lines = [*self.drawing.lines(state, names), *self._outside_facts()]
        if self.typed:
            lines.append(f"The user types {', then '.join(map(repr, self.typed))}")
        return short(lines)

    def require_fit(self) -> None:
        source = self.call.source
        if (
            self.effort > MOST_EFFORT
            or all(source.is_given(step.statement) for step in self.steps)
            or not all(moment.is_predictable for moment in self.moments)
            or self._resumes_a_for_loop()
            or self._has_hidden_input()
            or self._depends_on_order_of_a_set()
        ):
            raise Unfit

    def code(self) -> tuple[Excerpt, ...]:
        """The code that runs, and as many of the functions that it calls as fit."""
        source, statements = self.call.source, [step.statement for step in self.steps]
        if self.start:
            statements.append(self.call.steps[self.start - 1].statement)
        first = min(each.lineno for each in statements)
        last = max(each.end_lineno or 0 for each in statements)
        views = [source.whole(self.call.scope), source.excerpt(first, last)]
        views.append(source.excerpt(first, max(each.lineno for each in statements)))
        own = next((view for view in views if len(view.lines) <= MOST_CODE), None)
        if not own:
            raise Unfit
        return with_room([own], (file.whole(f) for file, f in self._callees))

    @cached_property
    def _callees(self) -> list[tuple[SourceFile, ast.FunctionDef]]:
        found = []
        for name, line in dict.fromkeys(e for m in self.moments for e in m.entered):
            if not (file := self.call.sources.get(name)):
                raise Unfit
            if function := file.function_at(line):
                found.append((file, function))
        return found

    @cached_property
    def _all(self) -> list[ast.AST]:
        """Every node of the statements that ran, and of the functions that they called."""
        statements = dict.fromkeys(step.statement for step in self.steps)
        nodes = [node for each in statements for node in self.call.source.nodes(each)]
        return nodes + [node for _, f in self._callees for node in ast.walk(f)]

    def _names_read(self) -> list[str]:
        """The variables whose values at the start are used, in the program's order."""
        source, read, written = self.call.source, set(), set[str]()
        for step in self.steps:
            nodes = source.nodes(step.statement)
            read |= _loaded(nodes) - written
            if isinstance(step.statement, ast.Assign | ast.AnnAssign | ast.For):
                written |= _stored(nodes) if source.is_alone(step.statement) else set()
        for file, function in self._callees:
            if file is source:
                read |= _free(function)
        return [name for name in self.steps[0].before.values if name in read]

    def _outside_facts(self) -> Iterator[str]:
        results = defaultdict(list)
        for each in self.outside:
            file = self.call.sources[each.file]
            if not (expression := file.expression_at(each.span)):
                raise Unfit  # such as a loop over a provided object
            if each.raised:
                results[ast.unparse(expression)].append(f"raises {each.raised}")
            elif not file.is_unused(expression):
                value = self.drawing.value(each.result, each.result.values["return"])
                if value[1:]:
                    raise Unfit
                results[ast.unparse(expression)].append(f"gives {value[0]}")
        for call, given in results.items():
            if given[1:] and len(set(given)) == 1:
                yield f"{call} {given[0]} each time"
            else:
                rest = [each.removeprefix("gives ") for each in given[1:]]
                yield f"{call} {', then '.join([given[0], *rest])}"

    def _resumes_a_for_loop(self) -> bool:
        """No fact would say how far through its items such a loop is."""
        if not self.start:
            return False
        first = self.steps[0].statement
        return any(
            isinstance(loop := step.statement, ast.For)
            and loop is not first
            and contains(loop, first)
            for step in self.steps
        )

    def _has_hidden_input(self) -> bool:
        """Whether it reads something that can change, and that no fact would show."""
        hidden = {"environ"}
        for step in self.steps:
            for kind, rows in step.before.boxes.values():
                hidden |= {name for name, _ in rows if kind in self.closed}
        tops = [n for file in self.call.sources.values() for n in file.tree.body]
        classes = {each.name for each in tops if isinstance(each, ast.ClassDef)}
        called = {node.func for node in self._all if isinstance(node, ast.Call)}
        for node in self._all:
            if isinstance(node, ast.Attribute) and node not in called:
                of_a_class = getattr(node.value, "id", "") in classes
                if node.attr in hidden or (of_a_class and not node.attr.isupper()):
                    return True
        return any(
            not name.isupper()
            for file, function in self._callees
            if file is not self.call.source
            for name in _free(function) & _variables_of(file)
        )

    def _depends_on_order_of_a_set(self) -> bool:
        """That order differs from one run of Python to the next."""
        for step in self.steps:
            nodes = self.call.source.nodes(step.statement)
            entered = {e for moment in step.moments for e in moment.entered}
            for file, function in self._callees:
                if any(file.function_at(n) is function for _, n in entered):
                    nodes = [*nodes, *ast.walk(function)]
            names, state = _loaded(nodes), step.before
            has_set = (
                not names.isdisjoint(SETS)
                or any(isinstance(node, _SET_SYNTAX) for node in nodes)
                or any(
                    state.boxes[number][0] in SETS
                    for name in names
                    for number in state.reached(state.values.get(name))
                )
            )
            if has_set and any(map(_may_take_in_order, nodes)):
                return True
        return False


def with_room(shown: Sequence[Excerpt], more: Iterable[Excerpt]) -> tuple[Excerpt, ...]:
    """Add those excerpts that are new and fit. Each takes a line for its heading."""
    code = list(shown)
    for excerpt in more:
        have = {(each.file, number) for each in code for number, _ in each.lines}
        is_new = all((excerpt.file, number) not in have for number, _ in excerpt.lines)
        if is_new and len(have) + len(code) + len(excerpt.lines) <= MOST_CODE:
            code.append(excerpt)
    return tuple(code)


def _loaded(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in nodes:
        match node:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)):
                names.add(name)
            case ast.Attribute(ast.Name("sys"), "argv"):
                names.add("sys.argv")
    return names


def _stored(nodes: Iterable[ast.AST]) -> set[str]:
    names = (node for node in nodes if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _free(function: ast.FunctionDef) -> set[str]:
    """The names that it takes from outside itself."""
    nodes = list(ast.walk(function))
    own = _stored(nodes) | {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        if isinstance(node, ast.Global | ast.Nonlocal):
            own -= set(node.names)
    return _loaded(nodes) - own


def _variables_of(file: SourceFile) -> set[str]:
    assignments = [
        n for n in file.tree.body if isinstance(n, ast.Assign | ast.AnnAssign)
    ]
    return _stored(node for each in assignments for node in ast.walk(each))


def _may_take_in_order(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name not in _KEEP_NO_ORDER
    return isinstance(
        node,
        ast.For
        | ast.ListComp
        | ast.DictComp
        | ast.GeneratorExp
        | ast.Starred
        | ast.FormattedValue,
    )
